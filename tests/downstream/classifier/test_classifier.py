import gzip
import itertools
import re
import shutil
import subprocess
import sys

import pytest

import treewright
from treewright import train_classifier
from treewright.downstream.classifier.classify import analyse
from treewright.downstream.classifier.train_classifier import Row, held_out_rows, read_rows
from treewright.runtime.store.encoders import XLM_ROBERTA, resolve_encoder
from treewright.runtime.store.manifest import read_manifest, read_weights

SETTINGS = {
    "network": {"size": 12, "hidden_size": 12, "word_size": 12, "dropout": 0.0},
    "training": {"batch_words": 100, "rate": 0.02, "evaluations": 1},
}
NOUNS = {"alive": ["otter", "baker"], "made": ["lamp", "kettle"], "wild place": ["river"]}
ROWS = [
    (f"{subject} {verb} {article} {noun}.", label)
    for subject, verb, article in itertools.product(["We", "They"], ["saw", "found"], ["a", "the"])
    for label, nouns in NOUNS.items()
    for noun in nouns
]
TSV = "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in ROWS)


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    def run(steps=40, settings=None, **options):
        folder = tmp_path_factory.mktemp("classifier")
        (folder / "rows.tsv").write_text(TSV)
        options = {"model": "right-branching", "encoder": "none", "threads": 1} | options
        settings = SETTINGS | (settings or {})
        train_classifier(
            folder / "rows.tsv", out=folder / "m", steps=steps, settings=settings, **options
        )
        return folder / "m"

    return run


@pytest.fixture(scope="module")
def plain(train):
    return train(steps=120)


def labels_of(folder, *texts):
    classifier = treewright.load_classifier(folder, threads=1)
    return [found and found.label for found in classifier.classify_many(texts)]


def test_classify_prints_a_label_and_probability_for_each_line(plain, tmp_path, cli):
    (tmp_path / "new.txt").write_text("We left the otter.\n\nZyx\nThey saw a river.")
    lines = cli("classify", "--model", plain, tmp_path / "new.txt").out.splitlines()
    assert re.fullmatch(r"alive\t(0\.9\d{3}|1\.0000)", lines[0])
    assert lines[1] == ""
    assert lines[2].split("\t")[0] in NOUNS
    assert [line.split("\t")[0] for line in lines[3:]] == ["wild place"]


def test_a_text_is_classified_alike_in_any_company(plain):
    classifier = treewright.load_classifier(plain, threads=1)
    texts = ["Rain", None, "We saw a lamp. They left! " * 200, float("nan"), "They saw a kettle."]
    for text, found in zip(texts, classifier.classify_many(texts), strict=True):
        assert found == (pytest.approx(classifier.classify(text), abs=1e-5) if found else None)
        assert (found is not None) == isinstance(text, str)
    assert classifier.labels == sorted(NOUNS)


def test_the_folder_holds_its_parser_and_its_encoder(train, tiny_model, tiny_encoder, tmp_path):
    parser = shutil.copytree(tiny_model, tmp_path / "parser")
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    folder = train(model=parser, encoder=encoder)
    shutil.rmtree(tmp_path)
    assert labels_of(folder, "We saw a baker.", " ", "We saw a lamp.") == ["alive", None, "made"]


def test_trees_come_from_the_parser_and_sentences_are_joined(tiny_model):
    parser, manifest = treewright.load(tiny_model, threads=1), read_manifest(tiny_model)
    ((parsed,),) = analyse(["The otter fell. We left."], parser, manifest, 100)
    assert parsed.tree.tolist() == [[0, 2], [0, 4], [2, 4], [0, 7], [4, 7], [5, 7]]
    ((branching, rest),) = analyse(["The otter fell. We left."], None, manifest, 5)
    assert branching.tree.tolist() == [[0, 5], [1, 5], [2, 5], [3, 5]]
    assert rest.words == ["left", "."]


def test_a_long_text_is_read_to_its_end(train):
    folder = train(steps=120, settings={"network.longest": 5})
    assert labels_of(folder, "We saw the otter. " + "We saw the lamp. " * 5) == ["made"]


def test_the_parser_and_the_vectors_go_by_the_language(tiny_encoder, tmp_path, monkeypatch):
    asked = []

    def resolve(name):
        asked.append(name)
        return resolve_encoder(str(tiny_encoder))

    monkeypatch.setattr(f"{train_classifier.__module__}.resolve_encoder", resolve)
    monkeypatch.setattr(f"{train_classifier.__module__}.shipped_names", lambda: ["en"])
    table = tmp_path / "rows.tsv"
    table.write_text("text\tlabel\nLe chat est dans les bois.\ta\nIl ne dort pas avec elle.\tb\n")
    assert train_classifier(table, out=tmp_path / "m", steps=1, settings=SETTINGS) is None
    manifest = read_manifest(tmp_path / "m")
    assert (manifest.conventions.language.code, manifest.fitted["trees"]) == (
        "fr",
        "right-branching",
    )
    assert asked == [XLM_ROBERTA]


def test_a_vector_file_carries_over_to_words_that_training_never_saw(train, tmp_path):
    vectors = {"1 0 0": "otter baker heron", "0 1 0": "lamp kettle spoon", "0 0 1": "river"}
    lines = [f"{word} {vector}" for vector, words in vectors.items() for word in words.split()]
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    folder = train(encoder=None, vectors=tmp_path / "glove.txt")
    (tmp_path / "glove.txt").unlink()
    assert labels_of(folder, "We saw a Heron.", "We saw a spoon.") == ["alive", "made"]


def test_a_spreadsheets_csv_reads_as_the_tsv_does(tmp_path):
    rows = "".join(f'{n};"{text}"; {label} \r\n' for n, (text, label) in enumerate(ROWS))
    content = f"Id;Review;Class\r\n{rows};;\r\n99;;made\r\n".encode("utf-8-sig")
    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress(content))
    assert read_rows(tmp_path / "rows.csv.gz", "review", "class", "utf-8") == ROWS


def test_held_out_rows_keep_the_classes_in_proportion():
    labels = ["a"] * 50 + ["b"] * 20 + ["rare"]
    rows = [Row(f"text {number}", label) for number, label in enumerate(labels)]
    assert [row.label for row in held_out_rows(rows)] == ["a"] * 5 + ["b"] * 2
    assert len(rows) == 64


@pytest.mark.parametrize(
    ("name", "size"), [("classifier-paper", 100), ("classifier-paper-trec", 300)]
)
def test_the_papers_settings_train(tmp_path, name, size):
    (tmp_path / "rows.tsv").write_text(TSV)
    options = {"model": "right-branching", "encoder": "none", "steps": 1, "threads": 1}
    train_classifier(tmp_path / "rows.tsv", out=tmp_path / "m", config=name, **options)
    assert read_weights(tmp_path / "m")["compose.weight"].shape == (5 * size, 2 * size)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nfine,a\nlost, \nfine,b\n", "rows.csv, line 3: the row has nothing under"),
        ("text,label\nfine,a\nlost\n", "rows.csv, line 3: the row has nothing under"),
        ("text,label\none,bad\ntwo,ok\nsix,OK\n", "line 4: 'OK' looks like another spelling of"),
        ("text,label\none,ok.\ntwo,ok\n", "line 3: 'ok' looks like another spelling of 'ok.'"),
        ("text,label\none,a\ntwo,a\n", "every row has the label 'a'"),
        ("text,label\n", "has no rows"),
        ("", "has no rows"),
        ("review,label\none,a\n", "no column is named 'text'"),
    ],
)
def test_bad_tables(tmp_path, cli, content, message):
    (tmp_path / "rows.csv").write_text(content)
    outcome = cli("train-classifier", "--train", tmp_path / "rows.csv", "--out", tmp_path / "out")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err
    assert not (tmp_path / "out").exists()


def test_other_kinds_of_model_are_refused(plain, tiny_model):
    with pytest.raises(treewright.ModelError, match="not a classifier"):
        treewright.load_classifier(tiny_model)
    with pytest.raises(treewright.ModelError, match="not a language model"):
        treewright.perplexity("-", model=plain)


def test_without_pytorch_each_function_names_the_extra():
    program = """
import sys; sys.modules["torch"] = None
import treewright as t
for call in (lambda: t.train_lm("a", out="b"), lambda: t.perplexity("a", model="b"),
             lambda: t.train_classifier("a", out="b"), lambda: t.load_classifier("a")):
    try: call()
    except t.MissingExtraError as error: print(error)
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert printed.stdout.count("needs treewright[train]") == 4, printed.stderr
