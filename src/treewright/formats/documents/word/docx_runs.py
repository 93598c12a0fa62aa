"""Word may give each word a run of its own. Joining those first saves most of the reading."""

from __future__ import annotations

import re

_LOOKS = rb"[bi]|[bi]Cs|u|sz|szCs|color|lang|highlight|shd|noProof|kern|spacing|vertAlign|rtl|cs"
_SETTING = rb"<w:(?:(?:%s)\b|rFonts(?![^<>]*?(?i:symbol|ding)))[^<>]*+(?<=/)>" % _LOOKS
_RUN = (
    rb"<w:r(?: [^<>/]*+)?>(?:<w:rPr ?/>|<w:rPr>(?:%s)*+</w:rPr>)?"
    rb"(?:<w:lastRenderedPageBreak/>)?<w:t(?: [^<>/]*+)?>[^<]*+</w:t></w:r>"
    rb"(?:<w:proofErr [^<>]*+(?<=/)>)*+"
) % _SETTING
_RUNS = re.compile(rb"(?:%s){2,1000}+" % _RUN)
_TAGS = re.compile(rb"(?:<[^<>]*+>)++")


def with_runs_joined(xml: bytes) -> bytes:
    """Only neighbours that hold plain text, and differ in nothing that bears on what is read."""
    return _RUNS.sub(lambda runs: b"<w:r><w:t>%s</w:t></w:r>" % _TAGS.sub(b"", runs[0]), xml)
