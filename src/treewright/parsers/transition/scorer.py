"""Action scores for the top nodes of a State, from one network."""

from __future__ import annotations

import numpy as np

from treewright.parsers.transition.stack_network import StackNetwork
from treewright.parsers.transition.state import CLOSE, SHIFT, State
from treewright.runtime.backends.ops import Program, Tensor

_PREPARED_ROWS = 256
"""Words to prepare at once, so that their products stay in the processor's cache."""


def prepare(
    program: Program, network: StackNetwork, words: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Items, gates and lookahead, with a row for each word and then a marker for each action.

    The items have as many rows again, for phrases.
    """
    actions = np.concatenate([np.full(len(words), SHIFT + 1), np.arange(network.actions + 1)])
    items = _grown(program, words, 2 * len(actions))
    gates = program.zeros(len(actions), 4 * network.config.size)
    lookahead = program.zeros(len(actions), network.config.hidden_size)
    for start in range(0, len(actions), _PREPARED_ROWS):
        rows = slice(start, min(start + _PREPARED_ROWS, len(actions)))
        gates[rows], lookahead[rows] = program.run(network.prepare, items[rows], actions[rows])
    return items, gates, lookahead


class NetworkScorer:
    """Keeps its vectors by node, so rows can be dropped or forked without its knowing."""

    def __init__(
        self, program: Program, network: StackNetwork, words: Tensor, first_rows: np.ndarray
    ):
        self._program, self._network, self._start_rows = program, network, first_rows - 1
        self._items, self._gates, lookahead = prepare(program, network, words)
        self._lookahead = lookahead[1:]  # By the row of the word before.
        self._item_count, self._item_rows = len(self._gates), np.empty(0, np.intp)
        self._marker_rows = np.arange(len(words), len(self._gates))
        self._marker_rows[SHIFT + 1] = 0
        self._stack, self._history = (program.zeros(0, size) for size in network.memory_sizes)

    def __call__(self, state: State) -> np.ndarray:
        program, top, now = self._program, state.top, state.now
        if len(self._item_rows) < state.size:
            self._make_room(state.capacity)
        last_words, actions = self._start_rows[now.sentence] + now.position, now.action + 1
        # A shift pushes the last word, and any other action a marker, whose row is higher.
        rows = np.maximum(last_words, self._marker_rows[actions])
        gates = program.take(self._gates, rows)
        (closed,) = (now.action == CLOSE).nonzero()
        if len(closed):
            rows[closed], gates[closed] = self._close(state, top[closed], actions[closed])
        self._item_rows[top] = rows
        logits, self._stack[top], self._history[top] = program.run(
            self._network.step,
            gates,
            actions,
            program.take(self._stack, now.below),
            program.take(self._history, now.previous),
            program.take(self._lookahead, last_words),
        )
        return program.to_numpy(logits)

    def _close(
        self, state: State, phrases: np.ndarray, actions: np.ndarray
    ) -> tuple[np.ndarray, Tensor]:
        """Compose these phrases. Returns their rows among the items, and their gates."""
        children, present = state.children(phrases)
        start, end = self._item_count, self._item_count + len(phrases)
        if end > len(self._items):
            self._items = _grown(self._program, self._items, 2 * end)
        self._items[start:end], gates = self._program.run(
            self._network.close,
            self._program.take(self._items, self._item_rows[children]),
            present[..., None].astype(np.float32),
            actions,
        )
        self._item_count = end
        return np.arange(start, end), gates

    def _make_room(self, nodes: int) -> None:
        self._stack = _grown(self._program, self._stack, nodes)
        self._history = _grown(self._program, self._history, nodes)
        self._item_rows = np.resize(self._item_rows, nodes)


def _grown(program: Program, table: Tensor, rows: int) -> Tensor:
    grown = program.zeros(rows, table.shape[1])
    grown[: len(table)] = table
    return grown
