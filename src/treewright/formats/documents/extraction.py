"""`extract`: the text that the parser is given of a document."""

from __future__ import annotations

from treewright.errors import UsageError
from treewright.files import PathLike
from treewright.formats.documents.forms import FORMS, InputOptions, form_of
from treewright.formats.documents.reading import read_pieces
from treewright.formats.sources import display_name
from treewright.progress import log

PROSE_FORMS = tuple(name for name, form in FORMS.items() if form.is_formatted)


def extract(path: PathLike, *, input: str | None = None, encoding: str = "utf-8") -> str:
    """A formatted document's prose, with a blank line between paragraphs.

    Offsets point into this text, except for HTML and Markdown, where they point into the source.
    """
    source, options = str(path), InputOptions(input=input, encoding=encoding)
    if form_of(source, options) not in PROSE_FORMS:
        remedy = f"if it is one, name its form with --input: {', '.join(PROSE_FORMS)}"
        raise UsageError(f"{display_name(source)}: is not a formatted document; {remedy}")
    parts, length = [], 0
    for piece in read_pieces(source, options):
        content = piece.content
        if piece.error:
            raise piece.error
        if content.warning:
            log.warning("%s", piece.document.error(content.warning))
        if content.text:
            parts += ["\n" * (content.offset - length), content.text]
            length = content.offset + len(content.text)
    return "".join(parts) + "\n" * bool(parts)
