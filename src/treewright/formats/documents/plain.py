"""Plain text: running, or a sentence a line."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Content, Document, Piece, passage_pieces


def read_running(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    lines.require_text()
    line_breaks = "end" if whole.form == "paragraphs" else options.line_breaks
    for piece in itertools.chain(passage_pieces(whole, lines, line_breaks), [Piece(whole)]):
        yield from (Piece(whole, last=False, error=error) for _, error in lines.take_bad())
        yield piece


def read_single_lines(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    for number, line in enumerate(lines, 1):
        content = Content("lines" if whole.form == "lines" else "tokens", line)
        yield Piece(whole.at(number), content, error=lines.bad.pop(number, None))
