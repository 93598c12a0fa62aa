"""Resuming a run of format 1, which must go on with the data and defaults that it began with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

RETIRED_KEYS = (
    # It has these where a newer one has the conventions that they led to.
    "data.tokenizer", "data.language", "data.punctuation_tags", "data.separators",
    "data.function_tags", "data.features", "data.scoring",
    # These cover dev examples that are also trained on, and the trees of texts that were cut.
    "dev trees", "dev text", "trees",
)  # fmt: skip
_OTHER_DEFAULTS = (
    "system", "encoder.name", "oracle.", "network.", "learning.", "training.", "text.vocabulary",
    "text.language",
)  # fmt: skip


def older_defaults(identity: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in its record for which a new run might have other defaults."""
    return {key: value for key, value in identity.items() if key.startswith(_OTHER_DEFAULTS)}


def older_dev_trees(gold: Sequence[list[T]]) -> list[T]:
    share = min(0.1, 1_000 / max(sum(map(len, gold)), 1))
    held: list[T] = []
    for part in gold:
        picks = np.random.default_rng(0).permutation(len(part))[: round(share * len(part))]
        held += [part.pop(index) for index in sorted(picks, reverse=True)]
    return held


def older_dev_sentences(sentences: list[T]) -> list[T]:
    if len(sentences) < 20:
        return []
    chosen = slice(None, None, max(20, len(sentences) // 500))
    held = sentences[chosen]
    del sentences[chosen]
    return held


def older_dev_rows(rows: list[T], labels: Sequence[str], most: float = 1_000) -> list[T]:
    share, by_label = min(0.1, most / len(rows)), defaultdict(list)
    for index in np.random.default_rng(0).permutation(len(rows)).tolist():
        by_label[labels[index]].append(index)
    picks = sorted(i for own in by_label.values() for i in own[: int(share * len(own))])
    return [rows.pop(index) for index in reversed(picks)][::-1] or list(rows)


def older_sample(items: Iterable[T], cost: Callable[[T], int], room: float) -> list[T]:
    chosen = []
    for item in items:
        if (room := room - cost(item)) < 0:
            break
        chosen.append(item)
    return chosen
