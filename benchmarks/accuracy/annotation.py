"""Function tags, empty elements and antecedents: F1 from the words and on gold phrases, and speed.

python -m benchmarks.accuracy.annotation DATA MODEL... [--corpus NAME] [--split dev] [--by-type]
"""

from __future__ import annotations

import statistics
from pathlib import Path

import treewright
from benchmarks.common import (
    PRIVATE_LABELS,
    command_line,
    cpu_seconds,
    print_header,
    print_row,
    published_trees,
)
from treewright.parsers.parser import Parser, engine_of
from treewright.tools.score.evaluation import Scores
from treewright.trees import Tree
from treewright.trees.cleaning import preprocess

BOTH = {"function_tags": True, "traces": True}
TIMED_SENTENCES, TIMINGS = 400, 3


def scored(gold: list[Tree], trees: list[Tree]) -> Scores:
    return treewright.evaluate(gold, trees, ignore_labels=PRIVATE_LABELS, **BOTH)


def on_gold_phrases(parser: Parser, plain: list[Tree], parsed: list[Tree]) -> list[Tree]:
    """The treebank's phrases over the parser's tags, annotated: what no parsing error limits."""
    trees = [
        Tree.from_brackets(gold.sentence, preprocess(own).tags, gold.brackets())
        for gold, own in zip(plain, parsed, strict=True)
    ]
    engine = engine_of(parser)
    engine.annotate(trees, engine.all_annotation())
    return trees


def speed_ratio(parser: Parser, sentences: list[list[str]]) -> float:
    """With both flags against plain, from tokens to printed trees, in turns on one thread."""

    def seconds(**flags: bool) -> float:
        return cpu_seconds(lambda: list(map(str, parser.parse_tokens(sentences, **flags))))

    return statistics.median(seconds() / seconds(**BOTH) for _ in range(TIMINGS))


def figures(found: Scores) -> list[float]:
    tags, empties, antecedents = found.function_tags, found.empty_elements, found.antecedents
    assert tags and empties and antecedents
    return [tags.f1, tags.by_type["SBJ"].f1, empties.f1, antecedents.f1]


def main() -> None:
    options = command_line(__doc__)
    options.add_argument("models", nargs="+")
    options.add_argument("--corpus", default="masc", choices=("masc", "wsj-sample"))
    options.add_argument("--split", default="test", choices=("dev", "test"))
    options.add_argument("--by-type", action="store_true", help="also list each common type")
    arguments = options.parse_args()
    every = published_trees(arguments.data, arguments.corpus, arguments.split)
    gold = [tree for tree in every if preprocess(tree)]
    plain = list(map(preprocess, gold))
    sentences = [tree.words for tree in plain]
    print_header(
        "Model", "Function tags", "`SBJ` alone", "Empty elements", "With antecedents", "Speed"
    )
    details = []
    for model in arguments.models:
        parser = treewright.load(model, threads=1)
        parsed = list(parser.parse_tokens(sentences, **BOTH))
        found, ceiling = scored(gold, parsed), scored(gold, on_gold_phrases(parser, plain, parsed))
        pairs = zip(figures(found), figures(ceiling), strict=True)
        cells = [f"{own:.1f} ({best:.1f})" for own, best in pairs]
        speed = speed_ratio(parser, sentences[:: max(len(sentences) // TIMED_SENTENCES, 1)])
        print_row(f"`{Path(model).name}`", *cells, f"{speed:.2f}")
        for name in ("function_tags", "empty_elements", "antecedents") * arguments.by_type:
            types = getattr(found, name).by_type.items()
            listed = (f"{kind} {own.f1:.1f}" for kind, own in types if own.gold_brackets >= 20)
            details.append(f"{Path(model).name}, {name}: {', '.join(listed)}")
    print("", *details, sep="\n")


if __name__ == "__main__":
    main()
