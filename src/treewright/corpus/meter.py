"""The progress bar of a corpus run: it measures the input's bytes, and shows the speed."""

from __future__ import annotations

import itertools
import logging
import sys
import time
from contextlib import closing

from treewright.corpus.destinations import Tally
from treewright.corpus.identity import stamp
from treewright.corpus.inputs import Corpus
from treewright.corpus.workers import Finished
from treewright.progress import log, progress_bar

_WITH_TOTAL = "{percentage:3.0f}%|{bar}| {desc}, {remaining} left"
_WITHOUT_TOTAL = "{desc}, {elapsed}"


def with_progress_bar(finished: Finished, corpus: Corpus, tally: Tally) -> Finished:
    """Pass the jobs on."""
    with closing(finished):
        if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
            yield from finished
            return
        # The readers of trees do not say how far they are.
        sizes = [stamp(s).size if corpus.has_text(s) else None for s in corpus.sources]
        offsets = [0, *itertools.accumulate(size or 0 for size in sizes)]
        total = None if None in sizes else offsets[-1]
        unit = "tokens" if all(map(corpus.has_text, corpus.sources)) else "sentences"
        bar, began, earlier = None, time.monotonic(), getattr(tally, unit)
        try:
            for job, outcome in finished:
                yield job, outcome
                if not job.end:
                    continue
                count, (file, part) = getattr(tally, unit), job.parts[-1]
                speed = (count - earlier) / (time.monotonic() - began + 1e-6)
                label = f"{count:,} {unit}, {speed:,.0f} a second"
                done = min(offsets[file] + part.bytes_read, offsets[file + 1])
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
