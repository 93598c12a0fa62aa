"""Which built-in language and scheme a treebank has, from its words and its labels."""

from __future__ import annotations

import functools
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import replace

from treewright.progress import log
from treewright.trees.conventions.loading import (
    built_in_language,
    built_in_scheme,
    language_codes,
    penn,
    scheme_names,
)
from treewright.trees.conventions.types import UNKNOWN_SCHEME, Language, Scheme
from treewright.trees.empties import TRACE_TAG
from treewright.trees.labels import basic_label
from treewright.trees.tree import NO_TAG, ROOT, Tree

_LEAST_COMMON_WORDS = 0.06
_LEAST_KNOWN = 0.9
_LEAST_KNOWN_PHRASES = 0.5
_LEAST_PENN_TAGS = 0.5
_ANY_SEPARATOR = "-=;"
SAMPLE_TREES = 100
"""How many `guess_for` should see."""


def guess_language(words: Counter[str]) -> Language | None:
    """From lower-case words. Tags say nothing here: Penn's are used for many languages."""
    languages = map(built_in_language, language_codes())
    best = max(languages, key=lambda language: _share(words, language.common_words))
    return best if _share(words, best.common_words) >= _LEAST_COMMON_WORDS else None


def guess_scheme(
    tags: Counter[str], phrases: Counter[str], least: float = _LEAST_KNOWN
) -> Scheme | None:
    """The scheme whose glossary has at least this share of the tags. Give plain categories."""
    best = max(map(built_in_scheme, scheme_names()), key=lambda scheme: _share(tags, scheme.tags))
    phrases_fit = not phrases or _share(phrases, best.phrases) >= _LEAST_KNOWN_PHRASES
    return best if _share(tags, best.tags) >= least and phrases_fit else None


def are_labels(tokens: Iterable[str]) -> bool:
    """Whether one scheme's glossaries have nearly all of these."""
    counts = Counter(basic_label(token, _ANY_SEPARATOR) for token in tokens)
    schemes = map(built_in_scheme, scheme_names())
    return any(_share(counts, {*each.tags, *each.phrases}) >= _LEAST_KNOWN for each in schemes)


def guess_punctuation(tagged: Counter[tuple[str, Any]], separators: str) -> tuple[str, ...]:
    """From counts of words with their tags: the tags that nearly always stand on punctuation."""
    marks, every = Counter[str](), Counter[str]()
    for (word, tag), count in tagged.items():
        marks[tag] += count * all(unicodedata.category(c)[0] == "P" for c in word)
        every[tag] += count
    # A tag for % or & alone is no punctuation tag: one of the usual marks must have it.
    usual = {tag for word, tag in tagged if tag and word in '.,;:!?"()。、'}
    found = (tag for tag in usual if marks[tag] >= 0.9 * every[tag])
    return tuple(sorted({basic_label(tag, separators) for tag in found}))


def guess_for(trees: Iterable[Tree], source: object, said: set[str]) -> Scheme:
    """The scheme of trees that do not know theirs. Names it, unless it is Penn's or was `said`."""
    nodes = [node for tree in trees for node in tree.nodes() if node.label not in (NO_TAG, "")]
    tags = Counter(basic_label(n.label, _ANY_SEPARATOR) for n in nodes if n.word is not None)
    phrases = Counter(basic_label(n.label, _ANY_SEPARATOR) for n in nodes if n.children)
    del tags[TRACE_TAG], tags["ID"], phrases[ROOT]

    def fit(scheme: Scheme) -> float:
        return _share(tags + phrases, {*scheme.tags, *scheme.phrases})

    # Where none can fit better, the other schemes need not be loaded.
    scheme = penn() if fit(penn()) == 1 else guess_scheme(tags, phrases) or penn()
    if fit(scheme) <= fit(penn()):
        isforeign = tags and _share(tags, {*penn().tags, *penn().phrases}) < _LEAST_PENN_TAGS
        return foreign() if isforeign else penn()
    if scheme.name not in said:
        said.add(scheme.name)
        log.info("%s: guessed the scheme %s; --scheme names another", source, scheme.name)
    return scheme


@functools.cache
def foreign() -> Scheme:
    """Tregex works on any labels, but Penn's named patterns and measures would find nothing."""
    return replace(penn(), name=UNKNOWN_SCHEME, patterns={}, units={}, clauses=())


def _share(counts: Counter[str], known: Collection[str]) -> float:
    return sum(counts[item] for item in known) / max(counts.total(), 1)
