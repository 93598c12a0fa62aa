"""`export()`: a copy of a model that needs no network, no home folder and no writable disk."""

from __future__ import annotations

import shutil
from contextlib import ExitStack
from pathlib import Path

from treewright.files import PathLike, inherit_permissions, scratch_beside, sync
from treewright.parsers.annotation.storage import ANNOTATION, read_annotation
from treewright.progress import log
from treewright.runtime.store.encoders import bundle_encoder, bundled, encoder_files
from treewright.runtime.store.manifest import (
    CARD,
    WEIGHTS,
    read_manifest,
    read_weights,
    require_empty,
    write_manifest,
)
from treewright.runtime.store.shipped import model_folder


def export(model: PathLike = "en", *, out: PathLike) -> None:
    """Write a model, with its encoder inside, into the new folder `out`."""
    source, target = model_folder(model), Path(out).resolve()
    read_manifest(source)
    require_empty(Path(out))
    with scratch_beside(target) as scratch, ExitStack() as stack:
        scratch.mkdir(0o700)  # The target may be a private folder.
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        staged = scratch / "model"
        for member in ["", *read_manifest(source).members]:
            _copy(source / member, staged / member)
        for path in [*staged.rglob("*"), staged]:
            sync(path)
        if target.exists():
            inherit_permissions(staged, target)
            target.rmdir()
        staged.rename(target)
    sync(target.parent)
    log.info("Saved %s", out)


def _copy(source: Path, target: Path) -> None:
    manifest = read_manifest(source)
    if manifest.checksum:
        read_weights(source)  # Damage is better found here than where the copy is used.
    if (source / ANNOTATION).exists():
        read_annotation(source)
    target.mkdir()
    for name in (WEIGHTS, ANNOTATION, CARD):
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name)
    for encoder in manifest.encoders:
        bundle_encoder(bundled(encoder), encoder_files(encoder, source), target)
    manifest.encoders = [bundled(encoder) for encoder in manifest.encoders]
    write_manifest(target, manifest)
