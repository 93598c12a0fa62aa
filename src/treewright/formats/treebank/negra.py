"""The NEGRA export format, versions 3 and 4 (Brants 1997)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from treewright.errors import InputError
from treewright.formats.treebank.graphs import Graph, Untangler
from treewright.formats.treebank.nesting import BrokenTree, Entry, excerpt
from treewright.trees import NO_TAG
from treewright.trees.crossings import CrossingNode
from treewright.trees.labels import basic_label, escape, unescape

_PHRASE_NODE = re.compile(r"#([5-9]\d\d|[1-9]\d{3,})")
_COMMENT = re.compile(r"(?:^|\s)%%")
_FIRST_PHRASE = 500
_RESERVED = re.compile(rf"\\*(?:{_PHRASE_NODE.pattern}|#[BE]OS|%%.*)")
"""Words that are written after a backslash, or they would be read as something else."""


def read(lines: Iterable[str], source: str, keep_crossings: bool = False) -> Iterator[Entry]:
    untangler = Untangler(keep_crossings)
    graph: Graph | None = None
    passing_until = ""  # The keyword that ends a table, or a sentence that is broken.
    start = 0
    for number, line in enumerate(lines, 1):
        line = _COMMENT.split(line, maxsplit=1)[0].strip()
        keyword = line.split(maxsplit=1)[0] if line else ""
        try:
            if keyword == "#BOS":
                if graph is not None:
                    yield _unfinished(source, start), start
                graph, start, passing_until = Graph(), number, ""
            elif passing_until or not line:
                passing_until = "" if keyword == passing_until else passing_until
            elif graph is not None and keyword == "#EOS":
                finished, graph, number = graph, None, start
                yield untangler.to_tree(finished), start
            elif graph is not None:
                _add_node(graph, line)
            elif keyword == "#BOT":
                passing_until = "#EOT"
            elif keyword != "#FORMAT":
                start = number
                raise BrokenTree(f"{excerpt(line)} is outside any sentence; add the #BOS line")
        except BrokenTree as fault:
            yield InputError.at(source, number, str(fault)), start
            graph, passing_until = None, "" if keyword == "#EOS" else "#EOS"
    if graph is not None:
        yield _unfinished(source, start), start
    untangler.warn(source)


def _unfinished(source: str, line: int) -> InputError:
    return InputError.at(source, line, "the sentence that starts here has no #EOS line; add it")


def _add_node(graph: Graph, line: str) -> None:
    fields = [field.strip() for field in line.split("\t") if field.strip()]
    if len(fields) < 5:
        fields = line.split()
    if len(fields) % 2 == 0:
        del fields[1]  # Version 4's lemma. Secondary edges come in pairs, and are not kept.
    if len(fields) < 5 or not fields[4].isdecimal():
        raise BrokenTree(
            f"cannot read {excerpt(line)}; give a word, its lemma if any, tag, morphology, "
            "edge label and parent's number"
        )
    word, category, _, function, parent = fields[:5]
    if phrase := _PHRASE_NODE.fullmatch(word):
        node = phrase[1]
        graph.add_node(node, category)
    else:
        node = f"word {len(graph.words) + 1}"
        graph.add_node(
            node, category, word.removeprefix("\\") if _RESERVED.fullmatch(word) else word
        )
    graph.add_edge(None if parent == "0" else parent, node, function)


def to_export(root: CrossingNode) -> str:
    """A sentence's lines in version 3, which has no lemmas. `with_number` adds the outer ones."""
    nodes = list(root.nodes())[1:]
    words = sorted((node for node in nodes if node.word), key=lambda node: node.places)
    phrases = [node for node in reversed(nodes) if not node.word]  # Children precede parents.
    numbers = {node: number for number, node in enumerate(phrases, _FIRST_PHRASE)} | {root: 0}
    parents = {child: numbers[node] for node in numbers for child in node.children}
    lines = []
    for node in [*words, *phrases]:
        word = re.sub(r"\s", "_", node.word or "")
        name = "\\" * bool(_RESERVED.fullmatch(word)) + word if word else f"#{numbers[node]}"
        category, edge = _category_and_edge(node.label)
        lines.append(f"{name}\t{category}\t--\t{edge}\t{parents[node]}\n")
    return "".join(lines)


def with_number(lines: str, number: int) -> str:
    return f"#BOS {number}\n{lines}#EOS {number}"


def _category_and_edge(label: str) -> tuple[str, str]:
    """All that follows the category's hyphen is the edge label, so that reading restores it."""
    label = escape(label) or NO_TAG
    category = basic_label(label, "-")
    edge = label.removeprefix(f"{category}-")
    if edge == label or not edge.strip("-"):
        category, edge = label, "--"
    return category if category.startswith("-") else unescape(category), edge  # As in `$(`.
