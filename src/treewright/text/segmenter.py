"""Word boundaries in scripts without spaces: a linear model scores the place before each character.

It sees the three characters on each side, their kinds, and the dictionary's longest words that
end, start and run across there, after Neubig, Nakata and Mori (2011). Features are hashed into
buckets, and weights are integers, so a text is split alike on every machine.
"""

from __future__ import annotations

import functools
import unicodedata
import zlib
from collections.abc import Iterable, Mapping

import numpy as np

from treewright.trees.conventions.types import Segmenter

BUCKET_BITS = 18
LONGEST_WORD = 16
SCALE = 40
"""A stored weight is this many times its log odds."""

_SIDE = 3
_WINDOW = 4_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SPACE, _DIGIT, _NUMERAL, _HAN, _HIRAGANA, _KATAKANA, _CASED, _LETTER, _MARK, _SIGN = range(10)
_NAMED_KINDS = {"CJK": _HAN, "IDEOGRAPHIC": _HAN, "HIRAGANA": _HIRAGANA, "KATAKANA": _KATAKANA}
_PREFIX = -1


@functools.lru_cache(maxsize=1 << 14)
def _folded(character: str) -> str:
    if character.isspace():
        return " "
    plain = unicodedata.normalize("NFKC", character)
    return "0" if plain.isdecimal() else plain[0]


def fold(text: str) -> str:
    """Of the same length, with one width for each character, and 0 for every digit."""
    return "".join(map(_folded, text))


@functools.lru_cache(maxsize=1 << 14)
def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in " 0":
        return _SPACE if character == " " else _DIGIT
    if character in "〇一二三四五六七八九十百千万億兆":
        return _NUMERAL
    if category[0] != "L":
        return _MARK if category[0] == "M" else _SIGN
    name = unicodedata.name(character, "").replace("-", " ").partition(" ")[0]
    return _NAMED_KINDS.get(name, _CASED if category in ("Lu", "Ll") else _LETTER)


def prefix_table(dictionary: Iterable[str]) -> dict[str, int]:
    """Each word's class, from 1, with an entry for every beginning of a word too."""
    classes = {word: n for n, words in enumerate(dictionary, 1) for word in words.split()}
    return {word[:end]: _PREFIX for word in classes for end in range(1, len(word))} | classes


def _matches(folded: str, table: Mapping[str, int]) -> np.ndarray:
    """For each place, the length and class of the longest word that ends, starts and crosses."""
    size = len(folded) + 1
    rows = [[0] * size for _ in range(6)]
    ending, ending_class, starting, starting_class, crossing, crossing_class = rows
    for start in range(size - 1):
        for end in range(start + 1, min(size, start + LONGEST_WORD + 1)):
            found = table.get(folded[start:end])
            if found is None:
                break
            if found != _PREFIX:
                starting[start], starting_class[start] = end - start, found
                if not ending[end]:
                    ending[end], ending_class[end] = end - start, found
        length = starting[start]
        for inside in range(start + 1, start + length):
            if length > crossing[inside]:
                crossing[inside], crossing_class[inside] = length, starting_class[start]
    return np.array(rows, np.uint64)[:, :-1]


def features(folded: str, table: Mapping[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """For the place before each character: a row of buckets, and a score to start from.

    That score parts characters of different kinds, which is all there is to go by without trees.
    """
    padded = " " * _SIDE + folded + " " * _SIDE
    size, width = len(folded), 2 * _SIDE
    codes = np.fromiter(map(ord, padded), np.uint64, len(padded))
    kind_codes = np.fromiter(map(_kind, padded), np.uint64, len(padded))
    letters = [codes[at : at + size] for at in range(width)]
    kinds = [kind_codes[at : at + size] for at in range(width)]
    matches = _matches(folded, table)
    ending, starting, crossing = np.minimum(matches[::2], 5)
    ending_class, starting_class, crossing_class = matches[1::2]
    left, right, sides = letters[_SIDE - 1], letters[_SIDE], kinds[_SIDE - 1 : _SIDE + 1]
    templates = [
        *(letters[at : at + n] for n in (1, 2, 3) for at in range(width - n + 1)),
        *(kinds[at : at + n] for n in (2, 3, 4) for at in range(width - n + 1)),
        [left, sides[1]],
        [sides[0], right],
        [kinds[_SIDE - 2], left, sides[1]],
        [sides[0], right, kinds[_SIDE + 1]],
        [crossing, *sides],
        [ending, *sides],
        [starting, *sides],
        [ending, starting, crossing],
        [crossing, crossing_class],
        [ending_class, ending, sides[1]],
        [starting_class, starting, sides[0]],
        [ending_class, starting_class, np.minimum(crossing, 1)],
        [ending_class, starting_class, *sides],
        [ending_class, right],
        [left, starting_class],
        [left, ending, crossing],
        [right, starting, crossing],
    ]
    buckets = np.empty((len(templates), size), np.int32)
    for number, columns in enumerate(templates):
        key = np.full(size, (number + 1) << 32, np.uint64)
        for column in columns:
            key = (key ^ column) * _MULTIPLIER
            key ^= key >> np.uint64(29)
        buckets[number] = (key * _MULTIPLIER) >> np.uint64(64 - BUCKET_BITS)
    parts = (sides[0] != sides[1]) & (sides[0] != _MARK)
    return buckets.T, np.where(parts, SCALE // 2, -SCALE // 2)


class WordStarts:
    """A stored segmenter, ready to run."""

    def __init__(self, stored: Segmenter) -> None:
        self._table = prefix_table(stored.dictionary)
        size = 1 << BUCKET_BITS
        content = zlib.decompressobj().decompress(stored.weights, size)
        self._weights = np.frombuffer(content.ljust(size, b"\0"), np.int8)

    def __call__(self, text: str) -> list[bool]:
        """For each character, whether a word starts with it."""
        found: list[bool] = []
        for start in range(0, len(text), _WINDOW):
            origin = max(0, start - LONGEST_WORD)
            window = fold(text[origin : start + _WINDOW + LONGEST_WORD])
            buckets, scores = features(window, self._table)
            scores += self._weights[buckets].sum(axis=1)
            found += (scores[start - origin :][:_WINDOW] > 0).tolist()
        return found
