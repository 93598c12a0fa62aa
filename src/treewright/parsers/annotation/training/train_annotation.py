"""`train_annotation()`: function tags and traces for a finished parser, which stays as it is."""

from __future__ import annotations

import math
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import msgspec

from treewright.errors import InputError, UsageError
from treewright.files import PathLike, fingerprint, listed
from treewright.formats.sources import expand
from treewright.formats.treebank.conllu import is_conllu
from treewright.garbage import rare_collections
from treewright.parsers.add_ons import annotated_folder, parser_checksum
from treewright.parsers.annotation.storage import (
    ANNOTATION,
    ANNOTATION_FILE,
    AnnotationSizes,
    Description,
)
from treewright.parsers.annotation.training.annotated_trees import (
    Example,
    completed,
    describe,
    examples_of,
    sample,
)
from treewright.parsers.dependencies.training.train_dependencies import train_dependencies
from treewright.parsers.engine import Engine
from treewright.progress import log
from treewright.runtime.store.int8 import unpacked
from treewright.runtime.store.manifest import Weights, read_manifest
from treewright.runtime.store.settings import Amount, Count, Probability, Section, Size, configure
from treewright.runtime.store.shipped import model_folder
from treewright.text.normalize import normalize_words
from treewright.training.config import RunKeywords, TrainingConfig, TrainingOptions
from treewright.training.examples import TreeFiles
from treewright.training.reports import last_metrics
from treewright.training.run_folder import RunFolder
from treewright.training.sampling import even_sample, hold_out, spelling, unseen
from treewright.training.treebank import DataConfig
from treewright.trees import Sentence
from treewright.trees.conventions import Conventions

RUN = "annotation-run"
"""The subfolder of a model in which its annotation is trained. It goes when that is done."""
_PREFIX = "annotation."
_MOST_DEV_WORDS = 30_000
_FEWEST_STEPS, _STEPS_FOR_A_PARSER_STEP = 300, 3
_STEPS_FOR_FULL_RATE, _LEAST_RATE_SHARE = 1_000, 0.1


class AnnotationConfig(AnnotationSizes):
    """docs/reference/configuration.md explains each."""

    enabled: bool = True
    words: Size = 600_000
    word_limit: Size = 6_000
    parsed_share: Probability = 0.5
    passes: Amount = 5.0
    steps: Count = 0
    minutes: Amount = 0.0
    batch_words: Size = 600
    rate: Amount = 4e-3
    decay: Amount = 0.05
    seed: Count = 1

    def sizes(self) -> AnnotationSizes:
        names = AnnotationSizes.__struct_fields__
        return AnnotationSizes(**{name: getattr(self, name) for name in names})


class _Settings(Section):
    annotation: AnnotationConfig = msgspec.field(default_factory=AnnotationConfig)


@dataclass(frozen=True, kw_only=True)
class Lessons:
    """What a model's annotation is learned from."""

    files: TreeFiles
    longest: int = DataConfig().longest
    is_annotated: bool = True
    """False if the trees are known to have no annotation, which saves reading them again."""
    teacher: Path | None = None
    """A model whose annotation, if it has any, is the start, and fills in what the trees lack."""
    is_adapting: bool = True
    """Whether the teacher's word vectors are much like the parser's, so that little must change."""
    text: Iterable[Sequence[str]] = ()
    """Sentences for the teacher to parse and annotate, if the trees leave room."""
    most_steps: int | None = None
    """Unless the settings give a budget."""


def train_annotation(
    train: PathLike | Sequence[PathLike],
    *,
    model: PathLike,
    dev: PathLike | None = None,
    from_model: PathLike | None = None,
    keep_crossings: bool = False,
    **keywords: Unpack[RunKeywords],
) -> dict[str, float]:
    """Teach the parser in the folder `model` these trees' function tags and traces.

    From CoNLL-U files, it learns lemmas and dependencies instead. Either adds one file to the
    folder, and changes no other. It returns each dev F1, if any. Training starts from what
    `from_model` has learned, if that is given. The settings are those whose keys begin with
    "annotation." or "dependencies.", and the other arguments are those of `train`.
    """
    options = TrainingOptions.of(keywords)
    folder = model_folder(model)
    if folder != Path(model):
        raise UsageError(
            f"{model} is no folder of yours; copy it with `treewright export --model {model} "
            "--out DIR`, and name the copy"
        )
    folder = annotated_folder(folder)
    if any(map(is_conllu, expand(listed(train)))):
        with rare_collections(all_are_kept=True):
            return train_dependencies(folder, listed(train), dev, from_model, options)
    config = _configure({k.replace("training.", _PREFIX): v for k, v in options.settings.items()})
    if (folder / ANNOTATION).exists() and not options.resume:
        raise UsageError(f"{folder} already has annotation; to replace it, delete {ANNOTATION}")
    RunFolder(folder / RUN, resume=options.resume)
    teacher = None if from_model is None else model_folder(from_model)
    if teacher and not _teacher(teacher, read_manifest(folder).conventions):
        raise UsageError(
            f"{from_model} has no annotation for labels like those of {model}; leave --from out"
        )
    files = TreeFiles(listed(train), dev, (), options.encoding, keep_crossings)
    if not _learn_once(folder, Lessons(files=files, teacher=teacher), config, options):
        raise InputError(
            f"{', '.join(map(str, files.train))}: no function tags or empty elements "
            "that the model lacks; give trees that have them, such as (NP-SBJ (-NONE- *))"
        )
    return ANNOTATION_FILE.read(folder)[0].dev_scores


def annotate_after_training(
    folder: Path, lessons: Lessons, options: TrainingOptions, run: Path | None = None
) -> None:
    """The last stage of training a parser, whose run was in `folder` unless `run` says otherwise.

    It is held in proportion to that run, so that a quick trial stays quick.
    """
    own = {key: value for key, value in options.settings.items() if key.startswith(_PREFIX)}
    config = _configure(own)
    if spent := last_metrics(run or folder):
        config.words = own.get("annotation.words", min(config.words, spent.words))
        if "annotation.passes" not in own:
            lessons = replace(lessons, most_steps=_STEPS_FOR_A_PARSER_STEP * spent.step)
    if config.enabled:
        _learn_once(folder, lessons, config, options)


def _configure(settings: Mapping[str, Any]) -> AnnotationConfig:
    """From dotted settings, all of which must be its own."""
    return configure(_Settings, settings).annotation


def _learn_once(
    folder: Path, lessons: Lessons, config: AnnotationConfig, options: TrainingOptions
) -> bool:
    """Begin or resume the training, unless it is done. Returns whether there is annotation."""
    if not (folder / ANNOTATION).exists():
        with rare_collections(all_are_kept=True):
            _learn(folder, lessons, config, options)
    shutil.rmtree(folder / RUN, ignore_errors=True)
    return (folder / ANNOTATION).exists()


def _learn(
    folder: Path, lessons: Lessons, config: AnnotationConfig, options: TrainingOptions
) -> None:
    conventions = read_manifest(folder).conventions
    teacher = _teacher(lessons.teacher, conventions) if lessons.teacher else None
    if not (teacher or lessons.is_annotated):
        return
    labeller = Engine([teacher], options.runtime) if teacher else None
    train, dev, data = _examples(lessons, conventions, config, labeller)
    del labeller
    if not train:
        return
    from treewright.parsers.annotation.training.task import AnnotationTask
    from treewright.training.loop import fit

    parser = Engine([folder], options.runtime)
    parser.require_word_vectors()
    start, initial = Description(sizes=config.sizes()), Weights()
    if teacher:
        start, stored, _ = ANNOTATION_FILE.read(teacher)
        initial = unpacked(stored)
    description = describe(train, start, conventions, config.word_limit)
    description.parser = parser_checksum(folder)
    description.data = list(dict.fromkeys([*start.data, *data]))
    words = sum(len(example.tree.words) for example in train)
    log.info("Learning function tags and traces from %s words", f"{words:,}")
    training = _schedule(config, words, lessons if teacher else replace(lessons, is_adapting=False))
    if RunFolder(folder / RUN, resume=True).is_older:  # It has other batches, and is short.
        shutil.rmtree(folder / RUN)
    run = RunFolder(folder / RUN, resume=True)
    identity = {"annotation": config, "annotated trees": fingerprint(description, words, len(dev))}
    with run.claim(identity):
        task = AnnotationTask(parser, description, training, options.device())
        task.prepare(train, dev, initial, config.parsed_share)
        fit(task, run)
        (run.path / ANNOTATION).replace(folder / ANNOTATION)
    scores = ANNOTATION_FILE.read(folder)[0].dev_scores
    listing = (f"{name.replace('_', ' ')} {score:.2f}" for name, score in scores.items())
    log.info("Dev F1: %s", ", ".join(listing) or "not measured, as no unseen tree is annotated")


def _teacher(model: Path, conventions: Conventions) -> Path | None:
    """The folder with a model's annotation, if it has any and its labels are like these."""
    folder = annotated_folder(model)
    theirs = read_manifest(folder).conventions
    marks = [
        (c.scheme.name, c.scheme.separators, c.function_tags, c.features)
        for c in (theirs, conventions)
    ]
    return folder if (folder / ANNOTATION).is_file() and marks[0] == marks[1] else None


def _examples(
    lessons: Lessons, conventions: Conventions, config: AnnotationConfig, teacher: Engine | None
) -> tuple[list[Example], list[Example], list[str]]:
    """Those to train on, those to choose by, and a line about each source."""

    def read(path: PathLike) -> list[Example]:
        trees = (found.tree for found in lessons.files.read(path))
        return examples_of(trees, conventions, lessons.longest)

    files, parts = lessons.files, [read(path) for path in lessons.files.train]
    data = [
        f"{Path(path).name}: {len(part):,} trees"
        for path, part in zip(files.train, parts, strict=True)
        if part and part[0].teaches
    ]
    if files.dev is not None:
        dev = unseen([example for example in read(files.dev) if example.teaches], parts, "trees")
    else:  # The sentences that the parser's own run held out.
        dev = hold_out(parts, "trees") if data else []
    every = [example for part in parts for example in part]
    train = sample([example for example in every if example.teaches], config.words)
    if teacher:
        room = config.words - sum(len(example.tree.words) for example in train)
        plain = sample([example for example in every if not example.teaches], room)
        room -= sum(len(example.tree.words) for example in plain)
        held = set(map(spelling, dev))
        text = (words for words in lessons.text if tuple(normalize_words(words)) not in held)
        chosen, _ = even_sample(text if room > 0 else (), tuple, len, room)
        parsed = teacher.parse_sentences(map(Sentence.from_words, chosen), teacher.all_annotation())
        labelled = plain + examples_of(parsed, conventions, lessons.longest)
        train = list(completed(train + labelled, teacher))
        data += [f"model-labelled: {len(labelled):,} trees"] if labelled else []
    # A model's own annotation is nothing to be scored against.
    return train, sample([example for example in dev if example.teaches], _MOST_DEV_WORDS), data


def _schedule(config: AnnotationConfig, words: int, lessons: Lessons) -> TrainingConfig:
    steps, rate = math.ceil(config.passes * words / config.batch_words), config.rate
    if lessons.is_adapting:  # A few trees must not wipe out what many taught.
        rate *= min(max(steps / _STEPS_FOR_FULL_RATE, _LEAST_RATE_SHARE), 1)
    else:
        steps = max(steps, _FEWEST_STEPS)
    return TrainingConfig(
        steps=0 if config.minutes else config.steps or min(steps, lessons.most_steps or steps) or 1,
        minutes=config.minutes,
        seed=config.seed,
        batch_words=config.batch_words,
        rate=rate,
        decay=config.decay,
        evaluations=2,
    )
