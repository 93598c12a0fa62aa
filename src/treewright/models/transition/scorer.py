"""Action scores for the top nodes of a State, from one network."""

from __future__ import annotations

import numpy as np

from treewright.backends.ops import Program, Tensor
from treewright.models.transition.network import StackNetwork
from treewright.transitions.state import CLOSE, SHIFT, State

_PREPARED_ROWS = 256
"""Words to prepare at once, so that their products stay in the processor's cache."""


class NetworkScorer:
    """Keeps its vectors by node, so rows can be dropped or forked without its knowing."""

    def __init__(
        self, program: Program, network: StackNetwork, words: Tensor, first_rows: np.ndarray
    ):
        self._program, self._network, self._start_rows = program, network, first_rows - 1
        config, actions = network.config, np.arange(network.actions + 1)
        # The items are the words, a marker for each action, and then the phrases as they close.
        self._item_count = known = len(words) + len(actions)
        self._items = self._grown(words, 2 * known)
        self._item_rows = np.empty(0, np.intp)
        self._marker_rows = np.where(actions == SHIFT + 1, 0, len(words) + actions)
        self._gates = program.zeros(known, 4 * config.size)
        lookahead = program.zeros(known, config.hidden_size)
        pushing = np.concatenate([np.full(len(words), SHIFT + 1), actions])
        for start in range(0, known, _PREPARED_ROWS):
            rows = slice(start, min(start + _PREPARED_ROWS, known))
            self._gates[rows], lookahead[rows] = program.run(
                network.prepare, self._items[rows], pushing[rows]
            )
        self._lookahead = lookahead[1:]  # By the row of the word before.
        self._stack = program.zeros(0, 2 * config.layers * config.size)
        self._history = program.zeros(0, 2 * config.action_layers * config.action_size)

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
            self._items = self._grown(self._items, 2 * end)
        self._items[start:end], gates = self._program.run(
            self._network.close,
            self._program.take(self._items, self._item_rows[children]),
            present[..., None].astype(np.float32),
            actions,
        )
        self._item_count = end
        return np.arange(start, end), gates

    def _make_room(self, nodes: int) -> None:
        self._stack, self._history = (self._grown(t, nodes) for t in (self._stack, self._history))
        self._item_rows = np.resize(self._item_rows, nodes)

    def _grown(self, table: Tensor, rows: int) -> Tensor:
        grown = self._program.zeros(rows, table.shape[1])
        grown[: len(table)] = table
        return grown
