import csv
import datetime
import io
from pathlib import Path

import openpyxl
import pytest

import treewright
from treewright.formats.tables.reading import read_table

TREE = "(ROOT (S (NP (NN Ice)) (VP (VBZ melts))))"


def save_workbook(name, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


def test_a_workbook_is_a_table(parser):
    day = datetime.date(2020, 1, 2)
    rows = [
        ["Essays"],
        [],
        ["id", "Text ", "day"],
        [7, 'Ice, "hard"\nice.', day],
        [],
        [8, 0.1 + 0.2],
    ]
    save_workbook("a.xlsx", notes=[["about"]], essays=rows, more=[["text"], ["Found."]])
    assert [row[:2] for row in read_table("a.xlsx", ["text"])] == [
        (4, {"id": "7", "text": 'Ice, "hard"\nice.', "day": "2020-01-02"}),
        (6, {"id": "8", "text": "0.3", "day": ""}),
        (2, {"text": "Found."}),
    ]
    names = [row["doc"] for row in treewright.measure("a.xlsx", parser=parser)]
    assert names == ["a.xlsx[essays]:4", "a.xlsx[essays]:6", "a.xlsx[more]:2"]
    measured = treewright.measure("a.xlsx", parser=parser, id_field="id")
    assert [(row["doc"], row["W"]) for row in measured] == [("7", 3), ("8", 1)]
    with pytest.raises(treewright.InputError, match="no column is named 'essay'"):
        list(treewright.measure("a.xlsx", parser=parser, text_field="essay"))


def test_parse_writes_a_row_for_each_sentence(parser):
    Path("a.csv").write_text("age,text\n9,Ice melts. Rain fell.\n")
    Path("b.txt").write_text("=A1\n")
    treewright.parse_files(parser, ["a.csv", "b.txt"], "c.xlsx")
    header, *rows = openpyxl.load_workbook("c.xlsx").active.values
    assert header == ("doc", "age", "input_text", "sentence", "text", "tree")
    assert [(row[0], row[1], row[3], row[4]) for row in rows] == [
        ("a.csv:2", 9, 0, "Ice melts."),
        ("a.csv:2", 9, 1, "Rain fell."),
        ("b.txt", None, 0, "=A1"),
    ]
    assert rows[0][5] == str(parser.parse("Ice melts.")[0])
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "b.txt", "c.xlsx"]


@pytest.fixture
def essays():
    files = {
        "a.docx": b"broken",
        "b.txt": b"Ice melts.\n\nIce melts.\n\ncaf\xe9\n",
        "c.md": b"Ice melts.",
        "d.png": b"\x89PNG\0",
        "e.mrg": f"{TREE}\n(ROOT (NP (NN".encode(),
        "f.jsonl": f'{{"tree": "{TREE}"}}\n[1]\n'.encode(),
        "~$a.docx": b"what Word keeps beside an open file",
    }
    Path("in").mkdir()
    for name, content in files.items():
        Path("in", name).write_bytes(content)


def table(cli, *words):
    outcome = cli(*words, "in", "--model", "en-mini", "--on-error", "skip")
    assert outcome.status == 0 and "skipped in/a.docx" in outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


@pytest.mark.parametrize(
    ("words", "column"), [(["measure"], "W"), (["search", "NP", "--per-document"], "words")]
)
def test_a_skipped_document_keeps_its_row(cli, essays, words, column):
    assert cli(*words, "in", "--model", "en-mini").status == 1
    rows = table(cli, *words)
    assert [(row["doc"][3], row[column], bool(row["skipped_or_cut"])) for row in rows] == [
        *[("a", "", True), ("b", "4", True), ("c", "2", False), ("d", "", True)],
        *[("e", "2", True), ("f", "2", False), ("f", "", True)],
    ]
    assert "line 5: does not decode" in rows[1]["skipped_or_cut"]


def test_a_table_of_matches_has_a_row_for_what_was_skipped(cli, essays, parser):
    rows = table(cli, "search", "ROOT", "--format", "csv")
    assert "".join(row["doc"][3] for row in rows if row["match"]) == "bbcef"
    assert "".join(row["doc"][3] for row in rows if row["skipped_or_cut"]) == "abdef"
    assert treewright.search("ROOT", "in", parser=parser, on_error="skip").count() == 5


def test_a_cut_document_says_so_without_being_asked(parser):
    Path("a.txt").write_text("Ice melts.")
    Path("b.txt").write_text("a" * 10_001)
    whole, cut = treewright.measure(["a.txt", "b.txt"], parser=parser)
    assert "skipped_or_cut" not in whole and "was cut" in cut["skipped_or_cut"]


def test_every_result_says_that_a_document_was_read_in_part(parser):
    Path("a.html").write_text("<p>Ice melts.<!-- and then")
    treewright.parse_files(parser, "a.html", "a.csv")
    with Path("a.csv").open(encoding="utf-8-sig") as table:
        sentences = list(csv.DictReader(table))
    for rows in sentences, list(treewright.search("ROOT", "a.html", parser=parser)):
        assert [bool(row["tree"]) for row in rows] == [True, False]
        assert "never closed" in rows[1]["skipped_or_cut"]
    (row,) = treewright.measure("a.html", parser=parser)
    assert row["W"] == 2 and "never closed" in row["skipped_or_cut"]
    assert treewright.parse_files(parser, "a.html", "a.penn").skipped_or_cut == 1
