"""A program that gives a PDF's pages as runs of characters, through PDFium (pypdfium2).

PDFium cannot be limited or interrupted, so it has this process to itself. To start quickly, the
program imports nothing of treewright's. `process.py` runs it, and describes what it writes.
"""

from __future__ import annotations

import ctypes
import itertools
import marshal
import math
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import psutil
import pypdfium2 as pdfium
from pypdfium2 import raw

OUT_OF_MEMORY = 3
"""The exit status."""

_SPACE = " \t\n\xa0\u2000-\u200a\u202f\u3000"
_WIDE = "\u2e80-\u2fff\u3001-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uffef"
_ACCENT = "`´¨ˆ˜ˇ˘˚¸"
# A hyphen at a line's end is \x02 or \ufffe, and has no line break after it.
_RUN = re.compile(f"[0-9]+|[{_WIDE}{_ACCENT}\x02\ufffe]|[^{_SPACE}{_WIDE}{_ACCENT}0-9\x02\ufffe]+")
_TYPED_IN = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_THICKEST_RULE = 5
_MOST_RULES = 3_000
"""Of a page's paths, only so many are looked at: a drawing may have millions."""
_FEW_CHARACTERS = 1_500
_PATHS_OF_OUTLINED_TEXT = 100


def main() -> None:
    size, most_pages, most_memory, parent = map(int, sys.argv[1:])
    content = sys.stdin.buffer.read(size)
    threading.Thread(target=_watch, args=(most_memory + 2 * size, parent), daemon=True).start()
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        _send(str(error))
        return
    _send(len(document))
    for index in range(len(document) if len(document) <= most_pages else 0):
        try:
            _send(_read_page(document, index))
        except pdfium.PdfiumError:
            _send(None)


def _watch(most_memory: int, parent: int) -> None:
    own = psutil.Process()
    while own.memory_info().rss < most_memory and psutil.pid_exists(parent):
        time.sleep(0.02)
    os._exit(OUT_OF_MEMORY)


def _send(message: Any) -> None:
    packed = marshal.dumps(message)
    sys.stdout.buffer.write(len(packed).to_bytes(8) + packed)
    sys.stdout.buffer.flush()


def _read_page(document: Any, index: int) -> tuple[Any, ...]:
    page = document[index]
    marks = list(itertools.islice(_striking_marks(page), _MOST_RULES))
    if any(raw.FPDFAnnot_GetSubtype(each) in _TYPED_IN for each in _annotations(page)):
        # What was typed into a form becomes part of the page.
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = document[index]
    try:
        images = []
        paths: list[tuple[float, ...]] = []
        for kind, handle, form in _objects(page):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                _widen_missing_glyphs(handle, page)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                images.append((handle, page, form))
            elif kind == raw.FPDF_PAGEOBJ_PATH and len(paths) < _MOST_RULES:
                paths.append(_bounds(handle, page, form))
        text, box = _Text(page), page.get_bbox()
        pictures = [_bounds(*image) for image in images] if text.count < _FEW_CHARACTERS else []
        if len(paths) > _PATHS_OF_OUTLINED_TEXT and text.count < 10:
            pictures = [box]
        return box, list(text.runs()), pictures, [*filter(_is_rule, paths), *marks]
    finally:
        page.close()


def _objects(page: Any, form: Any = None) -> Iterator[tuple[int, Any, Any]]:
    """Each object's type, handle and form. `get_objects` wraps each, and is slow on a drawing."""
    parent, count, get = page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject
    if form:
        parent, count, get = form.raw, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
    for number in range(count(parent)):
        handle = get(parent, number)
        if (kind := raw.FPDFPageObj_GetType(handle)) == raw.FPDF_PAGEOBJ_FORM:
            yield from _objects(page, pdfium.PdfObject(handle, page=page, container=form))
        else:
            yield kind, handle, form


def _widen_missing_glyphs(handle: Any, page: Any) -> None:
    """PDFium drops text of no width, such as a lone character that no installed font has."""
    if raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(handle)):
        return
    drawn = pdfium.PdfObject(handle, page=page)
    left, _, right, _ = drawn.get_bounds()
    if left == right:
        raw.FPDFPageObj_SetStrokeWidth(drawn, 1)
        raw.FPDFTextObj_SetTextRenderMode(drawn, raw.FPDF_TEXTRENDERMODE_STROKE)
        drawn.transform(pdfium.PdfMatrix())  # This measures it again, with the outline.


def _annotations(page: Any) -> Iterator[Any]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _striking_marks(page: Any) -> Iterator[tuple[float, ...]]:
    """The lines of a reviewer who has struck text out. Each goes through the middle of its box."""
    box = raw.FS_QUADPOINTSF()
    for annotation in _annotations(page):
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for number in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, number, box)
                across = box.x1, box.x2, box.x3, box.x4
                middle = (box.y1 + box.y2 + box.y3 + box.y4) / 4
                yield min(across), middle, max(across), middle


def _is_rule(bounds: tuple[float, ...]) -> bool:
    left, bottom, right, top = bounds
    return top - bottom < min(_THICKEST_RULE, right - left)


def _bounds(handle: Any, page: Any, form: Any) -> tuple[float, ...]:
    bounds = pdfium.PdfObject(handle, page=page).get_bounds()
    while form:
        bounds, form = form.get_matrix().on_rect(*bounds), form.container
    return tuple(bounds)


class _Text:
    def __init__(self, page: Any) -> None:
        self._owner = page.get_textpage()
        self._text = self._owner.raw
        self.count = raw.FPDFText_CountChars(self._text)
        self._styles: dict[int, tuple[Any, ...]] = {}
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()

    def runs(self) -> Iterator[tuple[Any, ...]]:
        """In the order in which they are drawn. Each is all or part of a word, in one style."""
        codes = (raw.FPDFText_GetUnicode(self._text, at) for at in range(self.count))
        text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        text, reached = text.replace("\r\n", "\n\n"), -1
        for found in _RUN.finditer(text):
            start, end = found.span()
            drawn = self._drawn_by(start)
            parts = [(drawn, end - start)]
            if end - start > 1 and self._drawn_by(end - 1) != drawn:
                groups = itertools.groupby(map(self._drawn_by, range(start, end)))
                parts = [(drawn, len(list(group))) for drawn, group in groups]
            for drawn, length in parts:
                has_space = start != reached
                is_typed = has_space and start > 0 and self._is_typed_space(text, start - 1)
                reached = start + length
                spelling, is_unmapped = self._spelling(text[start:reached], start)
                place = self._place(drawn, text, start, reached - 1)
                yield spelling, has_space + is_typed, *place, is_unmapped
                start = reached

    def _spelling(self, text: str, start: int) -> tuple[str, bool]:
        """And whether the font maps none of it to Unicode. A lone glyph of that kind is marked."""
        has_error = raw.FPDFText_HasUnicodeMapError
        if text.isascii() and text.isprintable() and has_error(self._text, start) != 1:
            return text, False
        unmapped = [has_error(self._text, start + at) == 1 for at in range(len(text))]
        if all(unmapped):
            return text, True
        return "".join("\ufffd" if u else c for c, u in zip(text, unmapped, strict=True)), False

    def _is_typed_space(self, text: str, index: int) -> bool:
        return text[index] != "\n" and not raw.FPDFText_IsGenerated(self._text, index)

    def _drawn_by(self, index: int) -> int:
        drawn = raw.FPDFText_GetTextObject(self._text, index)
        return ctypes.addressof(drawn.contents) if drawn else 0

    def _place(self, drawn: int, text: str, first: int, last: int) -> tuple[Any, ...]:
        if drawn not in self._styles:
            self._styles[drawn] = self._style(first)
        turn, size, *style = self._styles[drawn]
        raw.FPDFText_GetCharOrigin(self._text, first, self._x, self._y)
        start, box = complex(self._x.value, self._y.value) * turn, self._box
        edges = [start.real]
        for index in (last, first) if "\u0590" <= text[first] < "\u0900" else (last,):
            raw.FPDFText_GetLooseCharBox(self._text, index, box)
            edges.append((complex(box.left, box.bottom) * turn).real)
            edges.append((complex(box.right, box.top) * turn).real)
        baseline = start.imag
        if text[first].isdigit() and turn == 1:  # A font may have raised digits of its own.
            left, right, bottom, top = (ctypes.c_double() for _ in range(4))
            raw.FPDFText_GetCharBox(self._text, first, left, right, bottom, top)
            baseline = bottom.value if bottom.value > baseline + size / 5 else baseline
        left = min(edges) if "\u0590" <= text[first] < "\u0900" else start.real
        return left, max(edges), baseline, size, *style

    def _style(self, index: int) -> tuple[Any, ...]:
        matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        raw.FPDFText_GetMatrix(self._text, index, matrix)
        raw.FPDFText_GetFontInfo(self._text, index, font, len(font), None)
        angle = math.atan2(matrix.b, matrix.a)
        degrees = round(math.degrees(angle) / 10) * 10 % 360
        # Points are complex numbers, turned so that the text runs from left to right.
        turn = complex(math.cos(math.radians(degrees)), -math.sin(math.radians(degrees)))
        size = abs(raw.FPDFText_GetFontSize(self._text, index) * math.hypot(matrix.c, matrix.d))
        drawn = raw.FPDFText_GetTextObject(self._text, index)
        if not font.value and drawn:  # A font of bitmaps has no name, and its size is any number.
            raw.FPDFText_GetLooseCharBox(self._text, index, self._box)
            height = self._box.top - self._box.bottom
            size = size if size / 3 < height < 3 * size else height
        return turn, size or 1, degrees, font.value.decode("latin-1"), _is_artifact(drawn)


def _is_artifact(drawn: Any) -> bool:
    """A tagged PDF marks its running heads and the like so."""
    for number in range(raw.FPDFPageObj_CountMarks(drawn) if drawn else 0):
        name, length = (ctypes.c_ushort * 16)(), ctypes.c_ulong()
        mark = raw.FPDFPageObj_GetMark(drawn, number)
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if bytes(name).startswith("Artifact\0".encode("utf-16-le")):
            return True
    return False


if __name__ == "__main__":
    main()
