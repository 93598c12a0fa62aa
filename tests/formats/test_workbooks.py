import gzip
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from treewright.formats.tables import workbook
from treewright.formats.tables.spreadsheet import write_table


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sheets(file):
    return [list(sheet.values) for sheet in openpyxl.load_workbook(file)]


def test_search_and_measure_write_workbooks(cli):
    Path("t.mrg").write_text("(S (NP (CD 12)) (VP (VBZ is) (NP (SYM =1+1))))\n")
    assert "warning" not in cli("search", "NP", "t.mrg", "-o", "s.xlsx").err
    [[header, *rows]] = sheets("s.xlsx")
    found = [(row[header.index("match")], row[header.index("end")]) for row in rows]
    assert found == [("12", 1), ("=1+1", 3)]
    assert b"<f>" not in zipfile.ZipFile("s.xlsx").read("xl/worksheets/sheet1.xml")
    cli("measure", "t.mrg", "-o", "m.XLSX.gz")
    [[header, row]] = sheets(io.BytesIO(gzip.decompress(Path("m.XLSX.gz").read_bytes())))
    assert (row[0], row[header.index("S")]) == ("t.mrg", 1)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        *(
            (text, text)
            for text in ["007", "1.50", "1e5", "-0", "12345678901234567", "#N/A", "=A1"]
        ),
        *[("12", 12), ("-0.5", -0.5), (10**17, str(10**17)), ([1], "[1]"), ("", None)],
        *[("a\x01", "a_x0001_"), ("_x0041_", "_x005F_x0041_"), ("\ud83d", "\\ud83d")],
    ],
)
def test_a_cell_loses_nothing(given, stored):
    write_table([{"doc": "a", "=own": given, "rate": 1 / 3}], ["rate"], "t.xlsx")
    assert sheets("t.xlsx") == [[("doc", "=own", "rate"), ("a", stored, 0.3333)]]


@pytest.mark.parametrize("unit", ["x", "🎈", "\x01"])
def test_a_long_field_goes_on_in_further_columns(unit):
    write_table(
        [{"doc": "a", "own": "b", "n": 1}, {"doc": "c", "own": unit * 40_000}], ["n"], "t.xlsx"
    )
    [[header, short, long]] = sheets("t.xlsx")
    assert header[:3] == ("doc", "own", "own (2)") and (short[1], short[-1]) == ("b", 1)
    assert all(len(cell.encode("utf-16-le")) <= 2 * 32_767 for cell in filter(None, long))
    assert "".join(filter(None, long[1:])).replace("_x0001_", "\x01") == unit * 40_000


@pytest.mark.parametrize(("count", "lengths"), [(0, [1]), (2, [3]), (5, [3, 3, 2])])
def test_rows_go_on_to_further_sheets(monkeypatch, count, lengths):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    write_table(({"doc": number} for number in range(count)), [], "t.xlsx")
    assert list(map(len, sheets("t.xlsx"))) == lengths
    assert [row[0] for sheet in sheets("t.xlsx") for row in sheet[1:]] == list(range(count))
