"""`train()`: from a treebank to a model folder."""

from __future__ import annotations

import importlib
import shutil
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from treewright.errors import ModelError, UsageError, require_extra
from treewright.files import PathLike, listed
from treewright.parsers.annotation.training.config import AnnotationConfig
from treewright.parsers.annotation.training.train_annotation import Lessons, annotate_after_training
from treewright.progress import log
from treewright.runtime.model import Runtime, thread_count
from treewright.runtime.network.config import NO_ENCODER, WordNetworkConfig
from treewright.runtime.store.manifest import Manifest, read_manifest, read_weights
from treewright.runtime.store.settings import configure, flatten
from treewright.runtime.store.shipped import model_folder
from treewright.training.config import TrainingConfig, merged_settings
from treewright.training.reports import write_card
from treewright.training.run_folder import FEATURES, RunFolder
from treewright.training.treebank import DataConfig, load_treebank

if TYPE_CHECKING:
    from treewright.training.word_task import Origin, WordTask

_TASKS = {
    "in-order": ("transition.task", "TransitionTask"),
    "top-down": ("transition.task", "TransitionTask"),
    "chart": ("span.tasks", "ChartTask"),
    "distance": ("span.tasks", "DistanceTask"),
}
SYSTEM_NAMES = tuple(_TASKS)
_FREE_WHEN_ADAPTING = (
    "dropout", "_scale", "alpha", "tuning", "int8", "cache", "window", "tag_weight", "word_limit",
    "beam",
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
    language: PathLike | None = None,
    scheme: PathLike | None = None,
    encoder: PathLike | None = None,
    system: str | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    from_model: PathLike | None = None,
    resume: bool = False,
    encoding: str = "utf-8",
    keep_crossings: bool = False,
    threads: int | None = None,
    device: str = "cpu",
) -> float:
    """Train a parser into the folder `out`, and return its dev F1.

    `language` is a code such as "fr", and `scheme` a name such as "penn"; either may be a TOML
    file. Without them, they are `from_model`'s, or else guessed from the trees.

    Later sources of settings override earlier ones: `from_model`'s, `config` (a name or a TOML
    file), `settings` (dotted keys), then the other arguments.

    The model then learns whatever function tags and traces the trees have, or `from_model` has.
    With `keep_crossings`, it learns crossing branches too, as traces.
    """
    require_extra("train", "training")
    run = RunFolder(out, resume=resume)
    from treewright.runtime.backends.torch_ops import torch_device

    hardware = torch_device(device, thread_count(threads))
    origin = None if from_model is None else read_origin(from_model)
    named = {
        "system": system,
        "encoder.name": encoder,
        "data.language": language,
        "data.scheme": scheme,
    }
    layers = [
        _inherited(origin.manifest) if origin else {},
        merged_settings(config, settings, named, steps, minutes, seed),
    ]
    task_class, network, training, data = configure_parser(layers)
    if origin:
        refuse_other_network(network, origin)
    inherited = origin.manifest.conventions if origin else None
    train = listed(train)
    treebank = load_treebank(
        train,
        dev,
        listed(silver),
        data,
        encoding,
        inherited=inherited,
        keep_crossings=keep_crossings,
    )
    score = fit_parser(task_class(network, training, treebank, hardware, origin), run)
    lessons = Lessons(
        train=train,
        dev=dev,
        encoding=encoding,
        keep_crossings=keep_crossings,
        longest=data.longest,
        is_annotated=treebank.is_annotated,
        teacher=origin.folder if origin else None,
        is_adapting=True,
    )
    del treebank
    runtime = Runtime(threads=thread_count(threads), device=device)
    annotate_after_training(run.path, lessons, layers[-1], runtime)
    log.info("Saved %s, with a dev F1 of %.2f", run.path, score)
    return score


def fit_parser(task: WordTask, run: RunFolder) -> float:
    """Begin or resume the run, unless it is finished. Returns its dev F1."""
    from treewright.training.loop import fit

    manifest = task.manifest
    revisions = {
        "encoder revision": [source.revision for source in manifest.encoders],
        "encoder tuning": task.tuning_key,
    }
    with run.claim(manifest.config | manifest.recipe | task.treebank.identity() | revisions):
        if not run.finished:
            with run.setting_up():
                task.prepare(run.path)
            score = fit(task, task.training, run)
            task.finish(run.path, score)
            write_card(run.path, task.metric)
            run.finish()
    del task  # Windows cannot delete features that are still mapped.
    shutil.rmtree(run.path / FEATURES, ignore_errors=True)
    return read_manifest(run.path).dev_score or 0.0


def configure_parser(
    layers: Sequence[Mapping[str, Any]],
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
    """The model that a run is to start from."""
    from treewright.training.word_task import Origin

    folder = model_folder(model)
    manifest = read_manifest(folder)
    if "system" not in manifest.config or manifest.members:
        raise ModelError(
            f"{folder}: training cannot start from a model of the kind {manifest.kind!r}; "
            "name a single model made by `treewright train`"
        )
    return Origin(folder, manifest, read_weights(folder))


def _inherited(manifest: Manifest) -> dict[str, Any]:
    return manifest.config | {"training": {"rate": _ADAPTING_RATE}}


def refuse_other_network(config: WordNetworkConfig, origin: Origin) -> None:
    wanted = dict(flatten(msgspec.to_builtins(config)))
    has_adapter = any(name.endswith(".up") for name in origin.weights)
    for key, value in flatten(origin.manifest.config):
        free = key.endswith(_FREE_WHEN_ADAPTING) or key.startswith("oracle.")
        if key == "encoder.rank":
            if has_adapter and config.encoder.rank < value:
                raise UsageError(f"{key} is {value} in the model to start from; keep or raise it")
        elif wanted.get(key) != value and not (free and key != "attention.window"):
            raise UsageError(f"{key} is {value!r} in the model to start from; leave it as it is")
