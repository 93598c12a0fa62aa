"""A model folder: a versioned JSON manifest and safetensors weights, and never a program."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypedDict, TypeVar

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from treewright.errors import ModelError, UsageError
from treewright.files import LOCK, replacing
from treewright.runtime.store.checksums import checksum, format_of
from treewright.runtime.store.int8 import unpacked
from treewright.runtime.store.older_manifests import derive_conventions, has_conventions
from treewright.trees import ROOT
from treewright.trees.conventions import Conventions

FORMAT = 4
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
CARD = "README.md"
STAGES = "stages"
"""The subfolder for what training made, but the final model does not need."""
RESERVED_LABELS = (ROOT, "")
"""The labels of the root and of a hidden phrase, with which every inventory starts."""

Weights = dict[str, np.ndarray]
S = TypeVar("S")
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"


class EncoderSource(msgspec.Struct, frozen=True, kw_only=True):
    """A pretrained model: a hub repository at a commit, or a copy inside the model folder."""

    name: Annotated[str, msgspec.Meta(pattern=rf"\A{_NAME}(/{_NAME})?\Z")]
    revision: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]*\Z")] = ""
    folder: Annotated[str, msgspec.Meta(pattern=rf"\A({_NAME})?\Z")] = ""
    """The subfolder that holds the copy, if there is one."""
    checksum: str = ""
    """Of its safetensors files. Empty if there is none to check."""


class Fitted(TypedDict, total=False):
    """What a model learned from its data, beside its weights. Each kind has some of these."""

    # Any parser on the word network.
    encoder_width: int
    vector_size: int
    charlm: list[int]
    """The character model's sizes: of its alphabet, its embeddings and its states."""
    # Transition parsers.
    limit: int
    """How many phrases may pile up without a shift."""
    tag_places: dict[str, dict[str, int]]
    """From format 4: how often each tag stood in each place, such as first in a VP."""
    calibration: dict[str, object] | None
    """It has a version of its own, and is read only if that is the present one."""
    # Transition, chart and distance parsers.
    chains: list[list[str]]
    """The unary chains of the training trees. Transition parsers have them from format 4."""
    # Classifiers.
    trees: str
    """Where their trees come from."""
    # Induced parsers.
    method: str
    layers: list[int]
    heads: list[list[tuple[int, int]]]


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    kind: str
    config: dict[str, object] = {}
    """The network's settings. Their class depends on the kind, so read them with `settings`."""
    vocabularies: dict[str, list[str]] = {}
    fitted: Fitted = {}
    conventions: Conventions = Conventions()
    encoders: list[EncoderSource] = []
    members: list[Annotated[str, msgspec.Meta(pattern=rf"\A{_NAME}\Z")]] = []
    """For an ensemble, the subfolders that hold its models."""
    recipe: dict[str, Any] = {}
    """The settings that only training used."""
    data: list[str] = []
    credits: str = ""
    dev_score: float | None = None
    dev_token_f1: float | None = None
    """From the dev sentences rejoined as raw text."""
    checksum: str = ""
    """Of the weights file. Empty if there is none to check."""

    def settings(self, kind: type[S], section: str | None = None) -> S:
        """`config`, or one section of it, checked against the class that the kind gives it."""
        return msgspec.convert(self.config if section is None else self.config[section], kind)

    def update_section(self, section: str, **values: object) -> None:
        self.config[section] = self.settings(dict[str, object], section) | values


def joined_credits(*credits: str) -> str:
    """Each credit once, though a model and the one that it started from share some."""
    return "; ".join(dict.fromkeys(part for own in credits for part in own.split("; ") if part))


def damaged(folder: Path, cause: object) -> ModelError:
    return ModelError(f"{folder}: the model is damaged ({cause}); copy or train it again")


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder}: not a model folder, as it has no {MANIFEST}; check the path")
    content = (folder / MANIFEST).read_bytes()
    try:
        version = format_of(content)
        if version > FORMAT:
            raise ModelError(
                f"{folder}: the model has the newer format {version}, and this release reads "
                f"up to {FORMAT}; upgrade treewright"
            )
        manifest = msgspec.json.decode(content, type=Manifest)
        if not has_conventions(content):
            # Only its members' manifests have an older ensemble's tags and settings.
            first = folder / manifest.members[0] / MANIFEST if manifest.members else None
            own = first.read_bytes() if first and first.is_file() else content
            manifest.conventions = derive_conventions(own)
        # Written again, it has the present fields, which an older release would misread.
        manifest.format = FORMAT
        return manifest
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST}: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with replacing(folder / MANIFEST) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")


def read_weights(folder: Path, *, widen: bool = True) -> Weights:
    """The folder's weights in order of name, widened to 32-bit floats or else as stored."""
    try:
        content = (folder / WEIGHTS).read_bytes()
        # The library's order is random, and an optimiser's state goes by the weights' order.
        stored = dict(sorted(safetensors.numpy.load(content).items()))
    except (OSError, KeyError, safetensors.SafetensorError) as error:
        raise damaged(folder, f"{WEIGHTS}: {error}") from error
    if read_manifest(folder).checksum not in ("", checksum([content])):
        raise damaged(folder, f"{WEIGHTS} does not match the checksum in {MANIFEST}")
    return unpacked(stored) if widen else stored


def write_model(folder: Path, manifest: Manifest, weights: Mapping[str, np.ndarray]) -> None:
    """Write weights as given, then the manifest, whose checksum is brought up to date."""
    content = safetensors.numpy.save({name: np.ascontiguousarray(x) for name, x in weights.items()})
    with replacing(folder / WEIGHTS) as scratch:
        scratch.write_bytes(content)
        if (folder / MANIFEST).is_file():
            # A kill between the two files must not leave new weights with the old checksum.
            write_manifest(folder, msgspec.structs.replace(manifest, checksum=""))
    manifest.checksum = checksum([content])
    write_manifest(folder, manifest)


def require_empty(folder: Path) -> None:
    """Refuse to write a model among files that are already there."""
    if folder.exists() and (not folder.is_dir() or any(p.name != LOCK for p in folder.iterdir())):
        raise UsageError(f"{folder} already holds something else; choose a new or empty folder")
