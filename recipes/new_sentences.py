"""Make new sentences from old trees, for teachers to label where a language is short of raw text.

usage: python recipes/new_sentences.py ENCODER WORDS SEED OUT TREES...

Some phrases of each tree give way to others that stood in a like place. The encoder then masks
and refills some of the words, which varies them and mends the joins. OUT has tokens, a sentence
a line. ENCODER must be of the XLM-R family, whose pieces mark the start of a word with ▁.
"""

from __future__ import annotations

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from treewright import Tree, read_trees
from treewright.runtime.word_reader import length_batches

SWAPPED, MASKED, REFILLS, CHOICES, LONGEST = 0.08, 0.17, 3, 30, 60
Place = tuple[str, ...]


def places(parent: Tree) -> Iterator[tuple[Tree, Place]]:
    """Each child, with its label and those of its parent and its two neighbours."""
    labels = ["", *(child.label for child in parent.children), ""]
    for index, child in enumerate(parent.children):
        yield child, (parent.label, *labels[index : index + 3])


def spliced(node: Tree, phrases: dict[Place, list[Tree]], rng: random.Random) -> Iterator[str]:
    for child, place in places(node):
        if child.word is not None:
            yield child.word
        elif rng.random() < SWAPPED:
            yield from rng.choice(phrases[place]).words
        else:
            yield from spliced(child, phrases, rng)


class Refiller:
    """Puts the encoder's guesses in place of words."""

    def __init__(self, encoder: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        self.model = AutoModelForMaskedLM.from_pretrained(encoder, dtype=torch.bfloat16)
        pieces = self.tokenizer.convert_ids_to_tokens(range(len(self.tokenizer)))
        whole = {
            number: piece[1:]
            for number, piece in enumerate(pieces)
            if piece.startswith("▁") and piece[1:].isascii() and piece[2:].isalpha()
        }
        self.words = list(whole.values())
        decoder = self.model.get_output_embeddings()
        decoder.weight = torch.nn.Parameter(decoder.weight[list(whole)])
        decoder.bias = torch.nn.Parameter(decoder.bias[list(whole)])

    @torch.inference_mode()
    def refill(self, sentences: list[list[str]], rng: random.Random) -> None:
        holes = [
            (words, index)
            for words in sentences
            for index, word in enumerate(words)
            if word.isalpha() and rng.random() < MASKED
        ]
        for words, index in holes:
            words[index] = self.tokenizer.mask_token
        texts = [" ".join(words) for words in sentences]
        batch = self.tokenizer(texts, padding=True, return_tensors="pt")
        states = self.model.base_model(**batch).last_hidden_state
        masked = states[batch.input_ids == self.tokenizer.mask_token_id]
        scores, numbers = self.model.lm_head(masked).float().topk(CHOICES)
        drawn = numbers.gather(1, torch.multinomial(scores.softmax(1), 1))
        for (words, index), number in zip(holes, drawn.flatten().tolist(), strict=True):
            words[index] = self.words[number]


def main(encoder: str, total: str, seed: str, out: str, *files: str) -> None:
    rng = random.Random(int(seed))
    torch.manual_seed(int(seed))
    trees = [tree for file in files for tree in read_trees(file)]
    phrases: dict[Place, list[Tree]] = defaultdict(list)
    for parent in (node for tree in trees for node in tree.nodes()):
        for child, place in places(parent):
            phrases[place].append(child)
    refiller, wanted = Refiller(encoder), int(total)
    with Path(out).open("w", encoding="utf-8") as lines:
        while wanted > 0:
            made = (list(spliced(tree, phrases, rng)) for tree in rng.sample(trees, 1000))
            sentences = [words for words in made if len(words) <= LONGEST]
            for batch in length_batches(list(map(len, sentences)), 700):
                for _ in range(REFILLS):
                    refiller.refill([sentences[index] for index in batch], rng)
            lines.writelines(" ".join(words) + "\n" for words in sentences)
            wanted -= sum(map(len, sentences))


if __name__ == "__main__":
    main(*sys.argv[1:])
