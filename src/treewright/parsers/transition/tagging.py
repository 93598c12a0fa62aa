"""Tags that fit a tree other than the plain parse: "duck" is a verb where it is a whole VP.

The word network tags before any phrase is built, so its tags suit the likeliest reading. For a
word that another reading puts elsewhere, its odds are weighed with how often each tag stood in
such a place in the training trees.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from treewright.trees import ROOT

Brackets = Iterable[tuple[str | None, int, int]]
"""Outer before inner."""
TagPlaces = dict[str, dict[str, int]]
"""For each place, how often each tag stood there."""

_POSITIONS = {(1, 1): "only", (1, 0): "first", (0, 1): "last", (0, 0): "inside"}
_REACH = 12.0
"""No place makes a tag of one whose log-odds are further than this under the best's."""


def places(brackets: Brackets, words: int) -> list[str | None]:
    """Each word's parent and its position there, as in "VP first". None if it has no label."""
    parents: list[tuple[str | None, int, int]] = [(ROOT, 0, words)] * words
    for bracket in brackets:
        parents[bracket[1] : bracket[2]] = [bracket] * (bracket[2] - bracket[1])
    return [
        label and f"{label} {_POSITIONS[at == start, at == end - 1]}"
        for at, (label, start, end) in enumerate(parents)
    ]


def count_places(
    trees: Iterable[tuple[Sequence[str | None], Brackets]], before: TagPlaces
) -> TagPlaces:
    """From each tree's tags and brackets, added to the counts from `before`."""
    counts = Counter({(place, tag): n for place, own in before.items() for tag, n in own.items()})
    for tags, brackets in trees:
        counts.update(zip(places(brackets, len(tags)), tags, strict=True))  # type: ignore[arg-type]
    found: TagPlaces = defaultdict(dict)
    for place, tag in sorted(filter(all, counts)):
        found[place][tag] = counts[place, tag]
    return dict(found)


class Retagger:
    def __init__(self, counts: Mapping[str, Mapping[str, int]], tags: Sequence[str]):
        self._tags, self._rows = tags, {place: row for row, place in enumerate(counts)}
        table = np.array([[own.get(tag, 0) for tag in tags] for own in counts.values()], float)
        table = table.reshape(-1, len(tags))
        # Each tag gets one more sighting, spread as the places are.
        table += (table.sum(1, keepdims=True) + 1) / (table.sum() + 1)
        self._fits = np.log(table / table.sum(0))

    def tags(
        self, tags: Sequence[str], scores: np.ndarray, plain: Brackets, other: Brackets
    ) -> list[str]:
        """For the `other` tree, given the `plain` one's tags and the network's scores."""
        fitting = list(tags)
        moves = zip(places(plain, len(tags)), places(other, len(tags)), strict=True)
        for at, (before, place) in enumerate(moves):
            if place != before and place in self._rows:
                own = np.where(scores[at] < scores[at].max() - _REACH, -np.inf, scores[at])
                fitting[at] = self._tags[(own + self._fits[self._rows[place]]).argmax()]
        return fitting
