"""Excel workbooks, through openpyxl."""

from __future__ import annotations

import csv
import datetime
import io
import itertools
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from treewright.errors import InputError
from treewright.formats.sources.archives import Archive, blaming_the_file, zipped
from treewright.formats.tables.header import SEARCHED_LINES, Header, find_header
from treewright.progress import log

SHEET_ROWS = 1_048_576

# XML cannot hold these characters, so a workbook spells them _x0001_, and must protect that form.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_workbook(
    content: bytes, name: str, columns: Sequence[str]
) -> list[tuple[int, dict[str, str]]]:
    """Each row's number and cells, from the first visible sheet that has these columns."""
    import openpyxl

    with blaming_the_file(name, "an Excel workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about what saving it again would lose.
        parts = zipped(Archive(content, name).checked_parts())
        book = openpyxl.load_workbook(parts, read_only=True, data_only=True, keep_links=False)
        if (found := _sheet_with(book, name, columns)) is None:
            return []
        sheet, header = found
        return [
            (number, _by_column(header.names, cells))
            for number, cells in _rows(sheet)
            if cells and number > header.last_line
        ]


def _by_column(names: list[str], cells: list[str]) -> dict[str, str]:
    """A cell beyond the header goes by its column's number."""
    beyond = {f".{at}": cell for at, cell in enumerate(cells, 1) if cell and at > len(names)}
    pairs = itertools.zip_longest(names, cells[: len(names)], fillvalue="")
    return {column: cell for column, cell in pairs if column or cell} | beyond


def _sheet_with(book: Any, name: str, columns: Sequence[str]) -> tuple[Any, Header] | None:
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
        read, *others = (repr(sheet.title) for sheet, _ in fitting)
        remedy = "move their rows to it, or save each as a file"
        log.warning("%s: read the sheet %s, but not %s; %s", name, read, ", ".join(others), remedy)
    return fitting[0] if fitting else None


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


def write_workbook(header: Sequence[str], rows: Iterable[Iterable[Any]], stream: IO[bytes]) -> None:
    """Rows that one sheet cannot hold go on to the next, under the same header."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda c: f"_x{ord(c[0]):04X}_", value))
        text.data_type = "s"  # Or openpyxl takes "=1+1" for a formula, and "#N/A" for an error.
        return text

    book = openpyxl.Workbook(write_only=True)
    rest = iter(rows)
    first = list(itertools.islice(rest, 1))
    while first or not book.worksheets:
        sheet = book.create_sheet()
        sheet.freeze_panes = "A2"
        for row in itertools.chain([header], first, itertools.islice(rest, SHEET_ROWS - 2)):
            sheet.append(list(map(cell, row)))
        first = list(itertools.islice(rest, 1))
    if len(book.worksheets) > 1:
        log.warning("one sheet cannot hold the rows, so they fill %d", len(book.worksheets))
    with tempfile.TemporaryFile() as zipped:  # Zipping goes back, which a compressed stream cannot.
        book.save(zipped)
        zipped.seek(0)
        shutil.copyfileobj(zipped, stream)
