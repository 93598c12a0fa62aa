"""PNG and PDF, made from the SVG by Typst, whose wheel brings fonts and needs no system library."""

from __future__ import annotations

import itertools
import json
import math
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from treewright.errors import InputError, require_extra

_POINTS = 0.75  # In an SVG pixel, so that its type of 16 comes out as 12 points.
_SCALE = 3  # 288 pixels to the inch: sharp in print.
_MOST_PIXELS = 100_000_000
_MOST_STRIP_PIXELS = 25_000_000  # Typst takes 12 bytes for each.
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
    return _compile(pages, _fonts_for(pages, "PDF"), "pdf", None)


def to_png(strips: Sequence[str]) -> bytes:
    """SVG pictures of one width, one under another. Only one is held as pixels at a time."""
    heights = [_size(strip)[1] for strip in strips]
    width = _size(strips[0])[0]
    pixels_per_inch = 72 / _POINTS * png_scale(width, sum(heights), max(heights))
    fonts = _fonts_for(strips, "PNG")
    return _joined(_compile([strip], fonts, "png", pixels_per_inch) for strip in strips)


def png_scale(width: int, height: int, tallest_strip: int) -> float:
    """Pixels for each of the SVG's. Refuses a picture that would have less than one."""
    area = min(_MOST_PIXELS / height, _MOST_STRIP_PIXELS / tallest_strip) / width
    room = min(_LONGEST_SIDE / max(width, height), math.sqrt(area))
    if room < 1:
        raise InputError(
            f"a picture of {width:,} by {height:,} or more is too large for PNG; "
            "draw it as PDF or SVG, or pick trees with --tree"
        )
    return min(room, _SCALE)


def _size(svg: str) -> tuple[int, int]:
    width, height = next(_SIZE.finditer(svg)).groups()
    return int(width), int(height)


def _compile(pages: Sequence[str], fonts: Any, format: str, pixels_per_inch: float | None) -> bytes:
    import typst

    # Typst's own serif has the signs of linguistics, where a machine's Times may show a box.
    own = (svg.replace('font-family="', "font-family=\"'Libertinus Serif', ", 1) for svg in pages)
    inputs = {"pages": json.dumps([(svg, _size(svg)[0]) for svg in own])}
    return typst.compile(
        _PAGES, format=format, ppi=pixels_per_inch, font_paths=fonts, sys_inputs=inputs
    )


def _fonts_for(pages: Sequence[str], format: str) -> Any:
    require_extra("pictures", f"drawing a {format}")
    import typst

    fonts = typst.Fonts()
    beyond_latin = sorted(c for c in set().union(*pages) if c > "\u024f" and c.isprintable())
    try:  # Typst reports a character that no font has only when it writes PDF/A.
        if beyond_latin:
            inputs = {"text": " ".join(beyond_latin)}
            typst.compile(
                b"#sys.inputs.text", font_paths=fonts, sys_inputs=inputs, pdf_standards="a-2b"
            )
    except typst.TypstError as error:
        missing = [c for c in beyond_latin if c in error.diagnostic.partition("\n")[0]]
        raise InputError(
            f"no font on this machine has {missing[0] if missing else 'one of the characters'}; "
            "install one, such as Noto, or draw an SVG"
        ) from None
    return fonts


def _joined(pngs: Iterator[bytes]) -> bytes:
    """RGBA pictures of one width, each with a white first row, as one."""
    first, second = next(pngs), next(pngs, None)
    if second is None:
        return first
    packer, packed, height = zlib.compressobj(), [], 0
    for png in itertools.chain([first, second], pngs):
        width, rows = struct.unpack_from(">II", png, 16)
        pixels = zlib.decompress(b"".join(data for kind, data in _chunks(png) if kind == b"IDAT"))
        # The first row is written afresh, or it would be read as a change from the row above.
        white = b"\0" + b"\xff" * 4 * width
        packed += [packer.compress(white), packer.compress(memoryview(pixels)[len(white) :])]
        height += rows
    own = {b"IHDR": struct.pack(">II", width, height) + first[24:29]}
    chunks = [(k, own.get(k, data)) for k, data in _chunks(first) if k not in (b"IDAT", b"IEND")]
    chunks += [(b"IDAT", b"".join(packed) + packer.flush()), (b"IEND", b"")]
    return first[:8] + b"".join(
        len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)
        for kind, data in chunks
    )


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 8
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at : at + 4])
        yield png[at + 4 : at + 8], png[at + 8 : end]
        at = end + 4
