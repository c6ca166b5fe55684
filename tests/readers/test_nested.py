import json

import pytest

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_services.readers import json_documents, opening

A, B = "The night bus is always late.", "We need more bins by the river."


@pytest.mark.parametrize(
    "document",
    [
        [A, B],
        {"comments": [A, B]},
        [{"text": A}, {"text": B}],
        [[1, A], [2, B]],
        {"message": "ok", "data": {"items": [{"body": A}, {"body": B}]}, "errors": [{"message": "slow down"}]},
        {"results": [{"k": 1, "view": A}, {"k": 2, "view": B}], "tags": [{"k": "x"}]},
        {"c1": {"comment": A}, "c2": {"comment": B}},
        {"id": [1, 2], "text": [A, B]},
        {"id": {"0": 1, "1": 2}, "text": {"0": A, "1": B}},
        {"columns": ["id", "text"], "data": [[1, A], [2, B]]},
        [{"body": A, "user": {"bio": "I ride buses all day"}, "comments": [{"body": B}], "labels": [{"text": "x"}]}],
        [{"text": A, "children": [{"text": B, "children": []}], "attachments": [{"text": "A preview"}]}],
        {"text": f"{A} {B}", "segments": [{"text": A}, {"text": B}]},
        {"feed": {"entry": [{"title": {"label": "Bad"}, "content": {"label": view}} for view in (A, B)]}},
        {"feed": [{"post": {"author": {"handle": "a"}, "record": {"text": view}}} for view in (A, B)]},
        [{"content": f"<p>{view}</p>", "account": {"note": "<p>I ride buses all day</p>"}} for view in (A, B)],
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_texts_are_found_in_any_shape(read_file, document, indent):
    assert read_file("export", json.dumps(document, indent=indent) + "\n").words == [A, B]


def test_youtube_threads(read_file):
    def comment(name, text, **more):
        snippet = {"textDisplay": "x", "textOriginal": text, "authorDisplayName": "@r", "likeCount": 2}
        return {"id": name, "snippet": snippet | more}

    thread = {"id": "a", "snippet": {"topLevelComment": comment("a", A)}}
    result = read_file("a.json", {"items": [thread | {"replies": {"comments": [comment("a.b", B, parentId="a")]}}]})
    assert [(t.text, t.id, t.author, t.score, t.parent) for t in result.texts] == [
        (A, "a", "@r", 2, None),
        (B, "a.b", "@r", 2, "a"),
    ]


def test_a_twitter_archive(read_file):
    tweets = [{"tweet": {"id_str": "9", "full_text": "Bins &amp; buses", "favorite_count": "4"}}]
    assert read_file("tweets.js", "window.YTD.tweets.part0 = " + json.dumps(tweets)).texts == [
        Text("Bins & buses", "9", score=4)
    ]


def test_a_reddit_thread(read_file):
    def listing(*things):
        return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data} for kind, data in things]}}

    reply = {"id": "c", "parent_id": "t1_b", "body": "[deleted]", "author": "[deleted]", "replies": ""}
    top = {"id": "b", "parent_id": "t3_a", "body": "**Yes** &amp; see [this](https://example.org/a_(b))", "score": 3}
    top |= {"body_html": "<p>", "replies": listing(("t1", reply), ("more", {"id": "d", "children": ["d"]}))}
    post = {"id": "a", "title": "Buses", "selftext": A, "author": "resident-1", "created_utc": 1.7e9}
    assert read_file("a.json", [listing(("t3", post)), listing(("t1", top))]).texts == [
        Text(f"Buses\n\n{A}", "a", "resident-1", 1.7e9),
        Text("Yes & see this", "b", score=3, parent="a"),
        Text("[deleted]", "c", parent="b"),
    ]


def test_slack(read_file):
    messages = [
        {"text": "<@U2> has joined the channel", "subtype": "channel_join"},
        {"text": "<@U2|ren> see <https://example.org|the plan> &amp; <#C1|roads> :+1::skin-tone-2: at 10:30:00"},
        {
            "text": "<@U1|a> uploaded a file: <https://example.org/f|f.csv> and commented: the counts",
            "subtype": "file_share",
        },
        {"text": "Yes", "thread_ts": "1700000001.0", "attachments": [{"text": "x"}], "reactions": [{"count": 2}]},
    ]
    result = read_file(
        "a.json", [m | {"type": "message", "user": "U1", "ts": f"170000000{n}.0"} for n, m in enumerate(messages)]
    )
    assert result.words == ["", "@ren see the plan & #roads 👍 at 10:30:00", "the counts", "Yes"]
    assert result.texts[3] == Text("Yes", "1700000003.0", "U1", 1700000003, 2, "1700000001.0", {"type": "message"})


def test_regulations_gov(read_file):
    fields = {"agencyId": "X", "comment": "It&#39;s wrong.<br/><br/>Stop.", "postedDate": "2024-03-02T00:00:00Z"}
    titles = ["Comment from Resident Twelve", "Comment from Anonymous"]
    records = [{"id": f"X-{n}", "type": "comments", "attributes": fields | {"title": t}} for n, t in enumerate(titles)]
    result = read_file("a.json", {"data": records})
    assert result.words == ["It's wrong.\n\nStop."] * 2
    assert (result.all("id"), result.all("author")) == (["X-0", "X-1"], ["Resident Twelve", None])


def test_chat_exports(read_file):
    telegram = [
        {"id": 1, "type": "service", "date": "2024-03-02T00:00:00", "text": "", "text_entities": []},
        {"id": 2, "date": "2024-03-02T00:00:00", "from": "r", "text_entities": [{"text": "See "}, {"text": "this"}]},
    ]
    assert read_file("a.json", {"name": "Town", "messages": telegram}).words == ["", "See this"]
    common = {"isPinned": False, "author": {"name": "r"}, "embeds": [{"description": B}]}
    discord = [{"type": "GuildMemberJoin", "content": "Joined."}, {"type": "Reply", "content": A}]
    result = read_file("a.json", {"messages": [message | common for message in discord]})
    assert (result.words, result.all("author")) == (["", A], ["r", "r"])


def test_a_large_document_is_read_in_pieces(read_file, monkeypatch):
    rows = [{"id": n, "comment": f"{A} {n}"} for n in range(300)]
    monkeypatch.setattr(opening, "BLOCK_BYTES", 97)
    monkeypatch.setattr(json_documents, "MAX_ROW_SIZE", 500)
    keyed = {f"c{row['id']}": row for row in rows}
    for document in (rows, keyed, {"message": "ok", "count": 1234567, "data": {"rows": rows}, "next": "a b c"}):
        assert read_file("a.json", document).words == [row["comment"] for row in rows]


def test_errors_name_the_place(read_file):
    with pytest.raises(WhiskError, match=r"a\.json, line 3: cannot be read as JSON: expecting ':'"):
        read_file("a.json", '[\n{"text": "a"},\n{"text" "b"}]')
    with pytest.raises(WhiskError, match="cut short"):
        read_file("a.json", '[{"text": "a"}')
    with pytest.raises(WhiskError, match="nested over 500"):
        read_file("a.json", "[" * 100_000)
    with pytest.raises(WhiskError, match="--text-column"):
        read_file("a.json", [{"a": 1, "b": "x"}])
    assert "a.json, record 2: no 'text'" in read_file("a.json", [{"text": "a"}, {"id": 1}]).rejected[0].detail
