"""Treebanks. Every command that takes trees takes them through here."""

from treewright.formats.treebank.detection import FORMATS
from treewright.formats.treebank.reading import (
    LocatedTree,
    OnError,
    file_entries,
    read_located,
    read_trees,
    read_with_blanks,
)

__all__ = [
    "FORMATS",
    "LocatedTree",
    "OnError",
    "file_entries",
    "read_located",
    "read_trees",
    "read_with_blanks",
]
