"""Editing files: `edit()`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from treewright.corpus.inputs import RunOptions, Workers
from treewright.corpus.runner import is_stream, running
from treewright.corpus.stored import Sources, TreesOrText
from treewright.corpus.work import Work
from treewright.errors import InputError, UsageError
from treewright.files import PathLike
from treewright.formats.documents import InputOptions
from treewright.formats.names import check_name
from treewright.progress import log
from treewright.tools.edit.draft import Draft, DraftNode
from treewright.tools.edit.script import Script, excerpt, run_scripts
from treewright.tools.search.needs import annotation_of
from treewright.trees import Tree
from treewright.trees.conventions import Scheme

if TYPE_CHECKING:
    from treewright.parsers.parser import Parser

_THIS_TREE = "\0"
"""Stands in a message for the tree's number and document, which a worker does not know."""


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
    resume: bool = False,
    workers: Workers = 1,
    scheduler: str | None = None,
) -> int:
    """Write every tree, edited, to `output` or standard output, as `Tsurgeon -s` prints it.

    Returns how many trees a rule matched. `resume` continues an unfinished file, and the other
    arguments are as for `search`.
    """
    scripts = [scripts] if isinstance(scripts, Script | str) else list(scripts)
    if not all(isinstance(script, Script) for script in scripts):
        raise UsageError("edit takes scripts; make one with Script(text) or Script.from_file(name)")
    check_name(output, "brackets")
    reading = InputOptions(input=input, text_field=text_field, id_field=id_field, encoding=encoding)
    options = RunOptions(reading, "stop", workers, scheduler)
    corpus = TreesOrText(sources, options, parser, scheme, keep_crossings)
    patterns = [pattern for script in scripts for pattern in script.patterns]
    # Only the first rule is sure to see the trees as they come; later ones may use its labels.
    work, later, warned = _Editing(scripts, patterns=patterns[:1]), _LaterRules(), False
    with running(corpus, work, output, resume=resume) as run:
        for done in run:
            for number, edited in enumerate(done.found, done.number):
                if edited.error or (edited.warning and not warned):
                    name = f"tree {number + 1} of {done.document.name}"
                    if edited.error:
                        raise InputError(edited.error.replace(_THIS_TREE, name))
                    log.warning("%s", edited.warning.replace(_THIS_TREE, name))
                    warned = True
                run.write(f"{edited.text}\n")
                run.tally.matched += edited.is_edited
                later.note(edited)
        later.warn()
        if not run.tally.matched:  # A rule that works may well name a label that only it brings in.
            run.advise(matched=False)
    if not is_stream(output):
        counts = run.tally.sentences, run.tally.matched
        log.info("trees written to %s: %d, of which %d were edited", output, *counts)
    return run.tally.matched


class _Edited(NamedTuple):
    text: str = ""
    is_edited: bool = False
    warning: str = ""
    error: str = ""
    needs: Sequence[tuple[int, str, bool]] = ()
    """A later rule's number, a need of its own, and whether it matched or the tree meets that."""


@dataclass(frozen=True)
class _Editing(Work):
    scripts: Sequence[Script]

    def files(self) -> list[PathLike]:
        return [file for script in self.scripts for file in script.files]

    def of_tree(self, tree: Tree) -> _Edited:
        if not tree:
            return _Edited(str(tree))
        warnings: list[str] = []
        try:
            draft = run_scripts(
                self.scripts,
                partial(_as_tsurgeon_reads_it, tree),
                lambda: f"{_THIS_TREE} ({excerpt(tree)})",
                warnings.append,
            )
        except InputError as error:
            return _Edited(error=str(error))
        patterns = [pattern for script in self.scripts for pattern in script.patterns]
        needs = [
            (number, need, pattern in draft.matched or need in annotation_of(tree))
            for number, pattern in enumerate(patterns[1:])
            for need in pattern.needs(tree.scheme) - patterns[0].needs(tree.scheme)
        ]
        edited = _Edited(str(draft.root), draft.is_edited, "".join(warnings[:1]), needs=needs)
        draft.close()
        return edited


class _LaterRules:
    """Finds rules after the first that never matched for want of function tags or traces."""

    def __init__(self) -> None:
        self._is_met: dict[tuple[int, str], bool] = {}

    def note(self, edited: _Edited) -> None:
        for rule, need, is_met in edited.needs:
            self._is_met[rule, need] = is_met or self._is_met.get((rule, need), False)

    def warn(self) -> None:
        for need in sorted({need for (_, need), is_met in self._is_met.items() if not is_met}):
            log.warning(
                "a rule after the first needs %s, but these trees have none; text gets only what "
                "the first rule needs, so edit the output of `treewright parse --%s`",
                *(need.replace("_", " "), need.replace("_", "-")),
            )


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
