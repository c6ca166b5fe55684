import csv
import gzip
import io
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from tests.server.live import comments, lines, theme_of


def all_texts(server, stream, parameters):
    texts, cursor = [], ""
    while cursor is not None:
        page = server.get(f"/streams/{stream}/texts?limit=7&cursor={cursor}&{parameters}")
        texts += page["texts"]
        cursor = page["next"]
    return texts


def test_a_summary_counts_every_acknowledged_text_and_quotes_its_sources(server, stream):
    server.post(stream, comments(5, prefix="late-"))
    summary = server.summary(stream)
    assert summary["counts"]["received"] == 75
    assert len(summary["themes"]) >= 3
    for shown in (each for theme in summary["themes"] for each in theme["quotes"]):
        source = server.get(f"/streams/{stream}/texts/{shown['id']}")
        assert (source["text"][shown["start"] : shown["end"]], source["theme"]) == (shown["text"], shown["theme"])
    listed = next(each for each in server.get("/streams")["streams"] if each["stream"] == stream)
    assert listed["counts"] == summary["counts"]


def test_a_post_never_replaces_and_a_put_does(server, name):
    first = {"id": "a", "text": "Keep the night bus."}
    added = server.post(name, [first, first, {"id": "a", "text": "Scrap the night bus."}, {"text": "Fix the bridge."}])
    kept, repeated, suffixed, numbered = added["ids"]
    assert (kept, repeated, numbered, added["redelivered"]) == ("a", None, "1", 1)
    assert server.get(f"/streams/{name}/texts/a")["text"] == first["text"]
    assert server.get(f"/streams/{name}/texts/{quote(suffixed)}")["text"] == "Scrap the night bus."

    server.ok("PUT", f"/streams/{name}/texts/a", {"text": "Run the ferry all year.", "area": "north"})
    replaced = server.get(f"/streams/{name}/texts/a")
    assert (replaced["text"], replaced["meta"]) == ("Run the ferry all year.", {"area": "north"})
    assert server.get(f"/streams/{name}/texts")["total"] == 3


def test_posts_side_by_side_each_get_their_own_answer(server, stream):
    def post(number):
        rows = [comments()[0]] * (number % 3) + [{"text": f"Mend lamp {number}."}]
        return server.post(stream, rows + [{"id": "x" * 2001, "text": "Too long an id."}] * (number == 50))

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(post, range(100)))
    for number, added in enumerate(answers):
        assert (added["redelivered"], added["rejected"]) == (number % 3, number == 50)
        assert server.get(f"/streams/{stream}/texts/{added['ids'][-1]}")["text"] == f"Mend lamp {number}."


def test_a_numbered_text_gives_way_to_a_given_id(server, name):
    server.post(name, [{"text": "Fix the bridge."}, {"id": "1", "text": "Keep the night bus."}])
    assert server.get(f"/streams/{name}/texts/1")["text"] == "Keep the night bus."
    assert len({text["id"] for text in all_texts(server, name, "")}) == 2


def test_bad_lines_are_counted_and_named_while_good_ones_are_kept(server, name):
    added = server.ok("POST", f"/streams/{name}/texts", b'{"text": "Fix the bridge."}\n{"text": \n')
    assert (added["accepted"], added["rejected"]) == (1, 1)
    assert "2" in added["errors"][0]
    counts = server.summary(name)["counts"]
    assert (counts["received"], counts["rejected"]) == (2, 1)


@pytest.mark.parametrize(
    "body", [b"", b"{broken", b'{"text": ' + b"[" * 100_000, b'{"text": null, "id": {}}x'], ids=range(4)
)
def test_a_body_without_a_text_is_refused_and_makes_no_stream(server, name, body):
    assert server.request("POST", f"/streams/{name}/texts", body).status == 400
    assert server.request("GET", f"/streams/{name}/summary").status == 404


def test_odd_values_never_fail_the_server(server, name):
    body = b"\n".join(
        [
            b'{"text": "Fix the bridge.", "big": 123456789012345678901234567890, "id": 7}',
            b'{"text": "Half an emoji \\ud83d here."}',
            b'{"text": "A nul \\u0000 and a line\\nbreak \\u2028 here.", "score": 1e999, "time": 1e300}',
            b'{"text": "Deep.", "nest": ' + b"[" * 900 + b"]" * 900 + b"}",
            b'{"text": "Caf\xe9 is shut."}',
        ]
    )
    added = server.ok("POST", f"/streams/{name}/texts", body)
    assert added["accepted"] + added["rejected"] == server.summary(name)["counts"]["received"] == 5
    assert len(all_texts(server, name, "")) == added["accepted"]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize("flags", ["-d @{}", "--data-binary @{}", "--json @{}", "-F file=@{}", "-X POST -T {}"])
def test_curl_works_however_it_is_asked_to_send(server, name, tmp_path, flags):
    path = tmp_path / "comments.jsonl"
    path.write_bytes(lines(comments(2)))
    command = ["curl", "-s", "--noproxy", "*", *flags.format(path).split(), f"{server.url}/streams/{name}/texts"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout).get("accepted") == 6


def test_a_compressed_body_is_read(server, name):
    path, headers = f"/streams/{name}/texts", {"Content-Encoding": "gzip"}
    assert server.request("POST", path, gzip.compress(lines(comments(2))), headers).json["accepted"] == 6


def test_names_and_ids_may_hold_any_sign(server):
    stream, ids = "Süd/ost {1} 100% ?#", ["https://example.org/a?b=1#c", "..", "two\nlines", "%2F", "é" * 2000]
    server.post(stream, [{"id": each, "text": "Fix the bridge."} for each in ids])
    assert server.summary(stream)["stream"] == stream
    texts = f"/streams/{quote(stream, safe='')}/texts"
    for each in ids:
        assert server.get(f"{texts}/{quote(each, safe='')}")["id"] == each
        assert [text["id"] for text in server.get(f"{texts}?id={quote(each, safe='')}")["texts"]] == [each]
    server.ok("DELETE", f"{texts}?id=..&id=%252F")
    assert server.get(texts)["total"] == 3


def test_paging_through_the_themes_finds_each_text_once(server, stream):
    server.post(stream, [{"text": "Yep."}, {"text": " "}])
    summary = server.summary(stream)
    for theme in summary["themes"]:
        texts = all_texts(server, stream, f"theme={theme['id']}")
        assert len({text["id"] for text in texts}) == len(texts) == theme["count"]
    assert len(all_texts(server, stream, "theme=none")) == summary["counts"]["unthemed"] + summary["counts"]["empty"]
    assert [text["id"] for text in all_texts(server, stream, "")][:3] == ["2", "1", "trees-19"]


def test_a_search_ignores_case_and_takes_signs_literally(server, stream):
    server.post(stream, [{"id": "odd", "text": 'Die STRAẞE "Öde" ist 100% kaputt*'}])
    expected = [row["id"] for row in comments() if "rubbish" in row["text"].lower() and "week" in row["text"]]
    assert [text["id"] for text in all_texts(server, stream, "search=WEEK+Rubbish")] == expected[::-1]
    assert len(all_texts(server, stream, "search=e")) == 61
    for words in ("straße", "strasse", "KAPUTT", '"öde"', "%", "*"):
        assert [text["id"] for text in all_texts(server, stream, f"search={quote(words)}")] == ["odd"]
    assert all_texts(server, stream, "search=north") == []
    assert all_texts(server, stream, f"search=rubbish&theme={theme_of(server.summary(stream), 'trees')['id']}") == []


def test_a_query_is_answered_from_the_kept_texts(server, stream):
    server.post(stream, [{"id": "ferry", "text": "The harbour ferry should run at night."}])
    summary = server.summary(stream, "query=harbour+ferry")
    assert (summary["query"], summary["summary"][0]["id"]) == ("harbour ferry", "ferry")


def test_breakdowns_stay_exact_as_texts_come_and_go(server, stream):
    def totals():
        themes = server.summary(stream, "by=area")["themes"]
        for theme in themes:
            areas = [text["meta"]["area"] for text in all_texts(server, stream, f"theme={theme['id']}")]
            assert theme["breakdown"] == {"area": {area: areas.count(area) for area in areas}}
        return {area for theme in themes for area in theme["breakdown"]["area"]}

    assert totals() == {"north", "south"}
    assert server.get(f"/streams/{stream}/fields")["fields"] == [{"name": "area", "count": 60, "distinct": 2}]
    server.ok("PUT", f"/streams/{stream}/texts/bus-0", {"text": "The night bus is always late.", "area": "east"})
    assert totals() == {"north", "south", "east"}
    server.ok("DELETE", f"/streams/{stream}/texts/bus-0")
    assert totals() == {"north", "south"}


def test_sentiment_needs_no_setting(server, stream):
    for theme in server.summary(stream, "by=sentiment")["themes"]:
        assert sum(theme["breakdown"]["sentiment"].values()) == theme["count"]
        assert "(none)" not in theme["breakdown"]["sentiment"]


def test_a_file_goes_through_the_readers(server, name):
    content = "Ref,Your view,Notes\n" + "".join(f"{row['id']},{row['text']},none\n" for row in comments())
    path = f"/streams/{name}/files?name=survey.csv&text_column=Your+view&id_column=Ref"
    added = server.ok("POST", path, content.encode("utf-8-sig"))
    assert (added["accepted"], "Your view" in added["notes"][0]) == (60, True)
    assert server.get(f"/streams/{name}/texts/bus-0")["text"] == comments()[0]["text"]
    refused = server.request("POST", f"/streams/{name}/files?name=survey.xlsx", b"PK\x03\x04 cut short")
    assert (refused.status, "survey.xlsx" in refused.json["error"]) == (400, True)


def test_a_survey_makes_a_stream_for_each_question(server, name):
    content = "Likes,Dislikes\n" + "".join(f"{row['text']},Not so: {row['text']}\n" for row in comments())
    added = server.ok("POST", f"/streams/{name}/files?name=a.csv&text_column=Likes&text_column=Dislikes", content)
    assert [server.summary(each)["counts"]["received"] for each in added["streams"]] == [60, 60]


def test_every_export_holds_the_quotes(server, stream):
    shown = server.summary(stream)["themes"][0]["quotes"][0]["text"]
    for format in ("json", "csv", "markdown", "html", "text"):
        answer = server.request("GET", f"/streams/{stream}/export?format={format}")
        assert answer.headers["Content-Disposition"].startswith("attachment")
        assert shown.rstrip(".") in " ".join(answer.body.decode().split()), format


def test_a_csv_export_holds_no_formula(server, name):
    server.post(name, [{"text": "=SUM(1,2) is what the night bus costs.", "id": f"=A{n}"} for n in range(5)])
    body = server.request("GET", f"/streams/{name}/export?format=csv").body.decode()
    assert "SUM" in body
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(body)) for cell in row)


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/streams/absent/summary", 404),
        ("GET", "/streams/absent/texts", 404),
        ("GET", "/streams/absent/fields", 404),
        ("DELETE", "/streams/absent", 404),
        ("DELETE", "/streams/S/texts", 400),
        ("DELETE", "/streams/S/texts/absent", 404),
        ("GET", "/streams/S/texts/%ff", 404),
        ("GET", "/streams/S/texts?theme=999", 404),
        ("GET", "/streams/S/texts?limit=0", 400),
        ("GET", "/streams/S/texts?cursor=-1", 400),
        ("GET", "/streams/S/export?format=pdf", 400),
        ("GET", "/streams/S/events?after=x", 400),
        ("GET", f"/streams/{'s' * 201}/summary", 400),
        ("POST", "/streams/S/files", 400),
        ("POST", "/streams/S/files?name=a.csv&colour=red", 400),
        ("POST", "/streams/S/steering", 400),
        ("PUT", "/streams/S/texts/a", 400),
        ("PATCH", "/streams/S", 405),
        ("GET", "/absent.js", 404),
    ],
)
def test_a_mistake_gets_its_status_and_a_sentence(server, method, path, status):
    server.post("S", comments(1))
    answer = server.request(method, path)
    assert (answer.status, len(answer.json["error"]) > 10) == (status, True)


def test_the_description_names_exactly_the_routes_and_all_its_references_resolve(server, tmp_path):
    from whisk_services.server.access import Access
    from whisk_services.server.app import make_app
    from whisk_services.server.limits import Limits
    from whisk_services.store import Store

    document = server.get("/openapi.json")
    with Store(tmp_path) as store:
        routes = make_app(store, None, Access(), Limits()).router.routes()
    served = {(route.method.lower(), route.resource.canonical) for route in routes if route.method != "HEAD"}
    described = {(method, path) for path, item in document["paths"].items() for method in item.keys() - {"parameters"}}
    assert described == served - {("get", "/"), ("get", "/{name}")}
    for kind, key in re.findall(r'"#/components/(\w+)/(\w+)"', json.dumps(document)):
        assert key in document["components"][kind]


def test_metrics_count_texts_and_name_no_stream(server, name):
    def texts_in():
        exposed = server.request("GET", "/metrics").body.decode()
        assert name not in exposed
        return float(re.search(r'whisk_texts_in_total\{stage="serve"\} (\S+)', exposed)[1])

    server.post(name, comments(1))
    before = texts_in()
    server.post(name, comments(2, prefix="late-"))
    assert texts_in() == before + 6
    assert server.get("/healthz") == {"ok": True}
