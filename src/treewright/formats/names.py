"""What an output's name promises, so that no file silently holds something else."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

from treewright.errors import UsageError
from treewright.files import COMPRESSORS, PathLike
from treewright.formats.sources import is_url
from treewright.progress import log

Content = Literal[
    "brackets",
    "JSON Lines",
    "a table",
    "an Excel workbook",
    "plain text",
    "SVG",
    "LaTeX",
    "NEGRA export",
]

_EXTENSIONS = {
    "brackets": ".mrg .penn .ptb .psd .tree .trees .discbracket .dbr",
    "NEGRA export": ".export",
    "JSON Lines": ".jsonl .ndjson",
    "a table": ".csv .tsv",
    "an Excel workbook": ".xlsx",
    "plain text": ".txt",
    "SVG": ".svg",
    "LaTeX": ".tex",
    "one JSON value": ".json",
    "XML": ".xml .tei",
    "a web page": ".html .htm",
    "columns of tokens": ".conll .conllu .conllx",
    "YAML": ".yaml .yml",
    "Graphviz": ".dot .gv",
}
_PROMISED = {end: content for content, ends in _EXTENSIONS.items() for end in ends.split()}
_ARCHIVES = ".zip .7z .rar .tar .tgz .tbz2 .txz .zst .zstd .lz4 .lzma .lz .br .bz .gzip .z .svgz"
_NOT_TEXT = (
    ".xlsm .xlsb .xls .ods .numbers .docx .doc .odt .rtf .pages .pptx .pdf .epub .eps .ps "
    ".png .jpg .jpeg .gif .webp .tif .tiff .bmp .parquet .feather .arrow .avro .orc .h5 .hdf5 "
    ".npy .npz .pkl .pickle .spacy .db .sqlite .sqlite3 .rds .rdata .sav .dta"
)


def output_extension(output: PathLike | None) -> str:
    """The lower-case extension under any compression that we write; "" for standard output."""
    name = Path(os.fspath(output or "").lower())
    return (Path(name.stem) if name.suffix in COMPRESSORS else name).suffix


def check_name(output: PathLike | None, content: Content | None) -> None:
    """Warn if the name promises something other than `content`, which is None for a folder."""
    if output is None:
        return
    if is_url(os.fspath(output)):
        raise UsageError(f"{output}: the output must be local; copy it there afterwards")
    if content is None:
        return
    end, fitting = output_extension(output), _EXTENSIONS[content].split()[0]
    promised, remedy = _PROMISED.get(end, content), ", or choose another format"
    if end in _ARCHIVES.split():
        promised, remedy = f"a {end} file", f", and add {' or '.join(COMPRESSORS)} to compress it"
    elif end in _NOT_TEXT.split():
        promised, remedy = f"a {end} file", ""
    if promised not in (content, "plain text"):
        log.warning(
            "%s will hold %s, not %s as its name says; name a %s%s",
            *(output, content, promised, fitting, remedy),
        )
