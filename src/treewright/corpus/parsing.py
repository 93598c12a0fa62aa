"""Files in, each document's trees out: what searching and measuring stand on."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator

from treewright.errors import InputError
from treewright.formats.documents import Document, InputOptions, Piece, read_pieces
from treewright.parsers.parser import Parser, engine_of
from treewright.progress import log
from treewright.runtime.model import Request
from treewright.trees import Sentence, Tree

_Parsed = tuple[tuple[int, Document], list[Tree], list[str]]


def parse_documents(
    parser: Parser,
    sources: Iterable[str],
    options: InputOptions,
    request: Request,
    *,
    skipping: bool = False,
) -> Iterator[tuple[Document, Iterator[Tree], list[str]]]:
    """Each document with its trees, and why any of it was skipped or cut.

    As with `itertools.groupby`, use the trees before moving on. The reasons come as they are used.
    """

    def trees_of(group: Iterable[_Parsed], reasons: list[str]) -> Iterator[Tree]:
        for _, trees, own in group:
            reasons += own
            yield from trees

    pieces = (piece for name in sources for piece in read_pieces(name, options, skipping=skipping))
    parsed = _parsed(parser, pieces, request, skipping)
    for (_, document), group in itertools.groupby(parsed, lambda found: found[0]):
        reasons: list[str] = []
        yield document, trees_of(group, reasons), reasons


def _parsed(
    parser: Parser, pieces: Iterable[Piece], request: Request, skipping: bool
) -> Iterator[_Parsed]:
    engine = engine_of(parser)
    waiting: deque[tuple[Piece, list[str]]] = deque()

    def sentences(piece: Piece) -> list[Sentence]:
        reasons: list[str] = []
        waiting.append((piece, reasons))
        try:
            return piece.sentences(engine.language, warnings=reasons)
        except InputError as error:
            if not skipping:
                raise
            log.warning("skipped %s", error)
            reasons.append(str(error))
            return []

    number = 0
    for trees in engine.parse_documents(map(sentences, pieces), request):
        piece, reasons = waiting.popleft()
        yield (number, piece.document), trees, reasons
        number += piece.last
