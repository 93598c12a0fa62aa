from pathlib import Path

import pytest

import treewright

PSD = """\
/* From the (second) edition */
( (CODE <P_3>))

( (IP-MAT (NP-SBJ (NS Menn-maður))
\t  (CODE {COM:unclear-word})
\t  (NP-OB1 *pro*)
\t  (VBDI sáu-sjá) (ADV vel-vel) (ADV þá-þá) (ADV nú-nú)
\t  (PUNC <dash/>-<dash/>))
  (ID SAGA,3.1))

( (CODE <end>))

"""
EXPORT = """\
#FORMAT 4
#BOT ORIGIN
1\tA newspaper
#EOT ORIGIN
%% Checked twice
#BOS 41 2 857988423 1
Cats\tcat\tN\tPl\tSB\t500\tSB\t501
came\tcome\tV\tPast\tHD\t500\t%% or "come"
left\tleave\tV\tPast\tHD\t501
#500\t--\tS\t--\tCJ\t502
#501\t--\tS\t--\tCJ\t502
#502\t--\tCS\t--\t--\t0
#EOS 41
%% The end
"""
# Phrases are numbered afresh, from the right.
RENUMBERED = (
    EXPORT.replace("SB\t500\tSB\t501", "SB\t501\tSB\t500")
    .replace("HD\t501", "HD\t500")
    .replace("HD\t500\t%%", "HD\t501\t%%")
)
TIGER = """<corpus><body><s id="s7"><graph><terminals>
<t id="a" word="Cats" lemma="cat" pos="N" morph="Pl" animate="yes">{up}</t>
<t id="b" word="left" lemma="leave" pos="V" morph="--"/></terminals><nonterminals>
<nt id="v" cat="VP"><edge label="HD" idref="b"/>{down}</nt>
<nt id="s" cat="S"><edge label="SB" idref="a"/><edge label="OC" idref="v"/></nt>
</nonterminals></graph></s></body></corpus>"""


@pytest.fixture
def convert(cli):
    def run(name, text, *flags):
        Path(name).write_text(text, encoding="utf-8")
        return cli("convert", name, *flags)

    return run


def test_corpussearch_comes_back_as_it_was_written(convert):
    outcome = convert("a.psd", PSD, "--format", "psd")
    assert (outcome.out, outcome.err) == (PSD, "")


def test_stripping_corpussearch_keeps_notes_and_lemmas(convert):
    out = convert("a.psd", PSD, "--format", "psd", "--strip-traces", "--strip-function-tags").out
    expected = PSD.replace("(NP-OB1 *pro*)", "").replace("-MAT", "").replace("-SBJ", "")
    assert out.split() == expected.split()


def test_export_keeps_all_that_it_says(convert):
    outcome = convert("a.export", EXPORT, "--format", "negra")
    assert (outcome.out, outcome.err) == (RENUMBERED, "")


def test_a_number_that_is_taken_becomes_a_comment(convert):
    out = convert("a.export", EXPORT, "a.export", "--format", "negra").out
    assert "#BOS 41 2 857988423 1\n" in out and "#BOS 42 2 857988423 1 %% 41\n" in out


@pytest.mark.parametrize(
    "edge",
    [
        {"up": '<secedge label="SB" idref="v"/>', "down": ""},
        {"up": "", "down": '<secedge label="SB" idref="a"/>'},
    ],
)
def test_tiger_becomes_export_with_its_notes(convert, edge):
    outcome = convert("a.xml", TIGER.format(**edge), "--format", "negra")
    assert outcome.out.splitlines()[:4] == [
        "#FORMAT 4",
        "#BOS 1 %% s7",
        "Cats\tcat\tN\tPl\tSB\t501\tSB\t500",
        "left\tleave\tV\t--\tHD\t500",
    ]
    assert outcome.err.endswith("negra: other features of nodes\n")


def test_a_secondary_edge_of_unknown_direction_is_not_guessed(convert):
    text = TIGER.format(up="", down='<secedge label="XX" idref="s"/>')
    outcome = convert("a.xml", text, "--format", "negra")
    assert "XX" not in outcome.out and "secondary edges" in outcome.err


def test_a_dialects_lemmas_reach_export(convert):
    out = convert("a.psd", PSD, "--format", "negra", "--strip-traces").out
    assert "#BOS 1 %% SAGA,3.1\nMenn\tmaður\tNS\t" in out and "\nsáu\tsjá\t" in out


@pytest.mark.parametrize("end", ["psd", "export", "dbr"])
def test_ids_and_comments_of_brackets_are_kept_and_read_past(convert, end):
    outcome = convert("a.mrg", "# A (rare) use\nw12\t(S (N Rain) (V fell))\n", "-o", f"b.{end}")
    text = Path(f"b.{end}").read_text()
    assert "A (rare) use" in text and "w12" in text and "left out" not in outcome.err
    assert list(treewright.read_trees(f"b.{end}")) == list(treewright.read_trees("a.mrg"))


def test_discbracket_keeps_its_comments(convert):
    text = "(ROOT (S (N 0=Rain) (V 1=fell)))\tsure :)\n(ROOT (N 0=Snow))\n"
    assert convert("a.dbr", text, "--format", "discbracket").out == text


def test_what_is_left_out_is_named_once(convert):
    outcome = convert("a.export", EXPORT * 2, "--format", "psd")
    assert outcome.out.count("(ID 41)") == 2
    assert outcome.err.count("left out") == 1
    assert "lemmas; morphology; NEGRA's tables, editors and dates; secondary edges" in outcome.err
    assert (
        "comments; lemmas; notes such as CODE and META; sentence IDs" in convert("a.psd", PSD).err
    )


def test_a_no_break_space_is_said_to_be_replaced(convert):
    outcome = convert("a.mrg", "(NP (CD 3\xa01/2) (NN a_b))\n" * 2)
    assert outcome.out == "(ROOT (NP (CD 3_1/2) (NN a_b)))\n" * 2
    assert outcome.err.count("white space in 2 words") == 1
