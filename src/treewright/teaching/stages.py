"""Runs that consist of other runs, each in a subfolder and each resumable."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from treewright.errors import UsageError
from treewright.files import open_output, replacing
from treewright.parsers.export import copy_model
from treewright.runtime.store.manifest import read_manifest
from treewright.training.examples import ParsedTrees
from treewright.training.reports import write_card
from treewright.training.run_folder import RunFolder

PARSED = "parsed"
"""The stage that parses raw text. It holds that text, so it goes before the run ends."""
SILVER = "silver.mrg"


@contextmanager
def staged(out: Path, identity: Mapping[str, Any], *, resume: bool) -> Iterator[None]:
    """Claim a folder for the block. A failure before any work is saved leaves it empty."""
    run = RunFolder(out, resume=resume)
    with run.claim(identity):
        try:
            yield
        except BaseException:
            if not run.files():
                run.clear()
            raise
        run.finish()


def beside(run: RunFolder, name: str) -> Path:
    """For a file with the raw text's words. It is no part of the model, which may be shared."""
    if run.is_older:
        return run.path / name
    folder = Path(os.path.abspath(run.path))  # noqa: PTH100 (a link's own name, not its target's)
    path = folder.with_name(f"{folder.name}.{name}")
    if run.is_new and path.exists():
        raise UsageError(f"{path} would be overwritten; move or delete it, or choose another --out")
    return path


def kept_trees(path: Path) -> ParsedTrees:
    """The silver trees of a run that resumes."""
    return ParsedTrees(path, path.read_bytes().decode().split("\n")[:-1])


def keep_trees(path: Path, lines: list[str]) -> ParsedTrees:
    with open_output(path) as stream:
        stream.writelines(f"{line}\n" for line in lines)
    return ParsedTrees(path, lines)


def publish(stage: Path, out: Path) -> None:
    """Make `out` a copy of the model in `stage`."""
    copy_model(stage, out)
    write_card(out, "F1")
    share_encoder(stage, out)


def share_encoder(model: Path, other: Path) -> None:
    """If both models hold a copy of one encoder, let the copies share their disk space."""
    for source in read_manifest(model).encoders:
        for file in (model / source.folder).glob("*.safetensors") if source.folder else ():
            twin = other / source.folder / file.name
            # Some file systems have no hard links; the copy then stays.
            with suppress(OSError):
                if not file.samefile(twin) and filecmp.cmp(file, twin, shallow=False):
                    with replacing(twin, keep=False) as scratch:
                        scratch.hardlink_to(file)
