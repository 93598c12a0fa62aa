"""Excel workbooks, through openpyxl."""

from __future__ import annotations

import itertools
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from typing import IO, Any

from treewright.progress import log

SHEET_ROWS = 1_048_576

# XML cannot hold these characters, so a workbook spells them _x0001_, and must protect that form.
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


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
