"""The tables that a classifier trains on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treewright.errors import InputError
from treewright.formats.sources import Paths, display_name, expand
from treewright.formats.tables.reading import read_table
from treewright.progress import log
from treewright.text.sentences import split_sentences
from treewright.trees.conventions import Language

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1_000


class Row(NamedTuple):
    text: str
    label: str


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


def hold_out(labels: Sequence[str], share: float) -> list[int]:
    """The same share of each label's rows, though never all of them."""
    by_label = defaultdict(list)
    for index in np.random.default_rng(0).permutation(len(labels)).tolist():
        by_label[labels[index]].append(index)
    return sorted(i for own in by_label.values() for i in own[: int(share * len(own))])


def split_off_dev(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(rows))
    held = set(hold_out([row.label for row in rows], share))
    if not held:
        log.warning("too few rows to hold any out; the dev score is on the training rows")
        return rows, rows
    log.info("No dev table was given, so %d of the %d rows are held out", len(held), len(rows))
    return [row for i, row in enumerate(rows) if i not in held], [rows[i] for i in sorted(held)]
