"""Reading a file of any form."""

from __future__ import annotations

from collections.abc import Iterator
from pkgutil import resolve_name

from treewright.errors import InputError
from treewright.formats.documents.forms import FORMS, InputOptions, form_of
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece


def read_pieces(
    source: str, options: InputOptions, *, text: str | None = None, skipping: bool = False
) -> Iterator[Piece]:
    """The pieces of one file, or of `text` in its place. Bad input is a piece with an error.

    Only when `skipping` does reading go on past a line that is not text.
    """
    whole = Document(source, source, form_of(source, options))
    lines = Lines(source, options.encoding, text=text, skipping=skipping)
    reader = resolve_name(f"{__package__}.{FORMS[whole.form].reader}")
    try:
        for document, content, last, error, _, left_out in reader(whole, lines, options):
            yield Piece(document, content, last, error, lines.bytes_read(), left_out)
    except InputError as error:
        yield Piece(whole, error=error)
