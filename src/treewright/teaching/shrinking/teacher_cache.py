"""What a teacher makes of some sentences, kept on disk: its word vectors and its trees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from treewright.files import fingerprint, open_output, replacing
from treewright.parsers.transition.model import TransitionModel
from treewright.progress import progress_bar
from treewright.runtime.model import Request
from treewright.runtime.word_reader import read_words
from treewright.teaching.raw_text import models_identity
from treewright.trees import Sentence

Words = tuple[str, ...]
_SHARD_SENTENCES = 400
_FORMAT = 1


def folder_for(teacher: Path, cache: str) -> Path:
    """One teacher's part of a cache that outlasts the run."""
    return Path(cache, f"{_FORMAT}-{models_identity([teacher])}")


def cached_bytes(words: Words, vector_size: int) -> int:
    return 2 * vector_size * (len(words) + 2)


class TeacherCache:
    """Shards that are already in the folder are kept, so that runs resume and share labelling."""

    def __init__(self, folder: Path, *groups: Sequence[Words]):
        """No shard spans two groups, so runs that have a group in common share its shards."""
        self._folder = folder
        self._shards = [
            group[start : start + _SHARD_SENTENCES]
            for group in groups
            for start in range(0, len(group), _SHARD_SENTENCES)
        ]
        # Named by content, so that a run on other sentences cannot take them for its own.
        self._names = [fingerprint(shard) for shard in self._shards]
        self._places: dict[Words, tuple[int, int]] = {}
        """Each sentence's shard, and its first row there."""
        for number, shard in enumerate(self._shards):
            row = 0
            for words in shard:
                self._places[words] = number, row
                row += len(words) + 2

    def _path(self, shard: int, suffix: str) -> Path:
        return self._folder / f"{self._names[shard]}.{suffix}"

    def missing(self) -> list[int]:
        return [n for n in range(len(self._shards)) if not self._path(n, "npy").is_file()]

    def ready(self) -> int:
        """How many of the first sentences are labelled."""
        return sum(map(len, self._shards[: min(self.missing(), default=None)]))

    def fill(
        self, teacher: TransitionModel, *, until: Callable[[], bool] = bool, quiet: bool = False
    ) -> None:
        """Label the missing shards in order, but begin none once `until()` is true."""

        def label(shard: int) -> None:
            if until():
                return
            sentences = [Sentence.from_words(words) for words in self._shards[shard]]
            (encoded,) = read_words(teacher.readers, sentences)
            trees = teacher.parse_encoded(sentences, [encoded], Request())
            with open_output(self._path(shard, "mrg")) as stream:
                stream.writelines(f"{tree}\n" for tree in trees)
            rows = [
                np.arange(first - 1, first + len(sentence.words) + 1)
                for sentence, first in zip(sentences, encoded.first_rows, strict=True)
            ]
            vectors = teacher.readers[0].program.to_numpy(encoded.vectors)[np.concatenate(rows)]
            with replacing(self._path(shard, "npy")) as scratch, scratch.open("wb") as file:
                np.save(file, vectors.astype(np.float16))

        missing, pool = self.missing(), ThreadPoolExecutor(teacher.workers)
        try:
            done = pool.map(label, missing)
            for _ in done if quiet else progress_bar(done, total=len(missing), unit="shard"):
                pass
        finally:
            pool.shutdown(cancel_futures=True)

    def trees(self) -> Iterable[tuple[Words, str]]:
        """Each sentence, with the teacher's tree in brackets."""
        for number, shard in enumerate(self._shards):
            lines = self._path(number, "mrg").read_bytes().decode().split("\n")[:-1]
            yield from zip(shard, lines, strict=True)

    def vectors(self, words: Words) -> np.ndarray:
        """A row for the sentence's start, for each word, and for its end."""
        shard, row = self._places[words]
        # Mapped anew each time: there may be more shards than a process can keep open.
        return np.array(
            np.load(self._path(shard, "npy"), mmap_mode="r")[row : row + len(words) + 2]
        )
