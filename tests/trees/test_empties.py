import json
import pickle

from treewright import Tree
from treewright.formats.treebank.records import tree_fields, tree_from_record
from treewright.trees import Sentence
from treewright.trees.tree import set_text

TRACED = (
    "(ROOT (S (NP-SBJ-1 (NNS Bees)) (VP (VBD tried) (S (NP-SBJ (-NONE- *PRO*-1))"
    " (VP (VBG landing) (PP-LOC-CLR (-NONE- *?*))))) (. .)))"
)


def parsed():
    tree = Tree.from_string(TRACED)
    spans = [(10, 14), (16, 21), (22, 29), (29, 30)]
    set_text(tree, Sentence(["Bees", "tried", "landing", "."], spans, "Bees  tried landing."))
    return tree


def test_a_treebanks_text_has_no_empty_elements_but_its_words_do():
    tree = Tree.from_string(TRACED)
    clause = tree.find("S")[1]
    assert (tree.text, clause.text) == ("Bees tried landing .", "landing")
    assert clause.char_span == (11, 18)
    assert tree.words[slice(*clause.span)] == clause.words == ["*PRO*-1", "landing", "*?*"]
    nothing = Tree.from_string("(S (-NONE- *))")
    assert (nothing.text, nothing.char_span) == ("", (0, 0))


def test_an_empty_element_has_no_width_and_lies_within_its_phrase():
    for tree in (parsed(), pickle.loads(pickle.dumps(parsed()))):
        assert [(n.text, n.char_span) for n in tree.find("-NONE-")] == [
            ("", (22, 22)),
            ("", (29, 29)),
        ]
        assert (tree.find("VP")[0].text, tree.char_span) == ("tried landing", (10, 30))


def test_edits_keep_the_text_around_empty_elements():
    assert parsed().edit("-NONE-=n", "prune n").text == "Bees  tried landing."
    shorter = parsed().edit("VBD=n", "delete n")
    assert (shorter.text, shorter.find("VBG")[0].char_span) == ("Bees landing.", (22, 29))
    tree = parsed()
    tree.leaves()[0].word = "Ants"
    assert (tree.text, tree.find("VBG")[0].char_span) == ("Ants  tried landing.", (22, 29))


def test_functions_and_antecedents():
    tree = Tree.from_string(TRACED)
    subject, controlled = tree.find("NP")
    assert (subject.functions, tree.find("PP")[0].functions) == (("SBJ",), ("LOC", "CLR"))
    assert controlled.antecedent is controlled.children[0].antecedent is subject
    assert subject.antecedent is tree.find("PP")[0].antecedent is None
    tree = Tree.from_string("(IP (NP-1 (-NONE- *exp*)) (V seems) (CP-1 (V so)) (-NONE- *T*-2))")
    assert [leaf.antecedent for leaf in tree.find("-NONE-")] == [tree.find("CP")[0], None]


def test_a_record_has_empty_elements_only_in_its_tree_and_reads_back():
    record = json.loads(json.dumps(tree_fields(parsed())))
    assert [token["text"] for token in record["tokens"]] == ["Bees", "tried", "landing", "."]
    phrases = [(p["label"], p["start"], p["end"]) for p in record["phrases"]]
    assert phrases == [("S", 0, 4), ("NP-SBJ-1", 0, 1), ("VP", 1, 3), ("S", 2, 3), ("VP", 2, 3)]
    assert tree_fields(tree_from_record(record)) == record
