"""Paths and bytes: which files are meant, and what they hold. It knows no format."""

from treewright.formats.sources.paths import STDIN, Paths, display_name, expand, is_url
from treewright.formats.sources.streams import (
    extension,
    open_bytes,
    read_blocks,
    read_lines,
    read_start,
    uncompressed_name,
)

__all__ = [
    "STDIN",
    "Paths",
    "display_name",
    "expand",
    "extension",
    "is_url",
    "open_bytes",
    "read_blocks",
    "read_lines",
    "read_start",
    "uncompressed_name",
]
