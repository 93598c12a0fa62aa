"""LOC and TMP on the prepositional phrases that modify nouns.

The Penn guidelines mark `an office in Paris` as they do `works in Paris`. MASC marks the second,
and mostly omits the first, so its verbs' phrases tell what its nouns' phrases should have.
Where they are too few, the preposition tells, since a place may be abstract: `a rise in orders`.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from english_phrases import category

from treewright import Tree

ADJUNCT_TAGS = ("LOC", "TMP")
PLACE_PREPOSITIONS = ("across", "among", "around", "in", "near", "throughout", "within")
# Their `in` is a complement, and no place: `faith in the mayor`.
TAKING_IN = re.compile(
    "(belief|believer|confidence|degree|delight|expert|expertise|faith|interest|investment|investor"
    "|involvement|membership|participant|participation|pleasure|pride|stake|training|trust)s?"
)
FEWEST_EXAMPLES = 2


def prepositional_phrases(trees: Sequence[Tree]) -> Iterator[tuple[Tree, str, tuple[str, str]]]:
    """Each with its parent's category, and its preposition and noun. Names count as one noun."""
    for phrase in (phrase for tree in trees for phrase in tree.find("PP")):
        preposition, noun = phrase.children[0], phrase.children[-1].head_word
        if preposition.word and noun and noun.word and phrase.parent:
            name = noun.label if noun.label in ("NNP", "NNPS", "CD") else noun.word.lower()
            yield phrase, category(phrase.parent), (preposition.word.lower(), name)


def usual_tag(counts: Counter[str]) -> str | None:
    """The tag, or the lack of one, that most examples have."""
    for tag, count in counts.most_common(1):
        if count >= FEWEST_EXAMPLES and 2 * count > counts.total():
            return tag
    return None


def is_complement(phrase: Tree, preposition: str) -> bool:
    head = phrase.parent.head_word if phrase.parent else None
    return preposition == "in" and bool(head and TAKING_IN.fullmatch((head.word or "").lower()))


def mark_places_and_times(trees: Sequence[Tree]) -> None:
    found = list(prepositional_phrases(trees))
    by_words: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    by_noun: dict[str, Counter[str]] = defaultdict(Counter)
    for phrase, parent, (preposition, noun) in found:
        if parent in ("VP", "S"):
            own = next((tag for tag in phrase.functions if tag in ADJUNCT_TAGS), "")
            by_words[preposition, noun][own] += 1
            by_noun[noun][own] += 1
    for phrase, parent, (preposition, noun) in found:
        if (parent, phrase.label) == ("NP", "PP") and preposition != "of":
            tag = usual_tag(by_words[preposition, noun])
            if tag is None and preposition in PLACE_PREPOSITIONS:
                tag = usual_tag(by_noun[noun]) or "LOC"
            if tag and not (tag == "LOC" and is_complement(phrase, preposition)):
                phrase.label = f"PP-{tag}"
