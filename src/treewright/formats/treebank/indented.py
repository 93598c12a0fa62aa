"""Penn brackets over several lines, for people to read."""

from __future__ import annotations

from treewright.trees import Tree
from treewright.trees.escapes import escape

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
