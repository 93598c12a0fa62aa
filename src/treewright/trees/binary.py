"""Binarising a tree, and undoing it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from treewright.errors import InputError, UsageError
from treewright.trees.tree import Tree, inherit

ADDED = "@"
"""Starts the label of a node that binarising adds: `@NP` is a part of an NP."""


def binarize(tree: Tree, *, direction: Literal["right", "left", "head"] = "right") -> Tree:
    """A copy in which no phrase has more than two children. Unary chains stay.

    The added nodes branch to the right or the left; with "head", the head child takes its right
    sisters and then its left ones, nearest first.
    """
    if direction not in ("right", "left", "head"):
        raise UsageError(f"direction must be 'right', 'left' or 'head', not {direction!r}")

    def paired(phrase: Tree, children: list[Tree]) -> list[Tree]:
        if phrase.label.startswith(ADDED):
            raise InputError(
                f"the label {phrase.label!r} starts with {ADDED}, the mark of binarising; "
                "unbinarize the tree first, or rename the label"
            )
        if len(children) <= 2:
            return children
        start = 0 if direction == "left" else len(children) - 1
        if direction == "head":
            head = phrase.head_child
            start = next(i for i, child in enumerate(phrase.children) if child is head)
        group = [children[start]]
        for index in (*range(start + 1, len(children)), *reversed(range(start))):
            inner = group if len(group) == 1 else [Tree(ADDED + phrase.label, group)]
            group = [*inner, children[index]] if index > start else [children[index], *inner]
        return group

    return _regroup(tree, paired, lambda phrase: True)


def unbinarize(tree: Tree) -> Tree:
    """A copy without the nodes that `binarize` added."""
    return _regroup(
        tree,
        lambda phrase, children: children,
        lambda phrase: phrase is tree or not phrase.label.startswith(ADDED),
    )


def _regroup(
    tree: Tree, arrange: Callable[[Tree, list[Tree]], list[Tree]], keep: Callable[[Tree], bool]
) -> Tree:
    """Copy a tree from the words up. A phrase that is not kept leaves its children in place."""
    built: list[Tree] = []
    pending: list[tuple[Tree, int | None]] = [(tree, None)]
    while pending:
        node, first_child = pending.pop()
        if node.word is not None:
            built.append(Tree(node.label, word=node.word))
        elif first_child is None:
            pending.append((node, len(built)))
            pending.extend((child, None) for child in reversed(node.children))
        elif keep(node):
            built[first_child:] = [Tree(node.label, arrange(node, built[first_child:]))]
            built[-1].confidence = node.confidence
    if tree.parent is None:
        built[0]._sentence = tree.sentence  # The words are the same, so their offsets hold.
    return inherit(built[0], tree)
