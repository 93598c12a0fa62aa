"""Doing jobs on this machine, in this process or in several. Results keep the jobs' order."""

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

from treewright.corpus.jobs import Job, JobOptions, Result, parse_contents
from treewright.errors import TreewrightError
from treewright.formats.documents import Content
from treewright.parsers.engine import Engine
from treewright.progress import log
from treewright.runtime.model import Runtime

Finished = Generator[tuple[Job, list[Result]], None, None]

JOBS_AHEAD = 3
"""For each worker, so that none idles while a slow job holds up the output."""
_ATTEMPTS = 3
MOST_WORKERS_ON_WINDOWS = 61


def in_this_process(engine: Engine, jobs: Iterable[Job], options: JobOptions) -> Finished:
    started: deque[Job] = deque()

    def contents() -> Iterator[Content]:
        for job in jobs:
            started.append(job)
            yield from job.contents()

    results: list[Result] = []
    for result in parse_contents(engine, contents(), options):
        results.append(result)
        if len(results) == len(started[0].pieces):
            yield started.popleft(), results
            results = []


def in_processes(
    engine: Engine, jobs: Iterable[Job], options: JobOptions, workers: int
) -> Finished:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if sys.platform == "win32" and workers > MOST_WORKERS_ON_WINDOWS:
        log.warning("Windows allows %d workers, not %d", MOST_WORKERS_ON_WINDOWS, workers)
        workers = MOST_WORKERS_ON_WINDOWS
    threads = max(1, engine.runtime.threads // workers)
    model = type(engine), engine.folders, dataclasses.replace(engine.runtime, threads=threads)
    remaining = iter(jobs)
    unwritten: deque[Job] = deque()
    failures = 0
    while True:
        # Forking would copy the locks of the runtime's threads.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        futures: deque[Future[list[Result]]] = deque()
        try:
            while True:
                unwritten.extend(itertools.islice(remaining, JOBS_AHEAD * workers - len(unwritten)))
                if not unwritten:
                    return
                for job in itertools.islice(unwritten, len(futures), None):
                    with _interrupts_held():
                        futures.append(pool.submit(_do_job, *model, job.contents(), options))
                results = futures.popleft().result()
                failures = 0
                yield unwritten.popleft(), results
        except BrokenExecutor as error:
            failures += 1
            if failures == _ATTEMPTS:
                raise TreewrightError(
                    "the worker processes keep dying; if memory is short, use fewer --workers, "
                    'and in a script, call parse_files under `if __name__ == "__main__":`'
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
    kind: type[Engine],
    folders: list[Path],
    runtime: Runtime,
    contents: list[Content],
    options: JobOptions,
) -> list[Result]:
    global _engine
    _engine = _engine or kind(folders, runtime)
    _engine.script_check.is_done = True
    return list(parse_contents(_engine, contents, options))
