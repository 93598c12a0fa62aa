"""Checking and preparing the trees that a parser trains on."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from treewright.errors import UsageError
from treewright.files import fingerprint
from treewright.garbage import rare_collections
from treewright.runtime.store.settings import Amount, Count, Size
from treewright.tools.score.evaluation import evaluate
from treewright.training.conventions import (
    CONVENTION_KEYS,
    ConventionChoice,
    ConventionSettings,
    summary,
)
from treewright.training.examples import TrainingTree, TreeFiles, TreeReader
from treewright.training.older_runs import older_dev_trees
from treewright.training.sampling import hold_out, spelling, unseen
from treewright.training.vocabulary import TreebankCounts, storable_words
from treewright.trees import Tree
from treewright.trees.conventions import Conventions

_TREES_PER_LABEL = 2


class DataConfig(ConventionSettings):
    weights: tuple[Amount, ...] = ()
    silver_ratio: Amount = 1.0
    resample: Count = 0
    longest: Size = 500
    least_count: Size = 2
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
    """None of their sentences is trained on. If there are none, there is no dev score."""
    descriptions: list[str]
    counts: TreebankCounts
    conventions: Conventions
    is_older: bool
    is_annotated: bool
    """Whether the gold trees had function tags or empty elements that their examples lack."""

    def examples(self) -> Iterator[TrainingTree]:
        for part in (*self.gold, self.silver):
            yield from part

    def add_part(self, trees: list[TrainingTree]) -> None:
        """More trees, of which a pass takes each once."""
        self.gold.append(trees)
        self.counts.add(trees)
        self.config.weights += (1.0,) if self.config.weights else ()

    def storable_words(self, key: Callable[[str], str]) -> list[str]:
        sentences = (map(key, example.words) for example in self.examples())
        return storable_words(sentences, self.config.least_count, is_older=self.is_older)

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
        return evaluate(self.dev, parsed, preset=preset, punctuation_tags=tags, scheme=scheme).f1

    def one_pass(self, random: np.random.Generator) -> list[TrainingTree]:
        """Each part as often as its weight says, and silver trees in proportion to them all."""
        chosen: list[TrainingTree] = []
        for part, weight in zip(
            self.gold, self.config.weights or [1] * len(self.gold), strict=True
        ):
            if self.config.resample and part:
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
    files: TreeFiles,
    config: DataConfig,
    inherited: Conventions | None = None,
    *,
    is_older: bool = False,
) -> Treebank:
    train, dev = files.train, files.dev
    if config.weights and (len(config.weights) != len(train) or not any(config.weights)):
        raise UsageError(
            f"data.weights needs {len(train)} numbers, not all 0: one for each treebank"
        )
    choice = ConventionChoice(config, inherited, may_doubt=not is_older)
    choice.look_ahead(files)
    reader = TreeReader(files, choice.for_reading, config.longest)
    with rare_collections(all_are_kept=True):
        gold = [reader.examples(path) for path in train]
        is_annotated = reader.removals.has_annotation()
        silver = [example for path in files.silver for example in reader.examples(path)]
    reader.removals.report(annotates=True)
    if dev is not None:
        dev_trees = unseen(reader.dev_trees(dev), gold, "trees")
    else:
        dev_trees = held_out_trees(gold, is_older)
    if is_older:
        dev_trees, config.least_count = unseen(dev_trees, [silver], "trees"), 1
    else:
        held = set(map(spelling, dev_trees))
        silver = [example for example in silver if example.words not in held]
    every = [example for part in gold for example in part]
    counts = TreebankCounts([*every, *silver])
    conventions = choice.complete(counts, every, config.least_count)
    return Treebank(
        config,
        gold,
        silver,
        dev_trees,
        reader.descriptions,
        counts,
        conventions,
        is_older,
        is_annotated,
    )


def held_out_trees(gold: list[list[TrainingTree]], is_older: bool) -> list[Tree]:
    if not any(gold):
        return []
    held = unseen(older_dev_trees(gold), gold, "trees") if is_older else hold_out(gold, "trees")
    return [example.tree() for example in held]
