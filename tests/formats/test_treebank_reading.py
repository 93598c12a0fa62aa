import json

import nltk
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from treewright import InputError, Tree, UsageError, limits, read_trees
from treewright.formats import treebank
from treewright.formats.treebank import brackets, detection, read_located, typed
from treewright.formats.treebank.detection import reader_of
from treewright.formats.treebank.records import tree_fields

RAIN = "(S (NP (NN Rain)) (VP (VBD fell)))"
ROOTED = f"(ROOT {RAIN})"

marks = st.text("()[]\\:-*#% \u00a0\n\u2028aSé", min_size=1, max_size=4)
words = (
    marks
    | st.text(min_size=1, max_size=3)
    | st.sampled_from(["NP", "vP", ".S", "-LRB-", "Note:", "0"])
)
labels = marks | st.sampled_from(["S", "NP", "X", "TOP", "ID", "-NONE-", "lemma"])
nodes = st.recursive(
    st.builds(lambda tag, word: Tree(tag, word=word), labels, words),
    lambda inner: st.builds(Tree, labels, st.lists(inner, min_size=1, max_size=3)),
    max_leaves=8,
)
trees = st.lists(nodes, max_size=2).map(lambda children: Tree("ROOT", children))


@pytest.fixture
def read(tmp_path):
    def read(text, name="trees.txt", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return [str(tree) for tree in read_trees(tmp_path / name, **options)]

    return read


@settings(max_examples=60)
@given(trees)
def test_any_tree_survives_printing_and_reading_in_nltk_too(tree):
    assert detection.detect([f"{tree}\n"], "") == "penn"
    assert [found for found, _ in brackets.read([f"{tree}\n"], "")] == [tree]
    assert brackets.parse_irregular(str(tree)) == [tree]
    assert Tree.from_nltk(nltk.Tree.fromstring(str(tree))) == tree
    assert len(Tree.from_string(str(tree)).words) == len(tree.words)


def test_the_quick_reader_sets_all_that_the_constructor_does():
    quick, careful = Tree.from_string(ROOTED), brackets.parse_irregular(ROOTED)[0]
    for one, other in zip(quick.nodes(), careful.nodes(), strict=True):
        for slot in Tree.__slots__:  # Both leave the scheme unset.
            assert getattr(one, slot, "unset") == getattr(other, slot, "unset")


@settings(max_examples=60)
@given(trees)
def test_typed_brackets_keep_every_word_label_and_span(tree):
    # A phrase called -NONE- over one word is typed just as an empty element is.
    assume(not any(n.label == "-NONE-" and len(n.children) == 1 for n in tree.nodes()))
    again = Tree.from_string(typed.to_typed(tree))
    tags = [tag if tag == "-NONE-" else "X" for tag in tree.tags]
    assert again == Tree.from_brackets(tree.sentence, tags, tree.brackets())


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"()[]()\n\t \\{#", "S", "a", "NP:", "(A b)", "#BOS", "#EOS", "0"])),
    st.sampled_from(list(treebank.FORMATS)),
)
def test_nonsense_gives_trees_that_read_back_or_our_own_error(pieces, format):
    lines = "".join(pieces).splitlines(keepends=True)
    assert detection.detect(lines, "") in treebank.FORMATS
    try:
        found = [tree for tree, _ in reader_of(format)(lines, "noise")]
    except InputError as error:
        found = [error]
    for tree in found:
        if isinstance(tree, Tree):
            assert Tree.from_string(str(tree)) == tree
        elif tree is not None:
            assert str(tree).startswith("noise") and "\n" not in str(tree)


@pytest.mark.parametrize(
    "text",
    [
        RAIN,
        f"(TOP {RAIN})",
        f"( {RAIN} )",
        f"({RAIN})",
        f"( (ROOT {RAIN}))",
        f"\ufeff{ROOTED}\r\n\r\n",
        "\r\r( (S \r  (NP (NN Rain) )\r\u00a0 \u00a0(VP (VBD fell) )))\r",
        "(ROOT\n(S\n(NP (NN Rain))\n(VP (VBD fell))))",
        "( S ( NP ( NN Rain ) ) ( VP ( VBD fell ) ) )",
        f"*x* header (c) *x*\n# note :)\n<S ID=1>\n{RAIN}\n</S>\n",
        f"/* a\n(comment */\ns_12\t{RAIN}",
        f"1) {RAIN}",
    ],
)
def test_layout_and_wrapper_make_no_difference(read, text):
    assert read(text) == [ROOTED]


def test_several_trees_on_a_line_and_none_in_a_file(read):
    assert read(f"{RAIN} {RAIN}") == [ROOTED, ROOTED]
    assert read("") == read("\n \n") == []


@pytest.mark.parametrize("failure", ["(())", "()", "(ROOT)", "(TOP ())", "( )"])
def test_a_failed_parse_keeps_its_place_and_is_reported(read, caplog, failure):
    assert read(f"{RAIN}\n{failure}\n{RAIN}\n") == [ROOTED, "(ROOT)", ROOTED]
    assert "the first is tree 2" in caplog.text


def test_trees_know_their_first_line(tmp_path):
    (tmp_path / "a").write_text(f"# two trees\n(S (NN Rain)\n  (VBD fell))\n\n{RAIN}\n")
    assert [found.line for found in read_located(tmp_path / "a")] == [2, 5]


@pytest.mark.parametrize(
    ("broken", "line", "cause"),
    [
        ("( (S (NN Fog)\n  (VBD rose))", 2, "never closed"),
        ("( (S (NN Fog)))\n  (VBD rose)))", 3, "closes more"),
        ("( (S\n  (NN Fog)))\n  (VBD rose)))", 2, "closes more"),
        ("( (S (NN Fog)\n  (VP (VBD rose) (NP -NONE- *))))", 3, "no tag"),
        ("(S (A a) (B b) (C c) (D d) (E e) (F f) (G g) (NP DT the))", 2, "no tag"),
        ("( (S (NN Fog)\n  ((VBD rose))))", 3, "no label"),
        ("(S (NN Fog) (VBD))", 2, "label or a word"),
        ("Fog rose.", 2, "outside any tree"),
        ("(ROOT (INTJ (UH Cheers) (SYM ;\\))))", 2, "--from escaped"),
    ],
)
def test_a_broken_tree_is_named_by_line_and_can_be_skipped(read, broken, line, cause):
    text = f"{ROOTED}\n{broken}\n{ROOTED}\n"
    with pytest.raises(InputError, match=f"trees.txt, line {line}: .*{cause}"):
        read(text)
    kept = read(text, on_error="skip")
    assert kept[0] == kept[-1] == ROOTED
    assert kept[-2] == "(ROOT)"


@pytest.mark.parametrize("count", [2, 700])
def test_an_unclosed_line_spoils_only_itself(read, count):
    text = f"{RAIN[:-1]}\n" + f"{RAIN}\n" * count
    assert read(text, on_error="skip") == ["(ROOT)", *[ROOTED] * count]


def test_a_backslash_is_a_word_unless_escapes_are_asked_for(read):
    assert read("(NP (NN dir) (SYM \\))") == ["(ROOT (NP (NN dir) (SYM \\ )))"]
    assert read("(X (SYM ;\\)))", format="escaped") == ["(ROOT (X (SYM ;-RRB-)))"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(S (NP a lame mule) (VP balked))", "(S (NP (X a) (X lame) (X mule)) (VP (X balked)))"),
        ("(s (np (n mules)) (v balk))", "(s (np (n mules)) (v balk))"),
        ("(3 (2 Fine) (4 work))", "(3 (2 Fine) (4 work))"),
        ("[[a mule] [ate [the hay]]]", "(X (X (X a) (X mule)) (X (X ate) (X (X the) (X hay))))"),
        ("((a mule) (ate (the hay)))", "(X (X (X a) (X mule)) (X (X ate) (X (X the) (X hay))))"),
        ("(I (like NASA))", "(X (X I) (X (X like) (X NASA)))"),
        ("[a mule] balked", "(X (X (X a) (X mule)) (X balked))"),
        ("[[subj: a mule]\n [balked]]", "(X (subj (X a) (X mule)) (X (X balked)))"),
        ("(S: (NP: Mules) balk)", "(S (NP (X Mules)) (X balk))"),
        ("[[NP a mule] [I think]]", "(X (NP (X a) (X mule)) (X (X I) (X think)))"),
        ("[S [NP [Det a] [N mule]] [VP ate]]", "(S (NP (Det a) (N mule)) (VP (X ate)))"),
        ("[smile :) \\[1\\]]", "(X (X smile) (X :-RRB-) (X [1]))"),
        ("[a \\]b\\c]", "(X (X a) (X ]b\\c))"),
        ("[[猫 が] 寝た]", "(X (X (X 猫) (X が)) (X 寝た))"),
    ],
)
def test_trees_as_people_type_them(read, text, expected):
    assert read(text) == [f"(ROOT {expected})"]


@pytest.mark.parametrize(
    ("text", "expected", "doubt"),
    [
        ("[NP [Det a] [Nom [Adj shy] [N elk]]]", "(NP (Det a) (Nom (Adj shy) (N elk)))", ""),
        (
            "[TP [DP we] [T' [T can] [vP [v let] [VP go]]]]",
            "(TP (DP (X we)) (T' (T can) (vP (v let) (VP (X go)))))",
            "",
        ),
        ("[S [NP [NNP Ann]] [VP [VBP go]] [. !]]", "(S (NP (NNP Ann)) (VP (VBP go)) (. !))", ""),
        ("[NegP [Neg not] [DP_i [t]]]", "(NegP (Neg not) (DP_i (X (X t))))", ""),
        (
            "[S [Subject Ann] [VP left]]",
            "(S (Subject Ann) (VP (X left)))",
            "'Subject' was read as a label",
        ),
        (
            "[S [NP Ann] [ran off]]",
            "(S (NP (X Ann)) (X (X ran) (X off)))",
            "'ran' was read as a word",
        ),
        (
            "[S [The elk] [VP left]]",
            "(S (X (X The) (X elk)) (VP (X left)))",
            "'The' was read as a word",
        ),
        ("[.S [.NP Ann ] [.VP [.verb left ] ] ]", "(S (NP (X Ann)) (VP (verb left)))", ""),
        (
            "\\Tree [.S \\qroof{an elk}.NP\n  [.{V$'$} ran ] ].S",
            "(S (NP (X an) (X elk)) (V' (X ran)))",
            "",
        ),
        ("[.NET [is big]]", "(X (X .NET) (X (X is) (X big)))", ""),
        (
            "(sn (espec.ms (da0ms0 el)) (ncms000 sol))",
            "(sn (espec.ms (da0ms0 el)) (ncms000 sol))",
            "",
        ),
        (
            "(Frase (Art el) (Nome sol) (Verbo sale) (Punto .))",
            "(Frase (Art el) (Nome sol) (Verbo sale) (Punto .))",
            "",
        ),
    ],
)
def test_any_label_may_stand_in_a_labelled_tree(read, caplog, text, expected, doubt):
    assert read(text) == [f"(ROOT {expected})"]
    assert doubt in caplog.text if doubt else not caplog.text


def test_a_typed_sentence_may_start_with_a_word(read):
    assert read("# mine\nmules [eat hay]\n[[a mule] ate]\n") == [
        "(ROOT (X (X mules) (X (X eat) (X hay))))",
        "(ROOT (X (X (X a) (X mule)) (X ate)))",
    ]


def test_a_missing_square_bracket_names_its_line(read):
    with pytest.raises(InputError, match=r"line 2: .*never closed"):
        read("[a b]\n[[c d] e\n[f g]\n")


def test_running_text_is_not_taken_for_trees(read):
    with pytest.raises(InputError, match=r"line 1: .*outside any tree"):
        read("Mules are hybrids [1].\nThey balk (often).\n")


def test_writing_typed_brackets():
    assert typed.to_typed(Tree.from_string("[[a mule] ate]")) == "[[a mule] ate]"
    assert typed.to_typed(Tree.from_string(ROOTED)) == "[S: [NP: Rain] [VP: fell]]"


def test_our_jsonl_plain_and_nested(read):
    record = tree_fields(Tree.from_string(ROOTED))
    lines = [json.dumps(record), json.dumps({"id": 1, "sentences": [record, record]})]
    assert read("\n".join(lines)) == [ROOTED] * 3
    with pytest.raises(InputError, match=r'line 2: .*no "tree"'):
        read(f'{lines[0]}\n{{"text": "Rain fell"}}')


@pytest.mark.parametrize("format", [None, *treebank.FORMATS])
@pytest.mark.parametrize("text", ["(" * 10**6, "[" * 10**6, bytes(range(256))], ids="([b")
def test_hostile_input_is_refused_by_every_reader(read, text, format):
    with pytest.raises(InputError, match="line 1"):
        read(text, format=format)


@pytest.mark.parametrize(
    "text",
    [
        "(A " * (limits.TREE_DEPTH + 1) + "b" + ")" * (limits.TREE_DEPTH + 1),
        "(S" + " (A b)" * (limits.SENTENCE_WORDS + 1) + ")",
        "[" + " b" * (limits.SENTENCE_WORDS + 1) + "]",
        f"(S (A {'b' * (limits.TOKEN_CHARACTERS + 1)}))",
    ],
    ids=["depth", "words", "typed words", "token"],
)
def test_past_a_limit_comes_a_refusal(read, text):
    with pytest.raises(InputError, match=r"line 1: .*limit"):
        read(text)


def test_unknown_options_are_refused(read):
    with pytest.raises(UsageError, match="negra"):
        read(RAIN, format="export")
