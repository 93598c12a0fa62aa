"""The kinds of model that can parse, and the module that loads each."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from pathlib import Path

from treewright.errors import ModelError, require_extra
from treewright.runtime.model import Model, Runtime
from treewright.runtime.store.manifest import read_manifest

# Closed on purpose: a manifest picks a row here, and can never name code to import.
_KINDS = {
    "transition": ("parsers.transition.model", None),
    "ensemble": ("parsers.transition.model", None),
    "chart": ("parsers.span.chart", None),
    "distance": ("parsers.span.distance", None),
    "induced": ("parsers.induced.model", "train"),
    "rnng": ("downstream.language_models.model", "train"),
    "pcfg": ("downstream.language_models.model", "train"),
}


def load_model(folders: Sequence[Path], runtime: Runtime) -> Model:
    if len(folders) > 1:
        from treewright.parsers.transition.model import load_ensemble

        return load_ensemble(folders, runtime)
    manifest = read_manifest(folders[0])
    if manifest.kind not in _KINDS:
        raise ModelError(
            f"{folders[0]}: a model of the kind {manifest.kind!r} is not a parser that this "
            "release knows; choose another model, or upgrade treewright"
        )
    name, extra = _KINDS[manifest.kind]
    if extra:
        require_extra(extra, f"parsing with a model of the kind {manifest.kind!r}")
    module = importlib.import_module(f"treewright.{name}")
    return module.load(folders[0], manifest, runtime)
