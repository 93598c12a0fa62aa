"""From words to an encoder's sub-word pieces, in windows that fit it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from treewright.errors import ModelError
from treewright.runtime.backends.ops import Layout, Tensor

_MOST_PIECES = 24
"""Of a longer word, such as an address, only the two ends are read."""
_OVERLAP = 0.25

Words = Sequence[str]


class Pieces(NamedTuple):
    ids: Tensor
    positions: Tensor
    windows: Layout
    picks: Tensor
    """The piece that stands for each sentence's start, for each of its words, and for its end."""


class PieceSplitter:
    def __init__(
        self,
        encode: Callable[[str, bool], list[int]],
        special: set[int],
        window: int,
        piece: str,
    ):
        """`encode(text, framed)` gives ids, with the encoder's boundary pieces if framed."""
        self._encode, self._special, self._last = encode, special, piece == "last"
        bare, framed = encode(" a", False), encode(" a", True)
        start = next(i for i in range(len(framed)) if framed[i : i + len(bare)] == bare)
        self._prefix, self._suffix = framed[:start], framed[start + len(bare) :]
        self._room = window - len(self._prefix) - len(self._suffix)
        self.pieces = functools.lru_cache(50_000)(self._split_word)

    @classmethod
    def from_file(cls, path: Path, window: int, piece: str) -> PieceSplitter:
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises nothing narrower.
            raise ModelError(f"{path}: cannot be read ({error}); fetch or copy it again") from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        added = tokenizer.get_added_tokens_decoder().items()
        special = {i for i, token in added if token.special and "unk" not in token.content.lower()}

        def encode(text: str, framed: bool) -> list[int]:
            return tokenizer.encode(text, add_special_tokens=framed).ids

        return cls(encode, special, window, piece)

    def _split_word(self, word: str) -> tuple[int, ...]:
        word = word.encode(errors="replace").decode()
        ids = self._encode(f" {word}", False)
        if not self._special.isdisjoint(ids):  # A literal <s> must stay text.
            ids = [i for i in self._encode(f" {' '.join(word)}", False) if i not in self._special]
        if len(ids) > _MOST_PIECES:
            ids = ids[: _MOST_PIECES // 2] + ids[-_MOST_PIECES // 2 :]
        return tuple(ids or self._encode(" -", False))

    def length(self, words: Words) -> int:
        return sum(map(len, map(self.pieces, words))) + 2

    def split(self, sentences: Sequence[Words]) -> Pieces:
        ids: list[int] = []
        lengths, picks = [], []
        for words in sentences:
            split = [self.pieces(word) for word in words]
            pieces = list(itertools.chain.from_iterable(split))
            bounds = list(itertools.accumulate(map(len, split), initial=0))
            wanted = [bound - 1 for bound in bounds[1:]] if self._last else bounds[:-1]
            picks.append(len(ids))
            for start, owned_from, owned_to in self._windows(len(pieces)):
                shift = len(ids) + len(self._prefix) - start
                picks += [piece + shift for piece in wanted if owned_from <= piece < owned_to]
                window = self._prefix + pieces[start : start + self._room] + self._suffix
                ids += window
                lengths.append(len(window))
            picks.append(len(ids) - 1)
        windows = Layout.of(lengths)
        positions = windows.unpadded % windows.padded.shape[1]
        return Pieces(np.array(ids), positions, windows, np.array(picks))

    def _windows(self, count: int) -> list[tuple[int, int, int]]:
        """Each window's first piece, and the range of pieces that are read from it."""
        if count <= self._room:
            return [(0, 0, count)]
        stride = self._room - int(self._room * _OVERLAP)
        starts = [*range(0, count - self._room, stride), count - self._room]
        cuts = [(left + self._room + right) // 2 for left, right in itertools.pairwise(starts)]
        return list(zip(starts, [0, *cuts], [*cuts, count], strict=True))
