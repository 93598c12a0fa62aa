"""Splitting a sentence into clauses that do not overlap."""

from __future__ import annotations

from treewright.tools.edit.removing import Removal, is_punctuation
from treewright.trees import Tree
from treewright.trees.cleaning import basic_label, is_trace

_SENTENCE_LABELS = frozenset({"ROOT", "S", "SBAR", "SBARQ", "SINV", "SQ"})


def clauses(tree: Tree) -> list[Tree]:
    found = []
    for leaves in _words_by_clause(tree):
        if all(is_punctuation(leaf) or is_trace(leaf.label, leaf.word or "") for leaf in leaves):
            continue
        top, own = leaves[0], set(map(id, leaves))
        while top.parent is not None and top is not tree:
            if top.word is None and top.span[1] >= leaves[-1].span[1] and _is_sentence(top):
                break
            top = top.parent
        removal = Removal(top, (leaf for leaf in top.leaves() if id(leaf) not in own))
        removal.drop_stranded_punctuation()
        found.append(removal.rest())
    return sorted(found, key=lambda clause: clause.char_span)


def _is_sentence(node: Tree) -> bool:
    return basic_label(node.label) in _SENTENCE_LABELS


def _words_by_clause(tree: Tree) -> list[list[Tree]]:
    """Each word goes to the nearest clause above it, or else to the tree itself.

    A node that only wraps or joins clauses, as in "because it rained" or "we ran and they hid",
    is no clause. It hands its own words to the next clause in it, and its punctuation to the one
    before.
    """
    finite = set(map(id, tree.search("{clause}")))
    # For a clause, itself; for a node that wraps clauses, the first and the last in it.
    ends = {clause: (clause, clause) for clause in finite}
    for node in reversed(list(tree.nodes())):
        inner = [ends[id(child)] for child in node.children if id(child) in ends]
        has_verb = any(basic_label(child.label) == "VP" for child in node.children)
        if inner and id(node) not in finite and _is_sentence(node) and not has_verb:
            ends[id(node)] = inner[0][0], inner[-1][1]

    words: dict[int, list[Tree]] = {}
    stack = [(tree, id(tree))]
    while stack:
        node, owner = stack.pop()
        owner = id(node) if id(node) in finite else owner
        if node.word is not None:
            words.setdefault(owner, []).append(node)
        wraps = id(node) in ends and id(node) not in finite
        owners = _shared_out(node, ends) if wraps else [owner] * len(node.children)
        stack += reversed(list(zip(node.children, owners, strict=True)))
    return list(words.values())


def _shared_out(wrapper: Tree, ends: dict[int, tuple[int, int]]) -> list[int]:
    """The clause that each child of a wrapper belongs to."""
    inner = [ends[id(child)] for child in wrapper.children if id(child) in ends]
    owners, passed, trailing = [], 0, False
    for child in wrapper.children:
        passed += id(child) in ends
        trailing = id(child) in ends or (trailing and is_punctuation(child) and child.label != "``")
        owners.append(
            inner[passed - 1][1] if trailing or passed == len(inner) else inner[passed][0]
        )
    return owners
