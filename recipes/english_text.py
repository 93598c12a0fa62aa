"""Choose the sentences that students are taught on, and write them as tokens, one a line.

usage: python recipes/english_text.py DATA OUT [WORDS]

It takes all the text, or else a sample of about WORDS. The genres are mixed throughout, so any
first part of OUT is a fair sample. Some sentences get a list marker or a citation mark, and some
keep their hyphenated compounds whole.
"""

from __future__ import annotations

import gzip
import math
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from treewright.text.sentences import split_sentences
from treewright.trees import Sentence
from treewright.trees.conventions import find_language

ENGLISH = find_language("en")
SHARES = {
    "chat": 3, "dialogue-sgd": 1, "dolly": 3, "factbook": 1, "forum-stackexchange": 5, "gap": 3,
    "headlines": 5, "howto-guides": 1.5, "howto-health": 1.5, "howto-manuals": 1.5,
    "howto-opensource": 0.5, "howto-tldr": 1.5, "law-contracts": 1, "law-opinions": 1,
    "legal-policies": 1, "meetings": 1.5, "news-business": 7, "oanc-911report": 3,
    "oanc-government": 4, "oanc-news": 5, "oanc-nonfiction": 3, "oanc-travel": 2,
    "oanc-travel1": 1.5, "onestop": 6, "openstax": 4, "parliament": 2, "questions": 2,
    "recipes": 4, "reviews-lowercase": 1.5, "reviews": 4, "simple": 4, "standardebooks": 4,
    "state_union": 2, "textbook": 3, "wikinews": 9, "wikipedia": 3, "wikisplit": 3,
}  # fmt: skip
"""Of a sample, roughly in per cent. Instructions, headlines and chat weigh more than their size, as
the treebanks have few; so does news, whose long sentences teach the most."""
LONGEST = 60
"""A guard against lists and missed sentence boundaries."""
MARKERS = ("*", "-", "•", "1.", "2.", "3.", "4.", "12.", "2.1.", "II.", "a.", "1 )", "( b )")


def sentences(data: Path, genre: str, rng: random.Random) -> Iterator[Sentence]:
    with gzip.open(data / "text" / f"en-{genre}.txt.gz", "rt", encoding="utf-8") as stream:
        paragraphs = stream.readlines()
    rng.shuffle(paragraphs)
    for paragraph in paragraphs:
        yield from split_sentences(paragraph, ENGLISH)


def with_whole_compounds(sentence: Sentence) -> list[str]:
    """`well - known` as one word, as in the original Penn Treebank."""
    words: list[str] = []
    end = -1
    for word, (start, stop) in zip(sentence.words, sentence.char_spans, strict=True):
        after_word = start == end and word == "-" and words[-1][-1].isalnum()
        if after_word or (start == end and words[-1][-1] == "-" and word[0].isalnum()):
            words[-1] += word
        else:
            words.append(word)
        end = stop
    return words


def with_marks(words: list[str], rng: random.Random) -> list[str]:
    draw = rng.random()
    if draw < 0.03:
        return [*rng.choice(MARKERS).split(), *words]
    if draw < 0.05:
        place = rng.choice([len(words), *(i + 1 for i, word in enumerate(words) if word == ",")])
        return [*words[:place], "[", str(rng.randint(1, 40)), "]", *words[place:]]
    return words


def token_lines(found: Iterable[Sentence], rng: random.Random) -> Iterator[tuple[str, int]]:
    """Each sentence that is fit to learn from, and how many of the line's words are its own."""
    for sentence in found:
        words = with_whole_compounds(sentence) if rng.random() < 0.4 else list(sentence.words)
        if 1 < len(words) <= LONGEST:
            yield " ".join(with_marks(words, rng)), len(words)


def main(data: Path, out: Path, total: float) -> None:
    rng = random.Random(0)
    chosen: dict[str, None] = {}
    for genre, share in SHARES.items():
        wanted = total * share / sum(SHARES.values())
        for line, count in token_lines(sentences(data, genre, rng), rng):
            chosen[line] = None
            wanted -= count
            if wanted <= 0:
                break
    lines = list(chosen)
    rng.shuffle(lines)
    out.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]) if sys.argv[3:] else math.inf)
