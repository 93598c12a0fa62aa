"""Between trees and the numbered spans that transitions build."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from treewright.parsers.transition.state import HIDDEN_LABEL, ROOT_LABEL, LabelledSpan
from treewright.trees import ROOT, Sentence, Tree
from treewright.trees.unbuilt import Parts


def tree_spans(
    brackets: Sequence[tuple[str, int, int]], words: int, ids: Mapping[str, int]
) -> list[LabelledSpan]:
    """A tree's spans, outer before inner, under a root with exactly one phrase as its child."""
    # A ROOT further down would end the parse early.
    spans = [(ids[label], start, end) for label, start, end in brackets if label != ROOT]
    hidden = [] if spans and spans[0][1:] == (0, words) else [(HIDDEN_LABEL, 0, words)]
    return [(ROOT_LABEL, 0, words), *hidden, *spans]


def named(spans: Iterable[LabelledSpan], labels: Sequence[str]) -> list[tuple[str, int, int]]:
    return [(labels[label], start, end) for label, start, end in spans]


def tree_parts(
    sentence: Sentence,
    tags: Sequence[str],
    spans: Iterable[LabelledSpan],
    labels: Sequence[str],
    confidences: Mapping[LabelledSpan, float] | None = None,
) -> Parts:
    """What makes the tree of some spans, outer before inner."""
    shown = [span for span in spans if span[0] > HIDDEN_LABEL]
    known = None if confidences is None else [confidences[span] for span in shown]
    return Parts(sentence, tags, named(shown, labels), known)


def build_tree(
    sentence: Sentence, tags: Sequence[str], spans: Iterable[LabelledSpan], labels: Sequence[str]
) -> Tree:
    return tree_parts(sentence, tags, spans, labels).tree()
