"""The raw text that a workflow turns into trees, and the stage that parses it."""

from __future__ import annotations

import codecs
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from treewright.corpus.identity import stamp
from treewright.corpus.inputs import Corpus, RunOptions
from treewright.corpus.runner import running
from treewright.corpus.work import Work
from treewright.errors import InputError, UsageError, require_extra
from treewright.files import fingerprint, fingerprint_files, replacing
from treewright.formats.documents import InputOptions, read_pieces
from treewright.formats.sources import Paths, display_name, expand, is_url
from treewright.parsers.parser import Parser
from treewright.runtime.model import Request
from treewright.runtime.store.manifest import MANIFEST, WEIGHTS
from treewright.trees.conventions import Language

_BRACKETS = Work(request=Request(only_printed=True))


class RawText:
    """Making one checks all that can be checked, since the parsing may be hours away."""

    def __init__(
        self, paths: Paths, input_options: InputOptions, workers: int, scheduler: str | None
    ):
        self._sources, self._input_options = expand(paths), input_options
        self._workers, self._scheduler = workers, scheduler
        if not self._sources:
            raise UsageError("no raw text was named; give a file or folder of it")
        if workers < 1 or (workers > 1 and scheduler):
            raise UsageError("give either --workers, of at least 1, or --scheduler")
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
        """Each sentence's words, by default split as in any language. Stops at a bad record."""
        for source in self._sources:
            for piece in read_pieces(source, self._input_options):
                found = piece.sentences(language or Language(), quiet=True)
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

    def parse(
        self,
        models: Sequence[Path],
        load: Callable[[], Parser],
        stage: Path,
        work: Work = _BRACKETS,
    ) -> Path:
        """A file of the work's line for each tree. The parser loads only if some are missing."""
        folder = stage / fingerprint(self.identity(), models_identity(models))
        output = folder / "trees.penn"
        if not output.exists():
            options = RunOptions(self._input_options, "skip", self._workers, self._scheduler)
            with running(Corpus(self._sources, options, load), work, output, resume=True) as run:
                for done in run:
                    run.write("".join(f"{line}\n" for line in done.found))
        for other in set(stage.iterdir()) - {folder}:
            if other.is_dir():  # The Finder leaves a .DS_Store in each folder that it shows.
                shutil.rmtree(other)
        return output

    def recoded(self, trees: Path, stages: Path) -> Path:
        """A UTF-8 file in the text's encoding, since `train` reads all its files in one."""
        if codecs.lookup(encoding := self._input_options.encoding).name.startswith("utf-8"):
            return trees
        copy = stages / "recoded" / trees.name
        with replacing(copy) as scratch:
            scratch.write_bytes(trees.read_bytes().decode().encode(encoding, "replace"))
        return copy


def models_identity(folders: Sequence[Path]) -> str:
    return fingerprint_files(
        p for f in folders for name in (MANIFEST, WEIGHTS) for p in f.glob(name)
    )
