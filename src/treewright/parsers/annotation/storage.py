"""annotation.safetensors: what adds function tags and traces to the trees of the model beside it.

It stands apart, so that it can be added or deleted without touching the parser's own files.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from treewright.errors import ModelError
from treewright.files import replacing
from treewright.runtime.store.checksums import checksum, file_checksum, format_of
from treewright.runtime.store.int8 import packed
from treewright.runtime.store.manifest import WEIGHTS, Weights, read_manifest
from treewright.runtime.store.settings import Count, Rate, Section, Size

FORMAT = 1
ANNOTATION = "annotation.safetensors"
_DESCRIPTION, _CHECKSUM = "description.json", "checksum"
"""Two arrays of bytes, among the weights."""


class AnnotationSizes(Section):
    word_size: Size = 32
    token_size: Size = 96
    lstm_size: Size = 112
    lstm_layers: Size = 1
    hidden_size: Size = 160
    pair_size: Size = 96
    dropout: Rate = 0.1


class Element(msgspec.Struct, kw_only=True):
    """What training saw of the antecedents of one empty element, such as `*T*`."""

    antecedents: list[Count] = []
    """Their symbols."""
    may_lack: bool = False
    may_share: bool = False
    """Whether two of these in one tree ever had the same antecedent."""


class Description(msgspec.Struct, kw_only=True):
    """The lists number the rows of the weights, so further training only adds to their ends."""

    format: int = FORMAT
    parser: str = ""
    """The checksum of the weights whose word vectors it reads."""
    sizes: AnnotationSizes = msgspec.field(default_factory=AnnotationSizes)
    words: list[str] = msgspec.field(default_factory=lambda: [""])
    symbols: list[tuple[str, bool]] = msgspec.field(default_factory=lambda: [("", False)])
    """A label, and whether it is a word's tag. The first word and symbol stand for any other."""
    functions: list[str] = msgspec.field(default_factory=lambda: [""])
    """What may follow a category, such as `-LOC-PRD`."""
    labels: list[tuple[Count, Count]] = []
    """Each symbol and function that training saw together."""
    empties: list[list[tuple[str, str | None, int]]] = []
    """Subtrees without words: each node's label, element and parent."""
    longest_run: Count = 0
    """The most empty subtrees that stood in one place."""
    elements: dict[str, Element] = {}
    data: list[str] = []
    dev_scores: dict[str, float] = {}


def annotated_folder(folder: Path) -> Path:
    """Where a model keeps its annotation. An ensemble's is that of its first member."""
    members = read_manifest(folder).members
    return folder / members[0] if members else folder


def parser_checksum(folder: Path) -> str:
    return read_manifest(folder).checksum or file_checksum(folder / WEIGHTS)


def unusable(folder: Path, cause: object) -> ModelError:
    return ModelError(
        f"{folder / ANNOTATION}: {cause}; copy the model again, or delete this file and run "
        "`treewright train-annotation`"
    )


def read_annotation(folder: Path) -> tuple[Description, Weights, str]:
    """The description, the weights as they are stored, and a checksum of both."""
    try:
        stored = safetensors.numpy.load((folder / ANNOTATION).read_bytes())
        recorded, content = stored.pop(_CHECKSUM).tobytes(), stored[_DESCRIPTION].tobytes()
        if (version := format_of(content)) > FORMAT:
            raise ModelError(
                f"{folder / ANNOTATION}: has the newer format {version}, and this release reads "
                f"up to {FORMAT}; upgrade treewright"
            )
        if recorded != _checksum(stored).encode():
            raise unusable(folder, "it is damaged, as it fails its checksum")
        description = msgspec.json.decode(content, type=Description)
    except (KeyError, UnicodeDecodeError, msgspec.DecodeError, safetensors.SafetensorError) as e:
        raise unusable(folder, f"it is damaged ({e})") from e
    if description.parser != parser_checksum(folder):
        raise unusable(folder, f"it was trained for another parser than the one in {WEIGHTS}")
    del stored[_DESCRIPTION]
    return description, stored, recorded.decode()


def write_annotation(
    folder: Path, description: Description, weights: Mapping[str, np.ndarray]
) -> None:
    stored = packed(weights)
    stored[_DESCRIPTION] = np.frombuffer(msgspec.json.encode(description), np.uint8)
    stored[_CHECKSUM] = np.frombuffer(_checksum(stored).encode(), np.uint8)
    with replacing(folder / ANNOTATION) as scratch:
        scratch.write_bytes(safetensors.numpy.save(stored))


def _checksum(stored: Weights) -> str:
    return checksum(stored[name].tobytes() for name in sorted(stored))
