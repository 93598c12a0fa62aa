"""A stream of sentences, cut into chunks that threads parse side by side."""

from __future__ import annotations

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from treewright.trees import Sentence, Tree

_SMALLEST_CHUNK_WORDS = 150
_LONG_SENTENCE = 200


def in_threads(
    parse: Callable[[list[Sentence]], list[Tree]], chunks: Iterator[list[Sentence]], workers: int
) -> Iterator[Tree]:
    """The chunks' trees, in order. A lone chunk starts no thread."""
    first, second = next(chunks, []), next(chunks, None)
    if second is None:
        yield from parse(first)
        return
    with closing(_PendingChunks(parse, workers)) as pending:
        for chunk in itertools.chain([first, second], chunks):
            pending.add(chunk)
            if len(pending) > workers + 1:
                yield from pending.take()
        while pending:
            yield from pending.take()


class _PendingChunks:
    """Chunks that threads are parsing. A forked child has no such threads, so it starts again."""

    def __init__(self, parse: Callable[[list[Sentence]], list[Tree]], workers: int):
        self._parse, self._workers = parse, workers
        self._chunks: deque[list[Sentence]] = deque()
        self._futures: deque[Future[list[Tree]]] = deque()
        self._pool, self._process = ThreadPoolExecutor(workers), os.getpid()

    def __len__(self) -> int:
        return len(self._chunks)

    def add(self, chunk: list[Sentence]) -> None:
        self._chunks.append(chunk)
        self._submit()

    def take(self) -> list[Tree]:
        self._submit()
        self._chunks.popleft()
        return self._futures.popleft().result()

    def _submit(self) -> None:
        if self._process != os.getpid():
            self._pool, self._process = ThreadPoolExecutor(self._workers), os.getpid()
            self._futures.clear()
        for chunk in itertools.islice(self._chunks, len(self._futures), None):
            self._futures.append(self._pool.submit(self._parse, chunk))

    def close(self) -> None:
        if self._process == os.getpid():
            self._pool.shutdown(wait=False, cancel_futures=True)


def _weight(sentence: Sentence) -> int:
    """A step costs the same for few sentences as for many, so long ones get more company."""
    words = len(sentence.words)
    return 1 + min(words, (words + _LONG_SENTENCE) // 2)


def in_chunks(sentences: Iterable[Sentence], words: int, workers: int) -> Iterator[list[Sentence]]:
    """Runs of about `words` words. The last few are made equal, so that no worker idles."""
    waiting: deque[Sentence] = deque()
    held, words = 0, max(words, _SMALLEST_CHUNK_WORDS)

    def take(budget: float) -> list[Sentence]:
        nonlocal held
        chunk, goal = [], held - budget
        while waiting and held > goal:
            chunk.append(waiting.popleft())
            held -= _weight(chunk[-1])
        return chunk

    for sentence in sentences:
        waiting.append(sentence)
        held += _weight(sentence)
        if held >= words * workers:
            yield from (take(held / left) for left in range(workers, 0, -1) if waiting)
    shares = min(workers, max(1, held // _SMALLEST_CHUNK_WORDS))
    yield from (take(held / left) for left in range(shares, 0, -1) if waiting)
