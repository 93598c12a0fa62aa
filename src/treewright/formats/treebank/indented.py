"""Brackets over several lines: for people to read, and as CorpusSearch expects them."""

from __future__ import annotations

from collections.abc import Callable

from treewright.formats.treebank import nesting
from treewright.formats.treebank.brackets import split_label
from treewright.formats.treebank.dialects import is_corpussearch_note, looks_empty
from treewright.trees import Tree
from treewright.trees.cleaning import under_root
from treewright.trees.empties import TRACE_TAG, is_trace
from treewright.trees.labels import escape

_DEEPEST_INDENT = 40


def to_indented(tree: Tree) -> str:
    """A line for each phrase, with the words that open it."""
    parts: list[str] = []
    stack: list[tuple[Tree, str, int] | None] = [(tree, "", 1)]
    while stack:
        entry = stack.pop()
        if entry is None:
            parts.append(")")
            continue
        node, gap, depth = entry
        if not node.children:
            parts.append(f"{gap}{node}")
            continue
        parts.append(f"{gap}({escape(node.label)}")
        indent = "\n" + "  " * min(depth, _DEEPEST_INDENT)
        children, inline = [], True
        for child in node.children:
            inline = inline and not child.children
            children.append((child, " " if inline else indent, depth + 1))
        stack += [None, *reversed(children)]
    return "".join(parts)


def to_psd(tree: Tree) -> str:
    """Indented, with `(NP *T*-1)` for `(NP (-NONE- *T*-1))`. `with_id` adds the wrapper."""
    built: list[Tree] = []
    for node in reversed(list(tree.nodes())):
        children, word = [built.pop() for _ in node.children], node.word
        if word and node.label != TRACE_TAG and looks_empty(node.label, word.lstrip("\\")):
            word = f"\\{word}"  # A real asterisk or zero.
        elif len(children) == 1 and children[0].label == TRACE_TAG and node is not tree:
            element = children[0].word or ""
            children, word = ([], element) if looks_empty(node.label, element) else (children, None)
        built.append(Tree(node.label, children, word=word))
    return "\n".join(map(to_indented, under_root(built[0]).children)).replace("\n", "\n  ")


def with_id(text: str, name: int | str) -> str:
    return f"( {text}\n  (ID {escape(str(name))}))"


class _Spelt(Tree):
    """A word's bracket or a note, which is printed as it was written."""

    __slots__ = ()

    def __init__(self, items: list[nesting.Item]) -> None:
        super().__init__("", word=f"({' '.join(map(_spelling, items))})")

    def __str__(self) -> str:
        return self.word or ""


def _spelling(item: nesting.Item) -> str:
    return item if isinstance(item, str) else to_indented(item)


def stripped_psd(text: str, relabel: Callable[[str], str], *, strip_traces: bool) -> str:
    """CorpusSearch's own brackets with new labels. Notes, lemmas and spellings stay."""

    def close(items: list[nesting.Item], outermost: bool) -> Tree | None:
        label, contents = split_label(items)
        if is_corpussearch_note(label, contents):
            return _Spelt(items)
        if words := [item for item in contents if isinstance(item, str)]:
            if strip_traces and (is_trace(label, words[0]) or looks_empty(label, words[0])):
                return None
            return _Spelt([relabel(label), *contents])
        children = [item for item in contents if isinstance(item, Tree)]
        return Tree(label and relabel(label), children) if children or outermost else None

    trees = nesting.fold_trees(text, nesting.ROUND, close)
    return "\n\n".join(to_indented(tree).replace("(\n  (", "( (", 1) for tree in trees)
