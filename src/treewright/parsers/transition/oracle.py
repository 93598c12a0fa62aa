"""The dynamic oracle: the best way to finish a parse that may already hold mistakes.

Its one cost is the fewest bracket errors (wrong brackets plus missing ones) that the parse can
still end with. Most of that is known at once:

- a closed phrase is right or wrong for good;
- a gold phrase that starts at a word still in the buffer can always be built.

That leaves the open markers, whose label and first word are fixed, but not their end. A marker
is either *matched* to a gold phrase with that label and first word, and closes where that phrase
ends, or it is *unmatched*: one wrong bracket, wherever it closes. Markers that start at different
words cannot get in each other's way, so each word's markers are matched on their own.

For example, take the gold tree (S (NP the tide) (VP turned)) and a parse that has opened a VP
over "the". No gold VP starts there, so that marker is unmatched. The NP, the VP and the S can
all still be built, so the cost is 1.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from treewright.parsers.transition.state import FIRST_OPEN, ROOT_LABEL, LabelledSpan, State
from treewright.parsers.transition.systems import TransitionSystem

EndChooser = Callable[[list[int]], int]
"""Picks where an unmatched marker's phrase ends, from equally good ends in rising order."""

_MOST_TIES = 16
"""How many equally good combinations of matchings `ambiguous` looks at."""
_PartialMatching = tuple[tuple[int | None, ...], list[LabelledSpan], LabelledSpan | None]
"""The ends of the markers so far, the gold phrases still unused, and the innermost used one."""


class _Matching(NamedTuple):
    """One way to match the markers that start at a word to the gold phrases that start there."""

    start: int
    labels: list[int]
    """The markers' labels, outer first."""
    ends: tuple[int | None, ...]
    """For each marker, where its gold phrase ends, or None if it is unmatched."""
    to_open: list[LabelledSpan]
    """The gold phrases that got no marker, but can still be opened. Outer first."""

    def errors_saved(self) -> int:
        """Gold phrases that get built, less a wrong bracket for each unmatched marker."""
        unmatched = self.ends.count(None)
        return len(self.to_open) + (len(self.ends) - unmatched) - unmatched


class DynamicOracle:
    """The best completions of the parse whose top node is `node`. `gold` is outer before inner."""

    def __init__(
        self, system: TransitionSystem, state: State, node: int, gold: Sequence[LabelledSpan]
    ):
        pool = state.pool
        self._system = system
        self._length = gold[0][2]
        self._position = position = int(pool.position[node])
        on_marker = pool.action[node] >= FIRST_OPEN
        # In-order, a new phrase takes the word or phrase on top of the stack as its first child.
        can_wrap = position and not on_marker and pool.label[node] != ROOT_LABEL
        self._item_start = int(pool.start[node]) if can_wrap else None
        # A top-down phrase cannot close before it has a word.
        self._earliest_end = position + bool(on_marker and not system.opens_after_first_child)

        # Strike the gold phrases off the closed ones: what remains of those is wrong. A gold
        # phrase that is not built yet is missing, and lost for good if its end has been passed.
        wrong = Counter(state.phrases(node))
        unbuilt: dict[int, list[LabelledSpan]] = {}  # By first word, outer first.
        missing = 0
        for span in reversed(gold):
            if wrong.get(span):
                wrong[span] -= 1
                continue
            missing += 1
            if span[2] >= self._earliest_end:
                unbuilt.setdefault(span[1], []).insert(0, span)

        marker_labels: dict[int, list[int]] = {}  # By first word, outer first.
        marker = pool.marker[node]
        while marker >= state.sentences:
            marker_labels.setdefault(int(pool.start[marker]), []).insert(0, int(pool.label[marker]))
            marker = pool.marker[pool.below_phrase[marker]]

        # Where no marker starts, a gold phrase can be built if it can still be opened: at a word
        # in the buffer or, in-order, around the top item.
        self._reachable = [
            span
            for start in sorted(unbuilt.keys() - marker_labels.keys())
            if start >= position or (system.opens_after_first_child and start == self._item_start)
            for span in unbuilt[start]
        ]
        # For each word at which markers start, its equally good matchings.
        self._matchings = [
            self._best_matchings(start, labels, unbuilt.get(start, []))
            for start, labels in sorted(marker_labels.items())
        ]
        saved = len(self._reachable) + sum(tied[0].errors_saved() for tied in self._matchings)
        self.cost: int = wrong.total() + missing - saved
        """The fewest bracket errors that the parse can end with."""

    def _best_matchings(
        self, start: int, labels: list[int], gold: list[LabelledSpan]
    ) -> list[_Matching]:
        """Try every way to give one word's markers its gold phrases. Both are outer first."""
        partials: list[_PartialMatching] = [((), gold, None)]
        for depth, label in enumerate(labels):
            # Top-down, the root's only child stays open to the last word.
            least_end = self._length if start == 0 and depth == 1 else 0
            extended: list[_PartialMatching] = []
            for ends, unused, inner in partials:
                for index, span in enumerate(unused):
                    # A marker cannot close after a marker that is outside it.
                    if span[0] == label and least_end <= span[2] <= (inner or span)[2]:
                        rest = unused[:index] + unused[index + 1 :]
                        extended.append(((*ends, span[2]), rest, span))
                if label != ROOT_LABEL:  # Any other marker may also stay unmatched.
                    extended.append(((*ends, None), unused, inner))
            partials = extended

        matchings = []
        for ends, unused, inner in partials:
            if self._system.opens_after_first_child:
                # What is opened later wraps this marker's phrase, and nothing wraps the root.
                is_root = inner is not None and inner[0] == ROOT_LABEL
                to_open = [] if is_root else [s for s in unused if s[2] >= (inner or s)[2]]
            else:
                # What is opened later lies inside, and only until a word is shifted.
                to_open = [s for s in unused if start == self._position and s[2] <= (inner or s)[2]]
            matchings.append(_Matching(start, labels, ends, to_open))
        best = max(map(_Matching.errors_saved, matchings))
        return [matching for matching in matchings if matching.errors_saved() == best]

    def plan(self, choose_end: EndChooser) -> list[int]:
        """Actions that finish the parse with `cost` errors."""
        markers, future = self._final_spans([tied[0] for tied in self._matchings], choose_end)
        open_phrases = [span[1:] for span in markers]
        return self._system.completion(self._position, self._item_start, open_phrases, future)

    def ambiguous(self) -> bool:
        """Whether several different sets of brackets have the fewest errors."""
        outcomes = set()
        for matchings in itertools.islice(itertools.product(*self._matchings), _MOST_TIES):
            for choose_end in (min, max):
                markers, future = self._final_spans(matchings, choose_end)
                outcomes.add(tuple(sorted(markers + future)))
                if len(outcomes) > 1:
                    return True
        return False

    def _final_spans(
        self, matchings: Sequence[_Matching], choose_end: EndChooser
    ) -> tuple[list[LabelledSpan], list[LabelledSpan]]:
        """The span that each marker gets, outer first, and the spans still to be opened.

        A matched marker ends with its gold phrase. An unmatched one may end wherever it crosses
        no other span: not after the phrases around it, nor before those inside it.
        """
        in_order = self._system.opens_after_first_child
        future = [span for matching in matchings for span in matching.to_open] + self._reachable
        furthest_end: dict[int, int] = {}  # Of the future spans that start at a word.
        for _, start, end in future:
            furthest_end.setdefault(start, end)

        # From the outside in, find the latest end that each marker may have.
        markers = []
        latest = self._length
        for matching in matchings:
            if in_order and matching.to_open:  # These will wrap the marker's phrase.
                latest = matching.to_open[-1][2]
            for label, gold_end in zip(matching.labels, matching.ends, strict=True):
                latest = gold_end or latest
                markers.append((label, matching.start, gold_end, latest))

        # The innermost marker must hold the future spans around the top item (in-order), or at
        # the next word if it has no word yet (top-down).
        earliest = self._earliest_end
        if in_order and self._item_start is not None:
            earliest = max(earliest, furthest_end.get(self._item_start, 0))
        elif earliest > self._position:
            earliest = max(earliest, furthest_end.get(self._position, 0))

        # From the inside out, choose each end. It is then the earliest for the next marker.
        spans = []
        for depth, (label, start, fixed_end, latest) in reversed(list(enumerate(markers))):
            if not in_order and depth == 1:  # The root's only child.
                fixed_end = self._length
            ends = [fixed_end or earliest]
            while fixed_end is None and ends[-1] < latest:
                # Step over a whole future span, or else over one word.
                ends.append(furthest_end.get(ends[-1], ends[-1] + 1))
            spans.append((label, start, choose_end(ends)))
            earliest = max(spans[-1][2], furthest_end.get(start, 0) if in_order else 0)
        return spans[::-1], future
