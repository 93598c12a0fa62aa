"""Who does the jobs: this process, several, or a cluster. Results keep the jobs' order."""

from __future__ import annotations

import dataclasses
import itertools
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treewright.corpus.inputs import Corpus
from treewright.corpus.jobs import Job, unsliced
from treewright.corpus.work import Outcome, Work, do_jobs
from treewright.errors import TreewrightError, require_extra
from treewright.formats.documents import Content
from treewright.progress import log

if TYPE_CHECKING:
    from treewright.parsers.engine import Engine
    from treewright.runtime.model import Runtime

Finished = Generator[tuple[Job, Outcome], None, None]

JOBS_AHEAD = 3
"""For each worker, so that none idles while a slow job holds up the output."""
_ATTEMPTS = 3
_MOST_WORKERS_ON_WINDOWS = 61
_LEAST_THREADS = 2
_WEIGHTS_A_THREAD = 12_000_000
"""An encoder's products with this many weights take some five times as long as the Python."""
_JOBS_A_THREAD = 3
"""With less to do, starting the processes would take longer than they save."""


def share_out(corpus: Corpus, work: Work, jobs: Iterator[Job]) -> Finished:
    engine, workers, scheduler = corpus.engine, corpus.options.workers, corpus.options.scheduler
    if workers == "auto":
        workers, jobs = _workers_that_pay(engine, jobs) if engine and not scheduler else (1, jobs)
    if workers == 1 and not scheduler:
        return in_this_process(engine, work, jobs)
    jobs = unsliced(jobs)
    if engine:
        jobs = engine.language_check.watch(jobs, _texts_of)
    if not scheduler:
        return in_processes(engine, work, jobs, workers)
    require_extra("cluster", "--scheduler")
    from treewright.corpus.cluster import on_cluster

    return on_cluster(engine, work, jobs, scheduler)


def _texts_of(job: Job) -> Iterator[str]:
    return (c.text or " ".join(c.words) for c in job.contents() if isinstance(c, Content))


def _workers_that_pay(engine: Engine, jobs: Iterator[Job]) -> tuple[int, Iterator[Job]]:
    """The number of processes, or 1 for this one alone; and the jobs, some of them read ahead.

    Only one thread at a time runs Python. With `en` that is over a third of the work, so beyond
    a few threads the rest would mostly wait. A large encoder leaves Python a smaller share.
    """
    from treewright.runtime.network.encoder import BertEncoder

    model = engine.model
    encoder = model.readers[0].encoder if model.readers else None
    weights = encoder.product_weights if isinstance(encoder, BertEncoder) else 0
    threads = _LEAST_THREADS + weights // _WEIGHTS_A_THREAD
    # A model on PyTorch or a GPU has one worker thread, and so stays here.
    workers = min(model.workers // threads, _MOST_WORKERS_ON_WINDOWS)
    if workers < 2:
        return 1, jobs
    share, jobs = _JOBS_A_THREAD * threads, unsliced(jobs)
    ahead = list(itertools.islice(jobs, share * workers))
    return max(1, len(ahead) // share), itertools.chain(ahead, jobs)


def in_this_process(engine: Engine | None, work: Work, jobs: Iterable[Job]) -> Finished:
    started: deque[Job] = deque()

    def contents() -> Iterator[list[Any]]:
        for job in jobs:
            started.append(job)
            yield job.contents()

    for outcome in do_jobs(engine, work, contents()):
        yield started.popleft(), outcome


def in_processes(engine: Engine | None, work: Work, jobs: Iterable[Job], workers: int) -> Finished:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if sys.platform == "win32" and workers > _MOST_WORKERS_ON_WINDOWS:
        log.warning("Windows allows %d workers, not %d", _MOST_WORKERS_ON_WINDOWS, workers)
        workers = _MOST_WORKERS_ON_WINDOWS
    model = None
    if engine:
        threads = max(1, engine.runtime.threads // workers)
        model = type(engine), engine.folders, dataclasses.replace(engine.runtime, threads=threads)
    remaining = iter(jobs)
    unwritten: deque[Job] = deque()
    failures = 0
    while True:
        # Forking would copy the locks of the runtime's threads.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        futures: deque[Future[Outcome]] = deque()
        try:
            while True:
                unwritten.extend(itertools.islice(remaining, JOBS_AHEAD * workers - len(unwritten)))
                if not unwritten:
                    return
                for job in itertools.islice(unwritten, len(futures), None):
                    with _interrupts_held():
                        futures.append(pool.submit(_do_job, model, work, job.contents()))
                outcome = futures.popleft().result()
                failures = 0
                yield unwritten.popleft(), outcome
        except BrokenExecutor as error:
            failures += 1
            if failures == _ATTEMPTS:
                raise TreewrightError(
                    "the worker processes keep dying; if memory is short, use fewer --workers, "
                    'and in a script, call treewright under `if __name__ == "__main__":`'
                ) from error
            log.warning("a worker process died; its share is being redone")
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts in here never sees Ctrl-C, even while Python is starting up."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    import multiprocessing

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


_engine: Engine | None = None


def _do_job(
    model: tuple[type[Engine], list[Path], Runtime] | None, work: Work, contents: list[Any]
) -> Outcome:
    global _engine
    if model and not _engine:
        kind, folders, runtime = model
        _engine = kind(folders, runtime)
        _engine.language_check.is_done = True
    (outcome,) = do_jobs(_engine, work, [contents])
    return outcome
