"""Writing files so that a failure leaves what was there before, and loses nothing new."""

from __future__ import annotations

import bz2
import gzip
import hashlib
import io
import lzma
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, TextIO

from treewright.errors import InputError, OutputError, UsageError, require_several

PathLike = str | os.PathLike[str]

LOCK = ".lock"
"""What `sole_writer` puts in a folder."""

UNENCODABLE = "backslashreplace"
"""Half a surrogate pair can arrive in JSON, and leaves as the same escape."""

COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda stream: gzip.GzipFile("", "wb", 6, stream, mtime=0),
    ".bz2": lambda stream: bz2.BZ2File(stream, "wb"),
    ".xz": lambda stream: lzma.LZMAFile(stream, "wb"),  # noqa: SIM115
}
"""Each allows members to be joined, so a file can be added to, and cut back to any addition."""


def listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    """One path or several, as a list."""
    if isinstance(paths, str | os.PathLike):
        return [paths]
    require_several(paths, "a file's name is needed, or several", "give a string or a Path")
    names = list(paths)
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"{name!r:.40} is not the name of a file; give strings or Paths")
    return names


def fingerprint(*parts: object) -> str:
    """Tells whether anything has changed: bytes, or whatever has a stable repr.

    Runs have these stored, so the same parts must always give the same one.
    """
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else repr(part).encode(errors="replace"))
        hasher.update(b"\0")
    return hasher.hexdigest()[:32]


def fingerprint_files(paths: Iterable[Path]) -> str:
    """Of their contents, whatever their names and dates."""
    parts = []
    for path in paths:
        with path.open("rb") as stream:
            parts.append(hashlib.file_digest(stream, "sha256").digest())
    return fingerprint(*parts)


@contextmanager
def _locked(path: Path) -> Iterator[bool | None]:
    """Yield whether the lock was free, or None on a disk that has no locks.

    A killed process frees its own, though the file stays.
    """
    import filelock

    lock = filelock.FileLock(path, timeout=0)
    is_free: bool | None = True
    try:
        lock.acquire()
    except (filelock.Timeout, NotImplementedError) as error:
        is_free = False if isinstance(error, filelock.Timeout) else None
    try:
        yield is_free
    finally:
        if is_free is not False:
            # Unix must delete it while it is held; Windows cannot, and does so on release.
            with suppress(OSError):
                path.unlink()
            lock.release()


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder for the block. One made for nothing is removed again."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _locked(folder / LOCK) as is_free:
            if is_free is False:
                raise UsageError(
                    f"another run is writing to {folder}; wait for it, or choose another output"
                )
            yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def compressing(stream: IO[bytes], name: PathLike) -> AbstractContextManager[IO[bytes]]:
    """A stream that compresses into `stream` as `name` asks, and leaves it open."""
    return COMPRESSORS.get(Path(name).suffix.lower(), nullcontext)(stream)


def sync(path: Path) -> None:
    """Wait until a file's content, or the names in a folder, are on the disk."""
    # Windows syncs only what is open for writing. It and some network disks sync no folders.
    with suppress(OSError) if path.is_dir() else nullcontext():
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def inherit_permissions(new: Path, old: Path) -> None:
    """Give `new` the owner, mode and access lists of `old`, as far as the system lets us."""
    if not old.exists():
        return
    own, status = new.stat(), old.stat()
    if hasattr(os, "chown"):
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(OSError):
        shutil.copystat(old, new)
    with suppress(OSError):
        os.utime(new, ns=(own.st_atime_ns, own.st_mtime_ns))


def not_replaced(target: PathLike, error: OSError, kept: Path, remedy: str) -> OutputError:
    return OutputError(
        f"{os.fspath(target)}: cannot be replaced ({error.strerror or error}), so the result is "
        f"kept as {kept}; close any program that has the file open, then {remedy}"
    )


def output_file(name: PathLike) -> Path:
    """The file that writing to `name` replaces, behind any link."""
    if Path(name).is_dir() or os.fspath(name).endswith(("/", os.sep)):
        raise InputError.at(name, None, "is a folder; name a file to write")
    return Path(name).resolve()


def _mark() -> str:
    return uuid.uuid4().hex[:8]


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """Yield a hidden, unused name for a file or folder that is to become `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    stem = f".{target.name[:50]}"
    with _locked(target.with_name(f"{stem}.lock.partial")) as is_ours:
        # With the lock it is always the same name, which clears what a killed run left.
        scratch = target.with_name(f"{stem}.partial" if is_ours else f"{stem}.{_mark()}.partial")
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.unlink(missing_ok=True)
        yield scratch


@contextmanager
def replacing(path: PathLike, *, keep: bool = True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds.

    If only that last step fails, the result is kept beside `path`, unless `keep` is false.
    """
    target = output_file(path)
    with scratch_beside(target) as scratch:
        try:
            yield scratch
            sync(scratch)
            inherit_permissions(scratch, target)
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise
        try:
            scratch.replace(target)
        except OSError as error:
            if not keep:
                scratch.unlink(missing_ok=True)
                raise
            # To a name that is not hidden, and that opens as the target would.
            with suppress(OSError):
                scratch = scratch.rename(target.with_name(f"new-{_mark()}-{target.name}"))
            raise not_replaced(path, error, scratch, "rename the result") from error
    sync(target.parent)


def refuse_overwriting(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise if `output` is one of `inputs`, under any name, or a file in an input folder."""
    target = Path(output)
    if not target.is_file():
        return
    for source in map(Path, files_behind(inputs)):
        inside = source.is_dir() and target.resolve().is_relative_to(source.resolve())
        if inside or (source.exists() and source.samefile(target)):
            raise InputError.at(output, None, "is also an input; choose another output name")


def files_behind(sources: Iterable[PathLike]) -> list[str]:
    """The local files that these sources read, also through `file://` or a shell's `<`."""
    names = (os.fspath(source) for source in sources)
    return ["/dev/stdin" if name == "-" else name.rpartition("file://")[2] for name in names]


def is_device(output: PathLike) -> bool:
    """Whether it is a pipe or something like /dev/stdout, which no finished file can replace."""
    path = Path(output)
    return path.as_posix().startswith(("/dev/std", "/dev/fd/")) or (
        path.exists() and not (path.is_file() or path.is_dir())
    )


@contextmanager
def open_output(
    path: PathLike | None, inputs: Iterable[PathLike] = (), *, encoding: str = "utf-8"
) -> Iterator[TextIO]:
    """Standard output for None or "-"; otherwise a file that appears only when complete.

    It is compressed if its name says so.
    """
    if path is None or path == "-":
        with _standard_output() as stream:
            yield stream
    else:
        with (
            open_binary_output(path, inputs) as binary,
            io.TextIOWrapper(binary, encoding, UNENCODABLE, newline="") as stream,
        ):
            yield stream


@contextmanager
def open_binary_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        if is_device(path):
            raw = stack.enter_context(Path(path).open("ab"))
        else:
            refuse_overwriting(path, inputs)
            scratch = stack.enter_context(replacing(path))
            # What replaces a private file is private from its first byte.
            scratch.touch(Path(path).stat().st_mode | 0o600 if Path(path).exists() else 0o666)
            raw = stack.enter_context(scratch.open("wb"))
        yield stack.enter_context(compressing(raw, path))


@contextmanager
def _standard_output() -> Iterator[TextIO]:
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper):
        yield stream
        return
    before = stream.errors
    stream.reconfigure(errors=UNENCODABLE)
    try:
        yield stream
    finally:
        stream.reconfigure(errors=before)
