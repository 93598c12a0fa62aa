"""The progress bar of a corpus run: it measures the input's bytes, and shows words a second."""

from __future__ import annotations

import itertools
import logging
import sys
import time
from collections.abc import Sequence
from contextlib import closing

from treewright.corpus.identity import stamp
from treewright.corpus.workers import Finished
from treewright.progress import log, progress_bar

_WITH_TOTAL = "{percentage:3.0f}%|{bar}| {desc}, {remaining} left"
_WITHOUT_TOTAL = "{desc}, {elapsed}"


def with_progress_bar(finished: Finished, sources: Sequence[str], words: int) -> Finished:
    """Pass the jobs on. `words` were parsed before this run resumed."""
    with closing(finished):
        if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
            yield from finished
            return
        sizes = [stamp(source).size for source in sources]
        offsets = [0, *itertools.accumulate(size or 0 for size in sizes)]
        total = None if None in sizes else offsets[-1]
        bar, began, earlier = None, time.monotonic(), words
        try:
            for job, results in finished:
                yield job, results
                words += sum(result.words for result in results)
                speed = (words - earlier) / (time.monotonic() - began + 1e-6)
                label = f"{words:,} words, {speed:,.0f} a second"
                done = min(offsets[job.end.file] + job.bytes_read, offsets[job.end.file + 1])
                if bar is None:
                    layout = _WITH_TOTAL if total else _WITHOUT_TOTAL
                    bar = progress_bar(
                        total=total,
                        initial=done,
                        bar_format=layout,
                        smoothing=0,
                        miniters=0,
                        delay=0.1,
                    )
                bar.set_description_str(label, refresh=False)
                bar.update(done - bar.n)
        finally:
            if bar is not None:
                bar.close()
