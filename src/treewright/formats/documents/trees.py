"""The words of a treebank's trees."""

from __future__ import annotations

from collections.abc import Iterator

from treewright.errors import InputError
from treewright.formats import treebank
from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Content, Document, Piece
from treewright.formats.treebank import brackets
from treewright.trees.cleaning import preprocess


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    if lines.given is None:
        entries = treebank.file_entries(whole.source, options.encoding, None)
    else:
        entries = brackets.read(lines, whole.source)
    for found, line in entries:
        if isinstance(found, InputError):
            yield Piece(whole.at(line), error=found)
        elif found is not None:
            yield Piece(whole.at(line), Content("words", words=tuple(preprocess(found).words)))
