"""List the words by which a hyphen at a line's end is kept or dropped.

usage: python recipes/english_words.py DATA/text src/treewright/trees/conventions/languages/en.words
"""

from __future__ import annotations

import gzip
import re
import sys
from collections import Counter
from pathlib import Path

WORD_COUNT = 4
"""The fewest times that a listed word occurs."""
COMPOUNDS = 12
"""The fewest different compounds that an entry such as `self-` or `-based` is part of."""
DAMAGED = ("oanc", "wikisplit")
"""These texts lost hyphens, or had spaces put around them."""


def main(texts: Path, output: Path) -> None:
    counts: Counter[str] = Counter()
    for file in sorted(texts.glob("en-*.txt.gz")):
        if not any(name in file.name for name in DAMAGED):
            text = gzip.decompress(file.read_bytes()).decode().lower()
            counts.update(re.findall(r"\b[a-z]+(?:-[a-z]+)*\b", text))
    pairs = [word.split("-") for word in counts if word.count("-") == 1]
    # A spelling such as "longterm" is left out where "long-term" is commoner.
    rarer = {a + b for a, b in pairs if counts[f"{a}-{b}"] > counts[a + b]}
    words = {
        word
        for word, count in counts.items()
        # A short string is often a syllable or an abbreviation, so it must be commoner.
        if count >= WORD_COUNT * 4 ** max(0, 5 - len(word)) and "-" not in word
    } - rarer
    # Some words, such as "grained", hardly occur outside compounds.
    words |= {b for a, b in pairs if len(b) > 5 and counts[f"{a}-{b}"] > 1 and a + b not in counts}
    entries = words | {f"{part}-" for part in _hyphenated(pairs, 0, counts)}
    entries |= {f"-{part}" for part in _hyphenated(pairs, 1, counts)}
    output.write_text("".join(f"{entry}\n" for entry in sorted(entries)), encoding="utf-8")


def _hyphenated(pairs: list[list[str]], side: int, counts: Counter[str]) -> list[str]:
    """The parts that have a hyphen beside them in more words than they are written solid in."""
    found = Counter(pair[side] for pair in pairs)
    touches = (str.startswith, str.endswith)[side]
    solid = [word for word in counts if "-" not in word]
    return [
        part
        for part, number in found.items()
        if number >= COMPOUNDS and number > sum(touches(word, part) for word in solid)
    ]


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
