"""Make short questions of Sequoia's clauses: "le juge viendra demain" gives "Viendra-t-il ?".

usage: python recipes/french_questions.py TRAIN OUT

Sequoia has few questions, and most of its short sentences are headings without a verb.
"""

from __future__ import annotations

import copy
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from treewright import Tree, read_trees
from treewright.trees.labels import basic_label

CLAUSES = ("SENT", "Sint", "Ssub")
PRONOUNS = ("je", "tu", "il", "elle", "on", "nous", "vous", "ils", "elles")
ASKING = ("pourquoi", "quand", "comment", "où")
LONGEST = 10
"""Words after the verb."""


def kind(node: Tree) -> str:
    return basic_label(node.label)


def questions(tree: Tree, rng: random.Random) -> Iterator[Tree]:
    for clause in tree.phrases():
        kinds = list(map(kind, clause.children))
        if kind(clause) not in CLAUSES or "VN" not in kinds:
            continue
        own, place = copy.deepcopy(clause).children, kinds.index("VN")
        nucleus, has_noun = own[place], any(part.label == "NP-SUJ" for part in own[:place])
        rest = [part for part in own[place + 1 :] if is_kept(part, rng)]
        if sum(len(part.words) for part in rest) <= LONGEST and invert(nucleus, has_noun, rng):
            asking = [Tree("ADVWH", word=rng.choice(ASKING))] if rng.random() < 0.2 else []
            question = Tree("SENT", [*asking, nucleus, *rest, Tree("PONCT", word="?")])
            first = next(iter(question.leaves()))
            first.word = (first.word or "").capitalize()
            yield Tree("ROOT", [question])


def is_kept(part: Tree, rng: random.Random) -> bool:
    if kind(part) in ("PONCT", "COORD", "Sint"):
        return False
    return not part.label.endswith("-MOD") or (len(part.words) < 5 and rng.random() < 0.5)


def invert(nucleus: Tree, has_noun: bool, rng: random.Random) -> bool:
    """Put a subject pronoun after the finite verb, if one fits."""
    parts = [part for part in nucleus.children if kind(part) != "CLS"]
    subjects = [(part.word or "").lower() for part in nucleus.children if kind(part) == "CLS"]
    place = next((n for n, part in enumerate(parts) if kind(part) == "V"), None)
    if place is None:
        return False
    verb = parts[place].word or ""
    if has_noun and not subjects:
        is_plural = verb.endswith(("ent", "ont")) and not verb.endswith(("vient", "tient"))
        subjects = [rng.choice(("ils", "elles") if is_plural else ("il", "elle", "on"))]
    pronoun = "".join(subjects).replace("j'", "je")
    if pronoun not in PRONOUNS or (pronoun == "je" and verb.endswith("e")):
        return False
    link = "-t-" if verb.endswith(("a", "e", "c")) else "-"
    parts.insert(place + 1, Tree("CLS-SUJ", word=link + pronoun))
    nucleus.children = parts
    return True


def main(train: Path, out: Path) -> None:
    rng = random.Random(0)
    made = [question for tree in read_trees(train) for question in questions(tree, rng)]
    out.write_text("".join(f"{tree}\n" for tree in made), "utf-8")
    print(f"{out}: {len(made):,} trees")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
