"""Crossing branches, which a continuous tree holds as traces.

A child that a gap parts from its phrase stands higher up, with an index, and `*ICH*` marks its
home: `(S (PP-1 ...) (V ...) (VP (PP (-NONE- *ICH*-1)) (V ...)))`. The Penn Treebank writes
extraposition in this way. Punctuation that hangs from the root stands lower down instead, and has
the function tag ROOT.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from treewright.trees.empties import TRACE_TAG, is_trace, split_element
from treewright.trees.labels import basic_label, split_label, without_index
from treewright.trees.tree import ROOT, Tree, is_empty

CROSSING = "*ICH*"
_FROM_ROOT = f"-{ROOT}"


@dataclass(eq=False)
class CrossingNode:
    """A node of a tree whose branches may cross."""

    label: str
    word: str | None = None
    children: list[CrossingNode] = field(default_factory=list)
    """In the order of their first words."""
    places: list[int] = field(default_factory=list)
    """Of its words in the sentence, in order."""

    def nodes(self) -> Iterator[CrossingNode]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(node.children[::-1])


def is_punctuation(tag: str, word: str) -> bool:
    """By its spelling, since a treebank is read before its scheme is known."""
    return not any(map(str.isalnum, word)) and not is_trace(tag, word)


def with_traces(tree: Tree, raised: Sequence[tuple[Tree, Tree]], lowered: Iterable[Tree]) -> Tree:
    """A copy that records how a tree was made continuous.

    `raised` pairs each node that moved up with its home, and `lowered` came down from the root.
    """
    labels = {id(leaf): leaf.label + _FROM_ROOT for leaf in lowered}
    named = _named_indices(tree)
    taken = Counter(split_label(node.label).reference_index or 0 for node in tree.nodes())
    last = max([*taken, *named])
    left: dict[int, list[Tree]] = {}
    right: dict[int, list[Tree]] = {}
    for node, home in sorted(raised, key=lambda pair: (pair[0].span[0], -pair[0].span[1])):
        index = split_label(node.label).reference_index
        if index not in named or taken[index or 0] > 1:  # Otherwise two traces share an index.
            index = last = last + 1
            labels[id(node)] = f"{node.label}-{index}"
        trace = Tree(TRACE_TAG, word=f"{CROSSING}-{index}")
        side = left if node.span < home.span else right
        side.setdefault(id(home), []).append(Tree(basic_label(node.label), [trace]))
    built: list[Tree] = []
    for node in reversed(list(tree.nodes())):
        own = [built.pop() for _ in node.children]
        children = [*left.get(id(node), ()), *own, *right.get(id(node), ())]
        built.append(Tree(labels.get(id(node), node.label), children, word=node.word))
    return built[0]


def _named_indices(tree: Tree) -> Counter[int]:
    """How many empty elements name each index."""
    indices = (split_element(leaf.word or "")[1] for leaf in tree.leaves() if is_empty(leaf))
    return Counter(index for index in indices if index is not None)


def crossing_marks(label: str) -> str:
    """What must stay on a label for its branch to be restored: its index, or the tag ROOT."""
    index = split_label(label).reference_index
    return _FROM_ROOT * label.endswith(_FROM_ROOT) if index is None else f"-{index}"


def _was_lowered(leaf: Tree) -> bool:
    return leaf.label.endswith(_FROM_ROOT) and is_punctuation(leaf.label, leaf.word or "")


def crossed(tree: Tree, *, keep_empties: bool = True) -> CrossingNode:
    """The tree with the antecedent of each `*ICH*` back at home, in place of its trace.

    A trace stays if it has no antecedent, or one that holds it or that has gone home already.
    Without `keep_empties`, all that stay are dropped, with their antecedents' indices.
    """
    nodes = list(tree.nodes())
    copies = {id(node): CrossingNode(node.label, node.word) for node in nodes}
    parents = {copies[id(child)]: copies[id(node)] for node in nodes for child in node.children}
    root = copies[id(tree)]
    bearers = {split_label(node.label).reference_index: copies[id(node)] for node in nodes[:0:-1]}
    named = _named_indices(tree)
    words = []
    for leaf in tree.leaves():
        copy = copies[id(leaf)]
        kind, index = split_element(leaf.word or "") if is_empty(leaf) else ("", None)
        if kind == CROSSING and index is not None and index in bearers and leaf is not tree:
            moved, home = bearers[index], parents[copy]
            if leaf.parent is not tree and leaf.parent and len(leaf.parent.children) == 1:
                home = parents[home]  # The phrase around a trace only names its category.
            if not _is_within(parents[copy], moved, parents):
                parents[moved] = home
                del bearers[index]
                if named[index] == 1 or not keep_empties:
                    moved.label = without_index(moved.label)
                continue
        if kind and not keep_empties:
            continue
        if _was_lowered(leaf):
            copy.label, parents[copy] = leaf.label.removesuffix(_FROM_ROOT), root
        words.append(copy)
    for index, bearer in () if keep_empties else bearers.items():
        if index in named:
            bearer.label = without_index(bearer.label)
    for place, word in enumerate(words):
        # A node joins its parent with its first word, so one that is left without any drops out.
        node = word
        while node is not root:
            if not node.places:
                parents[node].children.append(node)
            node.places.append(place)
            node = parents[node]
        root.places.append(place)
    return root


def _is_within(
    node: CrossingNode, other: CrossingNode, parents: dict[CrossingNode, CrossingNode]
) -> bool:
    while node is not other and node in parents:
        node = parents[node]
    return node is other
