"""How `parse` writes trees: `render` runs beside the parser, and `lay_out` puts them in order."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from treewright.formats.documents import Document
from treewright.formats.treebank.indented import to_indented
from treewright.formats.treebank.records import tree_fields
from treewright.formats.treebank.typed import to_typed
from treewright.trees import ROOT, Tree

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)


def _json(value: object) -> str:
    text = _ENCODER.encode(value)
    for line_break in "\x85\u2028\u2029":  # Legal in JSON, but `splitlines` would cut the record.
        text = text.replace(line_break, f"\\u{ord(line_break):04x}")
    return text


class OutputFormat(NamedTuple):
    write: Callable[[Tree], str]
    """A tree as text, without the line break that ends it."""
    extension: str
    """For its files in an output folder."""
    one_line: bool = True
    """Otherwise a blank line follows each tree."""


OUTPUT_FORMATS = {
    "penn": OutputFormat(str, ".penn"),
    "pretty": OutputFormat(to_indented, ".mrg", one_line=False),
    "jsonl": OutputFormat(lambda tree: _json(tree_fields(tree)), ".jsonl"),
    "square": OutputFormat(to_typed, ".trees"),
}
EXTENSIONS = {name: row.extension for name, row in OUTPUT_FORMATS.items()}


def render(tree: Tree, format: str, *, confidence: bool = False) -> str:
    """One sentence's result, without the line break that ends it."""
    row = OUTPUT_FORMATS[format]
    if format == "jsonl":  # A record has fields for confidences and alternatives.
        return row.write(tree)

    def write(one: Tree) -> str:
        return row.write(_labelled_with_confidence(one) if confidence else one)

    if tree.score is None:
        return write(tree)
    separator = "\t" if row.one_line else "\n"
    return "".join(f"{t.score:.4f}{separator}{write(t)}\n" for t in (tree, *tree.alternatives))


def _labelled_with_confidence(tree: Tree) -> Tree:
    # Readers take what follows "=" for an index, so these trees still score and search.
    brackets = [
        (node.label + ("" if node.confidence is None else f"={node.confidence:.2f}"), *node.span)
        for node in tree.phrases()
    ]
    return Tree.from_brackets(tree.sentence, tree.tags, brackets)


def lay_out(
    document: Document, rendered: Sequence[str], format: str, before: int | None, last: bool
) -> str:
    """The output for one piece of a document.

    `before` counts the sentences of its earlier pieces, and is None for its first.
    """
    if format == "jsonl" and document.fields is not None:
        records = [_placed(document, *pair) for pair in enumerate(rendered, before or 0)]
        opening = _json(_with_sentences(document.fields))[:-2] if before is None else ""
        joint = ", " if before and records else ""
        return f"{opening}{joint}{', '.join(records)}" + ("]}\n" if last else "")
    if not rendered and document.line is not None and document.fields is None:
        # A line or tree keeps its place even when it is empty.
        blank = document.form in ("lines", "tokens") and format in ("penn", "square")
        rendered = ["" if blank else render(Tree(ROOT), format)]
    return "".join(
        sentence_line(document, number, text, format)
        for number, text in enumerate(rendered, before or 0)
    )


def sentence_line(document: Document, number: int, rendered: str, format: str) -> str:
    if format == "jsonl":
        return f"{_placed(document, number, rendered)}\n"
    return ended(rendered, format)


def ended(rendered: str, format: str) -> str:
    """A rendered tree, with the line break or blank line that parts it from the next."""
    return f"{rendered}\n" if OUTPUT_FORMATS[format].one_line else rendered.rstrip("\n") + "\n\n"


def _placed(document: Document, number: int, fields: str) -> str:
    return f'{{"doc": {_json(document.name)}, "sentence": {number}, {fields[1:]}'


def _with_sentences(fields: dict[str, Any]) -> dict[str, Any]:
    spare = "sentences"
    while spare in fields:
        spare = f"input_{spare}"
    own = {spare if key == "sentences" else key: value for key, value in fields.items()}
    return own | {"sentences": []}
