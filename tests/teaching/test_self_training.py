import json
import shutil

import pytest

import treewright
from treewright import InputError, UsageError
from treewright.parsers.transition.systems import SYSTEMS
from treewright.runtime.model import Runtime
from treewright.runtime.store.manifest import read_manifest
from treewright.teaching import self_training
from treewright.teaching.jury import DISPUTED, NOT_PROSE, Jury, is_prose, silver_settings


@pytest.fixture(scope="module")
def options(tiny_options):
    """Members that have learned enough to agree on some sentences, and not on all."""
    return tiny_options | {"members": 2, "steps": 60, "input": "lines"}


@pytest.fixture(scope="module")
def raw(made_once, toy_treebank):
    lines = (toy_treebank / "raw.txt").read_text().splitlines()
    odd = [f"{line[:-2]} the café {line.split()[1]} ." for line in lines]
    text = "\n".join([*lines, "", "we saw the <b> otter near a lamp .", *odd])
    return made_once("raw", lambda out: (out / "raw.txt").write_text(text, "utf-8")) / "raw.txt"


@pytest.fixture(scope="module")
def finished(made_once, raw, options):
    return made_once("self-trained", lambda out: treewright.self_train(raw, out=out, **options))


@pytest.fixture
def with_ensembles(finished, tmp_path):
    """A run that stopped when its ensembles were ready."""
    out = tmp_path / "run"
    for name in ("in-order", "top-down"):
        shutil.copytree(finished / "stages" / name, out / "stages" / name)
    shutil.copy(finished / "run.json", out)
    return out


def beside(run, name):
    return run.with_name(f"{run.name}.{name}")


def jurors(run):
    return [run / "stages" / s / f"member-{n}" for s in ("in-order", "top-down") for n in (1, 2)]


def test_silver_trees_are_those_that_separate_parses_would_give(finished, raw):
    everything = [line.split() for line in raw.read_text("utf-8").splitlines() if line]
    words = [sentence for sentence in everything if is_prose(sentence)]
    models = [finished / "stages" / "in-order", finished / "stages" / "top-down", *jurors(finished)]
    columns = [list(treewright.load(model, threads=1).parse_tokens(words)) for model in models]
    agreed = [
        (first, sum(tree.brackets() == first.brackets() for tree in alone))
        for first, second, *alone in zip(*columns, strict=True)
        if first.brackets() == second.brackets()
    ]
    wanted = [(tree, count) for tree, count in agreed if count < 4]
    assert 0 < len(wanted) < len(agreed) < len(words)
    counts = map(int, (beside(finished, "silver-counts.txt")).read_text().split())
    assert (
        list(zip(treewright.read_trees(beside(finished, "silver.mrg")), counts, strict=True))
        == wanted
    )
    assert json.loads((finished / "agreement.json").read_text()) == {
        "format": 1,
        "sentences": len(everything),
        "not_prose": len(everything) - len(words),
        "disputed": len(words) - len(agreed),
        "by_count": [sum(count == n for _, count in agreed) for n in range(5)],
        "agreement": [0, 3],
        "kept": len(wanted),
    }


def test_the_folder_is_a_model_that_needs_no_stages(finished, tmp_path):
    shutil.copytree(finished, tmp_path / "model", ignore=shutil.ignore_patterns("stages"))
    (tree,) = treewright.load(tmp_path / "model", threads=1).parse("The otter fell.")
    assert tree.words == ["The", "otter", "fell", "."]
    assert [p for p in finished.rglob("*") if p.is_file() and b"(ROOT" in p.read_bytes()] == []
    assert "silver.mrg" in (tmp_path / "model" / "README.md").read_text()


def test_all_the_verdicts_take_one_pass_of_the_encoder(train_tiny, tiny_encoder, encoded):
    frozen = {"encoder": {"tuning": "frozen"}}
    pair = [train_tiny(frozen, encoder=tiny_encoder, system=s, steps=1) for s in SYSTEMS]
    jury = treewright.Parser(pair * 2, Runtime(threads=1), Jury)
    encoded.clear()
    prose = [("we", "saw", "the", "otter", "."), ("near", "near", "the", "the", "saw", "!", "a")]
    trees = list(jury.parse_tokens([*prose, ["Chapter", "1"]]))
    assert encoded == dict.fromkeys(prose, 1)
    assert [tree.votes >= DISPUTED for tree in trees] == [True, True, False]
    assert trees[2].votes == NOT_PROSE
    assert [tree.score for tree in trees] == [None] * 3


def test_the_jury_opens_no_more_graphs_as_it_goes_on(train_tiny, monkeypatch):
    pair = [train_tiny(system=system, steps=1) for system in SYSTEMS]
    jury = treewright.Parser(pair, Runtime(threads=1), Jury)
    sentences = [("we", "saw", "the", "otter", ".")]
    first = list(jury.parse_tokens(sentences))
    monkeypatch.setattr("treewright.runtime.backends.onnx_program.OnnxProgram._open", None)
    assert list(jury.parse_tokens(sentences)) == first


def test_resuming_on_workers_gives_the_same_model(finished, with_ensembles, raw, options):
    treewright.self_train(raw, out=with_ensembles, resume=True, workers=2, **options)
    for name in ("silver.mrg", "silver-counts.txt"):
        assert beside(with_ensembles, name).read_bytes() == beside(finished, name).read_bytes()
    assert read_manifest(with_ensembles).checksum == read_manifest(finished).checksum
    with pytest.raises(UsageError, match="other agreement"):
        treewright.self_train(raw, out=with_ensembles, resume=True, agreement=(0, 4), **options)
    assert (beside(with_ensembles, "silver.mrg")).read_bytes() == (
        beside(finished, "silver.mrg")
    ).read_bytes()


def test_no_silver_says_why_and_keeps_the_ensembles(
    finished, with_ensembles, options, tmp_path, monkeypatch
):
    count = int((beside(finished, "silver-counts.txt")).read_text().split()[0])
    text = tmp_path / "one.txt"
    text.write_text(
        f"{next(treewright.read_trees(beside(finished, 'silver.mrg'))).text}\n" * 9, "utf-8"
    )
    options = options | {"out": with_ensembles, "resume": True}
    with pytest.raises(InputError, match=rf"within 4-4 \(the counts are {count} for 9\)"):
        treewright.self_train(text, agreement=(4, 4), **options)
    monkeypatch.setattr(self_training, "Jury", None)  # The text is not parsed again.
    monkeypatch.setattr(self_training, "MOST_SILVER", 5)
    treewright.self_train(text, agreement=(count, count), **options)
    assert (beside(with_ensembles, "silver-counts.txt")).read_text() == f"{count}\n" * 5


def test_disagreement_is_given_as_the_reason():
    assert "agree on none of 7 sentences" in self_training._why_none([0, 0, 0], 7, range(2))


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        ("", [], 1, "no sentence has 5 to 100 words"),
        ("Too short.\n\n{| a wiki table in six words |}", [], 1, "no markup"),
        ("We saw the old otter.", ["--agreement", "3-11"], 2, "within 0-10"),
        ("We saw the old otter.", ["--agreement", "4"], 2, "MIN-MAX"),
        ("We saw the old otter.", ["--set", "system=chart"], 2, "train --silver"),
        ("We saw the old otter.", ["-"], 1, "save it first"),
        ("We saw the old otter.\0", [], 1, "raw.txt, line 1"),
    ],
)
def test_mistakes_show_before_any_training(
    cli, toy_treebank, tmp_path, text, flags, status, message
):
    (tmp_path / "raw.txt").write_text(text)
    train, out = toy_treebank / "train.mrg", tmp_path / "out"
    done = cli("self-train", tmp_path / "raw.txt", *flags, "--train", train, "--out", out)
    assert (done.status, message in done.err) == (status, True), done.err
    assert not out.exists()


def test_a_pass_repeats_no_silver_tree_unless_asked():
    assert silver_settings({}, gold=100, silver=25) == {"data.silver_ratio": 0.25}
    assert silver_settings({}, gold=100, silver=900) == {"data.silver_ratio": 1}
    assert silver_settings({"data.silver_ratio": 3}, 100, 25) == {"data.silver_ratio": 3}
