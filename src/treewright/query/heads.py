"""Which child heads a phrase: by Collins's rules, content heads, or a file like `collins.toml`."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

import msgspec

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.sources import read_lines
from treewright.trees import Tree
from treewright.trees.cleaning import basic_label

_Rule = tuple[bool, list[frozenset[str]]]
"""Whether to scan from the right, and the sets of labels to scan for, in order."""

BUILT_IN = ("collins", "content")


def tregex_category(label: str) -> str:
    """A label's basic category as Tregex's `@` sees it: NP for `NP-SBJ` and for `NP^S`."""
    return basic_label(label, "-=|#^~_[")


class _Child(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def word(self) -> str | None: ...


class _RulesFile(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1]
    rules: dict[str, list[str]]
    extends: Literal["collins", "content"] | None = None
    skip: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    copulas: frozenset[str] = frozenset()
    predicates: frozenset[str] = frozenset()


class HeadRules:
    """Head rules: "collins" (the default), "content", or those in a TOML file."""

    def __init__(self, path: PathLike | None = None) -> None:
        source = os.fspath(path or _built_in("collins"))
        if source in BUILT_IN and not Path(source).is_file():
            source = _built_in(source)
        self._rules: dict[str, list[_Rule]] = {}
        self._skip: set[str] = set()
        self._conjunctions: set[str] = set()
        self._copulas: set[str] = set()
        self._predicates: set[str] = set()
        self._add(source)
        rules = (rule for each in self._rules.values() for rule in each)
        self._labels = set(self._rules).union(*(wanted for _, sets in rules for wanted in sets))

    def _add(self, source: str) -> None:
        try:
            stored = msgspec.toml.decode("".join(read_lines(source)), type=_RulesFile)
        except (msgspec.DecodeError, RecursionError) as error:
            message = f"not head rules of version 1 ({error}); see docs/search.md for the format"
            raise InputError.at(source, None, message) from None
        if stored.extends:
            self._add(_built_in(stored.extends))
        self._skip |= stored.skip
        self._conjunctions |= stored.conjunctions
        self._copulas |= stored.copulas
        self._predicates |= stored.predicates
        self._rules |= {
            label: [_read_rule(rule, labels, source) for rule in rules]
            for labels, rules in stored.rules.items()
            for label in labels.split("|")
        }

    def head_child(self, tree: Tree) -> Tree | None:
        """The child that heads this phrase; None for a word."""
        if not tree.children:
            return None
        return tree.children[self._head_place(tree.label, tree.children)]

    def _head_place(self, parent: str, children: Sequence[_Child]) -> int:
        if len(children) == 1:
            return 0
        labels = [self._category(child.label) for child in children]
        head = self._choose(self._category(parent), labels)
        before = [place for place in range(head) if labels[place] not in self._skip]
        if len(before) > 1 and labels[before[-1]] in self._conjunctions:
            head = before[-2]
        if self._copulas and (children[head].word or "").lower() in self._copulas:
            later = range(head + 1, len(labels))
            return next((place for place in later if labels[place] in self._predicates), head)
        return head

    def _category(self, label: str) -> str:
        # Rules of another scheme may name a label such as N_SG, which Tregex would cut.
        category = basic_label(label)
        return category if category in self._labels else tregex_category(label)

    def head_word(self, tree: Tree) -> Tree | None:
        """The tagged word reached by following head children; None if there are no words."""
        node: Tree | None = tree
        while node is not None and node.word is None:
            node = self.head_child(node)
        return node

    def _choose(self, parent: str, labels: list[str]) -> int:
        places = forwards = range(len(labels))
        for from_right, priorities in self._rules.get(parent) or self._rules.get("*") or ():
            places = forwards[::-1] if from_right else forwards
            for wanted in priorities:
                if not wanted.isdisjoint(labels):
                    return next(place for place in places if labels[place] in wanted)
        return next((place for place in places if labels[place] not in self._skip), places[0])


def _built_in(name: str) -> str:
    return str(Path(__file__).with_name(f"{name}.toml"))


def _read_rule(rule: str, labels: str, source: str) -> _Rule:
    side, *priorities = rule.split() or [""]
    if side not in ("left", "right"):
        message = f"the rule {rule!r} for {labels} has no side; start it with left or right"
        raise InputError.at(source, None, message)
    return side == "right", [frozenset(priority.split("|")) for priority in priorities]


@functools.cache
def collins_rules() -> HeadRules:
    return HeadRules()


def head_child(tree: Tree) -> Tree | None:
    return collins_rules().head_child(tree)


def head_word(tree: Tree) -> Tree | None:
    return collins_rules().head_word(tree)
