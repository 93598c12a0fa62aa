"""Many partial parses at once, as integer arrays.

Every action pushes exactly one node: a word, an open marker or a finished phrase. Nodes go into
a pool that only grows, and point at the node below them. So a parse is just the number of its
top node, parses share their history, and the pool is a complete record for training.

A marker is the stack entry of a phrase that is open but not yet closed. An item is a word or a
finished phrase. docs/architecture.md walks through a parse.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

SHIFT, CLOSE, FIRST_OPEN = 0, 1, 2
"""Actions. Opening label number L is the action FIRST_OPEN + L."""
ROOT_LABEL, HIDDEN_LABEL = 0, 1
"""A hidden phrase gives the root its single child, and is left out of the finished tree."""

LabelledSpan = tuple[int, int, int]
"""A label's number, the first word, and one past the last."""


class Nodes(NamedTuple):
    """Nodes, as an array for each field. A node also describes the whole parse that it tops.

    Each sentence starts from a bottom node, its empty stack, whose number is the sentence's.
    """

    sentence: np.ndarray
    remaining: np.ndarray
    """How many words are still in the buffer."""
    position: np.ndarray
    """How many words have been shifted."""
    action: np.ndarray
    """The action that pushed this node, or -1 for a bottom node."""
    previous: np.ndarray
    """The top node before this action."""
    below: np.ndarray
    """The next node down the stack. It differs from `previous` after a close, which pops."""
    marker: np.ndarray
    """The innermost open marker, or else the bottom node."""
    below_phrase: np.ndarray
    """The node under the innermost open phrase: a close pops down to it."""
    child_count: np.ndarray
    """Children of the innermost open phrase so far."""
    open_count: np.ndarray
    """How many phrases are open."""
    label: np.ndarray
    """Of a marker or a phrase."""
    start: np.ndarray
    """The first word of this item, or of this marker's phrase."""
    chain: np.ndarray
    """What the system's limit bounds: nested unary phrases, or top-down, opens in a row."""


class State:
    """The pool, and the top node of each live parse (a row)."""

    def __init__(self, lengths: np.ndarray):
        self.sentences = self.size = len(lengths)
        self._pool = np.zeros((len(Nodes._fields), 4 * int(lengths.sum()) + 4 * self.size), np.intp)
        self.pool = Nodes(*self._pool)
        self.top = np.arange(self.size)
        for column in ("sentence", "previous", "below", "marker", "below_phrase"):
            getattr(self.pool, column)[: self.size] = self.top
        self.pool.remaining[: self.size] = lengths
        self.pool.action[: self.size] = self.pool.label[: self.size] = -1
        self.now = self.at(self.top)

    @property
    def capacity(self) -> int:
        return self._pool.shape[1]

    def at(self, nodes: np.ndarray) -> Nodes:
        return Nodes(*self._pool.take(nodes, axis=1))

    def select(self, rows: np.ndarray) -> None:
        """Keep these rows, in this order. Naming a row twice forks its parse."""
        self.top = self.top[rows]
        self.now = self.at(self.top)

    def write(self, nodes: Nodes) -> np.ndarray:
        """Put nodes after the pool's end, where the next write replaces them."""
        end = self.size + len(nodes.action)
        if end > self.capacity:
            self._pool = np.pad(self._pool, ((0, 0), (0, end)))
            self.pool = Nodes(*self._pool)
        self._pool[:, self.size : end] = nodes
        return np.arange(self.size, end)

    def push(self, nodes: Nodes) -> None:
        self.top, self.now = self.write(nodes), nodes
        self.size += len(self.top)

    def finished(self) -> np.ndarray:
        return (self.now.action == CLOSE) & (self.now.label == ROOT_LABEL)

    def children(self, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each phrase's child nodes in order, and which are real: the first repeats as padding."""
        pool = self.pool
        node = pool.previous[phrases]
        counts = pool.child_count[node]
        present = np.arange(counts.max(), 0, -1) <= counts[:, None]
        children = np.empty(present.shape, np.intp)
        for column in range(present.shape[1] - 1, -1, -1):
            node = np.where(pool.action[node] >= FIRST_OPEN, pool.below[node], node)
            children[:, column] = node
            if column:
                node = np.where(present[:, column - 1], pool.below[node], node)
        return children, present

    def history(self, node: int) -> list[int]:
        """The nodes that led to this one, latest first, without the bottom node."""
        previous = self.pool.previous.data
        path = []
        while node >= self.sentences:
            path.append(node)
            node = previous[node]
        return path

    def phrases(self, node: int) -> list[LabelledSpan]:
        """The phrases closed on the way to this node, outer before inner."""
        pool = self.pool
        action, label, start, end = (
            column.data for column in (pool.action, pool.label, pool.start, pool.position)
        )
        return [(label[n], start[n], end[n]) for n in self.history(node) if action[n] == CLOSE]
