"""Doing jobs on a Dask cluster, whose workers need see neither the input nor the model's folder."""

from __future__ import annotations

import ctypes
import dataclasses
import itertools
import logging
import platform
import tempfile
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import distributed

from treewright.corpus.identity import model_files
from treewright.corpus.jobs import Job
from treewright.corpus.work import Outcome, Work, do_jobs
from treewright.corpus.workers import JOBS_AHEAD, Finished
from treewright.errors import ModelError, TreewrightError
from treewright.parsers.engine import Engine
from treewright.progress import log
from treewright.runtime.model import Runtime

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class _ModelPlugin(distributed.WorkerPlugin):
    """The model's files. Dask hands a plugin to every worker, also to those that join later."""

    def __init__(self, engine: Engine | None) -> None:
        self.name = f"treewright-{uuid.uuid4().hex}"
        self.version = version("treewright")
        self.kind = type(engine) if engine else None
        self.runtime = engine.runtime if engine else Runtime()
        self.models = [
            {name: path.read_bytes() for name, path in model_files(folder).items()}
            for folder in (engine.folders if engine else ())
        ]

    def setup(self, worker: Any) -> None:
        self.runtime = dataclasses.replace(self.runtime, threads=worker.state.nthreads)
        self.scratch = tempfile.TemporaryDirectory(dir=worker.local_directory)
        self.lock = threading.Lock()
        self.loaded: Engine | None = None

    def teardown(self, worker: Any) -> None:
        self.loaded = None
        self.scratch.cleanup()

    def engine(self) -> Engine | None:
        # Loaded by the first job: in `setup` it would block the worker's heartbeat.
        with self.lock:
            self.loaded = self.loaded or self._load()
            return self.loaded

    def _load(self) -> Engine | None:
        if version("treewright") != self.version:
            raise ModelError(
                f"a Dask worker has treewright {version('treewright')}, not {self.version}; "
                "install the same release everywhere"
            )
        if self.kind is None:
            return None
        _reuse_freed_memory()
        folders = [Path(self.scratch.name, str(index)) for index in range(len(self.models))]
        for folder, files in zip(folders, self.models, strict=True):
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        engine = self.kind(folders, self.runtime)
        engine.language_check.is_done = True
        return engine


def _reuse_freed_memory() -> None:
    """Dask has glibc hand each freed array back to the system, which slows parsing by a quarter.

    These are the thresholds that glibc reaches when it is left alone.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


@dataclasses.dataclass
class _Call:
    """One opaque argument, since Dask would search through every list and tuple for futures."""

    plugin: str
    work: Work
    contents: list[Any]

    def __call__(self) -> Outcome:
        engine = distributed.get_worker().plugins[self.plugin].engine()
        (outcome,) = do_jobs(engine, self.work, [self.contents])
        return outcome


def on_cluster(engine: Engine | None, work: Work, jobs: Iterable[Job], address: str) -> Finished:
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise TreewrightError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`, "
            "and give the address that it prints"
        ) from error
    plugin = _ModelPlugin(engine)
    dask_log = logging.getLogger("distributed.client")
    dask_log.addFilter(_has_no_traceback)
    try:
        client.register_plugin(plugin)
        yield from _finished(client, plugin.name, work, jobs)
    except distributed.KilledWorker as error:
        raise TreewrightError(
            "the Dask workers keep dying; see their logs, and give each more memory if it is short"
        ) from error
    except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
        raise TreewrightError(
            f"lost the Dask cluster at {address} ({type(error).__name__}); see its logs, "
            "restart it, and add --resume if the run had -o"
        ) from error
    finally:
        with suppress(Exception):  # The scheduler may be gone, which has been reported.
            if client.status == "running":
                client.unregister_worker_plugin(plugin.name)
        client.close()
        dask_log.removeFilter(_has_no_traceback)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs one when the scheduler goes, which our own error says in a line."""
    return not record.exc_info


def _finished(client: Any, plugin: str, work: Work, jobs: Iterable[Job]) -> Finished:
    if not client.nthreads():
        log.warning("the Dask scheduler has no workers yet; waiting for `dask worker ADDRESS`")
    remaining = iter(jobs)
    running: deque[tuple[Job, Any]] = deque()
    counted = -float("inf")
    while True:
        if time.monotonic() - counted > _RECOUNT_SECONDS:
            threads, counted = sum(client.nthreads().values()), time.monotonic()
        room = JOBS_AHEAD * max(threads, 1) - len(running)
        for job in itertools.islice(remaining, max(room, 0)):
            call = _Call(plugin, work, job.contents())
            running.append((job, client.submit(call, key=f"treewright-{uuid.uuid4().hex}")))
        if not running:
            return
        job, future = running.popleft()
        yield job, future.result()
