"""Whether two parsers really differ: approximate randomization (Noreen 1989) on F1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from treewright.errors import UsageError
from treewright.files import PathLike
from treewright.tools.score import pairs
from treewright.tools.score.evaluation import (
    choose_convention,
    score_sentence,
    warn_of_missing_labels,
)
from treewright.tools.score.pairs import Trees
from treewright.trees.conventions import Scheme

_CELLS_AT_ONCE = 1 << 20
_ROUNDING = 1e-9  # A swap that gives the observed difference again must count.


@dataclass(frozen=True, kw_only=True)
class Comparison:
    difference: float
    """B's F1 less A's."""
    p_value: float
    """Two-sided: the chance of a difference this large if the parsers were interchangeable."""
    f1_a: float
    f1_b: float
    sentences: int
    trials: int
    exact: bool
    """Whether so few sentences differ that every way of swapping them was tried."""

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        return asdict(self)


def _f1(counts: np.ndarray) -> np.ndarray:
    """From matched brackets and gold plus predicted brackets, on the last axis."""
    return 200 * counts[..., 0] / np.maximum(counts[..., 1], 1)


def _swaps(sentences: int, trials: int, exact: bool, seed: int) -> Iterator[np.ndarray]:
    """Blocks of rows of 0 and 1: a trial's choice of the sentences that change sides."""
    random = np.random.default_rng(seed)
    block = max(_CELLS_AT_ONCE // max(sentences, 1), 1)
    for done in range(0, trials, block):
        numbers = np.arange(done, min(done + block, trials))
        if exact:
            yield (numbers[:, None] >> np.arange(sentences)) & 1
        else:
            yield random.integers(0, 2, (len(numbers), sentences), dtype=np.int8)


def compare(
    gold: Trees,
    a: Trees,
    b: Trees,
    *,
    trials: int = 10_000,
    seed: int = 0,
    preset: str = "collins",
    punctuation_tags: Iterable[str] | None = None,
    ignore_labels: Iterable[str] = (),
    scheme: PathLike | Scheme | None = None,
    encoding: str = "utf-8",
) -> Comparison:
    """Test the difference in F1 between two parsers' trees for the same sentences.

    Each trial swaps every sentence's two trees with probability one half. The trees are scored
    as by `evaluate`, whose options these are.
    """
    if trials < 1 or seed < 0:
        raise UsageError("trials must be at least 1, and the seed at least 0")
    gold_trees, a_trees, b_trees = (pairs.load(trees, encoding, scheme) for trees in (gold, a, b))
    own = pairs.own_punctuation(gold_trees, a_trees, b_trees)
    convention = choose_convention(preset, punctuation_tags, ignore_labels, own)
    counts = []
    for name, trees in (("A", a_trees), ("B", b_trees)):
        lined_up = pairs.line_up(gold_trees, trees)
        pairs.failures(lined_up, prefix=f"{name}: ")
        scores = [score_sentence(*pair, convention) for pair in lined_up]
        warn_of_missing_labels(scores, prefix=f"{name}: ")
        rows = [(len(score.matched), len(score.gold) + len(score.predicted)) for score in scores]
        counts.append(np.array(rows, dtype=np.float64).reshape(-1, 2))
    total_a, total_b = counts[0].sum(axis=0), counts[1].sum(axis=0)
    difference = float(_f1(total_b) - _f1(total_a))
    changes = counts[1] - counts[0]
    changes = changes[changes.any(axis=1)]
    exact = 2 ** len(changes) <= trials
    trials = 2 ** len(changes) if exact else trials
    as_large = 0
    for swaps in _swaps(len(changes), trials, exact, seed):
        moved = swaps @ changes
        shuffled = _f1(total_b - moved) - _f1(total_a + moved)
        as_large += int((np.abs(shuffled) >= abs(difference) - _ROUNDING).sum())
    return Comparison(
        difference=difference,
        p_value=as_large / trials if exact else (as_large + 1) / (trials + 1),
        f1_a=float(_f1(total_a)),
        f1_b=float(_f1(total_b)),
        sentences=len(counts[0]),
        trials=trials,
        exact=exact,
    )
