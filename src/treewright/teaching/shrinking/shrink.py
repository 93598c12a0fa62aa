"""`distill --shrink`: a transition parser on a pruned encoder of its own."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from treewright.errors import UsageError
from treewright.files import PathLike
from treewright.parsers.export import copy_file
from treewright.parsers.train import configure_parser, fit_parser
from treewright.parsers.transition.config import TransitionConfig
from treewright.parsers.transition.model import TransitionModel, load_ensemble
from treewright.progress import log
from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.network.bert import read_shape, write_pruned
from treewright.runtime.network.config import NO_ENCODER
from treewright.runtime.store.encoders import encoder_files, resolve_encoder
from treewright.runtime.store.int8 import packed
from treewright.runtime.store.manifest import (
    MANIFEST,
    STAGES,
    EncoderSource,
    read_manifest,
    read_weights,
    write_model,
)
from treewright.runtime.store.settings import configure
from treewright.teaching.raw_text import models_identity
from treewright.teaching.shrinking.config import ShrinkConfig
from treewright.teaching.shrinking.labelling import Selection, labelling_meanwhile
from treewright.teaching.shrinking.shaping import Shaping, settings_of
from treewright.teaching.shrinking.start import base_encoder, on_encoder, read_start, shape_settings
from treewright.teaching.shrinking.student import StudentTask
from treewright.teaching.shrinking.teacher_cache import TeacherCache, Words, folder_for
from treewright.training.config import TrainingOptions
from treewright.training.examples import TrainingTree, TreeFiles
from treewright.training.reports import last_metrics, write_card
from treewright.training.run_folder import Origin, RunFolder
from treewright.training.treebank import Treebank, held_out_trees, load_treebank
from treewright.trees import Tree

_STUDENT = {
    "encoder.tuning": "full",
    "encoder.mixed_layers": 1,
    "encoder.rate_scale": 0.25,
    "context.projection": 160,
    "context.skip": True,
    "context.dropout": 0.0,
    "context.tag_weight": 1.0,
    "stack.size": 128,
    "stack.hidden_size": 256,
    "stack.dropout": 0.0,
    "oracle.start": 0.85,
    "training.rate": 2e-3,
    "training.batch_words": 600,
    "training.passes": 3.0,
}
"""The student's defaults. It sees too much text, too few times, to need dropout."""
_WITHOUT_ENCODER = {
    "inputs.word_dropout": 0.25,
    "context.projection": 0,
    "context.skip": False,
    "context.lstm_layers": 2,
    "context.dropout": 0.05,
    "training.rate": 5e-3,
}
"""With `--encoder none`, the bi-LSTM must do the encoder's work."""
_IN_ROUNDS = {"training.average": 0.998, "training.evaluations": 1}
"""A round ends at a high rate, so it leaves an average: its last, whatever dev says of others."""
_MOST_LABELLING, _BEFORE_ANNOTATION, _LEAST_TRAINING = 0.45, 0.93, 0.1
"""Shares of a round's minutes."""
_KEPT_FROM_START = ("system", "encoder.name", "encoder.layers", "inputs.vectors", "inputs.charlm")
"""Any other setting may differ from the start's, whose weights are then kept where they fit."""


class Shrinking:
    """Making one checks all that can be checked, since labelling the text may take hours."""

    def __init__(
        self,
        teachers: Sequence[Path],
        options: TrainingOptions,
        files: TreeFiles,
        start: PathLike | None,
    ):
        self._teacher, self._options, settings = teachers[0], options, options.settings
        teacher = read_manifest(self._teacher)
        if len(teachers) > 1 or teacher.kind != "transition":
            raise UsageError(
                "--shrink needs one transition parser as the teacher, since the student learns its "
                "word vectors; name one, or leave --shrink out"
            )
        own = {k.removeprefix("shrink."): v for k, v in settings.items() if k.startswith("shrink.")}
        rest = {k: v for k, v in settings.items() if not k.startswith("shrink.")}
        taught = teacher.settings(TransitionConfig)
        fixed = {
            "system": taught.system,
            "context.size": taught.context.size,
            "encoder.tuning": "full",
        }
        for key, value in fixed.items():
            if rest.get(key, value) != value:
                raise UsageError(f"with --shrink and this teacher, {key} is {value!r}; leave it so")
        self._origin = origin = None if start is None else read_start(start, taught.context.size)
        before = shape_settings(origin.manifest) if origin else {}
        named = (before | rest).get("encoder.name")
        defaults = _STUDENT | (_WITHOUT_ENCODER if named == NO_ENCODER else {})
        defaults |= _IN_ROUNDS if rest.get("training.rounds", 1) != 1 else {}
        _, self._network, self._training, data = configure_parser(defaults, before, fixed, rest)
        if self._training.round > 1 and not origin:
            raise UsageError("a later round goes on from the last one's model; name it with --from")
        self._config, self._shaping, base = configure(ShrinkConfig, own), None, named
        if origin:
            origin.refuse_changes(self._network, lambda key: not key.startswith(_KEPT_FROM_START))
            for source in origin.manifest.encoders:
                self._shape_further(origin, source, own)
        elif named != NO_ENCODER:
            base, encoder = base_encoder(named, teacher, self._teacher)
            self._shaping = Shaping(base, encoder, self._config)
        self._treebank = load_treebank(files, data, is_older=options.is_older)
        self.identity = {"shrink": self._config.for_recipe(), "encoder": base}
        self.identity |= self._treebank.identity()
        if origin:
            self.identity["model to start from"] = models_identity([origin.folder])

    def _shape_further(self, origin: Origin, source: EncoderSource, asked: dict[str, Any]) -> None:
        """The encoder keeps its shape, but for the settings that were given."""
        files = encoder_files(source, origin.folder)
        shaping = Shaping(source.name, files, configure(ShrinkConfig, settings_of(files, asked)))
        if shaping.changes:
            if any(name.startswith("encoder.") for name in origin.weights):
                raise UsageError(
                    f"{origin.folder}: its encoder has been adapted, so it cannot be cut further; "
                    "start from the student that --shrink made, or keep the shape"
                )
            self._config, self._shaping = shaping.config, shaping

    def run(self, text: Iterable[Sequence[str]], folder: Path) -> None:
        """Label, prune and train in the folder's stages, and then make the folder the model."""
        if (folder / MANIFEST).is_file():
            return
        stages, treebank, started = folder / STAGES, self._treebank, time.monotonic()
        student = RunFolder(stages / "student", resume=True)
        shared = self._config.cache and folder_for(self._teacher, self._config.cache)
        cache_of = partial(TeacherCache, shared or stages / "teacher")
        gold = dict.fromkeys(example.words for example in treebank.examples())
        chosen, ahead = self._choose(gold, text)
        teacher = load_ensemble([self._teacher], self._options.runtime)
        log.info("Labelling %s sentences with the teacher", f"{len(gold) + len(chosen):,}")
        if self._training.rounds > 1 and self._training.minutes:
            cache_of(list(gold)).fill(teacher)
            chosen = self._label_in_time(chosen, cache_of(chosen), teacher, student, started)
        sentences = [*gold, *chosen]
        cache = cache_of(sentences) if treebank.is_older else cache_of(list(gold), chosen)
        cache.fill(teacher)
        _add_silver(treebank, ((w, tree) for w, tree in cache.trees() if w not in gold))

        origin, options = self._origin, self._options
        if self._shaping:
            files = self._shaping.run(sentences, stages)
            self._network.encoder.name = str(files)
            origin = origin and on_encoder(origin, files)
        with ExitStack() as stack:
            if (next_cache := cache_of(ahead)).missing():
                options = stack.enter_context(self._sharing_threads(next_cache))
            device = options.device()
            task = StudentTask(self._network, self._training, treebank, device, origin)
            decoder = TorchOps(read_weights(self._teacher), device)
            task.learn_from(teacher, decoder, cache, self._config)
            task.manifest.recipe["shrink"]["sentences"] = len(chosen)
            del teacher
            log.info("Training the student")
            fit_parser(task, student)
        _publish(student.path, folder, self._origin)

    def _choose(
        self, gold: dict[Words, None], text: Iterable[Sequence[str]]
    ) -> tuple[list[Words], list[Words]]:
        """This run's sentences of the text, and the next round's if they are labelled meanwhile."""
        config, training, runtime = self._config, self._training, self._options.runtime
        selection = Selection(self._treebank, gold, self._network.context.size, config.cache_gb)
        if training.rounds == 1:
            return selection.whole(text), []
        has_room = config.cache and runtime.threads > 1 and runtime.device == "cpu"
        numbers = [training.round - 1]
        numbers += [training.round] if has_room and training.round < training.rounds else []
        chosen, *ahead = selection.shares(text, numbers, config.shares or training.rounds)
        return chosen, ahead[0] if ahead else []

    def _label_in_time(
        self,
        chosen: list[Words],
        cache: TeacherCache,
        teacher: TransitionModel,
        student: RunFolder,
        started: float,
    ) -> list[Words]:
        """The sentences that a round has time for. Its training gets the minutes that are left."""
        if not student.is_new:
            self._training.minutes = student.identity["training.minutes"]
            return chosen[: student.identity["shrink.sentences"]]
        seconds = 60 * self._training.minutes
        cache.fill(teacher, until=lambda: time.monotonic() - started > _MOST_LABELLING * seconds)
        if (ready := cache.ready()) < len(chosen):
            counts = f"{ready:,}", f"{len(chosen):,}"
            log.warning("there was time to label %s of this round's %s sentences", *counts)
        if not (ready or self._treebank.gold):
            raise UsageError("the round had no time to label any text; give it more --minutes")
        left = max(_BEFORE_ANNOTATION - (time.monotonic() - started) / seconds, _LEAST_TRAINING)
        self._training.minutes *= left
        return chosen[:ready]

    @contextmanager
    def _sharing_threads(self, cache: TeacherCache) -> Iterator[TrainingOptions]:
        """Half of the threads fill the cache. Gives the options for training on the rest."""
        runtime = self._options.runtime
        teacher = load_ensemble([self._teacher], replace(runtime, threads=runtime.threads // 2))
        log.info("Labelling the next round's text meanwhile")
        with labelling_meanwhile(cache, teacher):
            rest = replace(runtime, threads=runtime.threads - runtime.threads // 2)
            yield replace(self._options, runtime=rest)


def _add_silver(treebank: Treebank, labelled: Iterable[tuple[Words, str]]) -> None:
    """By default a pass takes each of the teacher's trees once."""
    silver = [TrainingTree.of(Tree.from_string(t))._replace(words=words) for words, t in labelled]
    if not (treebank.dev or treebank.gold):
        treebank.dev = held_out_trees([silver], treebank.is_older)
    words = sum(len(example.words) for example in silver)
    treebank.descriptions.append(f"labelled by the teacher: {len(silver):,} trees, {words:,} words")
    treebank.add_part(silver)


def _publish(stage: Path, out: Path, origin: Origin | None) -> None:
    """Move the trained encoder into its own subfolder, and store every large matrix in int8.

    The result is like any model with a copy of its encoder, so adapters can be trained on it.
    """
    manifest, weights = read_manifest(stage), read_weights(stage)
    if manifest.encoders:
        (source,) = manifest.encoders
        files, shape = out / source.folder, read_shape(stage / source.folder)
        assert shape is not None
        own = {name: weights.pop(name) for name in list(weights) if name.startswith("encoder.")}
        copy_file(stage / source.folder / "tokenizer.json", files / "tokenizer.json")
        write_pruned(files, shape, packed(own))
        trained, _ = resolve_encoder(str(files))
        manifest.encoders = [
            msgspec.structs.replace(trained, name=source.name, folder=source.folder)
        ]
    curve = origin.manifest.recipe.get("curve", []) if origin else []
    if spent := last_metrics(stage):
        words, score = spent.words + (curve[-1][0] if curve else 0), manifest.dev_score
        manifest.recipe["curve"] = [*curve, [words, score and round(score, 2)]]
    manifest.update_section("encoder", tuning="lora", rate_scale=None)
    write_model(out, manifest, packed(weights))
    write_card(out, "F1")
    shutil.rmtree(out / STAGES / "teacher", ignore_errors=True)
