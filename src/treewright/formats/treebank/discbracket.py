"""Brackets over numbered words, whose branches may cross: `(S (VP (NN 0=Tea) (VB 2=drink)) ...`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial

from treewright.formats.treebank import brackets, nesting
from treewright.formats.treebank.graphs import Graph, Untangler
from treewright.formats.treebank.nesting import BrokenTree, Entry
from treewright.trees import Tree
from treewright.trees.crossings import CrossingNode
from treewright.trees.labels import escape

_BEFORE_TAB = re.compile(r"(\([^\t]*\))\t([^\r\n]*)")
_LEAF = re.compile(r"\s([^\s()]++)\s*+\)")
_BARE_NUMBER = re.compile(r"(?<=\s)[0-9]{1,9}(?=\s*\))")


def _in_our_style(line: str) -> tuple[str, str]:
    """disco-dop and treetools put a comment after a tab, or else the words of numbered leaves."""
    found, comment = _BEFORE_TAB.match(line), ""
    if found and not nesting.ROUND.depth_change(found[1]):
        tree, comment = found.groups()
        words = comment.partition("\t")[0].split()
        numbers = list(map(int, _BARE_NUMBER.findall(tree)))
        first = min(numbers, default=0)
        if first < 2 and len(words) == len(numbers) == max(numbers, default=0) + 1 - first:
            tree = _BARE_NUMBER.sub(
                lambda n: f"{int(n[0]) - first}={escape(words[int(n[0]) - first])}", tree
            )
            comment = comment.partition("\t")[2]
        line = f"{tree}\n"
    return line.replace("#LRB#", "-LRB-").replace("#RRB#", "-RRB-"), comment.strip()


def without_comments(lines: Iterable[str], comments: dict[int, str]) -> Iterator[str]:
    """The lines in our style. What stood after a tab goes into `comments`, by its line."""
    for number, (line, comment) in enumerate(map(_in_our_style, lines), 1):
        if comment:
            comments[number] = comment
        yield line


def has_tabs(head: Iterable[str]) -> bool:
    """Whether these first lines have trees over numbered leaves, with text after a tab."""
    found = (_BEFORE_TAB.match(line) for line in head)
    leaves = [leaf for each in found if each and each[2].strip() for leaf in _LEAF.findall(each[1])]
    return bool(leaves) and all(leaf.partition("=")[0].isdecimal() for leaf in leaves)


def read(lines: Iterable[str], source: str, keep_crossings: bool = False) -> Iterator[Entry]:
    untangler = Untangler(keep_crossings)
    trees = (line for line, _ in map(_in_our_style, lines))
    yield from nesting.read_entries(trees, source, nesting.ROUND, partial(_parse, untangler))
    untangler.warn(source)


def _parse(untangler: Untangler, text: str) -> list[Tree]:
    return [
        untangler.to_tree(_graph(tree)) if tree else tree for tree in brackets.parse_trees(text)
    ]


def _graph(tree: Tree) -> Graph:
    graph = Graph()
    parted = [((leaf.word or "").partition("="), leaf) for leaf in tree.leaves()]
    numbered = {number: leaf for (number, sign, _), leaf in parted if sign}
    for position in map(str, range(len(tree.words))):
        if position not in numbered:
            raise BrokenTree(
                f"no word is numbered {position}; write discbracket's leaves as 0=word, 1=word, "
                "..., or as numbers, with just as many words after a tab"
            )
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
