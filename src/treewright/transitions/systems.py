"""The in-order and top-down systems: one set of rules for training, oracle and decoder."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from treewright.transitions.state import CLOSE, FIRST_OPEN, SHIFT, LabelledSpan, Nodes, State


class LegalMasks(NamedTuple):
    """For each row, whether it may take each kind of action. In the order of action numbers."""

    shift: np.ndarray
    close: np.ndarray
    open_root: np.ndarray
    open_other: np.ndarray
    """One mask serves every other label."""


class TransitionSystem:
    """Shift, open and close over unbinarised trees.

    `limit` bounds how many phrases can pile up without a shift, so every parse ends.
    """

    opens_after_first_child: ClassVar[bool]

    def __init__(self, labels: int, limit: int):
        self.action_count = FIRST_OPEN + labels
        self.limit = limit
        self._mask_of_action = np.minimum(np.arange(self.action_count), FIRST_OPEN + 1)

    @staticmethod
    def limit_for(spans: Sequence[LabelledSpan]) -> int:
        """The lowest limit to train with for a tree, given its spans, outer before inner."""
        raise NotImplementedError

    def _legal_masks(self, now: Nodes) -> LegalMasks:
        """The system's rules. They leave only actions after which a tree can be finished."""
        raise NotImplementedError

    def _chain(self, now: Nodes, opened: np.ndarray, closed: np.ndarray) -> np.ndarray:
        """The next nodes' `chain`, given which rows open and which close."""
        raise NotImplementedError

    def legal(self, state: State) -> np.ndarray:
        """A mask of rows by actions. An unfinished row always has a legal action."""
        return np.array(self._legal_masks(state.now)).take(self._mask_of_action, 0).T

    def apply(self, state: State, actions: np.ndarray) -> None:
        state.push(self.successors(state, state.top, state.now, actions))

    def successors(self, state: State, top: np.ndarray, now: Nodes, actions: np.ndarray) -> Nodes:
        """The nodes that these actions would push on `top`, whose fields are `now`."""
        pool = state.pool
        shifted, closed, opened = actions == SHIFT, actions == CLOSE, actions >= FIRST_OPEN
        below = np.where(closed, now.below_phrase, top)
        # In-order, a new phrase begins with the top item as its first child.
        in_order = self.opens_after_first_child
        start = np.where(opened, now.start, now.position) if in_order else now.position
        return Nodes(
            sentence=now.sentence,
            remaining=now.remaining - shifted,
            position=now.position + shifted,
            action=actions,
            previous=top,
            below=below,
            marker=np.where(opened, state.size + np.arange(len(top)), pool.marker[below]),
            below_phrase=np.where(opened, now.below if in_order else top, pool.below_phrase[below]),
            child_count=np.where(opened, int(in_order), pool.child_count[below] + 1),
            open_count=now.open_count + opened - closed,
            label=np.where(closed, pool.label[now.marker], actions - FIRST_OPEN),
            start=np.where(closed, pool.start[now.marker], start),
            chain=self._chain(now, opened, closed),
        )

    def actions(self, spans: Sequence[LabelledSpan]) -> list[int]:
        """The actions that build a tree from its spans, outer before inner."""
        return self.completion(0, None, [], spans)

    def completion(
        self,
        position: int,
        item_start: int | None,
        open_phrases: Iterable[tuple[int, int]],
        future: Sequence[LabelledSpan],
    ) -> list[int]:
        """The actions that finish a parse.

        They close the open phrases at the given (start, end), and build the future spans.
        `item_start` is the first word of the top item, or None under a marker.
        """
        # By first word, with the next to open last: in-order that is the innermost.
        unopened: dict[int | None, list[LabelledSpan]] = {}
        for span in future if self.opens_after_first_child else reversed(future):
            unopened.setdefault(span[1], []).append(span)
        stack = list(open_phrases)
        actions = []
        while True:
            ends_here = bool(stack) and stack[-1][1] == position
            if self.opens_after_first_child:
                to_open = unopened.get(item_start)
            else:
                to_open = None if ends_here else unopened.get(position)
            if to_open:
                label, start, end = to_open.pop()
                actions.append(FIRST_OPEN + label)
                stack.append((start, end))
                item_start = None
            elif ends_here:
                actions.append(CLOSE)
                item_start = stack.pop()[0]
            elif stack or not position:
                actions.append(SHIFT)
                item_start = position
                position += 1
            else:
                break
        return actions


class InOrder(TransitionSystem):
    """A phrase opens after its first child. The limit is on unary chains."""

    opens_after_first_child = True

    @staticmethod
    def limit_for(spans: Sequence[LabelledSpan]) -> int:
        return 1 + _longest_run(span[1:] for span in spans)

    def _legal_masks(self, now: Nodes) -> LegalMasks:
        has_words, in_phrase = now.remaining > 0, now.open_count > 0
        on_marker, at_limit = now.action >= FIRST_OPEN, now.chain >= self.limit
        stack_empty = now.position == 0
        # With words left and nothing open, only a new phrase can join them to the top item.
        must_open = has_words & ~in_phrase
        # A unary close of the only open phrase would force another open, and so on for ever.
        would_loop = on_marker & at_limit & has_words & (now.open_count == 1)
        return LegalMasks(
            # Every word but the first needs an open phrase to go into.
            shift=has_words & (in_phrase | stack_empty),
            close=in_phrase & ~would_loop,
            # The root comes last, over the one item that covers the sentence.
            open_root=~(has_words | in_phrase),
            # A phrase needs a word or a finished phrase on top, as its first child.
            open_other=~(stack_empty | on_marker) & (must_open | ~at_limit),
        )

    def _chain(self, now: Nodes, opened: np.ndarray, closed: np.ndarray) -> np.ndarray:
        # An open keeps the count, a unary close adds one, and anything else ends the chain.
        return now.chain * opened + (now.chain + 1) * (closed & (now.child_count == 1))


class TopDown(TransitionSystem):
    """A phrase opens before its first word. The limit is on phrases that open in a row."""

    opens_after_first_child = False

    @staticmethod
    def limit_for(spans: Sequence[LabelledSpan]) -> int:
        return 1 + _longest_run(span[1] for span in spans)

    def _legal_masks(self, now: Nodes) -> LegalMasks:
        has_words, stack_empty = now.remaining > 0, now.open_count == 0
        # The first two open phrases are the root and its only child.
        return LegalMasks(
            # A word goes inside that child, never directly under the root.
            shift=has_words & (now.open_count >= 2),
            # No phrase is empty, and those two stay open until the last word.
            close=(now.action < FIRST_OPEN) & ((now.open_count >= 3) | ~has_words),
            open_root=stack_empty,
            # A new phrase needs a word to hold.
            open_other=has_words & ~stack_empty & (now.chain < self.limit),
        )

    def _chain(self, now: Nodes, opened: np.ndarray, closed: np.ndarray) -> np.ndarray:
        return (now.chain + 1) * opened


def _longest_run(keys: Iterable[object]) -> int:
    return max(sum(1 for _ in run) for _, run in itertools.groupby(keys))


SYSTEMS: dict[str, type[TransitionSystem]] = {"in-order": InOrder, "top-down": TopDown}
