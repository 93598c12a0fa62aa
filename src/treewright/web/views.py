"""A tree as the page shows it: with or without function tags and traces, and with triangles."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from treewright.drawing.pictures import Format, draw
from treewright.trees import Bracket, Tree
from treewright.trees.cleaning import basic_label, is_trace, preprocess


def without_annotations(tree: Tree) -> Tree:
    """The tree without function tags and traces, unless traces are all that it has."""
    return preprocess(tree, separators=tree.scheme.separators) or tree


class View:
    def __init__(self, tree: Tree, *, annotations: bool, triangles: Collection[Bracket]) -> None:
        self._tree, self._plain = tree, without_annotations(tree)
        self._shown = tree if annotations else self._plain
        originals = list(enumerate(tree.nodes()))
        if self._shown is not tree:
            spoken = _spoken_nodes(tree)
            originals = [(number, node) for number, node in originals if id(node) in spoken]
        self._nodes = list(zip(self._shown.nodes(), originals, strict=True))
        self._triangles = [
            shown for shown, (_, node) in self._nodes if (node.label, *node.span) in triangles
        ]

    def picture(self, format: Format) -> Any:
        return draw(self._shown, format=format, triangles=self._triangles)

    def fields(self) -> dict[str, Any]:
        """`nodes` is indexed by the SVG's `data-node`, and describes them as in the whole tree."""
        separators = self._tree.scheme.separators
        nodes = [
            {
                "number": number,
                "label": node.label,
                "category": basic_label(node.label, separators),
                "start": node.span[0],
                "end": node.span[1],
                "is_word": node.word is not None,
                "confidence": node.confidence,
            }
            for _, (number, node) in self._nodes
        ]
        return {
            "svg": self.picture("svg"),
            "brackets": str(self._shown),
            "nodes": nodes,
            "has_annotations": self._plain != self._tree,
        }


def _spoken_nodes(tree: Tree) -> set[int]:
    """The `id` of each node that has a word other than a trace."""
    spoken: set[int] = set()
    for node in reversed(list(tree.nodes())):
        is_spoken = node.word is not None and not is_trace(node.label, node.word)
        if is_spoken or any(id(child) in spoken for child in node.children):
            spoken.add(id(node))
    return spoken
