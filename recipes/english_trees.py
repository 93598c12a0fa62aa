"""Reconcile the English corpora's conventions, and add the trees that they are short of.

usage: python recipes/english_trees.py DATA WORK

Writes into WORK, with function tags and traces: masc.mrg, craft.mrg and constructions.mrg to train
on, and MASC's dev.mrg and test.mrg. To train a parser alone, also gum.mrg and variants.mrg;
to train function tags alone, goals.mrg.
"""

from __future__ import annotations

import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from english_constructions import TEMPLATES, constructions
from english_conventions import rebuild, reconcile
from english_fillers import collect_fillers
from english_goals import goals
from english_places import mark_places_and_times
from english_text import MARKERS

from treewright import Tree, read_trees
from treewright.trees import Bracket
from treewright.trees.cleaning import preprocess

CONSTRUCTIONS, GOALS = 24_000, 2_400
CLITIC_HOSTS = ("i", "you", "he", "she", "it", "we", "they", "that", "there", "what", "who", "let")


def might_lack_nml(tree: Tree) -> bool:
    """Whether a noun phrase is flat where the revised guidelines could give it structure."""
    for phrase in tree.phrases():
        tags = [child.label for child in phrase.children if child.word]
        content = [tag for tag in tags if tag not in ("DT", "PRP$", "POS", "``", "''")]
        compound = len(content) >= 3 and ("HYPH" in content or content[-2].startswith("NN"))
        if phrase.label in ("NX", "NAC") or (phrase.label == "NP" and compound):
            return True
    return False


def has_tower(plain: Tree) -> bool:
    """Whether one label stands three times over the same words, as in a few broken CRAFT trees."""
    return max(Counter(plain.brackets()).values(), default=0) > 2


def join_compounds(tree: Tree) -> Tree:
    """`well - known` as one word, as in the original Penn Treebank."""
    words, tags = tree.words, tree.tags
    joins = {
        gap
        for i in range(1, len(words) - 1)
        if (words[i], tags[i]) == ("-", "HYPH")
        and words[i - 1][-1].isalnum()
        and words[i + 1][0].isalnum()
        for gap in (i, i + 1)
    }
    starts = [i for i in range(len(words) + 1) if i not in joins]
    place = {old: new for new, old in enumerate(starts)}
    new_words = ["".join(words[a:b]) for a, b in pairwise(starts)]
    new_tags = [tags[end - 1] for end in starts[1:]]
    brackets = []
    for phrase in tree.phrases():
        start, end = phrase.span
        if start in joins or end in joins:
            continue
        whole = end - start > 1 and place[end] - place[start] == 1
        assert phrase.parent is not None
        modifies = phrase.parent.label in ("NP", "NML") and phrase is not phrase.parent.children[-1]
        if whole and (phrase.label in ("NML", "QP") or (modifies and phrase.label != "NP")):
            if modifies and new_tags[place[start]] not in ("NNP", "CD"):
                new_tags[place[start]] = "JJ"
        else:
            brackets.append(Bracket(phrase.label, place[start], place[end]))
    return rebuild(new_words, new_tags, brackets)


def careless(tree: Tree, rng: random.Random) -> Tree:
    """In lower case, without the final stop, or both; now and then in capitals or title case."""
    words, tags, brackets = tree.words, tree.tags, tree.brackets()
    if len(words) > 1 and tags[-1] == "." and rng.random() < 0.7:
        words, tags = words[:-1], tags[:-1]
        cut = (b._replace(end=min(b.end, len(words))) for b in brackets)
        brackets = [bracket for bracket in cut if bracket.start < bracket.end]
    (recase,) = rng.choices([str.lower, str, str.upper, str.capitalize], [75, 19, 3, 3])
    return rebuild([w if "B-" in w else recase(w) for w in words], tags, brackets)


def without_apostrophes(tree: Tree) -> Tree:
    """`dont` and `hes`, split as the tokeniser splits them: `do nt`, `he s`."""
    words = tree.words
    for place, word in enumerate(words):
        bare = re.sub("['’]", "", word)
        is_clitic = bare.lower() in ("s", "m", "re", "ve", "ll", "d") and bare != word
        if bare.lower() == "nt" or (
            is_clitic and place and words[place - 1].lower() in CLITIC_HOSTS
        ):
            words[place] = bare
    return rebuild(words, tree.tags, tree.brackets())


def asides(trees: Iterable[Tree]) -> Iterator[tuple[Tree, ...]]:
    """What stands in round brackets at the end of a noun phrase, with the brackets."""
    for phrase in (phrase for tree in trees for phrase in tree.find("NP")):
        head, *rest = phrase.children
        if head.label == "NP" and rest and (rest[0].word, rest[-1].word) == ("(", ")"):
            yield tuple(rest)


def with_aside(tree: Tree, aside: tuple[Tree, ...], rng: random.Random) -> Tree:
    """With the aside after one of its names, as encyclopedias write."""
    tree = preprocess(tree)
    names = [phrase for phrase in tree.find("NP") if phrase.children[-1].label == "NNP"]
    if names:
        name = rng.choice(names)
        name.children = [Tree("NP", name.children), *aside]
    return tree


def marked(tree: Tree, rng: random.Random) -> Tree:
    """With a list marker before it, or a citation mark after it, under its top phrase."""
    words, tags, brackets = tree.words, tree.tags, tree.brackets()
    if not brackets or brackets[0][1:] != (0, len(words)):
        return tree
    top, *inner = brackets
    if rng.random() < 0.3:
        end, cited = len(words), ["[", str(rng.randint(1, 40)), "]"]
        brackets = [top._replace(end=end + 3), *inner, Bracket("NP", end + 1, end + 2)]
        return rebuild(words + cited, [*tags, "-LRB-", "CD", "-RRB-"], brackets)
    marker = rng.choice([*MARKERS, "1 .", "2 ."]).split()
    count, bullet = len(marker), marker[0] in "*-•"
    own = [{"(": "-LRB-", ")": "-RRB-", ".": "."}.get(w, "NFP" if bullet else "LS") for w in marker]
    moved = [Bracket(label, start + count, end + count) for label, start, end in inner]
    listed = [] if bullet else [Bracket("LST", 0, count)]
    return rebuild(marker + words, own + tags, [top._replace(end=top.end + count), *listed, *moved])


def variants(tree: Tree, rng: random.Random) -> Tree:
    careless_share = 1.0
    if "HYPH" in tree.tags:
        tree, careless_share = join_compounds(tree), 0.25
    return careless(tree, rng) if rng.random() < careless_share else tree


def write(path: Path, trees: Iterable[Tree]) -> None:
    path.write_text("".join(f"{tree}\n" for tree in trees), encoding="utf-8")


def all_variants(plain: dict[str, list[Tree]], rng: random.Random) -> Iterator[Tree]:
    masc = plain["masc"]
    for tree in masc + plain["gum"] + plain["craft"][::6]:
        if "HYPH" in tree.tags or rng.random() < 0.4:
            yield variants(tree, rng)
    yield from (marked(tree, rng) for tree in masc if rng.random() < 0.06)
    for tree in masc:
        if len(tree.words) < 25 and (bare := without_apostrophes(tree)).words != tree.words:
            yield careless(bare, rng)
    found = list(asides(masc + plain["gum"] * 3))
    named = [tree for tree in masc if "NNP" in tree.tags and 8 < len(tree.words) < 30]
    yield from (with_aside(tree, rng.choice(found), rng) for tree in named[::3])
    # Without its stop, the shortest sentence is as likely a heading.
    yield from (careless(tree, rng) for tree in plain["constructions"][::5] if len(tree.words) > 3)


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    files = {"masc": "masc/train", "craft": "craft/train", "gum": "gum/silver"}
    files |= {"dev": "masc/dev", "test": "masc/test"}
    corpora = {
        name: [tree for tree in map(reconcile, read_trees(data / f"{file}.mrg.gz")) if tree]
        for name, file in files.items()
    }
    plain = {}
    for name in ("masc", "craft", "gum"):
        pairs = zip(corpora[name], map(preprocess, corpora[name]), strict=True)
        sound = [(whole, bare) for whole, bare in pairs if not has_tower(bare)]
        corpora[name] = [whole for whole, _ in sound]
        plain[name] = [bare for _, bare in sound if bare]
    rng = random.Random(0)
    fillers = collect_fillers(corpora["masc"])
    made = constructions(fillers, TEMPLATES, CONSTRUCTIONS, rng)
    corpora["constructions"] = list(dict.fromkeys(made))
    plain["constructions"] = [tree for tree in map(preprocess, corpora["constructions"]) if tree]
    corpora["gum"] = plain["gum"] = [tree for tree in plain["gum"] if not might_lack_nml(tree)]
    corpora["variants"] = list(all_variants(plain, rng))
    corpora["goals"] = list(dict.fromkeys(goals(fillers, GOALS, rng)))
    mark_places_and_times(corpora["masc"])
    for name, trees in corpora.items():
        write(work / f"{name}.mrg", trees)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
