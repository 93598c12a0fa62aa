"""Which of a sentence's tokens a language model reads, and as which ids."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np

from treewright.parsers.induced.passages import Passage, cut_passages
from treewright.runtime.network.features import RESERVED, UNKNOWN, numbering, word_key
from treewright.text.normalize import normalize_words


def read_passages(tokens: Sequence[str], keep_punctuation: bool) -> list[Passage]:
    """The sentence as the model spells it: one passage, unless it is too long for a chart."""
    passages = cut_passages([word_key(word) for word in normalize_words(tokens)])
    if keep_punctuation:
        return [dataclasses.replace(p, kept=list(range(len(p.words)))) for p in passages]
    return passages


class Lexicon:
    def __init__(self, words: Sequence[str]):
        self._ids = numbering(words)
        self.size = RESERVED + len(words)

    def ids(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._ids.get(word, UNKNOWN) for word in words], np.int64)
