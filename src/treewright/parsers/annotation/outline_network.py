"""A bi-LSTM over a tree's words and brackets, and the four things that are read from it."""

from __future__ import annotations

from treewright.parsers.annotation.outline import Tokens
from treewright.parsers.annotation.pairs import PATH_FEATURES, PairInputs
from treewright.parsers.annotation.storage import Description
from treewright.runtime.backends.ops import Ops, Tensor

_PRIOR_ODDS = -3.0
"""Few places hold anything. Without this, a barely trained network would fill half of them."""


class AnnotationNetwork:
    """`previous` is one more than the kind last inserted in a place, or 0 before any."""

    def __init__(self, description: Description):
        self._sizes, self._words = description.sizes, len(description.words)
        self._symbols, self._functions = len(description.symbols), len(description.functions)
        self._kinds, self._elements = len(description.empties), len(description.elements)
        self._parts = sum(map(len, description.empties))

    def read(self, ops: Ops, vectors: Tensor, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """A vector for each node that needs one, and for each place."""
        sizes, size, symbols = self._sizes, self._sizes.token_size, self._symbols
        spelled = ops.embed(tokens.words, "words", self._words, sizes.word_size, 0.3)
        words = ops.dropout(ops.concat([ops.norm(vectors, "vectors"), spelled]), sizes.dropout)
        x = (
            ops.gather(ops.linear(words, "input", size), tokens.word_rows) * tokens.is_word
            + ops.embed(tokens.symbols, "symbols", 2 * symbols, size, 0.5)
            + ops.embed(tokens.parents, "parents", symbols, size, 0.3)
            + ops.embed(tokens.first_children, "first_children", symbols, size, 0.3)
        )
        for layer in range(sizes.lstm_layers):
            left = ops.lstm(x, f"lstm.{layer}.forwards", sizes.lstm_size, tokens.forwards)
            right = ops.lstm(x, f"lstm.{layer}.backwards", sizes.lstm_size, tokens.backwards)
            x = ops.concat([left, right])
        ends = ops.concat([ops.gather(x, tokens.opens), ops.gather(x, tokens.closes)])
        nodes = ops.relu(ops.linear(ops.dropout(ends, sizes.dropout), "nodes", sizes.hidden_size))
        sides = ops.concat([ops.gather(left, tokens.befores), ops.gather(right, tokens.afters)])
        owners = ops.gather(ops.linear(nodes, "owners", sizes.hidden_size), tokens.owners)
        return nodes, ops.linear(sides, "places", sizes.hidden_size, bias=False) + owners

    def functions(self, ops: Ops, nodes: Tensor) -> tuple[Tensor]:
        return (ops.linear(nodes, "functions", self._functions),)

    def _after(self, ops: Ops, places: Tensor, previous: Tensor) -> Tensor:
        size = self._sizes.hidden_size
        return ops.relu(places + ops.embed(previous, "previous", self._kinds + 1, size, 0.3))

    def presence(self, ops: Ops, places: Tensor, previous: Tensor) -> tuple[Tensor]:
        """The log-odds that an empty subtree comes next in each place."""
        return (ops.linear(self._after(ops, places, previous), "presence", 1) + _PRIOR_ODDS,)

    def kinds(self, ops: Ops, places: Tensor, previous: Tensor) -> tuple[Tensor]:
        """Which one, if any does."""
        return (ops.linear(self._after(ops, places, previous), "kinds", self._kinds),)

    def antecedents(
        self, ops: Ops, nodes: Tensor, places: Tensor, pairs: PairInputs
    ) -> tuple[Tensor, Tensor]:
        """A score for each pair, and for each trace that of having no antecedent."""
        hidden, size = self._sizes.hidden_size, self._sizes.pair_size
        where = self._after(ops, ops.gather(places, pairs.places), pairs.previous)
        parts = (
            ops.linear(where, "parts.place", hidden)
            + ops.embed(pairs.parts, "parts.own", self._parts, hidden)
            + ops.embed(pairs.symbols, "parts.symbols", self._symbols, hidden, 0.3)
        )
        elements = ops.embed(pairs.elements, "elements", self._elements, hidden, 0.5)
        traces = ops.relu(ops.gather(parts, pairs.trace_parts) + elements)
        spoken = ops.gather(ops.linear(nodes, "keys", 2 * size), pairs.node_rows)
        empty = ops.gather(ops.linear(ops.relu(parts), "empty_keys", 2 * size), pairs.part_rows)
        key, key_factor = ops.split(spoken + (empty - spoken) * pairs.is_empty, [size, size])
        queries = ops.gather(ops.linear(traces, "queries", 2 * size), pairs.traces)
        query, query_factor = ops.split(queries, [size, size])
        pair = query + key + query_factor * key_factor
        pair = pair + ops.embed(pairs.meetings, "meetings", self._symbols, size, 0.3)
        for name, count in PATH_FEATURES.items():
            pair = pair + ops.embed(pairs.paths[name], f"paths.{name}", count, size, 0.5)
        return ops.linear(ops.relu(pair), "pairs", 1), ops.linear(traces, "no_antecedent", 1)
