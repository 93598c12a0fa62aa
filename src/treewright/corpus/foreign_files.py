"""A document in another language, among files that the model can read."""

from __future__ import annotations

from collections.abc import Iterator

from treewright.formats.documents.pieces import Piece
from treewright.parsers.language_check import SAMPLE_CHARACTERS, LanguageCheck

_FEWEST_CHARACTERS = 1_000
"""A shorter file is no more than a few foreign rows, which do not stop a corpus."""


def unless_foreign(pieces: Iterator[Piece], check: LanguageCheck) -> Iterator[Piece]:
    """A file's pieces, or else one error. A file of rows is not judged alone."""
    held, sample = [], ""
    for piece in pieces:
        held.append(piece)
        if piece.error or piece.document.line is not None:
            break
        sample += f" {piece.content.text}"
        if len(sample) >= SAMPLE_CHARACTERS:
            break
    if len(sample) >= _FEWEST_CHARACTERS and (cause := check.refusal(sample[:SAMPLE_CHARACTERS])):
        yield Piece(held[0].document, error=held[0].document.error(cause))
        return
    yield from held
    yield from pieces
