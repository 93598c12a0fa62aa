"""Finished jobs become output, in order, and are counted."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Sequence

from treewright.corpus.destinations import Resumable, Stream, encoded
from treewright.corpus.jobs import Job, Result
from treewright.errors import InputError
from treewright.formats.documents import Piece
from treewright.formats.outputs import lay_out, sentence_line
from treewright.progress import log

_WARNINGS_BESIDE_A_REPORT = 10


class Writer:
    def __init__(
        self,
        destination: Stream | Resumable,
        format: str,
        *,
        skipping: bool,
        least_confident: int | None,
    ) -> None:
        self._destination, self._tally = destination, destination.tally
        self._format, self._skipping, self._least_confident = format, skipping, least_confident
        self._began = time.monotonic() - self._tally.seconds

    def write(self, job: Job, results: Sequence[Result]) -> None:
        pairs = zip(job.pieces, results, strict=True)
        for file, group in itertools.groupby(pairs, key=lambda pair: pair[0][0]):
            texts: list[str] = []
            try:
                for (_, piece), result in group:
                    texts.append(self._text(piece, result))
            finally:  # On a stream, all that comes before a bad record is shown.
                self._destination.write(file, "".join(texts))
        tally = self._tally
        tally.position, tally.seconds = job.end, time.monotonic() - self._began
        tally.doubtful = sorted(set(tally.doubtful))[: self._least_confident]
        self._destination.checkpoint()

    def finish(self) -> None:
        if self._least_confident:
            self._destination.write(0, "".join(text for _, text in self._tally.doubtful))

    def _text(self, piece: Piece, result: Result) -> str:
        tally, document = self._tally, piece.document
        for warning in result.warnings:
            log.warning("%s", document.error(warning))
        if piece.error or result.error:
            self._reject(piece.error or document.error(result.error))
        before = tally.open_sentences
        tally.open_sentences = None if piece.last else (before or 0) + len(result.rendered)
        tally.documents += piece.last
        tally.sentences += len(result.rendered)
        tally.words += result.words
        if not self._least_confident:
            return lay_out(
                document, result.rendered, self._format, before, piece.last, self._serials()
            )
        for index, confidence in enumerate(result.confidences):
            if confidence is not None:
                number, rendered = (before or 0) + index, result.rendered[index]
                line = sentence_line(document, number, rendered, self._format)
                tally.doubtful.append((confidence, encoded(line).decode()))
        return ""

    def _serials(self) -> Iterator[int]:
        while True:
            self._tally.numbered += 1
            yield self._tally.numbered

    def _reject(self, error: InputError) -> None:
        if not self._skipping:
            raise error
        self._tally.skipped += 1
        self._destination.note_skipped(str(error))
        if self._destination.report is None or self._tally.skipped <= _WARNINGS_BESIDE_A_REPORT:
            log.warning("skipped %s", error)
