"""Runs that consist of other runs, each in a subfolder and each resumable."""

from __future__ import annotations

import filecmp
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from treewright.files import PathLike, replacing
from treewright.parsers.annotation.storage import ANNOTATION
from treewright.runtime.store.manifest import MANIFEST, WEIGHTS, read_manifest
from treewright.training.reports import write_card
from treewright.training.run_folder import RunFolder

STAGES = "stages"
"""The subfolder for everything that the final model does not need."""
SILVER = "silver.mrg"


@contextmanager
def staged(out: PathLike, identity: Mapping[str, Any], *, resume: bool) -> Iterator[Path]:
    """Claim a folder for the block. A failure before any work is saved leaves it empty."""
    run = RunFolder(out, resume=resume)
    with run.claim(identity):
        try:
            yield run.path
        except BaseException:
            if not run.files():
                run.clear()
            raise
        run.finish()


def copy_file(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)


def publish(stage: Path, out: Path) -> None:
    """Make `out` a copy of the model in `stage`. The manifest, which makes it one, goes last."""
    encoders = [source.folder for source in read_manifest(stage).encoders if source.folder]
    copies = [f"{folder}/{file.name}" for folder in encoders for file in (stage / folder).iterdir()]
    copies += [ANNOTATION] if (stage / ANNOTATION).is_file() else []
    for name in (*copies, WEIGHTS, MANIFEST):
        copy_file(stage / name, out / name)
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
