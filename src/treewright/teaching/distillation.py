"""`distill()`: a fast parser, taught by any other parser's trees for some raw text."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

from treewright.errors import UsageError
from treewright.files import PathLike, listed
from treewright.formats.documents import InputOptions
from treewright.formats.sources import Paths, expand
from treewright.parsers.annotation.training.train_annotation import Lessons, annotate_after_training
from treewright.parsers.parser import Parser
from treewright.parsers.train import configure_parser, train_parser
from treewright.progress import log
from treewright.runtime.store.manifest import STAGES, read_manifest
from treewright.runtime.store.shipped import model_folder
from treewright.teaching.raw_text import RawText, models_identity
from treewright.teaching.stages import (
    PARSED,
    SILVER,
    beside,
    keep_trees,
    kept_trees,
    publish,
    staged,
)
from treewright.training.config import ParserKeywords, TrainingOptions
from treewright.training.conventions import ConventionChoice
from treewright.training.examples import TreeFiles
from treewright.training.reports import report_saved


def distill(
    text: Paths,
    *,
    model: PathLike | Sequence[PathLike],
    out: PathLike,
    dev: PathLike | None = None,
    input: str | None = None,
    text_field: str = "text",
    workers: int = 1,
    scheduler: str | None = None,
    shrink: bool = False,
    train: PathLike | Sequence[PathLike] = (),
    from_model: PathLike | None = None,
    round: tuple[int, int] | None = None,
    **keywords: Unpack[ParserKeywords],
) -> float | None:
    """Parse `text` with the teacher `model`, and train a student on the trees, into `out`.

    Returns the student's F1 on `dev`, or else on held-out trees of the teacher's, if there are
    enough. The other arguments are those of `train` and `parse_files`.

    The student also learns any function tags and traces that the teacher or gold trees have.

    With `shrink`, the student is a transition parser on a pruned copy of `encoder`. It learns the
    teacher's word vectors as well as its trees, and any gold trees in `train`. `from_model` is
    an earlier student, to teach further. `round=(2, 8)` makes this run the second of eight that
    train one student, each on its own share of the text.
    """
    run, options = TrainingOptions.of(keywords, ParserKeywords).open(out)
    folder, encoding = run.path, options.encoding
    teachers = [model_folder(name) for name in listed(model)]
    if not teachers:
        raise UsageError("no teacher was named; give a model, such as 'en'")
    files = TreeFiles(listed(train), dev, (), encoding)
    settings = {"data.conventions": teachers[0].absolute()} | options.settings
    if round is not None:
        if not shrink:
            raise UsageError("--round needs --shrink")
        settings["training.round"], settings["training.rounds"] = round
    student = options.for_stage(settings)
    # A mistyped setting or name should show before the parsing, not after.
    if shrink:
        if workers > 1 or scheduler:
            raise UsageError("--shrink labels the text in this process; use --threads instead")
        from treewright.teaching.shrinking.shrink import Shrinking

        shrinking = Shrinking(teachers, student, files, from_model)
    elif files.train:
        raise UsageError("--train needs --shrink; or give `treewright train` the trees as --silver")
    elif from_model is not None:
        raise UsageError("--from needs --shrink; or give `treewright train` --from and --silver")
    else:
        ConventionChoice(configure_parser(student.settings)[3])
        silver = beside(run, SILVER)
    expand(() if dev is None else dev)
    input_options = InputOptions(input=input, text_field=text_field, encoding=encoding)
    raw = RawText(text, input_options, workers, scheduler)
    if not any(raw.sentences()):
        raise raw.error("no silver trees, as it has no words; give running text")

    identity = {"command": "distill", "teacher": models_identity(teachers), "text": raw.identity()}
    with staged(folder, identity | (shrinking.identity if shrink else {}), resume=options.resume):
        stages, language = folder / STAGES, read_manifest(teachers[0]).conventions.language
        if shrink:
            shrinking.run(raw.sentences(language), folder)
        else:
            if silver.exists():
                trees = kept_trees(silver)
            else:
                log.info("Parsing with the teacher")
                load = partial(Parser, teachers, options.runtime)
                labelled = raw.labelled(teachers, load, stages / PARSED)
                trees = keep_trees(silver, [found.tree for found in labelled])
            log.info("Training the student on the teacher's trees, which are kept in %s", silver)
            train_parser(replace(files, train=[trees]), stages / "student", student)
            publish(stages / "student", folder)
            shutil.rmtree(stages / PARSED, ignore_errors=True)
        lessons = Lessons(
            files=files,
            is_annotated=bool(files.train),
            teacher=teachers[0],
            is_adapting=shrink,
            text=raw.sentences(language),
        )
        annotate_after_training(folder, lessons, student, stages / "student")
    against = "" if dev or files.train else " against the teacher's held-out trees"
    return report_saved(folder, "F1", against)
