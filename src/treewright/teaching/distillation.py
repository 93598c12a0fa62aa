"""`distill()`: a fast parser, taught by any other parser's trees for some raw text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from treewright.errors import UsageError
from treewright.files import PathLike, listed, open_output
from treewright.formats.documents import InputOptions
from treewright.formats.sources import Paths, expand
from treewright.parsers.annotation.training.train_annotation import Lessons, annotate_after_training
from treewright.parsers.parser import Parser
from treewright.parsers.train import configure_parser, train_parser
from treewright.progress import log
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.shipped import model_folder
from treewright.teaching.raw_text import RawText, models_identity
from treewright.teaching.stages import SILVER, STAGES, publish, staged
from treewright.training.config import ParserKeywords, TrainingOptions
from treewright.training.conventions import ConventionChoice
from treewright.training.examples import TreeFiles
from treewright.training.reports import report_saved

_DEFAULT_STUDENT = "chart"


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
    **keywords: Unpack[ParserKeywords],
) -> float:
    """Parse `text` with the teacher `model`, and train a student on the trees, into `out`.

    Returns the student's F1 on `dev`, or else on held-out trees of the teacher's. The student is
    a chart parser unless `system` names another; the other arguments are those of `train` and
    `parse_files`.

    The student also learns any function tags and traces that the teacher or gold trees have.

    With `shrink`, the student is a transition parser on a pruned copy of `encoder`. It learns the
    teacher's word vectors as well as its trees, and any gold trees in `train`. `from_model` is
    an earlier student, to teach further.
    """
    options = TrainingOptions.of(keywords, ParserKeywords)
    encoding, runtime = options.encoding, options.runtime
    teachers = [model_folder(name) for name in listed(model)]
    if not teachers:
        raise UsageError("no teacher was named; give a model, such as 'en'")
    files = TreeFiles(listed(train), dev, (), encoding)
    own = {"data.conventions": teachers[0].absolute()} | options.settings
    # A mistyped setting or name should show before the parsing, not after.
    if shrink:
        if workers > 1 or scheduler:
            raise UsageError("--shrink labels the text in this process; use --threads instead")
        from treewright.teaching.shrinking.shrink import Shrinking

        shrinking = Shrinking(teachers, own, files, from_model)
    elif files.train:
        raise UsageError("--train needs --shrink; or give `treewright train` the trees as --silver")
    elif from_model is not None:
        raise UsageError("--from needs --shrink; or give `treewright train` --from and --silver")
    else:
        own = {"system": _DEFAULT_STUDENT} | own
        ConventionChoice(configure_parser(own)[3])
    expand(() if dev is None else dev)
    input_options = InputOptions(input=input, text_field=text_field, encoding=encoding)
    raw = RawText(text, input_options, workers, scheduler)
    if not any(raw.sentences()):
        raise raw.error("no silver trees, as it has no words; give running text")

    identity: dict[str, object] = {
        "command": "distill",
        "teacher": models_identity(teachers),
        "text": raw.identity(),
    }
    identity |= shrinking.identity if shrink else {}
    with staged(out, identity, resume=options.resume) as folder:
        stages, student = folder / STAGES, options.for_stage(own)
        language = read_manifest(teachers[0]).conventions.language
        lessons = Lessons(
            files=files,
            is_annotated=bool(files.train),
            teacher=teachers[0],
            is_adapting=shrink,
            text=raw.sentences(language),
        )
        if shrink:
            shrinking.run(raw.sentences(language), folder, student)
            annotate_after_training(folder, lessons, student, stages / "student")
            return _report(folder, bool(dev or files.train))
        if not (folder / SILVER).exists():
            log.info("Parsing with the teacher")
            parsed = raw.parse(teachers, lambda: Parser(teachers, runtime), stages / "parsed")
            _keep_trees(parsed, folder / SILVER)
        log.info("Training the student")
        silver = raw.recoded(folder / SILVER, stages)
        train_parser(replace(files, train=[silver]), stages / "student", student)
        publish(stages / "student", folder)
        annotate_after_training(folder, lessons, student, stages / "student")
    return _report(folder, bool(dev))


def _report(folder: Path, on_gold: bool) -> float:
    return report_saved(folder, "F1", "" if on_gold else " against the teacher's held-out trees")


def _keep_trees(parsed: Path, silver: Path) -> None:
    """Drop what stands for an empty line or record."""
    with parsed.open(encoding="utf-8", newline="\n") as lines, open_output(silver) as stream:
        stream.writelines(line for line in lines if " " in line)
