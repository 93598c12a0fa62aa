import random

import pytest

from treewright.corpus import destinations, jobs
from treewright.runtime.model import Model
from treewright.runtime.store.manifest import Manifest, write_manifest
from treewright.trees import Tree
from treewright.trees.conventions import Conventions, find_language, penn


class FlatModel(Model):
    """Puts every sentence under S, and is less sure the longer it is."""

    manifest = Manifest(
        kind="transition", conventions=Conventions(language=find_language("en"), scheme=penn())
    )
    abilities = frozenset({"confidence", "k_best"})
    chunk_words = 150
    words_parsed = 0
    interrupt_after = float("inf")

    def parse(self, sentences, request):
        if self.words_parsed > self.interrupt_after:
            self.interrupt_after = float("inf")
            raise KeyboardInterrupt
        self.words_parsed += sum(len(sentence.words) for sentence in sentences)
        return [self._tree(sentence, request) for sentence in sentences]

    def _tree(self, sentence, request):
        count = len(sentence.words)
        tree, other = (
            Tree.from_brackets(sentence, ["W"] * count, [(label, 0, count)]) for label in "SF"
        )
        if request.confidence:
            tree.children[0].confidence = 1 / count
        if request.k_best > 1:
            tree.score, other.score, tree.alternatives = -0.5, -2.0, (other,)
        return tree


@pytest.fixture
def flat_model(monkeypatch):
    model = FlatModel()
    monkeypatch.setattr("treewright.parsers.engine.load_model", lambda folders, runtime: model)
    return model


@pytest.fixture
def parse(cli, flat_model, tmp_path_factory, tmp_path, monkeypatch):
    """`treewright parse` with the flat model, in an empty folder."""
    folder = tmp_path_factory.mktemp("model")
    write_manifest(folder, flat_model.manifest)
    monkeypatch.chdir(tmp_path)

    def run(*words):
        return cli("parse", "--model", folder, *words)

    run.model_folder = folder
    return run


@pytest.fixture
def small_jobs(monkeypatch):
    monkeypatch.setattr(jobs, "JOB_CHARACTERS", 400)
    monkeypatch.setattr(destinations, "CHECKPOINT_SECONDS", 0)


@pytest.fixture
def prose():
    def paragraphs(count, seed=0):
        chance = random.Random(seed)
        words = ["the", "otter", "café", "swims", "near", "green", "reeds", "slowly"]

        def sentence():
            return f"The {' '.join(chance.choices(words, k=chance.randint(2, 9)))}."

        return [" ".join(sentence() for _ in range(chance.randint(1, 3))) for _ in range(count)]

    return paragraphs
