"""`distill()`: a fast parser, taught by any other parser's trees for some raw text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from treewright.errors import UsageError, require_extra
from treewright.files import PathLike, listed, open_output
from treewright.formats.documents import InputOptions
from treewright.formats.sources import Paths, expand
from treewright.parsers import train as parser_training
from treewright.parsers.annotation.training.train_annotation import Lessons, annotate_after_training
from treewright.parsers.parser import load
from treewright.progress import log
from treewright.runtime.model import Runtime, thread_count
from treewright.runtime.store.manifest import read_manifest
from treewright.runtime.store.shipped import model_folder
from treewright.teaching.raw_text import RawText, models_identity
from treewright.teaching.stages import SILVER, STAGES, publish, staged
from treewright.training.config import merged_settings
from treewright.training.conventions import ConventionChoice

_DEFAULT_STUDENT = "chart"


def distill(
    text: Paths,
    *,
    model: PathLike | Sequence[PathLike],
    out: PathLike,
    dev: PathLike | None = None,
    input: str | None = None,
    text_field: str = "text",
    encoder: PathLike | None = None,
    system: str | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: str = "cpu",
    workers: int = 1,
    scheduler: str | None = None,
    shrink: bool = False,
    train: PathLike | Sequence[PathLike] = (),
    from_model: PathLike | None = None,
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
    require_extra("train", "training")
    teachers = [model_folder(name) for name in listed(model)]
    if not teachers:
        raise UsageError("no teacher was named; give a model, such as 'en'")
    train = listed(train)
    inherited = {"data.conventions": teachers[0].absolute()}
    named = {"system": system, "encoder.name": encoder}
    own = inherited | merged_settings(config, settings, named, steps, minutes, seed)
    # A mistyped setting or name should show before the parsing, not after.
    if shrink:
        if workers > 1 or scheduler:
            raise UsageError("--shrink labels the text in this process; use --threads instead")
        from treewright.teaching.shrinking.shrink import Shrinking

        shrinking = Shrinking(teachers, own, train, dev, from_model, encoding)
    elif train:
        raise UsageError("--train needs --shrink; or give `treewright train` the trees as --silver")
    elif from_model is not None:
        raise UsageError("--from needs --shrink; or give `treewright train` --from and --silver")
    else:
        own = {"system": _DEFAULT_STUDENT} | own
        ConventionChoice(parser_training.configure_parser([own])[3])
    expand(() if dev is None else dev)
    input_options = InputOptions(input=input, text_field=text_field, encoding=encoding)
    raw = RawText(text, input_options, workers, scheduler)
    if not any(raw.sentences()):
        raise raw.error("no silver trees, as it has no words; give running text")

    identity = {"command": "distill", "teacher": models_identity(teachers), "text": raw.identity()}
    with staged(out, identity | (shrinking.identity if shrink else {}), resume=resume) as folder:
        stages = folder / STAGES
        runtime = Runtime(threads=thread_count(threads), device=device)
        language = read_manifest(teachers[0]).conventions.language
        lessons = Lessons(
            train=train,
            dev=dev,
            encoding=encoding,
            is_annotated=bool(train),
            teacher=teachers[0],
            is_adapting=shrink,
            text=raw.sentences(language),
        )
        if shrink:
            score = shrinking.run(raw.sentences(language), folder, runtime)
            annotate_after_training(folder, lessons, own, runtime, stages / "student")
            return _report(folder, score, bool(dev or train))
        if not (folder / SILVER).exists():
            log.info("Parsing with the teacher")
            parsed = raw.parse(
                teachers, lambda: load(teachers, threads=threads, device=device), stages / "parsed"
            )
            _keep_trees(parsed, folder / SILVER)
        log.info("Training the student")
        score = parser_training.train(
            raw.recoded(folder / SILVER, stages),
            out=stages / "student",
            dev=dev,
            settings=own,
            resume=True,
            encoding=encoding,
            threads=threads,
            device=device,
        )
        publish(stages / "student", folder)
        annotate_after_training(folder, lessons, own, runtime, stages / "student")
    return _report(folder, score, bool(dev))


def _report(folder: Path, score: float, on_gold: bool) -> float:
    against = "the dev trees" if on_gold else "the teacher's held-out trees"
    log.info("Saved %s, with an F1 of %.2f against %s", folder, score, against)
    return score


def _keep_trees(parsed: Path, silver: Path) -> None:
    """Drop what stands for an empty line or record."""
    with parsed.open(encoding="utf-8", newline="\n") as lines, open_output(silver) as stream:
        stream.writelines(line for line in lines if " " in line)
