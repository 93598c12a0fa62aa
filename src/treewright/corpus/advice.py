"""What a run's patterns need of its trees, and advice where the trees do not fit them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from treewright.progress import log
from treewright.tools.search.needs import FUNCTION_TAGS, TRACES, annotation_of
from treewright.tools.search.pattern import Pattern
from treewright.tools.search.suggestions import Suggestions
from treewright.trees import Tree
from treewright.trees.conventions import Scheme

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine
    from treewright.runtime.model import Request


def needs(patterns: Iterable[Pattern], scheme: Scheme) -> set[str]:
    return {need for pattern in patterns for need in pattern.needs(scheme)}


def request_for(patterns: Sequence[Pattern], engine: Engine, scheme: Scheme | None) -> Request:
    """What the patterns need and the parser can add. Warns of the rest."""
    from treewright.runtime.model import Request

    conventions = engine.manifest.conventions
    needed = needs(patterns, scheme or conventions.scheme)
    if conventions.function_tags:  # Its labels always have them.
        needed.discard(FUNCTION_TAGS)
    able = {need for need in needed if need in engine.abilities}
    for need in sorted(needed - able):
        log.warning(
            "the pattern needs %s, which the model %s has not learned; choose another --model",
            *(need.replace("_", " "), engine.folders[0].name),
        )
    return Request(function_tags=FUNCTION_TAGS in able, traces=TRACES in able)


class Lookout:
    """Watches the trees of one job. The run joins those of all its jobs."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        literals = [literal for pattern in patterns for literal in pattern.literals]
        self._suggestions = Suggestions(literals, [pattern.text for pattern in patterns])
        self.needed: set[str] = set()
        """The annotation that the patterns need of stored trees."""
        self.seen: set[str] = set()
        """The annotation that those have."""

    def see(self, tree: Tree, *, is_stored: bool) -> None:
        self._suggestions.see(tree)
        if is_stored:
            self.needed |= needs(self._patterns, tree.scheme)
            if not self.needed <= self.seen:
                self.seen.update(annotation_of(tree))

    def join(self, later: Lookout) -> None:
        self._suggestions.join(later._suggestions)
        self.needed |= later.needed
        self.seen |= later.seen

    def warn_of_needs(self) -> None:
        for need in sorted(self.needed - self.seen):
            log.warning(
                "the pattern needs %s, but these trees have none; give their text, or parse it "
                "with --%s",
                *(need.replace("_", " "), need.replace("_", "-")),
            )

    def suggest(self, *, matched: bool) -> None:
        self._suggestions.warn(matched=matched)
