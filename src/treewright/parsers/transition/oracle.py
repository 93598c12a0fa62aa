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

A completion may build no unseen unary chain. So an unmatched marker avoids the ends that would
make one, and a gold phrase that would make one is given up. If the markers make one by
themselves, the oracle has no plan, and training does not follow the model there. It does not try
to mend a chain with further mistakes, which on rare occasions would cost no more.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from treewright.parsers.transition.state import FIRST_OPEN, ROOT_LABEL, LabelledSpan, State
from treewright.parsers.transition.systems import TransitionSystem

EndChooser = Callable[[list[int]], int]
"""Picks where an unmatched marker's phrase ends, from equally good ends in rising order."""

_MOST_TIES = 16
"""How many equally good combinations of matchings are looked at."""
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


class _Outcome(NamedTuple):
    """One way to finish a parse."""

    lost: float
    """How many gold phrases it gives up to the chains. Infinite if it makes an unseen one."""
    markers: list[LabelledSpan]
    """The span that each marker gets, outer first."""
    future: list[LabelledSpan]
    """The spans still to be opened."""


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
        closed = state.phrases(node)
        wrong = Counter(closed)
        self._on_top = [span for span in closed if span[2] == position]
        """The closed phrases that a later one could be chained to."""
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
        self._best = self._best_outcome(max)
        self.cost: float = wrong.total() + missing - saved + self._best.lost
        """The fewest bracket errors that the parse can end with. Infinite if there is no plan."""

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
        _, markers, future = self._best if choose_end is max else self._best_outcome(choose_end)
        open_phrases = [span[1:] for span in markers]
        return self._system.completion(self._position, self._item_start, open_phrases, future)

    def ambiguous(self) -> bool:
        """Whether several different sets of brackets have the fewest errors."""
        best = sorted(self._best.markers + self._best.future)
        return any(
            lost == self._best.lost and sorted(markers + future) != best
            for lost, markers, future in self._outcomes(min, max)
        )

    def _outcomes(self, *choosers: EndChooser) -> Iterator[_Outcome]:
        for matchings in itertools.islice(itertools.product(*self._matchings), _MOST_TIES):
            for choose_end in dict.fromkeys(choosers):
                yield self._outcome(matchings, choose_end)

    def _best_outcome(self, preferred: EndChooser) -> _Outcome:
        outcomes = []
        for outcome in self._outcomes(preferred, max, min):
            if not outcome.lost:
                return outcome
            outcomes.append(outcome)
        return min(outcomes, key=lambda outcome: outcome.lost)

    def _outcome(self, matchings: Sequence[_Matching], choose_end: EndChooser) -> _Outcome:
        """Give each marker an end, and see what the chains then cost.

        A matched marker ends with its gold phrase. An unmatched one may end wherever it crosses
        no other span: not after the phrases around it, nor before those inside it.
        """
        in_order = self._system.opens_after_first_child
        future = [span for matching in matchings for span in matching.to_open] + self._reachable
        furthest_end: dict[int, int] = {}  # Of the future spans that start at a word.
        for _, start, end in future:
            furthest_end.setdefault(start, end)

        # From the outside in, find the latest end that each marker may have.
        markers: list[tuple[int, int, int | None, int]] = []
        latest = self._length
        for matching in matchings:
            if in_order and matching.to_open:  # These will wrap the marker's phrase.
                latest = matching.to_open[-1][2]
            for label, gold_end in zip(matching.labels, matching.ends, strict=True):
                latest = gold_end or latest
                # The root's only child stays open to the last word.
                fixed_end = self._length if not in_order and len(markers) == 1 else gold_end
                markers.append((label, matching.start, fixed_end, latest))

        # The innermost marker must hold the future spans around the top item (in-order), or at
        # the next word if it has no word yet (top-down).
        earliest = self._earliest_end
        if in_order and self._item_start is not None:
            earliest = max(earliest, furthest_end.get(self._item_start, 0))
        elif earliest > self._position:
            earliest = max(earliest, furthest_end.get(self._position, 0))

        # From the inside out, choose each end. It is then the earliest for the next marker.
        spans = [(label, start, fixed_end or 0) for label, start, fixed_end, _ in markers]
        # Only spans with one first word can be chained.
        starts = Counter([span[1] for span in (*spans, *future, *self._on_top)])
        for depth, (label, start, fixed_end, latest) in reversed(list(enumerate(markers))):
            if fixed_end is None:
                costs, end = dict[int, float](), earliest
                while not costs or end <= latest:
                    spans[depth] = label, start, end
                    lost = self._losses((start, end), spans, future) if starts[start] > 1 else ()
                    costs[end] = math.inf if lost is None else len(lost)
                    # Step over a whole future span, or else over one word.
                    end = furthest_end.get(end, end + 1)
                least = min(costs.values())
                spans[depth] = label, start, choose_end([e for e in costs if costs[e] == least])
            earliest = max(spans[depth][2], furthest_end.get(start, 0) if in_order else 0)

        dropped: set[int] = set()
        for start, end in {span[1:] for span in (*spans, *self._on_top) if starts[span[1]] > 1}:
            if (lost := self._losses((start, end), spans, future)) is None:
                return _Outcome(math.inf, spans, future)
            dropped.update(lost)
        return _Outcome(len(dropped), spans, [s for i, s in enumerate(future) if i not in dropped])

    def _losses(
        self, words: tuple[int, int], markers: list[LabelledSpan], future: list[LabelledSpan]
    ) -> list[int] | None:
        """Where in `future` the spans are that would make an unseen chain over these words.

        None if the markers and the closed phrases make one by themselves.
        """
        fixed: list[tuple[int, int | None]] = [(s[0], None) for s in markers if s[1:] == words]
        free = [(span[0], place) for place, span in enumerate(future) if span[1:] == words]
        closed = [(span[0], None) for span in self._on_top if span[1:] == words]
        later = [*free, *fixed] if self._system.opens_after_first_child else [*fixed, *free]
        stack = [(label, place) for label, place in (*later, *closed) if label != ROOT_LABEL]
        chains, chain = self._system.chains, tuple(label for label, _ in stack)
        kept = chains.kept(chain, [place is None for _, place in stack])
        if not chains.allows(tuple(itertools.compress(chain, kept))):
            return None
        pairs = zip(stack, kept, strict=True)
        return [place for (_, place), keep in pairs if place is not None and not keep]
