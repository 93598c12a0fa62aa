"""The NEGRA export format, versions 3 and 4 (Brants 1997)."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator

from treewright.errors import InputError
from treewright.formats.treebank.graphs import Graph, Untangler
from treewright.formats.treebank.nesting import BrokenTree, Entry, excerpt
from treewright.formats.treebank.notes import SECONDARY_EDGES, NodeNotes, Notes
from treewright.trees import NO_TAG
from treewright.trees.crossings import CrossingNode
from treewright.trees.labels import basic_label, escape, unescape

_PHRASE_NODE = re.compile(r"#([5-9]\d\d|[1-9]\d{3,})")
_COMMENT = re.compile(r"(?:^|\s)%%")
_FIRST_PHRASE = 500
_RESERVED = re.compile(rf"\\*(?:{_PHRASE_NODE.pattern}|#[BE]OS|%%.*)")
"""Words that are written after a backslash, or they would be read as something else."""


def read(
    lines: Iterable[str],
    source: str,
    keep_crossings: bool = False,
    notes: deque[Notes] | None = None,
) -> Iterator[Entry]:
    """`notes` gets those of each tree, and then those after the last."""
    untangler, noted = Untangler(keep_crossings), Notes()
    notes = deque(maxlen=0) if notes is None else notes
    graph: Graph | None = None
    passing_until = ""  # The keyword that ends a table, or a sentence that is broken.
    start = 0
    for number, written in enumerate(lines, 1):
        line, comment, *_ = *map(str.strip, _COMMENT.split(written, maxsplit=1)), ""
        keyword = line.split(maxsplit=1)[0] if line else ""
        if keyword != "#BOS" and (passing_until == "#EOT" or (keyword == "#BOT" and not graph)):
            noted.tables.append(written.rstrip())
        elif comment and (graph is None or keyword in ("", "#BOS", "#EOS")):
            noted.comments.append(comment)
        try:
            if keyword == "#BOS":
                if graph is not None:
                    yield _unfinished(source, start), start
                graph, start, passing_until = Graph(notes=noted), number, ""
                noted.id, noted.origin, *_ = *line.split(maxsplit=2)[1:], "", ""
                noted.nodes.clear()  # Those of a broken sentence.
            elif passing_until or not line:
                passing_until = "" if keyword == passing_until else passing_until
            elif graph is not None and keyword == "#EOS":
                finished, graph, number = graph, None, start
                tree = untangler.to_tree(finished)
                notes.append(noted)
                noted = Notes()
                yield tree, start
            elif graph is not None:
                _add_node(graph, line, comment)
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
    notes.append(Notes(comments=noted.comments, tables=noted.tables))
    untangler.warn(source)


def _unfinished(source: str, line: int) -> InputError:
    return InputError.at(source, line, "the sentence that starts here has no #EOS line; add it")


def _add_node(graph: Graph, line: str, comment: str) -> None:
    fields = [field.strip() for field in line.split("\t") if field.strip()]
    if len(fields) < 5:
        fields = line.split()
    # Secondary edges come in pairs, so an even number has version 4's lemma.
    lemma = fields.pop(1) if len(fields) % 2 == 0 else None
    if len(fields) < 5 or not fields[4].isdecimal():
        raise BrokenTree(
            f"cannot read {excerpt(line)}; give a word, its lemma if any, tag, morphology, "
            "edge label and parent's number"
        )
    word, category, morphology, function, parent = fields[:5]
    if phrase := _PHRASE_NODE.fullmatch(word):
        node = phrase[1]
        graph.add_node(node, category)
    else:
        node = f"word {len(graph.words) + 1}"
        graph.add_node(
            node, category, word.removeprefix("\\") if _RESERVED.fullmatch(word) else word
        )
    graph.add_edge(None if parent == "0" else parent, node, function)
    graph.describe(node, lemma, morphology)
    noted = graph.notes.nodes[node]
    noted.comment, noted.secondary_edges = (
        comment,
        list(zip(fields[5::2], fields[6::2], strict=True)),
    )


def to_export(root: CrossingNode, notes: Notes | None = None) -> str:
    """A sentence's lines, in version 4 if it has lemmas. `with_number` adds the outer ones."""
    notes = notes or Notes()
    nodes = list(root.nodes())[1:]
    words = sorted((node for node in nodes if node.word), key=lambda node: node.places)
    phrases = [node for node in reversed(nodes) if not node.word]  # Children precede parents.
    numbers = {node: number for number, node in enumerate(phrases, _FIRST_PHRASE)} | {root: 0}
    parents = {child: node for node in numbers for child in node.children}
    names = _names_in(notes, words, parents)
    targets = {name: numbers[node] for node, name in names.items() if node in numbers} | {"0": 0}
    lines = []
    for node in [*words, *phrases]:
        noted = notes.nodes.get(names.get(node, "")) or NodeNotes()
        word = _field(node.word or "")
        name = "\\" * bool(_RESERVED.fullmatch(word)) + word if word else f"#{numbers[node]}"
        category, edge = _category_and_edge(node.label)
        fields = [name, *[_noted_field(noted.lemma)] * notes.has_lemmas, category]
        fields += [_noted_field(noted.morphology), edge, str(numbers[parents[node]])]
        for label, parent in noted.secondary_edges:
            if parent in targets:
                fields += [_noted_field(label), str(targets[parent])]
            else:  # NEGRA's lead only to phrases.
                notes.others.add(f"some {SECONDARY_EDGES}")
        lines.append("\t".join(fields + [f"%% {noted.comment}"] * bool(noted.comment)) + "\n")
    return "".join(lines)


def _field(text: str) -> str:
    return re.sub(r"\s", "_", text)


def _noted_field(text: str) -> str:
    return "\\" * text.startswith("%%") + _field(text) or "--"


def _names_in(
    notes: Notes, words: list[CrossingNode], parents: dict[CrossingNode, CrossingNode]
) -> dict[CrossingNode, str]:
    """What each node was called in its file. Empty elements may have gone since."""
    names: dict[CrossingNode, str] = {}
    originals = iter(notes.words.items())
    for node in words:
        name = next((name for name, word in originals if word == node.word), None)
        while name is not None and node not in names and node in parents:
            names[node] = name
            node, name = parents[node], notes.parents.get(name)
    return names


def with_number(lines: str, number: int) -> str:
    return f"#BOS {number}\n{lines}#EOS {number}"


class ExportWriter:
    """Writes the sentences of one file with their notes. Each keeps its number, if that is free."""

    def __init__(self) -> None:
        self._taken: set[int] = set()
        self._highest, self._has_lemmas = 0, False

    def before(self, notes: Notes) -> str:
        version = ["#FORMAT 4"] * (notes.has_lemmas and not self._has_lemmas)
        notes.has_lemmas = self._has_lemmas = self._has_lemmas or notes.has_lemmas
        comments = (f"%% {comment}" for comment in notes.comments)
        return "".join(f"{line}\n" for line in [*version, *notes.tables, *comments])

    def sentence(self, root: CrossingNode, notes: Notes) -> str:
        is_kept = re.fullmatch("0|[1-9][0-9]{0,17}", notes.id) and int(notes.id) not in self._taken
        number = int(notes.id) if is_kept else self._highest + 1
        self._taken.add(number)
        self._highest = max(self._highest, number)
        comment = f"%% {notes.id}" if notes.id and not is_kept else ""
        opening = " ".join(filter(None, [f"#BOS {number}", notes.origin, comment]))
        return f"{self.before(notes)}{opening}\n{to_export(root, notes)}#EOS {number}"


def _category_and_edge(label: str) -> tuple[str, str]:
    """All that follows the category's hyphen is the edge label, so that reading restores it."""
    label = escape(label) or NO_TAG
    category = basic_label(label, "-")
    edge = label.removeprefix(f"{category}-")
    if edge == label or not edge.strip("-"):
        category, edge = label, "--"
    return category if category.startswith("-") else unescape(category), edge  # As in `$(`.
