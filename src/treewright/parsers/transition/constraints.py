"""Masks that leave only the actions after which every required phrase can still be built.

Required phrases do not cross, so they close in a known order, and one counter tells how far a
parse has come. They overrule the system's limit and its chains, but only with actions that bring
one of them nearer, so every parse still ends.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from treewright.parsers.transition.state import (
    CLOSE,
    FIRST_OPEN,
    HIDDEN_LABEL,
    ROOT_LABEL,
    SHIFT,
    LabelledSpan,
    Phrases,
    State,
)
from treewright.parsers.transition.systems import InOrder, TransitionSystem

ANY_LABEL = -1
"""Stands for every visible label."""
_NONE_LEFT = (ANY_LABEL, -1, -1)


class Moves(NamedTuple):
    """Both are rows by actions."""

    legal: np.ndarray
    progress: np.ndarray
    """How near the action brings its parse to the required phrases: higher is nearer."""


def satisfies(phrases: Sequence[LabelledSpan], required: Sequence[LabelledSpan]) -> bool:
    """Whether visible phrases, in reverse order of closing, hold the required ones."""
    return sum(_meeting(phrases, required)) == len(required)


def _meeting(phrases: Sequence[LabelledSpan], required: Sequence[LabelledSpan]) -> list[bool]:
    """For each phrase, whether it is the first to close that meets the next required one."""
    left, meets = _last_to_close_first(required), []
    for label, *span in reversed(phrases):
        meets.append(bool(left) and left[-1] in ((label, *span), (ANY_LABEL, *span)))
        if meets[-1]:
            left.pop()
    return meets[::-1]


def _last_to_close_first(required: Sequence[LabelledSpan]) -> list[LabelledSpan]:
    return sorted(required, key=lambda span: -span[2])


def constrain(
    system: TransitionSystem, state: State, required: Sequence[Sequence[LabelledSpan]]
) -> Constraints:
    """For a fresh state, given each sentence's spans by first word, outer before inner."""
    kind = _InOrder if system.opens_after_first_child else _TopDown
    return kind(system, state, required)


def _with_top_values(table: np.ndarray, state: State, values: np.ndarray) -> np.ndarray:
    """A table by node, with the values of the top nodes added."""
    if len(table) < state.size:
        table = np.pad(table, (0, state.capacity - len(table)))
    table[state.top] = values
    return table


class _SpanQueue:
    """Spans to be met in order, and for each node the place of the next one."""

    def __init__(self, sentences: Iterable[Sequence[LabelledSpan]]):
        spans: list[LabelledSpan] = []
        firsts = []
        for own in sentences:
            firsts.append(len(spans))
            spans += [*own, _NONE_LEFT]
        self.label, self.start, self.end = np.array(spans).T
        self.sentence = np.searchsorted(firsts, np.arange(len(spans)), side="right") - 1
        self.next = np.array(firsts)

    def accepts(self, places: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Whether phrases with these labels would meet the spans at these places."""
        wanted = self.label[places]
        return (labels > HIDDEN_LABEL) & ((wanted == labels) | (wanted == ANY_LABEL))


class Constraints:
    """Like a scorer, it keeps its memory by node, and must see each before any built on it."""

    def __init__(
        self, system: TransitionSystem, state: State, required: Sequence[Sequence[LabelledSpan]]
    ):
        self._system, self._required = system, required
        self._labels = np.arange(system.action_count - FIRST_OPEN)
        self._closing = _SpanQueue(_last_to_close_first(spans)[::-1] for spans in required)

    def shown(self, sentence: int, spans: Iterable[LabelledSpan]) -> Phrases:
        """The phrases to print. A required one displaces those that it cannot be chained to."""
        phrases = [span for span in spans if span[0] > HIDDEN_LABEL]
        return self._system.chains.pruned(phrases, _meeting(phrases, self._required[sentence]))

    def moves(self, state: State) -> Moves:
        now, closing = state.now, self._closing
        places = closing.next[now.previous]
        same_span = (closing.start[places] == now.start) & (closing.end[places] == now.position)
        # A row that has just closed its next required phrase moves on to the one after it.
        places += (now.action == CLOSE) & same_span & closing.accepts(places, now.label)
        closing.next = _with_top_values(closing.next, state, places)
        legal, ends_here = self._system.legal(state), closing.end[places] == now.position
        moves = Moves(legal, np.repeat(places[:, None], legal.shape[1], axis=1))
        legal[ends_here, SHIFT] = False
        moves.progress[ends_here, CLOSE] += 1
        self._adjust(moves, state, places, ends_here)
        return moves

    def _adjust(
        self, moves: Moves, state: State, places: np.ndarray, ends_here: np.ndarray
    ) -> None:
        """Add the system's own rules to `moves`.

        `places` holds each row's next span to close, and `ends_here` whether that span ends at
        the word just shifted.
        """
        raise NotImplementedError


class _InOrder(Constraints):
    """A phrase can be wrapped around the top item, until something buries that item."""

    _system: InOrder

    def __init__(
        self, system: TransitionSystem, state: State, required: Sequence[Sequence[LabelledSpan]]
    ):
        super().__init__(system, state, required)
        closing, lengths = self._closing, state.now.remaining
        self._first_words = np.cumsum(lengths) - lengths
        # The spans by first word, then by place, with one more that follows every search.
        real = np.flatnonzero(closing.start >= 0)
        words = self._first_words[closing.sentence[real]] + closing.start[real]
        self._keys = np.sort(np.append(words, lengths.sum()) * len(closing.end) + [*real, 0])
        self._fitting_markers = np.zeros(state.size, np.intp)

    def _adjust(
        self, moves: Moves, state: State, places: np.ndarray, ends_here: np.ndarray
    ) -> None:
        (legal, progress), now, closing = moves, state.now, self._closing
        # Find the innermost span still to close that starts where the top node does.
        word, stride = self._first_words[now.sentence] + now.start, len(closing.end)
        found = self._keys[np.searchsorted(self._keys, word * stride + places)]
        starts_here, innermost = found // stride == word, found % stride
        label_fits = closing.accepts(innermost[:, None], self._labels)

        on_marker = now.action >= FIRST_OPEN
        # Anything but an open would bury the first child of that span.
        must_wrap = starts_here & ~on_marker & (now.position > 0)
        legal[must_wrap] = False
        legal[must_wrap, FIRST_OPEN:] = self._labels != ROOT_LABEL
        # Where a span ends, a new phrase is unary. It must fit the chain, or else meet the span.
        self._system.keep_unary_opens(legal, state, ends_here)
        legal[must_wrap, FIRST_OPEN:] |= label_fits[must_wrap]
        legal[on_marker & ends_here, CLOSE] = True

        # An open marker that can become a required phrase counts as progress.
        markers = self._fitting_markers[now.below]
        markers += on_marker & starts_here & closing.accepts(innermost, now.label)
        self._fitting_markers = _with_top_values(self._fitting_markers, state, markers)
        progress += (places + markers)[:, None]
        progress[must_wrap, FIRST_OPEN:] += label_fits[must_wrap]


class _TopDown(Constraints):
    """Each span reserves the outermost marker that fits it, until some phrase has met it."""

    def __init__(
        self, system: TransitionSystem, state: State, required: Sequence[Sequence[LabelledSpan]]
    ):
        super().__init__(system, state, required)
        self._opening = opening = _SpanQueue(required)
        # For each place in the order of opening, that span's place in the order of closing.
        spans = np.arange(len(opening.end))
        order = np.lexsort((-spans, opening.end, opening.end < 0, opening.sentence))
        self._closes_at = np.argsort(order)

    def _adjust(
        self, moves: Moves, state: State, places: np.ndarray, ends_here: np.ndarray
    ) -> None:
        (legal, progress), now, opening = moves, state.now, self._opening
        to_open = opening.next[now.previous]
        # The root's only child stays open to the last word.
        can_end = (now.open_count > 2) | (opening.end[to_open] == now.position + now.remaining)
        opened_here = (now.action >= FIRST_OPEN) & (opening.start[to_open] == now.position)
        to_open += opened_here & can_end & opening.accepts(to_open, now.label)
        opening.next = _with_top_values(opening.next, state, to_open)
        label_fits = opening.accepts(to_open[:, None], self._labels)

        # A span that starts at the next word needs its marker before that word is shifted.
        must_open = opening.start[to_open] == now.position
        legal[must_open, SHIFT] = False
        forced_label = must_open & (now.opens >= self._system.limit)
        legal[forced_label, FIRST_OPEN:] = label_fits[forced_label]
        legal[ends_here, FIRST_OPEN:] = False
        legal[ends_here, CLOSE] = True

        # A marker that is reserved for a span not yet met may close only where that span ends.
        reserved_for = opening.next[state.pool.previous[now.marker]]
        reserved = (opening.next[now.marker] > reserved_for) & (
            self._closes_at[reserved_for] >= places
        )
        legal[reserved & (opening.end[reserved_for] != now.position), CLOSE] = False

        progress += to_open[:, None]
        progress[must_open, FIRST_OPEN:] += label_fits[must_open]
