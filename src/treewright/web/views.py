"""A tree as the page shows it: with or without function tags and traces, and with triangles."""

from __future__ import annotations

import copy
from collections.abc import Collection, Sequence
from typing import Any

from treewright.parsers.engine import Engine
from treewright.tools.draw.pictures import Format, draw
from treewright.trees import Bracket, Tree
from treewright.trees.annotation import voiced_nodes
from treewright.trees.cleaning import basic_label, preprocess
from treewright.trees.empties import spoken_span
from treewright.trees.labels import split_label


def without_annotations(tree: Tree) -> Tree:
    """The tree without function tags and traces, unless traces are all that it has."""
    return preprocess(tree, separators=tree.scheme.separators) or tree


def predicted(engine: Engine, trees: Sequence[Tree]) -> list[Tree]:
    """Copies with the parser's annotation. One with indices or traces of its own gains none."""
    copies = copy.deepcopy(list(trees))
    engine.annotate([tree for tree in copies if tree and _is_open(tree)], engine.all_annotation())
    return copies


def _is_open(tree: Tree) -> bool:
    nodes = list(tree.nodes())
    has_index = any(split_label(node.label).reference_index for node in nodes)
    return not has_index and len(voiced_nodes(tree)) == len(nodes)


class View:
    """`shown` is `tree` itself, or the same without annotation, or with the parser's."""

    def __init__(self, tree: Tree, shown: Tree, triangles: Collection[Bracket]) -> None:
        self._tree, self._shown = tree, shown
        self._originals = dict(
            zip(map(id, _shared(shown, tree)), _shared(tree, shown), strict=True)
        )
        """By the `id` of each shown node, unless the parser added it."""
        self._triangles = [
            node
            for node in shown.nodes()
            if (own := self._originals.get(id(node))) and (own.label, *own.span) in triangles
        ]

    def picture(self, format: Format) -> Any:
        return draw(self._shown, format=format, triangles=self._triangles)

    def fields(self) -> dict[str, Any]:
        """`nodes` is indexed by the SVG's `data-node`, and describes them as in the whole tree.

        What the parser added has no number and no words. `last` is the last node below each.
        """
        numbers = {id(node): number for number, node in enumerate(self._tree.nodes())}
        shown = list(self._shown.nodes())
        lasts: dict[int, int] = {}
        for place, node in reversed(list(enumerate(shown))):
            lasts[id(node)] = lasts[id(node.children[-1])] if node.children else place
        nodes = []
        for node in shown:
            own = self._originals.get(id(node))
            start, end = own.span if own else spoken_span(node.sentence, *node.span)
            label = (own or node).label
            nodes.append(
                {
                    "number": numbers.get(id(own)),
                    "last": lasts[id(node)],
                    "label": label,
                    "category": basic_label(label, self._tree.scheme.separators),
                    "start": start,
                    "end": end,
                    "is_word": own is not None and own.word is not None,
                    "confidence": (own or node).confidence,
                }
            )
        return {
            "svg": self.picture("svg"),
            "brackets": str(self._shown),
            "nodes": nodes,
            "has_annotations": without_annotations(self._tree) != self._tree,
        }


def _shared(tree: Tree, other: Tree) -> list[Tree]:
    """A tree's nodes, without the empty ones if the other tree lacks them."""
    nodes = list(tree.nodes())
    if len(nodes) <= sum(1 for _ in other.nodes()):
        return nodes
    voiced = voiced_nodes(tree)
    return [node for node in nodes if id(node) in voiced]
