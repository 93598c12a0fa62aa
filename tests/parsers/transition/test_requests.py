"""Confidence, alternatives and constraints, as a caller meets them."""

import json
import math
import shutil
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treewright
from treewright.errors import InputError, ModelError, UsageError
from treewright.parsers.transition import calibration, model
from treewright.parsers.transition.calibration import Observation, fit_calibration
from treewright.parsers.transition.confidence import FEATURES
from treewright.trees import Bracket, Tree

SENTENCES = [
    text.split()
    for text in (
        "we saw the old otter near a river .",
        "rain",
        "near the the fell they kettle ! under",
        "every baker left !",
    )
]


@pytest.fixture(scope="module")
def top_down_model(train_tiny):
    return train_tiny(system="top-down", steps=10)


@pytest.fixture(scope="module")
def beam_model(train_tiny, tiny_model):
    return train_tiny({"beam": 4}, from_model=tiny_model)


@pytest.fixture(scope="module", params=["in-order", "top-down", "ensemble", "beam"])
def parser(request, tiny_model, top_down_model, beam_model, train_tiny):
    if request.param == "beam":
        return treewright.load(beam_model, threads=1)
    if request.param == "ensemble":
        return treewright.load([tiny_model, train_tiny(seed=5)], threads=1)
    return treewright.load(tiny_model if request.param == "in-order" else top_down_model, threads=1)


@pytest.fixture(scope="module")
def trained(tiny_model):
    return treewright.load(tiny_model, threads=1)


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "copy")


def ranked(tree):
    return (tree, *tree.alternatives)


def everything(tree):
    return [(str(t), t.score, [p.confidence for p in t.phrases()]) for t in ranked(tree)]


def stored(folder):
    return json.loads((folder / "manifest.json").read_text())["fitted"]["calibration"]


def store(folder, calibration):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["fitted"]["calibration"] = calibration
    (folder / "manifest.json").write_text(json.dumps(manifest))


def with_beam(folder, width, tmp_path):
    copy = shutil.copytree(folder, tmp_path / str(width))
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["config"]["beam"] = width
    (copy / "manifest.json").write_text(json.dumps(manifest))
    return treewright.load(copy, threads=1)


def jumbled(length):
    words = [word for sentence in SENTENCES for word in sentence]
    return np.random.default_rng(0).choice(words, (60, length)).tolist()


def without_the_vote(monkeypatch):
    monkeypatch.setattr(model, "best_supported", lambda trees: max(trees, key=trees.get))


@pytest.mark.parametrize("too_narrow_to_vote", [False, True])
def test_a_model_with_a_beam_finds_likelier_trees(
    beam_model, too_narrow_to_vote, tmp_path, monkeypatch
):
    greedy = with_beam(beam_model, 1, tmp_path)
    if too_narrow_to_vote:
        wide = with_beam(beam_model, 2, tmp_path)
    else:
        wide = treewright.load(beam_model, threads=1)
        without_the_vote(monkeypatch)
    words = jumbled(4)
    scores = [
        {str(tree): tree.score for tree in ranked(best)}
        for best in wide.parse_tokens(words, k_best=100)
    ]
    trees = zip(scores, wide.parse_tokens(words), greedy.parse_tokens(words), strict=True)
    gains = [score[str(found)] - score.get(str(first), -math.inf) for score, found, first in trees]
    assert min(gains) >= 0 < max(gains)


def test_the_trees_of_a_wider_beam_vote(beam_model, tmp_path, monkeypatch):
    wide = with_beam(beam_model, 8, tmp_path)
    voted = list(map(str, wide.parse_tokens(jumbled(8))))
    without_the_vote(monkeypatch)
    assert list(map(str, wide.parse_tokens(jumbled(8)))) != voted


def test_confidence_leaves_the_tree_alone(parser):
    plain = list(parser.parse_tokens(SENTENCES))
    trees = list(parser.parse_tokens(SENTENCES, confidence=True))
    assert trees == plain
    assert all(0 < phrase.confidence < 1 for tree in trees for phrase in tree.phrases())
    assert all(phrase.confidence is None for tree in plain for phrase in tree.phrases())
    assert all(tree.score is None and not tree.alternatives for tree in trees + plain)


@pytest.mark.parametrize("count", [2, 12])
def test_alternatives_are_distinct_and_ranked(parser, count):
    for words, tree in zip(SENTENCES, parser.parse_tokens(SENTENCES, k_best=count), strict=True):
        scores = [other.score for other in ranked(tree)]
        # The toy grammar has four labels and no chains, so a lone word has five trees.
        expected = count if len(words) > 1 else min(count, 5)
        assert len({str(other) for other in ranked(tree)}) == len(scores) == expected
        assert scores == sorted(scores, reverse=True)
        assert 0 < sum(map(math.exp, scores)) <= 1
        assert all(other.words == words for other in ranked(tree))


def test_a_phrase_has_one_confidence_whatever_else_is_asked(parser):
    known = {}
    for options in ({}, {"k_best": 5}, {"constraints": [[(1, 3)]]}):
        (tree,) = parser.parse_tokens(SENTENCES[:1], confidence=True, **options)
        assert ranked(tree) == ranked(next(parser.parse_tokens(SENTENCES[:1], **options)))
        for phrase in (phrase for other in ranked(tree) for phrase in other.phrases()):
            assert 0 < phrase.confidence < 1
            key = phrase.label, phrase.span
            assert known.setdefault(key, phrase.confidence) == phrase.confidence


@pytest.mark.parametrize("count", [1, 4])
def test_results_do_not_depend_on_the_batch(parser, count, monkeypatch):
    constraints = [[(1, 3, "PP")], None, [], [(0, 4, "NP"), (1, 4)]]
    options = {"confidence": True, "k_best": count}
    alone = [
        everything(next(parser.parse_tokens([words], constraints=[spans], **options)))
        for words, spans in zip(SENTENCES, constraints, strict=True)
    ]
    for budget in (model._BEAM_WORDS, 160):
        monkeypatch.setattr(model, "_BEAM_WORDS", budget)
        together = parser.parse_tokens(SENTENCES, constraints=constraints, **options)
        assert list(map(everything, together)) == alone


def test_a_search_in_several_batches_prepares_the_words_once(trained, monkeypatch):
    made, searched = Mock(wraps=model.NetworkScorer), Mock(wraps=model.search)
    monkeypatch.setattr(model, "NetworkScorer", made)
    monkeypatch.setattr(model, "search", searched)
    monkeypatch.setattr(model, "_BEAM_WORDS", 40)
    list(trained.parse_tokens(SENTENCES, k_best=2))
    assert searched.call_count == len(SENTENCES)
    assert made.call_count == 2  # The other is for the greedy parses.


def test_a_long_sentence_gets_a_narrower_beam(trained, monkeypatch):
    widths, search = [], model.search

    def watched(system, state, scorer, beam, constraints):
        widths.append(beam.width)
        return search(system, state, scorer, beam, constraints)

    monkeypatch.setattr(model, "search", watched)
    monkeypatch.setattr(model, "_BEAM_WORDS", 40)
    assert all(tree.alternatives for tree in trained.parse_tokens(SENTENCES[:2], k_best=20))
    assert widths == [32, 4]


@settings(max_examples=25)
@given(data=st.data(), words=st.sampled_from(SENTENCES), count=st.sampled_from([1, 3]))
def test_constraints_hold_or_cross(parser, data, words, count):
    ends = st.lists(st.integers(0, len(words)), min_size=2, max_size=2, unique=True).map(sorted)
    labels = st.sampled_from([None, "", "NP", "VP", "PP"])
    drawn = data.draw(st.lists(st.tuples(ends, labels), max_size=5))
    spans = [(*span, label) for span, label in drawn]
    trees = parser.parse_tokens([words], constraints=[spans], k_best=count)
    if any(a < c < b < d for a, b, _ in spans for c, d, _ in spans):
        with pytest.raises(InputError, match=r"sentence 0: the constraints .* cross"):
            next(trees)
        return
    for tree in ranked(next(trees)):
        for start, end, label in spans:
            assert any(b[1:] == (start, end) and label in (None, "", b[0]) for b in tree.brackets())


def test_constraints_that_already_hold_change_nothing(parser):
    plain = list(parser.parse_tokens(SENTENCES))
    constraints = [dict.fromkeys(tree.brackets()) for tree in plain]
    assert list(parser.parse_tokens(SENTENCES, constraints=constraints)) == plain


def test_a_constraint_is_met_with_no_needless_change(trained):
    words, spans = (
        ["we", "saw", "the", "otter", "near", "a", "river", "."],
        [np.array([2, 7]), (2, 7, "NP")],
    )
    (tree,) = trained.parse_tokens([words], constraints=[spans * 2], confidence=True)
    assert {("S", 0, 8), ("NP", 0, 1), ("NP", 2, 7), ("NP", 5, 7)} <= set(tree.brackets())
    (forced,) = (phrase for phrase in tree.phrases() if phrase.span == (2, 7))
    assert forced.confidence < 0.5  # The toy grammar has no such NP.
    assert tree.children[0].confidence > 0.5


def test_labels_on_one_span_nest_as_given(parser):
    for labels in (["PP", "S", "NP"], ["NP", "S", "PP"]):
        (tree,) = parser.parse_tokens([["rain"]], constraints=[[(0, 1, label) for label in labels]])
        left = (phrase.label for phrase in tree.phrases())
        assert all(label in left for label in labels)


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(0, 4), (0, 2), (1, 3, "NP")], r"\(0, 2\) and \(1, 3\) cross"),
        ([(0, 5)], "outside its 4 words"),
        ([(-1, 2)], "outside its 4 words"),
        ([(2, 2)], "empty"),
        ([(0, 2, "np")], "'np', which this model never gives; .* NP PP S VP$"),
        ([(0, 4, "ROOT")], "never gives"),
        ([(0, 2, ["NP"])], "never gives"),
        ([(0.0, 2.0)], r"is not \(start, end\)"),
        ([("NP", 0, 2)], r"is not \(start, end\)"),
        ([(0, 2, "NP", 1)], r"is not \(start, end\)"),
        ((0, 2), "give each sentence a list"),
        (7, "must be a list"),
    ],
)
def test_bad_constraints_are_refused(trained, spans, message):
    constraints = [[Bracket("NP", 0, 1)], spans]
    with pytest.raises(InputError, match=f"^sentence 1: .*{message}"):
        list(trained.parse_tokens([["rain"], SENTENCES[3]], constraints=constraints))


def test_an_empty_sentence_takes_every_option_but_no_span(trained):
    assert not next(trained.parse_tokens([[]], constraints=[[]], confidence=True, k_best=3))
    with pytest.raises(InputError, match="outside its 0 words"):
        next(trained.parse_tokens([[]], constraints=[[(0, 1)]]))


def test_the_command_prints_confidences_and_scores(cli, tiny_model):
    options = ("--confidence", "--k-best", 3, "--format", "jsonl", "--threads", 1)
    record = json.loads(cli("parse", "--model", tiny_model, "--text", "we fell .", *options).out)
    assert all(phrase["confidence"] > 0.5 for phrase in record["phrases"])
    assert [other["score"] < record["score"] for other in record["alternatives"]] == [True, True]


def test_calibration_follows_the_dev_trees(copy, toy_treebank, tmp_path):
    def confidence(label):
        (tree,) = treewright.load(copy, threads=1).parse_tokens(SENTENCES[3:], confidence=True)
        return tree.find(label)[0].confidence

    assert stored(copy)["phrases"] > 0
    assert confidence("VP") > 0.9
    other = tmp_path / "other.mrg"
    other.write_text((toy_treebank / "dev.mrg").read_text().replace("(VP", "(XP") * 10)
    treewright.calibrate(copy, other)
    assert confidence("VP") < 0.2
    assert confidence("NP") > 0.8


def test_a_shipped_model_is_not_calibrated_in_place(toy_treebank):
    with pytest.raises(UsageError, match="export it"):
        treewright.calibrate("en", toy_treebank / "dev.mrg")


def test_calibration_reads_a_bounded_sample(copy, toy_treebank, monkeypatch):
    before = stored(copy)["phrases"]
    monkeypatch.setattr(calibration, "_MOST_WORDS", 1)
    treewright.calibrate(copy, toy_treebank / "dev.mrg")
    assert 0 < stored(copy)["phrases"] < before / 5


@pytest.mark.parametrize("calibration", [None, {"version": 999, "curve": []}])
def test_a_model_without_a_usable_calibration_warns_once(copy, calibration, caplog):
    store(copy, calibration)
    parser = treewright.load(copy, threads=1)
    trees = list(parser.parse_tokens(SENTENCES, confidence=True))
    assert all(0 < phrase.confidence < 1 for tree in trees for phrase in tree.phrases())
    assert caplog.text.count("no calibration") == 1


def test_a_damaged_calibration_is_named(copy):
    store(copy, stored(copy) | {"plain": "?"})
    with pytest.raises(ModelError, match="damaged"):
        treewright.load(copy, threads=1)


def test_an_ensemble_of_twins_is_as_sure_as_one(trained, tiny_model):
    twins = treewright.load([tiny_model, tiny_model], threads=1)
    one, two = (p.parse_tokens(SENTENCES, confidence=True, k_best=3) for p in (trained, twins))
    assert list(map(everything, one)) == list(map(everything, two))


def test_a_saved_ensemble_can_have_its_own_calibration(tiny_model, tmp_path):
    folder, dev = tmp_path / "both", tmp_path / "dev.mrg"
    for name in "ab":
        shutil.copytree(tiny_model, folder / name)
    manifest = {"format": 1, "kind": "ensemble", "members": ["a", "b"]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    dev.write_text(f"{Tree('X', [Tree('X', word=word) for word in SENTENCES[3]])}\n" * 20)
    treewright.calibrate(folder, dev)
    (tree,) = treewright.load(folder, threads=1).parse_tokens(SENTENCES[3:], confidence=True)
    assert max(phrase.confidence for phrase in tree.phrases()) < 0.2


def observations(shares, rights):
    rows = [np.array([{"constant": 1, "share": x}.get(f, 0.0) for f in FEATURES]) for x in shares]
    return [Observation(row, "NP", True, right) for row, right in zip(rows, rights, strict=True)]


def test_the_fit_recovers_a_known_curve():
    random = np.random.default_rng(0)
    shares = random.normal(2, 3, size=4000)
    rights = random.random(len(shares)) < 1 / (1 + np.exp(1 - 0.5 * shares))
    fitted = fit_calibration(observations(shares, rights)).plain
    assert fitted.weights["share"] == pytest.approx(0.5, abs=0.05)
    assert fitted.weights["constant"] + fitted.labels["NP"] == pytest.approx(-1, abs=0.15)


@pytest.mark.parametrize("rights", [[], [True], [False], [True] * 500, [False] * 500])
def test_the_fit_stays_finite_when_dev_phrases_all_agree(rights):
    seen = observations([6.0] * len(rights), rights)
    fitted = fit_calibration(seen).plain
    (log_odds,) = fitted.log_odds(observations([6.0], [True])[0].features[None], ["NP"])
    assert abs(log_odds) < 15
    assert (log_odds > 0) == all(rights)
