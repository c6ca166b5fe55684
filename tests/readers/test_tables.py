import csv
import io
import logging
import random
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text
from whisk_services.readers import opening

VIEWS = [
    "The café shuts too early.",
    'Late again, and "sorry" is no help.',
    "More bins; litter\neverywhere – it’s bad.",
]
ROWS = [["id", "author", "likes", "comment"], *([n, f"resident-{n}", n, view] for n, view in enumerate(VIEWS, 1))]
TEXTS = [Text(view, str(n), f"resident-{n}", score=n) for n, view in enumerate(VIEWS, 1)]


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r"), ("cp1252", "\r\n"), ("utf-16", "\n")])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_separators_encodings_and_line_ends(read_file, delimiter, encoding, end, name):
    content = table(ROWS, delimiter=delimiter, lineterminator=end, quoting=csv.QUOTE_NONNUMERIC)
    assert read_file(name, content.encode(encoding)).texts == TEXTS


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp932", "バスがいつも遅れています。もっと本数を増やしてください。"),
        ("gb18030", "公交车总是晚点，希望能够增加班次。"),
        ("cp1251", "Автобус всегда опаздывает, это плохо."),
        ("cp1252", "Die Straßenbahn fährt zu spät, das ärgert mich."),
        ("cp1252", "It’s £5 for a single – far too much."),
        ("cp1252", "Le métro est fermé très tôt, ça gêne à côté."),
        ("cp1250", "Autobus zawsze się spóźnia i jest pełny ludzi."),
    ],
)
def test_older_encodings(read_file, encoding, words):
    assert read_file("a.csv", table([["id", "text"], [1, words]]).encode(encoding)).words == [words]


def test_the_first_accent_can_come_late(read_file):
    content = "id,text\n" + "1,the bus is late\n" * 120_000 + "2,It’s “late” again – why?\n"
    assert read_file("a.csv", content.encode("cp1252")).words[-1] == "It’s “late” again – why?"


def test_a_stray_byte_costs_one_row(read_file):
    result = read_file("a.csv", ("text\n" + "Zu spät.\n" * 2000).encode() + b"b\x92d\nFine.\n")
    assert (result.words[-2:], len(result.texts)) == (["Zu spät.", "Fine."], 2001)
    assert "line 2002: not utf-8" in result.rejected[0].detail


@pytest.mark.parametrize(
    "rows",
    [
        [["Town survey"], ["Exported", "2024-01-01"], [], *ROWS],
        [["Comments", "", "", ""], ["", "", "", ""], *ROWS, ["", "", "", ""], ["Total", "", 6, ""]],
        [*ROWS[:2], [], ROWS[0], *ROWS[2:]],
        [["sep=,"], *ROWS],
        [[" ID ", "Author", "Likes", "COMMENT"], *ROWS[1:]],
    ],
)
def test_titles_blanks_totals_and_repeated_headers(read_file, rows):
    assert read_file("a.csv", table(rows)).texts == TEXTS


@pytest.mark.parametrize(
    "rows",
    [
        [[n, view] for n, view in enumerate(VIEWS)],
        [[f"resident-{n}", view] for n, view in enumerate(VIEWS)],
        [[view] for view in VIEWS],
        [["Your view"], *([view] for view in VIEWS)],
        [["What would you change about the town?"], *([view] for view in VIEWS)],
        [["Tell us what you think of the plan"], *([view] for view in VIEWS)],
        [["Town survey"], ["text"], *([view] for view in VIEWS)],
        [["Ward", "What should change in town"], *([ward, view] for ward, view in zip("ABC", VIEWS, strict=True))],
        [["comments", "title", "story"], *([n, "A short title here", view] for n, view in enumerate(VIEWS))],
        [["Q0", "Q1"], ["Start Date", "Why?"], ['{"ImportId":"a"}', "{}"], *(["2024-01-01", view] for view in VIEWS)],
    ],
)
def test_the_text_is_found_with_any_header_or_none(read_file, rows):
    assert read_file("a.csv", table(rows)).words == VIEWS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,author,text\n1,,Too loud\n2,Ann,\n", ["Too loud", ""]),
        ("id,text\n1,Too loud, really\n2,Fine\n3\n", ["Too loud, really", "Fine", ""]),
        ("text\nLate, again\nDirty, too\nCold, wet\n", ["Late, again", "Dirty, too", "Cold, wet"]),
        ("Late, again.\nIt is dirty.\nCold, wet, dark.\n", ["Late, again.", "It is dirty.", "Cold, wet, dark."]),
        ('id,text\n1,"Never closed\n2,Fine\n3,"Also, fine"\n', ['"Never closed', "Fine", "Also, fine"]),
        ('text\tid\n"Best" bus ever\t1\nFine\t2\n', ['"Best" bus ever', "Fine"]),
        ('text,id\n"He said "no" to me, twice",1\n', ['He said "no" to me, twice']),
        ('ward,text,id\n,"He said "no" to me",1\n', ['He said "no" to me']),
        ('text,id\n"He said \\"no\\", twice",1\n', ['He said "no", twice']),
        ('id, text\n1, "Late, again"\n', ["Late, again"]),
        ("id,text\n", []),
        ("id,text\n1,NA\n2,Fine &amp; <b>good</b>\n", ["", "Fine &amp; <b>good</b>"]),
        ("id,textDisplay\n1,It&#39;s late<br>again <3\n", ["It's late\nagain <3"]),
    ],
)
def test_as_people_type_it(read_file, content, words):
    result = read_file("a.csv", content)
    assert (result.words, result.rejected) == (words, [])


def test_a_row_with_too_many_cells_is_named(read_file):
    result = read_file("a.csv", 'text,id\n"Two\nlines",1\nLate, again,2\nFine,3\n')
    assert result.words == ["Two\nlines", "Fine"]
    assert "a.csv, line 4: 3 cells under 2 columns" in result.rejected[0].detail


def test_any_cells_survive_any_cut(read_file, monkeypatch):
    rng = random.Random(2)
    words = [
        "a " + "".join(rng.choices(['"', ",", "\n", "\r\n", "\r", "é", "語", " ", "\\", "b"], k=9)) for _ in range(300)
    ]
    for size in (64, 101, 4096):
        monkeypatch.setattr(opening, "BLOCK_BYTES", size)
        assert read_file("a.csv", table([["id", "text"], *enumerate(words)]), encoding="utf-8").words == words


def test_ids_that_are_not_unique_cost_no_text(read_file, read_path, tmp_path):
    assert read_file("a.csv", "id,text\n1,Yes\n1,No\n1,Yes\n2,No\n").all("id") == ["1", "1~2", "1~3", "2"]
    assert read_file("a.csv", "id,text,author\n1,Yes,a\n1,Yes,b\n").all("id") == ["1", "1~2"]
    assert read_file("a.csv", "id,text,stream\n1,Yes,a\n1,No,b\n").all("id") == ["1", "1"]
    assert read_file("a.csv", "id,text\n1,Yes\n2,No\n1,Yes\n").all("id") == ["1", "2", "1"]  # a redelivery
    read_file("b.csv", "id,text\n1,Yes\n2,Maybe\n")
    assert read_path(tmp_path).all("id")[3:] == ["1~2", "2~2"]


def test_choices_are_told_and_flags_override_them(read_file, caplog):
    caplog.set_level(logging.INFO)
    read_file("a.csv", table(ROWS))
    assert "text from 'comment', id from 'id', author from 'author', score from 'likes'" in caplog.text
    result = read_file("a.csv", table(ROWS), text_columns=("B",), id_column="none", parent_column="1")
    assert result.texts[0] == Text("resident-1", score=1, parent="1", meta={"comment": VIEWS[0]})
    with pytest.raises(WhiskError, match=r"no single column matches 'view'\. The columns are 'id', 'author'"):
        read_file("a.csv", table(ROWS), text_columns=("view",))
    with pytest.raises(WhiskError, match="--text-column NAME from 'a', 'b'"):
        read_file("a.csv", "a,b\n1,2\n")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-03-02 00:00:00"], (2024, 3, 2)),
        (["1709337600000"], (2024, 3, 2)),
        (["45353"], (2024, 3, 2)),
        (["3/2/24", "3/22/24"], (2024, 3, 2)),
        (["2/3/2024 1:05 PM", "22/3/2024 1:05 PM"], (2024, 3, 2, 13, 5)),
        (["02.03.2024"], (2024, 3, 2)),
        (["Sat Mar 02 00:00:00 +0000 2024"], (2024, 3, 2)),
        (["2024/03/02 3:00:00 AM GMT+2"], (2024, 3, 2, 1)),
    ],
)
def test_times(read_file, cells, expected):
    result = read_file("a.csv", table([["date", "text"], *([cell, "a"] for cell in cells)]))
    assert result.texts[0].time == datetime(*expected, tzinfo=UTC).timestamp()


def test_ambiguous_dates_are_not_guessed(read_file, caplog):
    assert read_file("a.csv", "date,text\n01/02/2024,a\n").texts == [Text("a", meta={"date": "01/02/2024"})]
    assert "--date-order" in caplog.text
    assert read_file("a.csv", "date,text\n01/02/2024,a\n", date_order="day-first").all("time") == [1706745600]


def test_numbers_as_spreadsheets_write_them(read_file):
    result = read_file("a.csv", "text;likes;parent\na;1.200;7.0\nb;3;\n")
    assert (result.all("score"), result.all("parent")) == ([1200, 3], ["7", None])
    assert read_file("a.csv", "text;score\na;1,200\nb;1.5K\nc;0,5\nd;x\n").all("score") == [1200, 1500, 0.5, None]


def test_each_open_question_of_a_survey_is_a_stream(read_file):
    rng = random.Random(3)
    boxes = ["I walk to the shops", "I take the bus to work", "I drive my own car", "I ride a bicycle", "I get a lift"]
    words = ["bus", "late", "park", "green", "quiet", "rent", "high", "shops", "close", "people", "kind", "road"]
    header = ["How do you travel?", "What do you like?", "What would you change?", "Any other comments?"]
    rows = [[", ".join(rng.sample(boxes, 3)), *(" ".join(rng.sample(words, 5)) for _ in "ab"), None] for _ in range(80)]
    content = workbook(Answers=[header, *rows], Codes=[["code", "ward"], [1, "North end"]])
    result = read_file("a.xlsx", content)
    assert result.streams == {header[1]: [row[1] for row in rows], header[2]: [row[2] for row in rows]}
    assert result.texts[0].meta == {header[0]: rows[0][0], "sheet": "Answers"}
    assert list(read_file("a.xlsx", content, text_columns=("change",)).streams) == ["default"]


def test_workbooks(read_file):
    assert read_file("a.xlsx", workbook(One=[["Town survey"], [], *ROWS])).texts == TEXTS
    two = workbook(One=ROWS, Two=[["text", "date"], ["a_x000D_\nb", datetime(2024, 3, 2)], [5, None]])
    assert read_file("a.xlsx", two).words == [*VIEWS, "a\r\nb", "5"]
    assert read_file("upload", two, sheet="two").all("time") == [1709337600, None]
    with pytest.raises(WhiskError, match="'One', 'Two'"):
        read_file("a.xlsx", two, sheet="3")
    with pytest.raises(WhiskError, match="not a readable workbook"):
        read_file("a.xlsx", two[:900])


def test_parquet(read_file):
    columns = {
        "id": [1, 2],
        "body": pa.array([VIEWS[0], None]).dictionary_encode(),
        "created_at": pa.array([1709337600_000000001, None], pa.timestamp("ns", "Europe/Paris")),
        "user": [{"name": "resident-1"}, None],
        "vector": [[0.5], [0.25]],
        "rating": [float("nan"), 2.0],
    }
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out)
    expected = [Text(VIEWS[0], "1", "resident-1", 1709337600.0), Text("", "2", meta={"rating": 2.0})]
    assert read_file("a.parquet", out.getvalue()).texts == expected
    with pytest.raises(WhiskError, match="not readable as Parquet"):
        read_file("a.parquet", out.getvalue()[:-20])


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"thread": ["a"], "comments": [VIEWS[:2]]}, {}),
        ({"thread": ["a"], "replies": [[{"id": n, "body": VIEWS[n]} for n in range(2)]]}, {}),
        ({"body": VIEWS[:1], "comments": [[{"body": VIEWS[1]}]]}, {}),
        ({"thread": ["a"], "turns": [[{"said": view} for view in VIEWS[:2]]]}, {"text_columns": ("said",)}),
        ({"text": VIEWS[:2], "hashtags": [[{"text": "bus"}], []], "comments": [[1], [2]]}, {}),
    ],
)
def test_parquet_rows_can_list_their_texts(read_file, columns, options):
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out)
    assert read_file("a.parquet", out.getvalue(), **options).words == list(VIEWS[:2])


def test_a_thousands_point_typed_among_a_workbooks_numbers(read_file):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (("text", "likes"), (VIEWS[0], "1.200"), (VIEWS[1], 3)):
        book.active.append(row)
    book.save(out)
    assert read_file("a.xlsx", out.getvalue()).all("score") == [1200, 3]


def test_a_git_lfs_pointer_is_not_taken_for_texts(read_file):
    with pytest.raises(WhiskError, match="git lfs pull"):
        read_file("a.parquet", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
