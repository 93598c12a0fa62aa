"""Text in, phrase-structure trees out. The names here are the whole public interface."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treewright.api import Parser, load
    from treewright.corpus.editing import edit
    from treewright.corpus.measuring import measure
    from treewright.corpus.run import parse_files
    from treewright.corpus.searching import search
    from treewright.drawing.pictures import draw
    from treewright.editing.script import Script
    from treewright.errors import (
        InputError,
        MissingExtraError,
        ModelError,
        TreewrightError,
        UsageError,
    )
    from treewright.formats.conversion import convert
    from treewright.formats.documents.extraction import extract
    from treewright.formats.treebank import read_trees
    from treewright.network.composition import register_composition
    from treewright.query.heads import HeadRules
    from treewright.query.search import Pattern
    from treewright.scoring.evalb import evalb
    from treewright.scoring.evaluation import evaluate
    from treewright.scoring.significance import compare
    from treewright.scoring.unlabelled import evaluate_unlabelled
    from treewright.store.export import export
    from treewright.store.shipped import shipped_models
    from treewright.training.annotation import train_annotation
    from treewright.training.parsers import train
    from treewright.trees import Tree
    from treewright.trees.binary import binarize, unbinarize
    from treewright.web.server import serve
    from treewright.workflows.character_models import train_charlm
    from treewright.workflows.classification import load_classifier
    from treewright.workflows.classifier_training import train_classifier
    from treewright.workflows.distillation import distill
    from treewright.workflows.ensembles import train_ensemble
    from treewright.workflows.induction import induce
    from treewright.workflows.language_models import train_lm
    from treewright.workflows.perplexity import perplexity
    from treewright.workflows.self_training import self_train

__all__ = [
    "HeadRules",
    "InputError",
    "MissingExtraError",
    "ModelError",
    "Parser",
    "Pattern",
    "Script",
    "Tree",
    "TreewrightError",
    "UsageError",
    "binarize",
    "compare",
    "convert",
    "distill",
    "draw",
    "edit",
    "evalb",
    "evaluate",
    "evaluate_unlabelled",
    "export",
    "extract",
    "induce",
    "load",
    "load_classifier",
    "measure",
    "parse_files",
    "perplexity",
    "read_trees",
    "register_composition",
    "search",
    "self_train",
    "serve",
    "shipped_models",
    "train",
    "train_annotation",
    "train_charlm",
    "train_classifier",
    "train_ensemble",
    "train_lm",
    "unbinarize",
]

_HOMES = {
    "Tree": "trees",
    "load": "api",
    "Parser": "api",
    "TreewrightError": "errors",
    "InputError": "errors",
    "UsageError": "errors",
    "ModelError": "errors",
    "MissingExtraError": "errors",
    "read_trees": "formats.treebank",
    "convert": "formats.conversion",
    "extract": "formats.documents.extraction",
    "evaluate": "scoring.evaluation",
    "evaluate_unlabelled": "scoring.unlabelled",
    "evalb": "scoring.evalb",
    "compare": "scoring.significance",
    "parse_files": "corpus.run",
    "search": "corpus.searching",
    "measure": "corpus.measuring",
    "edit": "corpus.editing",
    "Script": "editing.script",
    "Pattern": "query.search",
    "HeadRules": "query.heads",
    "export": "store.export",
    "shipped_models": "store.shipped",
    "binarize": "trees.binary",
    "unbinarize": "trees.binary",
    "draw": "drawing.pictures",
    "serve": "web.server",
    "induce": "workflows.induction",
    "train": "training.parsers",
    "train_annotation": "training.annotation",
    "train_charlm": "workflows.character_models",
    "register_composition": "network.composition",
    "train_ensemble": "workflows.ensembles",
    "self_train": "workflows.self_training",
    "distill": "workflows.distillation",
    "train_lm": "workflows.language_models",
    "perplexity": "workflows.perplexity",
    "train_classifier": "workflows.classifier_training",
    "load_classifier": "workflows.classification",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that scoring does not load the runtime, nor parsing PyTorch.
    if name not in _HOMES:
        raise AttributeError(f"module 'treewright' has no attribute {name!r}")
    return getattr(importlib.import_module(f"treewright.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
