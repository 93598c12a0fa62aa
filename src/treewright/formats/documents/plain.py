"""Plain text: running, or a sentence a line."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Content, Document, Piece, passage_pieces
from treewright.formats.sources import display_name
from treewright.progress import log

_LONGEST_WRAPPED_LINE = 200


def read_running(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    lines.require_text()
    hinting = whole.form == "text" and not options.unwrapped
    noticed = _noticing_unwrapped(iter(lines), whole.source, options) if hinting else lines
    for piece in itertools.chain(passage_pieces(whole, noticed), [Piece(whole)]):
        yield from (Piece(whole, last=False, error=error) for _, error in lines.take_bad())
        yield piece


def read_single_lines(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    for number, line in enumerate(lines, 1):
        content = Content("lines" if whole.form == "lines" else "tokens", line)
        yield Piece(whole.at(number), content, error=lines.bad.pop(number, None))


def _noticing_unwrapped(lines: Iterator[str], source: str, options: InputOptions) -> Iterator[str]:
    longest = filled = 0
    for line in lines:
        yield line
        longest, filled = (max(longest, len(line)), filled + 1) if line.strip() else (0, 0)
        if filled > 1 and longest > _LONGEST_WRAPPED_LINE:
            log.warning(
                "%s looks unwrapped, yet its single line breaks count as spaces; "
                "if each ends a sentence, use --input paragraphs",
                display_name(source),
            )
            options.unwrapped.append(source)
            break
    yield from lines
