import csv
import io
import random
import subprocess
import sys

import msgspec
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from tests.reports.samples import consultation, everywhere, quote, summary_of, theme, written
from whisk_schemas.errors import WhiskError
from whisk_schemas.summary import Summary
from whisk_services.reports import FORMATS
from whisk_services.reports.terminal import Screen, wrap
from whisk_services.reports.text import report


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize(
    "expected",
    [
        "2,005 texts, 4 themes",
        "1,900 in themes · 100 unthemed · 3 empty · 2 rejected",
        "60% · 900 distinct · rising",
        "mentioned in 640",
        "<1%",
        "stance: for 700 · no 500",
        "“Keep the night bus.”",
        "resident-12 · id b1 · 2026-03-02 10:00 UTC · 4 copies",
        "id r1 · shortened, not verbatim",
        "id t1 · at 1:02:03 · generated, not verbatim",
        "1 hidden theme with 100 texts",
        "“My cat is missing.”",
        "2 invalid JSON",
    ],
)
def test_a_report_says(format, expected):
    assert expected in written(format, consultation())


def test_generated_words_get_no_quotation_marks():
    assert "  People want trees.\n" in written("text", consultation())


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "html"])
def test_a_hidden_theme_leaves_no_words(format):
    assert "secret" not in written(format, consultation(), sources={("default", "s1"): "A secret quote."})


def test_html_keeps_only_the_metadata_that_cites_or_breaks_down():
    said = quote("Fix it.", meta={"email": "resident-12@example.org", "district": "Northfield"})
    output = written("html", summary_of([theme(1, "fix", 3, [said], breakdown={"district": {}})], [said]))
    assert "Northfield" in output
    assert "example.org" not in output


@pytest.mark.parametrize("format", FORMATS)
def test_a_single_text_can_be_seen(format):
    summary = summary_of([], unthemed=1)
    summary.unthemed = [quote("Fix the bridge.", theme=None)]
    assert "Fix the bridge." in written(format, summary)


def test_no_texts():
    assert written("text", summary_of([])) == "No texts\n"


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_answers_for_several_streams(format):
    themes = consultation().themes
    found = summary_of(themes, [quote("Buses are late.")], stream="north", query="buses")
    output = written(format, found, summary_of(themes, stream="south", query="buses"))
    places = [output.index(part) for part in ("north: On “buses”", "Buses are late.", "south: On", "Nothing found")]
    assert places == sorted(places)
    assert "night bus" not in output


def test_json_is_one_line_a_summary():
    summaries = [consultation(), everywhere("two\nlines")]
    assert [msgspec.json.decode(line, type=Summary) for line in written("json", *summaries).splitlines()] == summaries


def test_json_imports_no_other_format():
    code = (
        "import sys; from whisk_services.reports import write_report; write_report([], 'json', sys.stdout);"
        "print([name for name in sys.modules if name.startswith(('rich', 'numpy', 'whisk_services.reports.'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_an_unknown_format_is_named():
    with pytest.raises(WhiskError, match="'pdf'"):
        written("pdf")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("time", [1e18, -1e18, float("nan")])
def test_an_absurd_time_does_not_stop_a_report(format, time):
    said = quote("Fix it.", time=time, meta={"position": time})
    assert "Fix it." in written(format, summary_of([theme(1, "fix", 3, [said])]))


def test_no_control_reaches_the_terminal():
    output = written("text", everywhere("a\x1b[2Jb\x9b31m\rc\x07\x08\u202ed\u2066e\nf"))
    assert all(character.isprintable() for character in output.replace("\n", ""))
    assert "a\ufffd[2Jb" in output


@pytest.mark.parametrize("width", [24, 40, 63, 64, 79, 110])
def test_every_line_fits_the_width(width):
    mixed = "夜间巴士太少了，" * 9 + " 👨‍👩‍👧 الحافلة متأخرة " + "x" * 150
    for summary in (consultation(), everywhere(mixed)):
        assert max(map(cell_len, report(summary, Screen(width)))) <= width


def test_wrapping_loses_only_spaces():
    generator = random.Random(1)
    for _ in range(300):
        text = "".join(generator.choices(["bus ", "a", "  ", "巴士", "。", "👍🏽", "é", "long" * 9], k=30))
        width = generator.randint(4, 60)
        lines = wrap(text, width)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert max(map(cell_len, lines)) <= width


@pytest.mark.parametrize(
    "words",
    ["<script>x</script>", "![a](b) [c](d)", "**a** _b_ `c` ~~d~~", "# a #", "1. a", "- a", "---", "&amp; \\"],
)
def test_markup_stays_text_in_markdown(words):
    parse = MarkdownIt().enable("strikethrough").parse

    def shape(tokens):
        return [(token.type, shape(token.children or [])) for token in tokens]

    output = written("markdown", everywhere(words))
    assert shape(parse(output)) == shape(parse(written("markdown", everywhere("plain"))))
    assert f"“{words}”" in [child.content for token in parse(output) for child in token.children or []]


@pytest.mark.parametrize("words", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "\r=1", "＝1"])
def test_formulas_stay_text_in_csv(words):
    rows = list(csv.DictReader(io.StringIO(written("csv", everywhere(words)), newline="")))
    for column in ("stream", "label", "quote", "id", "author"):
        assert rows[0][column] == f"'{words}"
    assert rows[0]["breakdown"].startswith("'")


def test_csv_has_a_row_for_each_quote():
    rows = list(csv.DictReader(io.StringIO(written("csv", consultation()))))
    assert [row["section"] for row in rows] == ["theme", "theme", "theme", "unthemed", "rejected", "summary"]
    expected = {"count": "1200", "share": "0.6", "quote": "Keep the night bus.", "time": "2026-03-02T10:00:00+00:00"}
    assert expected.items() <= rows[0].items()


@pytest.mark.parametrize("format", ["text", "markdown", "csv"])
def test_leftovers_are_not_passed_off_as_a_subject(format):
    assert "Leftovers (night bus)" in written(format, summary_of([theme(1, "night bus", 9, [], noise=True)]))


def test_only_those_who_said_it_are_credited_with_a_quote():
    quotes = [quote("Keep the bus.", author="7"), quote("Good bus.", author="resident-1", verbatim=False)]
    report = written("text", summary_of([theme(1, "bus", 9, quotes)]))
    assert "— author 7 · id 1" in report and "— based on resident-1 · id 1 · generated" in report
