"""All the measures of one document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from treewright.tools.measure import l2sca
from treewright.tools.measure.shape import Frazier, word_scores
from treewright.tools.measure.words import word_leaves
from treewright.tools.search.needs import without_annotation
from treewright.tools.search.pattern import Pattern
from treewright.trees import Tree
from treewright.trees.cleaning import preprocess
from treewright.trees.empties import spoken

_COUNTS = ("W", "S", *l2sca.STRUCTURES)
_RATIOS = {
    **l2sca.RATIOS,
    "depth": ("depth", "S"),
    "yngve": ("yngve", "W"),
    "frazier": ("frazier", "W"),
}
COLUMNS = (*_COUNTS, *_RATIOS)
COLUMNS_WITHOUT_L2SCA = ("W", "S", "MLS", "depth", "yngve", "frazier")


def measure_document(
    trees: Iterable[Tree],
    patterns: Mapping[str, Pattern] | None = None,
    frazier: Frazier = "standard",
    *,
    with_l2sca: bool = True,
    asked_for: frozenset[str] = frozenset(),
) -> dict[str, Any]:
    """The value of each of COLUMNS, and of each pattern's `pattern_columns`.

    A ratio with nothing to divide by is None, and so is Frazier's score where the scheme does not
    say which labels are clauses. Of the annotation that was `asked_for`, a pattern sees only what
    it needs itself, so that its count does not depend on the other patterns.
    """
    totals: Counter[str] = Counter()
    matches = dict.fromkeys(patterns or {}, 0)
    knows_clauses = True
    for given in trees:
        knows_clauses &= bool(given.scheme.clauses)
        for name, pattern in (patterns or {}).items():
            unwanted = asked_for - pattern._needs(given.scheme)
            matches[name] += len(pattern.search(without_annotation(given, unwanted)))
        tree = _plain(given)
        scores = word_scores(tree, word_leaves(tree), frazier)
        if scores:
            depths, yngves, fraziers = zip(*scores, strict=True)
            totals.update(
                W=len(scores), S=1, **(l2sca.count_structures(tree) if with_l2sca else {})
            )
            totals.update(depth=max(depths), yngve=sum(yngves), frazier=sum(fraziers))
    row = {name: totals[name] for name in _COUNTS} | {
        name: totals[above] / totals[below] if totals[below] else None
        for name, (above, below) in _RATIOS.items()
    }
    if not knows_clauses:
        row["frazier"] = None
    if not with_l2sca:
        row = {name: row[name] for name in COLUMNS_WITHOUT_L2SCA}
    for name, count in matches.items():
        values = (count, per_1000_words(count, totals["W"]))
        row.update(zip(pattern_columns(name), values, strict=True))
    return row


def pattern_columns(name: str) -> tuple[str, str]:
    return name, f"{name}_per_1000_words"


def per_1000_words(count: int, words: int) -> float | None:
    return 1000 * count / words if words else None


def count_words(tree: Tree) -> int:
    """What the tree adds to W."""
    return len(word_leaves(_plain(tree)))


def _plain(tree: Tree) -> Tree:
    """Without traces or function tags, but with the original spacing."""
    plain = preprocess(tree, separators=tree.scheme.separators)
    if tree.parent is None and plain.words == list(spoken(tree.sentence).words):
        plain._sentence = spoken(tree.sentence)
    return plain
