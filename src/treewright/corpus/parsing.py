"""Files in, each document's trees out: what searching and measuring stand on."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator

from treewright.api import Parser, engine_of
from treewright.formats.documents import Document, InputOptions, Piece, read_pieces
from treewright.formats.sources import Paths, expand
from treewright.models.base import Request
from treewright.trees import Sentence, Tree


def parse_documents(
    parser: Parser,
    paths: Paths,
    *,
    input: str | None = None,
    text_field: str = "text",
    id_field: str | None = None,
    encoding: str = "utf-8",
) -> Iterator[tuple[Document, Iterator[Tree]]]:
    """Each document with its trees. As with `itertools.groupby`, use them before moving on."""
    input_options = InputOptions(
        input=input, text_field=text_field, id_field=id_field, encoding=encoding
    )
    pieces = (piece for source in expand(paths) for piece in read_pieces(source, input_options))
    for (_, document), group in itertools.groupby(_parsed(parser, pieces), lambda pair: pair[0]):
        yield document, (tree for _, trees in group for tree in trees)


def _parsed(
    parser: Parser, pieces: Iterable[Piece]
) -> Iterator[tuple[tuple[int, Document], list[Tree]]]:
    engine = engine_of(parser)
    waiting: deque[Piece] = deque()

    def sentences(piece: Piece) -> list[Sentence]:
        waiting.append(piece)
        return piece.sentences(engine.language)

    number = 0
    for trees in engine.parse_documents(map(sentences, pieces), Request()):
        piece = waiting.popleft()
        yield (number, piece.document), trees
        number += piece.last
