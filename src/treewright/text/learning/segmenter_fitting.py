"""Fitting the segmenter for scripts without spaces: logistic regression, in a few seconds."""

from __future__ import annotations

import itertools
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from treewright.text.learning.rejoining import Tagged, is_spaced_in_unspaced_text
from treewright.text.segmenter import BUCKET_BITS, LONGEST_WORD, SCALE, features, fold, prefix_table
from treewright.trees.conventions.types import Segmenter

_MOST_CHARACTERS = 1_000_000
_MOST_WORDS = 60_000
_CLASSES = 24
_FOLDS = 8
_PASSES = 4
_BATCH = 512
_FEWEST_BATCHES = 100
_RATE = 0.12
_DAMPING = 0.1
_DROPOUT = 0.15


def fit_segmenter(sentences: Sequence[Tagged]) -> Segmenter:
    if not sentences:
        return Segmenter()
    characters = sum(len(word) for sentence in sentences for word in sentence.words)
    sentences = sentences[:: 1 + characters // _MOST_CHARACTERS]
    tags = Counter(tag for sentence in sentences for tag in sentence.tags)
    classes = {tag: n for n, (tag, _) in enumerate(tags.most_common(_CLASSES - 1), 1)}
    size = -(-len(sentences) // _FOLDS)
    folds = [sentences[start : start + size] for start in range(0, len(sentences), size)]
    counts = [_word_counts(part, classes) for part in folds]
    everything = sum(counts, Counter())
    # A dictionary that held every training word would be trusted far more than new text allows,
    # so each stretch of the treebank is seen with the words of the rest.
    examples = [
        _examples(part, _dictionary(everything - own))
        for part, own in zip(folds, counts, strict=True)
    ]
    weights = _regression(*map(np.concatenate, zip(*examples, strict=True)))
    codes = np.clip(np.rint(weights * SCALE), -127, 127).astype(np.int8)
    return Segmenter(dictionary=_dictionary(everything), weights=zlib.compress(codes.tobytes()))


def _word_counts(
    sentences: Iterable[Tagged], classes: dict[str | None, int]
) -> Counter[tuple[str, int]]:
    """How many different sentences have each word, in the class that it last has there."""
    distinct = {tuple(s.words): dict(zip(s.words, s.tags, strict=True)) for s in sentences}
    tagged = Counter(pair for own in distinct.values() for pair in own.items())
    found: Counter[tuple[str, int]] = Counter()
    for (word, tag), count in tagged.items():
        # An address is no word of the language, and may be private.
        if len(word) <= LONGEST_WORD and " " not in (folded := fold(word)) and "@" not in folded:
            found[folded, classes.get(tag, 0)] += count
    return found


def _dictionary(counts: Counter[tuple[str, int]]) -> tuple[str, ...]:
    """Each word under its commonest class. One that only one sentence has may be private."""
    totals: Counter[str] = Counter()
    for (word, _), count in counts.items():
        totals[word] += count
    class_of: dict[str, int] = {}
    for (word, number), _ in counts.most_common(_MOST_WORDS):
        if totals[word] > 1:
            class_of.setdefault(word, number)
    listed: list[list[str]] = [[] for _ in range(_CLASSES)]
    for word, number in class_of.items():
        listed[number].append(word)
    return tuple(" ".join(sorted(words)) for words in listed)


def _examples(
    sentences: Sequence[Tagged], dictionary: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Buckets, starting scores and answers, for the places where no space gives the answer."""
    parts = []
    for number, sentence in enumerate(sentences):
        # A sentence may start a paragraph, or follow the last one's stop at once.
        parts += [" "] * (number % 2 or sentences[number - 1].words[-1][-1].isalnum())
        for before, word in itertools.pairwise(("", *sentence.words)):
            parts += [" ", word] if is_spaced_in_unspaced_text(before, word) else [word]
    text = fold("".join(parts))
    starts = np.zeros(len(text) + 1, bool)
    starts[np.cumsum(list(map(len, parts)))] = True
    spaces = np.array([character == " " for character in " " + text])
    unknown = ~(spaces[:-1] | spaces[1:])
    buckets, scores = features(text, prefix_table(dictionary))
    return buckets[unknown], scores[unknown] / SCALE, starts[:-1][unknown]


def _regression(buckets: np.ndarray, offsets: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """By AdaGrad. Dropping features at random keeps the general ones strong, for unseen words."""
    random = np.random.default_rng(0)
    weights = np.zeros(1 << BUCKET_BITS, np.float32)
    squares = np.full_like(weights, _DAMPING)
    gradient = np.zeros_like(weights)
    size = min(_BATCH, 1 + len(answers) // _FEWEST_BATCHES)
    for _ in range(_PASSES):
        order = random.permutation(len(answers))
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            rows = buckets[batch].astype(np.intp)
            kept = (random.random(rows.shape, np.float32) >= _DROPOUT) / np.float32(1 - _DROPOUT)
            scores = (weights[rows] * kept).sum(axis=1) + offsets[batch]
            errors = 0.5 + 0.5 * np.tanh(scores / 2) - answers[batch]
            touched = rows.ravel()
            np.add.at(gradient, touched, (errors.astype(np.float32)[:, None] * kept).ravel())
            # A bucket that is named twice is given the same new value twice.
            own = gradient[touched]
            squares[touched] = summed = squares[touched] + own**2
            weights[touched] -= _RATE * own / np.sqrt(summed)
            gradient[touched] = 0
    return weights
