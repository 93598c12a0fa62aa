"""Editing in Python: offsets, text that reads properly, clauses and assignment."""

import pickle
import re

import pytest

from treewright import InputError, Tree
from treewright.trees import Sentence

ORIGIN = 100


def parsed(text, brackets):
    """As a parser would give it, from the middle of a document."""
    bare = Tree.from_string(f"(ROOT {brackets})")
    spans, end = [], 0
    for word in bare.words:
        end = text.index(word, end) + len(word)
        spans.append((ORIGIN + end - len(word), ORIGIN + end))
    return Tree.from_brackets(Sentence(bare.words, spans, text), bare.tags, bare.brackets())


def short(brackets):
    """Tags every bare word: punctuation with itself, `and` with CC, `-ed` with VBD, others NN."""

    def tagged(found):
        word = found[0]
        if not word[0].isalnum():
            return f"({word} {word})"
        return (
            f"({'CC' if word in ('and', 'but') else 'VBD' if word[-2:] == 'ed' else 'NN'} {word})"
        )

    return re.sub(r"(?<= )[^\s()]+", tagged, brackets)


def source_of(node, text):
    return text[node.char_span[0] - ORIGIN : node.char_span[1] - ORIGIN]


REPORT = (
    "The report, which we signed, lied.",
    short("(S (NP (NP The report) , (SBAR which (S (NP we) (VP signed))) ,) (VP lied) .)"),
)


@pytest.mark.parametrize(
    ("text", "brackets", "rest"),
    [
        ("Ann, a vet, lied.", "(S (NP (NP Ann) , (X a vet) ,) (VP lied) .)", "Ann lied."),
        ("Ann, a vet, lied.", "(S (NP (NP Ann) , (X a vet)) , (VP lied) .)", "Ann lied."),
        ("It, we said, lied.", "(S (NP It) (X , we said) , (VP lied) .)", "It lied."),
        ("It—sadly—lied.", "(S (NP It) — (X sadly) — (VP lied) .)", "It lied."),
        ("It, so, oh, lied.", "(S (NP It) , (X so) , (X oh) , (VP lied) .)", "It lied."),
        ("It lied, sadly.", "(S (NP It) (VP lied , (X sadly)) .)", "It lied."),
        ("Sadly, it lied.", "(S (X Sadly) , (NP it) (VP lied) .)", "it lied."),
        ("but now, it lied", "(S but (X now) , (NP it) (VP lied))", "but it lied"),
        ("“Oh, it lied”", "(S “ (X Oh) , (NP it) (VP lied) ”)", "“it lied”"),
        ("“Go,” it sighed.", "(S “ (X Go) , ” (NP it) (VP sighed) .)", "it sighed."),
        ("It sighed, “Go.”", "(S (NP It) (VP sighed , “ (X Go)) . ”)", "It sighed."),
        ("a car (a Honda).", "(NP (NP a car) -LRB- (X a Honda) -RRB- .)", "a car."),
        ("a car (a Honda) died", "(S (NP a car (X -LRB- a Honda)) -RRB- (VP died))", "a car died"),
        ("a car (red, old)", "(NP a car -LRB- (JJP red) , (X old) -RRB-)", "a car (red)"),
        ("If so, oh, it lied", "(S (SBAR If so) , (X oh) , (NP it) (VP lied))", "If so, it lied"),
        ("tea, jam, oats", "(NP (NP tea) , (NP-X jam) , (NP oats))", "tea, oats"),
        ("tea and milk", "(NP (NP tea) and (NP-X milk))", "tea"),
        ("tea, jam and milk", "(NP (NP tea) , (NP jam) and (NP-X milk))", "tea, jam"),
        ("a red, new car", "(NP a (ADJP-X red) , (ADJP new) car)", "a new car"),
        ("It lied; we cried.", "(S (S It lied) ; (X we cried) .)", "It lied."),
        ("It lied, oh; we cried", "(S (S It lied , (X oh)) ; (S we cried))", "It lied; we cried"),
        ("If so now, it lied", "(S (SBAR If so (X now)) , (NP it) (VP lied))", "If so, it lied"),
        ("It’s  very old", "(S It ’s (X very) old)", "It’s old"),
        ("猫が今寝た。", "(S 猫 が (X 今) 寝た 。)", "猫が寝た。"),
    ],
)
def test_the_text_reads_properly_without_a_phrase(text, brackets, rest):
    tree = parsed(text, short(brackets).replace("’s ’s", "POS ’s"))
    before = str(tree)
    shorter = tree.without("/X$/ < __")
    assert shorter.text == rest
    assert [source_of(leaf, text) for leaf in shorter.leaves()] == shorter.words
    assert str(tree) == before


def test_without_takes_nodes_and_keeps_a_phrases_offsets():
    tree = parsed(*REPORT)
    subject, clause = tree.find("NP")[0], tree.find("SBAR")[0]
    assert tree.without(clause) == tree.without([clause, *clause.leaves()]) == tree.without("SBAR")
    assert str(subject.without(clause)) == "(NP (NP (NN The) (NN report)))"
    assert subject.without(clause).char_span == (ORIGIN, ORIGIN + 10)
    assert tree.without([]).text == tree.text
    assert not tree.without(tree)
    with pytest.raises(InputError, match="not a node of this tree"):
        tree.without(parsed(*REPORT).find("SBAR"))


def test_an_edit_keeps_the_offsets_of_moved_and_changed_words():
    text = "Ann  fed Bo."
    tree = parsed(text, short("(S (NP Ann) (VP fed (OBJ Bo)) .)"))
    moved = tree.edit("S=s < (VP < OBJ=o)", "[move o >1 s] [insert (, ,) $- o]")
    assert moved.text == "Bo, Ann  fed."
    assert [source_of(leaf, text) for leaf in moved.leaves()] == ["Bo", "", "Ann", "fed", "."]
    assert (moved.char_span, moved.find("VP")[0].span) == (tree.char_span, (3, 4))
    changed = pickle.loads(pickle.dumps(moved.edit("fed=w", "relabel w greeted")))
    (verb,) = changed.find("VP")
    assert (changed.text, verb.text, source_of(verb, text)) == (
        "Bo, Ann  greeted.",
        "greeted",
        "fed",
    )
    assert tree.text == text


@pytest.mark.parametrize(
    ("text", "brackets", "clauses"),
    [
        (*REPORT, ["The report lied.", "which we signed"]),
        (
            "We stayed, but they sailed.",
            short("(S (S (NP We) (VP stayed)) , but (S (NP they) (VP sailed)) .)"),
            ["We stayed", "but they sailed."],
        ),
        (
            "If it rained, we tried to row.",
            short("(S (SBAR If (S (NP it) (VP rained))) , (NP we) (VP tried (S (VP to row))) .)"),
            ["If it rained", "we tried to row."],
        ),
        (
            "A boat that leaked",
            short("(NP (NP A boat) (SBAR that (S (VP leaked))))"),
            ["A boat", "that leaked"],
        ),
        ("Poor things!", short("(NP Poor things !)"), ["Poor things!"]),
    ],
)
def test_clauses_share_out_the_words(text, brackets, clauses):
    found = parsed(text, brackets).clauses()
    assert [clause.text for clause in found] == clauses
    assert all(source_of(leaf, text) == leaf.word for c in found for leaf in c.leaves())


@pytest.mark.parametrize("asked_before", [True, False])
def test_assigning_children_renumbers_and_keeps_offsets(asked_before):
    tree = parsed(*REPORT)
    if asked_before:
        assert tree.find("VP")[-1].span == (7, 8)
    subject, clause, verb = tree.find("NP")[0], tree.find("SBAR")[0], tree.find("VP")[-1]
    subject.children = subject.children[:1]
    assert (tree.text, verb.span, source_of(verb, REPORT[0])) == (
        "The report lied.",
        (2, 3),
        "lied",
    )
    assert (clause.parent, source_of(clause, REPORT[0])) == (None, "which we signed")
    verb.children += (new := Tree("RB", word="badly"),)
    assert (tree.text, new.span, new.parent) == ("The report lied badly.", (3, 4), verb)
    subject.children = [Tree("DP", subject.children)]  # The constructor copies them.
    assert source_of(tree.find("DP")[0], REPORT[0]) == "The report"


def test_assigning_a_word_changes_the_text():
    tree, read = parsed(*REPORT), Tree.from_string(REPORT[1])
    assert read.text.startswith("The report , which")
    for each in (tree, read):
        each.leaves()[1].word = "note"
    assert pickle.loads(pickle.dumps(tree)).text == "The note, which we signed, lied."
    assert source_of(tree.leaves()[1], REPORT[0]) == "report"
    assert (read.text[:10], read.leaves()[2].char_span) == ("The note ,", (9, 10))


def test_assignment_leaves_other_trees_alone_and_never_shares_a_node():
    tree, other = parsed(*REPORT), parsed(*REPORT)
    verb = tree.find("VP")[-1]
    verb.children += (other.leaves()[0], tree.leaves()[1], verb)
    assert other.leaves()[0].root is other
    assert tree.text.endswith("lied The report lied.")
    assert [leaf.span[0] for leaf in tree.leaves()] == list(range(len(tree.words)))


def test_an_edited_tree_keeps_its_scheme_and_uses_its_heads():
    tree = Tree.from_string("(NP (NNO rumah) (ADJ besar))")
    tree.scheme = "icon"
    edited = tree.edit("NP <# NNO=head", "relabel head NNP")
    assert edited.tags == ["NNP", "ADJ"]
    assert edited.scheme is tree.without("ADJ").scheme is tree.scheme
