"""PNG and PDF, made from the SVG by Typst, whose wheel brings fonts and needs no system library."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence

from treewright.errors import InputError, require_extra
from treewright.progress import log

_POINTS = 0.75  # In an SVG pixel, so that its type of 16 comes out as 12 points.
_SCALE = 3  # 288 pixels to the inch: sharp in print.
_MOST_PIXELS = 100_000_000
_LONGEST_SIDE = 32_000

# The pictures go in as data, so nothing in a tree is ever read as Typst's markup.
_PAGES = f"""
#set page(width: auto, height: auto, margin: 0pt, fill: white)
#for (svg, width) in json(bytes(sys.inputs.pages)) {{
  page(image(bytes(svg), format: "svg", width: width * {_POINTS}pt))
}}
""".encode()
_SIZE = re.compile(r'width="(\d+)" height="(\d+)"')


def to_pdf(pages: Sequence[str]) -> bytes:
    """A page for each SVG picture, of its own size. The words stay text."""
    return _compile(pages, "pdf", None)


def to_png(svg: str) -> bytes:
    width, height = _size(svg)
    room = min(_LONGEST_SIDE / max(width, height), math.sqrt(_MOST_PIXELS / (width * height)))
    if room < 1:
        raise InputError(
            f"a picture of {width:,} by {height:,} is too large for PNG; "
            "draw it as PDF or SVG, or pick trees with --tree"
        )
    return _compile([svg], "png", 72 / _POINTS * min(room, _SCALE))


def _size(svg: str) -> tuple[int, int]:
    width, height = next(_SIZE.finditer(svg)).groups()
    return int(width), int(height)


def _compile(pages: Sequence[str], format: str, pixels_per_inch: float | None) -> bytes:
    require_extra("pictures", f"drawing a {format.upper()}")
    import typst

    fonts = typst.Fonts()
    _warn_of_missing_shapes("".join(pages), fonts)
    inputs = {"pages": json.dumps([(svg, _size(svg)[0]) for svg in pages])}
    return typst.compile(
        _PAGES, format=format, ppi=pixels_per_inch, font_paths=fonts, sys_inputs=inputs
    )


def _warn_of_missing_shapes(text: str, fonts: object) -> None:
    import typst

    beyond_latin = " ".join(sorted({c for c in text if c > "\u024f" and c.isprintable()}))
    if not beyond_latin:
        return
    try:  # Typst reports a character that no font has only when it writes PDF/A.
        typst.compile(
            b"#sys.inputs.text",
            font_paths=fonts,
            sys_inputs={"text": beyond_latin},
            pdf_standards="a-2b",
        )
    except typst.TypstError as error:
        missing = [c for c in beyond_latin.split() if c in error.diagnostic.partition("\n")[0]]
        log.warning(
            "no font on this machine has %s, so it is drawn as a box; install one, such as Noto",
            missing[0] if missing else "one of the characters",
        )
