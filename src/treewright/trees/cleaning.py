"""The standard preprocessing of treebank trees: no traces, no function tags, one wrapper."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from treewright.trees.tree import MISSING, ROOT, Tree

TRACE_TAG = "-NONE-"
WRAPPERS = frozenset({ROOT, "TOP", "VROOT", "S1", ""})
"""The names that treebanks and parsers give to the bracket around a whole tree."""

_ESCAPE = re.compile(r"-[LR]RB-")
_VLSP_TRACE = re.compile(r"\*[ETO]\*(-\d+)?")


@lru_cache(maxsize=1 << 14)
def basic_label(label: str, separators: str = "-=") -> str:
    """A label without function tags, indices or `##features##`: NP for `NP-SBJ=2`.

    `-LRB-` and its kin stay whole, and the result is never emptied.
    """
    label = _without_features(label)
    if label.startswith("-") and label.endswith("-"):
        return label
    masked = _ESCAPE.sub("\0" * 5, label)  # German's tag `$(` is written `$-LRB-`.
    cut = next((i for i, mark in enumerate(masked) if i and mark in separators), len(label))
    return "PRT" if label[:cut] == "PRT|ADVP" else label[:cut]


def is_trace(tag: str, word: str) -> bool:
    """Whether a tagged word is an empty element, in the Penn or the Vietnamese style."""
    return tag == TRACE_TAG or (word[0] == "*" and _VLSP_TRACE.fullmatch(word) is not None)


def under_root(tree: Tree) -> Tree:
    """The tree with its wrapper named ROOT, or with one added."""
    if tree.word is not None or tree.label not in WRAPPERS:
        return Tree(ROOT, [tree])
    return tree if tree.label == ROOT else Tree(ROOT, tree.children)


def rewrite(tree: Tree, relabel: Callable[[str], str], *, keep_traces: bool = False) -> Tree:
    """A copy under ROOT with new labels and tags, and without the phrases left empty."""
    top = tree.children if tree.word is None and tree.label in WRAPPERS else (tree,)
    pending: list[Tree | str] = list(top[::-1])  # A string closes the phrase of that label.
    kept: list[Tree] = []
    outer: list[list[Tree]] = []
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            children, kept = kept, outer.pop()
            if children:
                kept.append(Tree(node, children))
        elif node.word is None:
            outer.append(kept)
            kept = []
            pending.append(node.label if node.label is MISSING else relabel(node.label))
            pending.extend(node.children[::-1])
        elif keep_traces or not is_trace(node.label, node.word):
            tag = node.label if node.label is MISSING else relabel(node.label)
            kept.append(Tree(tag, word=node.word))
    return Tree(ROOT, kept)


def preprocess(tree: Tree, *, keep_function_tags: bool = False, separators: str = "-=") -> Tree:
    """A copy under ROOT without traces, emptied phrases, function tags and indices.

    With `keep_function_tags`, labels lose only their indices: `NP-SBJ-1` becomes `NP-SBJ`.
    A tree that holds only traces comes back empty.
    """
    if keep_function_tags:
        return rewrite(tree, _without_indices)
    return rewrite(tree, lambda label: basic_label(label, separators))


@lru_cache(maxsize=1 << 14)
def _without_indices(label: str) -> str:
    return re.sub(r"(?<=.)[-=]\d+(?=$|[-=])", "", _without_features(label))


def _without_features(label: str) -> str:
    start, end = label.find("##", 1), label.rfind("##")
    return label[:start] + label[end + 2 :] if 0 < start < end - 1 else label
