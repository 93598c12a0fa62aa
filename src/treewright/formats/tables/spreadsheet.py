"""Writing tables that a spreadsheet opens correctly, and in which text stays text."""

from __future__ import annotations

import csv
import json
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from treewright.files import PathLike, open_output
from treewright.formats.names import check_name, output_extension
from treewright.progress import log

Row = dict[str, Any]

EXTENSIONS = (".csv", ".tsv")
_CELL_UNITS = 32_767  # Excel spills a longer cell, counted in UTF-16, into new rows.
_ROWS = 1_048_576
_DECIMALS = 4
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"\s*[+-]\d+([.,]\d+)*([eE][+-]?\d+)?%?\s*", re.ASCII)


def document_row(name: Any, fields: Mapping[str, Any], results: Row) -> Row:
    """A document's name, its record's own fields, and results. Clashing fields are renamed."""
    row = {"doc": name}
    for field, value in fields.items():
        column = field
        while column in row or column in results:
            column = f"input_{column}"
        row[column] = value
    return row | results


def write_table(
    rows: Iterable[Row],
    results: Sequence[str],
    output: PathLike | None,
    inputs: Iterable[PathLike] = (),
) -> int:
    """Write rows made by `document_row`, whose results have these columns. Returns how many."""
    check_name(output, "a table")
    tabs = output_extension(output) == ".tsv"
    to_file = output not in (None, "-")
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with (
        open_output(output, inputs, encoding="utf-8-sig") as stream,
        tempfile.TemporaryFile("w+", encoding="ascii") as held,
    ):
        # The rows wait on disk, since any of them may bring a new column.
        seen, count = {"doc": None}, 0
        for row in rows:
            seen.update(dict.fromkeys(row))
            held.write(json.dumps({key: _cell(row[key], key in results) for key in row}) + "\n")
            count += 1
        columns = [*(column for column in seen if column not in results), *results]
        writer = csv.writer(
            stream, delimiter="\t" if tabs else ",", lineterminator="\r\n" if to_file else "\n"
        )
        writer.writerow(_cell(column, False) for column in columns)
        held.seek(0)
        for cells in map(json.loads, held):
            writer.writerow(cells.get(column, "") for column in columns)
    if count >= _ROWS and to_file:
        log.warning("%s has %d rows, and Excel shows only the first %d", output, count, _ROWS - 1)
    return count


def _cell(value: Any, is_result: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and is_result:
        value = round(value, _DECIMALS)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # A number in the user's own column stays a number; a phrase such as "-5" stays text.
    if _FORMULA.match(text) and (is_result or not _SIGNED_NUMBER.fullmatch(text)):
        text = f"'{text}"
    units = re.sub(r"\r\n?", "\n", text).encode("utf-16-le", errors="replace")
    if len(units) > 2 * _CELL_UNITS:
        log.warning(
            "cut the cell %r... to the %d characters that Excel holds", text[:30], _CELL_UNITS
        )
        return units[: 2 * (_CELL_UNITS - 1)].decode("utf-16-le", errors="ignore") + "…"
    return units.decode("utf-16-le")
