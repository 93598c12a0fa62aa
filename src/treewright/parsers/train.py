"""`train()`: from a treebank to a model folder."""

from __future__ import annotations

import importlib
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import msgspec

from treewright.errors import ModelError, UsageError
from treewright.files import PathLike, listed
from treewright.parsers.annotation.training.train_annotation import (
    AnnotationConfig,
    Lessons,
    annotate_after_training,
)
from treewright.runtime.network.config import NO_ENCODER, EncoderConfig, WordNetworkConfig
from treewright.runtime.store.settings import configure, flatten
from treewright.training.config import ParserKeywords, TrainingConfig, TrainingOptions
from treewright.training.conventions import usual_encoder
from treewright.training.examples import TreeFiles
from treewright.training.reports import report_saved
from treewright.training.run_folder import FEATURES, Origin, RunFolder
from treewright.training.treebank import DataConfig, load_treebank

if TYPE_CHECKING:
    from treewright.training.word_task import WordTask

_TASKS = {
    "in-order": ("transition.task", "TransitionTask"),
    "top-down": ("transition.task", "TransitionTask"),
    "chart": ("span.tasks", "ChartTask"),
    "distance": ("span.tasks", "DistanceTask"),
}
SYSTEM_NAMES = tuple(_TASKS)
_FREE_WHEN_ADAPTING = (
    "dropout", "_scale", "alpha", "tuning", "int8", "cache", "encoder.window", "tag_weight",
    "word_limit", "beam", "encoder.rank",
)  # fmt: skip
_ADAPTING_RATE = 5e-4
_OTHER_SECTIONS = {"training": TrainingConfig, "data": DataConfig, "annotation": AnnotationConfig}
_WITHOUT_ENCODER = {
    "inputs.word_size": 96,
    "inputs.affix_size": 64,
    "inputs.character_size": 64,
    "context.lstm_size": 160,
    "context.dropout": 0.3,
    "training.rate": 6e-3,
    "training.batch_words": 350,
}
"""Defaults for learning words and spellings from the treebank alone."""


def train(
    train: PathLike | Sequence[PathLike],
    *,
    out: PathLike,
    dev: PathLike | None = None,
    silver: PathLike | Sequence[PathLike] = (),
    from_model: PathLike | None = None,
    keep_crossings: bool = False,
    **keywords: Unpack[ParserKeywords],
) -> float | None:
    """Train a parser into the folder `out`, and return its dev F1, or None without dev trees.

    The model then learns whatever function tags and traces the trees have, or `from_model` has.
    With `keep_crossings`, it learns crossing branches too, as traces.
    """
    options = TrainingOptions.of(keywords, ParserKeywords)
    files = TreeFiles(listed(train), dev, listed(silver), options.encoding, keep_crossings)
    return train_parser(files, Path(out), options, from_model)


def train_parser(
    files: TreeFiles, out: Path, options: TrainingOptions, from_model: PathLike | None = None
) -> float | None:
    (run, options), device = options.open(out), options.device()
    origin = None if from_model is None else read_origin(from_model)
    inherited = origin.manifest.config | {"training.rate": _ADAPTING_RATE} if origin else {}
    given = run.defaults | dict(flatten(inherited)) | options.settings
    task_class, network, training, data = configure_parser(given)
    if origin:
        refuse_other_network(network, origin)
    if not files.train:
        raise UsageError("no training trees were named; give a file or folder of them")
    conventions = origin.manifest.conventions if origin else None
    treebank = load_treebank(files, data, conventions, is_older=options.is_older)
    if "encoder.name" not in given:
        network.encoder.name = usual_encoder(treebank.conventions.language)
    fit_parser(task_class(network, training, treebank, device, origin), run)
    lessons = Lessons(
        files=files,
        longest=data.longest,
        is_annotated=treebank.is_annotated,
        teacher=origin.folder if origin else None,
    )
    del treebank
    annotate_after_training(out, lessons, options)
    return report_saved(out, "F1")


def fit_parser(task: WordTask, run: RunFolder) -> None:
    """Begin or resume the run, unless it is finished."""
    from treewright.training.loop import make_model

    manifest = task.manifest
    revisions = {
        "encoder revision": [source.revision for source in manifest.encoders],
        "encoder tuning": task.tuning_key,
    }
    identity = manifest.config | manifest.recipe | task.treebank.identity() | revisions
    make_model(run, identity, partial(task.prepare, run.path))
    del task  # Windows cannot delete features that are still mapped.
    shutil.rmtree(run.path / FEATURES, ignore_errors=True)


def configure_parser(
    *layers: Mapping[str, Any],
) -> tuple[type[WordTask], WordNetworkConfig, TrainingConfig, DataConfig]:
    merged = {key: value for layer in layers for key, value in flatten(layer)}
    if merged.get("encoder.name") == NO_ENCODER:
        merged = _WITHOUT_ENCODER | merged
    system = merged.get("system", "in-order")
    if system not in SYSTEM_NAMES:
        raise UsageError(f"unknown system {system!r}; choose from {', '.join(SYSTEM_NAMES)}")
    module, name = _TASKS[system]
    task_class = getattr(importlib.import_module(f"treewright.parsers.{module}"), name)
    sections = [
        (name, kind, msgspec.field(default_factory=kind)) for name, kind in _OTHER_SECTIONS.items()
    ]
    whole = configure(
        msgspec.defstruct("Run", sections, bases=(task_class.config_class,), kw_only=True), merged
    )
    fields = msgspec.structs.asdict(whole)
    training, data, _ = map(fields.pop, _OTHER_SECTIONS)
    network = task_class.config_class(**fields)
    _require_input(network)
    return task_class, network, training, data


def _require_input(config: WordNetworkConfig) -> None:
    inputs = config.inputs
    sizes = (inputs.word_size, inputs.affix_size, inputs.character_size, inputs.shape_size)
    if config.encoder.name == NO_ENCODER and not (any(sizes) or inputs.vectors or inputs.charlm):
        raise UsageError("every input is switched off; name an encoder, or set inputs.word_size")


def read_origin(model: PathLike) -> Origin:
    origin = Origin.read(model)
    if "system" not in origin.manifest.config or origin.manifest.members:
        raise ModelError(
            f"{origin.folder}: training cannot start from a model of the kind "
            f"{origin.manifest.kind!r}; name a single model made by `treewright train`"
        )
    return origin


def refuse_other_network(config: WordNetworkConfig, origin: Origin) -> None:
    rank = origin.manifest.settings(EncoderConfig, "encoder").rank
    if config.encoder.rank < rank and any(name.endswith(".up") for name in origin.weights):
        raise UsageError(f"encoder.rank is {rank} in the model to start from; keep or raise it")
    origin.refuse_changes(
        config, lambda key: key.endswith(_FREE_WHEN_ADAPTING) or key.startswith("oracle.")
    )
