"""Writing tables that a spreadsheet opens correctly, and in which text stays text."""

from __future__ import annotations

import csv
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from treewright.files import PathLike, open_binary_output, open_output
from treewright.formats.names import check_name, output_extension
from treewright.formats.tables import workbook
from treewright.progress import log

Row = dict[str, Any]

EXTENSIONS = (".csv", ".tsv", ".xlsx")
_CELL_UNITS = 32_767  # Excel spills a longer cell, counted in UTF-16, into new rows.
_DECIMALS = 4
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"\s*[+-]\d+([.,]\d+)*([eE][+-]?\d+)?%?\s*", re.ASCII)
_EXACT_DIGITS = 15
_PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9]", re.ASCII)


def document_row(name: Any, fields: Mapping[str, Any], results: Row) -> Row:
    """A document's name, its record's own fields, and results. Clashing fields are renamed."""
    row = {"doc": name}
    for field, value in fields.items():
        column = field
        while column in row or column in results:
            column = f"input_{column}"
        row[column] = value
    return row | results


def check_table_name(output: PathLike | None) -> None:
    check_name(output, "an Excel workbook" if output_extension(output) == ".xlsx" else "a table")


def write_table(rows: Iterable[Row], results: Sequence[str], output: PathLike | None) -> None:
    """Write rows made by `document_row`, whose results have these columns."""
    if output is not None and output_extension(output) == ".xlsx":
        with (
            open_binary_output(output) as binary,
            _in_columns(rows, results, _workbook_cell) as (header, body, _),
        ):
            workbook.write_workbook(list(map(_fitted, header)), body, binary)
        return
    tabs = output_extension(output) == ".tsv"
    to_file = output not in (None, "-")
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with (
        open_output(output, encoding="utf-8-sig") as stream,
        _in_columns(rows, results, _csv_cell) as (header, body, count),
    ):
        writer = csv.writer(
            stream, delimiter="\t" if tabs else ",", lineterminator="\r\n" if to_file else "\n"
        )
        writer.writerow(_csv_cell(column, False) for column in header)
        writer.writerows(body)
    if count >= workbook.SHEET_ROWS and to_file:
        shown = workbook.SHEET_ROWS - 1
        log.warning("%s has %d rows, and Excel shows only the first %d", output, count, shown)


@contextmanager
def _in_columns(
    rows: Iterable[Row], results: Sequence[str], cell: Callable[[Any, bool], Any]
) -> Iterator[tuple[list[str], Iterator[list[Any]], int]]:
    """The header, each row's cells, and the number of rows."""
    # The rows wait on disk, since any of them may bring a new column.
    with tempfile.TemporaryFile("w+", encoding="ascii") as held:
        seen, count = {"doc": None}, 0
        for row in rows:
            seen.update(dict.fromkeys(row))
            held.write(json.dumps({key: cell(row[key], key in results) for key in row}) + "\n")
            count += 1
        header = [*(column for column in seen if column not in results), *results]
        held.seek(0)
        yield header, (list(map(cells.get, header)) for cells in map(json.loads, held)), count


def _csv_cell(value: Any, is_result: bool) -> str:
    text = _text(value, is_result)
    # A number in the user's own column stays a number; a phrase such as "-5" stays text.
    if _FORMULA.match(text) and (is_result or not _SIGNED_NUMBER.fullmatch(text)):
        text = f"'{text}"
    return _fitted(text)


def _workbook_cell(value: Any, is_result: bool) -> str | float | None:
    text = _text(value, is_result)
    if isinstance(value, float) and math.isfinite(value):
        return float(text)
    # A CSV file's "12" becomes a number, but not "007", "1.50" or an id that Excel would round.
    may_be_number = not (is_result and isinstance(value, str))
    if may_be_number and len(text) <= _EXACT_DIGITS and _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    return _fitted(text) or None


def _text(value: Any, is_result: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and is_result:
        value = round(value, _DECIMALS)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fitted(text: str) -> str:
    units = re.sub(r"\r\n?", "\n", text).encode("utf-16-le", errors="replace")
    if len(units) > 2 * _CELL_UNITS:
        log.warning(
            "cut the cell %r... to the %d characters that Excel holds", text[:30], _CELL_UNITS
        )
        return units[: 2 * (_CELL_UNITS - 1)].decode("utf-16-le", errors="ignore") + "…"
    return units.decode("utf-16-le")
