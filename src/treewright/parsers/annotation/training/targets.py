"""Carrying a gold tree's annotation over to another tree of the same words, such as the parser's.

Where the two trees differ, the right answer is often unknown, and then nothing is taught.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count, groupby
from typing import NamedTuple

import numpy as np

from treewright.parsers.annotation.inventory import Inventory
from treewright.parsers.annotation.outline import Outline
from treewright.parsers.annotation.pairs import Insertions, PairInputs, Pairs
from treewright.parsers.annotation.training.annotated_trees import Example
from treewright.trees.annotation import Node

UNKNOWN = -1
"""A target that teaches nothing."""
_NO_ANTECEDENT = -2


class Links(NamedTuple):
    inputs: PairInputs
    options: np.ndarray
    """A row for each trace: its pairs, then the choice of none, then UNKNOWN as padding."""
    answers: np.ndarray
    """A column of `options`."""


class Targets(NamedTuple):
    functions: np.ndarray
    """For each node that has a vector."""
    places: np.ndarray
    """This and the next two have an entry for each decision: a place has one more than it has
    empty subtrees."""
    previous: np.ndarray
    kinds: np.ndarray
    """One more than the kind that comes next, or 0 for none."""
    links: Links | None


class Projection:
    """Make one for an inventory; `targets` then serves each batch."""

    def __init__(self, inventory: Inventory):
        self._inventory = inventory
        self._kind_ids = {empty: kind for kind, empty in enumerate(inventory.empties)}
        self._function_ids = {f: i for i, f in enumerate(inventory.description.functions)}

    def targets(self, examples: Sequence[Example], outline: Outline) -> Targets:
        starts = outline.words_so_far[outline.opens] - outline.is_word
        ends = outline.words_so_far[outline.closes]
        origins = starts[outline.roots]
        offsets = origins[outline.tree_numbers]
        columns = (starts - offsets, ends - offsets, outline.is_word)
        labels = [node.label for node in outline.nodes]
        nodes = list(zip(labels, *(column.tolist() for column in columns), strict=True))
        places = _Places(outline, nodes)
        functions = np.full(len(nodes), UNKNOWN)
        is_known = np.array([e.has_traces for e in examples])[outline.tree_numbers[outline.owners]]
        placed: list[tuple[int, int, int, int]] = []
        matches: list[dict[int, int]] = []
        roots = [*outline.roots.tolist(), len(nodes)]
        for index, example in enumerate(examples):
            gold, annotation = example.tree.nodes, example.tree.annotation
            own = dict(zip(_keys(nodes[roots[index] : roots[index + 1]]), count(roots[index])))
            matches.append({n: own[key] for n, key in enumerate(_keys(gold)) if key in own})
            for number, node in matches[-1].items() if example.has_functions else ():
                if gold[number].label == labels[node]:
                    functions[node] = self._function_ids[annotation.functions.get(number, "")]
            first = len(gold)
            for (parent, at), group in groupby(annotation.insertions, lambda each: each[:2]):
                empties = [each.empty for each in group]
                position = _words_before(gold, parent, at)
                place = places.find(index, position, gold[parent], matches[-1].get(parent))
                is_usable = place is not None and all(e in self._kind_ids for e in empties)
                if not is_usable:
                    is_known[places.at(index, position)] = False
                for empty in empties:
                    if is_usable and place is not None:
                        placed.append((place, index, first, self._kind_ids[empty]))
                    first += len(empty)
        placed.sort()
        chosen = Insertions(*np.array(placed, np.intp).reshape(-1, 4).T[[0, 3]])
        last = np.zeros(len(is_known), np.intp)
        last[chosen.places] = chosen.kinds + 1  # Of several, the last is kept.
        (closed,) = is_known.nonzero()
        return Targets(
            functions[outline.described],
            np.r_[chosen.places, closed],
            np.r_[chosen.previous(), last[closed]],
            np.r_[chosen.kinds + 1, np.zeros(len(closed), np.intp)],
            self._links(examples, outline, chosen, placed, matches) if placed else None,
        )

    def _links(
        self,
        examples: Sequence[Example],
        outline: Outline,
        chosen: Insertions,
        placed: Sequence[tuple[int, int, int, int]],
        matches: Sequence[dict[int, int]],
    ) -> Links | None:
        pairs = Pairs(outline, chosen, self._inventory)
        if not len(pairs.rows):
            return None
        sources = [
            (index, first + offset)
            for _, index, first, kind in placed
            for offset in range(self._inventory.sizes[kind])
        ]
        for node, (index, number) in enumerate(sources, len(outline.nodes)):
            matches[index][number] = node
        wanted = np.full(len(pairs.traces), UNKNOWN)
        for row, trace in enumerate(pairs.traces.tolist()):
            index, number = sources[trace - len(outline.nodes)]
            if examples[index].has_indices:
                gold = examples[index].tree.annotation.antecedents.get(number)
                wanted[row] = _NO_ANTECEDENT if gold is None else matches[index].get(gold, UNKNOWN)
        bounds, rows = pairs.bounds(), np.arange(len(wanted))
        counts, columns = np.diff(bounds), np.arange(len(pairs.rows)) - bounds[pairs.rows]
        options = np.full((len(wanted), counts.max() + 1), UNKNOWN)
        options[pairs.rows, columns] = np.arange(len(pairs.rows))
        options[rows, counts] = len(pairs.rows) + rows
        answers = np.where(wanted == _NO_ANTECEDENT, counts, UNKNOWN)
        is_right = pairs.candidates == wanted[pairs.rows]
        answers[pairs.rows[is_right]] = columns[is_right]
        return Links(pairs.inputs(), options, answers)


_Span = tuple[str, int, int, bool]


def _keys(nodes: Iterable[_Span]) -> list[object]:
    """Equal for the nodes of two trees that match. A word matches whatever its tag."""
    seen: dict[_Span, int] = {}
    keys: list[object] = []
    for node in nodes:
        if node[3]:
            keys.append(node[1])
        else:
            seen[node] = seen.get(node, 0) + 1
            keys.append((node, seen[node]))
    return keys


def _words_before(nodes: Sequence[Node], parent: int, children: int) -> int:
    """How many words precede the place after so many of a phrase's children."""
    position, number = nodes[parent].start, parent + 1
    for _ in range(children):
        while nodes[number].start < position:  # It lies inside the child before.
            number += 1
        position = nodes[number].end
    return position


class _Places:
    """An outline's places, by tree and by how many of its words precede them."""

    def __init__(self, outline: Outline, nodes: Sequence[_Span]):
        self._owners, self._nodes = outline.owners, nodes
        trees = outline.tree_numbers[outline.owners]
        # A tree has one position more than it has words.
        self._positions = outline.words_so_far[outline.befores] + trees
        self._origins = self._positions[np.searchsorted(trees, np.arange(len(outline.roots)))]

    def at(self, tree: int, position: int) -> range:
        wanted = self._origins[tree] + position
        return range(*np.searchsorted(self._positions, [wanted, wanted + 1]))

    def find(self, tree: int, position: int, parent: Node, match: int | None) -> int | None:
        """The place in the parent's match, or else in a phrase with its label and one end."""
        owners = {self._owners.item(place): place for place in self.at(tree, position)}
        if match in owners:
            return owners[match]
        for owner, place in owners.items():
            label, start, end, _ = self._nodes[owner]
            if label == parent.label and (start == parent.start or end == parent.end):
                return place
        return None
