"""What a run's output depends on, so that a run is never resumed on something else."""

from __future__ import annotations

import glob
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from treewright.corpus.inputs import Corpus
from treewright.files import PathLike, fingerprint, fingerprint_files
from treewright.formats.sources import STDIN, is_url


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
    # Imported here, so that a search of stored trees does not load NumPy.
    from treewright.runtime.store.manifest import STAGES

    # Unlike pathlib's, this glob follows links and leaves out hidden files.
    names = sorted(map(Path, glob.glob("**", root_dir=folder, recursive=True)))  # noqa: PTH207
    return {
        name.as_posix(): folder / name
        for name in names
        if name.suffix in (".json", ".safetensors", ".txt", ".model", ".codes")
        and name.parts[0] != STAGES
        and (folder / name).is_file()
    }


def files_of_models(folders: Sequence[Path]) -> list[Path]:
    """What no output may replace."""
    return [file for folder in folders for file in model_files(folder).values()]


def identity(
    corpus: Corpus, option_files: Sequence[PathLike], options: Sequence[object]
) -> dict[str, str]:
    """A fingerprint of each thing, under the name by which a refusal calls it."""
    from importlib.metadata import version

    model: list[object] = []
    if engine := corpus.engine:
        model = [type(engine).__name__, engine.runtime.precision, engine.runtime.device]
        for files in map(model_files, engine.folders):
            model += [list(files), fingerprint_files(files.values())]
    read = fingerprint_files(path for path in map(Path, option_files) if path.is_file())
    reading = corpus.options.input, corpus.scheme, corpus.keep_crossings
    return {
        "the input": fingerprint(corpus.text, *((file, stamp(file)) for file in corpus.files)),
        "the model": fingerprint(*model),
        "the options": fingerprint(*reading, read, *options),
        "the release of treewright": version("treewright"),
    }
