import pytest

TURNS = [
    ("Speaker 1", "Good morning. The bus is late.", 5),
    ("Speaker 2", "Note this: we agree.", 62),
    ("Speaker 1", "Thanks.", 3600),
]


def turns(result):
    return [(t.author, " ".join(t.text.split()), (t.meta or {}).get("position")) for t in result.texts]


@pytest.mark.parametrize(
    "form",
    [
        "{who}: ({at})\n{words}\n",
        "{who} ({at}):\n{words}\n\n",
        "{who}  {at}\n{words}\n\n",
        "[{at}] {who}: {words}\n",
        "{who} [{at}]: {words}\r\n",
        "[{who}] {at}\n{words}\n\n",
        "{at} From {who}: {words}\n",
        "{who}: {words}\n",
        "**{who}:** {words}\n\n",
        "{who}:\n{words}\n\n",
    ],
)
def test_speaker_labels(read_file, form):
    passages = [
        ("Speaker 1", "00:05", "Good morning."),
        ("Speaker 1", "00:09", "The bus is late. [crosstalk 00:00:10]"),
        ("Speaker 2", "01:02", "Note this: we agree."),
        ("Speaker 1", "01:00:00", "Thanks."),
    ]
    result = read_file("a.txt", "".join(form.format(who=who, at=at, words=words) for who, at, words in passages))
    assert turns(result) == [(who, words, at if "{at}" in form else None) for who, words, at in TURNS]
    assert result.all("time") == [None] * 3


def test_a_printed_hearing(read_file):
    filler = "the town has asked for this again\n" * 8
    content = (
        "Hearing on buses\n\n" + f"    Chairman ONE. We begin, as\n{filler}    Ms. TWO. Thank you, for\n{filler}" * 3
    )
    result = read_file("a.txt", content)
    assert result.all("author") == [None, *["Chairman ONE", "Ms. TWO"] * 3]
    assert result.words[1].startswith("We begin, as the town has")


@pytest.mark.parametrize(
    "lines",
    [
        ["About the town plan: more bins", "About the town plan: more trees", "About the town plan: less noise"],
        ["Parking: too dear", "Parking: none left", "Parking: unsafe", "Bins: full", "Bins: smelly", "Bins: few"],
        ["Late again 10:30", "Bus at 9:15", "Bus at 9:45", "Note: it is cold", "Fix it"],
        ["Feedback, please", "Late, again", "Cold, wet", '"Great" service', "{sigh} fine", "", "[deleted]"],
        ["[deleted]", "<3 the park", "1, 2 and 3 are late"],
    ],
)
def test_comments_are_not_taken_for_something_else(read_file, lines):
    assert read_file("a.txt", "\n".join(lines) + "\n\n").words == lines


@pytest.mark.parametrize("label", ["{who}: {words}", "<v {who}>{words}</v>", "<v.loud {who}><i>{words}</i>"])
def test_webvtt(read_file, label):
    cues = [
        ("00:05.000", "Speaker 1", "Good morning."),
        ("00:00:09.000", "Speaker 1", "The bus\nis late."),
        ("00:01:02.000", "Speaker 2", "Note this: we agree."),
        ("01:00:00.000", "Speaker 1", "Thanks&#46;"),
    ]
    body = "".join(f"c-{at}\n{at} --> {at} align:start\n{label.format(who=w, words=t)}\n\n" for at, w, t in cues)
    assert turns(read_file("a", "WEBVTT\n\nNOTE made up\n\n" + body)) == TURNS


def test_subtitles_without_speakers_are_joined_up_to_a_pause(read_file):
    cues = [
        (1, "{\\an8}The bridge was"),
        (2, "<i>shut in the spring</i>"),
        (3, "The ferry too."),
        (9, "[music]"),
        (20, "Why: money."),
    ]
    content = "".join(f"{n}\n00:00:{at:02},000 --> 00:00:{at:02},900\n{text}\n\n" for n, (at, text) in enumerate(cues))
    result = read_file("a.srt", content)
    assert result.words == ["The bridge was shut in the spring\n\nThe ferry too.", "Why: money."]
    assert result.all("meta") == [{"position": 1}, {"position": 20}]


def test_a_rare_label_in_subtitles_starts_a_passage(read_file):
    cues = ["We shut the bridge", "in the spring.", "She said: never again.", "Interviewer: Why was that?", "Rust."]
    content = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n\n" for n, text in enumerate(cues))
    assert read_file("a.srt", content).words == [" ".join(cues[:3]), " ".join(cues[3:])]


def test_rolling_captions_are_read_once(read_file):
    cues = [" \nthe<00:00:00.500><c> bus</c>", "the bus\n ", "the bus\nis<00:00:02.500><c> late</c>"]
    content = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n + 1}.000\n{cue}\n\n" for n, cue in enumerate(cues))
    assert read_file("a.vtt", content).words == ["the bus is late"]
