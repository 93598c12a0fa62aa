import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treewright import InputError, Pattern, Tree, limits
from treewright.tools.search.pattern_syntax import MAX_NESTING

TREE = Tree.from_string(
    "(ROOT (S (NP-SBJ (NP (PRP$ My) (NN aunt)) (, ,) (NP (DT a) (NN vet)) (, ,))"
    " (VP (VBD asked) (SBAR (WHNP-1 (WP what)) (S (NP-SBJ (PRP we))"
    " (VP (VBD fed) (NP (-NONE- *T*-1)) (NP (NNS goats) (-LRB- -LRB-) (NNS kids))))))))"
)


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("NP < NN", ["My aunt", "a vet"]),
        ("NP<NN<DT", ["a vet"]),
        ("NP < PRP", []),
        ("@NP < PRP", ["we"]),
        ("@WHNP|VP <, WP", ["what"]),
        ("NP-SBJ <: __", ["we"]),
        ("NP < /^PRP\\$$/", ["My aunt"]),
        ("/N/ > (NP < DT)", ["vet"]),
        ("DT|/^W.$/", ["a", "what"]),
        ("/(?i)^my$/", ["My"]),
        ("/^[a-h&&[^a-f]]/", ["goats"]),
        ("NP <, !DT|NNS|-NONE-", ["My aunt"]),
        ("NP < DT | < NNS", ["a vet", "goats ( kids"]),
        ("NP < DT|NNS", ["a vet", "goats ( kids"]),
        ("NP < (DT | NNS)", ["a vet", "goats ( kids"]),
        ("NP < NNS | < NN & < DT", ["a vet", "goats ( kids"]),
        ("NP [< NNS | < NN] & < DT", ["a vet"]),
        ("NP (< NNS | < NN) < DT", ["a vet"]),
        ("NP ![< NNS | < NN]", [""]),
        ("NP < DT | VBD < fed", ["a vet", "fed"]),
        ("DT=a | WP", ["a", "what"]),
        ("(NP < NN) $+ (/,/ $+ NP)", ["My aunt"]),
        ("DT : WP", ["a"]),
        ("DT : JJ", []),
        ("NP <... { DT ; NN < vet }", ["a vet"]),
        ("NP <... { DT }", []),
        ("VBD >> (S > _ROOT_) !>> SBAR", ["asked"]),
        ("-LRB- < -LRB-", ["("]),
        ("/,/", [",", ","]),
        ("@NP <, (@NP $+ (/,/ $+ (@NP $+ /,/=comma))) <- =comma", ["My aunt , a vet ,"]),
        ("NP <, __=first <- ~first !<: __", ["goats ( kids"]),
        ("NP < NNS=one !< (NNS !== =one)", []),
        ("NP < NN=one !< (NN !== =one)", ["My aunt", "a vet"]),
        ("NP < __=x <1 DT=x", ["a vet"]),
        (r"/^WH.*-(\d+)$/#1%i .. /^\*T\*-(\d+)$/#1%i", ["what"]),
        (r"/^WH(.*)-\d+$/#1%i .. /^\*T\*-(\d+)$/#1%i", []),
        ("NP <<# vet", ["a vet"]),
    ],
)
def test_patterns(pattern, texts):
    assert [node.text for node in TREE.search(pattern)] == texts


BUS = "(ROOT (S (NP (DT a) (JJ big) (JJ red) (NN bus)) (VP (VBD was) (ADJP (JJ late)))))"


@pytest.mark.parametrize(
    ("pattern", "order"),
    [
        ("NN $-- __=a", "DT:a JJ:big JJ:red"),
        ("DT $++ __=a", "NN:bus JJ:red JJ:big"),
        ("DT $.. JJ=a", "JJ:red JJ:big"),
        ("DT .. JJ=a", "JJ:late JJ:big JJ:red"),
        ("ADJP ,, NP|JJ|VBD=a", "NP:a JJ:big JJ:red VBD:was"),
        ("NN .+(X) VP|VBD=a", "VBD:was VP:was"),
        ("NP ?< JJ=a", "JJ:big"),
    ],
)
def test_the_order_of_the_ways_of_matching(pattern, order):
    named = [
        m.names["a"] for m in Pattern(pattern).matches(Tree.from_string(BUS), all_matches=True)
    ]
    assert " ".join(f"{node.label}:{node.words[0]}" for node in named) == order


ODD = (
    "(S (NP^S (CD 2) (NN é)) (VP~1 (VP (VB go))) (ADVP|PRT (RP a+b))"
    ' (`` ") ($ $) (SYM +) (: —) (-LRB- -LRB-))'
)


@pytest.mark.parametrize(
    ("pattern", "labels"),
    [
        (r"/^\p{Punct}$/ !< __", "`` $ SYM"),
        (r"NN|VB < /^[\p{Lower}\p{Digit}]+$/", "VB"),
        (r"NN|VB < /\P{Alpha}/", "NN"),
        (r"NN < /\p{javaLowerCase}/", "NN"),
        (r"__ < /^\Qa+b\E$/", "RP"),
        (r"__ < /\x{2014}/", ":"),
        (r"/^(?<c>.)\k<c>$/", "NN ``"),
        ("@NP|ADVP", "NP^S ADVP|PRT"),
        ("@-LRB- < __", "-LRB-"),
        ("@VP=v < @~v", "VP~1"),
        ("S <# @VP", "S"),
        ('__ < "', "``"),
        ("S <+/^VP/ VB", "S"),
        ("S <+!/^VP/ VB", ""),
        ("S <+[@VP] VB", "S"),
        ("__ < 2 NN", "NP^S"),
        ("__ <- 2 (CD < 2)", "NP^S"),
        ("__ > 1 @NP", "CD"),
        ("__ < 2", "CD"),
        ("__ < 2 $ NN", "CD"),
        ("__ < 2 !$ NN", ""),
    ],
)
def test_tregexs_own_spellings(pattern, labels):
    assert " ".join(node.label for node in Tree.from_string(ODD).search(pattern)) == labels


def test_a_word_is_reported_as_its_tagged_word():
    assert list(map(str, TREE.search("vet"))) == ["(NN vet)"]


def test_equal_nodes_are_separate_matches_and_each_way_is_optional():
    tree = Tree.from_string("(S (NP (NN a) (NN a)) (NP (NN a) (NN a)))")
    assert [node.span for node in tree.search("NP < NN")] == [(0, 2), (2, 4)]
    ways = Pattern("NP < NN=noun").matches(tree, all_matches=True)
    assert [way.names["noun"].span[0] for way in ways] == [0, 1, 2, 3]


def test_an_optional_part_names_what_it_finds():
    matches = Pattern("NP < NN ?< DT=article").matches(TREE)
    assert [{k: v.text for k, v in m.names.items()} for m in matches] == [{}, {"article": "a"}]


def test_a_phrase_is_searched_in_its_sentence():
    assert [node.text for node in TREE.find("SBAR")[0].search("VBD >> ROOT")] == ["fed"]


def test_an_empty_tree_has_no_matches():
    assert Tree("ROOT").search("__") == []


def test_a_pattern_can_be_pickled():
    assert pickle.loads(pickle.dumps(Pattern("NN , DT"))).search(TREE)[0].word == "vet"


@pytest.mark.parametrize(
    ("pattern", "column", "words"),
    [
        ("", 1, "expected a node"),
        ("NP <", 5, "expected a node"),
        ("NP PP", 4, "expected a relation"),
        ("NP < (PP < IN", 14, "bracket at column 6"),
        ("NP < PP)", 8, "end of the pattern"),
        ("NP < PP &", 10, "expected a relation"),
        ("NP < /N", 6, "never closed"),
        ("NP < /N(/", 9, "bad regular expression"),
        ("NP <0 NN", 4, "<0 is no relation"),
        ("NP >>> NN", 4, ">>> is not supported"),
        ("NP < PRP$", 9, "regular expression"),
        ("NP < PRP$ < NN", 9, "regular expression"),
        ("NP < NN | NNS", 9, "ambiguous"),
        ("NP < @NN|@NNS", 9, "whole list"),
        ("NP % VP", 4, "TGrep's %"),
        ('NP < "NN"', 6, "quoted labels"),
        ("NP; VP", 3, "several patterns"),
        ("NP !< NN=x", 7, "cannot be named"),
        ("NP < =x", 6, "no earlier node"),
        ("NP < ~x", 6, "no earlier node"),
        ("NP < !(NN < a)", 7, "negated group"),
        ("S <+(VP < VB) NP", 6, "inside <+(...)"),
        ("/a/#1%x", 4, "no group 1"),
        ("/(a(?1))/", 1, "recursion"),
        ("NP < {passives}", 6, "did you mean {passive}?"),
        ("{xyz}", 1, "the names are clause,"),
        ("relative clauses", 10, "named pattern {relative-clause}?"),
        ("S < {clause} | {passive}", 14, "ambiguous"),
        ("/((a{999}){999}){999}/", 1, "too large"),
        ("/" + "(" * 25 + "a" + ")+" * 25 + "/", 1, "too large"),
        ("/(?fi)a/", 1, "a flag such as"),
        ("/" + "(" * 2000 + ")" * 2000 + "/", 1, "simplify"),
        ("(" * 4000 + "NP" + ")" * 4000, MAX_NESTING + 1, "nested more than"),
        ("NP " + "!" * 4000 + "< NN", MAX_NESTING + 4, "nested more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_pattern_is_refused_at_its_column(pattern, column, words):
    with pytest.raises(InputError) as caught:
        Pattern(pattern).search(Tree("NN", word="rain"))
    assert f"column {column}," in str(caught.value)
    assert words in str(caught.value)


def test_the_length_of_a_pattern_is_limited():
    with pytest.raises(InputError, match="shorten it"):
        Pattern("N" * (limits.PATTERN_CHARACTERS + 1))


def deep_tree(depth):
    tree = Tree("NN", word="end")
    for _ in range(depth):
        tree = Tree("NP", [Tree("DT", word="a"), tree])
    return tree


def test_deep_trees_and_large_patterns_need_no_recursion():
    tree = deep_tree(5_000)
    assert len(tree.search("end >> (NP !> __ <<- end <<# end <+(NP) NN) ,, DT >>- NP")) == 1
    assert len(deep_tree(2).search("NP" + " < DT=x" * 1_000)) == 2
    nested = "NP" + " << (NP" * MAX_NESTING
    assert len(deep_tree(60).search(nested + ")" * MAX_NESTING)) == 60 - MAX_NESTING
    assert deep_tree(60).search(nested + " < JJ" + ")" * MAX_NESTING) == []
    named = "NP" + "".join(f" < JJ | < DT < (NP=n{i}" for i in range(MAX_NESTING))
    assert len(deep_tree(45).search(named + ")" * MAX_NESTING)) == 45 - MAX_NESTING


@pytest.mark.parametrize(
    "pattern", ["/^(a|aa)+(?<!a)$/", "__" + "".join(f" : __=n{i}" for i in range(30)) + " < JJ"]
)
def test_a_timeout_stops_a_hopeless_match(pattern):
    tree = Tree("S", [Tree("NN", word="a" * 200), deep_tree(5)])
    with pytest.raises(InputError, match="took too long"):
        Pattern(pattern).search(tree, timeout=0.02)


PIECES = [
    *"<>$.,:=~!?@&|()[]{};/\\#%-+ 1`\n",
    "NP",
    "__",
    "x",
    "=x",
    "/(N)/",
    "#1%v",
    "<...",
    "<+(",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_is_a_pattern_or_a_one_line_error(text):
    try:
        found = TREE.search(f"NP {text}")
    except InputError as error:
        assert str(error).startswith("pattern, column") and "\n" not in str(error)
    else:
        assert all(node.root is TREE for node in found)
