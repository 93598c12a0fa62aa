"""Both charts against the enumeration of every tree."""

import itertools
import json
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import pad

from treewright.downstream.language_models.inside import Inside
from treewright.downstream.language_models.span_crf import SpanCRF

SEEDS = st.integers(0, 10_000)
PHRASAL, LEXICAL = 2, 2


def normal(seed, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def entropy_of(scores):
    return torch.distributions.Categorical(logits=scores).entropy().item()


def assert_frequencies(drawn, outcomes, scores):
    counts = Counter(drawn)
    assert counts.keys() <= set(outcomes)
    for outcome, chance in zip(outcomes, scores.softmax(0).tolist(), strict=True):
        spread = (len(drawn) * chance * (1 - chance)) ** 0.5
        assert abs(counts[outcome] - len(drawn) * chance) < 4.5 * spread + 2


def tree_scores(scores, trees):
    return scores[trees[..., 0], trees[..., 1]].sum(1)


@settings(max_examples=25)
@given(SEEDS, st.lists(st.integers(1, 6), min_size=1, max_size=4))
def test_span_crf_agrees_with_enumeration(all_trees, seed, lengths):
    scores = 2 * normal(seed, len(lengths), max(lengths) + 1, max(lengths) + 1)
    crf = SpanCRF(scores, lengths)
    partitions, best = crf.log_partition(), crf.best()
    also_partitions, entropies = crf.log_partition_and_entropy()
    for row, length in enumerate(lengths):
        trees = all_trees(length)
        each = tree_scores(scores[row], trees)
        assert partitions[row].item() == pytest.approx(each.logsumexp(0).item(), abs=1e-4)
        assert also_partitions[row].item() == pytest.approx(each.logsumexp(0).item(), abs=1e-4)
        assert entropies[row].item() == pytest.approx(entropy_of(each), abs=1e-4)
        assert best[row, : length - 1].tolist() == trees[each.argmax()].tolist()
        assert not best[row, length - 1 :].any()
        assert crf.score(best[:, None])[row].item() == pytest.approx(each.max().item(), abs=1e-4)


def test_span_crf_samples_each_tree_as_often_as_it_should(all_trees):
    lengths, scores = [5, 3, 1], normal(0, 3, 6, 6)
    samples = SpanCRF(scores, lengths).sample(10_000, np.random.default_rng(0))
    for row, length in enumerate(lengths):
        trees, drawn = all_trees(length), samples[row, :, : length - 1]
        each = tree_scores(scores[row], trees)
        assert_frequencies([t.tobytes() for t in drawn], [t.tobytes() for t in trees], each)


def test_the_entropy_has_the_exact_gradient(all_trees):
    scores = normal(1, 1, 6, 6).requires_grad_()
    exact = torch.distributions.Categorical(logits=tree_scores(scores[0], all_trees(5))).entropy()
    charted = SpanCRF(scores, [5]).log_partition_and_entropy()[1].sum()
    torch.testing.assert_close(*(torch.autograd.grad(x, scores)[0] for x in (charted, exact)))


def random_grammar(seed, lengths, shared=False):
    rows, symbols = 1 if shared else len(lengths), PHRASAL + LEXICAL
    return (
        normal(seed, rows, symbols),
        normal(seed + 1, rows, PHRASAL, symbols, symbols),
        normal(seed + 2, len(lengths), max(lengths), LEXICAL),
    )


def derivations(trees, roots, rules, words):
    """Every labelling of every tree, and its score."""
    length, outcomes, scores = trees.shape[1] + 1, [], []
    roots, rules, words = roots.tolist(), rules.tolist(), words.tolist()
    for tree, labels, tags in itertools.product(
        trees.tolist(),
        itertools.product(range(PHRASAL), repeat=length - 1),
        itertools.product(range(LEXICAL), repeat=length),
    ):
        symbol = {(i, i + 1): PHRASAL + tag for i, tag in enumerate(tags)}
        symbol |= dict(zip(map(tuple, tree), labels, strict=True))
        score = roots[symbol[0, length]] + sum(words[i][tag] for i, tag in enumerate(tags))
        for split, (start, end) in enumerate(tree, 1):
            score += rules[symbol[start, end]][symbol[start, split]][symbol[split, end]]
        outcomes.append(str([tree, list(labels), list(tags)]))
        scores.append(score)
    return outcomes, torch.tensor(scores)


def spelled(found, row, length):
    sizes = (length - 1, length - 1, length)
    return str([part[row, :size].tolist() for part, size in zip(found, sizes, strict=True)])


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("lengths", [[1], [2, 1], [3], [5, 1, 4, 2]])
def test_inside_agrees_with_enumeration(all_trees, lengths, shared):
    roots, rules, words = random_grammar(sum(lengths), lengths, shared)
    inside = Inside(roots, rules, words, lengths)
    partitions, best = inside.log_partition(), inside.best()
    for row, length in enumerate(lengths):
        own = 0 if shared else row
        outcomes, scores = derivations(all_trees(length), roots[own], rules[own], words[row])
        assert partitions[row].item() == pytest.approx(scores.logsumexp(0).item(), abs=1e-4)
        assert spelled(best, row, length) == outcomes[scores.argmax()]


def partitions_in_logs(roots, rules, words, lengths):
    """The textbook's inside algorithm, for sentences too long to enumerate."""
    totals = []
    for row, length in enumerate(lengths):
        own = row % len(rules)
        chart = [pad(words[row, :length], (PHRASAL, 0), value=-1e9)]
        for width in range(2, length + 1):
            spans = length - width + 1
            pairs = [
                chart[left - 1][:spans, :, None] + chart[width - left - 1][left:, None]
                for left in range(1, width)
            ]
            phrases = (torch.stack(pairs)[:, :, None] + rules[own]).logsumexp((0, 3, 4))
            chart.append(pad(phrases, (0, LEXICAL), value=-1e9))
        totals.append((roots[own] + chart[-1][0]).logsumexp(0))
    return torch.stack(totals)


def test_a_long_improbable_sentence_does_not_underflow():
    roots, rules, words = random_grammar(0, [60])
    inside = Inside(roots, rules, words - 20, [60])
    without_exponentials = partitions_in_logs(roots, rules, words - 20, [60])
    torch.testing.assert_close(inside.log_partition(), without_exponentials)


@pytest.mark.parametrize("shared", [False, True])
def test_the_scaled_inside_pass_has_the_gradient_of_the_one_in_logs(shared):
    lengths = [9, 1, 2, 6]
    grammar = [x.mul(3).requires_grad_() for x in random_grammar(0, lengths, shared)]
    inside = Inside(*grammar, lengths)
    scaled, in_logs = (
        torch.autograd.grad(total.sum(), grammar)
        for total in (inside.log_partition(), partitions_in_logs(*grammar, lengths))
    )
    torch.testing.assert_close(scaled, in_logs, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("lengths", [[1], [5, 1, 4, 2]])
def test_the_likeliest_spans_agree_with_enumeration(all_trees, lengths):
    roots, rules, words = random_grammar(3, lengths)
    found = Inside(roots, rules, words, lengths).likeliest_spans()
    for row, length in enumerate(lengths):
        outcomes, scores = derivations(all_trees(length), roots[row], rules[row], words[row])
        phrases, tagged = np.zeros((length + 1, length + 1, PHRASAL)), np.zeros((length, LEXICAL))
        for outcome, chance in zip(outcomes, scores.softmax(0).tolist(), strict=True):
            tree, labels, tags = json.loads(outcome)
            tagged[range(length), tags] += chance
            for (start, end), label in zip(tree, labels, strict=True):
                phrases[start, end, label] += chance
        tree = max(all_trees(length).tolist(), key=lambda t: sum(phrases[*s].sum() for s in t))
        labels = [int(phrases[*span].argmax()) for span in tree]
        assert spelled(found, row, length) == str([tree, labels, tagged.argmax(1).tolist()])
