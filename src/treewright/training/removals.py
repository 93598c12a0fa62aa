"""Telling the user which annotation training takes off the trees, and how to keep it."""

from __future__ import annotations

from collections import Counter

from treewright.progress import log
from treewright.trees import Tree
from treewright.trees.cleaning import is_trace
from treewright.trees.conventions import Conventions
from treewright.trees.labels import split_label


class Removals:
    """Counts the annotation of trees as they were read."""

    def __init__(self) -> None:
        self._labels: Counter[str] = Counter()
        self._traces = 0

    def add(self, tree: Tree) -> None:
        pending, labels = [tree], []
        while pending:
            node = pending.pop()
            if node.word is not None and is_trace(node.label, node.word):
                self._traces += 1
            else:
                labels.append(node.label)
                pending += node.children
        self._labels.update(labels)

    def has_annotation(self, conventions: Conventions) -> bool:
        """Whether any traces or function tags are removed."""
        parts = (split_label(label, conventions.scheme.separators) for label in self._labels)
        has_functions = not conventions.function_tags and any(part.functions for part in parts)
        return has_functions or self._traces > 0

    def report(self, conventions: Conventions, *, annotates: bool) -> None:
        """`annotates` says that function tags and traces will be learned after the phrases."""
        separators = conventions.scheme.separators
        parts = {label: split_label(label, separators) for label, _ in self._labels.most_common()}
        if not (conventions.function_tags or annotates):
            found = [label for label, part in parts.items() if part.functions]
            self._say("function tags", found, "to keep them, add --set data.function_tags=true")
        if not conventions.features:
            found = [label for label, part in parts.items() if part.features]
            self._say("features", found, "to keep them, add --set data.features=true")
        found = [label for label, part in parts.items() if part.gap_index]
        self._say("indices of gapping", found, "they cannot be kept")
        if self._traces and not annotates:
            log.info(
                "Removed %s traces and other empty elements, with their indices; only "
                "`treewright train` learns them",
                f"{self._traces:,}",
            )

    def _say(self, what: str, labels: list[str], remedy: str) -> None:
        if labels:
            count = sum(self._labels[label] for label in labels)
            log.info(
                "Removed the %s from %s labels, such as %s; %s",
                *(what, f"{count:,}", ", ".join(labels[:3]), remedy),
            )
