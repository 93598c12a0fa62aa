"""One set of conventions for the English corpora.

They are the revised Penn guidelines, except that no PRN stands around brackets, as in MASC.
No corpus keeps its private labels. Function tags and traces pass through.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from english_phrases import category, mend_phrases

from treewright import InputError, Tree
from treewright.trees import Bracket, Sentence
from treewright.trees.cleaning import rewrite

PRIVATE_LABELS = ("REF", "EQUA", "TITLE", "HEADING", "CAPTION", "CIT")
OPENING = {"-LRB-": "-LRB-", "-RRB-": "-LRB-", "``": "``", "''": "``"}
"""The tag that opens a pair, for the tags of both its marks."""
SCALES = ("hundred", "thousand", "million", "billion", "trillion")
HEDGES = ("about", "almost", "approximately", "around", "nearly", "only", "over", "roughly")


def rebuild(words: list[str], tags: list[str], brackets: Iterable[Bracket]) -> Tree:
    return Tree.from_brackets(Sentence.from_words(words), tags, brackets)


def reconcile(tree: Tree) -> Tree | None:
    """The tree under our conventions, or None if its brackets cannot be paired."""
    tree = rewrite(tree, str, keep_traces=True)
    mend_phrases(tree)
    try:
        return pair_marks(mend_quantities(drop_private_labels(tree)))
    except InputError:  # Two phrases would cross.
        return None


def drop_private_labels(tree: Tree) -> Tree:
    brackets, tags = [], tree.tags
    if not any(category(phrase) in (*PRIVATE_LABELS, "PRN") for phrase in tree.phrases()):
        return tree
    for phrase in tree.phrases():
        start = phrase.span[0]
        in_brackets = category(phrase) == "PRN" and "-LRB-" in tags[max(start - 1, 0) : start + 1]
        if category(phrase) in PRIVATE_LABELS or in_brackets:
            continue
        brackets.append(Bracket(phrase.label, *phrase.span))
        *head, last = phrase.children
        # MASC sets a noun phrase apart from the aside that follows it.
        if category(phrase) == "NP" and head and head[-1].word and is_bracketed_aside(last):
            brackets.append(Bracket("NP", phrase.span[0], last.span[0]))
    return rebuild(tree.words, tags, brackets)


def is_bracketed_aside(node: Tree) -> bool:
    return category(node) in ("PRN", "CIT") and node.children[0].label == "-LRB-"


def mend_quantities(tree: Tree) -> Tree:
    """QP stands over `about 250` and `$ 2 million`, but not over `$ 250`, `a few` or `one of`."""
    words, tags = [word.lower() for word in tree.words], tree.tags
    if "CD" not in tags and not tree.find("QP"):
        return tree
    brackets = []
    for phrase in tree.phrases():
        (start, end), parent = phrase.span, phrase.parent
        assert parent is not None
        if category(phrase) != "QP":
            brackets.append(Bracket(phrase.label, start, end))
            brackets += missing_quantity(phrase)
        elif is_partitive(phrase):
            last = parent.span[1]
            brackets += [Bracket("NP", start, end - 1), Bracket("PP", end - 1, last)]
            if (parent.children[1].label, parent.children[1].span) != ("NP", (end, last)):
                brackets.append(Bracket("NP", end, last))
        elif end - start > 1 and not is_simple_quantity(words[start:end], tags[start:end]):
            priced = start > parent.span[0] and tags[start - 1] == "$" and words[end - 1] in SCALES
            brackets.append(Bracket(phrase.label, start - priced, end))
    return rebuild(tree.words, tree.tags, brackets)


def is_partitive(phrase: Tree) -> bool:
    """Whether this is `(NP (QP one of) the windows)`, for `(NP (NP one) (PP of ...))`."""
    parent = phrase.parent
    assert parent is not None
    opens_noun_phrase = category(parent) == "NP" and parent.children[0] is phrase
    followed = len(parent.children) > 1 and len(phrase.children) > 1
    return opens_noun_phrase and followed and (phrase.children[-1].word or "").lower() == "of"


def is_simple_quantity(words: list[str], tags: list[str]) -> bool:
    return len(words) == 2 and (tags[0] == "$" or words[1] in ("%", "percent", "few", "little"))


def missing_quantity(phrase: Tree) -> list[Bracket]:
    """The QP that a flat noun phrase such as `about 40 ships` or `1 1/2 cups` should open with."""
    words = [(child.word or "").lower() for child in phrase.children]
    tags = [child.label for child in phrase.children]
    hedged = words[0] in HEDGES
    number = hedged + (tags[hedged : hedged + 1] == ["$"])
    if category(phrase) != "NP" or tags[number : number + 1] != ["CD"]:
        return []
    following = words[number + 1] if number + 1 < len(words) else ""
    scaled = following in SCALES or bool(re.fullmatch(r"\d/\d\d?", following))
    start = phrase.span[0]
    return [Bracket("QP", start, start + number + 1 + scaled)] if hedged or scaled else []


def pairs(tags: list[str]) -> Iterator[tuple[int, int]]:
    """The places of matching brackets and quotation marks, inner pairs first."""
    waiting: dict[str, list[int]] = {"-LRB-": [], "``": []}
    for place, tag in enumerate(tags):
        if tag in waiting:
            waiting[tag].append(place)
        elif tag in OPENING and waiting[OPENING[tag]]:
            yield waiting[OPENING[tag]].pop(), place


def pair_marks(tree: Tree) -> Tree:
    """Move phrases' ends so that none holds one mark of a pair without the other."""
    tags = tree.tags
    for left, right in pairs(tags):
        quoted = tags[left] == "``"
        # The guidelines leave a stop, and so a quotation mark after it, outside the phrase.
        if quoted and tags[right - 1] in (".", ","):
            continue
        brackets = tree.brackets()
        moved = [around(bracket, left, right) for bracket in brackets]
        if moved == brackets:
            continue
        try:
            tree = rebuild(tree.words, tags, (b for b in moved if b.start < b.end))
        except InputError:
            if not quoted:  # Which quotation marks open was guessed, so those may be no pair.
                raise
    return tree


def around(bracket: Bracket, left: int, right: int) -> Bracket:
    """A phrase gives up a lone mark at its edge, and takes in the mate of one further inside."""
    label, start, end = bracket
    if start <= left < end <= right:
        if start == left:
            return Bracket(label, left + 1, end)
        return Bracket(label, start, left if end == left + 1 else right + 1)
    if left < start <= right < end:
        if end == right + 1:
            return Bracket(label, start, right)
        return Bracket(label, right + 1 if start == right else left, end)
    return bracket
