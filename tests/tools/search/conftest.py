import csv
from pathlib import Path

import pytest

from treewright import Tree
from treewright.cli import options
from treewright.parsers import parser as api
from treewright.runtime.model import Model, Runtime
from treewright.runtime.store.manifest import Manifest
from treewright.trees.conventions import Conventions, find_language, penn

KNOWN = [
    "(ROOT (S (NP (NP (DT The) (NN café)) (SBAR (S (NP (PRP we)) (VP (VBD found)))))"
    " (VP (VBD was) (ADJP (RB well) (HYPH -) (VBN known))) (. .)))",
    "(ROOT (S (NP (NN Rain)) (VP (VBD fell)) (. .)))",
]


class LookUpModel(Model):
    """Knows two sentences, and makes any other one flat noun phrase."""

    manifest = Manifest(
        kind="transition", conventions=Conventions(language=find_language("en"), scheme=penn())
    )
    abilities = frozenset()

    def parse(self, sentences, request):
        known = {tuple(tree.words): tree for tree in map(Tree.from_string, KNOWN)}
        return [
            Tree.from_brackets(s, tree.tags, tree.brackets())
            if (tree := known.get(tuple(s.words)))
            else Tree.from_brackets(s, ["NN"] * len(s.words), [("NP", 0, len(s.words))])
            for s in sentences
        ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def parser(folder, monkeypatch):
    """The look-up model, which every command now loads."""
    monkeypatch.setattr(
        "treewright.parsers.engine.load_model", lambda folders, runtime: LookUpModel()
    )
    made = api.Parser([folder], Runtime(threads=1, device="cpu", precision="int8"))
    monkeypatch.setattr(options, "load_parser", lambda arguments: made)
    return made


@pytest.fixture
def table():
    def read(name, delimiter=","):
        with Path(name).open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream, delimiter=delimiter))

    return read
