"""The raw text that a workflow turns into trees, and the stage that parses it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from treewright.corpus.identity import stamp
from treewright.corpus.inputs import Corpus, RunOptions
from treewright.corpus.runner import running
from treewright.corpus.work import Work
from treewright.errors import InputError, UsageError, require_extra
from treewright.files import fingerprint, fingerprint_files
from treewright.formats.documents import InputOptions, read_pieces
from treewright.formats.sources import Paths, display_name, expand, is_url
from treewright.parsers.parser import Parser
from treewright.progress import log
from treewright.runtime.model import Request
from treewright.runtime.store.manifest import MANIFEST, WEIGHTS
from treewright.teaching.jury import JudgedTree
from treewright.trees import Tree
from treewright.trees.conventions import Language


class Labelled(NamedTuple):
    """What a parser made of a sentence."""

    tree: str
    votes: int | None
    """If the parser is a jury."""


class _Labelling(Work):
    def of_tree(self, tree: Tree) -> Labelled:
        return Labelled(str(tree), tree.votes if isinstance(tree, JudgedTree) else None)


class RawText:
    """Making one checks all that can be checked, since the parsing may be hours away."""

    def __init__(
        self, paths: Paths, input_options: InputOptions, workers: int, scheduler: str | None
    ):
        self._sources, self._input_options = expand(paths), input_options
        self._options = RunOptions(input_options, "skip", workers, scheduler)
        if not self._sources:
            raise UsageError("no raw text was named; give a file or folder of it")
        if scheduler:
            require_extra("cluster", "--scheduler")
        for source in self._sources:
            if not is_url(source) and stamp(source).size is None:
                cause = "is not a file, and the raw text is read more than once; save it first"
                raise InputError.at(display_name(source), None, cause)

    def error(self, cause: str) -> InputError:
        more = f" and {len(self._sources) - 1} more" if len(self._sources) > 1 else ""
        return InputError(f"{display_name(self._sources[0])}{more}: {cause}")

    def sentences(self, language: Language | None = None) -> Iterator[Sequence[str]]:
        """Each sentence's words. Without a language this is a check, and stops at a bad record."""
        for source in self._sources:
            for piece in read_pieces(source, self._input_options, skipping=language is not None):
                try:
                    if piece.error:
                        raise piece.error
                    found = piece.sentences(language or Language(), quiet=True)
                except InputError as error:
                    if language is None:
                        raise
                    log.warning("skipped %s", error)
                    continue
                yield from (sentence.words for sentence in found if sentence.words)

    def identity(self) -> str:
        """Unfinished runs have this stored, so it must not follow the names in the code."""
        own = self._input_options
        options = (
            f"Reading(input={own.input!r}, text_field={own.text_field!r}, "
            f"id_field={own.id_field!r}, encoding={own.encoding!r})"
        )
        stamps = [(source, stamp(source)) for source in self._sources]
        return fingerprint(stamps, options.encode(errors="replace"))

    def labelled(
        self, models: Sequence[Path], load: Callable[[], Parser], stage: Path
    ) -> Iterator[Labelled]:
        """Each sentence's tree. `stage` keeps a journal, which only a run that resumes reads."""
        folder = stage / fingerprint(self.identity(), models_identity(models))
        for other in set(stage.glob("*")) - {folder}:
            if other.is_dir():  # The Finder leaves a .DS_Store in each folder that it shows.
                shutil.rmtree(other)
        journal, is_from_the_start = folder / "journal.jsonl", False
        if not journal.exists():
            corpus = Corpus(self._sources, self._options, load)
            work = _Labelling(request=Request(only_printed=True))
            with running(corpus, work, journal, resume=True) as run:
                is_from_the_start = not run.tally.sentences
                for done in run:
                    run.write("".join(f"{json.dumps(found)}\n" for found in done.found))
                    yield from done.found if is_from_the_start else ()
        if not is_from_the_start:
            with journal.open("rb") as lines:
                yield from (Labelled(*json.loads(line)) for line in lines)


def models_identity(folders: Sequence[Path]) -> str:
    return fingerprint_files(
        p for f in folders for name in (MANIFEST, WEIGHTS) for p in f.glob(name)
    )
