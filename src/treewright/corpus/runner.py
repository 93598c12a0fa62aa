"""The one way from files to output, which `parse`, `search`, `measure` and `edit` all take.

A command has two halves. Its `Work` sees each tree, in whichever process has the job. Its loop over
the `Run` then gets what the work found, in the input's order, and writes the output. All that the
loop remembers belongs in the run's `Tally`, which is saved between jobs so that it can resume.
"""

from __future__ import annotations

import json
import tempfile
import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import Any, NamedTuple

from treewright.corpus.advice import Lookout
from treewright.corpus.destinations import Destination, Stream, resumable
from treewright.corpus.finishing import Finish, as_table
from treewright.corpus.identity import files_of_models, identity
from treewright.corpus.inputs import Corpus, Part
from treewright.corpus.jobs import read_jobs
from treewright.corpus.meter import with_progress_bar
from treewright.corpus.targets import file_targets, folder_targets, outside_work
from treewright.corpus.work import THIS_TREE, Result, Work
from treewright.corpus.workers import share_out
from treewright.errors import InputError, UsageError
from treewright.files import PathLike, is_device, open_output, refuse_overwriting
from treewright.formats.documents import Content, Document
from treewright.formats.tables.spreadsheet import Columns, Row, document_row
from treewright.garbage import rare_collections
from treewright.progress import counted, log

REASON = "skipped_or_cut"
"""The column that says why a document is not all there."""
_MOST_REASONS = 3
_WARNINGS_BESIDE_A_REPORT = 10


class Done(NamedTuple):
    """A part of a document, with what the work found in each of its trees."""

    document: Document
    found: list[Any]
    number: int
    """Its first tree's, in the document."""
    first: bool
    last: bool
    reasons: str
    """In a last part: why any of the document was skipped or cut."""
    text: str | None
    """What was parsed; None if its trees were stored."""


class Run:
    """Iterate once. What the loop has written counts as done when it asks for the next part."""

    def __init__(self, corpus: Corpus, work: Work, destination: Destination | None = None) -> None:
        self.corpus, self._work = corpus, work.prepared(corpus.engine, corpus.scheme)
        self._destination = destination or Destination()
        self.tally = self._destination.tally
        self._is_resumed = self.tally.position.parts > 0
        self._lookout = Lookout(work.patterns)
        self._lookout.needed, self._lookout.seen = self.tally.needed, self.tally.seen
        self.parts = self._parts()

    def __iter__(self) -> Iterator[Done]:
        return self.parts

    def write(self, text: str) -> None:
        self._destination.write(text)

    def write_row(self, row: Row) -> None:
        self.tally.written += 1
        self.write(f"{json.dumps(row)}\n")

    def row(self, done: Done, results: Row, reasons: str) -> Row:
        """The results, after the document's name and its record's fields other than the text."""
        fields, text_field = done.document.fields or {}, self.corpus.options.input.text_field
        own = {name: value for name, value in fields.items() if name != text_field}
        # A run that skips always has this column, and another only if a document was cut.
        why = {REASON: reasons or None} if reasons or self.corpus.skipping else {}
        return document_row(done.document.name, own, results | why)

    def add_up(self, counts: Mapping[str, float]) -> None:
        """Add to the totals of the current document."""
        totals = self.tally.totals
        for name, count in counts.items():
            totals[name] = totals.get(name, 0) + count

    def take_totals(self) -> Counter[str]:
        totals, self.tally.totals = self.tally.totals, {}
        return Counter(totals)

    def advise(self, *, matched: bool) -> None:
        """At the end, point out the likely mistakes in the work's patterns."""
        if not self._is_resumed:  # A label that seems never to occur may have done so earlier.
            self._lookout.suggest(matched=matched)

    def _parts(self) -> Generator[Done, None, None]:
        corpus, destination, tally = self.corpus, self._destination, self.tally
        if destination.complete:
            return
        began, request = time.monotonic() - tally.seconds, self._work.request
        weight = request.k_best if request else 1
        jobs = read_jobs(corpus, tally.position, weight, resumable=destination.report is not None)
        finished = share_out(corpus, self._work, jobs)
        if corpus.text is None and not destination.is_on_screen:
            finished = with_progress_bar(finished, corpus, tally)
        with closing(finished):
            for job, (results, lookout) in finished:
                for (file, part), result in zip(job.parts, results, strict=True):
                    destination.turn_to(file)
                    yield self._count(part, result)
                if job.end:
                    self._lookout.join(lookout)
                    tally.position, tally.seconds = job.end, time.monotonic() - began
                    destination.checkpoint()
        self._lookout.check_needs()

    def _count(self, part: Part, result: Result) -> Done:
        tally, document = self.tally, part.document
        for warning in result.warnings:
            log.warning("%s", document.error(warning))
            self._note_reason(warning)
        if part.error or result.error:
            error = part.error or document.error(result.error)
            if not self.corpus.skipping:
                raise error
            tally.skipped += 1
            self._note_reason(str(error))
            self._destination.note_skipped(str(error))
            if self._destination.report is None or tally.skipped <= _WARNINGS_BESIDE_A_REPORT:
                log.warning("skipped %s", error)
        before, reasons = tally.open_sentences, ""
        number = (before or 0) if part.number is None else part.number
        if result.fault:
            name = f"tree {number + len(result.found) + 1} of {document.name}"
            raise InputError(result.fault.replace(THIS_TREE, name))
        tally.open_sentences = None if part.last else (before or 0) + len(result.found)
        tally.documents += part.last
        tally.sentences += len(result.found) + part.passed_over
        tally.tokens += result.tokens
        if part.last and tally.reasons:
            tally.skipped_or_cut += 1
            more = [f"and {tally.more_reasons} more"] if tally.more_reasons else []
            reasons, tally.reasons, tally.more_reasons = " | ".join(tally.reasons + more), [], 0
        text = part.content.text if isinstance(part.content, Content) else None
        return Done(document, result.found, number, before is None, part.last, reasons, text)

    def _note_reason(self, reason: str) -> None:
        if len(self.tally.reasons) < _MOST_REASONS:
            self.tally.reasons.append(reason)
        else:
            self.tally.more_reasons += 1


def is_stream(output: PathLike | None) -> bool:
    return output is None or output == "-" or is_device(output)


@contextmanager
def running(
    corpus: Corpus,
    work: Work,
    output: PathLike | None,
    *,
    resume: bool = False,
    columns: Columns | None = None,
    mirrored_as: str | None = None,
    finish: Finish | None = None,
) -> Iterator[Run]:
    """A run whose output appears if the block succeeds.

    With `columns` that is a table of rows with these results. With `mirrored_as`, an extension, it
    is a folder with a file for each input file. With `finish`, the block writes JSON Lines for it.
    """
    finish = finish if columns is None else as_table(corpus, columns)
    with ExitStack() as stack:
        destination: Destination
        if output is None or is_stream(output):
            if resume:
                raise UsageError("--resume continues an output file or folder; name it with -o")
            output = None if output == "/dev/stdout" else output
            destination = stack.enter_context(_streaming(output, finish))
        else:
            if mirrored_as:
                targets = folder_targets(output, corpus.names, corpus.sources, mirrored_as)
            else:
                targets = file_targets(output)
                corpus.sources = outside_work(corpus.sources, targets)
            models = corpus.engine.folders if corpus.engine else []
            option_files = [*corpus.option_files, *work.files()]
            read = [*option_files, *files_of_models(models)]
            for target in [targets.report] if mirrored_as else [output, targets.report]:
                refuse_overwriting(target, [*corpus.files, *read])
            known_as = identity(corpus, option_files, [work, columns, mirrored_as])
            destination = stack.enter_context(
                resumable(
                    targets._replace(finish=finish),
                    known_as,
                    resume=resume,
                    skipping=corpus.skipping,
                )
            )
        if corpus.engine:
            stack.enter_context(rare_collections())
        run = Run(corpus, work, destination)
        stack.callback(run.parts.close)
        yield run
    if run.tally.skipped:
        listed = f", listed in {destination.report}" if destination.report else ""
        log.warning("skipped %s%s", counted(run.tally.skipped, "bad record"), listed)


@contextmanager
def _streaming(device: PathLike | None, finish: Finish | None) -> Iterator[Stream]:
    if finish is None:
        with open_output(device) as stream:
            yield Stream(stream)
        return
    with tempfile.TemporaryFile("w+", encoding="ascii") as rows:
        yield Stream(rows)
        rows.seek(0)
        finish(rows, device, None)
