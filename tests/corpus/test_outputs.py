import gzip
import json
from pathlib import Path

import nltk
import pytest

import treewright
from treewright import Tree
from treewright.formats.outputs import render
from treewright.formats.treebank.records import stored_fields, tree_from_record


@pytest.mark.parametrize("format", ["penn", "pretty", "jsonl", "square"])
def test_every_format_reads_back(parse, format):
    text = "The cook (a poet) told the guest(s) of h(z [sic] \\. :)\n\nAll ate."
    assert parse("--text", text, "--format", format, "-o", "out.txt").status == 0
    assert [" ".join(tree.words) for tree in treewright.read_trees("out.txt")] == [
        "The cook ( a poet ) told the guest(s) of h ( z [ sic ] \\ . :)",
        "All ate .",
    ]


def test_nltk_finds_as_many_leaves_as_there_were_tokens(parse):
    outcome = parse("--input", "tokens", "--text", "Use 3\xa01/4 cup(s) \\")
    assert nltk.Tree.fromstring(outcome.out).leaves() == ["Use", "3_1/4", "cup-LRB-s-RRB-", "\\"]


def test_pretty_gives_each_phrase_a_line():
    tree = Tree.from_string("(ROOT (S (NP (DT A) (NN bee)) (VP (VBD saw) (NP (PRP us))) (. .)))")
    assert render(tree, "pretty").splitlines() == [
        "(ROOT",
        "  (S",
        "    (NP (DT A) (NN bee))",
        "    (VP (VBD saw)",
        "      (NP (PRP us)))",
        "    (. .)))",
    ]


def test_confidence(parse):
    assert parse("--text", "Go on", "--confidence").out == "(ROOT (S=0.50 (W Go) (W on)))\n"
    record = json.loads(parse("--text", "Go on", "--confidence", "--format", "jsonl").out)
    assert record["phrases"][0]["confidence"] == 0.5
    assert {"doc": "text", "sentence": 0} | stored_fields(tree_from_record(record)) == record


def test_k_best(parse):
    block = "-0.5000\t(ROOT (S (W Go)))\n-2.0000\t(ROOT (F (W Go)))\n\n"
    assert parse("--text", "Go\n\nGo", "--k-best", 2).out == block * 2
    record = json.loads(parse("--text", "Go", "--k-best", 2, "--format", "jsonl").out)
    assert record["score"] == -0.5
    assert record["alternatives"] == [{"tree": "(ROOT (F (W Go)))", "score": -2.0}]


def test_alternatives_are_not_counted_as_sentences(parse, cli):
    for name in ("k.penn", "k.jsonl"):
        parse("--text", "Go", "--k-best", 2, "-o", name)
    assert cli("search", "--count", "ROOT", "k.jsonl").out == "1\n"
    assert "several trees for a sentence" in cli("search", "--count", "ROOT", "k.penn").err


def test_least_confident_lists_distinct_sentences_worst_first(parse):
    text = "a b\nc d e f\n\ng\nc d e f\nh i j"
    outcome = parse("--text", text, "--input", "tokens", "--least-confident", 2)
    assert outcome.out == "[S: c d e f]\n[S: h i j]\n"


def test_a_tree_that_was_corrected_by_hand_wins_over_the_rest_of_its_record(parse):
    record = json.loads(parse("--text", "Go on", "--format", "jsonl").out)
    record["tree"] = "(ROOT (VP (VB Carry) (RP on)))"
    assert str(tree_from_record(record)) == record["tree"]


def test_the_output_name_picks_jsonl_and_compression(parse):
    parse("--text", "Go on", "-o", "new/out.jsonl.gz")
    assert json.loads(gzip.decompress(Path("new/out.jsonl.gz").read_bytes()))["text"] == "Go on"


def test_a_folder_mirrors_the_input(parse):
    files = {"in/a.txt": "A", "in/a.csv": "text\nB", "in/b.tok": "", "in/sub/c.d.txt": "C"}
    Path("in/sub").mkdir(parents=True)
    for name, content in files.items():
        Path(name).write_text(content)
    assert "3 documents, 3 sentences, 3 tokens" in parse("in", "-o", "out").err
    assert {p.as_posix(): p.read_text() for p in Path("out").rglob("*") if p.is_file()} == {
        "out/a.txt.penn": "(ROOT (S (W A)))\n",
        "out/a.csv.penn": "(ROOT (S (W B)))\n",
        "out/b.penn": "",
        "out/sub/c.d.penn": "(ROOT (S (W C)))\n",
    }


def test_an_empty_folder_is_mirrored_by_an_empty_folder(parse):
    Path("in").mkdir()
    assert parse("in", "-o", "out/").status == 0
    assert not list(Path("out").iterdir())


@pytest.mark.parametrize(
    "words",
    [
        ["in/a.jsonl", "-o", "in/../in/a.jsonl"],
        ["in/*.jsonl", "-o", "in/a.jsonl"],
        ["in", "-o", "in/a.jsonl"],
        ["in", "-o", "in/parsed/"],
        ["in/a.jsonl", "-o", "in/", "--format", "jsonl"],
        ["file://in/a.jsonl", "-o", "in/a.jsonl"],
    ],
)
def test_the_output_never_overwrites_an_input(parse, words):
    Path("in").mkdir()
    Path("in/a.jsonl").write_text('{"text": "Hi"}')
    outcome = parse(*words)
    assert outcome.status == 1
    assert "input" in outcome.err
    assert [path.read_text() for path in Path("in").iterdir()] == ['{"text": "Hi"}']


@pytest.mark.parametrize(
    "words",
    [
        ["a.txt"],
        ["--resume"],
        ["--k-best", 101],
        ["-o", "out/"],
        ["-o", "memory://out.penn"],
        ["--workers", 2, "--scheduler", "nowhere"],
    ],
)
def test_options_that_do_not_go_together(parse, words):
    outcome = parse("--text", "Hi", *words)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert not list(Path().iterdir())
