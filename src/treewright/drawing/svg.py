"""Trees as SVG. Attributes carry all the styling, so that none leaks into a host page."""

from __future__ import annotations

import itertools
import math
import unicodedata
from collections.abc import Iterable, Iterator
from html import escape

from wcwidth import wcwidth

from treewright.drawing.layout import Box, boxes_of, place, printable
from treewright.trees import Tree

_FONT = "'Times New Roman', Times, 'Liberation Serif', 'Nimbus Roman', serif"
_SIZE = 16
_LINE = 19
_BASELINE = 14
_GAP = 12
_MARGIN = 14
_SHORTEST_DROP, _LONGEST_DROP = 18, 44

# Upper bounds, in ems, on the widths of Times and its look-alikes.
_EMS = {
    character: ems
    for ems, characters in {
        0.34: " '|,./:;\\ijlt!()-I[]`f‘’",
        0.45: 'Jrs"ce',
        0.56: "#$*0123456789_?abdghknopquvxyz{}“”–",
        0.68: "+<=>^~BEFLPRSTZ",
        0.78: "ACDGHKNOQUVXYmw&",
    }.items()
    for character in characters
}


def to_svg(tree: Tree) -> str:
    """One tree. Each node is a `<g>` whose `data-node` is its place in `tree.nodes()`."""
    return stacked_svg([tree])


def stacked_svg(trees: Iterable[Tree]) -> str:
    """Several trees, one under another."""
    parts: list[str] = []
    widest = bottom = 0
    for tree in trees:
        boxes = boxes_of(tree)
        widest = max(widest, place(boxes, _box_width, _GAP))
        tops = _row_tops(boxes)
        parts += [
            f'<g class="tree" transform="translate({_MARGIN} {bottom + _MARGIN})">',
            f"<desc>{escape(printable(tree.text))}</desc>",
            *_branches(boxes, tops),
            *(_node(box, tops[box.depth]) for box in boxes),
            "</g>",
        ]
        bottom += max(tops[box.depth] + _box_height(box) for box in boxes) + 2 * _MARGIN
    width = widest + 2 * _MARGIN
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom}" '
        f'viewBox="0 0 {width} {bottom}" font-family="{_FONT}" font-size="{_SIZE}" '
        'text-anchor="middle">'
    )
    # Its own paper keeps the picture readable in a dark notebook or page.
    paper = f'<rect class="paper" width="{width}" height="{bottom}" rx="6" fill="#fff"/>'
    return "\n".join([opening, paper, *parts, "</svg>\n"])


def _ems(character: str) -> float:
    cells = wcwidth(character)
    if cells == 0:
        # Many vowel signs take room although a terminal gives them no cell.
        return 0.5 if unicodedata.category(character) == "Mc" else 0
    if cells == 2:
        return 1.3 if unicodedata.category(character) == "So" else 1.0
    letter = unicodedata.normalize("NFD", character)[0]
    return _EMS.get(letter, 0.72 if letter.islower() else 1.0)


def _box_width(box: Box) -> int:
    return math.ceil(_SIZE * max(sum(map(_ems, text)) for text in (box.label, box.word)))


def _box_height(box: Box) -> int:
    return _LINE * (2 if box.label and box.word else 1)


def _row_tops(boxes: list[Box]) -> list[int]:
    """Rows under wide fans drop further, or their branches would lie almost flat."""
    drops = [_SHORTEST_DROP] * (max(box.depth for box in boxes) + 1)
    for box in boxes:
        if box.children:
            spread = box.children[-1].centre - box.children[0].centre
            drops[box.depth] = max(drops[box.depth], min(10 + spread // 12, _LONGEST_DROP))
    return list(itertools.accumulate((_LINE + drop for drop in drops), initial=0))


def _branches(boxes: list[Box], tops: list[int]) -> Iterator[str]:
    yield '<g class="branches" fill="none" stroke="#000" stroke-width="0.8">'
    for box in boxes:
        if box.children:
            # With no label in the way, the branches start where the one from above ends.
            top = tops[box.depth] + (_LINE if box.label else -1)
            start, end = f"M{box.centre} {top}", tops[box.depth + 1] - 1
            lines = "".join(f"{start}L{child.centre} {end}" for child in box.children)
            yield f'<path data-from="{box.number}" d="{lines}"/>'
    yield "</g>"


def _node(box: Box, top: int) -> str:
    lines = []
    if box.label:
        lines.append(('class="label"', box.label))
    if box.word:
        # Scripts beyond Latin, Greek and Cyrillic have no italics, and look wrong slanted.
        slanted = box.word[0].isalnum() or box.word[0] in "'’"
        slanted &= all(c < "\u0530" or "\u1e00" <= c < "\u2070" for c in box.word)
        lines.append(('class="word"' + ' font-style="italic"' * slanted, box.word))
    texts = "".join(
        f'<text {style} x="{box.centre}" y="{top + _BASELINE + row * _LINE}">{escape(text)}</text>'
        for row, (style, text) in enumerate(lines)
    )
    if not lines:  # Unseen, but it gives a page something to point at.
        texts = f'<circle cx="{box.centre}" cy="{top}" r="{_LINE // 2}" fill="none"/>'
    kind = "leaf" if box.word else "phrase"
    return f'<g class="{kind}" data-node="{box.number}">{texts}</g>'
