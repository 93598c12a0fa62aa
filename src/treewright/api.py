"""`load()` and `Parser`: text or tokens in, trees out, for every kind of model."""

from __future__ import annotations

import dataclasses
import importlib
import itertools
import numbers
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Literal

from treewright import limits
from treewright.errors import InputError, ModelError, UsageError, require_extra, require_several
from treewright.files import PathLike, listed
from treewright.forking import no_forking
from treewright.models.base import Model, Request, Runtime, thread_count
from treewright.store.manifest import Manifest, read_manifest
from treewright.store.shipped import model_folder
from treewright.text.sentences import sentence_from_tokens, split_sentences
from treewright.trees import Bracket, Sentence, Tree
from treewright.trees.constraints import required_brackets

# Closed on purpose: a manifest picks a row here, and can never name code to import.
_KINDS = {
    "transition": ("transition", None),
    "ensemble": ("transition", None),
    "chart": ("chart", None),
    "distance": ("distance", None),
    "induced": ("induced", "train"),
    "rnng": ("rnng", "train"),
    "pcfg": ("pcfg", "train"),
}
_SMALLEST_CHUNK_WORDS = 150
_LONG_SENTENCE = 200

Constraint = tuple[int, int] | tuple[int, int, str | None]


def load(
    model: PathLike | Sequence[PathLike] = "en",
    *,
    threads: int | None = None,
    device: str = "cpu",
    precision: Literal["int8", "float"] = "int8",
) -> Parser:
    """Load a shipped model by name, a model folder or a hub repository; several, as an ensemble."""
    names = listed(model)
    if not names:
        raise UsageError("no model was named; give at least one, such as 'en'")
    if precision not in ("int8", "float"):
        raise UsageError(f"precision must be 'int8' or 'float', not {precision!r}")
    runtime = Runtime(threads=thread_count(threads), device=device, precision=precision)
    return Parser([model_folder(name) for name in names], runtime)


def _load_model(folders: Sequence[Path], runtime: Runtime) -> Model:
    if len(folders) > 1:
        from treewright.models.transition.model import load_ensemble

        return load_ensemble(folders, runtime)
    manifest = read_manifest(folders[0])
    if manifest.kind not in _KINDS:
        raise ModelError(
            f"{folders[0]}: a model of the kind {manifest.kind!r} is not a parser that this "
            "release knows; choose another model, or upgrade treewright"
        )
    package, extra = _KINDS[manifest.kind]
    if extra:
        require_extra(extra, f"parsing with a model of the kind {manifest.kind!r}")
    module = importlib.import_module(f"treewright.models.{package}.model")
    return module.load(folders[0], manifest, runtime)


class Parser:
    """Made by `load()`. It can be shared between threads, pickled, and used in a forked child.

    Every method takes `confidence=True`, which sets each phrase's `confidence`, and `k_best=N`,
    which sets each tree's `score` and up to N - 1 `alternatives`.
    """

    def __init__(self, folders: Sequence[Path], runtime: Runtime):
        self._folders = [folder.absolute() for folder in folders]
        self._runtime = runtime
        self._model = _load_model(folders, runtime)
        self._slots = threading.Semaphore(self._model.workers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Parser, (self._folders, self._runtime)

    @property
    def _manifest(self) -> Manifest:
        return self._model.manifest

    def parse(self, text: str | None, *, confidence: bool = False, k_best: int = 1) -> list[Tree]:
        """The trees of one document's sentences."""
        if isinstance(text, os.PathLike):
            raise InputError("parse takes text, not a path; read the file, or use parse_files")
        if isinstance(text, Iterable) and not isinstance(text, str | bytes):
            raise InputError(
                f"parse takes one string, not {type(text).__name__}; "
                "use parse_many for several documents, or parse_tokens for words"
            )
        return next(self.parse_many([text], confidence=confidence, k_best=k_best))

    def parse_many(
        self, texts: Iterable[str | None], *, confidence: bool = False, k_best: int = 1
    ) -> Iterator[list[Tree]]:
        """A list of trees for each document, streamed. A missing value gives an empty list."""
        require_several(texts, "parse_many takes several documents", "for one string, use parse")
        language = self._manifest.conventions.language
        documents = (split_sentences(text, language) for text in texts)
        return self._parse_documents(documents, Request(confidence=confidence, k_best=k_best))

    def parse_tokens(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        tags: Iterable[Sequence[str] | None] | None = None,
        constraints: Iterable[Iterable[Constraint] | None] | None = None,
        confidence: bool = False,
        k_best: int = 1,
    ) -> Iterator[Tree]:
        """A tree for each list of words, streamed.

        `tags` and `constraints` have an entry for each sentence. A constraint is
        `(start, end)` or `(start, end, label)`, in words, and that span will be a phrase.
        Of several labels on one span, the earlier is the outer.
        """

        require_several(sentences, "parse_tokens takes lists of words", "for a string, use parse")
        for name, entries in ("tags", tags), ("constraints", constraints):
            if entries is not None:
                require_several(entries, f"{name} needs an entry for each sentence", "give a list")

        def prepared() -> Iterator[Sentence]:
            own_tags = itertools.repeat(None) if tags is None else iter(tags)
            own_spans = itertools.repeat(()) if constraints is None else iter(constraints)
            for number, words in enumerate(sentences):
                if isinstance(words, Mapping | Set):
                    kind = type(words).__name__
                    raise InputError(f"sentence {number} is a {kind}; give a list of its words")
                try:
                    sentence = sentence_from_tokens(words, next(own_tags), number)
                    spans = self._required(next(own_spans), sentence, number)
                except StopIteration:
                    raise InputError(
                        f"sentence {number} has no entry in tags or constraints; give one each"
                    ) from None
                yield dataclasses.replace(sentence, constraints=spans) if spans else sentence
            for name, rest in ("tags", own_tags), ("constraints", own_spans):
                is_endless = isinstance(rest, itertools.repeat | itertools.cycle)
                if not is_endless and list(itertools.islice(rest, 1)):
                    raise InputError(
                        f"{name} has more entries than there are sentences; give one each"
                    )

        return self._parse_sentences(prepared(), Request(confidence=confidence, k_best=k_best))

    def _required(
        self, constraints: Iterable[Constraint] | None, sentence: Sentence, number: int
    ) -> list[Bracket]:
        if constraints is None or (isinstance(constraints, list | tuple) and not constraints):
            return []
        self._require("constraints")
        labels = self._model.phrase_labels
        return required_brackets(constraints, len(sentence.words), labels, f"sentence {number}")

    def _parse_documents(
        self, documents: Iterable[Iterable[Sentence]], request: Request
    ) -> Iterator[list[Tree]]:
        def with_ends() -> Iterator[Sentence]:
            for document in documents:
                yield from document
                yield end_mark

        end_mark = Sentence.from_words([])
        trees: list[Tree] = []
        for tree in self._parse_sentences(with_ends(), request):
            if tree or tree.sentence is not end_mark:
                trees.append(tree)
            else:
                yield trees
                trees = []

    def _parse_sentences(self, sentences: Iterable[Sentence], request: Request) -> Iterator[Tree]:
        """A tree for each sentence, in order. The caller's thread reads while others parse."""
        self._check(request)
        workers = self._model.workers
        words = max(self._model.chunk_words // request.k_best, _SMALLEST_CHUNK_WORDS)
        chunks = _chunks(sentences, words, workers)
        first, second = next(chunks, []), next(chunks, None)
        if second is None:
            yield from self._parse_chunk(first, request)
            return
        with closing(_InOrder(partial(self._parse_chunk, request=request), workers)) as pending:
            for chunk in itertools.chain([first, second], chunks):
                pending.add(chunk)
                if len(pending) > workers + 1:
                    yield from pending.take()
            while pending:
                yield from pending.take()

    def _parse_chunk(self, chunk: list[Sentence], request: Request) -> list[Tree]:
        full = [sentence for sentence in chunk if sentence.words]
        with no_forking(), self._slots:
            trees = iter(self._model.parse(full, request) if full else ())
        found = [next(trees) if s.words else Tree.from_brackets(s, (), ()) for s in chunk]
        for tree in found:
            for each in (tree, *tree.alternatives):
                each._scheme = self._manifest.conventions.scheme
        return found

    def _check(self, request: Request) -> None:
        if not (
            isinstance(request.k_best, numbers.Integral) and 1 <= request.k_best <= limits.K_BEST
        ):
            raise UsageError(f"k-best must be from 1 to {limits.K_BEST}, not {request.k_best!r}")
        if request.k_best > 1:
            self._require("k_best")
        if request.confidence:
            self._require("confidence")

    def _require(self, ability: str) -> None:
        if ability not in self._model.abilities:
            raise UsageError(
                f"this {self._manifest.kind} model does not offer {ability.replace('_', '-')}; "
                "use a transition parser, such as 'en'"
            )


class _InOrder:
    """Chunks that threads are parsing. A forked child has no such threads, so it starts again."""

    def __init__(self, parse: Callable[[list[Sentence]], list[Tree]], workers: int):
        self._parse, self._workers = parse, workers
        self._chunks: deque[list[Sentence]] = deque()
        self._futures: deque[Future[list[Tree]]] = deque()
        self._pool, self._process = ThreadPoolExecutor(workers), os.getpid()

    def __len__(self) -> int:
        return len(self._chunks)

    def add(self, chunk: list[Sentence]) -> None:
        self._chunks.append(chunk)
        self._submit()

    def take(self) -> list[Tree]:
        self._submit()
        self._chunks.popleft()
        return self._futures.popleft().result()

    def _submit(self) -> None:
        if self._process != os.getpid():
            self._pool, self._process = ThreadPoolExecutor(self._workers), os.getpid()
            self._futures.clear()
        for chunk in itertools.islice(self._chunks, len(self._futures), None):
            self._futures.append(self._pool.submit(self._parse, chunk))

    def close(self) -> None:
        if self._process == os.getpid():
            self._pool.shutdown(wait=False, cancel_futures=True)


def _weight(sentence: Sentence) -> int:
    """A step costs the same for few sentences as for many, so long ones get more company."""
    words = len(sentence.words)
    return 1 + min(words, (words + _LONG_SENTENCE) // 2)


def _chunks(sentences: Iterable[Sentence], words: int, workers: int) -> Iterator[list[Sentence]]:
    """Runs of about `words` words. The last few are made equal, so that no worker idles."""
    waiting: deque[Sentence] = deque()
    held = 0

    def take(budget: float) -> list[Sentence]:
        nonlocal held
        chunk, goal = [], held - budget
        while waiting and held > goal:
            chunk.append(waiting.popleft())
            held -= _weight(chunk[-1])
        return chunk

    for sentence in sentences:
        waiting.append(sentence)
        held += _weight(sentence)
        if held >= words * workers:
            yield from (take(held / left) for left in range(workers, 0, -1) if waiting)
    shares = min(workers, max(1, held // _SMALLEST_CHUNK_WORDS))
    yield from (take(held / left) for left in range(shares, 0, -1) if waiting)
