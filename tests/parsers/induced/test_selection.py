import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treewright.parsers.charts.decoding import distances_to_spans
from treewright.parsers.induced.config import Choice
from treewright.parsers.induced.passages import inner_spans
from treewright.parsers.induced.selection import Head, HeadPool, choose_heads

HEADS = [Head(0, layer, place) for layer in range(3) for place in range(3)]


class Plain:
    """The methods as the paper words them, on whole-number distances, so that ties are common."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.distances = [random.integers(4, size=(9, gaps)) for gaps in (2, 4, 5, 7)]
        self.gold = [
            {span for span in self.spans(random.random(d.shape[1])) if random.random() < 0.8}
            for d in self.distances
        ]
        self.pool = HeadPool(HEADS, self.distances, self.gold)
        self.ranking = sorted(range(9), key=lambda head: (-self.f1([head]), head))

    def spans(self, gaps):
        return inner_spans(distances_to_spans(gaps), len(gaps) + 1)

    def f1(self, heads):
        total = 0.0
        for distances, gold in zip(self.distances, self.gold, strict=True):
            found = self.spans(distances[heads].mean(axis=0))
            total += 2 * len(found & gold) / (len(found) + len(gold))
        return 100 * (total / len(self.gold))

    def greedy(self):
        chosen = self.ranking[:1]
        for head in self.ranking[1:]:
            if self.f1([*chosen, head]) > self.f1(chosen):
                chosen.append(head)
        return chosen

    def beam(self, width):
        def order(ranks):
            return -self.f1([self.ranking[rank] for rank in ranks]), len(ranks), ranks

        beam, seen = [[rank] for rank in range(width)], []
        while beam:
            seen += beam
            grown = [[*s, s[-1] + step] for s in beam for step in range(1, width + 1)]
            beam = sorted((ranks for ranks in grown if ranks[-1] < 9), key=order)[:width]
        return [self.ranking[rank] for rank in min(seen, key=order)]


@settings(max_examples=25)
@given(st.integers(0, 2**16), st.integers(1, 4))
def test_every_method_matches_its_plain_version(seed, size):
    plain, choice = Plain(seed), Choice(k=size, width=size)
    assert plain.pool.f1([0, 4, 7]) == pytest.approx(plain.f1([0, 4, 7]))
    expected = {
        "single": plain.ranking[:1],
        "top-k": plain.ranking[:size],
        "layer": max([[0, 1, 2], [3, 4, 5], [6, 7, 8]], key=plain.f1),
        "greedy": plain.greedy(),
        "beam": plain.beam(size),
    }
    assert {method: choose_heads(plain.pool, method, choice) for method in expected} == expected


@pytest.mark.parametrize("method", ["top-k", "beam"])
def test_searching_finds_the_best_size(method):
    gains = []
    for pool in (Plain(seed).pool for seed in range(6)):
        searched = pool.f1(choose_heads(pool, method, Choice(search=True)))
        fixed = [pool.f1(choose_heads(pool, method, Choice(k=n, width=n))) for n in (1, 2, 5, 20)]
        assert searched >= max(fixed)
        gains.append(searched - fixed[0])
    assert max(gains) > 0
