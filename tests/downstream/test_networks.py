"""The batched networks against slow, literal versions, and estimates against exact sums."""

import itertools

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from treewright.downstream.forest import padded
from treewright.downstream.language_models.networks import LSTM
from treewright.downstream.language_models.pcfg_network import PCFG
from treewright.downstream.language_models.rnng_network import RNNG
from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.network.features import END, START

WORDS, SIZE = 6, 8
SENTENCES = [np.array(ids) for ids in ([3, 4, 5, 0, 3, 4], [4], [5, 3, 3, 4], [0, 5])]


def random_network(kind, spread=0.5, **sizes):
    torch.manual_seed(0)
    network = kind(kind.Config(size=SIZE, **sizes), WORDS, TorchOps({}, torch.device("cpu")))
    with network.ops.creating():
        network.log_weights(SENTENCES, 1, np.random.default_rng(0))
    for weight in network.ops.weights.values():
        torch.nn.init.normal_(weight, std=spread)
    return network


@pytest.fixture(scope="module")
def rnng():
    return random_network(RNNG, layers=2, parser_size=4)


def step_by_step(rnng, ids, tree):
    """log p(words, tree), with a real stack and one action at a time."""
    ops, table = rnng.ops, rnng.ops.weights["words.weight"]
    zeros = torch.zeros(1, SIZE)

    def push(h, c, beneath):
        x, layers = h, []
        for layer, state in enumerate(beneath):
            gates = ops.lstm_gates(x, f"lstm.{layer}", SIZE)
            layers.append(ops.lstm_cell(gates, *state, f"lstm.{layer}", SIZE))
            x = layers[-1][0]
        stack.append((h, c, layers))

    stack, total = [], 0
    push(table[[START]], zeros, [(zeros, zeros)] * 2)
    closing = [end for _, end in tree]
    actions = [a for i, word in enumerate(ids, 1) for a in [word] + [None] * closing.count(i)]
    for word in [*actions, END]:
        state = stack[-1][2][-1][0]
        if len(stack) > 2:
            total += logsigmoid(ops.linear(state, "action", 1) * (1 if word is None else -1))[0, 0]
        if word is None:
            (right_h, right_c, _), (left_h, left_c, _) = stack.pop(), stack.pop()
            gates = ops.linear(torch.cat([left_h, right_h], 1), "compose", 5 * SIZE).chunk(5, 1)
            left, right, admit, show = (gate.sigmoid() for gate in gates[:4])
            c = left * left_c + right * right_c + admit * gates[4].tanh()
            push(show * c.tanh(), c, stack[-1][2])
        else:
            total += (state @ table.T + ops.weights["words.bias"]).log_softmax(1)[0, word]
            push(table[[word]], zeros, stack[-1][2])
    return total


def test_whole_trajectories_equal_one_action_at_a_time(rnng):
    trees = rnng.parser(SENTENCES, temperature=9).sample(5, np.random.default_rng(0))
    batched = rnng.log_joint(SENTENCES, trees)
    literal = [
        step_by_step(rnng, ids.tolist(), tree[: len(ids) - 1].tolist())
        for ids, own in zip(SENTENCES, trees, strict=True)
        for tree in own
    ]
    torch.testing.assert_close(batched.flatten(), torch.stack(literal))
    weight = rnng.ops.weights["compose.weight"]
    gradients = (torch.autograd.grad(x, weight)[0] for x in (batched.sum(), sum(literal)))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_the_estimated_probability_is_the_sum_over_trees(rnng, all_trees):
    estimates = rnng.log_probabilities(SENTENCES, 4_000, np.random.default_rng(0))
    for ids, estimate in zip(SENTENCES, estimates, strict=True):
        exact = rnng.log_joint([ids], all_trees(len(ids))[None]).logsumexp(1).item()
        assert estimate == pytest.approx(exact, abs=0.1)


def test_the_urnng_objective_and_its_gradient_are_unbiased(rnng, all_trees):
    ids, copies = SENTENCES[2], 600
    trees, parser = all_trees(len(ids))[None], rnng.parser([ids])
    proposed = parser.score(trees) - parser.log_partition()
    exact = (proposed.exp() * (rnng.log_joint([ids], trees) - proposed)).sum()
    sampled = rnng.unsupervised_bound([ids] * copies, 4, np.random.default_rng(0)).mean()
    assert sampled.item() == pytest.approx(exact.item(), abs=0.1)
    weights = [rnng.ops.weights[name] for name in ("parser.score.weight", "action.weight")]
    for found, wanted in zip(
        *(torch.autograd.grad(x, weights) for x in (sampled, exact)), strict=True
    ):
        assert (found - wanted).norm() < 0.15 * wanted.norm()


def test_the_supervised_bound_ignores_its_neighbours(rnng, all_trees):
    trees = [all_trees(len(ids))[-1] for ids in SENTENCES]
    alone = [
        rnng.supervised_bound([ids], tree[None]) for ids, tree in zip(SENTENCES, trees, strict=True)
    ]
    torch.testing.assert_close(rnng.supervised_bound(SENTENCES, padded(trees)), torch.cat(alone))


def test_the_lstm_spends_all_its_probability():
    lstm = random_network(LSTM, layers=2)
    lstm.ops.weights["words.bias"].data[END] = 5  # So that hardly any sentence is long.
    words = [word for word in range(WORDS) if word != END]
    every = [np.array(ids, int) for n in range(4) for ids in itertools.product(words, repeat=n)]
    total = np.exp(lstm.log_probabilities(every, 1, np.random.default_rng(0))).sum()
    assert 0.999 < total < 1.00001


def test_the_neural_pcfg_spends_all_its_probability():
    pcfg = random_network(PCFG, 0.1, nonterminals=2, preterminals=40, latent_size=0)
    every = [
        np.array(ids) for n in (1, 2, 3, 4) for ids in itertools.product(range(WORDS), repeat=n)
    ]
    total = np.exp(pcfg.log_probabilities(every, 1, np.random.default_rng(0))).sum()
    assert 0.999 < total < 1.00001


def test_the_compound_pcfg_estimates_the_integral_over_its_latent():
    pcfg = random_network(PCFG, 0.3, nonterminals=2, preterminals=3, latent_size=1, encoder_size=4)
    grid, step = np.linspace(-6, 6, 201, retstep=True, dtype=np.float32)
    latent = torch.tensor(grid)[:, None]
    prior = torch.distributions.Normal(0, 1).log_prob(latent[:, 0]) + np.log(step)
    estimates = pcfg.log_probabilities(SENTENCES, 2_000, np.random.default_rng(0))
    for ids, estimate in zip(SENTENCES, estimates, strict=True):
        exact = (
            (pcfg.grammar([ids] * len(grid), latent).log_partition() + prior).logsumexp(0).item()
        )
        assert estimate == pytest.approx(exact, abs=0.1)
        assert pcfg.bound([ids] * 500, np.random.default_rng(0)).mean() < exact
