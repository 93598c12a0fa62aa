"""Each reading has tags that fit its own phrases."""

import numpy as np

import treewright
from treewright.parsers.transition.tagging import Retagger, count_places
from treewright.trees import Tree

NOUN = Tree.from_string("(S (NP (PRP I)) (VP (VBD saw) (NP (PRP$ her) (NN duck))))")
VERB = Tree.from_string("(S (NP (PRP I)) (VP (VBD saw) (S (NP (PRP her)) (VP (VB duck)))))")
TAGS = ["PRP", "PRP$", "VBD", "VB", "NN"]


def test_places_are_counted_and_added_to_earlier_counts():
    trees = [(["A", "B", None], [("X", 0, 3)]), (["A", "A"], [(None, 1, 2)])]
    expected = {"ROOT first": {"A": 1}, "X first": {"A": 3}, "X inside": {"B": 1}}
    assert count_places(trees, {"X first": {"A": 2}}) == expected


def test_a_word_in_another_place_takes_a_tag_that_is_within_reach():
    counts = count_places([(tree.tags, tree.brackets()) for tree in (NOUN, VERB)] * 50, {})
    sure = np.array([[tag == own for tag in TAGS] for own in NOUN.tags], float)
    for lead, expected in ((3, VERB.tags), (30, NOUN.tags)):
        tags = Retagger(counts, TAGS).tags(NOUN.tags, lead * sure, NOUN.brackets(), VERB.brackets())
        assert tags == list(expected)
    without_counts = Retagger({}, TAGS)
    assert without_counts.tags(NOUN.tags, sure, NOUN.brackets(), VERB.brackets()) == list(NOUN.tags)


def test_a_parser_retags_other_readings_but_not_the_callers_tags(tiny_model):
    parser, words = treewright.load(tiny_model, threads=1), ["we", "saw", "the", "otter", "."]
    (plain,) = parser.parse_tokens([words])
    (best,) = parser.parse_tokens([words], k_best=30)
    assert best == plain
    assert any(tree.tags != plain.tags for tree in best.alternatives)
    (given,) = parser.parse_tokens([words], tags=[plain.tags], k_best=30)
    assert all(tree.tags == plain.tags for tree in given.alternatives)
