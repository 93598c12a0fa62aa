"""What counts in the scores of function tags, empty elements and phrases with gaps.

A sentence gives a list of items, which match when they are equal. An item starts with its
type, the row of the table that it falls in. Places count the words that are not punctuation.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from treewright.trees import Tree
from treewright.trees.cleaning import WRAPPERS
from treewright.trees.crossings import crossed
from treewright.trees.empties import is_trace, split_element
from treewright.trees.labels import split_label
from treewright.trees.tree import antecedents, is_empty

Item = tuple[Any, ...]
Phrase = tuple[str, int, int]


class Annotated(NamedTuple):
    """A tree, and how the scores see it."""

    tree: Tree
    scored: Sequence[bool]
    """Whether each spoken word counts."""
    separators: str
    category: Callable[[str], str | None]
    """Of a label, or None if its brackets are ignored."""

    def spans(self) -> dict[int, tuple[int, int]]:
        """Each node's places, by its `id`."""
        scored, leaves = iter(self.scored), self.tree.leaves()
        counts = (not is_trace(leaf.label, leaf.word or "") and next(scored) for leaf in leaves)
        before, origin = [0, *accumulate(counts)], self.tree.span[0]
        return {
            id(node): (before[node.span[0] - origin], before[node.span[1] - origin])
            for node in self.tree.nodes()
        }


def items(
    gold: Annotated, predicted: Annotated, names: Sequence[str], same_words: bool
) -> dict[str, list[list[Item]]]:
    """For each score that is named, the gold items and the predicted ones."""
    found: dict[str, list[list[Item]]] = {}
    if "function_tags" in names:
        found["function_tags"] = _function_tags(gold, predicted) if same_words else [[], []]
    if "antecedents" in names:
        found["antecedents"] = sides = [_empty_elements(gold), _empty_elements(predicted)]
        found["empty_elements"] = [[item[:-1] for item in side] for side in sides]
    if "discontinuous" in names:
        found["discontinuous"] = sides = [_crossing_phrases(gold), _crossing_phrases(predicted)]
        found["with_gap"] = [[item for item in side if item[-1]] for side in sides]
    return found


def _function_tags(gold: Annotated, predicted: Annotated) -> list[list[Item]]:
    """Each side's (tag, phrase), for the phrases that both have (Blaheta and Charniak 2000)."""
    wanted, found = _functions_by_phrase(gold), _functions_by_phrase(predicted)
    shared = wanted.keys() & found.keys()
    return [[(tag, each) for each in shared for tag in side[each]] for side in (wanted, found)]


def _functions_by_phrase(side: Annotated) -> dict[Phrase, list[str]]:
    spans = side.spans()
    tags: dict[Phrase, list[str]] = {}
    for node in side.tree.phrases():
        category, (start, end) = side.category(node.label), spans[id(node)]
        if category is not None and category not in WRAPPERS and start < end:
            functions = split_label(node.label, side.separators).functions
            tags.setdefault((category, start, end), []).extend(functions)
    return tags


def _empty_elements(side: Annotated) -> list[Item]:
    """Each one's (type, parent's category, place, antecedent), after Johnson (2002)."""
    spans, sources = side.spans(), antecedents(side.tree.root)
    found: list[Item] = []
    for leaf in side.tree.leaves():
        if is_empty(leaf):
            source = sources.get(id(leaf))
            antecedent = source and (side.category(source.label), spans.get(id(source)))
            parent = leaf.parent and side.category(leaf.parent.label)
            found.append((split_element(leaf.word or "")[0], parent, spans[id(leaf)], antecedent))
    return found


def _crossing_phrases(side: Annotated) -> list[Item]:
    """Each phrase's (category, places, whether it has a gap), once its parts are back at home."""
    before = [0, *accumulate(side.scored)]
    found: list[Item] = []
    for node in crossed(side.tree, keep_empties=False).nodes():
        category = side.category(node.label)
        if node.children and category is not None and category not in WRAPPERS:
            places = tuple(before[place] for place in node.places if side.scored[place])
            if places:
                found.append((category, places, places[-1] - places[0] >= len(places)))
    return found
