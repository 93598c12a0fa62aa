"""Whether a pattern needs function tags or traces, and whether a tree has them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from treewright.trees import Tree
from treewright.trees.cleaning import rewrite
from treewright.trees.conventions import Scheme
from treewright.trees.empties import TRACE_TAG, is_trace
from treewright.trees.labels import split_label

FUNCTION_TAGS, TRACES = "function_tags", "traces"
"""As a parser's keywords and abilities are named."""

_EMPTY_ELEMENT = re.compile(r"\*[^*\s]+\*(-\d+)?|\*-\d+")
_TRACE_IN_EXPRESSION = re.compile(r"NONE|\\\*(?:[A-Z-]|\\\?|[a-z]+\\\*)")
_TAG_IN_EXPRESSION = re.compile(r"-(?:\((?:\?:)?)?(?!NONE|[LR][RSC]B)[A-Z]{2}")
_PENN_TAG = re.compile(r"(?<![A-Z])(?:SBJ|PRD|TMP|LOC|DIR|MNR|LGS|TPC|CLR|DTV|BNF|VOC)(?![A-Z])")


def needs_of(literals: Iterable[str], expressions: Iterable[str], scheme: Scheme) -> Iterator[str]:
    """What these labels and regular expressions of a pattern speak of."""
    for literal in literals:
        label = split_label(literal, scheme.separators)
        if literal == TRACE_TAG or _EMPTY_ELEMENT.fullmatch(literal):
            yield TRACES
        elif _is_category(label.category, scheme) and not _is_listed(literal, scheme):
            yield from [FUNCTION_TAGS] * "".join(label.functions).isupper()
            yield from [TRACES] * (label.reference_index is not None)
    for expression in expressions:
        if _TRACE_IN_EXPRESSION.search(expression):
            yield TRACES
        if _TAG_IN_EXPRESSION.search(expression) or _PENN_TAG.search(expression):
            yield FUNCTION_TAGS


def _is_listed(label: str, scheme: Scheme) -> bool:
    return label in scheme.phrases or label in scheme.tags


def _is_category(text: str, scheme: Scheme) -> bool:
    """Rather than the start of a word such as COVID-19."""
    return _is_listed(text, scheme) if scheme.phrases else text.isupper()


def annotation_of(tree: Tree) -> Iterator[str]:
    separators = tree.scheme.separators
    for node in tree.nodes():
        if node.word is not None and is_trace(node.label, node.word):
            yield TRACES
        elif split_label(node.label, separators).functions:
            yield FUNCTION_TAGS


def without_annotation(tree: Tree, unwanted: frozenset[str]) -> Tree:
    """The tree as the parser would have given it, had it not been asked for these."""

    def relabel(label: str) -> str:
        parts = split_label(label, tree.scheme.separators)
        kept = parts.category if FUNCTION_TAGS in unwanted else parts.with_functions
        has_index = parts.reference_index is not None and TRACES not in unwanted
        return kept + parts.features + f"-{parts.reference_index}" * has_index

    return rewrite(tree, relabel, keep_traces=TRACES not in unwanted) if unwanted else tree
