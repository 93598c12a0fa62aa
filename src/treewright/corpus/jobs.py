"""A corpus as a sequence of jobs: the unit that is sent to a worker, written and resumed from.

Where a job ends depends on the input alone, so any number of workers writes the same bytes.
"""

from __future__ import annotations

import itertools
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from treewright.errors import InputError
from treewright.formats.documents import Content, InputOptions, Piece, read_pieces
from treewright.formats.outputs import render
from treewright.formats.sources import display_name
from treewright.runtime.model import Request
from treewright.trees import Sentence, Tree
from treewright.trees.empties import spoken

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine

JOB_CHARACTERS = 36_000
"""About 6,000 words: enough to fill the model's batches, and a second or two to redo."""
_PIECE_COST, _RECORD_COST = 10, 100  # So that a job of empty or wide records stays small too.


class Position(NamedTuple):
    """How far the input has been read: which file, and how many of its pieces."""

    file: int = 0
    pieces: int = 0
    checksum: int = 0
    """Of those pieces. It notices a change that a file's size and date cannot, or a pipe's."""


class Job(NamedTuple):
    pieces: list[tuple[int, Piece]]
    """Each with the index of its file."""
    end: Position
    bytes_read: int
    """Of the file in which it ends."""

    def contents(self) -> list[Content]:
        return [piece.content for _, piece in self.pieces]


class JobOptions(NamedTuple):
    """What is to be done with every job."""

    format: str
    request: Request
    ranked: bool = False
    """Whether each sentence's mean confidence is wanted."""
    show_confidence: bool = False
    keep_empties: bool = True
    """False if traces are predicted only for the crossing branches that they stand for."""


@dataclass(slots=True)
class Result:
    """What became of one piece."""

    rendered: list[str] = field(default_factory=list)
    confidences: list[float | None] = field(default_factory=list)
    words: int = 0
    warnings: list[str] = field(default_factory=list)
    error: str | None = None


def read_jobs(
    sources: Sequence[str],
    input_options: InputOptions,
    start: Position,
    *,
    text: str | None,
    k_best: int,
    skipping: bool,
) -> Iterator[Job]:
    """The jobs after `start`, which must be where an earlier job ended."""
    held: list[tuple[int, Piece]] = []
    size, end, bytes_read = 0, start, 0
    for file in range(start.file, len(sources)):
        pieces = _positioned(
            file, read_pieces(sources[file], input_options, text=text, skipping=skipping)
        )
        if file == start.file and start.pieces:
            _, reached = next(itertools.islice(pieces, start.pieces - 1, None), (None, None))
            if reached != start:
                cause = "has changed since the run began; restore it, or start again"
                raise InputError.at(display_name(sources[file]), None, f"{cause} without --resume")
        for piece, end in pieces:
            held.append((file, piece))
            size += _size(piece)
            bytes_read = piece.bytes_read
            if piece.error and not skipping:
                yield Job(held, end, bytes_read)
                return  # The run will stop here.
            if size * k_best >= JOB_CHARACTERS:
                yield Job(held, end, bytes_read)
                held, size = [], 0
    if held:
        yield Job(held, end, bytes_read)


def _positioned(file: int, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Position]]:
    checksum, document = 0, None
    for count, piece in enumerate(pieces, 1):
        parts = [piece.content.text, *piece.content.words]
        if piece.document is not document:
            document = piece.document
            parts.append(str(document.fields))
        checksum = zlib.crc32("\0".join(parts).encode(errors="surrogatepass"), checksum)
        yield piece, Position(file, count, checksum)


def _size(piece: Piece) -> int:
    own = len(piece.content.text) or 6 * len(piece.content.words)
    return own + (_PIECE_COST if piece.document.fields is None else _RECORD_COST)


def parse_contents(
    engine: Engine, contents: Iterable[Content], options: JobOptions
) -> Iterator[Result]:
    """A result for each piece, streamed."""
    language = engine.language
    waiting: deque[Result] = deque()

    def sentences(content: Content) -> list[Sentence]:
        waiting.append(result := Result())
        try:
            return content.sentences(language, result.warnings.append)
        except InputError as error:
            result.error = str(error)
            return []

    request = replace(options.request, only_printed=options.format == "penn")
    for trees in engine.parse_documents(map(sentences, contents), request):
        result = waiting.popleft()
        for tree in filter(None, trees):
            text = render(
                tree,
                options.format,
                confidence=options.show_confidence,
                keep_empties=options.keep_empties,
            )
            result.rendered.append(engine.output_prefix(tree) + text)
            result.words += len(spoken(tree.sentence).words)
            if options.ranked:
                result.confidences.append(_mean_confidence(tree))
        yield result


def _mean_confidence(tree: Tree) -> float | None:
    known = [float(node.confidence) for node in tree.phrases() if node.confidence is not None]
    return sum(known) / len(known) if known else None
