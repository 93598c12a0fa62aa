"""`Pattern`: a Tregex pattern or a named pattern, ready to search trees."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from treewright.errors import InputError
from treewright.files import PathLike
from treewright.query.conditions import leading_label
from treewright.query.heads import HeadRules
from treewright.query.syntax import read_pattern
from treewright.query.view import Node, View, Word
from treewright.trees import Tree


class Match(NamedTuple):
    node: Tree
    names: dict[str, Tree]
    """The nodes that the pattern names, without those of parts that did not match."""


class Pattern:
    """A Tregex pattern such as `NP < PP`, which may use named ones: `{passive} < PP`.

    A match on a word is reported as its tagged word. `timeout` bounds one call, in seconds, and
    past it comes an `InputError`. `head_rules` is "content" or a file; see `HeadRules`. A pattern
    can be shared between threads.
    """

    def __init__(self, text: str, *, head_rules: PathLike | None = None) -> None:
        self.text = text
        self._condition, self.names, self._literals = read_pattern(text)
        self._label = leading_label(self._condition)
        self._rules_file = head_rules
        self._rules = None if head_rules is None else HeadRules(head_rules)

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Pattern, head_rules=self._rules_file), (self.text,)

    def search(self, tree: Tree, *, timeout: float | None = None) -> list[Tree]:
        """The matching nodes at or below `tree`, each once, in reading order."""
        return [match.node for match in self.matches(tree, timeout=timeout)]

    def matches(
        self, tree: Tree, *, all_matches: bool = False, timeout: float | None = None
    ) -> Iterator[Match]:
        """The first way in which each node matches or, with `all_matches`, every way."""
        view = View(tree, self._rules, timeout, all_matches)
        last = None
        try:
            for node in self._candidates(view, tree):
                view.seconds_left()
                for way in self._condition.needed_ways(view, node, {}):
                    if all_matches or _tagged(node) is not last:
                        last = _tagged(node)
                        names = {n: _tagged(way[f"={n}"]) for n in self.names if f"={n}" in way}
                        yield Match(last, names)
                    if not all_matches:
                        break
        except TimeoutError:
            raise InputError(
                "the pattern took too long to match; simplify it, or search less text"
            ) from None

    def _candidates(self, view: View, tree: Tree) -> Iterable[Node]:
        if not tree:
            return ()
        return view.below(tree) if self._label is None else self._label.accepted_below(view, tree)


def _tagged(node: Node) -> Tree:
    return node.parent if isinstance(node, Word) else node


_compiled = functools.lru_cache(maxsize=64)(Pattern)


def matching_nodes(tree: Tree, pattern: str) -> list[Tree]:
    return _compiled(pattern).search(tree)
