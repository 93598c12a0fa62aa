import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewright.parsers.charts.decoding import (
    best_spans,
    best_spans_batch,
    distances_to_spans,
    spans_to_distances,
)
from treewright.parsers.charts.kernels import chart_distances, phrase_marginals

seeds = st.integers(0, 2**16)


def every_tree(start, end):
    if end - start == 1:
        return [[(start, end)]]
    return [
        [(start, end), *left, *right]
        for middle in range(start + 1, end)
        for left in every_tree(start, middle)
        for right in every_tree(middle, end)
    ]


def wide(spans):
    return {(start, end) for start, end in spans if end - start > 1}


@given(st.integers(1, 7), seeds)
def test_cky_finds_the_best_of_all_trees(length, seed):
    scores = np.random.default_rng(seed).normal(size=(length + 1, length + 1))
    best = max(every_tree(0, length), key=lambda tree: sum(scores[span] for span in tree))
    assert best_spans(scores) == best


def test_ties_branch_to_the_right():
    right_branching = [(0, 4), (1, 4), (2, 4)]
    assert sorted(wide(best_spans(np.zeros((5, 5))))) == right_branching
    assert distances_to_spans([1, 1, 1]) == right_branching
    assert distances_to_spans(chart_distances(np.ones((1, 5, 5), "f"))[0]) == right_branching


def test_padding_changes_no_tree():
    scores, lengths = np.random.default_rng(0).normal(size=(4, 9, 9)), [8, 3, 1, 0]
    alone = [best_spans(table[: n + 1, : n + 1]) for table, n in zip(scores, lengths, strict=True)]
    assert best_spans_batch(scores, lengths) == alone


@given(st.integers(1, 7), seeds)
def test_compiled_charts_find_the_cheapest_of_all_trees(length, seed):
    charts = np.random.default_rng(seed).random((3, length + 1, length + 1), np.float32)
    for costs, distances in zip(charts, chart_distances(charts), strict=True):
        trees = map(wide, every_tree(0, length))
        best = min(trees, key=lambda tree, costs=costs: sum(costs[span] for span in tree))
        assert set(distances_to_spans(distances)) == best
        assert distances.max(initial=0) == pytest.approx(sum(costs[s] for s in best), rel=1e-5)


@pytest.mark.parametrize("length", range(1, 7))
def test_every_tree_survives_as_distances(length):
    for tree in every_tree(0, length):
        assert set(distances_to_spans(spans_to_distances(tree, length))) == wide(tree)


def test_a_flat_phrase_has_one_height():
    assert spans_to_distances([(0, 3), (4, 6), (3, 6)], 6).tolist() == [1, 1, 3, 2, 1]


def test_depth_is_no_problem():
    spans = [(start, 5000) for start in range(4999)]
    assert distances_to_spans(spans_to_distances(spans, 5000)) == spans


def test_plain_decoding_needs_no_compiler():
    code = "import sys, treewright.parsers.charts.decoding; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@given(st.integers(1, 6), seeds, st.sampled_from([1, 300]))
def test_marginals_sum_over_all_sets_of_spans_that_do_not_cross(length, seed, spread):
    scores = np.random.default_rng(seed).normal(size=(length + 1, length + 1)) * spread
    inner = [wide(tree) - {(0, length)} for tree in every_tree(0, length)]
    trees = list({frozenset(c) for t in inner for n in range(length) for c in combinations(t, n)})
    totals = [sum(scores[span] for span in tree) for tree in trees]
    partition, expected = np.logaddexp.reduce(np.array(totals, float)), np.zeros_like(scores)
    for tree, total in zip(trees, totals, strict=True):
        for span in tree:
            expected[span] += np.exp(total - partition)
    found_partition, found = phrase_marginals(scores)
    assert found_partition == pytest.approx(partition)
    np.testing.assert_allclose(found, expected, atol=1e-9)
