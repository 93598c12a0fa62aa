"""Edits to a tree, the parse around them, and changes of its words."""

import random

import treewright
from treewright import Tree
from treewright.parsers.parser import engine_of
from treewright.web.page.correction import (
    Draft,
    add_empty,
    edit_node,
    make_phrase,
    readings,
    reparse,
)
from treewright.web.page.rewording import joined, portion, reword

TREE = "(ROOT (S (NP (DT The) (NN otter)) (VP (VBD saw) (NP (DT a) (NN clam)))))"
TRACED = "(ROOT (S (NP-SBJ-1 (NN Rain)) (VP (VBD began) (S (NP (-NONE- *-1)) (VP (VB falling))))))"


def draft():
    return Draft(Tree.from_string(TREE))


def test_a_new_phrase_replaces_what_crosses_it_earlier_decisions_included():
    first = make_phrase(draft(), 1, 3, "PP")
    assert first.tree.brackets() == [("S", 0, 5), ("PP", 1, 3), ("NP", 3, 5)]
    second = make_phrase(first, 2, 5)
    assert second.tree.brackets() == [("S", 0, 5), ("X", 2, 5), ("NP", 3, 5)]
    assert second.required == (("", 2, 5),)


def test_a_node_is_relabelled_wrapped_or_removed():
    wrapped = edit_node(draft(), 5, "wrap", "S")
    assert wrapped.required == (("S", 2, 5), ("VP", 2, 5))
    assert edit_node(wrapped, 6, "remove").tree.brackets()[2:] == [("S", 2, 5), ("NP", 3, 5)]
    assert edit_node(draft(), 4, "relabel", "NNP").tree.tags[1] == "NNP"
    assert ("NX", 1, 2) in edit_node(draft(), 4, "wrap", "NX").tree.brackets()


def test_a_real_parser_keeps_every_decision(tiny_model):
    parser, chance = treewright.load(tiny_model), random.Random(0)
    for _ in range(4):
        now = Draft(next(parser.parse_tokens([["The", "cat", "saw", "a", "dog", "here", "."]])))
        for _ in range(5):
            number, node = chance.choice(list(enumerate(now.tree.nodes()))[1:])
            label = chance.choice(["NP", "VP", "NP-SBJ", "UNHEARD"])
            if chance.random() < 0.4:
                now = make_phrase(now, *sorted(chance.sample(range(8), 2)), label)
            else:
                actions = ["relabel", "wrap", "remove"][: 3 if node.children else 2]
                now = edit_node(now, number, chance.choice(actions), label)
            tags = now.tree.tags
            for reading in readings(engine_of(parser), now, 3):
                brackets = reading.tree.brackets()
                assert reading.tree.tags == tags
                assert set(now.required) <= set(brackets)
                for span in now.closed:
                    wanted = [b for b in now.required if b[1:] == span]
                    assert [b for b in brackets if b[1:] == span] == wanted
            now = reparse(engine_of(parser), now)


def test_a_new_phrase_goes_above_those_on_its_words_and_takes_in_their_traces():
    traced = Draft(Tree.from_string(TRACED))
    assert str(make_phrase(traced, 2, 3).tree) == TRACED
    assert "(SBAR (S (NP (-NONE- *-1)) (VP" in str(make_phrase(traced, 2, 3, "SBAR").tree)
    assert make_phrase(traced, 2, 3, "SBAR").required == (("SBAR", 2, 3), ("S", 2, 3), ("VP", 2, 3))


def test_an_empty_element_is_added_as_a_sister_and_removed_with_its_phrase():
    added = add_empty(draft(), 7, "ADVP-TMP *T*-2", after=True)
    assert str(added.tree).endswith("(NN clam)) (ADVP-TMP (-NONE- *T*-2)))))")
    assert str(add_empty(draft(), 7, "0", after=False).tree).count("saw) (-NONE- 0) (NP") == 1
    assert str(edit_node(added, 11, "remove").tree) == TREE


def test_decisions_follow_their_words():
    decided = edit_node(draft(), 7, "relabel", "PP")
    assert reword(decided, 0, 2, ["It"]).required == (("PP", 2, 4),)
    assert reword(decided, 4, 5, ["big", "crab"]).required == (("PP", 3, 6),)
    assert reword(decided, 3, 3, ["here"]).required == (("PP", 4, 6),)
    assert portion(decided, 2, 5).required == (("PP", 1, 3),)
    assert portion(decided, 0, 4).required == ()
    assert joined(draft(), decided).closed == {(8, 10)}


def test_joined_trees_keep_their_traces_apart_and_a_cut_leaves_each_with_its_phrase():
    traced = Draft(Tree.from_string(TRACED))
    both = joined(traced, traced).tree
    assert [node.antecedent.span for node in both.leaves() if node.antecedent] == [(0, 1), (4, 5)]
    assert [portion(traced, *cut).tree.words for cut in [(0, 2), (2, 3)]] == [
        ["Rain", "began"],
        ["*-1", "falling"],
    ]
