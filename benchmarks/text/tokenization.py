"""Token and sentence F1 on raw text, and the time that splitting takes.

    python -m benchmarks.text.tokenization DATA/tokenization/ewt-dev.conllu.gz

Each paragraph's sentences are joined by a space and split again. A token or sentence is right
when both of its ends are. `growth` is the time for ten copies of the text over that for one,
with its paragraphs kept, and with all of it in one paragraph of short lines.
"""

import argparse
import gzip
import json
import textwrap
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from treewright.text.sentences import split_sentences
from treewright.trees.conventions import find_language


@dataclass
class Paragraph:
    text: str = ""
    tokens: set[tuple[int, int]] = field(default_factory=set)
    sentences: set[tuple[int, int]] = field(default_factory=set)


def gold_paragraphs(path: str) -> Iterator[Paragraph]:
    paragraph = Paragraph()
    position = 0
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            if line.startswith(("# newpar", "# newdoc")) and paragraph.text:
                yield paragraph
                paragraph = Paragraph()
            elif line.startswith("# text = "):
                position = len(paragraph.text)
                paragraph.text += line.removeprefix("# text = ").strip() + " "
                paragraph.sentences.add((position, len(paragraph.text) - 1))
            elif line.split("\t")[0].isdecimal():
                word = line.split("\t")[1]
                start = paragraph.text.index(word, position)
                position = start + len(word)
                paragraph.tokens.add((start, position))
    yield paragraph


def f1(gold: list[set], found: list[set]) -> float:
    right = sum(len(a & b) for a, b in zip(gold, found, strict=True))
    return round(200 * right / sum(map(len, gold + found)), 2)


def seconds_to_split(text: str) -> float:
    started = time.process_time()
    for _ in split_sentences(text, find_language("en")):
        pass
    return time.process_time() - started


def growth(text: str) -> float:
    return round(seconds_to_split(text * 10) / min(seconds_to_split(text) for _ in range(3)), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conllu")
    gold = list(gold_paragraphs(parser.parse_args().conllu))
    list(split_sentences("Compile the patterns.", find_language("en")))
    started = time.process_time()
    found = [[s.char_spans for s in split_sentences(p.text, find_language("en"))] for p in gold]
    seconds = time.process_time() - started
    tokens = [{span for spans in paragraph for span in spans} for paragraph in found]
    sentences = [{(spans[0][0], spans[-1][1]) for spans in paragraph} for paragraph in found]
    sample = "\n\n".join(p.text for p in gold)[:100_000]
    figures = {
        "token_f1": f1([p.tokens for p in gold], tokens),
        "sentence_f1": f1([p.sentences for p in gold], sentences),
        "microseconds_per_word": round(1e6 * seconds / sum(map(len, tokens)), 1),
        "growth": [growth(sample), growth(textwrap.fill(sample))],
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
