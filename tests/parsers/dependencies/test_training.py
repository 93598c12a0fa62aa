import json
import shutil

import pytest

import treewright
from treewright.formats.treebank.conllu import ConlluSentence
from treewright.parsers.dependencies.lemmas import LemmaTables
from treewright.parsers.dependencies.storage import DEPENDENCIES_FILE
from treewright.parsers.dependencies.training.lemma_tables import lemma_tables
from treewright.training import loop
from treewright.trees.dependencies import Analysis


@pytest.fixture
def untaught(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "untaught")


def test_the_stored_scores_are_those_of_parse_and_eval(taught_model, conllu_files, cli, tmp_path):
    gold, found = conllu_files / "dev.conllu", tmp_path / "found.conllu"
    assert cli("parse", gold, "--model", taught_model, "-o", found).status == 0
    scores = json.loads(cli("eval", gold, found, "--json").out)
    stored = DEPENDENCIES_FILE.read(taught_model)[0].dev_scores
    assert set(stored) == {"UPOS", "UFeats", "Lemmas", "UAS", "LAS"}
    for name, score in stored.items():
        assert scores[name]["f1"] == pytest.approx(score, abs=2)
        assert score > 95


def test_a_seed_fixes_the_one_file_that_is_added(taught_model, untaught, teach):
    before = {path.name: path.read_bytes() for path in untaught.iterdir()}
    teach(untaught)
    added = {DEPENDENCIES_FILE.name: (taught_model / DEPENDENCIES_FILE.name).read_bytes()}
    assert {path.name: path.read_bytes() for path in untaught.iterdir()} == before | added
    with pytest.raises(treewright.UsageError, match="already has dependencies"):
        teach(untaught)


def test_a_stopped_run_resumes_to_the_same_file(taught_model, untaught, teach, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    take_step, stops, steps = loop._Loop._step, [79, 45, 3], []

    def step(self):
        if stops and self.at.step == stops[-1]:
            raise KeyboardInterrupt(stops.pop())
        steps.append(self.at.step)
        take_step(self)

    monkeypatch.setattr(loop._Loop, "_step", step)
    while stops:
        with pytest.raises(KeyboardInterrupt):
            teach(untaught, resume=True)
        assert not DEPENDENCIES_FILE.is_in(untaught)
    teach(untaught, resume=True)
    assert steps == list(range(80))
    name = DEPENDENCIES_FILE.name
    assert (untaught / name).read_bytes() == (taught_model / name).read_bytes()


def test_starting_from_another_model_keeps_what_it_knew(taught_model, untaught, teach, tmp_path):
    few = tmp_path / "few.txt"  # Told by its content.
    few.write_text("1\tOh\toh\tINTJ\t_\t_\t0\troot\t_\t_\n")
    scores = teach(untaught, few, from_model=taught_model, steps=2)
    assert min(scores.values()) > 90
    assert "INTJ" in DEPENDENCIES_FILE.read(untaught)[0].upos


def test_it_is_exported_and_tied_to_its_parser(taught_model, train_tiny, tmp_path):
    treewright.export(taught_model, out=tmp_path / "copy")
    assert (
        treewright.load(tmp_path / "copy").parse("we fell", dependencies=True)[0].leaves()[1].lemma
        == "fall"
    )
    other = train_tiny()
    with pytest.raises(treewright.UsageError, match="has learned no dependencies"):
        treewright.load(other).parse("we fell", dependencies=True)
    shutil.copy(taught_model / DEPENDENCIES_FILE.name, other)
    with pytest.raises(treewright.ModelError, match="another parser"):
        treewright.load(other).parse("we fell", dependencies=True)
    assert treewright.load(other).parse("we fell")


def test_brackets_among_conllu_files_are_refused(untaught, teach, conllu_files, toy_treebank):
    with pytest.raises(treewright.InputError, match=r"train\.mrg, line 1: not CoNLL-U"):
        teach(untaught, [conllu_files / "train.conllu", toy_treebank / "train.mrg"])


def test_lemmas_carry_over_to_unseen_words():
    seen = (
        "walked:walk talked:talk barked:bark baked:bake raked:rake liked:like poke:poke went:go "
        "Walked:walk Talked:talk Barked:bark gesagt:sagen gefragt:fragen gejagt:jagen _:_ ran:_ "
        "secrets:secret"
    )
    words, lemmas = zip(*(pair.split(":") for pair in seen.split()), strict=True)
    analyses = [Analysis(lemma, "VERB", "", None, "") for lemma in lemmas]
    sentences = [ConlluSentence(words[:end], (), analyses[:end]) for end in (-1, None)]
    tables = lemma_tables(sentences, LemmaTables(), "en")
    expected = {
        "stalked": "stalk",
        "poked": "poke",
        "Went": "go",
        "geklagt": "klagen",
        "swum": "swim",
    }
    assert {word: tables.lemma(word, "VERB", "Tense=Past") for word in expected} == expected
    assert tables.lemma("Oslo", "PROPN", "") == "Oslo"
    assert "secret" not in repr(tables)
