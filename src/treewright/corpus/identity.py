"""What a run's output depends on, so that a run is never resumed on something else."""

from __future__ import annotations

import glob
import hashlib
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from treewright.formats.sources import STDIN, is_url

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine


class Stamp(NamedTuple):
    """A pipe has neither size nor version."""

    size: int | None = None
    version: object = None


def stamp(source: str) -> Stamp:
    try:
        if is_url(source):
            import fsspec

            system, path = fsspec.core.url_to_fs(source)
            return Stamp(system.size(path), system.ukey(path))
        if source != STDIN and stat.S_ISREG((status := Path(source).stat()).st_mode):
            return Stamp(status.st_size, status.st_mtime_ns)
    except OSError:
        pass  # Reading it will say what is wrong.
    return Stamp()


def model_files(folder: Path) -> dict[str, Path]:
    """The files that a model is loaded from, by their names inside its folder."""
    # Unlike pathlib's, this glob follows links and leaves out hidden files.
    names = sorted(map(Path, glob.glob("**", root_dir=folder, recursive=True)))  # noqa: PTH207
    return {
        name.as_posix(): folder / name
        for name in names
        if name.suffix in (".json", ".safetensors", ".txt", ".model", ".codes")
        and (folder / name).is_file()
    }


def identity(engine: Engine, inputs: Iterable[object], options: Sequence[object]) -> dict[str, str]:
    """A digest of each thing, under the name by which a refusal calls it."""
    from importlib.metadata import version

    model: list[object] = [type(engine).__name__, engine.runtime.precision, engine.runtime.device]
    for folder in engine.folders:
        for name, path in model_files(folder).items():
            with path.open("rb") as stream:
                model += [name, hashlib.file_digest(stream, "sha256").digest()]
    return {
        "the input": _digest(inputs),
        "the model": _digest(model),
        "the options": _digest(options),
        "the release of treewright": version("treewright"),
    }


def _digest(items: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(f"{item!a}\n".encode())
    return digest.hexdigest()
