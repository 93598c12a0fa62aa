"""Excel workbooks, through openpyxl."""

from __future__ import annotations

import csv
import datetime
import io
import itertools
import math
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from typing import IO, Any

from treewright.errors import InputError
from treewright.formats.sources.archives import Archive, blaming_the_file, zipped
from treewright.formats.tables.header import SEARCHED_LINES, Header, find_header
from treewright.progress import log

SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
CELL_CHARACTERS = 32_767

# XML cannot hold these characters, so a workbook spells them _x0001_, and must protect that form.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_workbook(
    content: bytes, name: str, columns: Sequence[str]
) -> list[tuple[str, int, dict[str, str]]]:
    """The rows of each visible sheet that has these columns: its title, their number and cells.

    If there is only one such sheet, its title is "".
    """
    import openpyxl

    with blaming_the_file(name, "an Excel workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about what saving it again would lose.
        parts = zipped(Archive(content, name).checked_parts())
        book = openpyxl.load_workbook(parts, read_only=True, data_only=True, keep_links=False)
        sheets = _sheets_with(book, name, columns)
        return [
            (sheet.title if len(sheets) > 1 else "", number, _by_column(header.names, cells))
            for sheet, header in sheets
            for number, cells in _rows(sheet)
            if cells and number > header.last_line
        ]


def _by_column(names: list[str], cells: list[str]) -> dict[str, str]:
    """A cell beyond the header goes by its column's number."""
    beyond = {f".{at}": cell for at, cell in enumerate(cells, 1) if cell and at > len(names)}
    pairs = itertools.zip_longest(names, cells[: len(names)], fillvalue="")
    return {column: cell for column, cell in pairs if column or cell} | beyond


def _sheets_with(book: Any, name: str, columns: Sequence[str]) -> list[tuple[Any, Header]]:
    fitting, faults = [], []
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        head = [_as_csv(cells) for _, cells in itertools.islice(_rows(sheet), SEARCHED_LINES)]
        try:
            if header := find_header(head, name, columns):
                fitting.append((sheet, header))
        except InputError as error:
            faults.append(error)
    if faults and not fitting:
        raise faults[0]
    if len(fitting) > 1:
        log.info("%s: reading the sheets %s", name, ", ".join(repr(s.title) for s, _ in fitting))
    return fitting


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for number, values in enumerate(itertools.islice(sheet.values, SHEET_ROWS), 1):
        cells = list(map(_as_text, values))
        while cells and not cells[-1].strip():
            cells.pop()
        yield number, cells


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value)
        return re.sub(r"\r\n?", "\n", unescaped)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.15g}"  # As many digits as Excel shows.
    return "" if value is None else str(value)


def _as_csv(cells: list[str]) -> str:
    """So that a sheet's header is found just as a CSV file's is."""
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(
        cell[:1000].replace("\n", " ") for cell in cells
    )
    return line.getvalue()


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _excess(text: str) -> int:
    """By how much it overfills a cell. Excel counts in UTF-16, and openpyxl counts our escapes."""
    return len(_escaped(text).encode("utf-16-le")) // 2 - CELL_CHARACTERS


def in_cells(text: str) -> Iterator[str]:
    """The text, in as many parts as it takes for a cell to hold each."""
    start = 0
    while part := text[start : start + CELL_CHARACTERS]:
        while (excess := _excess(part)) > 0:
            part = part[: -math.ceil(excess / len("_x0000_"))]
        yield part
        start += len(part)


def write_workbook(table: Iterator[Sequence[Any]], stream: IO[bytes]) -> None:
    """The header comes first. Rows that one sheet cannot hold go on to the next, under it again."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _escaped(value))
        text.data_type = "s"  # Or openpyxl takes "=1+1" for a formula, and "#N/A" for an error.
        return text

    header = next(table)
    if len(header) > _SHEET_COLUMNS or max(map(_excess, header)) > 0:
        raise InputError("a workbook cannot hold so many columns, or so long a name; write a .csv")
    book = openpyxl.Workbook(write_only=True)
    first = list(itertools.islice(table, 1))
    while first or not book.worksheets:
        sheet = book.create_sheet()
        sheet.freeze_panes = "A2"
        for row in itertools.chain([header], first, itertools.islice(table, SHEET_ROWS - 2)):
            sheet.append(list(map(cell, row)))
        first = list(itertools.islice(table, 1))
    if len(book.worksheets) > 1:
        log.warning("one sheet cannot hold the rows, so they fill %d", len(book.worksheets))
    with tempfile.TemporaryFile() as zipped:  # Zipping goes back, which a compressed stream cannot.
        book.save(zipped)
        zipped.seek(0)
        shutil.copyfileobj(zipped, stream)
