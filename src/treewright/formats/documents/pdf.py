"""PDF, through PDFium (pypdfium2): each page's words, with their places and fonts."""

from __future__ import annotations

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from treewright.errors import require_extra
from treewright.forking import no_forking
from treewright.formats.documents.forms import InputOptions
from treewright.formats.documents.lines import Lines
from treewright.formats.documents.pdf_lines import Line, Word, lines_of_words
from treewright.formats.documents.pdf_paragraphs import paragraphs_of
from treewright.formats.documents.pieces import Document, Piece
from treewright.formats.documents.prose import Paragraph, paragraph_pieces, with_surrogates_joined
from treewright.formats.sources.archives import LOCKED, blaming_the_file

_PDFIUM = threading.Lock()
"""PDFium must not be entered by two threads at once, even for different files."""
_OCR = "run OCR on it first, as with `ocrmypdf`"
# PDFium gives a hyphen at a line's end as one of these, and no line break after it.
_HYPHENS = {0x2: "-", 0xFFFE: "-", 0xAD: "-"}
_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_FIXED_WIDTH = re.compile(rb"mono(?!type)|courier|consol|menlo|cmtt|sftt", re.IGNORECASE)
_NOTE_MARK = re.compile(r"(.*(?:[^\W\d]{3}|\D[.,;:?!”’\")]|\d{4}[.,]))[\d*†‡]+")


def read(whole: Document, lines: Lines, options: InputOptions) -> Iterator[Piece]:
    require_extra("documents", f"{lines.name}: reading a PDF")
    import pypdfium2 as pdfium

    content = lines.as_bytes()
    pages: list[list[Line]] = []
    heights, pictured = [], []
    with no_forking(), _PDFIUM, blaming_the_file(lines.name, "a PDF"):
        try:
            document = pdfium.PdfDocument(content)
        except pdfium.PdfiumError as error:
            if "password" in str(error).lower() or "security" in str(error).lower():
                raise whole.error(LOCKED) from None
            raise
        with closing(document):
            for number, page in enumerate(document, 1):
                with closing(page):
                    words = list(_Page(page, pdfium.raw).words())
                    pages.append(lines_of_words(words))
                    heights.append(page.get_height() or 1)
                    if _is_scanned(page, len(words), pdfium.raw):
                        pictured.append(number)
    paragraphs = paragraphs_of(pages, heights)
    if not paragraphs or len(pictured) == len(pages):
        raise whole.error(f"holds no text, so it is probably a scan; {_OCR}")
    warning = ""
    if pictured:
        warning = (
            f"{len(pictured)} of its {len(pages)} pages, first page {pictured[0]}, are pictures "
            f"and were left out; if they are scans of text, {_OCR}"
        )
    return paragraph_pieces(whole, map(Paragraph, paragraphs), warning)


def _is_scanned(page: Any, words: int, raw: Any) -> bool:
    """Whether a picture fills most of it, with no more text than a scanner's stamp."""
    if words > 10:
        return False
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 2)


class _Page:
    def __init__(self, page: Any, raw: Any) -> None:
        self._raw, self._owner = raw, page.get_textpage()
        self._text = self._owner.raw

    def words(self) -> Iterator[Word]:
        """In the order in which they are drawn, which for most programs is the reading order."""
        raw, text = self._raw, self._text
        codes = (raw.FPDFText_GetUnicode(text, at) for at in range(raw.FPDFText_CountChars(text)))
        characters = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        for found in _WORD.finditer(characters):
            if not self._is_page_furniture(found.start()):
                yield self._word(found[0], found.start(), found.end() - 1)

    def _word(self, spelling: str, first: int, last: int) -> Word:
        raw, matrix, font = self._raw, self._raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        raw.FPDFText_GetMatrix(self._text, first, matrix)
        raw.FPDFText_GetFontInfo(self._text, first, font, len(font), None)
        size = raw.FPDFText_GetFontSize(self._text, first) * math.hypot(matrix.c, matrix.d)
        angle = math.atan2(matrix.b, matrix.a)
        # Points are complex numbers, turned so that the text runs from left to right.
        turn = complex(math.cos(angle), -math.sin(angle))
        start, box = self._origin(first) * turn, raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._text, last, box)
        corners = (complex(x, y) for x in (box.left, box.right) for y in (box.bottom, box.top))
        right = max((corner * turn).real for corner in corners)
        marked = _NOTE_MARK.fullmatch(spelling[:100])
        if marked and (self._origin(last) * turn).imag > start.imag + abs(size) / 5:
            spelling = marked[1]
        spelling = _LIGATURE.sub(lambda c: unicodedata.normalize("NFKC", c[0]), spelling)
        return Word(
            with_surrogates_joined(spelling.translate(_HYPHENS)),
            *(start.real, right, start.imag, abs(size) or 1),
            degrees=round(math.degrees(angle) / 10) * 10 % 360,
            fixed_width=_FIXED_WIDTH.search(font.value) is not None,
        )

    def _origin(self, index: int) -> complex:
        x, y = ctypes.c_double(), ctypes.c_double()
        self._raw.FPDFText_GetCharOrigin(self._text, index, x, y)
        return complex(x.value, y.value)

    def _is_page_furniture(self, index: int) -> bool:
        """A tagged PDF marks its running headers and the like as artifacts."""
        raw, name, length = self._raw, (ctypes.c_ushort * 16)(), ctypes.c_ulong()
        drawn = raw.FPDFText_GetTextObject(self._text, index)
        for number in range(raw.FPDFPageObj_CountMarks(drawn) if drawn else 0):
            mark = raw.FPDFPageObj_GetMark(drawn, number)
            raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
            if bytes(name).startswith("Artifact\0".encode("utf-16-le")):
                return True
        return False
