import itertools
import json
import random

import pytest

from treewright import Tree, compare, evaluate


def guesses(seed, skill, sentences=8):
    chance = random.Random(seed)
    trees = []
    for length in range(2, 2 + sentences):
        labels = [chance.choices(["A", "B", "A (A"], [skill, 1, 1])[0] for _ in range(length)]
        text = "".join(f"({label} (T w) " for label in labels)
        trees.append(Tree.from_string(text + ")" * (text.count("(") - text.count(")"))))
    return trees


GOLD, A, B = guesses(0, 10**9), guesses(1, 2), guesses(2, 4)


@pytest.fixture(scope="module")
def enumerated():
    """The p-value by its definition: swap whole trees in every way, and score them again."""
    observed = abs(evaluate(GOLD, B).f1 - evaluate(GOLD, A).f1)
    as_large = 0
    for sides in itertools.product(*[[(a, b), (b, a)] for a, b in zip(A, B, strict=True)]):
        one, other = zip(*sides, strict=True)
        as_large += abs(evaluate(GOLD, one).f1 - evaluate(GOLD, other).f1) > observed - 1e-9
    assert 5 < as_large < 200
    return as_large / 2 ** len(GOLD)


def test_a_small_case_is_enumerated(enumerated):
    result = compare(GOLD, A, B)
    assert (result.exact, result.p_value) == (True, enumerated)
    assert result.difference == pytest.approx(evaluate(GOLD, B).f1 - evaluate(GOLD, A).f1)
    assert compare(GOLD, B, A).p_value == enumerated


def test_random_trials_agree_with_enumeration(enumerated):
    results = [compare(GOLD, A, B, trials=50, seed=seed) for seed in range(200)]
    assert not results[0].exact
    assert results[0] == compare(GOLD, A, B, trials=50)
    share = sum(result.p_value * 51 - 1 for result in results) / (200 * 50)
    assert share == pytest.approx(enumerated, abs=0.015)  # Three standard errors.


def test_equal_parsers_and_empty_input_do_not_differ():
    for result in (compare(GOLD, A, A), compare([], [], [])):
        assert (result.difference, result.p_value) == (0, 1)


def test_a_sampled_p_value_is_never_zero():
    assert compare(GOLD * 9, A * 9, GOLD * 9, trials=999).p_value == 0.001


def test_the_command(cli, files):
    paths = files("(S (A a))\n(S (A b))\n", "\n(S (A b))\n", "(S (A a))\n(S (A b))\n")
    outcome = cli("compare", *paths, "--json")
    figures = json.loads(outcome.out)
    assert (figures["difference"], figures["p_value"]) == (pytest.approx(100 / 3), 1)
    assert "A: 1 of 2 predicted trees are missing" in outcome.err
    assert "+33.33" in cli("compare", *paths).out
