"""Rewriting a treebank of any format in one of the output formats."""

from __future__ import annotations

from treewright.errors import UsageError
from treewright.files import PathLike, open_output
from treewright.formats.names import check_name
from treewright.formats.outputs import OUTPUT_FORMATS, ended, format_named_by, render
from treewright.formats.sources import Paths, expand
from treewright.formats.treebank import OnError, read_trees
from treewright.progress import progress_bar
from treewright.trees import ROOT, Tree
from treewright.trees.cleaning import basic_label, rewrite
from treewright.trees.crossings import crossed, crossing_marks
from treewright.trees.labels import escape

WRITTEN = tuple(name for name in OUTPUT_FORMATS if name != "jsonl")
"""JSONL places each sentence in a document, and a treebank has none."""


def convert(
    paths: Paths,
    output: PathLike | None = None,
    *,
    input_format: str | None = None,
    output_format: str | None = None,
    strip_traces: bool = False,
    strip_function_tags: bool = False,
    separators: str = "-=",
    root: str = ROOT,
    encoding: str = "utf-8",
    on_error: OnError = "stop",
    keep_crossings: bool = False,
) -> int:
    """Write the trees of `paths` to `output`, or to standard output. Returns how many.

    `strip_function_tags` cuts each label at the first of `separators`. `root` names the wrapper;
    an empty name leaves it unlabelled. A tree that ends up empty keeps its line. The format is
    "penn", unless the extension of `output` names another. Crossing branches are kept if the format
    can show them, and with `keep_crossings` as traces.
    """
    output_format = output_format or format_named_by(output) or "penn"
    if output_format not in WRITTEN:
        raise UsageError(
            f"unknown output_format {output_format!r}; choose from {', '.join(WRITTEN)}"
        )
    if escape(root) != root:
        raise UsageError(f"the root's name cannot hold spaces or round brackets, as {root!r} does")

    row = OUTPUT_FORMATS[output_format]

    def relabel(label: str) -> str:
        if not strip_function_tags:
            return label
        has_traces = keep_crossings and not (strip_traces or row.may_cross)
        return basic_label(label, separators) + (crossing_marks(label) if has_traces else "")

    def written(tree: Tree) -> str:
        if row.may_cross:
            top = crossed(tree, keep_empties=not strip_traces)
            for node in top.nodes():
                node.label = relabel(node.label)
            return row.write(top)
        if strip_traces or strip_function_tags:
            tree = rewrite(tree, relabel, keep_traces=not strip_traces)
        return render(tree, output_format)

    check_name(output, row.content)
    sources = expand(paths)
    trees = read_trees(
        sources,
        encoding=encoding,
        format=input_format,
        on_error=on_error,
        keep_crossings=keep_crossings or row.may_cross,
    )
    count = 0
    with open_output(output, sources) as stream:
        for tree in progress_bar(trees, unit=" trees") if output else trees:
            count += 1
            text = row.number(written(tree), count) if row.number else written(tree)
            if text.startswith(f"({ROOT}"):
                text = f"({root}{text.removeprefix(f'({ROOT}')}"
            stream.write(ended(text, output_format))
    return count
