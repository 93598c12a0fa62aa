"""Brackets as people type them: `[[the cat] [sat [on [the mat]]]]`, or `[NP: the cat]`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial

from treewright.formats import nesting
from treewright.formats.nesting import BrokenTree, Entry, Item, Notation
from treewright.trees import MISSING, ROOT, Tree
from treewright.trees.cleaning import WRAPPERS, under_root
from treewright.trees.escapes import escape, unescape

_PHRASE_NAME = re.compile(
    r"(?:ROOT|S|SBAR|SBARQ|SINV|SQ|(?:WH)?(?:[NVPADCTIQ]|ADJ|ADV|Adj|Adv)P)(?:[-=][-=A-Z0-9]+)?"
)
_CATEGORY = re.compile(r"[A-Z][-=+$'’A-Z0-9]*|[A-Z][a-z]+P|Det|Adj|Adv|Aux|Pro|Prep|Conj|Comp|Neg")


def is_phrase_name(token: str) -> bool:
    """Whether this is one of the customary labels, which need no colon."""
    return _PHRASE_NAME.fullmatch(token) is not None


def is_marked_label(token: str) -> bool:
    return token.endswith(":") and len(token) > 1


def read(lines: Iterable[str], source: str, notation: Notation = nesting.SQUARE) -> Iterator[Entry]:
    return nesting.read_entries(lines, source, notation, partial(parse_trees, notation=notation))


def parse_trees(text: str, notation: Notation = nesting.SQUARE) -> list[Tree]:
    """All of `text` is one sentence, so its outermost brackets may be left off."""
    if notation.opening not in text and notation.closing not in text:
        raise nesting.stray_text(text)
    close = partial(_close, all_labelled=_is_textbook_style(text, notation))
    items: list[Item] = []
    for item in nesting.fold(text, notation, close):
        items.append(item)
        nesting.check_length(len(items))
    lone = items[0] if len(items) == 1 else None
    tree = under_root(lone if isinstance(lone, Tree) else _phrase(MISSING, items))
    nesting.check_length(len(tree.leaves()))
    return [tree]


def _is_textbook_style(text: str, notation: Notation) -> bool:
    """Whether every bracket opens with a category, as in `[S [NP [D the] [N cat]] [VP sat]]`."""
    firsts = (match[1] for match in re.finditer(rf"\{notation.opening}\s*+([^\s()\[\]]*+)", text))
    return is_phrase_name(next(firsts, "")) and all(map(_CATEGORY.fullmatch, firsts))


def _close(items: list[Item], outermost: bool, *, all_labelled: bool) -> Tree | None:
    if not items:
        return Tree(ROOT) if outermost else None
    first, *rest = items
    if isinstance(first, Tree) or not rest:
        return _phrase(MISSING, items)
    if is_marked_label(first):
        return _phrase(escape(first[:-1]), rest)
    if is_phrase_name(first):
        return _phrase(first, rest)
    if not all_labelled:
        return _phrase(MISSING, items)
    if len(rest) == 1 and isinstance(rest[0], str) and not first.endswith(("P", "'", "’")):
        return Tree(first, word=unescape(rest[0]))
    return _phrase(first, rest)


def _phrase(label: str, items: list[Item]) -> Tree:
    if not items:
        raise BrokenTree("these brackets hold no word; add some, or remove them")
    return Tree(
        label, [Tree(MISSING, word=unescape(i)) if isinstance(i, str) else i for i in items]
    )


def _spell(word: str) -> str:
    return re.sub(r"[\[\]\\]", r"\\\g<0>", re.sub(r"\s", "_", word))


def _opening(node: Tree) -> str:
    first = node.children[0].word if node.children else None
    looks_like_label = first is not None and (is_marked_label(first) or is_phrase_name(first))
    if node.label == MISSING and not looks_like_label:
        return "["
    return f"[{_spell(escape(node.label))}: "


def to_typed(tree: Tree) -> str:
    """The tree in square brackets, with its labels but without tags, for a person to correct."""
    if not tree:
        return "[]"
    top = under_root(tree)
    if len(top.children) == 1 and top.children[0].children:
        top = top.children[0] if top.children[0].label not in WRAPPERS else top
    parts: list[str] = []
    pending: list[Tree | str] = [top]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node.word is not None:
            parts.append(_spell(node.word))
        else:
            parts.append(_opening(node))
            spaced: list[Tree | str] = [part for child in node.children for part in (" ", child)]
            pending.extend(["]", *spaced[:0:-1]])
    return "".join(parts)
