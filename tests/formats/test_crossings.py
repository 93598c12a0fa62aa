import gzip
import random
import re
from pathlib import Path

import pytest

import treewright
from treewright import Tree
from treewright.formats.outputs import render
from treewright.trees.cleaning import preprocess
from treewright.trees.crossings import CROSSING

TEA = "(ROOT (S (VP-OC (NP-OA (N 0=Tea)) (V 3=drink)) (M 1=can) (N 2=we)) (. 4=.))"
TRACED = "(ROOT (S (NP-OA-1 (N Tea)) (M can) (N we) (VP-OC (NP (-NONE- *ICH*-1)) (V drink))) (. .))"
EXPORT = """#BOS 1
Tea\tN\t--\t--\t500
can\tM\t--\t--\t502
we\tN\t--\t--\t502
drink\tV\t--\t--\t501
.\t.\t--\t--\t0
#500\tNP\t--\tOA\t501
#501\tVP\t--\tOC\t502
#502\tS\t--\t--\t0
#EOS 1
"""
TIGER = """<corpus><s id="s1"><graph root="s"><terminals>
<t id="a" word="Tea" pos="N"/><t id="b" word="," pos="$,"/><t id="c" word="we" pos="N"/>
<t id="d" word="drink" pos="V"/></terminals><nonterminals>
<nt id="v" cat="VP"><edge label="OA" idref="a"/><edge label="HD" idref="d"/></nt>
<nt id="s" cat="S"><edge label="OC" idref="v"/><edge label="SB" idref="c"/></nt>
</nonterminals></graph></s></corpus>"""
LABELS = ["S", "NP-SU", "VP-HD", "PP-LOC-PRD", "NP=2", "NP-7", "X", "AP##case=nom##"]
LEAVES = [
    "N a",
    "V-HD b",
    "N-OBJ1 a=1",
    ", ,",
    "$-LRB- -LRB-",
    "-LSB- [",
    "-NONE- *",
    "-NONE- *T*-7",
]
LEAVES += ["N #500", "N %%", "N #EOS", r"N \#501", "TW 0"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def random_discbracket(rng):
    """Any nodes may be joined, so branches cross freely. Children go by their first words."""
    leaves = [rng.choice(LEAVES).split() for _ in range(rng.randint(1, 12))]
    nodes = [(place, f"({tag} {place}={word})") for place, (tag, word) in enumerate(leaves)]
    for _ in range(rng.randint(0, 10)):
        joined = sorted(rng.sample(nodes, rng.randint(1, min(3, len(nodes)))))
        phrase = f"({rng.choice(LABELS)} {' '.join(text for _, text in joined)})"
        nodes = [node for node in nodes if node not in joined] + [(joined[0][0], phrase)]
    return f"(ROOT {' '.join(text for _, text in sorted(nodes))})"


@pytest.fixture
def bank():
    rng = random.Random(0)
    lines = [TEA, *(random_discbracket(rng) for _ in range(400))]
    Path("bank.dbr").write_text("\n".join(lines) + "\n")
    return lines


@pytest.mark.parametrize("between", ["traced.mrg", "bank.export"])
def test_any_discontinuous_tree_survives_the_round_trip(bank, between):
    treewright.convert("bank.dbr", between, keep_crossings=True)
    treewright.convert(between, "back.dbr")
    assert Path("back.dbr").read_text().splitlines() == bank


def test_each_index_has_one_antecedent_and_stripping_gives_the_plain_tree(bank):
    traced = list(treewright.read_trees("bank.dbr", keep_crossings=True))
    assert sum(CROSSING in str(tree) for tree in traced) > 200
    for tree, plain in zip(traced, treewright.read_trees("bank.dbr"), strict=True):
        assert preprocess(tree) == preprocess(plain)
        for index in set(re.findall(r"\*ICH\*(-\d+)", str(tree))) - {"-7"}:
            assert sum(node.label.endswith(index) for node in tree.nodes()) == 1


def test_the_three_spellings_of_one_tree(cli):
    for name, text in {"a.dbr": TEA, "a.mrg": TRACED, "a.export": EXPORT}.items():
        Path(name).write_text(text)
        assert cli("convert", name, "--format", "negra").out == EXPORT
        assert cli("convert", name, "--format", "discbracket").out == f"{TEA}\n"
    outcome = cli("convert", "a.dbr", "--keep-crossings")
    assert (outcome.out, outcome.err) == (f"{TRACED}\n", "")


def test_tiger_keeps_moved_words_and_the_punctuation_of_the_root(cli):
    Path("t.xml").write_text(TIGER)
    assert cli("convert", "t.xml", "--keep-crossings", "--strip-function-tags").out == (
        "(ROOT (S (N-1 Tea) ($,-ROOT ,) (N we) (VP (N (-NONE- *ICH*-1)) (V drink))))\n"
    )
    assert cli("convert", "t.xml", "--format", "discbracket", "--strip-function-tags").out == (
        "(ROOT (S (VP (N 0=Tea) (V 3=drink)) (N 2=we)) ($, 1=,))\ts1\n"
    )


def test_the_commands_that_show_trees_take_the_flag(cli):
    Path("a.dbr").write_text(TEA)
    assert cli("search", "-NONE-", "a.dbr", "--keep-crossings").out == "(-NONE- *ICH*-1)\n"
    assert "*ICH*" in cli("draw", "a.dbr", "--keep-crossings").out
    assert "*ICH*" in cli("edit", "--rule", "M=n", "relabel n V", "a.dbr", "--keep-crossings").out
    (row,) = treewright.measure(
        "a.dbr", patterns={"moved": "-NONE-"}, keep_crossings=True, l2sca=False
    )
    assert (row["moved"], row["W"]) == (1, 4)


@pytest.mark.parametrize(
    ("traced", "expected"),
    [
        ("(S (A (-NONE- *ICH*)) (B (-NONE- *ICH*-3)) (N a))", "(S (N 0=a))"),
        ("(S (A-1 (N a) (B (-NONE- *ICH*-1))) (N b))", "(S (A (N 0=a)) (N 1=b))"),
        (
            "(S (N-1 a) (A (N b) (-NONE- *ICH*-1)) (B (N c) (-NONE- *ICH*-1)))",
            "(S (A (N 0=a) (N 1=b)) (B (N 2=c)))",
        ),
        (
            "(S (A-1 (N a) (-NONE- *ICH*-2)) (B-2 (N b) (-NONE- *ICH*-1)))",
            "(S (A (N 0=a) (B (N 1=b))))",
        ),
        ("(S (C (N-1 a)) (N b) (A (-NONE- *ICH*-1) (N c)))", "(S (A (N 0=a) (N 2=c)) (N 1=b))"),
    ],
)
def test_a_parsers_faulty_traces_still_give_a_tree(traced, expected):
    assert render(Tree.from_string(traced), "discbracket", keep_empties=False) == expected


@pytest.mark.parametrize("format", ["psd", "square"])
def test_empty_elements_read_back_as_such(cli, format):
    penn = "(ROOT (S (NP-1 (NFP *) (TW 0)) (SBAR (-NONE- 0) (S (NP (-NONE- *T*-1)) (VB go)))))"
    Path("a.mrg").write_text(f"{penn}\n{penn}\n")
    Path("b").write_text(cli("convert", "a.mrg", "--format", format).out)
    first, _ = treewright.read_trees("b")
    assert (first.text, first.brackets()) == ("* 0 go", Tree.from_string(penn).brackets())


def test_the_extension_psd_asks_for_corpussearch():
    Path("a.mrg").write_text("(IP (NP-SBJ (-NONE- *pro*)) (VP (VB go)))")
    treewright.convert("a.mrg", "a.psd")
    assert Path("a.psd").read_text() == "( (IP (NP-SBJ *pro*)\n    (VP (VB go)))\n  (ID 1))\n\n"


def test_alpinos_dev_trees_survive_the_round_trip(shared_data):
    source = shared_data / "alpino" / "dev.discbracket.gz"
    treewright.convert(source, "traced.mrg", keep_crossings=True)
    treewright.convert("traced.mrg", "back.dbr")
    assert Path("back.dbr").read_bytes() == gzip.decompress(source.read_bytes())
