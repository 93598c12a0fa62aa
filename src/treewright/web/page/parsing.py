"""Giving entries their trees: the parser's own, and its guess at function tags and traces."""

from __future__ import annotations

from collections.abc import Sequence

from treewright.parsers.engine import Engine
from treewright.runtime.model import Request
from treewright.trees import Sentence, Tree
from treewright.web.page.correction import Draft
from treewright.web.page.entries import Analysis, Entry
from treewright.web.service import SENTENCE_WORDS


def parse_words(engine: Engine, sentences: Sequence[Sequence[str]]) -> list[Tree]:
    request = Request(confidence="confidence" in engine.model.abilities)
    return engine.parse_chunk([Sentence.from_words(words) for words in sentences], request)


def too_long(entry: Entry) -> Entry | None:
    """The entry without a tree, if it is over the limit."""
    if len(entry.words) <= SENTENCE_WORDS:
        return None
    cause = f"this sentence has {len(entry.words):,} tokens, and the limit is {SENTENCE_WORDS}"
    problem = f"{cause}; select a word and split it there"
    return entry.changed(analysis=None, guess=None, problem=problem, edited=False, own=False)


def with_draft(entry: Entry, draft: Draft) -> Entry:
    return entry.changed(analysis=Analysis.of(draft), guess=None, problem=None)


def with_guesses(engine: Engine, entries: Sequence[Entry]) -> list[Entry]:
    """A treebank's trees get none, nor do those whose annotation a person has taken over."""
    scheme = engine.manifest.conventions.scheme
    trees = {
        place: entry.draft(scheme).tree
        for place, entry in enumerate(entries)
        if entry.analysis and entry.source is None and not entry.own
    }
    engine.annotate(list(trees.values()), engine.all_annotation())
    found = list(entries)
    for place, tree in trees.items():
        guess, analysis = str(tree), entries[place].analysis
        found[place] = entries[place].changed(
            guess=guess if analysis and guess != analysis.tree else None
        )
    return found
