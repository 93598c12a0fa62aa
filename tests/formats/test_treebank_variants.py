"""Treebanks as other tools write them, and brackets as textbooks print them."""

import pytest

from treewright import InputError, Tree, draw, read_trees


@pytest.fixture
def read(tmp_path):
    def read(text, name):
        (tmp_path / name).write_text(text, "utf-8")
        (tree,) = read_trees(tmp_path / name)
        return tree

    return read


@pytest.mark.parametrize("name", ["t.mrg", "t.psd"])
@pytest.mark.parametrize("word", ["3\xa01/2", "\u3000", "1\u202f000\u202f000"])
def test_a_wide_or_unbreakable_space_can_be_in_a_word(read, name, word):
    tree = read(f"( (S (VB Walk)\n\xa0\xa0(NP\xa0(CD {word}) \xa0) (.\xa0.\xa0)))\n", name)
    assert (tree.words, tree.tags) == (["Walk", word, "."], ["VB", "CD", "."])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("( (IP (PP (NP (N g))\n  (P ga)) g\n  (VB tobu))\n (ID 1))\n", "t.psd"),
        ("( (META (URL a)) (S0 (no g (lemma g))\n g (grm .)))\n", "t.gld"),
        ("(S (NN (kota)) (NN (tua))\n g (VB (ada)))\n", "t.txt"),
    ],
)
def test_a_stray_word_is_an_error_in_every_dialect(read, text, name):
    with pytest.raises(InputError, match=r"line 2: 'g' under .* has no tag"):
        read(text, name)


@pytest.mark.parametrize(
    "line",
    [
        "(S(VP(VB 1)(JJ 3))(NP 2)(P 4))\tis Ann tall )",
        "(ROOT (S (VP (VB 0) (JJ 2)) (NP 1) (P 3)))\tis Ann tall #RRB#",
        "(ROOT (S (VP (VB 0=is) (JJ 2=tall)) (NP 1=Ann) (P 3=#RRB#)))\ta (comment of 4",
        "(S (VP (VB 0=is) (JJ 2=tall)) (NP 1=Ann) (P 3=#RRB#))",
    ],
)
def test_discbracket_of_treetools_and_discodop(read, line):
    tree = read(f"{line}\n", "t.txt")
    assert str(tree) == "(ROOT (S (VB is) (NP Ann) (VP (JJ tall)) (P -RRB-)))"


def test_numbered_leaves_need_as_many_words(read):
    with pytest.raises(InputError, match=r"line 1: .*discbracket"):
        read("(S (A 1) (B 2))\tone\n", "t.discbracket")


def tiger(features):
    return (
        f'<corpus><body><s><graph><terminals><t id="1" word="Regen" {features}/></terminals>'
        '<nonterminals><nt id="2" cat="NP"><edge idref="1"/></nt></nonterminals></graph></s>'
        "</body></corpus>"
    )


@pytest.mark.parametrize(
    "features", ['POS="NN" case="n"', 'lemma="a" postag="NN" case="n"', 'lemma="a" wortart="NN"']
)
def test_tigers_tags_may_have_another_name(read, features):
    assert str(read(tiger(features), "t.xml")) == "(ROOT (NP (NN Regen)))"


def test_tigers_features_are_listed_if_none_is_plainly_the_tag(read):
    with pytest.raises(InputError, match="no feature pos, but kasus, wortart"):
        read(tiger('wortart="NN" kasus="n"'), "t.xml")


def test_textbook_brackets_have_tags_and_empty_positions():
    tree = Tree.from_string("[TP [DP Ann] [T] [VP [V sat] [PP [P on] [DP [D the] [N mat]]]]]")
    assert "(T (-NONE- ∅))" in str(tree) and "(PP (P on) (DP" in str(tree)
    assert tree.text == "Ann sat on the mat"
    assert "∅" in draw(tree) and "NONE" not in draw(tree)
    assert Tree.from_string("[IP [DP I] [I] [VP left]]").text == "I left"
    assert Tree.from_string("[S [I] [VP left]]").text == "I left"
    assert Tree.from_string(r"\Tree [.TP [.T ] [.VP left ] ]").text == "left"
