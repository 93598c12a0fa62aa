"""The shipped models, and the way from a model's name to its folder."""

from __future__ import annotations

import os
import re
from pathlib import Path

import msgspec

from treewright.errors import ModelError
from treewright.files import PathLike
from treewright.runtime.store.encoders import download
from treewright.runtime.store.manifest import MANIFEST, read_manifest

SHIPPED = Path(__file__).parents[2] / "shipped"
_MODEL_FILES = ("*.json", "*.safetensors", "*.txt", "*.model", "*.codes")


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}"))


class ShippedModel(msgspec.Struct, frozen=True, kw_only=True):
    """A shipped model's measured figures, which its card explains."""

    name: str
    language: str = ""
    use: str = ""
    licence: str = "Apache-2.0"
    """Of its weights, as an SPDX identifier."""
    size_mb: int
    download_mb: int
    speed: float
    """Words a second on a CPU, as a multiple of `en`'s."""
    test_f1: dict[str, float]


def shipped_models() -> list[ShippedModel]:
    """The models that `load` knows by name."""
    figures = msgspec.toml.decode((SHIPPED / "figures.toml").read_bytes())
    sizes = {name: sum(f.stat().st_size for f in (SHIPPED / name).rglob("*")) for name in figures}
    return [
        ShippedModel(
            name=name,
            language=read_manifest(SHIPPED / name).conventions.language.name,
            size_mb=round(sizes[name] / 1e6),
            **row,
        )
        for name, row in figures.items()
    ]


def model_folder(model: PathLike) -> Path:
    """A shipped name wins over a folder of that name; write `./en` for the folder."""
    name = os.fspath(model)
    if isinstance(model, str) and name in shipped_names():
        return SHIPPED / name
    if Path(name).exists():
        return Path(name)
    on_hub = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?", name)
    if on_hub and isinstance(model, str) and not Path(name).parent.exists():
        return download(on_hub[1], on_hub[2] or "main", _MODEL_FILES)
    raise ModelError(
        f"no model is called {name!r}; name a model folder, a hub repository or one of: "
        + ", ".join(shipped_names())
    )
