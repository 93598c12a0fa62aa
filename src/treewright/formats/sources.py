"""Finding input files, and the one place where their bytes become text."""

from __future__ import annotations

import bz2
import functools
import glob
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from treewright import limits
from treewright.errors import InputError, UsageError
from treewright.files import PathLike, listed
from treewright.progress import log

Paths = PathLike | Iterable[PathLike]

_OnOpen = Callable[[IO[bytes]], object]

STDIN = "-"

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_NOT_TEXT = (
    "holds a NUL character, so it is not plain text; save it as UTF-8 text, "
    "or give --encoding utf-16 if it is that"
)

# What systems and tools leave in folders, and nobody means as input.
_LITTER = re.compile(
    r"\.DS_Store|\._.*|__MACOSX|Thumbs\.db|desktop\.ini|\.git.*|\.hg|\.svn|\.ipynb_checkpoints"
    r"|\..*\.partial"
)


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        entry
        for entry in archive.infolist()
        if not entry.is_dir() and not any(map(_LITTER.fullmatch, entry.filename.split("/")))
    ]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise zipfile.BadZipFile("only a zip of one file, without a password, can be read")
    return members[0]


def _open_only_member(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    return archive.open(_only_member(archive))


_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".lzma": lzma.open,
    ".zip": _open_only_member,
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


def is_url(source: str) -> bool:
    return "://" in source


def display_name(source: PathLike) -> str:
    return "standard input" if source == STDIN else os.fspath(source)


def _suffix(name: str) -> str:
    return Path(name).suffix.lower()


def uncompressed_name(source: PathLike) -> str:
    """The name without its `.gz` or the like."""
    name = os.fspath(source)
    return name[: -len(_suffix(name))] if _suffix(name) in _DECOMPRESSORS else name


def extension(source: PathLike) -> str:
    """The lower-case extension under any compression: ".csv" for "Notes.CSV.gz"."""
    named = _suffix(uncompressed_name(source))
    if _suffix(os.fspath(source)) == ".zip" and Path(source).is_file():
        # Windows zips notes.csv as notes.zip. If the zip is unfit, reading it will say why.
        with suppress(OSError, *_DAMAGE), zipfile.ZipFile(source) as archive:
            return _suffix(_only_member(archive).filename) or named
    return named


def expand(paths: Paths) -> list[str]:
    """The files that these files, folders, globs and URLs name. "-" is standard input.

    A folder gives every file below it, also through links, sorted by name. Hidden files are left
    out with a warning.
    """
    found: list[str] = []
    for path in listed(paths):
        name = os.fspath(path)
        files = [name] if name == STDIN else _remote(name) if is_url(name) else _local(name)
        found.extend(files)
    return found


def _missing(name: str) -> InputError:
    shown = name if len(name) <= 200 else f"{name[:200]}..."
    return InputError.at(shown.replace("\n", " "), None, "no such file or folder; check the name")


def _local(name: str) -> list[str]:
    # pathlib takes "" for ".", and cannot match a pattern that is absolute.
    exists = os.path.exists(name)  # noqa: PTH110
    matches = [name] if exists else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    if not matches:
        raise _missing(name)
    files: list[str] = []
    for match in matches:
        files.extend(_files_below(match) if Path(match).is_dir() else [match])
    return files if exists else _once_each(files)


def _once_each(files: list[str]) -> list[str]:
    """`**` names a file, each folder above it too, and the same again through linked folders."""
    resolve = functools.cache(Path.resolve)
    first: dict[Path, str] = {}
    for file in files:
        first.setdefault(resolve(Path(file).parent) / Path(file).name, file)
    return list(first.values())


def _files_below(folder: str) -> list[str]:
    def refuse(error: OSError) -> None:
        raise InputError.at(error.filename, None, f"{error.strerror}; check its permissions")

    files: list[Path] = []
    hidden: list[str] = []
    above, seen = Path(folder).resolve().parents, set()
    # Links wait their turn, so a folder with several names is read under its own if it can be.
    tops = [Path(folder)]
    for top in tops:
        if top.resolve() in above:
            log.warning("left out %s, a link to a folder that holds %s itself", top, folder)
            continue
        for parent, folders, names in os.walk(top, onerror=refuse):
            if (real := Path(parent).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = _visible(parent, folders, hidden)
            tops.extend(path for name in folders if (path := Path(parent, name)).is_symlink())
            files.extend(Path(parent, name) for name in _visible(parent, names, hidden))
    _warn_of_hidden(hidden)
    return [str(file) for file in sorted(files, key=lambda file: file.parts)]


def _visible(parent: str, names: Iterable[str], hidden: list[str]) -> list[str]:
    """The names that are input. Those that might have been meant as input join `hidden`."""
    meant = sorted(name for name in names if not _LITTER.fullmatch(name))
    hidden.extend(f"{parent.rstrip('/')}/{name}" for name in meant if name.startswith("."))
    return [name for name in meant if not name.startswith(".")]


def _warn_of_hidden(hidden: list[str]) -> None:
    if hidden:
        more = f" and {len(hidden) - 1:,} more" if len(hidden) > 1 else ""
        log.warning("left out the hidden %s%s; name what should be read", hidden[0], more)


def _file_system(url: str) -> tuple[Any, str]:
    import fsspec

    try:
        system, path = fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        is_http = isinstance(error, ImportError) and re.search(r"(^|::)https?://", url)
        cause = "it needs aiohttp; run: pip install aiohttp" if is_http else error
        raise InputError.at(url, None, f"this kind of address cannot be read: {cause}") from error
    return system, path


def _remote(url: str) -> list[str]:
    system, path = _file_system(url)
    if system.isfile(path):
        return [url]
    if "file" in listed(system.protocol):  # fsspec would not follow links.
        files = [Path(file).as_posix() for file in _local(path)]
    elif system.isdir(path):
        files, hidden = [], list[str]()
        for parent, folders, names in system.walk(path, on_error="raise"):
            folders[:] = _visible(parent, folders, hidden)
            files += [f"{parent}/{name}" for name in _visible(parent, names, hidden)]
        _warn_of_hidden(hidden)
    else:
        files = [file for file in system.glob(path) if system.isfile(file)]
        if not files:
            raise _missing(url)
    _, chained, archive = url.partition("::")
    ordered = sorted(files, key=lambda file: file.split("/"))
    return [f"{system.unstrip_protocol(file)}{chained}{archive}" for file in ordered]


@contextmanager
def _reading(source: PathLike, on_open: _OnOpen | None = None) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed according to its extension."""
    name = os.fspath(source)
    try:
        with ExitStack() as stack:
            if source == STDIN:
                stream: IO[bytes] = sys.stdin.buffer
            elif is_url(name):
                system, name = _file_system(name)
                stream = stack.enter_context(system.open(name, "rb"))
            else:
                stream = stack.enter_context(Path(name).open("rb"))
            if on_open:
                on_open(stream)
            if decompress := _DECOMPRESSORS.get(_suffix(name)):
                stream = stack.enter_context(decompress(stream))
            yield stream
    except FileNotFoundError as error:
        raise _missing(os.fspath(source)) from error
    except (OSError, *_DAMAGE) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"cannot be read ({cause}); check the file, or unpack it first"
        raise InputError.at(display_name(source), None, message) from error


def read_blocks(source: PathLike) -> Iterator[bytes]:
    """The bytes of a file whose format declares its own encoding."""
    with _reading(source) as stream:
        while block := stream.read(1 << 18):
            yield block


def read_lines(
    source: PathLike,
    encoding: str = "utf-8",
    *,
    on_bad_line: Callable[[InputError], object] | None = None,
    on_open: _OnOpen | None = None,
) -> Iterator[str]:
    """The lines of one file as Python reads them in text mode, without a byte-order mark.

    Each line but perhaps the last ends in "\\n". If `on_bad_line` is given, it gets the error for
    a line that is not text or is too long, and a blank line takes that line's place. `on_open`
    gets the stream before decompression, so that progress can be told from its position.
    """
    name = display_name(source)
    for number, (line, fault) in enumerate(_checked_lines(source, encoding, on_open), 1):
        if fault:
            if on_bad_line is None:
                raise InputError.at(name, number, fault)
            on_bad_line(InputError.at(name, number, fault))
            yield "\n"
        elif line := line.removeprefix("\ufeff") if number == 1 else line:
            yield line


def _checked_lines(
    source: PathLike, encoding: str, on_open: _OnOpen | None
) -> Iterator[tuple[str, str]]:
    """Each line, and what is wrong with it if anything."""
    most = limits.LINE_CHARACTERS
    undecodable = (
        f"does not decode as {encoding}; if it is text, save it as UTF-8, "
        "or name its encoding with --encoding (such as cp1252 or utf-16)"
    )
    with _reading(source, on_open) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding=encoding, errors="surrogateescape")
        except LookupError as error:
            message = f"unknown encoding {encoding!r}; try utf-8, cp1252 or utf-16"
            raise UsageError(message) from error
        try:
            while line := text.readline(most + 1):
                unfinished = len(line) > most and line[-1] != "\n"
                if not line.isascii() and _UNDECODED_BYTE.search(line):
                    yield line, undecodable
                elif "\0" in line:
                    yield line, _NOT_TEXT
                elif unfinished:
                    yield line, f"the line is over the limit of {most:,} characters; split it"
                else:
                    yield line, ""
                while unfinished:
                    unfinished = text.readline(most)[-1:] not in ("\n", "")
        except UnicodeError as error:  # UTF-16 and its kin cannot set a bad byte aside.
            raise InputError.at(display_name(source), None, undecodable) from error
        finally:
            if not stream.closed:
                text.detach()  # Leaves standard input open.
