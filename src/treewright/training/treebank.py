"""Checking and preparing the trees that a parser trains on."""

from __future__ import annotations

import gc
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from treewright.errors import UsageError
from treewright.files import fingerprint
from treewright.progress import log
from treewright.runtime.store.settings import Amount, Count, Size
from treewright.tools.score.evaluation import evaluate
from treewright.training.conventions import (
    CONVENTION_KEYS,
    ConventionChoice,
    ConventionSettings,
    summary,
)
from treewright.training.examples import TrainingTree, TreeFiles, TreeReader
from treewright.training.vocabulary import TreebankCounts
from treewright.trees import Tree
from treewright.trees.conventions import Conventions

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1000
_TREES_PER_LABEL = 2


class DataConfig(ConventionSettings):
    weights: tuple[Amount, ...] = ()
    silver_ratio: Amount = 1.0
    resample: Count = 0
    longest: Size = 500
    credits: str = ""

    def for_recipe(self) -> dict[str, Any]:
        """Without the conventions, which a manifest holds whole."""
        fields = msgspec.to_builtins(self).items()
        return {key: value for key, value in fields if f"data.{key}" not in CONVENTION_KEYS}


@dataclass
class Treebank:
    config: DataConfig
    gold: list[list[TrainingTree]]
    """A list for each training file or folder."""
    silver: list[TrainingTree]
    dev: list[Tree]
    descriptions: list[str]
    counts: TreebankCounts
    conventions: Conventions
    dev_is_unseen: bool = True
    is_annotated: bool = False
    """Whether the gold trees had function tags or empty elements that their examples lack."""

    def examples(self) -> Iterator[TrainingTree]:
        for part in (*self.gold, self.silver):
            yield from part

    def add_part(self, trees: list[TrainingTree]) -> None:
        """More trees, of which a pass takes each once."""
        self.gold.append(trees)
        self.counts.add(trees)
        self.config.weights += (1.0,) if self.config.weights else ()

    def identity(self) -> dict[str, str]:
        """Digests that tell whether a resumed run has the same trees."""
        lines = (example.digest_line() for example in self.examples())
        return {
            "training trees": fingerprint(*lines),
            "dev trees": fingerprint(*map(str, self.dev)),
            "language, scheme or other conventions": summary(self.conventions),
        }

    def dev_f1(self, parsed: Iterable[Tree]) -> float:
        """The scheme's punctuation counts, unless a preset other than the default was chosen."""
        preset, scheme = self.conventions.scoring, self.conventions.scheme
        own = self.config.punctuation_tags is not None or preset == "collins"
        tags = scheme.punctuation if own else None
        return evaluate(self.dev, parsed, preset=preset, punctuation_tags=tags).f1

    def one_pass(self, random: np.random.Generator) -> list[TrainingTree]:
        """Each part as often as its weight says, and silver trees in proportion to them all."""
        chosen: list[TrainingTree] = []
        for part, weight in zip(
            self.gold, self.config.weights or [1] * len(self.gold), strict=True
        ):
            if self.config.resample:
                part = _bootstrap(part, np.random.default_rng(self.config.resample))
            chosen += _sample(part, math.ceil(weight * len(part)), random)
        return chosen + _sample(self.silver, round(self.config.silver_ratio * len(chosen)), random)


def _sample(
    part: list[TrainingTree], count: int, random: np.random.Generator
) -> list[TrainingTree]:
    if not part:
        return []
    copies, rest = divmod(count, len(part))
    return part * copies + [part[i] for i in random.choice(len(part), rest, replace=False)]


def _bootstrap(part: list[TrainingTree], random: np.random.Generator) -> list[TrainingTree]:
    """A sample of the same size, with replacement, that starts with two trees for each label."""
    by_label = defaultdict(list)
    for index, example in enumerate(part):
        for label in dict.fromkeys(example.labels):
            by_label[label].append(index)
    picks = [i for trees in by_label.values() for i in random.choice(trees, _TREES_PER_LABEL)]
    picks += random.integers(len(part), size=max(len(part) - len(picks), 0)).tolist()
    return [part[index] for index in picks]


def load_treebank(
    files: TreeFiles, config: DataConfig, inherited: Conventions | None = None
) -> Treebank:
    train, dev = files.train, files.dev
    if config.weights and (len(config.weights) != len(train) or not any(config.weights)):
        raise UsageError(
            f"data.weights needs {len(train)} numbers, not all 0: one for each treebank"
        )
    choice = ConventionChoice(config, inherited)
    choice.look_ahead(files)
    reader = TreeReader(files, choice.for_reading, config.longest)
    with without_collection():
        gold = [reader.examples(path) for path in train]
        is_annotated = reader.removals.has_annotation()
        silver_trees = [example for path in files.silver for example in reader.examples(path)]
    reader.removals.report(annotates=True)
    dev_trees = hold_out(gold) if dev is None else reader.dev_trees(dev)
    counts = TreebankCounts(example for part in (*gold, silver_trees) for example in part)
    conventions = choice.complete(counts, [example for part in gold for example in part])
    treebank = Treebank(
        config, gold, silver_trees, dev_trees, reader.descriptions, counts, conventions
    )
    treebank.is_annotated = is_annotated
    if gold and not dev_trees:
        log.warning("too few trees to hold any out; the dev score is on the training trees")
        treebank.dev = [example.tree() for part in gold for example in part]
        treebank.dev_is_unseen = False
    return treebank


@contextmanager
def without_collection() -> Iterator[None]:
    """Millions of new objects would set off the cycle collector again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, 50, 1000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def hold_out(gold: list[list[TrainingTree]]) -> list[Tree]:
    total = sum(map(len, gold))
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / max(total, 1))
    held: list[TrainingTree] = []
    for part in gold:
        # Not the run's seed: an ensemble's members must hold out the same trees.
        picks = np.random.default_rng(0).permutation(len(part))[: round(share * len(part))]
        held += [part.pop(index) for index in sorted(picks, reverse=True)]
    if held:
        log.warning("no dev trees were given, so %d of the %d trees are held out", len(held), total)
    return [example.tree() for example in held]
