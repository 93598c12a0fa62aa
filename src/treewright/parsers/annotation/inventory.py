"""The tables that a stored description implies."""

from __future__ import annotations

import numpy as np

from treewright.parsers.annotation.storage import Description
from treewright.trees.annotation import Empty, Part
from treewright.trees.conventions import Conventions
from treewright.trees.labels import split_label


class Inventory:
    """A kind is the number of an empty subtree. The `part_` arrays hold each kind's nodes."""

    def __init__(self, description: Description, conventions: Conventions):
        self.description = description
        self.word_ids = {word: number for number, word in enumerate(description.words)}
        self.symbol_ids = {symbol: number for number, symbol in enumerate(description.symbols)}
        self.names = np.unique([label for label, _ in description.symbols], return_inverse=True)[1]
        """By symbol: a number that is the same for a tag and a phrase of one spelling."""
        self.empties = [tuple(Part(*part) for part in empty) for empty in description.empties]
        self.bare_empties = [bare(empty, conventions) for empty in self.empties]
        """For traces without function tags."""
        self.elements = list(description.elements.values())

        self.may_have = np.zeros((len(description.symbols), len(description.functions)), bool)
        """By symbol and function."""
        self.may_have[:, 0] = True
        for symbol, function in description.labels:
            self.may_have[symbol, function] = True
        self.may_point_at = np.zeros((len(self.elements), len(description.symbols)), bool)
        """By element and symbol."""
        for row, element in zip(self.may_point_at, self.elements, strict=True):
            row[element.antecedents] = True
        self.needs_vector = ~np.array([is_word for _, is_word in description.symbols])
        """By symbol. In most treebanks nothing is asked about a word, which saves much time."""
        self.needs_vector |= self.may_have[:, 1:].any(1) | self.may_point_at.any(0)

        parts = [part for empty in self.bare_empties for part in empty]
        element_ids = {element: number for number, element in enumerate(description.elements)}
        self.sizes = np.array([len(empty) for empty in self.empties], np.intp)
        self.first_parts = np.cumsum(self.sizes) - self.sizes
        self.part_parents = np.array([part.parent for part in parts], np.intp)
        self.part_symbols = np.array(
            [self.symbol_ids.get((p.label, p.element is not None), 0) for p in parts], np.intp
        )
        self.part_elements = np.array(
            [-1 if p.element is None else element_ids[p.element] for p in parts], np.intp
        )
        self.part_depths = np.array([d for empty in self.empties for d in _depths(empty)], np.intp)


def bare(empty: Empty, conventions: Conventions) -> Empty:
    """With labels as the parser has them."""
    if conventions.function_tags:
        return empty
    labels = (split_label(part.label, conventions.scheme.separators) for part in empty)
    return tuple(
        part._replace(label=label.category + label.features)
        for part, label in zip(empty, labels, strict=True)
    )


def _depths(empty: Empty) -> list[int]:
    depths: list[int] = []
    for part in empty:
        depths.append(1 if part.parent < 0 else depths[part.parent] + 1)
    return depths
