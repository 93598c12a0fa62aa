import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewright import HeadRules, InputError, Pattern, Tree, binarize, unbinarize
from treewright.trees import Sentence


@pytest.mark.parametrize(
    ("tree", "child", "word"),
    [
        ("(S (NP-SBJ (PRP We)) (VP-1 (MD may) (VP (VB go))) (. .))", "VP-1", "may"),
        ("(NP (DT the) (NN tea) (NNS cups) (RB too))", "NNS", "cups"),
        ("(NP (NP (NN tea)) (, ,) (NP (NN chai)))", "NP", "tea"),
        ("(NP (NNP Ann) (POS 's))", "POS", "'s"),
        ("(NP (DT the) (CD two) (JJ best))", "CD", "two"),
        ("(NP (DT the) (NML (NN sea) (NN salt)) (JJ proper))", "NML", "salt"),
        ("(NP (NNS cats) (, ,) (CC and) (NNS dogs))", "NNS", "cats"),
        ("(VP (CC and) (VBD left))", "VBD", "left"),
        ("(PP (RB just) (IN after) (NP (NN noon)))", "IN", "after"),
        ("(SBAR (IN if) (S (VP (VBN asked))))", "IN", "if"),
        ("(FRAG (NP (NN tea)) (ADVP (RB too)) (. !))", "ADVP", "too"),
        ("(ODD (`` ``) (UH oh) (UH no))", "UH", "oh"),
        ("(NP (, ,) (. .))", ".", "."),
    ],
)
def test_collins_heads(tree, child, word):
    tree = Tree.from_string(tree)
    assert (tree.head_child.label, tree.head_word.word) == (child, word)


@pytest.mark.parametrize(
    ("tree", "word"),
    [
        ("(S (NP (PRP It)) (VP (VBZ has) (RB not) (VP (VBN eaten) (NP (NN hay)))))", "eaten"),
        ("(VP (VBZ has) (NP (NN hay)))", "has"),
        ("(NP (NNP John) (POS 's))", "John"),
        ("(NP (NP (NNP John) (POS 's)) (NN dog))", "dog"),
        ("(NP (PRP one) (POS 's))", "one"),
        ("(SBAR (IN for) (S (NP (PRP us)) (VP (TO to) (VP (VB go)))))", "go"),
        ("(PP (IN in) (NP (NNP Peru)))", "Peru"),
        ("(VP (VBZ is) (ADVP (RB now)) (ADJP (RB very) (JJ cold)))", "cold"),
        ("(SQ (VBZ Is) (NP (PRP it)) (NP (DT a) (NN cat)))", "cat"),
        ("(VP (VP (VBD ate)) (CC and) (VP (VBD left)))", "ate"),
        ("(WHNP (WDT which) (NN book))", "book"),
        ("(ADVP (RB very) (RB late))", "late"),
    ],
)
def test_content_heads(tree, word):
    tree = Tree.from_string(tree)
    assert HeadRules("content").head_word(tree).word == word
    assert Pattern(f"_ROOT_ <<# {word}", head_rules="content").search(tree) == [tree]


def test_words_and_empty_trees_have_no_head_child():
    word, empty = Tree("NN", word="tea"), Tree("ROOT")
    assert (word.head_child, word.head_word) == (None, word)
    assert (empty.head_child, empty.head_word) == (None, None)


def test_a_file_replaces_the_rules(tmp_path, cli):
    rules, trees = tmp_path / "rules.toml", tmp_path / "t.mrg"
    rules.write_bytes(
        b'\xef\xbb\xbfversion = 1\r\n[rules]\r\nPP = ["left VP NP|S"]\r\n"*" = ["right"]'
    )
    trees.write_text("(PP (IN at) (NP (NN noon) (JJ sharp)) (S (VB go)))")
    assert cli("search", "__ >># PP !< (__ < __)", trees).out == "(IN at)\n"
    replaced = cli("search", "__ >># PP !< (__ < __)", trees, "--head-rules", rules)
    assert replaced.out == "(JJ sharp)\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\n[rules]", "version 1"),
        ("version = 1\n\nNP left NN", "line 3"),
        ('version = 1\n[rules]\nNP = ["NN"]', "left or right"),
        ('version = 1\n[rules]\nNP = "left NN"', "array"),
    ],
)
def test_bad_rules_are_refused(tmp_path, text, message):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(InputError, match=f"rules.toml.*{message}"):
        Pattern("NP", head_rules=tmp_path / "rules.toml")


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        ("right", "(VP (RB a) (@VP (VB b) (@VP (NN c) (RB d))))"),
        ("left", "(VP (@VP (@VP (RB a) (VB b)) (NN c)) (RB d))"),
        ("head", "(VP (RB a) (@VP (@VP (VB b) (NN c)) (RB d)))"),
    ],
)
def test_binarising(direction, expected):
    tree = Tree.from_string("(VP (RB a) (VB b) (NN c) (RB d))")
    assert str(binarize(tree, direction=direction)) == expected


trees = st.recursive(
    st.builds(Tree, st.sampled_from(["NN", "VB", "CC", "@"]), word=st.sampled_from("abc")),
    lambda inner: st.builds(
        Tree, st.sampled_from(["NP", "VP", "S"]), st.lists(inner, min_size=1, max_size=5)
    ),
    max_leaves=15,
)


@given(trees, st.sampled_from(["right", "left", "head"]))
def test_unbinarising_is_the_inverse(tree, direction):
    binary = binarize(tree, direction=direction)
    assert max(len(node.children) for node in binary.nodes()) <= 2
    assert unbinarize(binary) == tree


def test_binarising_a_wide_tree_keeps_its_offsets():
    spans = [(10 + 3 * n, 11 + 3 * n) for n in range(3000)]
    sentence = Sentence(["a"] * 3000, spans, "  ".join("a" * 3000))
    tree = Tree.from_brackets(sentence, ["NN"] * 3000, [("NP", 0, 3000)])
    binary = binarize(tree)
    assert (binary.phrases()[-1].text, binary.head_word.word) == ("a  a", "a")
    assert unbinarize(binary).char_span == tree.char_span


def test_binarising_twice_is_refused():
    with pytest.raises(InputError, match="unbinarize"):
        binarize(binarize(Tree.from_string("(NP (NN a) (NN b) (NN c))")))
