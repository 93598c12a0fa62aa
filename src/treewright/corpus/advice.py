"""What a run's patterns need of its trees, and advice where the trees do not fit them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from treewright.errors import InputError
from treewright.progress import log
from treewright.tools.search.needs import annotation_of, described
from treewright.tools.search.suggestions import Suggestions
from treewright.trees import Tree
from treewright.trees.conventions import Scheme
from treewright.trees.dependencies import DEPENDENCIES
from treewright.trees.tree import FUNCTION_TAGS, TRACES, UNRECORDED

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine
    from treewright.runtime.model import Request
    from treewright.tools.search.pattern import Pattern

    _Needs = Callable[[Scheme], Iterable[tuple[Pattern | None, frozenset[str]]]]


def request_for(needed: set[str], engine: Engine) -> Request:
    from treewright.runtime.model import Request

    if engine.manifest.conventions.function_tags:  # Its labels always have them.
        needed = needed - {FUNCTION_TAGS}
    if lacking := needed - engine.abilities:
        raise InputError(
            f"the pattern needs {described(lacking)[0]}, which the model "
            f"{engine.folders[0].name} has not learned; choose another --model"
        )
    return Request(
        function_tags=FUNCTION_TAGS in needed,
        traces=TRACES in needed,
        dependencies=DEPENDENCIES in needed,
    )


class Lookout:
    """Watches the trees that one worker sees. The run joins what all of them saw."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        literals = [literal for pattern in patterns for literal in pattern.literals]
        self._suggestions = Suggestions(literals, [pattern.text for pattern in patterns])
        self._scheme: Scheme | None = None
        self._needs: list[tuple[Pattern | None, frozenset[str]]] = []
        self.needed: set[str] = set()
        """What is needed of trees that do not say which annotation they have: each kind, and
        "kind: pattern" for each pattern that must either match or meet with it."""
        self.seen: set[str] = set()
        """Those of `needed` that some tree has met."""

    def see(self, tree: Tree, needs: _Needs) -> None:
        self._suggestions.see(tree)
        if tree.annotation is not None and UNRECORDED not in tree.annotation:
            return  # The pattern itself refuses what it lacks.
        if (scheme := tree.scheme) is not self._scheme:
            self._scheme, self._needs = scheme, list(needs(scheme))
        for pattern, kinds in self._needs:
            for kind in kinds:
                self.needed.add(kind)
                if kind not in self.seen:
                    self.seen.update(annotation_of(tree))
                if pattern and (own := f"{kind}: {pattern.text}") not in self.seen:
                    self.needed.add(own)
                    if kind in self.seen or pattern.search(tree):
                        self.seen.add(own)

    def join(self, later: Lookout) -> None:
        self._suggestions.join(later._suggestions)
        self.needed |= later.needed
        self.seen |= later.seen

    def check_needs(self) -> None:
        """A treebank is matched as by Tregex, so only a search that finds nothing is refused."""
        unmet = [entry.partition(": ") for entry in self.needed - self.seen]
        if kinds := {kind for kind, _, _ in unmet} - self.seen:
            words, flags, _ = described(kinds)
            message = (
                f"the pattern needs {words}, but these trees have none; give their text, or "
                f"parse it with {flags}"
            )
            if any(pattern and kind in kinds for kind, _, pattern in unmet):
                raise InputError(message)
            log.warning("%s", message)

    def suggest(self, *, matched: bool) -> None:
        self._suggestions.warn(matched=matched)
