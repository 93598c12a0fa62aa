"""Telling a missing tag or label from a real X.

Both print as X, which is also a label of the Penn Treebank and a tag of Universal Dependencies.
"""

from __future__ import annotations

from collections.abc import Callable

from treewright.trees.tree import MISSING, NO_TAG, Tree


def missing_in(tree: Tree) -> Callable[[str], bool]:
    """A test of whether one of this tree's tags or labels is missing.

    It is if the reader found none. Printing loses that knowledge, so in a sentence where most
    words are tagged X, every X counts as missing.
    """
    tags = tree.root.tags
    untagged = 2 * tags.count(NO_TAG) > len(tags)
    return lambda label: label is MISSING or (untagged and label == NO_TAG)


def known_tags(tree: Tree) -> list[str | None]:
    """`tree.tags`, with None for each missing one."""
    is_missing = missing_in(tree)
    return [None if is_missing(tag) else tag for tag in tree.tags]


def known_brackets(tree: Tree) -> list[tuple[str | None, int, int]]:
    """`tree.brackets()`, with None for each missing label."""
    is_missing = missing_in(tree)
    return [(None if is_missing(b.label) else b.label, b.start, b.end) for b in tree.brackets()]
