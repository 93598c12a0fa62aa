"""Round brackets exactly as they are written, for a command that writes them back."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from treewright.errors import InputError
from treewright.formats.treebank import brackets, nesting
from treewright.formats.treebank.nesting import BrokenTree, Entry, Item, Notation
from treewright.trees import MISSING, ROOT, Tree
from treewright.trees.labels import unescape

_NO_TREE = re.compile(r"[\s()]*")


class Verbatim(Tree):
    """A ROOT over one tree's own outermost bracket, with the text that stands around it.

    A word without a tag has the tag MISSING, and a label may be empty or have no children.
    """

    __slots__ = ("after", "before", "is_odd")

    def __init__(self, top: Tree | None, before: str, after: str, is_odd: bool) -> None:
        super().__init__(ROOT, [top] if top else ())
        self.before, self.after, self.is_odd = before, after, is_odd
        """`is_odd` is whether it may have such nodes, or spellings that printing would change."""

    def __reduce__(self) -> tuple[Any, ...]:
        top = self.children[0] if self else None
        return _restored, (top, self.before, self.after, self.is_odd, self.scheme)


def _restored(*arguments: Any) -> Verbatim:
    tree = Verbatim(*arguments[:-1])
    tree.scheme = arguments[-1]
    return tree


class Surrounded(NamedTuple):
    text: str
    line: int
    before: str
    """Comments, blank lines and a line's ID."""
    after: str


def surrounded(lines: Iterable[str], source: str, notation: Notation) -> Iterator[Surrounded]:
    """Each tree's text. The last has none, and comes with the rest of the file."""
    waiting: deque[str] = deque()

    def noted() -> Iterator[str]:
        for line in lines:
            waiting.append(line.rstrip("\r\n") + "\n")
            yield line

    first_waiting, was_long = 1, False
    for text, line in nesting.tree_texts(noted(), notation, source):
        if not text:
            continue
        between = [waiting.popleft() for _ in range(line - first_waiting)]
        height = text.rstrip("\n").count("\n") + 1
        opening, *_ = [waiting.popleft() for _ in range(height)]
        before, _, after = opening.partition(text.partition("\n")[0].strip())
        if was_long and between[:1] and between[0].isspace():
            del between[0]  # It parted two trees that now have a line each.
        before = "".join(between) + before.removeprefix("\ufeff").lstrip()
        first_waiting, was_long = line + height, height > 1
        yield Surrounded(text, line, before, after.rstrip())
    yield Surrounded("", first_waiting + len(waiting), "".join(waiting).rstrip(), "")


def read(lines: Iterable[str], source: str, notation: Notation) -> Iterator[Entry]:
    """What stands between trees goes with the next, or else with the last."""
    last: tuple[Verbatim, int] | None = None
    for text, line, before, after in surrounded(lines, source, notation):
        if not text:
            if last and before:
                last[0].after += f"\n{before}"
            break
        try:
            tops, is_odd = _parse(text, notation)
        except BrokenTree as fault:
            yield from [last] if last else ()
            last = None
            yield InputError.at(source, line + text.count("\n", 0, fault.offset), str(fault)), line
            continue
        if not any(tops):  # A failed parse.
            tops, before = [Tree("")], before + " ".join(text.split())
        for top in tops:
            yield from [last] if last else ()
            last = Verbatim(top, before, after * (top is tops[-1]), is_odd), line
            before = ""
    if last:
        yield last


def _parse(text: str, notation: Notation) -> tuple[list[Tree], bool]:
    if _NO_TREE.fullmatch(text) and not notation.depth_change(text):
        return [], False
    if "\\" not in text and (tree := brackets.regular(text)):
        return [tree], False
    return nesting.fold_trees(text, replace(notation, keeps_backslashes=True), _close), True


def _close(items: list[Item], outermost: bool) -> Tree:
    label = items.pop(0) if items and isinstance(items[0], str) else ""
    assert isinstance(label, str)
    if len(items) == 1 and isinstance(items[0], str):
        return Tree(label, word=unescape(items[0]))
    return Tree(
        label, [Tree(MISSING, word=unescape(i)) if isinstance(i, str) else i for i in items]
    )
