"""Where a run's output goes: straight to a stream, or to files that a killed run can continue."""

from __future__ import annotations

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import msgspec

from treewright.corpus.jobs import Position
from treewright.corpus.sentence_rows import write_sentence_rows
from treewright.corpus.targets import Targets
from treewright.errors import InputError, TreewrightError
from treewright.files import (
    UNENCODABLE,
    PathLike,
    compressing,
    inherit_permissions,
    not_replaced,
    sync,
)
from treewright.progress import log
from treewright.runtime.store.checksums import Versioned, format_of

CHECKPOINT_SECONDS = 1.0
_WORTH_KEEPING_SECONDS = 60
_FORMAT = 1
_OWN_FILE = re.compile(r"lock|state\.json|\w+\.partial|\..*")


class Tally(msgspec.Struct, kw_only=True):
    """All that a run must remember at the end of a job."""

    position: Position = Position()
    documents: int = 0
    sentences: int = 0
    words: int = 0
    skipped: int = 0
    numbered: int = 0
    """The last tree's number, in a format that numbers them."""
    seconds: float = 0.0
    open_sentences: int | None = None
    """How many sentences of a half-written document are out."""
    doubtful: list[tuple[float, str]] = []
    """The least confident sentences so far."""


def encoded(text: str) -> bytes:
    return text.encode(errors=UNENCODABLE)


class Stream:
    """Output that cannot be taken back, and so cannot be resumed."""

    report: Path | None = None
    complete = False

    def __init__(self, stream: TextIO) -> None:
        self.tally = Tally()
        self._stream = stream

    def write(self, file: int, text: str) -> None:
        self._stream.write(encoded(text).decode())

    def note_skipped(self, message: str) -> None:
        """The warning on standard error is the report."""

    def checkpoint(self) -> None:
        self._stream.flush()


class _State(Versioned):
    identity: dict[str, str]
    tally: Tally
    part: int = 0
    """The output file that is being written, which has `part_size` good bytes."""
    part_size: int = 0
    report_size: int = 0
    complete: bool = False
    """Only moving the files into place remains."""


class Resumable:
    """Output that grows in a work folder, and takes its real names only when it is all there."""

    def __init__(self, targets: Targets, identity: dict[str, str]) -> None:
        self.report = targets.report
        self._files, self._work, self._packed_as = targets.files, targets.work, targets.packed_as
        self._as_workbook = targets.as_workbook
        self._state_file = targets.work / "state.json"
        self._report_part = targets.work / "skipped.partial"
        self._state = _State(_FORMAT, identity, Tally())
        self._unsynced: set[Path] = set()
        self._saved_at = -float("inf")

    @property
    def tally(self) -> Tally:
        return self._state.tally

    @property
    def complete(self) -> bool:
        return self._state.complete

    def _part(self, index: int) -> Path:
        return self._work / f"{index}.partial"

    def start_afresh(self) -> None:
        try:
            earlier = self._read_state().tally.seconds if self._state_file.exists() else 0
        except InputError:
            earlier = 0
        if earlier > _WORTH_KEEPING_SECONDS:
            cause = f"holds {earlier / 60:,.0f} minutes of an unfinished run"
            raise InputError.at(self._work, None, f"{cause}; add --resume, or delete this folder")
        self._state_file.unlink(missing_ok=True)
        for part in self._work.glob("*.partial"):
            part.unlink()

    def resume(self, *, skipping: bool) -> None:
        if not self._state_file.exists():
            log.info("no part of this output is written yet, so parsing starts from the beginning")
            self.start_afresh()
            return
        state = self._read_state()
        changed = [
            k for k, digest in self._state.identity.items() if state.identity.get(k) != digest
        ]
        if state.tally.skipped and not skipping:
            changed.append("--on-error")
        if changed:
            raise self._refusal(f"{' and '.join(changed)} changed since this run began")
        self._state = state
        if state.complete:
            return
        self._cut_back(self._part(state.part), state.part_size)
        self._cut_back(self._report_part, state.report_size)
        for index in range(state.part + 1, len(self._files)):
            self._part(index).unlink(missing_ok=True)
        if not all(self._part(index).exists() for index in range(state.part)):
            raise self._refusal("some of its files are gone")
        log.info("resuming after %s words", f"{state.tally.words:,}")

    def _refusal(self, cause: str) -> InputError:
        remedy = "undo that, or delete this folder to start again"
        return InputError.at(self._work, None, f"cannot resume, as {cause}; {remedy}")

    def _read_state(self) -> _State:
        content = self._state_file.read_bytes()
        try:
            if format_of(content) != _FORMAT:
                raise self._refusal("the release of treewright changed since this run began")
            return msgspec.json.decode(content, type=_State)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise self._refusal(f"{self._state_file.name} was damaged") from error

    def _cut_back(self, path: Path, size: int) -> None:
        with path.open("ab") as stream:
            if stream.tell() < size:
                raise self._refusal(f"{path.name} was cut short")
            stream.truncate(size)

    def write(self, file: int, text: str) -> None:
        """Add to the output of input file number `file`."""
        state = self._state
        while state.part < min(file, len(self._files) - 1):
            self._append(self._part(state.part), b"")  # An empty input is mirrored too.
            state.part += 1
        packed_as = "" if self._as_workbook else self._packed_as
        state.part_size = self._append(self._part(state.part), encoded(text), packed_as)

    def note_skipped(self, message: str) -> None:
        self._state.report_size = self._append(self._report_part, encoded(f"{message}\n"))

    def _append(self, path: Path, content: bytes, packed_as: PathLike = "") -> int:
        self._unsynced.add(path)
        with self._writing(), path.open("ab") as stream:
            with compressing(stream, packed_as) as packed:
                packed.write(content)
            return stream.tell()

    def checkpoint(self) -> None:
        if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            self._save()

    def _save(self) -> None:
        """The state reaches the disk after all that it vouches for, in case the power fails."""
        scratch = self._work / "state.partial"
        with self._writing():
            scratch.write_bytes(msgspec.json.encode(self._state))
            for path in [*self._unsynced, scratch]:
                sync(path)
            scratch.replace(self._state_file)
        self._unsynced.clear()
        self._saved_at = time.monotonic()

    def publish(self) -> None:
        if not self._state.complete:
            if self._files:
                self.write(len(self._files) - 1, "")
            self._state.complete = True
            self._save()
        moves = [(self._part(index), file) for index, file in enumerate(self._files)]
        with self._writing():
            if self._as_workbook:
                workbook = self._work / "workbook.partial"
                write_sentence_rows(self._part(0), workbook, self._packed_as)
                sync(workbook)
                moves = [(workbook, self._files[0])]
            if self.tally.skipped:
                moves.insert(0, (self._report_part, self.report))
            else:
                self.report.unlink(missing_ok=True)  # It would describe an earlier run.
            for part, file in moves:
                if part.exists():
                    file.parent.mkdir(parents=True, exist_ok=True)
                    inherit_permissions(part, file)
                    try:
                        part.replace(file)
                    except OSError as error:
                        remedy = "run the same command with --resume"
                        raise not_replaced(file, error, part, remedy) from error
            for folder in {file.parent for _, file in moves}:
                sync(folder)
            self._state_file.unlink()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except TreewrightError:
            raise
        except OSError as error:
            raise TreewrightError(
                f"{self._work}: cannot write the output ({error.strerror}); "
                "mend that, then run the same command with --resume"
            ) from error


@contextmanager
def resumable(
    targets: Targets, identity: dict[str, str], *, resume: bool, skipping: bool
) -> Iterator[Resumable]:
    """Hold the work folder while the block writes, and publish its files if the block succeeds."""
    import filelock

    work = targets.work
    work.mkdir(parents=True, exist_ok=True)
    if not all(_OWN_FILE.fullmatch(file.name) for file in work.iterdir()):
        raise InputError.at(work, None, "holds other files; move them, or choose another output")
    with suppress(OSError):  # What is written here may be going to replace a private file.
        work.chmod(work.stat().st_mode & ~0o077)
    lock = filelock.FileLock(work / "lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        cause = "another run is writing here; wait for it, or choose another output"
        raise InputError.at(work, None, cause) from None
    destination = Resumable(targets, identity)
    try:
        if resume:
            destination.resume(skipping=skipping)
        else:
            destination.start_afresh()
        yield destination
        destination.publish()
    except KeyboardInterrupt:
        log.warning("the output is unfinished; the same command with --resume continues it")
        raise
    finally:
        lock.release()
        if not (work / "state.json").exists():
            shutil.rmtree(work, ignore_errors=True)
