"""The errors that treewright raises on purpose. Each message is one line, with a remedy."""

from __future__ import annotations

import importlib.util
import os


class TreewrightError(Exception):
    """Base of every error that a user can remedy."""


class InputError(TreewrightError, ValueError):
    """Text, trees, a table or a pattern that cannot be used."""

    @classmethod
    def at(cls, source: str | os.PathLike[str], line: int | None, message: str) -> InputError:
        """An error that names a file and, where known, its 1-based line."""
        place = os.fspath(source) if line is None else f"{os.fspath(source)}, line {line}"
        return cls(f"{place}: {message}")


class UsageError(TreewrightError, ValueError):
    """Options or settings that are unknown or do not go together."""


class ModelError(TreewrightError):
    """A model or encoder that is missing, damaged or unfit for the job."""


class OutputError(TreewrightError, OSError):
    """A finished result that could not take its name. The message says where it is kept."""


class MissingExtraError(TreewrightError, ImportError):
    """An optional part of the package is not installed."""


_EXTRA_MODULES = {
    "train": ("torch", "transformers", "numba", "matplotlib", "scipy"),
    "spacy": ("spacy",),
    "web": ("fastapi", "uvicorn"),
    "cluster": ("distributed",),
}


def require_extra(extra: str, purpose: str) -> None:
    """Raise unless the extra is installed. Imports nothing."""
    if any(importlib.util.find_spec(module) is None for module in _EXTRA_MODULES[extra]):
        raise MissingExtraError(
            f"{purpose} needs treewright[{extra}]; "
            f'in the treewright folder, run: pip install ".[{extra}]"'
        )
