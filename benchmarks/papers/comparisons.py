"""What the comparisons of the papers' methods share: resumable jobs, samples and intervals."""

from __future__ import annotations

import argparse
import json
import multiprocessing
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.common import command_line, timed
from treewright.files import open_output

Result = dict[str, Any]
_FREE_ON_RESUME = ("data", "work", "jobs", "report")


class Job(NamedTuple):
    name: str
    function: Callable[..., Result]
    """Called with the options, then `arguments`."""
    arguments: tuple[Any, ...] = ()
    needs: Sequence[str] = ()


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = command_line(description)
    parser.add_argument("--work", type=Path, required=True, help="for models and results.json")
    parser.add_argument("--report", action="store_true", help="only print what has finished")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=2, help="processes, each of one thread")
    return parser


def teacher_option_parser(description: str | None) -> argparse.ArgumentParser:
    """For the comparisons of what is learned from extracted trees."""
    parser = option_parser(description)
    parser.add_argument("--extracted", help="a folder made by `treewright induce`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sentences", type=int, help="to train on (default: all)")
    parser.add_argument("--test-sentences", type=int, help="default: all")
    parser.add_argument("--batch-words", type=int, default=500)
    parser.add_argument("--passes", type=float, default=10)
    return parser


def some(items: Sequence[Any], count: int | None) -> list[Any]:
    """A fixed random sample."""
    return [items[i] for i in np.random.default_rng(0).permutation(len(items))[:count]]


def write_once(path: Path, lines: Iterable[object]) -> Path:
    """A resumed run must find its files untouched."""
    if not path.exists():
        with open_output(path) as stream:
            stream.writelines(f"{line}\n" for line in lines)
    return path


def _timed(job: Job, options: argparse.Namespace) -> Result:
    result, seconds = timed(lambda: job.function(options, *job.arguments), time.monotonic)
    return result | {"seconds": round(seconds)}


def run_jobs(jobs: Iterable[Job], options: argparse.Namespace) -> tuple[Result, Result]:
    """Run, in order, the jobs that results.json lacks. Returns its options and its results."""
    path = options.work / "results.json"
    saved = json.loads(path.read_text()) if path.exists() else {}
    if options.report:
        return (saved["options"], saved["results"]) if saved else sys.exit(f"{path} is missing")
    sizes = {key: value for key, value in vars(options).items() if key not in _FREE_ON_RESUME}
    if "extracted" in options and options.extracted is None:
        sys.exit("name a teacher with --extracted")
    if saved.setdefault("options", sizes) != sizes:
        sys.exit(f"{options.work} was begun with {saved['options']}; choose another --work")
    results = saved.setdefault("results", {})
    waiting = [job for job in jobs if job.name not in results]
    running: dict[Future[Result], Job] = {}
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        while True:
            ready = [job for job in waiting if all(name in results for name in job.needs)]
            for job in ready[: options.jobs - len(running)]:
                waiting.remove(job)
                running[pool.submit(_timed, job, options)] = job
            if not running:
                return sizes, results
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name = running.pop(future).name
                if error := future.exception():
                    print(f"{name} failed:", *traceback.format_exception(error), file=sys.stderr)
                    continue
                results[name] = future.result()
                figures = {k: v for k, v in results[name].items() if not isinstance(v, list)}
                print(name, figures, file=sys.stderr, flush=True)
                with open_output(path) as stream:
                    json.dump(saved, stream)


def paired(statistic: Callable[[Result, np.ndarray], float], a: Result, b: Result, n: int) -> str:
    """a - b, and half the width of its 95% interval when the n test sentences are resampled."""
    draws = np.random.default_rng(0).integers(n, size=(2_000, n))
    low, high = np.percentile([statistic(a, d) - statistic(b, d) for d in draws], [2.5, 97.5])
    difference = statistic(a, np.arange(n)) - statistic(b, np.arange(n))
    return f"{difference:+.1f} ± {(high - low) / 2:.1f}"
