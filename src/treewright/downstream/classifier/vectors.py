"""The fixed word vectors that a classifier starts from: a file's, or an encoder's embeddings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors

from treewright.errors import ModelError
from treewright.runtime.network.features import UNKNOWN, numbering
from treewright.runtime.network.pieces import PieceSplitter
from treewright.runtime.network.pretrained import piece_splitter

_TABLE_NAMES = ("word_embeddings", "word_embedding", "wte", "embed_tokens", "shared")


class Vectors(NamedTuple):
    table: np.ndarray
    rows: Callable[[str], Sequence[int]]
    """A word's vector is the mean of these rows."""

    @classmethod
    def of_words(cls, words: Sequence[str], table: np.ndarray) -> Vectors:
        ids = numbering(words)
        return cls(table, lambda word: [ids.get(word) or ids.get(word.lower(), UNKNOWN)])

    @classmethod
    def of_encoder(cls, files: Path) -> Vectors:
        """Any word has a vector, since any word has sub-word pieces."""
        for file in sorted(files.glob("model*.safetensors")):
            with safetensors.safe_open(file, "pt") as stored:
                for key in stored.keys():  # noqa: SIM118 (not a dict)
                    if key.removesuffix(".weight").rpartition(".")[2] in _TABLE_NAMES:
                        return cls(stored.get_tensor(key).float().numpy(), _splitter(files).pieces)
        raise ModelError(f"{files}: has no word embeddings as safetensors; name another encoder")


def _splitter(files: Path) -> PieceSplitter:
    if (files / "tokenizer.json").is_file():  # Spares importing transformers.
        return PieceSplitter.from_file(files / "tokenizer.json", 0, "first")
    return piece_splitter(files, 0, "first")
