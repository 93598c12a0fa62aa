"""A short run of `--config paper`, through both stages, with all of its inputs.

    python -m benchmarks.papers.paper_recipe DATA --work DIR [--device cuda]

The network has the paper's sizes, on RoBERTa. The batches and the character model are far smaller,
and the word vectors are made here, so that one core is enough. Run it again to resume.
"""

from __future__ import annotations

import gzip
import logging
from collections import Counter
from pathlib import Path

import treewright
from benchmarks.common import command_line, published_trees
from benchmarks.papers.comparisons import some, write_once
from treewright.downstream.language_models.lexicon import Lexicon
from treewright.downstream.language_models.pcfg_network import context_vectors
from treewright.runtime.network.features import RESERVED
from treewright.trees.cleaning import preprocess


def vector_lines(text: Path) -> list[str]:
    """In word2vec's text format, 100 wide as the paper's are."""
    sentences = [line.split() for line in gzip.decompress(text.read_bytes()).decode().split("\n")]
    words = [word for word, _ in Counter(w for s in sentences for w in s).most_common(10_000)]
    lexicon = Lexicon(words)
    vectors = context_vectors(list(map(lexicon.ids, sentences)), lexicon.size, 100)[RESERVED:]
    rows = (" ".join(f"{x:.4f}" for x in vector) for vector in vectors)
    return [f"{len(words)} 100", *map(" ".join, zip(words, rows, strict=True))]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--steps", type=int, default=240)
    parser.add_argument("--batch-sentences", type=int, default=4)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    work, text = options.work, options.data / "text"
    run = {"resume": True, "threads": 1, "device": options.device}

    def sample(part: str, count: int) -> Path:
        trees = published_trees(options.data, "masc", part)
        return write_once(work / f"{part}.mrg", some(trees, count))

    small = {"size": 128, "tokenizer": "penn", "training.evaluations": 1}
    treewright.train_charlm(
        text / "en-factbook.txt.gz", out=work / "characters", steps=100, settings=small, **run
    )
    vectors = write_once(work / "words.vec", vector_lines(text / "en-wikisplit.txt.gz"))
    dev = sample("dev", 60)
    settings = {
        "inputs.charlm": str(work / "characters"),
        "inputs.vectors": str(vectors),
        "training.batch_sentences": options.batch_sentences,
        "training.evaluate_every": options.steps // 4,
        "annotation.enabled": False,
    }
    treewright.train(
        sample("train", options.steps * options.batch_sentences),
        dev=dev,
        out=work / "parser",
        config="paper",
        encoder="FacebookAI/roberta-base",
        steps=options.steps,
        settings=settings,
        **run,
    )
    gold = list(map(preprocess, treewright.read_trees(dev)))
    saved = treewright.load(work / "parser", threads=1, device=options.device)
    trees = list(saved.parse_tokens(tree.words for tree in gold))
    print(f"Loaded again, its dev F1 is {treewright.evaluate(gold, trees, preset='nk').f1:.2f}")


if __name__ == "__main__":
    main()
