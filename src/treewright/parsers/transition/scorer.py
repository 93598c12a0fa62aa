"""Action scores for many parses at once, from one network or from several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treewright.parsers.transition.stack_network import StackNetwork
from treewright.parsers.transition.state import CLOSE, SHIFT, State
from treewright.runtime.backends.ops import Program, Rows, Tensor

_CLOSE_ACTION = np.array([CLOSE + 1])
_PREPARED_ROWS = 256
"""Words to prepare at once, so that their products stay in the processor's cache."""


class Pushes(NamedTuple):
    """The node that each parse has just pushed.

    A node's memory lies in a slot of the caller's choice. Its vector lies in a table of items,
    with a row for each word, then one for each action's marker, then any number for phrases.
    """

    actions: np.ndarray
    """One higher than the system's: 0 stands for the start."""
    items: Rows
    next_words: Rows
    slots: Rows
    below: Rows
    """The slot of the next node down the stack."""
    previous: Rows
    """The slot of the node that was on top."""


class Closes(NamedTuple):
    """Those of the `Pushes` that are phrases."""

    rows: np.ndarray
    children: np.ndarray
    """Their items, padded on the left with copies of the first."""


class _Memory:
    """One network's items and slots. A step reads before it writes, so both can be used again."""

    def __init__(self, program: Program, network: StackNetwork, words: Tensor):
        self._program, self._network = program, network
        actions = np.concatenate([np.full(len(words), SHIFT + 1), np.arange(network.actions + 1)])
        self._items = _grown(program, words, 2 * len(actions))
        self._items[len(words) : len(actions)] = 0
        self._gates = program.empty(len(actions), 4 * network.config.size)
        self._last = len(actions) - 1
        self._lookahead = program.empty(len(actions), network.config.hidden_size)
        for start in range(0, len(actions), _PREPARED_ROWS):
            rows = slice(start, min(start + _PREPARED_ROWS, len(actions)))
            prepared = program.run(network.prepare, self._items[rows], actions[rows])
            self._gates[rows], self._lookahead[rows] = prepared
        self._stack, self._history = (program.empty(0, size) for size in network.memory_sizes)

    def reserve(self, slots: int, items: int) -> None:
        if slots > len(self._stack):
            rows = max(slots, 2 * len(self._stack))
            self._stack = _grown(self._program, self._stack, rows)
            self._history = _grown(self._program, self._history, rows)
        if items > len(self._items):
            self._items = _grown(self._program, self._items, 2 * items)

    def clear(self, slots: int) -> None:
        self._stack[:slots] = self._history[:slots] = 0

    def push(self, pushes: Pushes, closes: Closes | None) -> np.ndarray:
        program, network, take = self._program, self._network, self._program.take
        if closes is None:
            gates = take(self._gates, pushes.items)
        else:
            rows, children = closes
            phrases, gates = program.run(
                network.close,
                take(self._items, children),
                network.presence(children),
                _CLOSE_ACTION,
            )
            if len(rows) == len(pushes.actions):
                self._items[pushes.items] = phrases
            else:
                self._items[pushes.items[rows]] = phrases
                # A phrase's row is past the end of the gates, so it first takes the last one's.
                closed, gates = gates, take(self._gates, np.minimum(pushes.items, self._last))
                gates[rows] = closed
        logits, self._stack[pushes.slots], self._history[pushes.slots] = program.run(
            network.step,
            gates,
            pushes.actions,
            take(self._stack, pushes.below),
            take(self._history, pushes.previous),
            take(self._lookahead, pushes.next_words),
        )
        return program.to_numpy(logits)


def _grown(program: Program, table: Tensor, rows: int) -> Tensor:
    grown = program.empty(rows, table.shape[1])
    grown[: len(table)] = table
    return grown


class NetworkScorer:
    """The summed logits of some networks, each with its program and its word vectors.

    Slot N starts as the empty stack of sentence N. Called with a State, it is a `Scorer`: it
    takes each node's number for its slot, so rows can be dropped or forked without its knowing.
    """

    def __init__(
        self, members: Sequence[tuple[Program, StackNetwork, Tensor]], first_rows: np.ndarray
    ):
        self._memories = [_Memory(*member) for member in members]
        _, network, words = members[0]
        self.first_marker = len(words)
        self.first_phrase = len(words) + network.actions + 1
        self._items_by_node = np.empty(0, np.intp)
        self.start(first_rows)

    def start(self, first_rows: np.ndarray) -> None:
        """Forget all parses, and turn to these sentences. Their words are prepared already."""
        self.first_rows, self._item_count = first_rows, self.first_phrase
        self.reserve(len(first_rows), self.first_phrase)
        for memory in self._memories:
            memory.clear(len(first_rows))

    def reserve(self, slots: int, items: int) -> None:
        for memory in self._memories:
            memory.reserve(slots, items)

    def push(self, pushes: Pushes, closes: Closes | None) -> np.ndarray:
        logits = self._memories[0].push(pushes, closes)
        for memory in self._memories[1:]:
            logits = logits + memory.push(pushes, closes)
        return logits

    def __call__(self, state: State) -> np.ndarray:
        top, now, closes = state.top, state.now, None
        if len(self._items_by_node) < state.size:
            self._items_by_node = np.resize(self._items_by_node, state.capacity)
        next_words, actions = self.first_rows[now.sentence] + now.position, now.action + 1
        items = np.where(now.action == SHIFT, next_words - 1, self.first_marker + actions)
        (closed,) = (now.action == CLOSE).nonzero()
        if len(closed):
            items[closed] = np.arange(self._item_count, self._item_count + len(closed))
            self._item_count += len(closed)
            closes = Closes(closed, self._items_by_node[state.children(top[closed])[0]])
        self._items_by_node[top] = items
        self.reserve(state.capacity, self._item_count)
        return self.push(Pushes(actions, items, next_words, top, now.below, now.previous), closes)
