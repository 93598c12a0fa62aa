"""Plain trees as arrays, in the order in which they are printed.

A tree is a sequence of tokens: its words, and the opening and closing bracket of each phrase.
A place is the gap between two tokens, and so lies among the children of one phrase, its owner:

    tokens   (ROOT    (NP    rain    )NP    )ROOT
    owners        ROOT   NP      NP     ROOT
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treewright.parsers.annotation.inventory import Inventory
from treewright.runtime.backends.ops import Layout, Tensor
from treewright.trees import Tree


class Tokens(NamedTuple):
    """The network's input, apart from the parser's word vectors."""

    words: Tensor
    word_rows: Tensor
    """This and the next four have an entry for each token."""
    is_word: Tensor
    symbols: Tensor
    """Twice the symbol, and one more for a closing bracket."""
    parents: Tensor
    first_children: Tensor
    forwards: Layout
    backwards: Layout
    opens: Tensor
    """The first token of each node that gets a vector, and `closes` its last."""
    closes: Tensor
    befores: Tensor
    """For each place, the token before it, the token after it and its owner's vector."""
    afters: Tensor
    owners: Tensor


class Outline:
    """Nodes, tokens and places are each numbered through all the trees."""

    def __init__(self, trees: Sequence[Tree], inventory: Inventory):
        self.nodes: list[Tree] = []
        self._walk(trees)
        nodes, count = self.nodes, len(self.nodes)
        self.is_word = np.fromiter((node.word is not None for node in nodes), bool, count)
        keys = zip([node.label for node in nodes], self.is_word.tolist(), strict=True)
        self.symbols = np.array([inventory.symbol_ids.get(key, 0) for key in keys])
        self.words = np.array(
            [inventory.word_ids.get(word.lower(), 0) for node in nodes if (word := node.word)]
        )
        self.described = np.flatnonzero(inventory.needs_vector[self.symbols])
        """The nodes that get a vector."""
        self.rows = np.zeros(count, np.intp)
        self.rows[self.described] = np.arange(len(self.described))

        tokens = self._token_nodes
        self._closing = closing = self.opens[tokens] != np.arange(len(tokens))
        self.closes = self.opens.copy()
        self.closes[tokens[closing]] = np.flatnonzero(closing)
        self.roots = np.flatnonzero(self.parents < 0)
        self.tree_numbers = np.cumsum(self.parents < 0) - 1
        opening = ~(closing | self.is_word[tokens])
        self.depths = (np.cumsum(opening) - np.cumsum(closing) - opening)[self.opens]
        self.words_so_far = np.cumsum(self.is_word[tokens])
        """For each token, counting itself."""
        owners = np.where(opening, tokens, self.parents[tokens])
        self.befores = np.flatnonzero(owners >= 0)
        self.owners = owners[self.befores]

    def _walk(self, trees: Sequence[Tree]) -> None:
        nodes, parents, opens, tokens = self.nodes, list[int](), list[int](), list[int]()
        pending: list[Tree | None] = list(reversed(trees))  # None closes the current phrase.
        current = -1
        while pending:
            node = pending.pop()
            if node is None:
                tokens.append(current)
                current = parents[current]
                continue
            parents.append(current)
            opens.append(len(tokens))
            tokens.append(len(nodes))
            if children := node.children:
                current = len(nodes)
                pending.append(None)
                pending += children[::-1]
            nodes.append(node)
        self.parents, self.opens, self._token_nodes = map(np.array, (parents, opens, tokens))

    def children_before(self) -> np.ndarray:
        """For each place, how many of its owner's children precede it."""
        return ranks(self.owners)

    def tokens(self) -> Tokens:
        nodes, is_word = self._token_nodes, self.is_word[self._token_nodes]
        lengths = self.closes[self.roots] - self.opens[self.roots] + 1
        return Tokens(
            words=self.words,
            word_rows=(self.words_so_far - 1) * is_word,
            is_word=is_word[:, None].astype(np.float32),
            symbols=2 * self.symbols[nodes] + self._closing,
            parents=self.symbols[np.where(self.parents[nodes] < 0, nodes, self.parents[nodes])],
            first_children=self.symbols[nodes + ~is_word] * ~is_word,
            forwards=Layout.of(lengths),
            backwards=Layout.of(lengths, backwards=True),
            opens=self.opens[self.described],
            closes=self.closes[self.described],
            befores=self.befores,
            afters=self.befores + 1,
            owners=self.rows[self.owners],
        )


def ranks(groups: np.ndarray, keys: np.ndarray | None = None) -> np.ndarray:
    """Each item's place within its group, from 0: by its key, or else in the order given."""
    order = np.argsort(groups, kind="stable") if keys is None else np.lexsort((keys, groups))
    found = np.empty(len(order), np.intp)
    found[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return found


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`counts[i]` numbers from `starts[i]` on, for each i in turn."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
