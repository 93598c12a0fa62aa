"""How many of the short, textbook and everyday sentences of constructions.txt a model gets right.

python -m benchmarks.accuracy.constructions MODEL...
"""

from __future__ import annotations

import re
from pathlib import Path

import treewright
from benchmarks.common import command_line
from treewright import Tree
from treewright.trees.cleaning import preprocess
from treewright.trees.empties import TRACE_TAG


def has_trace(tree: Tree, element: str, word: str, antecedent: str) -> bool:
    before = None
    for leaf in tree.leaves():
        if leaf.label != TRACE_TAG:
            before = leaf.word
        elif before == word and (leaf.word or "").startswith(element) and leaf.antecedent:
            return leaf.antecedent.text == antecedent
    return False


def holds(claim: str, tree: Tree) -> bool:
    if claim.startswith("no "):
        return not holds(claim.removeprefix("no "), tree)
    if trace := re.fullmatch(r"(\S+) after (\S+) = (.+)", claim):
        return has_trace(tree, *trace.groups())
    label, *words = claim.split()
    return any(node.words == words for node in preprocess(tree).find(label))


def main() -> None:
    options = command_line(__doc__, data=False)
    options.add_argument("models", nargs="+")
    models = options.parse_args().models
    text = Path(__file__).with_suffix(".txt").read_text("utf-8")
    cases = [line.split(" | ") for line in text.splitlines() if " | " in line]
    for model in models:
        parser, wrong = treewright.load(model), 0
        for sentence, *claims in cases:
            tree = parser.parse(sentence, traces=True)[0]
            if not all(holds(claim, tree) for claim in claims):
                wrong += 1
                print(f"  {tree}")
        print(f"{model}: {len(cases) - wrong} of {len(cases)} right")


if __name__ == "__main__":
    main()
