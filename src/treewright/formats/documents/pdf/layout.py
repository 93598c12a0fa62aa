"""The measures of a PDF's ordinary text, against which its other lines are told."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from treewright.formats.documents.pdf.page import Page, commonest, usual_size


class Layout(NamedTuple):
    size: float
    leading: float
    """The step from one baseline to the next, in ems."""
    narrowest: float
    """How wide a column is at least, in ems. A line that is shorter has stopped short."""


def layout_of(pages: list[Page]) -> Layout:
    lines = [line for page in pages for line in page.lines]
    steps = (
        (round((a.baseline - b.baseline) / a.size, 1), len(a.text))
        for a, b in itertools.pairwise(lines)
    )
    leading = commonest(((step, weight) for step, weight in steps if 0.8 < step < 3), 1.2)
    running = (a for a, b in itertools.pairwise(lines) if b.text[0].islower() and a.kind == "line")
    widths = sorted(line.width / line.size for line in running)
    narrowest = min(12, widths[len(widths) * 3 // 4]) if len(widths) > 10 else 12
    return Layout(usual_size(lines), leading, narrowest)
