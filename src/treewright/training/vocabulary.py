"""What a model learns of its data before training: inventories, punctuation and word vectors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from treewright.errors import InputError
from treewright.formats.sources import read_lines
from treewright.runtime.network.config import InputConfig
from treewright.runtime.network.features import RESERVED, word_key
from treewright.runtime.store.manifest import RESERVED_LABELS
from treewright.training.examples import TrainingTree
from treewright.trees import NO_TAG
from treewright.trees.conventions.guessing import guess_punctuation


class TreebankCounts:
    """The words, tags and labels of the training trees."""

    def __init__(self, examples: Iterable[TrainingTree]):
        self.tagged: Counter[tuple[str, str | None]] = Counter()
        self.labels: Counter[str] = Counter()
        self.words: Counter[str] = Counter()
        self.tags: Counter[str] = Counter()
        self.add(examples)

    def add(self, examples: Iterable[TrainingTree]) -> None:
        tagged: Counter[tuple[str, str | None]] = Counter()
        for example in examples:
            tagged.update(zip(example.words, example.tags, strict=True))
            self.labels.update(example.labels)
        self.tagged.update(tagged)
        for (word, tag), count in tagged.items():
            self.words[word_key(word)] += count
            if tag is not None:
                self.tags[tag] += count

    def lower_case_words(self) -> Counter[str]:
        found: Counter[str] = Counter()
        for (word, _), count in self.tagged.items():
            found[word.lower()] += count
        return found

    def punctuation_tags(self, separators: str) -> tuple[str, ...]:
        """The tags that nearly always stand on punctuation."""
        return guess_punctuation(self.tagged, separators)

    def vocabularies(
        self, config: InputConfig, known: Mapping[str, Sequence[str]]
    ) -> dict[str, list[str]]:
        """New entries go after the known ones, whose weights keep their rows."""
        found: dict[str, Iterable[str]] = {
            "labels": [*RESERVED_LABELS, *sorted(self.labels)],
            "tags": sorted(self.tags),
        }
        if config.word_size:
            found["words"] = (word for word, _ in self.words.most_common(config.word_limit))
        if config.character_size:
            characters = Counter(c for word, _ in self.tagged for c in word)
            found["characters"] = [" ", *sorted(c for c, n in characters.items() if n > 1)]
        merged = {name: [*known.get(name, ()), *found.get(name, ())] for name in {**found, **known}}
        # Trees without any tags, or any labels, give a parser that prints X for them.
        if not merged["tags"]:
            merged["tags"] = [NO_TAG]
        if not set(merged["labels"]) - set(RESERVED_LABELS):
            merged["labels"].append(NO_TAG)
        return {name: list(dict.fromkeys(items)) for name, items in merged.items()}


def read_vectors(path: str, limit: int, wanted: set[str]) -> tuple[list[str], np.ndarray]:
    """The first `limit` vectors of a word2vec, GloVe or fastText text file, and any wanted ones."""
    vectors: dict[str, np.ndarray] = {}
    size = 0
    for number, line in enumerate(read_lines(path), 1):
        fields = line.rstrip().replace("\t", " ").split(" ")
        header = number == 1 and len(fields) == 2 and all(map(str.isdecimal, fields))
        if header or fields == [""]:
            continue
        size = size or len(fields) - 1
        word = " ".join(fields[:-size])  # GloVe has a few words with spaces in them.
        if word in vectors or (len(vectors) >= limit and word not in wanted):
            continue
        try:
            vectors[word] = np.array(fields[-size:], np.float32)
            if not size or len(fields) <= size or not np.isfinite(vectors[word]).all():
                raise ValueError
        except ValueError:
            message = f"expected a word and {size or 'its'} numbers; give vectors in text format"
            raise InputError.at(path, number, message) from None
    if not vectors:
        raise InputError.at(
            path, None, "has no vectors; give a word2vec, GloVe or fastText text file"
        )
    table = np.stack(list(vectors.values()))
    return list(vectors), np.pad(table, ((RESERVED, 0), (0, 0)))
