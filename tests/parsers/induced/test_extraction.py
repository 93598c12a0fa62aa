from itertools import combinations

import numpy as np
import pytest
from scipy.spatial import distance as reference

from treewright.parsers.charts.decoding import distances_to_spans
from treewright.parsers.induced.config import Extraction
from treewright.parsers.induced.extraction import (
    DISTANCES,
    characteristic_costs,
    distributions,
    head_distances,
    pair_costs,
)

PLAIN = {
    "hellinger": lambda p, q: np.sqrt(((np.sqrt(p) - np.sqrt(q)) ** 2).sum() / 2),
    "jensen-shannon": reference.jensenshannon,
    "l1": reference.cityblock,
    "l2": reference.euclidean,
    "cosine": lambda p, q: reference.cosine(p, q) / 2,
}
VECTORS = distributions(np.random.default_rng(0).random((2, 5, 5), np.float32) ** 3)


@pytest.mark.parametrize("name", DISTANCES)
def test_scores_follow_their_definitions(name):
    plain = PLAIN[name]
    pairs, spreads = (f(VECTORS, DISTANCES[name]) for f in (pair_costs, characteristic_costs))
    adjacent = head_distances(VECTORS, Extraction(distance=name, score="top-down"))
    for head, rows in enumerate(VECTORS):
        assert adjacent[head] == pytest.approx(list(map(plain, rows, rows[1:])), abs=1e-5)
        for first, last in combinations(range(5), 2):
            own = rows[first : last + 1]
            pair = np.mean([plain(*two) for two in combinations(own, 2)])
            spread = np.mean([plain(row, own.mean(axis=0)) for row in own])
            assert pairs[head, first, last + 1] == pytest.approx(pair, abs=1e-5)
            assert spreads[head, first, last + 1] == pytest.approx(spread, abs=1e-5)


@pytest.mark.parametrize("score", ["pair", "characteristic", "top-down"])
@pytest.mark.parametrize("name", ["hellinger", "jensen-shannon"])
def test_words_that_attend_alike_form_phrases(name, score):
    groups = np.array([0, 0, 1, 1, 1])
    vectors = distributions((groups[:, None] == groups)[None].astype(np.float32))
    extraction = Extraction(distance=name, score=score, right_bias=0.1)
    assert {(0, 2), (2, 5)} < set(distances_to_spans(head_distances(vectors, extraction)[0]))
    assert head_distances(vectors[:, :1, :1], extraction).shape == (1, 0)


def test_the_right_bias_falls_to_nothing():
    plain, biased = (
        head_distances(VECTORS, Extraction(score="top-down", right_bias=bias))[0]
        for bias in (0, 1.5)
    )
    assert (biased - plain) / plain.mean() == pytest.approx([1.5, 1, 0.5, 0], abs=1e-5)
