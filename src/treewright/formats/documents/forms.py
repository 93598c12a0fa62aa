"""The table of input forms, and the options that choose among them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from treewright.errors import UsageError
from treewright.formats.sources import extension


class Form(NamedTuple):
    reader: str
    """As "module:function" in this package, which is imported when a file needs it.

    It takes the file as a `Document`, its `Lines` and the `InputOptions`, and yields `Piece`s.
    The lines are read only if it asks: a binary format uses `sources.open_bytes` instead.
    """
    extensions: str = ""


FORMS = {
    "text": Form("plain:read_running"),
    "paragraphs": Form("plain:read_running"),
    "lines": Form("plain:read_single_lines"),
    "tokens": Form("plain:read_single_lines", ".tok .tokens"),
    "trees": Form(
        "trees:read", ".mrg .penn .ptb .psd .tree .trees .export .xml .tbf .fid .discbracket"
    ),
    "conllu": Form("conllu:read", ".conllu"),
    "jsonl": Form("records:read_jsonl", ".jsonl .ndjson .json"),
    "csv": Form("records:read_csv", ".csv .tsv"),
}
_FORM_OF_EXTENSION = {end: name for name, form in FORMS.items() for end in form.extensions.split()}


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """How to read the input. Without `input`, each file's extension decides."""

    input: str | None = None
    text_field: str = "text"
    id_field: str | None = None
    encoding: str = "utf-8"
    unwrapped: list[str] = field(default_factory=list, init=False, repr=False, compare=False)
    """The file that drew the hint about `paragraphs`, which one run gives only once."""

    def __post_init__(self) -> None:
        if self.input is not None and self.input not in FORMS:
            raise UsageError(f"unknown input form {self.input!r}; choose from {', '.join(FORMS)}")


def form_of(source: str, options: InputOptions) -> str:
    return options.input or _FORM_OF_EXTENSION.get(extension(source), "text")
