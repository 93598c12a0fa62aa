"""Checking and preparing the trees that a parser trains on."""

from __future__ import annotations

import gc
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from treewright.errors import InputError, UsageError
from treewright.files import PathLike
from treewright.formats.treebank import LocatedTree, read_located
from treewright.progress import log
from treewright.scoring.evaluation import evaluate
from treewright.store.cache import digest
from treewright.store.config import Amount, Count, Section, Size
from treewright.text.normalize import normalize_words
from treewright.text.tokens import Style
from treewright.training.removals import Removals
from treewright.trees import MISSING, NO_TAG, Sentence, Tree
from treewright.trees.cleaning import preprocess
from treewright.trees.missing import known_brackets, known_tags

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1000
_TREES_PER_LABEL = 2


class DataConfig(Section):
    weights: tuple[Amount, ...] = ()
    silver_ratio: Amount = 1.0
    resample: Count = 0
    longest: Size = 500
    function_tags: bool = False
    features: bool = False
    separators: str = "-="
    scoring: Literal["collins", "nk", "spmrl"] = "collins"
    punctuation_tags: tuple[str, ...] | None = None
    tokenizer: Style | None = None
    language: str = "en"
    credits: str = ""


class TrainingTree(NamedTuple):
    words: tuple[str, ...]
    """In the spelling that models see."""
    tags: tuple[str | None, ...]
    brackets: tuple[tuple[str | None, int, int], ...]
    """None stands for a tag or label that the treebank leaves out."""

    @classmethod
    def of(cls, tree: Tree) -> TrainingTree:
        words = tuple(map(sys.intern, normalize_words(tree.words)))
        tags = tuple(tag and sys.intern(tag) for tag in known_tags(tree))
        return cls(words, tags, tuple(known_brackets(tree)))

    def tree(self) -> Tree:
        tags = [tag or MISSING for tag in self.tags]
        brackets = [(label or MISSING, start, end) for label, start, end in self.brackets]
        return Tree.from_brackets(Sentence.from_words(self.words), tags, brackets)

    @property
    def labels(self) -> list[str]:
        return [label for label, _, _ in self.brackets if label is not None]

    def digest_line(self) -> str:
        tags = (tag or NO_TAG for tag in self.tags)
        brackets = (str((label or NO_TAG, start, end)) for label, start, end in self.brackets)
        return " ".join((*self.words, *tags, *brackets))


@dataclass
class Treebank:
    config: DataConfig
    gold: list[list[TrainingTree]]
    """A list for each training file or folder."""
    silver: list[TrainingTree]
    dev: list[Tree]
    descriptions: list[str]
    dev_is_unseen: bool = True

    def examples(self) -> Iterator[TrainingTree]:
        for part in (*self.gold, self.silver):
            yield from part

    def add_part(self, trees: list[TrainingTree]) -> None:
        """More trees, of which a pass takes each once."""
        self.gold.append(trees)
        self.config.weights += (1.0,) if self.config.weights else ()

    def identity(self) -> dict[str, str]:
        """Digests that tell whether a resumed run has the same trees."""
        lines = (example.digest_line() for example in self.examples())
        return {"training trees": digest(*lines), "dev trees": digest(*map(str, self.dev))}

    def dev_f1(self, parsed: Iterable[Tree], punctuation_tags: Sequence[str]) -> float:
        """The model's punctuation tags count, unless a preset other than the default was chosen."""
        own = self.config.punctuation_tags is not None or self.config.scoring == "collins"
        tags = punctuation_tags if own else None
        return evaluate(self.dev, parsed, preset=self.config.scoring, punctuation_tags=tags).f1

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
    train: Sequence[PathLike],
    dev: PathLike | None,
    silver: Sequence[PathLike],
    config: DataConfig,
    encoding: str = "utf-8",
    *,
    gold_is_optional: bool = False,
) -> Treebank:
    if not (train or gold_is_optional):
        raise UsageError("no training trees were named; give a file or folder of them")
    if config.weights and (len(config.weights) != len(train) or not any(config.weights)):
        raise UsageError(
            f"data.weights needs {len(train)} numbers, not all 0: one for each treebank"
        )
    reader = TreeReader(config, encoding)
    with _without_collection():
        gold = [reader.examples(path) for path in train]
        silver_trees = [example for path in silver for example in reader.examples(path)]
    reader.report_removals()
    dev_trees = hold_out(gold) if dev is None else reader.dev_trees(dev)
    treebank = Treebank(config, gold, silver_trees, dev_trees, reader.descriptions)
    if gold and not dev_trees:
        log.warning("too few trees to hold any out; the dev score is on the training trees")
        treebank.dev = [example.tree() for part in gold for example in part]
        treebank.dev_is_unseen = False
    return treebank


@contextmanager
def _without_collection() -> Iterator[None]:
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


class TreeReader:
    def __init__(self, config: DataConfig, encoding: str):
        self._config, self._encoding = config, encoding
        self._labels: set[str] = set()
        self._removals = Removals()
        self.descriptions: list[str] = []

    def _trees(self, path: PathLike) -> Iterator[LocatedTree]:
        config = self._config
        for found in read_located(path, encoding=self._encoding):
            self._removals.add(found.tree)
            tree = preprocess(
                found.tree,
                keep_function_tags=config.function_tags,
                keep_features=config.features,
                separators=config.separators,
            )
            yield found._replace(tree=tree)

    def report_removals(self) -> None:
        config = self._config
        self._removals.report(
            config.separators, function_tags=config.function_tags, features=config.features
        )

    def examples(self, path: PathLike) -> list[TrainingTree]:
        kept: dict[TrainingTree, None] = {}
        skipped: Counter[str] = Counter()
        first: dict[str, str] = {}
        for tree, source, line in self._trees(path):
            example = TrainingTree.of(tree)
            if not example.words:
                reason = "without words"
            elif len(example.words) > self._config.longest:
                reason = f"longer than data.longest, {self._config.longest} words"
            elif example in kept:
                reason = "repeated"
            else:
                kept[example] = None
                continue
            skipped[reason] += 1
            first.setdefault(reason, f"{source}, line {line}")
        for reason, count in skipped.items():
            report = log.info if reason == "repeated" else log.warning
            report("skipped %d trees that are %s; the first is at %s", count, reason, first[reason])
        if not kept:
            raise InputError.at(path, None, "has no usable trees; give a bracketed treebank")
        self._labels.update(label for example in kept for label in example.labels)
        words = sum(len(example.words) for example in kept)
        self.descriptions.append(f"{Path(path).name}: {len(kept):,} trees, {words:,} words")
        log.info("%s", self.descriptions[-1])
        if untagged := sum(example.tags.count(None) for example in kept):
            log.info("%s of its words have no tag, and teach none", f"{untagged:,}")
        if unlabelled := sum(len(example.brackets) - len(example.labels) for example in kept):
            log.info("%s of its phrases have no label, and teach none", f"{unlabelled:,}")
        return list(kept)

    def dev_trees(self, path: PathLike) -> list[Tree]:
        trees, known = [], set(self._labels)
        for number, (tree, source, line) in enumerate(self._trees(path), 1):
            for label in sorted(set(TrainingTree.of(tree).labels) - known):
                known.add(label)
                log.warning(
                    "the label %s of dev tree %d (%s, line %d) is in no training tree, so its "
                    "brackets count as misses; if it carries a function tag, set data.separators",
                    *(label, number, source, line),
                )
            trees += [tree] if tree else []
        if not trees:
            raise InputError.at(path, None, "has no usable trees; give a bracketed treebank")
        return trees
