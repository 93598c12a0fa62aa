"""The nodes that each trace could point at, and the path through the tree to each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from treewright.parsers.annotation.inventory import Inventory
from treewright.parsers.annotation.outline import Outline, ranges, ranks
from treewright.runtime.backends.ops import Tensor

REACH = 600
"""In tokens, of which a word has about 2.5. It keeps the work linear in a very long sentence."""
_MOST_UP, _MOST_DOWN, _MOST_NEARER, _MOST_EARLIER = 15, 5, 5, 3
PATH_FEATURES = {
    "up": 2 * (_MOST_UP + 1),
    "down": 4 * (_MOST_DOWN + 1),
    "nearer": (_MOST_NEARER + 1) * (_MOST_EARLIER + 1),
}
"""How many values each has."""


class Insertions(NamedTuple):
    """Empty subtrees, in reading order."""

    places: np.ndarray
    kinds: np.ndarray

    def earlier(self) -> np.ndarray:
        """For each, how many come before it in the same place."""
        return ranks(self.places)

    def previous(self) -> np.ndarray:
        """For each, one more than the kind before it in the same place, or else 0."""
        return np.where(self.earlier() > 0, np.roll(self.kinds, 1) + 1, 0)


class PairInputs(NamedTuple):
    """The network's input."""

    places: Tensor
    """This and the next three have an entry for each part of each insertion."""
    previous: Tensor
    parts: Tensor
    symbols: Tensor
    """A phrase's own, or for an element that of the phrase which holds it."""
    trace_parts: Tensor
    """This and the next have an entry for each trace; the rest, for each pair."""
    elements: Tensor
    traces: Tensor
    is_empty: Tensor
    node_rows: Tensor
    """The candidate's vector, unless it is empty; then `part_rows` has it."""
    part_rows: Tensor
    meetings: Tensor
    """The symbol of the lowest phrase over both."""
    paths: dict[str, Tensor]

    @classmethod
    def none(cls) -> PairInputs:
        ids = np.zeros(0, np.intp)
        return cls._make([ids] * len(cls._fields))._replace(
            is_empty=np.zeros((0, 1), np.float32), paths=dict.fromkeys(PATH_FEATURES, ids)
        )

    def of_pairs(self, chosen: slice) -> PairInputs:
        names = ("traces", "is_empty", "node_rows", "part_rows", "meetings")
        paths = {name: values[chosen] for name, values in self.paths.items()}
        return self._replace(paths=paths, **{name: getattr(self, name)[chosen] for name in names})


class Pairs:
    """The insertions' parts are numbered as further nodes, after the outline's own."""

    def __init__(self, outline: Outline, insertions: Insertions, inventory: Inventory):
        self._outline, self._insertions, self._names = outline, insertions, inventory.names
        plain, sizes = len(outline.nodes), inventory.sizes[insertions.kinds]
        self._parts = parts = ranges(inventory.first_parts[insertions.kinds], sizes)
        self._sources = np.repeat(np.arange(len(sizes)), sizes)
        places = insertions.places[self._sources]
        owners, tops = outline.owners[places], (plain + np.cumsum(sizes) - sizes)[self._sources]
        inner = inventory.part_parents[parts]

        def joined(own: np.ndarray, inserted: np.ndarray) -> np.ndarray:
            return np.concatenate([own, inserted])

        self.parents = joined(outline.parents, np.where(inner < 0, owners, tops + inner))
        self.tree_numbers = joined(outline.tree_numbers, outline.tree_numbers[owners])
        self._depths = joined(outline.depths, outline.depths[owners] + inventory.part_depths[parts])
        self._symbols = joined(outline.symbols, inventory.part_symbols[parts])
        # Doubled, so that a place can lie between two tokens.
        self._positions = joined(2 * outline.opens, 2 * outline.befores[places] + 1)

        elements = inventory.part_elements[parts]
        self._is_element = elements >= 0
        points = np.flatnonzero(self._is_element & inventory.may_point_at[elements].any(1))
        self.traces, self.elements = plain + points, elements[points]
        """The node and the element of each part that may have an antecedent."""
        self._pair_up(inventory)

    def _pair_up(self, inventory: Inventory) -> None:
        outline, positions = self._outline, self._positions
        is_pointed_at = np.logical_or.reduce(inventory.may_point_at)
        is_candidate = is_pointed_at[self._symbols] & (self.parents >= 0)
        is_candidate[len(outline.nodes) :] &= ~self._is_element
        nodes = np.flatnonzero(is_candidate)
        nodes = nodes[np.argsort(positions[nodes], kind="stable")]
        roots, own = outline.roots[self.tree_numbers[self.traces]], positions[self.traces]
        firsts = np.searchsorted(
            positions[nodes], np.maximum(2 * outline.opens[roots], own - 2 * REACH)
        )
        lasts = np.searchsorted(
            positions[nodes], np.minimum(2 * outline.closes[roots], own + 2 * REACH)
        )
        rows = np.repeat(np.arange(len(own)), lasts - firsts)
        candidates = nodes[ranges(firsts, lasts - firsts)]
        fits = inventory.may_point_at[self.elements[rows], self._symbols[candidates]]
        rows, candidates = rows[fits], candidates[fits]
        meetings = self._lowest_above(self.traces[rows], candidates)
        # An empty phrase is never the antecedent of what it holds.
        fits = (meetings != candidates) | (candidates < len(outline.nodes))
        self.rows, self.candidates, self._meetings = rows[fits], candidates[fits], meetings[fits]
        """For each pair, its trace's place in `traces`, which never falls, and its other node."""

    def _lowest_above(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        left, right = left.copy(), right.copy()
        apart = np.flatnonzero(left != right)
        while len(apart):
            a, b = left[apart], right[apart]
            lead = self._depths[a] - self._depths[b]
            left[apart] = a = np.where(lead >= 0, self.parents[a], a)
            right[apart] = b = np.where(lead <= 0, self.parents[b], b)
            apart = apart[a != b]
        return left

    def is_inserted(self, node: int) -> bool:
        return node >= len(self._outline.nodes)

    def insertion_of(self, node: int) -> int:
        return self._sources.item(node - len(self._outline.nodes))

    def bounds(self) -> np.ndarray:
        """Where each trace's pairs start, and where the last one's end."""
        return np.searchsorted(self.rows, np.arange(len(self.traces) + 1))

    def inputs(self) -> PairInputs:
        plain, candidates = len(self._outline.nodes), self.candidates
        is_empty = candidates >= plain
        inserted = np.arange(plain, len(self.parents))
        return PairInputs(
            places=self._insertions.places[self._sources],
            previous=self._insertions.previous()[self._sources],
            parts=self._parts,
            symbols=self._symbols[np.where(self._is_element, self.parents[inserted], inserted)],
            trace_parts=self.traces - plain,
            elements=self.elements,
            traces=self.rows,
            is_empty=is_empty[:, None].astype(np.float32),
            node_rows=self._outline.rows[candidates * ~is_empty],
            part_rows=(candidates - plain) * is_empty,
            meetings=self._symbols[self._meetings],
            paths=self._paths(),
        )

    def _paths(self) -> dict[str, np.ndarray]:
        depths, candidates, traces = self._depths, self.candidates, self.traces[self.rows]
        up = np.minimum(depths[traces] - depths[self._meetings] - 1, _MOST_UP)
        down = np.minimum(depths[candidates] - depths[self._meetings], _MOST_DOWN)
        offsets = self._positions[candidates] - self._positions[traces]
        follows, symbols = offsets > 0, self._symbols[candidates]
        names = self._names
        is_alike = names[symbols] == names[self._symbols[self.parents[traces]]]
        # Rivals have the same label and side, and alike do or do not c-command the trace.
        rivals = ((self.rows * len(names) + symbols) * 2 + follows) * 2 + (down == 1)
        nearer = np.minimum(ranks(rivals, np.abs(offsets)), _MOST_NEARER)
        earlier = self._insertions.earlier()[self._sources[traces - len(self._outline.nodes)]]
        return {
            "up": 2 * up + follows,
            "down": 4 * down + 2 * is_alike + follows,
            "nearer": nearer * (_MOST_EARLIER + 1) + np.minimum(earlier, _MOST_EARLIER),
        }
