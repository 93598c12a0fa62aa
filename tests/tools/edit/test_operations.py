"""Each operation against what Stanford's Tsurgeon was seen to print."""

import pickle
from pathlib import Path

import pytest

import treewright
from treewright import InputError, Script, Tree
from treewright.formats.treebank import file_entries
from treewright.tools.edit.draft import FileDraft

TREE = "(S (A (B x)) (C y) (D z))"

PRINTED = [
    ("C=n !$- E", "insert(E e) $+ n", "(S (A (B x)) (E e) (C y) (D z))"),
    ("C=n", "replace n(E e)(F f)", "(S (A (B x)) (E e) (F f) (D z))"),
    ("C=n", "relabel n /C/A/B/", "(S (A (B x)) (A/B y) (D z))"),
    ("C=n $ D=d", "[relabel n /C/A/B/] [relabel d /D/E/]", "(S (A (B x)) (A/B y) (E z))"),
    ("B=n", "prune n", "(S (C y) (D z))"),
    ("A=n", "excise n n", "(S (B x) (C y) (D z))"),
    ("C=n", "relabel n E", "(S (A (B x)) (E y) (D z))"),
    ("C=n", "relabel n /E$/", "(S (A (B x)) (E$ y) (D z))"),
    ("C=n $+ /(D)/#1%v=m", "relabel n /^(.)$/$1-={m}-%{v}/", "(S (A (B x)) (C-D-D y) (D z))"),
    ("x=n", "relabel n w", "(S (A (B w)) (C y) (D z))"),
    ("C=n !$- E", "insert (E e) $+ n", "(S (A (B x)) (E e) (C y) (D z))"),
    ("C=n !$+ E", "insert (E e) $- n", "(S (A (B x)) (C y) (E e) (D z))"),
    ("S=n !< E", "insert (E e) >-1 n", "(S (A (B x)) (C y) (D z) (E e))"),
    ("S=n !< E", "insert (E e) >2 n", "(S (A (B x)) (E e) (C y) (D z))"),
    ("S=n !< E", "insert (E e) >0 n", "(S (E e) (A (B x)) (C y) (D z))"),
    ("S <1 A=a < D=d", "move a $- d", "(S (C y) (D z) (A (B x)))"),
    ("S=s <1 A=a", "move a >2 s", "(S (C y) (A (B x)) (D z))"),
    ("S=s < (A < B=b)", "moveprune b >-1 s", "(S (C y) (D z) (B x))"),
    ("S < C=c < D=d", "replace c d", "(S (A (B x)) (D z) (D z))"),
    ("C=c", "replace c (E e) (F f)", "(S (A (B x)) (E e) (F f) (D z))"),
    ("S=s < A=a", "replace s a", "(A (B x))"),
    ("C=c", "[replace c (E=e e)] [relabel e F]", "(S (A (B x)) (E e) (D z))"),
    ("S < C=c < D=d", "createSubtree E c d", "(S (A (B x)) (E (C y) (D z)))"),
    ("S < C=c < D=d", "createSubtree (E (G g) F@) d c", "(S (A (B x)) (E (G g) (F (C y) (D z))))"),
    ("S < C=c < D=d", "createSubtree (E (F@)) c d", "(S (A (B x)) (E (F (C y) (D z))))"),
    ("A=a", "adjoin (E (G g) F@) a", "(S (E (G g) (F (B x))) (C y) (D z))"),
    ("A=a !< G", "adjoinH (E (G g) F@) a", "(S (A (G g) (F (B x))) (C y) (D z))"),
    ("A=a !> E", "adjoinF (E (G g) F@) a", "(S (E (G g) (A (B x))) (C y) (D z))"),
    ("A=a !> E", "adjoinF (E @) a", "(S (E (A (B x))) (C y) (D z))"),
    ("C=c $ D=d", "coindex c d", "(S (A (B x)) (C-1 y) (D-1 z))"),
    (
        "C=c",
        "[insert (E=e (-NONE- *)) $- c] [coindex c e]",
        "(S (A (B x)) (C-1 y) (E-1 (-NONE- *)) (D z))",
    ),
    (
        "C=c ?< q=q",
        "[if exists q relabel c Q] [if not exists q relabel c R]",
        "(S (A (B x)) (R y) (D z))",
    ),
]
# These follow from the description of the operations.
DESCRIBED = [
    ("C=c", r"relabel c /a\/\]\\/", r"(S (A (B x)) (a/]\ y) (D z))"),
    ("C=c $ D=d", "[relabel c /X/] [relabel d /Y/]", "(S (A (B x)) (X y) (Y z))"),
    ("C=c", r"relabel c /([A-Z])/$12\$/", "(S (A (B x)) (C2$ y) (D z))"),
    ("C=c", "relabel c /.*/X/", "(S (A (B x)) (XX y) (D z))"),
    ("C=c $ D=d", "[coindex c] [coindex d c]", "(S (A (B x)) (C-1-2 y) (D-2 z))"),
    ("C|D=n", "coindex n", "(S (A (B x)) (C-1 y) (D-2 z))"),
    ("S=s <1 A=a", "[delete a] [insert a >-2 s]", "(S (C y) (A (B x)) (D z))"),
    ("A=a $ C=c", "excise c a", "(S (A (B x)) (B x) (D z))"),
    ("S=s < A=a", "excise s a", "(B x)"),
    ("S=s !> __", "adjoinF (ROOT @) s", f"(ROOT {TREE})"),
    ("S=s", "adjoin (T U@) s", "(T (U (A (B x)) (C y) (D z)))"),
    ("A=a", "[adjoin (E F=f@) a] [relabel f G]", "(S (E (G (B x))) (C y) (D z))"),
    ("D=d > S", r"createSubtree (a\=b=n@) d", "(S (A (B x)) (C y) (a=b (D z)))"),
    ("D=d !$+ /,/", "insert (, ,) $- d", "(S (A (B x)) (C y) (D z) (, ,))"),
    ("z=w", "relabel w /(/", "(S (A (B x)) (C y) (D -LRB-))"),
    ("D=d $-- __=n !$ E", "relabel n E", "(S (E (B x)) (C y) (D z))"),
]
REFUSED = [
    ("B=n", "delete n", "leaves 'A' empty"),
    ("S=n", "delete n", "leaves no tree"),
    ("S=n", "prune n", "leaves no tree"),
    ("A=a < B=b", "delete a b", "b is no longer in the tree"),
    ("A=a < B=b", "excise a b", "'x' empty, or as a word without a tag"),
    ("S=n", "excise n n", "several trees"),
    ("C=n", "relabel n |E F|", "without spaces"),
    ("C=n", "relabel n C", "never ends"),
    ("S=n !< E", "insert (E e) >9 n", "no place >9"),
    ("S=s < (A < B=b)", "move b >-1 s", "leaves 'A' empty"),
    ("C=c ?< q=q", "delete q", "no node is named q"),
    ("S=s", "insert (E e) >-1 s", "never ends"),
    ("S=s", "insert s >-1 s", "never ends"),
    ("A=a", "adjoinF (E @) a", "never ends"),
    ("/^C/=c", "relabel c /(.+)/$1$1/", "never ends"),
    ("/^C/=c", "coindex c", "never ends"),
    ("S=s <1 __=n", "move n >-1 s", "never ends"),
    ("S=s", "insert (E e) $+ s", "beside the root"),
    ("A=a < B=b", "move a >1 b", "inside or beside itself"),
    ("B=b .. D=d", "createSubtree E b d", "not sisters"),
    ("C=c", "relabel c /C/%{v}/", "no variable v"),
    ("C=c", "relable c E", "did you mean relabel?"),
    ("C=c", "relabel c E F", "column 13"),
    ("C=c", "relabel c PRP$", "in slashes"),
    ("C=c", "relabel c /(/x/", "bad regular expression"),
    ("C=c", "relabel c /C/$1/", "$1 is no group"),
    ("C=c", "adjoin (E F) c", "needs a foot"),
    ("C=c", "adjoin (E F@ G@) c", "only one foot"),
    ("C=c", "insert (E e $+ c", "expected )"),
    ("C=c", "insert (E e) c", "expected a position"),
    ("C=c", "[" * 500, "nested more than"),
    ("C=c <", "delete c", "pattern, column 6"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.mrg").write_text(f"{TREE}\n")


@pytest.mark.parametrize(("pattern", "operation", "result"), PRINTED + DESCRIBED)
def test_results(cli, pattern, operation, result):
    done = cli("edit", "--rule", pattern, operation, "t.mrg")
    assert (done.status, done.out, done.err) == (0, f"{result}\n", "")
    assert str(Tree.from_string(TREE).edit(pattern, operation)) == result


@pytest.mark.parametrize(("pattern", "operation", "cause"), REFUSED, ids=lambda text: text[:20])
def test_other_results_are_errors_that_name_the_rule(cli, pattern, operation, cause):
    done = cli("edit", "--rule", pattern, operation, "t.mrg")
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert cause in done.err and repr(pattern) in done.err


SCRIPT = r"""% Comments may stand anywhere.

/^(A)$/#1\%v=a
% even here
  < B=b   % or here

relabel a /^.*$/\%{v}P/
delete b

AP=empty !< __

insert (X 5\%) >1 empty
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_script_file_runs_its_rules_in_order_and_may_pass_through_a_broken_tree(cli, newline):
    Path("s.txt").write_text(SCRIPT, encoding="utf-8-sig", newline=newline)
    done = cli("edit", "--script", "s.txt", "--rule", "X=x", "relabel x Y", "t.mrg")
    assert done.out == "(S (AP (Y 5%)) (C y) (D z))\n"
    assert pickle.loads(pickle.dumps(Script(SCRIPT))).apply(Tree.from_string(TREE)).words[0] == "5%"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("", "s.txt holds no rule"),
        ("C=c\nrelabel c E\n", "s.txt, line 1: the pattern"),
        ("C=c\n\nrelabel c E\nmove c\n", "s.txt, line 4: operation"),
        ("C=c\n\nrelabel c E\n\nB=b\n\ndelete b\n", "s.txt, line 5, on tree 2 of t.mrg ('x y z')"),
    ],
)
def test_an_error_names_the_line_and_the_tree_and_writes_nothing(cli, script, message):
    Path("s.txt").write_text(script)
    Path("t.mrg").write_text(f"(S (C y))\n{TREE}\n")
    done = cli("edit", "--script", "s.txt", "t.mrg", "-o", "out.mrg")
    assert done.status == 1 and message in done.err
    assert not Path("out.mrg").exists()


def test_outer_brackets_and_escapes_stay(cli):
    trees = ["( (S (C y)))", "(TOP (C y))", "(ROOT (C y))", "( (ROOT (C y)))", "(S (C -LRB-))"]
    Path("t.mrg").write_text("\n".join([*trees, r"(S (C 1\/2) (C \*))"]))
    out = cli("edit", "--rule", "C=c", "relabel c E", "t.mrg").out
    assert out.splitlines() == [*(t.replace("C", "E") for t in trees), r"(S (E 1\/2) (E \*))"]
    out = cli("edit", "--rule", r"/^1\/2$/=w", "relabel w half", "t.mrg").out
    assert out.splitlines()[-1] == r"(S (C half) (C \*))"


def test_an_emptied_tag_that_reads_as_a_word_is_printed_with_a_warning(cli):
    done = cli("edit", "--rule", "x=word", "delete word", "t.mrg")
    assert done.out == "(S (A B) (C y) (D z))\n" and "the emptied B is now a word" in done.err


def test_a_pattern_may_start_with_a_dash(cli):
    Path("t.mrg").write_text("(S (NP (-NONE- *)) (C y))")
    assert cli("edit", "--rule", "-NONE-=n", "prune n", "t.mrg").out == "(S (C y))\n"
    assert cli("search", "-NONE-", "t.mrg").out == "(-NONE- *)\n"


def test_macros(cli):
    Path("m.txt").write_text("# Either of two\n\n@LAST_(.)\t$1|D\n")
    done = cli("edit", "--macros", "m.txt", "--rule", "@LAST_C=n", "prune n", "t.mrg")
    assert done.out == "(S (A (B x)))\n"


def test_no_input_is_overwritten_and_a_slip_gets_a_suggestion(cli):
    Path("s.txt").write_text("np=n\n\nprune n")
    for name in ("s.txt", "t.mrg"):
        assert "also an input" in cli("edit", "--script", "s.txt", "t.mrg", "-o", name).err
    assert "did you mean NP?" in cli("edit", "--script", "s.txt", "t.mrg").err
    assert cli("edit", "t.mrg").status == 2


def test_raw_text_is_parsed_first(cli, tiny_model):
    Path("a.txt").write_text("The dog saw a cat.")
    out = cli("edit", "--rule", "dog=w", "relabel w fox", "a.txt", "--model", tiny_model).out
    assert Tree.from_string(out).words[:2] == ["The", "fox"]


def test_raw_text_gets_the_function_tags_that_the_first_rule_needs(cli):
    Path("a.txt").write_text("The mayor opened the bridge.")
    out = cli("edit", "--rule", "NP-SBJ=subject", "prune subject", "a.txt").out
    assert Tree.from_string(out).words == ["opened", "the", "bridge", "."]


def test_every_rule_gets_what_it_needs_and_means_the_same(cli):
    Path("a.txt").write_text("The tide turned the boat yesterday.")
    rules = ["--rule", "/-TMP/=n", "prune n", "--rule", "NP=n < DT", "relabel n DP"]
    assert cli("edit", *rules, "a.txt").out.count("(DP (DT") == 2
    rules = ["--rule", "DT=d", "prune d", "--rule", "NP-SBJ=subject", "prune subject"]
    assert Tree.from_string(cli("edit", *rules, "a.txt").out).words[:2] == ["turned", "boat"]
    cli("parse", "a.txt", "-o", "plain.jsonl")
    refused = cli("edit", *rules, "plain.jsonl")
    assert refused.status == 1 and "tree 1 of a.txt" in refused.err
    assert "--function-tags" in refused.err


WRITTEN = {
    "a.psd": "( (IP (ADVP (ADV early)) (NP-OB1 *T*-1) (CODE {COM:x y})) (ID tale,1.2))\n",
    "lemmas.psd": "/* A note\n */\n( (IP (N a-a) (N b-b) (ADVP (N c-c) <dash/>)) (ID 1))\n",
    "bare.mrg": "(S (NP the dog) (VP barks (ADVP now)))\n(S (ADVP (RB so)) (.) (B) ())\n",
    "lower.mrg": "(pair (left 0) (ADVP 1))\n",
    "notes.mrg": "# One\n12. (S (ADVP x))\n\n(())\n<S ID=2> (S (ADVP y)) </S>\n;; The end\n",
    "spaces.mrg": "(S (CD 3\xa01/2) (PU \u3000) (ADVP -LRB-) (SYM a\\b))\n",
    "icelandic.gld": "( (META (URL a)) (S0 (ADVP (ao nú (lemma nú))) (grm \\()))\n",
}


@pytest.mark.parametrize("name", WRITTEN)
def test_only_what_a_rule_changes_is_changed(cli, name):
    Path(name).write_text(WRITTEN[name], "utf-8")
    result = cli("edit", "--rule", "ADVP=a", "relabel a Z", name)
    assert result.out == WRITTEN[name].replace("ADVP", "Z") and "warning" not in result.err


def test_trees_as_written_pass_between_processes(cli):
    Path("all.mrg").write_text("".join(WRITTEN[n] for n in ("bare.mrg", "notes.mrg")))
    trees = [tree for tree, _ in file_entries("all.mrg", "utf-8", None, as_written=True)]
    again = pickle.loads(pickle.dumps(trees))
    assert [str(FileDraft(t)) for t in again if t] == [str(FileDraft(t)) for t in trees if t]


def test_untagged_words_may_be_added_where_there_are_some_but_no_phrase_emptied(cli):
    Path("t.mrg").write_text("(S (NP the dog) (VP barks))")
    assert (
        "(NP the dog (Z z))"
        in cli("edit", "--rule", "NP=n !< Z", "insert (Z z) >-1 n", "t.mrg").out
    )
    assert "(NP a dog)" in cli("edit", "--rule", "the=w", "relabel w a", "t.mrg").out
    assert "leaves 'NP' empty" in cli("edit", "--rule", "the|dog=w", "delete w", "t.mrg").err


def test_crossing_branches_are_kept(cli):
    Path("t.discbracket").write_text("(S (VP (N 0=Tea) (V 2=drink)) (M 1=can))")
    assert "*ICH*" in cli("edit", "--rule", "M=m", "relabel m MD", "t.discbracket").out


def test_a_later_rule_may_use_function_tags_that_an_earlier_one_made(cli):
    Path("t.mrg").write_text("(S (NP (NN Rain)) (VP (VBD fell)))")
    rules = ["--rule", "NP=n", "relabel n NP-SBJ", "--rule", "NP-SBJ=n", "relabel n DP"]
    result = cli("edit", *rules, "t.mrg")
    assert (result.out, result.err) == ("(S (DP (NN Rain)) (VP (VBD fell)))\n", "")


def test_the_function_counts_the_edited_trees():
    Path("t.mrg").write_text(f"(S (D z))\n{TREE}\n")
    assert treewright.edit(Script([("C=c", "prune c")]), "t.mrg", "out.mrg") == 1
    assert Path("out.mrg").read_text() == "(S (D z))\n(S (A (B x)) (D z))\n"
    with pytest.raises(InputError, match="a rule is a pair"):
        Script(["C=c", "prune c"])
