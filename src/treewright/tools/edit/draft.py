"""A tree while Tsurgeon's rules change it.

`Tree` will not do: here a word is a node like any other, and between two rules a phrase may be
empty or a word may lack its tag.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from treewright.formats.treebank.verbatim import Verbatim
from treewright.trees import MISSING, Tree
from treewright.trees.labels import escape

_INDEX = re.compile(r".-([0-9]{1,9})\Z")
_OWN_SPELLING = re.compile(r"[\\\s]")
_BARE_BRACKET = re.compile(r"(?<!\\)[()]")
_NO_CHILDREN: list[DraftNode] = []
"""Shared by the words, and so never changed."""
LONG_ROW = 16
"""From this many sisters on, it pays to keep tables about them."""


class _AsWritten(str):
    """A label that is printed without escapes."""

    __slots__ = ()


class _Printed(dict[str, str]):
    """Each label as it is printed between these marks."""

    def __init__(self, before: str, after: str) -> None:
        self._before, self._after = before, after

    def __missing__(self, label: str) -> str:
        if isinstance(label, _AsWritten):
            return f"{self._before}{label}{self._after}"
        if len(self) > 100_000:
            self.clear()
        return self.setdefault(label, f"{self._before}{escape(label)}{self._after}")


_OPENING, _LAST_WORD, _WORD = _Printed(" (", ""), _Printed(" ", ")"), _Printed(" ", "")


class EditError(Exception):
    """What went wrong, for a caller that knows the rule and the tree."""


class DraftNode:
    __slots__ = ("children", "label", "last_place", "live", "parent", "source")
    last_place: int

    def __init__(
        self, label: str, parent: DraftNode | None = None, source: Tree | None = None
    ) -> None:
        self.label = label
        self.parent = parent
        self.children: list[DraftNode] = []
        self.source = source
        """The node that this came from; for a word, its tagged word."""
        self.live = True
        """False once it is out of the tree. It can still be copied."""

    @property
    def word(self) -> str | None:
        """The word, if this is its tag."""
        only = self.children[0] if len(self.children) == 1 else None
        return None if only is None or only.children else only.label

    def nodes(self) -> list[DraftNode]:
        """This node and all below it, in reading order."""
        found, stack = [], [self]
        while stack:
            node = stack.pop()
            found.append(node)
            stack += node.children[::-1]
        return found

    def copies(self) -> dict[DraftNode, DraftNode]:
        """A copy of each node of this subtree, joined as the originals are."""
        copies = {node: DraftNode(node.label, None, node.source) for node in self.nodes()}
        for node, copy in copies.items():
            copy.children = [copies[child] for child in node.children]
            for child in copy.children:
                child.parent = copy
        return copies

    def place(self) -> int:
        """Its index among its sisters."""
        assert self.parent is not None
        family = self.parent.children
        if len(family) < LONG_ROW:
            return family.index(self)
        # Edits sweep from the left, so in a long row the last place found is a good start.
        try:
            place = family.index(self, max(getattr(self.parent, "last_place", 0) - 8, 0))
        except ValueError:
            place = family.index(self)
        self.parent.last_place = place
        return place

    def path(self) -> list[int]:
        """The places on the way down from the root. Paths sort in reading order."""
        places, node = [], self
        while node.parent is not None:
            places.append(node.place())
            node = node.parent
        return places[::-1]

    def is_within(self, other: DraftNode) -> bool:
        node: DraftNode | None = self
        while node is not None and node is not other:
            node = node.parent
        return node is other

    def __str__(self) -> str:
        """As `Tsurgeon -s` prints it."""
        parts: list[str] = []
        stack: list[DraftNode | None] = [self]
        while stack:
            node = stack.pop()
            if node is None:
                parts.append(")")
            elif not (children := node.children):
                parts.append(_WORD[node.label])
            elif len(children) == 1 and not children[0].children:
                parts.append(_OPENING[node.label] + _LAST_WORD[children[0].label])
            else:
                parts.append(_OPENING[node.label])
                stack.append(None)
                stack += children[::-1]
        return "".join(parts)[1:]


class Draft:
    """Every change goes through here and is logged, so that a search can resume after it."""

    def __init__(self, tree: Tree) -> None:
        self.first_nodes = _nodes_for(tree)
        """Those that it began with, in reading order."""
        self.root = self.first_nodes[0]
        self.original, self.scheme = tree, tree.scheme
        self.annotation = tree.annotation
        """As for a `Tree`, with the signs of what earlier rules supply; see `needs.py`."""
        self.hidden: dict[int, DraftNode] = {}
        """By `id`, what the present rule does not see of a parser's tree: its empty elements."""
        self.written: set[DraftNode] = set()
        """The nodes that the present rule has labelled. It takes these literally, so as to end."""
        self.has_bare_words = False
        """Whether it came with words that have no tag, so that the result may have them too."""
        self.is_edited = False
        self.added = 0
        self.changed: list[tuple[DraftNode | None, DraftNode]] = []
        """Each node that was relabelled, or came or went, with the parent under which it did."""
        self.beside: list[DraftNode] = []
        """Nodes that have a new neighbour."""
        self.placed: list[DraftNode] = []
        """Nodes that are new or were moved. The others keep their reading order."""
        self._highest_index: int | None = None

    def close(self) -> None:
        """Let the nodes be freed at once: collecting their cycles would cost as much as an edit."""
        for node in self.first_nodes:
            node.parent = None

    def seen_children(self, node: DraftNode) -> list[DraftNode]:
        if not self.hidden:
            return node.children
        return [child for child in node.children if id(child) not in self.hidden]

    def relabel(self, node: DraftNode, label: str) -> None:
        old, node.label = node.label, label
        self.written.add(node)
        if node.live:
            self.changed.append((node.parent, node))
            if self._highest_index is not None:
                self._count_indices([label], [old])

    def splice(self, parent: DraftNode, start: int, end: int, nodes: Sequence[DraftNode]) -> None:
        """Put these nodes in the place of some of the parent's children."""
        family = parent.children = parent.children or []
        for node in family[start:end]:
            if node.parent is parent:
                node.parent = None
            self.changed.append((parent, node))
        for node in nodes:
            node.parent = parent
            self.changed.append((parent, node))
        self.beside += family[max(start - 1, 0) : start] + family[end : end + 1]
        family[start:end] = nodes

    def replace(self, old: DraftNode, nodes: Sequence[DraftNode]) -> None:
        """Put these nodes in another's place. The root's place takes exactly one."""
        if old.parent is not None:
            place = old.place()
            self.splice(old.parent, place, place + 1, nodes)
        elif len(nodes) == 1:
            self.root, nodes[0].parent = nodes[0], None
            self.changed += [(None, old), (None, self.root)]
        else:
            raise EditError(
                f"this leaves {'several trees' if nodes else 'no tree'}; "
                "keep the pattern off the root, as with > __"
            )

    def copy(self, top: DraftNode) -> dict[DraftNode, DraftNode]:
        """Copies that are about to be put in the tree."""
        copies = top.copies()
        self.added += len(copies)
        self.placed += copies.values()
        self.written.update(copy for copy in copies.values() if copy.source is None)
        if self.hidden:
            self.hidden.update((id(c), c) for n, c in copies.items() if id(n) in self.hidden)
        if self._highest_index is not None:
            self._count_indices([node.label for node in copies], [])
        return copies

    def discard(self, top: DraftNode) -> None:
        """Mark a detached node as gone, with whatever below it has not found a new parent."""
        gone = [top]
        for node in gone:
            node.live = False
            gone += [child for child in node.children if child.parent is node]
        if self._highest_index is not None:
            self._count_indices([], [node.label for node in gone])

    def highest_index(self) -> int:
        """The largest number that ends a label or word, as in `NP-3`."""
        if self._highest_index is None:
            self._highest_index = _highest_index(node.label for node in self.root.nodes())
        return self._highest_index

    def _count_indices(self, came: list[str], went: list[str]) -> None:
        highest = max(self._highest_index or 0, _highest_index(came))
        self._highest_index = None if highest and _highest_index(went) == highest else highest


class FileDraft(Draft):
    """A tree of a file as Tsurgeon reads it. What no rule changes is printed as it was written."""

    def __init__(self, tree: Tree) -> None:
        written = tree if isinstance(tree, Verbatim) else None
        super().__init__(written.children[0] if written else tree)
        self._around = (written.before, written.after) if written else ("", "")
        self._restores = bool(written and written.is_odd)
        if written and not written.is_odd:
            return
        for node in self.first_nodes:
            if node.label is MISSING and node.word and node.parent:
                self.replace(node, node.children)
                node.live, self.has_bare_words = False, True
            elif not node.children and node.source is not None and not node.source:
                self.has_bare_words = True  # A bracket that holds only a label.
            elif "\\" in node.label:
                node.label = _without_backslashes(node.label)
        self.first_nodes = self.root.nodes()

    def __str__(self) -> str:
        for node in self.root.nodes() if self._restores else ():
            if (source := node.source) is None:
                continue
            written = source.label if node.children else source.word or source.label
            if node.label != _without_backslashes(written):
                continue
            if not node.children and not source:
                node.label = _AsWritten(f"({written})")
            elif _OWN_SPELLING.search(written):
                node.label = _AsWritten(_BARE_BRACKET.sub(lambda found: escape(found[0]), written))
        return str(self.root).join(self._around)


def _without_backslashes(label: str) -> str:
    return label.replace("\\/", "/").replace("\\*", "*")


def _nodes_for(tree: Tree) -> list[DraftNode]:
    nodes: list[DraftNode] = []
    stack: list[Tree | None] = [tree]  # None closes a phrase.
    parent = above = DraftNode("")
    new = DraftNode.__new__
    while stack:
        source = stack.pop()
        if source is None:
            parent = parent.parent or above
            continue
        # Most of the time of editing a file goes here, and the constructor would double it.
        node = new(DraftNode)
        node.label, node.parent, node.source, node.live = source.label, parent, source, True
        parent.children.append(node)
        nodes.append(node)
        if (text := source._word) is None:
            node.children, parent = [], node
            stack.append(None)
            stack += source._children[::-1]
        else:
            word = new(DraftNode)
            word.label, word.parent, word.source, word.live = text, node, source, True
            node.children, word.children = [word], _NO_CHILDREN
            nodes.append(word)
    nodes[0].parent = None
    return nodes


def _highest_index(labels: Iterable[str]) -> int:
    found = (_INDEX.search(label) for label in labels if "-" in label)
    return max((int(index[1]) for index in found if index), default=0)
