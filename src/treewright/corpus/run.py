"""`parse_files`: any amount of text to trees, on one processor or a cluster."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from treewright.corpus import targets
from treewright.corpus.destinations import Resumable, Stream, resumable
from treewright.corpus.identity import identity, stamp
from treewright.corpus.jobs import Job, JobOptions, read_jobs
from treewright.corpus.meter import with_progress_bar
from treewright.corpus.sharing import automatic_workers
from treewright.corpus.workers import Finished, in_processes, in_this_process
from treewright.corpus.writing import Writer
from treewright.errors import UsageError, require_extra
from treewright.files import PathLike, is_device, listed, open_output, refuse_overwriting
from treewright.formats.documents import InputOptions
from treewright.formats.names import check_name, output_extension
from treewright.formats.outputs import EXTENSIONS, OUTPUT_FORMATS, format_named_by
from treewright.formats.sources import Paths, expand, is_url
from treewright.parsers.engine import Engine
from treewright.parsers.parser import Parser, engine_of
from treewright.progress import log
from treewright.runtime.model import Request

_TEXT_SOURCE = "text"


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What a run did, before and after any resuming."""

    documents: int
    sentences: int
    words: int
    skipped: int
    seconds: float


def parse_files(
    parser: Parser,
    paths: Paths = (),
    output: PathLike | None = None,
    *,
    text: str | None = None,
    input: str | None = None,
    text_field: str = "text",
    id_field: str | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
    confidence: bool = False,
    k_best: int = 1,
    function_tags: bool = False,
    traces: bool = False,
    least_confident: int | None = None,
    on_error: Literal["stop", "skip"] = "stop",
    resume: bool = False,
    workers: int | Literal["auto"] = 1,
    scheduler: str | None = None,
) -> Summary:
    """Parse files, folders, globs or URLs ("-" is standard input), or `text` in their place.

    `output` is a file, a folder that will mirror the input, or None for standard output. The
    other arguments are the flags of `treewright parse`. The same input, model and options give
    the same bytes, whatever the number of workers and however often the run is resumed.
    Only the command has `workers="auto"` by default, which starts processes if they would pay.
    """
    names = [os.fspath(name) for name in listed(paths)]
    output = None if output in ("-", "/dev/stdout") else output
    input_options = InputOptions(
        input=input, text_field=text_field, id_field=id_field, encoding=encoding
    )
    to_files = output is not None and not is_device(output)
    to_folder = to_files and output is not None and targets.is_folder(output, names)
    # A workbook has a column for the tree, and none for scores.
    is_plain = not (format or confidence or least_confident or k_best > 1)
    as_workbook = is_plain and to_files and not to_folder and output_extension(output) == ".xlsx"
    format = format or ("jsonl" if as_workbook else _default_format(output, least_confident))
    _refuse(
        (format not in EXTENSIONS, f"the format must be one of {', '.join(EXTENSIONS)}"),
        (on_error not in ("stop", "skip"), "on_error must be 'stop' or 'skip'"),
        (
            workers != "auto" and (isinstance(workers, str) or workers < 1),
            "workers must be at least 1, or 'auto'",
        ),
        (least_confident is not None and least_confident < 1, "least_confident must be at least 1"),
        (text is not None and names, "give either files or --text, not both"),
        (
            workers not in (1, "auto") and scheduler,
            "give either --workers or --scheduler, not both",
        ),
        (resume and not to_files, "--resume continues an output file or folder; name it with -o"),
        (to_folder and least_confident, "--least-confident writes one list; give -o a file"),
        (to_folder and text is not None, "an output folder mirrors input files; give -o a file"),
        (output and is_url(os.fspath(output)), "-o must be local; copy the output afterwards"),
    )
    written = OUTPUT_FORMATS[format]
    if written.number and (confidence or least_confident or k_best > 1):
        raise UsageError(
            f"the format {format} has no place for --confidence, --k-best or --least-confident; "
            "choose another --format"
        )
    if not (to_folder or as_workbook):
        check_name(output, written.content)
    engine = engine_of(parser)
    request = Request(
        confidence=confidence or bool(least_confident),
        k_best=k_best,
        function_tags=function_tags,
        traces=traces or (written.may_cross and _can_cross(engine)),
    )
    engine.check(request)
    options = JobOptions(
        format,
        request,
        ranked=bool(least_confident),
        show_confidence=confidence,
        keep_empties=traces,
    )
    sources = expand(names) if text is None else [_TEXT_SOURCE]
    skipping = on_error == "skip"

    opened: AbstractContextManager[Stream | Resumable]
    if output is None or not to_files:
        opened = _stream(output)
    else:
        if to_folder:
            planned = targets.folder_targets(output, names, sources, EXTENSIONS[format])
        else:
            planned = targets.file_targets(output)._replace(as_workbook=as_workbook)
            sources = targets.outside_work(sources, planned)
            refuse_overwriting(output, sources if text is None else ())
        refuse_overwriting(planned.report, sources)
        inputs = [(source, stamp(source)) for source in sources] if text is None else [text]
        run = identity(engine, inputs, [input_options, options, least_confident])
        opened = resumable(planned, run, resume=resume, skipping=skipping)

    with opened as destination:
        tally = destination.tally
        if not destination.complete:
            writer = Writer(destination, format, skipping=skipping, least_confident=least_confident)
            jobs = read_jobs(
                sources, input_options, tally.position, text=text, k_best=k_best, skipping=skipping
            )
            if workers == "auto":
                workers, jobs = (1, jobs) if scheduler else automatic_workers(engine, jobs)
            finished = _do(engine, jobs, options, workers, scheduler)
            if text is None and (to_files or not sys.stdout.isatty()):
                finished = with_progress_bar(finished, sources, tally.words)
            with closing(finished):
                for job, results in finished:
                    writer.write(job, results)
            writer.finish()
    summary = Summary(**{name: getattr(tally, name) for name in Summary.__dataclass_fields__})
    if text is None:
        _announce(summary, destination.report)
    return summary


def _default_format(output: PathLike | None, least_confident: int | None) -> str:
    if output_extension(output) in (".jsonl", ".ndjson", ".json"):
        return "jsonl"
    return format_named_by(output) or ("square" if least_confident else "penn")


def _can_cross(engine: Engine) -> bool:
    """Crossing branches are predicted as traces."""
    if "traces" not in engine.abilities:
        log.warning(
            "the model %s has learned no traces, so no branches will cross; "
            "`treewright train --keep-crossings` teaches them",
            engine.folders[0].name,
        )
    return "traces" in engine.abilities


def _refuse(*faults: tuple[object, str]) -> None:
    for present, message in faults:
        if present:
            raise UsageError(message)


@contextmanager
def _stream(device: PathLike | None) -> Iterator[Stream]:
    with open_output(device) as stream:
        yield Stream(stream)


def _do(
    engine: Engine, jobs: Iterable[Job], options: JobOptions, workers: int, scheduler: str | None
) -> Finished:
    if scheduler or workers > 1:
        jobs = engine.script_check.watch(jobs, _texts_of)
    if scheduler:
        require_extra("cluster", "--scheduler")
        from treewright.corpus.cluster import on_cluster

        return on_cluster(engine, jobs, options, scheduler)
    if workers > 1:
        return in_processes(engine, jobs, options, workers)
    return in_this_process(engine, jobs, options)


def _texts_of(job: Job) -> Iterator[str]:
    return (content.text or " ".join(content.words) for content in job.contents())


def _announce(summary: Summary, report: Path | None) -> None:
    def count(number: int, thing: str) -> str:
        return f"{number:,} {thing}{'' if number == 1 else 's'}"

    speed = f" ({summary.words / summary.seconds:,.0f} a second)" if summary.seconds > 1 else ""
    log.info(
        "parsed %s, %s, %s in %.1f s%s",
        count(summary.documents, "document"),
        count(summary.sentences, "sentence"),
        count(summary.words, "word"),
        summary.seconds,
        speed,
    )
    if summary.skipped:
        listed = f", listed in {report}" if report else ""
        log.warning("skipped %s%s", count(summary.skipped, "bad record"), listed)
