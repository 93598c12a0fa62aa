"""Edits to a tree, the parse around them, and the page's own routes."""

import csv
import gzip
import io
import random

import pytest

import treewright
from treewright import Tree
from treewright.parsers.parser import engine_of
from treewright.web.correction import Draft, edit_node, make_phrase, readings, reparse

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


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"action": "phrase", "start": 3, "end": 9}, "not in the sentence"),
        ({"action": "relabel", "node": 1, "label": "N P"}, "cannot hold spaces"),
        ({"action": "relabel", "node": 1, "label": "ROOT"}, "whole tree"),
        ({"action": "relabel", "node": 1}, "type the label"),
        ({"action": "remove", "node": 3}, "edit the text"),
        ({"action": "remove", "node": 99}, "cannot be changed"),
        ({"action": "remove", "node": 1, "analysis": {"tree": "(S (NP"}}, "(S (NP"),
    ],
)
def test_a_correction_that_will_not_do_is_explained(post, fields, cause):
    response = post("page/correct", **{"analysis": {"tree": TREE}} | fields)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("text", "form", "sentences"),
    [
        ("rain fell\nsnow fell", "text", ["rain fell snow fell"]),
        ("rain fell\r\n\r\nIt fell. Twice.", "lines", ["rain fell", "It fell . Twice ."]),
        ("can't stop.", "tokens", ["can't stop."]),
        (f"{TREE}\n", "text", ["The otter saw a clam"]),
        ("[[the cat] sat]", "trees", ["the cat sat"]),
    ],
)
def test_each_form_of_text(post, text, form, sentences):
    found = post("page/read", text=text, form=form).json()["sentences"]
    assert [" ".join(each["words"]) for each in found] == sentences


def test_a_broken_tree_leaves_the_others(post):
    first, second = post("page/read", text=f"{TREE}\n(S (NP (NN a)", form="trees").json()[
        "sentences"
    ]
    assert first["given"] == TREE
    assert second["problem"].startswith("the text")


def test_without_annotations_nodes_are_still_those_of_the_whole_tree(post):
    view = post("page/draw", analysis={"tree": TRACED}, annotations=False).json()
    assert view["brackets"] == "(ROOT (S (NP (NN Rain)) (VP (VBD began) (S (VP (VB falling))))))"
    assert [node["number"] for node in view["nodes"]] == [0, 1, 2, 3, 4, 5, 6, 9, 10]
    trees = [[None, []], [TRACED, []]]
    found = post("page/match", trees=trees, pattern="NP", annotations=False).json()
    assert found["nodes"] == [[], [2]]


def test_matches_as_csv_stay_text(post):
    trees = [[TREE, []], ["(NP (NN =1) (NN +1))", [""]]]
    table = post("page/match/csv", trees=trees, pattern="NP").content
    rows = list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))
    assert [(row["sentence"], row["text"]) for row in rows][1:] == [("1", "a clam"), ("2", "'=1+1")]


@pytest.fixture
def upload(http, url):
    return lambda name, content: http.post(
        f"{url}/api/page/open", params={"name": name}, content=content
    ).json()


@pytest.mark.parametrize(
    ("name", "content", "text", "form"),
    [
        (
            "a.txt",
            b"\xef\xbb\xbfRain\r\nfell.\r\n\r\nSo it goes",
            "Rain fell.\n\nSo it goes",
            "text",
        ),
        ("../[a].csv.gz", gzip.compress(b"text\nOne\nTwo\n", mtime=0), "One\n\nTwo", "text"),
        ("a.html", b"<h1>Rain</h1><p>It <b>fell</b>.</p>", "Rain\n\nIt fell.", "text"),
        ("a.tok", b"ca n't stop\n", "ca n't stop", "tokens"),
        ("trees.txt", f"( {TREE[6:]}".encode(), TREE, "trees"),
    ],
)
def test_a_file_is_opened_by_the_table_of_forms(upload, name, content, text, form):
    assert upload(name, content) == {"text": text, "form": form, "is_whole": True}


def test_a_long_file_is_cut_after_a_sentence_and_a_bad_one_is_named(upload):
    opened = upload("long.txt.gz", gzip.compress(b"The rain fell all day.\n\n" * 10_000))
    assert not opened["is_whole"]
    assert opened["text"].endswith("day.")
    assert 99_000 < len(opened["text"]) <= 100_000
    assert upload("mine.txt", b"a\0b")["detail"].startswith("mine.txt")
    assert "unpacks to over" in upload("blank.gz", gzip.compress(b"\n" * 26_000_000))["detail"]
    assert "no words" in upload("empty.txt", b"")["detail"]
