"""Word vectors from the training text alone: words with like neighbours start out alike."""

from __future__ import annotations

import numpy as np

from treewright.downstream.language_models.base_network import Ids
from treewright.runtime.network.features import END

_NEIGHBOURS = 300
"""Ids are in order of frequency, so these are the sentence's edge and the commonest words."""


def context_vectors(sentences: Ids, vocabulary: int, size: int) -> np.ndarray:
    """[word, size], of length 1: principal components of what stands on each word's two sides."""
    text = np.concatenate([[END], *(np.append(ids, END) for ids in sentences)])
    width = min(_NEIGHBOURS, vocabulary)
    counts = np.zeros((vocabulary, 2 * width), np.float32)
    for side, (words, neighbours) in enumerate([(text[1:], text[:-1]), (text[:-1], text[1:])]):
        is_common = neighbours < width
        np.add.at(counts, (words[is_common], side * width + neighbours[is_common]), 1)
    # Roots, so that distances are Hellinger's and "the" does not decide them alone.
    profiles = np.sqrt(counts / (counts.sum(1, keepdims=True) + 1))
    profiles -= np.average(profiles, 0, np.bincount(text, minlength=vocabulary))
    places, spreads, _ = np.linalg.svd(profiles, full_matrices=False)
    vectors = (places * np.sqrt(spreads))[:, :size]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return np.pad(vectors, ((0, 0), (0, size - vectors.shape[1])))
