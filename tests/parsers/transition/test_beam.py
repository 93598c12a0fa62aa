"""Beam search and constraints against made-up scorers, which no trained model's habits hide."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treewright.parsers.transition.beam import Beam, best_supported, readings, search
from treewright.parsers.transition.confidence import gather_evidence
from treewright.parsers.transition.constraints import ANY_LABEL, constrain, satisfies
from treewright.parsers.transition.spans import build_tree
from treewright.parsers.transition.state import CLOSE, FIRST_OPEN, HIDDEN_LABEL, SHIFT, State
from treewright.parsers.transition.systems import SYSTEMS
from treewright.trees import Sentence

LABELS = ["ROOT", "", "A", "B"]
each_system = pytest.mark.parametrize("kind", SYSTEMS.values())


def noisy(system, seed, favourite=None):
    """Scores that depend on the top node alone, and may push one action whenever it is legal."""
    table = np.random.default_rng(seed).normal(size=(997, system.action_count)) * 2
    if favourite is not None:
        table[:, favourite] += 30

    def scorer(state):
        now = state.now
        return table[
            (now.position * 131 + now.action * 17 + now.open_count * 7 + now.child_count * 53) % 997
        ]

    return scorer


def every_parse(system, length, scorer):
    """The visible phrases and log-probability of every action sequence."""
    state, scores = State(np.array([length])), np.zeros(1)
    while len(state.top):
        logits = scorer(state)
        totals = scores[:, None] + logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        rows, actions = np.nonzero(system.legal(state))
        state.select(rows)
        system.apply(state, actions)
        scores, finished = totals[rows, actions], state.finished()
        for node, score in zip(state.top[finished].tolist(), scores[finished], strict=True):
            yield system.shown(state.phrases(node)), score
        state.select(~finished)
        scores = scores[~finished]


@st.composite
def requirements(draw):
    """A length, and spans that do not cross, outer before inner."""
    length, spans = draw(st.integers(1, 7)), []
    for _ in range(draw(st.integers(0, 12))):
        start = draw(st.integers(0, length - 1))
        end = draw(st.integers(start + 1, length))
        if not any(a < start < b < end or start < a < end < b for _, a, b in spans):
            spans.append((draw(st.sampled_from([ANY_LABEL, 2, 3])), start, end))
    return length, sorted(spans, key=lambda span: (span[1], -span[2]))


def holds(phrases, length, required):
    """Checked on the tree itself, apart from the decoder's bookkeeping."""
    tree = build_tree(Sentence.from_words(["w"] * length), ["X"] * length, phrases, LABELS)
    left = iter(tree.brackets())
    return all(
        any(b[1:] == (start, end) and label in (ANY_LABEL, LABELS.index(b.label)) for b in left)
        for label, start, end in required
    )


def constrained(system, scorer, beam, cases):
    state = State(np.array([length for length, _ in cases]))
    constraints = constrain(system, state, [required for _, required in cases])
    return state, search(system, state, scorer, beam, constraints)


@each_system
@settings(max_examples=80)
@given(
    cases=st.lists(requirements(), min_size=1, max_size=4),
    limit=st.integers(2, 4),
    width=st.integers(1, 4),
    seed=st.integers(0, 99),
    favourite=st.sampled_from([None, SHIFT, CLOSE, FIRST_OPEN, FIRST_OPEN + HIDDEN_LABEL, 4]),
)
def test_constraints_always_hold(kind, cases, limit, width, seed, favourite):
    system = kind(len(LABELS), limit)
    scorer = noisy(system, seed, favourite)
    state, found = constrained(system, scorer, Beam(width, trees=width), cases)
    for (length, required), trees, greedy in zip(cases, found.ranked, found.greedy, strict=True):
        assert trees
        for phrases in (*trees, [p for p in state.phrases(greedy) if p[0] > HIDDEN_LABEL]):
            assert holds(phrases, length, required)
            assert satisfies(phrases, required)


@each_system
@pytest.mark.parametrize("favourite", [SHIFT, CLOSE, FIRST_OPEN + HIDDEN_LABEL])
def test_constraints_nest_far_beyond_the_limit(kind, favourite):
    system, length = kind(len(LABELS), 2), 40
    cases = [
        (length, [(2, 0, end) for end in range(length, 0, -1)]),
        (length, [(ANY_LABEL, start, length) for start in range(length)]),
        (1, [(2 + depth % 2, 0, 1) for depth in range(length)]),
    ]
    _, found = constrained(system, noisy(system, 0, favourite), Beam(2, trees=1), cases)
    assert all(holds(*trees, *case) for trees, case in zip(found.ranked, cases, strict=True))


@each_system
def test_constraints_rule_out_no_tree_that_meets_them(kind):
    system = kind(len(LABELS), 2 if kind.opens_after_first_child else 3)
    scorer, length = noisy(system, 0), 2
    trees = {phrases for phrases, _ in every_parse(system, length, scorer)}
    spans = [(label, *span) for span in ((0, 2), (0, 1), (1, 2)) for label in (2, ANY_LABEL)]
    for required in itertools.combinations(spans, 2):
        meeting = {phrases for phrases in trees if satisfies(phrases, required)}
        _, found = constrained(system, scorer, Beam(10**6, trees=10**6), [(length, required)])
        assert meeting <= found.ranked[0].keys()


@each_system
@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_finds_the_best_distinct_trees(kind, seed):
    system = kind(len(LABELS), 2)
    scorer, length = noisy(system, seed), 2 if kind.opens_after_first_child else 3
    parses = sorted(every_parse(system, length, scorer), key=lambda parse: parse[1])
    best = dict(parses)
    assert len(best) < len(parses)  # Some sequences differ only in hidden phrases.
    found = search(system, State(np.array([length])), scorer, Beam(10**6, trees=7)).ranked[0]
    assert list(found.values()) == pytest.approx(sorted(best.values(), reverse=True)[:7])
    assert found == pytest.approx({phrases: best[phrases] for phrases in found})


@each_system
@settings(max_examples=25)
@given(
    lengths=st.lists(st.integers(1, 9), min_size=1, max_size=4),
    width=st.integers(1, 5),
    seed=st.integers(0, 99),
)
def test_the_beam_keeps_the_greedy_parse_and_ignores_the_batch(kind, lengths, width, seed):
    system, beam = kind(len(LABELS), 3), Beam(width, trees=width)
    scorer, state = noisy(system, seed), State(np.array(lengths))
    found = search(system, state, scorer, beam)
    for length, trees, greedy in zip(lengths, found.ranked, found.greedy, strict=True):
        alone = State(np.array([length]))
        (node,) = search(system, alone, scorer, Beam(0)).greedy
        assert state.phrases(greedy) == alone.phrases(node)
        assert next(iter(trees.values())) >= found.scores[greedy]
        assert search(system, State(np.array([length])), scorer, beam).ranked == [trees]


@each_system
def test_a_share_is_the_probability_of_the_trees_with_that_phrase(kind):
    system = kind(len(LABELS), 2)
    noise = noisy(system, 1)

    def scorer(state):
        return np.where(system.legal(state), noise(state), -np.inf)

    state = State(np.array([2]))
    (evidence,) = gather_evidence(state, search(system, state, scorer, Beam(10**6)))
    parses = list(every_parse(system, 2, scorer))
    assert len(evidence.shares) > 2
    for phrase, share in evidence.shares.items():
        assert share == pytest.approx(sum(np.exp(s) * tree.count(phrase) for tree, s in parses))


def test_trees_that_agree_on_a_phrase_outvote_the_likeliest():
    whole, left, right, word = (2, 0, 4), (3, 0, 2), (3, 1, 4), (3, 3, 4)
    chances = {(whole, left): 0.4, (whole, right): 0.35, (whole, right, word): 0.25}
    assert best_supported({tree: np.log(p) for tree, p in chances.items()}) == (whole, right)
    assert best_supported({(whole, left): -1.0, (whole, right): -1.0}) == (whole, left)


@each_system
@pytest.mark.parametrize("seed", range(10))
def test_the_best_supported_tree_can_expect_the_fewest_errors(kind, seed):
    system = kind(len(LABELS), 3)
    found = search(system, State(np.arange(1, 9)), noisy(system, seed), Beam(8, trees=8))
    for ranked in found.ranked:
        errors = {
            tree: sum(np.exp(score) * len(set(tree) ^ set(true)) for true, score in ranked.items())
            for tree in ranked
        }
        # A long sentence's probabilities are too small for a float.
        chosen = best_supported({tree: score - 5000 for tree, score in ranked.items()})
        assert errors[chosen] == pytest.approx(min(errors.values()), rel=1e-6, abs=0)


def test_another_reading_is_shown_before_a_stray_bracket_that_scores_a_little_more():
    best = ((2, 0, 4), (3, 2, 4))
    stray, likely = (*best, (3, 2, 3)), (*best, (3, 0, 2))
    reading = ((2, 0, 4), (2, 2, 4), (3, 3, 4), (3, 2, 3))
    ranked = {best: 0.0, likely: -1.0, stray: -6.0, reading: -9.0}
    assert list(readings(ranked, 3).items()) == [(best, 0.0), (likely, -1.0), (reading, -9.0)]
    assert list(readings(ranked, 1)) == [best]
