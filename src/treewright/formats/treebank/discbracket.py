"""Brackets over numbered words, whose branches may cross: `(S (VP (NN 0=Tea) (VB 2=drink)) ...`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from treewright.formats.treebank import brackets, nesting
from treewright.formats.treebank.graphs import Graph, Untangler
from treewright.formats.treebank.nesting import BrokenTree, Entry
from treewright.trees import Tree
from treewright.trees.crossings import CrossingNode
from treewright.trees.labels import escape


def read(lines: Iterable[str], source: str, keep_crossings: bool = False) -> Iterator[Entry]:
    untangler = Untangler(keep_crossings)
    yield from nesting.read_entries(lines, source, nesting.ROUND, partial(_parse, untangler))
    untangler.warn(source)


def _parse(untangler: Untangler, text: str) -> list[Tree]:
    return [
        untangler.to_tree(_graph(tree)) if tree else tree for tree in brackets.parse_trees(text)
    ]


def _graph(tree: Tree) -> Graph:
    graph = Graph()
    numbered = {(leaf.word or "").partition("=")[0]: leaf for leaf in tree.leaves()}
    for position in map(str, range(len(tree.words))):
        if position not in numbered:
            raise BrokenTree(f"no word is numbered {position}; write each as 0=word, 1=word, ...")
        leaf = numbered[position]
        graph.add_node(str(id(leaf)), leaf.label, (leaf.word or "").partition("=")[2])
    for node in tree.nodes():
        if node.word is None:
            graph.add_node(str(id(node)), node.label)
        if node.parent is not None:
            graph.add_edge(str(id(node.parent)), str(id(node)), "")
    return graph


def to_discbracket(root: CrossingNode) -> str:
    parts: list[str] = []
    stack: list[CrossingNode | None] = [root]
    while stack:
        node = stack.pop()
        if node is None:
            parts.append(")")
        elif node.word is not None:
            parts.append(f" {Tree(node.label, word=f'{node.places[0]}={node.word}')}")
        else:
            parts.append(f" ({escape(node.label)}")
            stack += [None, *reversed(node.children)]
    return "".join(parts)[1:]
