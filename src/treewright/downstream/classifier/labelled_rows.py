"""The tables that a classifier trains on."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from treewright.errors import InputError
from treewright.formats.sources import Paths, display_name, expand
from treewright.formats.tables.reading import read_table
from treewright.progress import log
from treewright.text.sentences import split_sentences
from treewright.training.sampling import hold_out
from treewright.trees.conventions import Language


class Row(NamedTuple):
    text: str
    label: str

    @property
    def words(self) -> list[str]:
        return self.text.split()


def read_rows(paths: Paths, text_field: str, label_field: str, encoding: str) -> list[Row]:
    """The labelled texts of some tables."""
    rows, sources = [], expand(paths)
    for source in sources:
        name, blank = display_name(source), []
        for row in read_table(source, [text_field, label_field], encoding=encoding):
            if row.error:
                raise row.error
            # A label is printed on one line, before a tab.
            text, label = row.cells[text_field].strip(), " ".join(row.cells[label_field].split())
            if not label:
                cause = f"the row has nothing under {label_field!r}; give it a label, or delete it"
                raise InputError.at(name, row.line, cause)
            if any(split_sentences(text, Language())):
                rows.append(Row(text, label))
            else:
                blank.append(row.line)
        if blank:
            log.warning(
                "%s: skipped %d rows without text, from line %d", name, len(blank), blank[0]
            )
    if not rows:
        raise InputError(
            f"{', '.join(map(display_name, sources))}: has no rows with text; give a table with a "
            f"header, and the columns {text_field!r} and {label_field!r}"
        )
    return rows


def held_out_rows(rows: list[Row]) -> list[Row]:
    """Take the same share of each label's rows out of the list."""
    by_label = defaultdict(list)
    for row in rows:
        by_label[row.label].append(row)
    held = hold_out(list(by_label.values()), "rows")
    rows[:] = [row for own in by_label.values() for row in own]
    return held
