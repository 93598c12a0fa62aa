"""Trees as CorpusSearch expects them. `dialects` reads them."""

from __future__ import annotations

from treewright.formats.treebank.dialects import looks_empty
from treewright.formats.treebank.indented import to_indented
from treewright.trees import Tree
from treewright.trees.cleaning import under_root
from treewright.trees.empties import TRACE_TAG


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


def with_id(text: str, number: int) -> str:
    return f"( {text}\n  (ID {number}))"
