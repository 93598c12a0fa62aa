"""What a run's font says of it: its face, and whether its codes are letters at all."""

from __future__ import annotations

import functools
import itertools
import re
import unicodedata
from collections import defaultdict

from treewright.formats.documents.pdf.page import Face, Page
from treewright.formats.documents.pdf.process import Run

SIGN = "\uf8ff"
"""Stands for one glyph that is no known character: a bullet, or a piece of a formula."""

_FIXED_WIDTH = re.compile(r"mono(?!type)|courier|consol|menlo|cms?l?tt|sftt|typewriter", re.I)
_BOLD = re.compile(r"bold|black|heavy|demi|cmbx|sfbx|-medi\b", re.I)
_DINGBATS = re.compile(r"dings|dingbat|marvosym|awesome", re.I)
_NO_LETTER = re.compile("[\0\1\3-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")
_FORMS = re.compile("[\ufb00-\ufb06\ufe10-\ufe19\ufe30-\ufe48\u2f00-\u2fd5]")
"""Ligatures, the vertical forms of punctuation, and radicals that stand for their characters."""
_HYPHENS = {0x2: "-", 0xFFFE: "-"}
_TEX_CODES = {
    **dict(zip(b"\x0b\x0c\x0d\x0e\x0f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
    **dict(zip(b"\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
    **dict(zip(b"\x10\x11\x15\x16\x88", "“”–—•", strict=True)),
}
_SHORTEST_WORD = 4


@functools.lru_cache(maxsize=1000)
def face_of(font: str) -> Face:
    return "fixed width" if _FIXED_WIDTH.search(font) else "bold" if _BOLD.search(font) else "plain"


def readable(runs: list[Run], page: Page) -> list[Run]:
    """The runs with their letters spelled plainly, and without text that cannot be recovered."""
    doubtful: defaultdict[str, list[str]] = defaultdict(list)
    for run in filter(_is_doubtful, runs):
        doubtful[run.font].append(run.text)
    garbled = {font for font, texts in doubtful.items() if not _are_letters("".join(texts))}
    kept: list[Run] = []
    for is_bad, group in itertools.groupby(runs, lambda r: r.font in garbled and _is_doubtful(r)):
        if not is_bad:
            kept += filter(lambda run: run.text, map(_spelled, group))
            continue
        own = list(group)
        text = "".join(" " * bool(run.space) + run.text for run in own).strip(" ")
        if len(text) == 1:
            kept.append(own[0]._replace(text=SIGN))
        else:
            is_text = len(text.replace(" ", "")) >= _SHORTEST_WORD and len(set(text)) > 2
            page.leave_out("unreadable" if is_text and not _is_for_signs(own) else "picture", text)
    return [_noting_lost_letters(kept, at, page) for at in range(len(kept))]


def _is_doubtful(run: Run) -> bool:
    return run.is_unmapped or bool(_NO_LETTER.match(run.text) and not _NO_LETTER.sub("", run.text))


def _noting_lost_letters(runs: list[Run], at: int, page: Page) -> Run:
    """An unknown glyph in a word, and in its font, is a letter: mostly a ligature."""
    run = runs[at]
    if run.text == SIGN:
        before, after = runs[max(at - 1, 0)], runs[min(at + 1, len(runs) - 1)]
        touching = [before] * (not run.space) + [after] * (not after.space)
        if any(other.font == run.font and other.text.isalpha() for other in touching):
            run = run._replace(text="\ufffd")
    if "\ufffd" in run.text:
        page.leave_out("unreadable", "\ufffd" * run.text.count("\ufffd"))
    return run


def _is_for_signs(runs: list[Run]) -> bool:
    pattern = r"dings|dingbat|symbol|cmex|cmsy|msam|msbm|line\d|lcircle|math|xy"
    return all(re.search(pattern, run.font, re.I) for run in runs)


def _are_letters(codes: str) -> bool:
    """An old font of TeX's does not say what its codes are, but they are ASCII."""
    letters = len(re.findall("[A-Za-z]", codes))
    vowels = len(re.findall("[aeiouy]" if len(codes) > 100 else "[aeiouyAEIOUY]", codes))
    signs = len(_NO_LETTER.findall(codes))
    return signs <= 0.04 * len(codes) and letters > 0.6 * len(codes) and vowels > 0.25 * letters


def _spelled(run: Run) -> Run:
    text = run.text
    if len(text) == 1 and _DINGBATS.search(run.font):
        return run._replace(text=SIGN)
    if text.isascii() and text.isprintable():
        return run
    text = text.translate(_TEX_CODES if run.is_unmapped else {}).translate(_HYPHENS)
    text = _FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return run._replace(text=_CONTROL.sub("\ufffd", re.sub("\xad$", "-", text).replace("\r", "")))
