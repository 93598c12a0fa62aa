"""Which built-in language and scheme a treebank has, from its words and its labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from treewright.trees.conventions.loading import (
    built_in_language,
    built_in_scheme,
    language_codes,
    scheme_names,
)
from treewright.trees.conventions.types import Language, Scheme

_LEAST_COMMON_WORDS = 0.06
_LEAST_KNOWN_PHRASES = 0.5


def guess_language(words: Counter[str]) -> Language | None:
    """From lower-case words. Tags say nothing here: Penn's are used for many languages."""
    languages = map(built_in_language, language_codes())
    best = max(languages, key=lambda language: _share(words, language.common_words))
    return best if _share(words, best.common_words) >= _LEAST_COMMON_WORDS else None


def guess_scheme(tags: Counter[str], phrases: Counter[str], least: float = 0.9) -> Scheme | None:
    """The scheme whose glossary has at least this share of the tags. Give plain categories."""
    best = max(map(built_in_scheme, scheme_names()), key=lambda scheme: _share(tags, scheme.tags))
    phrases_fit = not phrases or _share(phrases, best.phrases) >= _LEAST_KNOWN_PHRASES
    return best if _share(tags, best.tags) >= least and phrases_fit else None


def _share(counts: Counter[str], known: Collection[str]) -> float:
    return sum(counts[item] for item in known) / max(counts.total(), 1)
