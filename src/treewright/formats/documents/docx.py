"""Word files, which mammoth turns into HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator

from treewright.errors import require_extra
from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.html import HtmlReader
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import STYLES_WITHOUT_PROSE, Prose
from treewright.formats.sources.archives import Archive, blaming_the_file, zipped

_STYLE_MAP = "\n".join(
    [f"p[style-name='{name}'] => pre" for name in sorted(STYLES_WITHOUT_PROSE)]
    + [f"br[type='{kind}'] => br" for kind in ("page", "column")]
)
# mammoth knows neither hidden nor doubly struck text, so both are given to it as struck out.
_UNSEEN = re.compile(rb"<w:(?:vanish|dstrike)(?: w:val=.(?:1|true|on).)? ?/>")


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    require_extra("documents", f"{lines.name}: reading a Word file")
    import mammoth

    with blaming_the_file(lines.name, "a Word file"):
        parts = Archive(lines.as_bytes(), lines.name).checked_parts()
        page = mammoth.convert_to_html(
            zipped({name: _UNSEEN.sub(b"<w:strike/>", part) for name, part in parts.items()}),
            style_map=_STYLE_MAP,
            convert_image=lambda image: [],
        )
    prose = Prose()
    HtmlReader(prose).read(page.value)
    return prose.pieces(whole)
