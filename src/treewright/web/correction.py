"""Correcting a tree: a person's edit, and the parse that redoes the rest around their edits."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from treewright.errors import InputError
from treewright.parsers.engine import Engine
from treewright.runtime.model import Request
from treewright.trees import NO_TAG, ROOT, Bracket, Sentence, Tree
from treewright.trees.cleaning import basic_label
from treewright.trees.constraints import required_brackets

Span = tuple[int, int]
NodeAction = Literal["relabel", "wrap", "remove"]

_CANDIDATES = 10
"""The decoder cannot forbid a phrase, so a parse without it is sought among this many."""


@dataclass(frozen=True)
class Draft:
    """A tree, and what a person has decided about it so far."""

    tree: Tree
    required: tuple[Bracket, ...] = ()
    """Phrases that must stay, outer before inner on one span. An empty label accepts any."""
    closed: frozenset[Span] = frozenset()
    """Spans that hold the required phrases and no others, which may mean none."""


def make_phrase(draft: Draft, start: int, end: int, label: str = "") -> Draft:
    """Make these words a phrase. Whatever crosses it goes, earlier decisions included."""
    span = start, end
    if not 0 <= start < end <= len(draft.tree.sentence.words):
        raise InputError(f"the words from {start} to {end} are not in the sentence; select again")
    brackets = [b for b in draft.tree.brackets() if not _cross(b, span)]
    required = [b for b in draft.required if not _cross(b, span)]
    if not _has(brackets, span, label):
        brackets = _with_labels(brackets, span, [label or NO_TAG])
    if not _has(required, span, label):
        required = _with_labels(required, span, [label])
    return Draft(_rebuilt(draft.tree, brackets), tuple(required), draft.closed - {span})


def edit_node(draft: Draft, number: int, action: NodeAction, label: str = "") -> Draft:
    """Relabel a node, put a phrase over it, or remove it. `number` is its place in `nodes()`."""
    tree, nodes = draft.tree, list(draft.tree.nodes())
    if not 0 < number < len(nodes):
        raise InputError(f"{ROOT} cannot be changed; select a phrase or a tag under it")
    node = nodes[number]
    if action != "remove" and not label:
        raise InputError("type the label first")
    if node.word is not None and action == "remove":
        raise InputError("a word cannot be removed from its tree; edit the text")
    if node.word is not None and action == "relabel":
        tags = [label if leaf is node else leaf.label for leaf in tree.leaves()]
        return dataclasses.replace(draft, tree=_rebuilt(tree, tree.brackets(), tags))
    edited = {"relabel": [label], "wrap": [label, node.label], "remove": []}[action]
    if node.word is not None:
        edited = [label]
    labels: list[str] = []  # Of all the phrases over these words, which are now settled.
    for other in nodes[1:]:
        if other is node:
            labels += edited
        elif other.children and other.span == node.span:
            labels.append(other.label)
    return Draft(
        _rebuilt(tree, _with_labels(tree.brackets(), node.span, labels)),
        tuple(_with_labels(draft.required, node.span, labels)),
        draft.closed | {node.span},
    )


def reparse(engine: Engine, draft: Draft) -> Draft:
    """The parser's best tree that keeps every decision."""
    return readings(engine, draft, 1)[0]


def readings(engine: Engine, draft: Draft, count: int) -> list[Draft]:
    """Up to `count` trees that keep every decision and the draft's tags, best first."""
    known, separators = engine.model.phrase_labels, engine.manifest.conventions.scheme.separators
    words = draft.tree.words
    constraints = [
        (start, end, _nearest_label(label, known, separators))
        for label, start, end in draft.required
    ]
    if constraints:
        engine.require("constraints")
    sentence = dataclasses.replace(
        Sentence.from_words(words),
        constraints=required_brackets(constraints, len(words), known, "the sentence"),
    )
    request = Request(
        confidence="confidence" in engine.model.abilities,
        k_best=max(count, _CANDIDATES) if draft.closed else count,
    )
    engine.check(request)
    (best,) = engine.parse_chunk([sentence], request)

    # A label that the model lacks was asked for by a stand-in, and is put back afterwards.
    foreign = {b[1:] for b in draft.required if b.label and b.label not in known}
    settled = {span: _labels(draft.required, span) for span in draft.closed | foreign}

    def has_unwanted_phrase(tree: Tree) -> bool:
        brackets = tree.brackets()
        return any(len(_labels(brackets, span)) > len(settled[span]) for span in draft.closed)

    trees = []
    for tree in sorted([best, *best.alternatives], key=has_unwanted_phrase):
        brackets = tree.brackets()
        for span, labels in settled.items():
            brackets = _with_labels(brackets, span, labels)
        trees.append(_rebuilt(tree, brackets, draft.tree.tags))
    return [dataclasses.replace(draft, tree=tree) for tree in dict.fromkeys(trees)][:count]


def _nearest_label(label: str, known: Collection[str], separators: str) -> str | None:
    """The label if the model has it, or else its category, or else None for any."""
    return next((each for each in (label, basic_label(label, separators)) if each in known), None)


def _cross(bracket: Bracket, span: Span) -> bool:
    (start, end), (other_start, other_end) = sorted([bracket[1:], span])
    return start < other_start < end < other_end


def _labels(brackets: Iterable[Bracket], span: Span) -> list[str]:
    return [bracket.label for bracket in brackets if bracket[1:] == span]


def _has(brackets: Iterable[Bracket], span: Span, label: str) -> bool:
    labels = _labels(brackets, span)
    return label in labels if label else bool(labels)


def _with_labels(brackets: Iterable[Bracket], span: Span, labels: Iterable[str]) -> list[Bracket]:
    """The brackets, with these labels in place of those on one span."""
    return [b for b in brackets if b[1:] != span] + [Bracket(label, *span) for label in labels]


def _rebuilt(tree: Tree, brackets: Iterable[Bracket], tags: list[str] | None = None) -> Tree:
    """The tree's words under other brackets. Phrases that stay keep their confidence."""
    confidences = {(phrase.label, phrase.span): phrase.confidence for phrase in tree.phrases()}
    rebuilt = Tree.from_brackets(tree.sentence, tags or tree.tags, brackets)
    for phrase in rebuilt.phrases():
        phrase.confidence = confidences.get((phrase.label, phrase.span))
    return rebuilt
