"""How many processes to share a machine's threads among.

Only one thread at a time runs Python. With `en` that is about a quarter of the work, so beyond a
few threads the rest would mostly wait. A large encoder leaves Python a smaller share.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from treewright.corpus.jobs import Job
from treewright.corpus.workers import MOST_WORKERS_ON_WINDOWS
from treewright.parsers.engine import Engine
from treewright.runtime.network.encoder import BertEncoder

_LEAST_THREADS = 2
_WEIGHTS_A_THREAD = 12_000_000
"""An encoder's products with this many weights take some five times as long as the Python."""
_JOBS_A_THREAD = 3
"""With less to do, starting the processes would take longer than they save."""


def automatic_workers(engine: Engine, jobs: Iterator[Job]) -> tuple[int, Iterator[Job]]:
    """The number of processes, or 1 for this one alone; and the jobs, some of them read ahead."""
    model = engine.model
    encoder = model.readers[0].encoder if model.readers else None
    weights = encoder.product_weights if isinstance(encoder, BertEncoder) else 0
    threads = _LEAST_THREADS + weights // _WEIGHTS_A_THREAD
    # A model on PyTorch or a GPU has one worker thread, and so stays here.
    workers = min(model.workers // threads, MOST_WORKERS_ON_WINDOWS)
    if workers < 2:
        return 1, jobs
    remaining, share = iter(jobs), _JOBS_A_THREAD * threads
    ahead = list(itertools.islice(remaining, share * workers))
    return max(1, len(ahead) // share), itertools.chain(ahead, remaining)
