"""What counts as a word, and each one's scores of shape: depth, Yngve's and Frazier's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from treewright.trees import Tree

_SPOKEN_SIGNS = {"%", "&"}
_BRACKETS = {"-LSB-", "-RSB-", "-LCB-", "-RCB-"}
_HYPHENS = {"-", "\N{HYPHEN}", "\N{NON-BREAKING HYPHEN}"}

Frazier = Literal["standard", "roark"]
"""With "roark", a sentence node directly under another takes its first word's score back to 0."""


class WordScores(NamedTuple):
    depth: int
    """The phrases above the word."""
    yngve: int
    """The right sisters of the word and of those phrases: what is promised but still unsaid."""
    frazier: float
    """The phrases that begin at the word, with a sentence node worth 1.5."""


def word_scores(
    tree: Tree, words: Iterable[Tree], variant: Frazier = "standard"
) -> list[WordScores]:
    """The scores of these leaves of a tree under ROOT, as if it had no others."""
    kept = {id(word) for word in words}
    for node in reversed(list(tree.nodes())):
        if id(node) in kept:
            kept.add(id(node.parent))
    found, clauses = [], tree.scheme.clauses
    stack = [(tree, WordScores(0, 0, 0.0))]
    while stack:
        node, scores = stack.pop()
        if node.word is not None:
            found.append(scores)
            continue
        depth, yngve, frazier = scores
        if node is not tree:
            depth += 1
            if node.label not in clauses:
                frazier += 1
            elif variant == "roark" and node.parent and node.parent.label in clauses:
                frazier = 0.0
            else:
                frazier += 1.5
        children = [child for child in node.children if id(child) in kept]
        for waiting, child in enumerate(reversed(children)):
            begun = frazier if child is children[0] else 0.0
            stack.append((child, WordScores(depth, yngve + waiting, begun)))
    return found


def word_leaves(tree: Tree) -> list[Tree]:
    """A leaf for each word: no punctuation, and only the first part of `well-known`."""
    leaves = tree.leaves()
    sentence = tree.sentence
    spacing_is_known = sentence.text != " ".join(sentence.words)

    def joins(index: int) -> bool:
        if index < 1 or leaves[index].word not in _HYPHENS or not _is_word(leaves[index - 1]):
            return False
        if spacing_is_known:
            gap = sentence.gap_before(index + 1)
            # A compound may be broken at a line's end, but "pre- and post-war" is no compound.
            wraps = ("\n" in gap or "\r" in gap) and leaves[index + 1].word not in ("and", "or")
            return not sentence.gap_before(index) and (wraps or not gap)
        return leaves[index].label == "HYPH"

    return [leaf for index, leaf in enumerate(leaves) if _is_word(leaf) and not joins(index - 1)]


def _is_word(leaf: Tree) -> bool:
    word = leaf.word or ""
    return word in _SPOKEN_SIGNS or (word not in _BRACKETS and any(map(str.isalnum, word)))
