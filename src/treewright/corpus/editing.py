"""Editing files: `edit()`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from treewright.corpus.analysed import Corpus, Sources
from treewright.errors import UsageError
from treewright.files import PathLike, open_output
from treewright.formats.documents import InputOptions
from treewright.formats.names import check_name
from treewright.progress import log
from treewright.tools.edit.draft import Draft, DraftNode
from treewright.tools.edit.script import Script, excerpt, run_scripts
from treewright.tools.search.needs import annotation_of
from treewright.tools.search.pattern import Pattern
from treewright.tools.search.suggestions import Suggestions
from treewright.trees import Tree
from treewright.trees.conventions import Scheme

if TYPE_CHECKING:
    from treewright.parsers.parser import Parser


def edit(
    scripts: Script | Iterable[Script],
    sources: Sources,
    output: PathLike | None = None,
    *,
    scheme: PathLike | Scheme | None = None,
    parser: Parser | Callable[[], Parser] | None = None,
    input: str | None = None,
    text_field: str = "text",
    id_field: str | None = None,
    encoding: str = "utf-8",
    keep_crossings: bool = False,
) -> int:
    """Write every tree, edited, to `output` or standard output, as `Tsurgeon -s` prints it.

    Returns how many trees a rule matched. The other arguments are as for `search`.
    """
    scripts = [scripts] if isinstance(scripts, Script | str) else list(scripts)
    if not all(isinstance(script, Script) for script in scripts):
        raise UsageError("edit takes scripts; make one with Script(text) or Script.from_file(name)")
    check_name(output, "brackets")
    input_options = InputOptions(
        input=input, text_field=text_field, id_field=id_field, encoding=encoding
    )
    patterns = [rule.pattern for script in scripts for rule in script._rules]
    # Only the first rule is sure to see the trees as they come; later ones may use its labels.
    first, later = patterns[:1], _LaterRules(patterns)
    corpus = Corpus(
        sources, input_options, parser, scheme, keep_crossings=keep_crossings, patterns=first
    )
    script_files = [script._path for script in scripts if script._path]
    suggestions = Suggestions(first[0]._literals if first else ())
    count = matched = 0
    with open_output(output, [*corpus.paths, *script_files]) as stream:
        for document in corpus:
            for number, tree in suggestions.watch(document.trees):
                count += 1
                if not tree:
                    stream.write(f"{tree}\n")
                    continue
                name = partial(_tree_name, document.name, number, tree)
                draft = run_scripts(scripts, partial(_as_tsurgeon_reads_it, tree), name)
                stream.write(f"{draft.root}\n")
                matched += draft.is_edited
                later.note(tree, draft)
                draft.close()
    later.warn()
    if not matched:  # A rule that works may well name a label that only it brings in.
        suggestions.warn(matched=False)
    if output not in (None, "-"):
        log.info("trees written to %s: %d, of which %d were edited", output, count, matched)
    return matched


class _LaterRules:
    """Finds rules after the first that never matched for want of function tags or traces."""

    def __init__(self, patterns: list[Pattern]) -> None:
        self._first, self._unmatched = patterns[:1], set(patterns[1:])
        self._schemes: set[Scheme] = set()
        self._seen: set[str] = set()

    def note(self, tree: Tree, draft: Draft) -> None:
        self._unmatched -= draft.matched
        self._schemes.add(tree.scheme)
        if self._wanting():
            self._seen.update(annotation_of(tree))

    def warn(self) -> None:
        for need in sorted(self._wanting()):
            log.warning(
                "a rule after the first needs %s, but these trees have none; text gets only what "
                "the first rule needs, so edit the output of `treewright parse --%s`",
                *(need.replace("_", " "), need.replace("_", "-")),
            )

    def _wanting(self) -> set[str]:
        # The corpus warns of what the first rule lacks.
        return self._needs(self._unmatched) - self._needs(self._first) - self._seen

    def _needs(self, patterns: Iterable[Pattern]) -> set[str]:
        return {n for each in patterns for scheme in self._schemes for n in each._needs(scheme)}


def _tree_name(document: object, number: int, tree: Tree) -> str:
    return f"tree {number + 1} of {document} ({excerpt(tree)})"


def _as_tsurgeon_reads_it(tree: Tree) -> Draft:
    """Under the outer brackets that its file had, and without the backslash of `\\/` and `\\*`."""
    wrappers = getattr(tree, "written_wrappers", (tree.label,))
    draft = Draft(tree if wrappers or len(tree.children) > 1 else tree.children[0])
    if wrappers:
        draft.root.label = wrappers[-1]
    for label in wrappers[:-1]:
        inner, draft.root = draft.root, DraftNode(label)
        inner.parent, draft.root.children = draft.root, [inner]
        draft.first_nodes.insert(0, draft.root)
    for node in [node for node in draft.first_nodes if "\\" in node.label]:
        node.label = node.label.replace("\\/", "/").replace("\\*", "*")
    return draft
