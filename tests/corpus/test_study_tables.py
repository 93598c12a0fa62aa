"""`measure` with `--metadata`, `--by` and `--per-sentence`."""

import csv
import statistics
from pathlib import Path

import openpyxl
import pytest

import treewright
from treewright import InputError, UsageError

RAIN = "(S (NP (PRP We)) (VP (VBD knew) (SBAR (S (NP (PRP it)) (VP (VBD rained))))) (. .))"
CATS = "(S (NP (NNS Cats) (CC and) (NNS dogs)) (VP (VBD left)) (. .))"
LEVELS = {"007": "A2", "12": "B1", "zoë": "A2"}


@pytest.fixture(autouse=True)
def essays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("essays").mkdir()
    for copies, name in enumerate(LEVELS, 1):
        Path(f"essays/{name}.mrg").write_text(f"{RAIN}\n" * copies + CATS)


def table(text, name="table.csv", encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return name


def levels(metadata, source="essays", **options):
    return [row["level"] for row in treewright.measure(source, metadata=metadata, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "file,level\nzoë.mrg,A2\n12.mrg,B1\n007.mrg,A2\n",
        "level,essay\nA2,./essays/007.mrg\nB1,essays/12.mrg\nA2,essays/zoë\n",
        "file\tlevel\nC:\\study\\essays\\007.MRG\tA2\n12 \t B1\nZoe\u0308\tA2\n",
        "\ufeffid;score;level\r\n7;1,5;A2\r\n12.0;7;B1\r\n;;\r\nzoë;12;A2\r\n",
        "Spring term, by level\n\nid;age;level\n7;12;A2\n12;7;B1\nzoë;9;A2\n",
        "Spring term,,\nid,age,level\n7,12,A2\n12,7,B1\nzoë,9,A2\n",
    ],
)
def test_a_table_as_people_save_it(text):
    assert levels(table(text)) == list(LEVELS.values())


def test_a_workbook_with_numbers_and_notes_among_the_essays():
    book = openpyxl.Workbook()
    for row in [["Essays"], [], ["Student", "level"], [7, "A2"], [12, "B1"], ["zoë", "A2"]]:
        book.active.append(row)
    for row in [["Notes", "by"], ["collected in May", "us"]]:
        (book.create_sheet() if row[0] == "Notes" else book.worksheets[1]).append(row)
    book.save("essays/students.xlsx")
    assert levels("essays/students.xlsx") == list(LEVELS.values())


def test_records_are_joined_by_id_and_not_by_a_column_that_looks_like_one(tiny_model):
    source = table("id,text,task\n1,It fell.,a\n2,We left.,b\n", "rows.csv")
    options = {"id_field": "id", "parser": treewright.load(tiny_model)}
    metadata = table("rank,id,level,text,T\n1,2,B1,story,x\n2,1,A2,letter,y\n")
    first, _ = treewright.measure(source, metadata=metadata, **options)
    own = {"id": "1", "task": "a", "rank": "2", "level": "A2", "text": "letter", "input_T": "y"}
    assert dict(list(first.items())[1:7]) == own
    with pytest.raises(InputError, match="both 'a' and 'b' could name the documents"):
        levels(table("a,b,level\n1,2,B1\n2,1,A2\n"), source, **options)
    with pytest.raises(InputError, match="name the ids with --id-field"):
        levels(metadata, source, parser=options["parser"])
    rows = treewright.measure(source, by="Task", **options)
    assert [(row["Task"], row["n"]) for row in rows if row["measure"] == "W"] == [
        ("a", 1),
        ("b", 1),
    ]


def test_files_of_one_name_are_told_apart_by_their_folders():
    for level in ("A2", "B1"):
        Path("in", level).mkdir(parents=True)
        Path("in", level, "1.mrg").write_text(RAIN)
    assert levels(table("file,level\nB1/1,high\nA2/1,low\n"), "in") == ["low", "high"]
    with pytest.raises(InputError, match=r"line 2.*'1' could be in.A2.1.mrg or in.B1.1.mrg"):
        levels(table("file,level\n1,low\n"), "in")
    with pytest.raises(InputError, match="no row for 1 document"):
        levels(table("file,level\nC1/1,high\nA2/1,low\n"), "in")
    assert [row["folder"] for row in treewright.measure("in", by="folder")][:2] == ["A2", "B1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "id,level\n7,A2\n13,B1\n,B1\nzoë,A2\n",
            "no document for 2 rows ('13' on line 3, '' on line 4), and no row for 1 document (",
        ),
        ("id,level\n7,A2\n12,B1\nzoë,A2\n12,B2\n", "line 5: this row and line 3 both name"),
        ("007,A2\n12,B1\nzoë,A2\n", "its first row must name the columns"),
        ("name,level\nAnn,A2\n", "none of its columns (name, level) names a document"),
        ("", "has no rows"),
    ],
)
def test_a_table_that_does_not_fit_is_an_error_and_nothing_is_written(cli, text, message):
    outcome = cli("measure", "essays", "--metadata", table(text), "-o", "out.csv")
    assert outcome.status == 1 and message in outcome.err
    assert sorted(path.name for path in Path().iterdir()) == ["essays", "table.csv"]


def test_skipping_goes_on_without_what_is_unmatched(caplog):
    metadata = table("id,level\n7,A2\n13,B1\nzoë,A2\n")
    assert levels(metadata, on_error="skip") == ["A2", None, "A2"]
    assert "'13' on line 3" in caplog.text
    rows = treewright.measure("essays", metadata=metadata, by="level", on_error="skip")
    assert {row["level"] for row in rows} == {"A2"}


def test_the_output_does_not_replace_the_table(cli):
    metadata = table(text := "id,level\n7,A2\n12,B1\nzoë,A2\n")
    assert cli("measure", "essays", "--metadata", metadata, "-o", metadata).status
    assert Path(metadata).read_text("utf-8") == text


def test_groups(cli):
    Path("essays/empty.mrg").write_text("(X (NFP ***))")
    metadata = table("id,year\n7,Year 10\n12,Year 9\nzoë,Year 10 \nempty,Year 9\n")
    outcome = cli("measure", "essays", "--metadata", metadata, "--by", "year")
    assert outcome.out.splitlines()[:3] == [
        "year,measure,n,mean,sd",
        "Year 9,W,1,12.0,",
        f"Year 10,W,2,12.0,{statistics.stdev([8, 16]):.4f}",
    ]
    assert "Year 10,CP,2,1.0,0.0" in outcome.out and "empty.mrg has no words" in outcome.err
    outcome = cli("measure", "essays", "--metadata", metadata, "--by", "level")
    assert outcome.status == 2 and "'id', 'year'" in outcome.err
    with pytest.raises(UsageError, match="--per-sentence"):
        treewright.measure("essays", by="year", per_sentence=True)


@pytest.mark.parametrize("typed", ["b1", "B1.", "\uff22\uff11"])
def test_a_group_that_is_spelled_in_two_ways_is_refused(cli, typed):
    metadata = table(f"id,Level\n7,B1\n12,B1+\nzoë,{typed}\n")
    outcome = cli("measure", "essays", "--metadata", metadata, "--by", "level")
    assert (outcome.status, outcome.out) == (1, "")
    assert f"table.csv, line 4: {typed!r} looks like another spelling of 'B1'" in outcome.err
    assert cli("measure", "essays", "--metadata", metadata).status == 0


def test_the_audit_sheet_shows_what_was_counted_and_adds_up(cli):
    flags = ["essays/12.mrg", "--pattern", "past=VBD"]
    rows = list(csv.DictReader(cli("measure", *flags, "--per-sentence").out.splitlines()))
    assert [row["sentence"] for row in rows] == ["0", "1", "2"]
    shown = {name: rows[0][name] for name in ("text", "DC_words", "CP_words", "past_words")}
    assert list(shown.values()) == ["We knew it rained .", "it rained", "", "knew | rained"]
    assert rows[2]["CP_words"] == "Cats and dogs"
    (whole,) = csv.DictReader(cli("measure", *flags).out.splitlines())
    for name in ("W", "S", "VP", "C", "T", "DC", "CT", "CP", "CN", "past", "left_out"):
        assert sum(int(row[name]) for row in rows) == int(whole[name])
