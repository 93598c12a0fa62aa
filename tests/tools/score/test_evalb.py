import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewright import InputError, Tree, evalb, evaluate
from treewright.tools.score import evalb_sentence
from treewright.tools.score.evalb_settings import Settings

MOSS = "(TOP (S (NP-SBJ (JJ Wet) (NN moss)) (VP (VBZ grows) (NP (-NONE- *))) (. .)))\n"
CROSSED = "(TOP (S (JJ Wet) (VP (NN moss) (NNS grows)) (. .)))\n"
OWNERS = "(TOP (S (NP (NP (NNS Cats) (POS ')) (NNS paws)) (VP (VBP itch))))\n"
MISQUOTED = OWNERS.replace("(POS ')", "('' ')")


def first_row(report):
    """Length, status, matched, gold, test, crossing, words and right tags."""
    fields = report.text.split("\n")[3].split()
    return tuple(int(field) for field in fields[1:3] + fields[5:11])


def test_the_sample_byte_for_byte(cli, shared_data):
    sample = shared_data / "evalb" / "sample"
    outcome = cli("evalb", "-p", *map(sample.with_suffix, (".prm", ".gld", ".tst")))
    assert outcome.out.encode() == sample.with_suffix(".expected").read_bytes()


@pytest.mark.parametrize("name", ["COLLINS", "nk", "spmrl"])
def test_the_named_settings_are_the_published_files(shared_data, name):
    assert Settings.of(name.lower()) == Settings.of(shared_data / "evalb" / f"{name}.prm")


def test_layout(files):
    lines = evalb(*files(MOSS * 2, CROSSED + "(())"), parameters="collins").text.split("\n")
    assert lines[3:5] + lines[6:11] == [
        "   1    4    0   33.33  50.00     1      3    2      1      3     2    66.67",
        "   2    4    2    0.00   0.00     0      0    0      0      0     0     0.00",
        "                 33.33  50.00      1     3     2      1      3     2    66.67",
        "=== Summary ===",
        "",
        "-- All --",
        "Number of sentence        =      2",
    ]
    assert "Bracketing FMeasure       =  40.00" in lines


@pytest.mark.parametrize(
    ("gold", "test", "parameters", "expected"),
    [
        ("(ROOT (S (A a)))", "(ROOT (S (A a)))", "collins", (1, 0, 2, 2, 2, 0, 1, 1)),
        ("( (S (A a)))", "(TOP (S (A a)))", "collins", (1, 0, 1, 2, 1, 0, 1, 1)),
        ("(S (S (PRT (A a))))", "(S (ADVP (B a)))", "collins", (1, 0, 2, 3, 2, 0, 1, 0)),
        ("(S (P (A a)))", "(Q (A a))", {"LABELED": 0}, (1, 0, 1, 2, 1, 0, 1, 1)),
        (OWNERS, MISQUOTED, "collins", (4, 1, 0, 0, 0, 0, 0, 0)),
        (OWNERS, MISQUOTED, "nk", (4, 0, 4, 4, 4, 0, 4, 3)),
        (MISQUOTED, OWNERS, "nk", (4, 0, 4, 4, 4, 0, 4, 3)),
        (MOSS, "\n", "collins", (4, 2, 0, 0, 0, 0, 0, 0)),
        ("(S (A \\))", "(S (A \\ ))", (), (1, 0, 1, 1, 1, 0, 1, 1)),
        ("(S (A à\u00a0b))", "\ufeff(S (A à\u00a0b))\r\n", (), (1, 0, 1, 1, 1, 0, 1, 1)),
        (b"(S (A \xe9))", b"(S (A \xe9))", (), (1, 0, 1, 1, 1, 0, 1, 1)),
        ("(S (A a))", "(X " * 999 + "(A a)" + ")" * 999, (), (1, 0, 0, 1, 999, 0, 1, 1)),
    ],
    ids=range(12),
)
def test_one_sentence(files, gold, test, parameters, expected):
    assert first_row(evalb(*files(gold, test), parameters=parameters)) == expected


@pytest.mark.parametrize(
    ("test", "error"),
    [
        ("(S (A é))", "1 : Words unmatch (a|é)"),
        ("(S (A a) (B b))", "1 : Length unmatch (1|2)"),
        ("(S (A a)", "1 : Bracketing is unbalanced (too many open bracket)"),
        ("(S (A a)))", "1 : Bracketing unbalance (too many close bracket)"),
        ("(S (A a b))", "1 : More than two elements in a bracket"),
        ("7 (S (A a))", "1 : Reading sentence"),
        ("(S (A a))\n(S (A a))", "2 : Number of lines unmatch (too many lines in test file)"),
        ("", "1 : Number of lines unmatch (too many lines in gold file)"),
    ],
)
def test_errors_are_worded_as_by_evalb(files, test, error):
    report = evalb(*files("(S (A a))", test))
    assert report.errors[0] == error
    assert "=== Summary ===" in report.text


def test_an_error_sentence_is_hard_to_overlook(cli, files):
    outcome = cli("evalb", "-p", "collins", *files(OWNERS, MISQUOTED))
    assert outcome.status == 0
    assert outcome.err.startswith("1 : Length unmatch (4|3)\nwarning: 1 error and 0 skipped of 1")
    assert "Bracketing FMeasure       =   -nan" in outcome.out


@pytest.mark.parametrize(("errors", "status"), [(11, 0), (12, 1)])
def test_the_twelfth_error_ends_the_run(cli, files, errors, status):
    outcome = cli("evalb", *files("(S (A a))\n" * errors, "(S (A b))\n" * errors))
    assert (outcome.status, "Summary" in outcome.out) == (status, not status)


def test_flags_apply_in_order_and_unknown_keys_only_warn(cli, files):
    gold, test, parameters = files(MOSS, MOSS, "# mine\r\nCUTOFF_LEN 7\r\nCOLOUR red\r\n")
    outcome = cli("evalb", "-c", "9", "-p", parameters, gold, test)
    assert "len<=7" in outcome.out
    assert "line 3: unknown key 'COLOUR'" in outcome.err
    assert "len<=9" in cli("evalb", "-p", parameters, gold, test, "-c9").out


def test_equivalence_is_not_transitive(files):
    *paths, parameters = files(
        "(A (B (T x)))", "(C (C (T y)))", "EQ_LABEL A B\nEQ_LABEL C B\nEQ_WORD y x"
    )
    assert first_row(evalb(*paths, parameters=parameters))[1:3] == (0, 1)


def test_debugging_lists_both_sides(cli, files):
    lines = cli("evalb", "-d", *files("(S (A a))", "(S (P (B a)))")).out.split("\n")
    assert lines[4:11] == [
        "-<1>---(wn1=  1, bn1=  1)-           -<2>---(wn2=  1, bn2=  2)-",
        "  0 : 0 : A       a                       0 : 0 : B       a               ",
        "",
        "  0 : 1 :   0    1  S             0 : 1 :   0    1  S     ",
        "                                  1 : 0 :   0    1  P     ",
        "",
        "========",
    ]


def test_a_million_open_brackets_are_refused(files):
    with pytest.raises(InputError, match=r"line 1: .*limit"):
        evalb(*files(MOSS, "(" * 10**6))


@given(st.lists(st.sampled_from(["NN", "NN", ","]), min_size=1, max_size=8), st.randoms())
def test_evalb_eval_and_the_definition_of_crossing_agree(tags, random):
    def bracketed():
        nodes = [Tree(tag, word="w") for tag in ["NN", *tags]]
        for _ in tags:
            start = random.randrange(len(nodes))
            end = random.randint(start + 1, len(nodes))
            label = random.choice(["NP", "NP-SBJ", "ADVP", "PRT"])
            nodes[start:end] = [Tree(label, nodes[start:end])]
        return Tree("TOP", nodes)

    pair, settings = (bracketed(), bracketed()), Settings.of("collins")
    gold, test = (evalb_sentence.read_line(str(tree), settings) for tree in pair)
    row, safe = evalb_sentence.score(gold, test, settings), evaluate(*pair)
    assert row.matched == safe.matched_brackets
    assert (row.gold, row.test) == (safe.gold_brackets, safe.predicted_brackets)
    assert row.crossing == sum(
        any(
            g.start < t.start < g.end < t.end or t.start < g.start < t.end < g.end
            for g in gold.brackets
        )
        for t in test.brackets
    )
