"""The workbook that `parse` writes: its JSONL again, as a row for each sentence."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from treewright.files import PathLike, compressing
from treewright.formats.tables.spreadsheet import Row, document_row, write_as_workbook

_COLUMNS = ("sentence", "text", "tree")


def write_sentence_rows(records: Path, workbook: Path, packed_as: PathLike) -> None:
    with workbook.open("wb") as raw, compressing(raw, packed_as) as stream:
        write_as_workbook(_rows(records), _COLUMNS, stream)


def _rows(records: Path) -> Iterator[Row]:
    with records.open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            nested = record.pop("sentences", None)
            for sentence in [record] if nested is None else nested:
                results = {column: sentence[column] for column in _COLUMNS}
                yield document_row(sentence["doc"], {} if nested is None else record, results)
