"""LOC and TMP on the prepositional phrases that modify nouns.

The Penn guidelines mark `an office in Paris` as they do `works in Paris`. MASC marks the second,
and mostly omits the first, so its verbs' phrases tell what its nouns' phrases should have.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from english_phrases import category

from treewright import Tree

ADJUNCT_TAGS = ("LOC", "TMP")
FEWEST_EXAMPLES = 2


def prepositional_phrases(trees: Sequence[Tree]) -> Iterator[tuple[Tree, str, tuple[str, str]]]:
    """Each with its parent's category, and its preposition and noun. Names count as one noun."""
    for phrase in (phrase for tree in trees for phrase in tree.find("PP")):
        preposition, noun = phrase.children[0], phrase.children[-1].head_word
        if preposition.word and noun and noun.word and phrase.parent:
            name = noun.label if noun.label in ("NNP", "NNPS", "CD") else noun.word.lower()
            yield phrase, category(phrase.parent), (preposition.word.lower(), name)


def mark_places_and_times(trees: Sequence[Tree]) -> None:
    found = list(prepositional_phrases(trees))
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for phrase, parent, words in found:
        if parent in ("VP", "S"):
            seen[words][next((tag for tag in phrase.functions if tag in ADJUNCT_TAGS), "")] += 1
    for phrase, parent, words in found:
        if (parent, phrase.label) == ("NP", "PP") and words[0] != "of":
            for tag, count in seen[words].most_common(1):
                if tag and count >= FEWEST_EXAMPLES and 2 * count > seen[words].total():
                    phrase.label = f"PP-{tag}"
