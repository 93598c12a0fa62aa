"""Token and sentence F1 on raw text, with the rules that `train` learns. No parser is trained.

    python -m benchmarks.text.learned_tokens DATA --split test

The treebanks have no raw text, so their sentences are rejoined as people write them, five to a
paragraph (`text/learning/rejoining.py`). `general` is the token F1 with nothing learned.
`growth` is the time for ten copies of the text in one paragraph over that for one.
"""

import argparse
import json
import time
import timeit
from pathlib import Path

import msgspec

import treewright
from treewright.text.learning.rejoining import Tagged, rejoin, splitting_scores
from treewright.text.learning.token_rules import learn_tokens
from treewright.text.normalize import normalize_words
from treewright.text.sentences import split_sentences
from treewright.trees.cleaning import preprocess
from treewright.trees.conventions import Language, find_language

TREEBANKS = {
    "ancora": "es",
    "alpino": "nl",
    "greynir": "is",
    "sequoia": "fr",
    "keyaki-open": "ja",
    "icon": "id",
}


def sentences_of(path: Path) -> list[Tagged]:
    trees = filter(None, map(preprocess, treewright.read_trees(path)))
    return [Tagged(tree.words, tree.tags) for tree in trees]


def seconds_to_split(text: str, language: Language) -> float:
    def split() -> None:
        for _ in split_sentences(text, language):
            pass

    return min(timeit.repeat(split, timer=time.process_time, repeat=3, number=1))


def measure(folder: Path, code: str, split: str, trees: int | None) -> dict[str, object]:
    train = sentences_of(folder / "train.mrg.gz")
    train = train[:: len(train) // trees][:trees] if trees else train
    train = [Tagged(normalize_words(words), tags) for words, tags in train]
    gold = sentences_of(folder / f"{split}.mrg.gz")
    started = time.process_time()
    language = learn_tokens(train, find_language(code))
    seconds = time.process_time() - started
    scores = splitting_scores(gold, language)
    sample = " ".join(paragraph.text for paragraph in rejoin(gold, language))[:10_000]
    once = seconds_to_split(sample, language)
    return {
        "token_f1": round(scores.token_f1, 2),
        "sentence_f1": round(scores.sentence_f1, 2),
        "general": round(splitting_scores(gold, find_language(code)).token_f1, 2),
        "seconds_to_learn": round(seconds, 1),
        "kilobytes": len(msgspec.json.encode(language.learned)) // 1000,
        "characters_a_second": round(len(sample) / once, -3),
        "growth": round(seconds_to_split(sample * 10, language) / once, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--trees", type=int, help="learn from only this many")
    parser.add_argument("--treebank", action="append", choices=TREEBANKS)
    arguments = parser.parse_args()
    for name in arguments.treebank or TREEBANKS:
        found = measure(arguments.data / name, TREEBANKS[name], arguments.split, arguments.trees)
        print(name, json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
