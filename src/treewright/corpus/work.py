"""What a worker does with a job: it parses any text, and gives each tree to a `Work`."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from treewright.corpus.advice import Lookout, request_for
from treewright.errors import InputError
from treewright.files import PathLike
from treewright.formats.documents import Content
from treewright.trees import Sentence, Tree
from treewright.trees.conventions import Scheme

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine
    from treewright.runtime.model import Request
    from treewright.tools.search.pattern import Pattern


THIS_TREE = "\0"
"""Stands in a message for the tree's number and document, which a worker does not know."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """A command's share of a worker's job. It keeps no state, and travels by pickle.

    A run resumes only if the repr is unchanged, so that must show all that affects the output.
    """

    patterns: Sequence[Pattern] = ()
    """Mistakes in these draw advice."""
    request: Request | None = None
    """What the parser is asked for: by default, what the patterns need."""
    scheme: Scheme | None = None
    """The corpus's, if it replaces the trees' own."""

    def of_tree(self, tree: Tree) -> Any:
        """What the command needs of one tree: by default, its brackets."""
        return str(tree)

    def needs(self, scheme: Scheme) -> list[tuple[Pattern | None, frozenset[str]]]:
        """The annotation that is needed, with the pattern that must not find 0 for want of it."""
        return [(pattern, pattern.needs(scheme)) for pattern in self.patterns]

    def files(self) -> list[PathLike]:
        """Those that it was made from."""
        return [file for pattern in self.patterns for file in pattern.files]

    def prepared(self, engine: Engine | None, scheme: Scheme | None) -> Work:
        request = self.request if engine else None
        if engine and not request:
            needs = self.needs(scheme or engine.manifest.conventions.scheme)
            request = request_for({kind for _, kinds in needs for kind in kinds}, engine)
        return replace(self, request=request, scheme=scheme)


@dataclass(slots=True)
class Result:
    """What became of one part."""

    found: list[Any] = field(default_factory=list)
    """What `Work.of_tree` gave for each of its trees."""
    tokens: int = 0
    """How many were parsed."""
    warnings: Sequence[str] = ()
    error: str | None = None
    fault: str = ""
    """Why the command failed on the next tree. It ends the run, even one that skips."""


class Outcome(NamedTuple):
    """What became of one job."""

    results: list[Result]
    lookout: Lookout


_Trees = list[tuple[list[Tree], Result]]
"""Those of each part of a job."""


def do_jobs(engine: Engine | None, work: Work, jobs: Iterable[list[Any]]) -> Iterator[Outcome]:
    """An outcome for each job's contents. Text streams, so that the parser's threads never idle."""
    lookout = Lookout(work.patterns)
    for is_text, group in itertools.groupby(jobs, lambda job: isinstance(job[0], Content)):
        with_trees: Iterable[_Trees]
        if is_text:
            assert engine is not None and work.request is not None
            with_trees = _parsed(engine, work.request, group)
        else:
            with_trees = ([(trees, Result()) for trees in job] for job in group)
        yield from (_outcome(work, job, lookout) for job in with_trees)


def _parsed(engine: Engine, request: Request, jobs: Iterable[list[Content]]) -> Iterator[_Trees]:
    language = engine.language
    waiting: deque[tuple[Result, bool]] = deque()

    def documents() -> Iterator[list[Sentence]]:
        for job in jobs:
            for count, content in enumerate(job, 1):
                result = Result(warnings=(warnings := list[str]()))
                waiting.append((result, count == len(job)))
                try:
                    sentences = content.sentences(language, warnings.append)
                except InputError as error:
                    sentences, result.error = [], str(error)
                result.tokens = sum(len(sentence.words) for sentence in sentences)
                yield sentences

    done: _Trees = []
    for trees in engine.parse_documents(documents(), request):
        result, ends_job = waiting.popleft()
        done.append((list(filter(None, trees)), result))
        if ends_job:
            yield done
            done = []


def _outcome(work: Work, job: _Trees, lookout: Lookout) -> Outcome:
    for tree, result in ((tree, result) for trees, result in job for tree in trees):
        if work.scheme:
            tree.scheme = work.scheme
        try:
            if work.patterns:
                lookout.see(tree, work.needs)
            result.found.append(work.of_tree(tree))
        except InputError as error:
            result.fault = str(error) if THIS_TREE in str(error) else f"{THIS_TREE}: {error}"
            break
    return Outcome([result for _, result in job], lookout)
