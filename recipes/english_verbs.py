"""Give short sentences a main verb that is more often a noun or an adjective.

usage: python recipes/english_verbs.py TEXT OUT SENTENCES

TEXT and OUT have tokens, a sentence a line. A student tells a verb by the word more than by its
place, so it misses a rare one, such as *box*. The teacher labels the new sentences, and
those that now read as noun phrases stay so.
"""

from __future__ import annotations

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from english_fillers import AUXILIARY

import treewright
from treewright import Tree

LONGEST = 12
LOOKS_LIKE = {"VB": ("NN", "JJ"), "VBP": ("NN", "JJ"), "VBZ": ("NNS",)}
NEVER_A_VERB = 0.25
"""The share of new verbs that the text has only as nouns, since writers make verbs of those too."""


def main_verb(tree: Tree) -> int | None:
    """Its place, if it has a form that a noun can have."""
    clause = tree.children[0]
    phrase = next((node for node in clause.children if node.label == "VP"), None)
    if clause.label != "S" or phrase is None:
        return None
    verb = phrase.children[0]
    if verb.label not in LOOKS_LIKE or AUXILIARY.fullmatch((verb.word or "").lower()):
        return None
    return verb.span[0]


def lookalikes(tagged: Counter[tuple[str, str]], form: str) -> tuple[list[str], list[str]]:
    """The words that are seldom verbs of this form, and the nouns that never are."""
    others = LOOKS_LIKE[form]
    same_spelling = [tag for tag in LOOKS_LIKE if LOOKS_LIKE[tag] == others]
    seldom, never = [], []
    for word in sorted({word for word, _ in tagged if word.isalpha() and len(word) > 2}):
        as_verb = sum(tagged[word, tag] for tag in same_spelling)
        if 0 < as_verb <= sum(tagged[word, tag] for tag in others):
            seldom.append(word)
        elif not as_verb and tagged[word, others[0]] > 1 and len(word) < 8:
            never.append(word)
    return seldom, never


def with_other_verbs(trees: Sequence[Tree], count: int, rng: random.Random) -> Iterator[list[str]]:
    tagged = Counter(
        (word.lower(), tag)
        for tree in trees
        for word, tag in zip(tree.words, tree.tags, strict=True)
    )
    choices = {form: lookalikes(tagged, form) for form in LOOKS_LIKE}
    frames = [(tree, place) for tree in trees if (place := main_verb(tree)) is not None]
    for tree, place in rng.choices(frames, k=count):
        words, (seldom, never) = list(tree.words), choices[tree.tags[place]]
        verb = rng.choice(never if never and rng.random() < NEVER_A_VERB else seldom)
        words[place] = verb.capitalize() if words[place][0].isupper() else verb
        yield words


def main(text: Path, out: Path, count: int) -> None:
    sentences = map(str.split, text.read_text("utf-8").splitlines())
    trees = list(treewright.load("en").parse_tokens(s for s in sentences if len(s) <= LONGEST))
    made = with_other_verbs(trees, count, random.Random(0))
    out.write_text("".join(f"{' '.join(words)}\n" for words in made), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
