"""A call does what was plainly meant, or raises an error with the remedy."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import treewright
from treewright import InputError, Tree, UsageError, measure, search

TEXTS = ["We fell.", "They left."]
TREE = Tree.from_string("(S (NP-SBJ (NN Ice)) (VP (VBZ melts) (ADVP (RB away))))")


class Frame:
    """Like pandas's, it iterates over the names of its columns."""

    columns = ("text",)

    def __iter__(self):
        return iter(self.columns)


@pytest.fixture(scope="module")
def parser(tiny_model):
    return treewright.load(tiny_model)


@pytest.mark.parametrize(
    ("method", "argument", "remedy"),
    [
        ("parse_many", Frame(), "one column"),
        ("parse_many", {"a": "We fell."}, r"\.values\(\)"),
        ("parse_many", Path("a.txt"), "parse_files"),
        ("parse_many", None, "use parse"),
        ("parse", TEXTS, "parse_many"),
        ("parse", Path("a.txt"), "parse_files"),
        ("parse_tokens", Frame(), "one column"),
        ("parse_tokens", "", "use parse"),
        ("parse_tokens", [{"tokens": ["We"]}], "list of its words"),
        ("parse_tokens", [{"We", "fell"}], "list of its words"),
    ],
)
def test_what_would_iterate_over_the_wrong_things(parser, method, argument, remedy):
    with pytest.raises(InputError, match=remedy):
        list(getattr(parser, method)(argument))


@pytest.mark.parametrize("wrap", [list, iter])
@pytest.mark.parametrize(("name", "entry"), [("tags", ["NN"]), ("constraints", [(0, 1)])])
def test_entries_left_over(parser, name, entry, wrap):
    with pytest.raises(InputError, match=f"{name} has more entries"):
        list(parser.parse_tokens([["rain"]], **{name: wrap([entry, None])}))
    assert len(list(parser.parse_tokens([["rain"]], **{name: itertools.repeat(entry)}))) == 1


@pytest.mark.parametrize("k_best", ["3", 2.5, None])
def test_k_best_is_a_whole_number(parser, k_best):
    with pytest.raises(UsageError, match="k-best must be"):
        parser.parse("We fell.", k_best=k_best)


@pytest.mark.parametrize("use", [measure, lambda sources: search("VP", sources)])
class TestSearchAndMeasure:
    @pytest.mark.parametrize(
        "texts", [TEXTS, np.array(["Hi"]), ["We fell.", None], [None, "Hi"], [TEXTS], "We fell."]
    )
    def test_texts_in_place_of_trees(self, use, texts):
        with pytest.raises(InputError, match=r"parse_many\(texts\)"):
            list(use(texts))

    @pytest.mark.parametrize(("sources", "remedy"), [(Frame(), "column"), (TREE, r"\[\[tree")])
    def test_a_table_or_one_tree(self, use, sources, remedy):
        with pytest.raises(InputError, match=remedy):
            use(sources)

    @pytest.mark.parametrize("make", [lambda: iter([[TREE]]), lambda: [iter([TREE])]])
    def test_an_iterator_gives_no_empty_second_pass(self, use, make, tmp_path):
        rows = use(make())
        assert len(list(rows)) == 1
        with pytest.raises(UsageError, match=r"used up.*list\("):
            rows.write(tmp_path / "m.csv")
        assert not list(tmp_path.iterdir())

    @pytest.mark.parametrize("sources", [[[TREE]], {"a": (TREE,)}.values(), np.array([[TREE]])])
    def test_a_collection_is_read_again(self, use, sources):
        rows = use(sources)
        assert list(rows) == list(rows) != []


def test_trees_in_place_of_files():
    with pytest.raises(InputError, match="not the name of a file"):
        treewright.convert([TREE])


@pytest.mark.parametrize("labels", ["NP|VP", "VP | NP", ["NP", "VP"], ("NP", "VP"), {"NP", "VP"}])
def test_find_takes_several_labels(labels):
    assert [node.label for node in TREE.find(labels)] == ["NP-SBJ", "VP"]


def test_find_keeps_a_label_that_has_a_bar():
    assert TREE.find("ADVP|PRT") == TREE.find("PP") == TREE.find("/") == []
    tree = Tree.from_string("(NP (JJ|NN stone) (NN wall))")
    assert [node.word for node in tree.find("JJ|NN")] == ["stone"]


@pytest.mark.parametrize("label", ["NP < NN", "NP<NN", "/^N|V/", "VB.*", "NP,VP", None, [1]])
def test_find_points_patterns_to_search(label):
    with pytest.raises(UsageError, match="search"):
        TREE.find(label)
