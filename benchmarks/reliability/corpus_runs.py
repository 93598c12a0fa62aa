"""The long checks of corpus runs, on real processes. POSIX only; needs treewright[cluster].

    python -m benchmarks.reliability.corpus_runs DATA CHECK... [--model NAME]

kills     20 kills at random moments, each resumed, against an unbroken run
failures  Ctrl-C, a file that may grow no further, a closed pipe, and a Dask worker killed
memory    peak memory and time for 100,000 and a million words, in one file and in many
refusals  time and memory to refuse a 50 MB line, a million brackets and a binary file
speed     one process, --workers and Dask; raw text against tokens; time in proportion; and the
          estimate for a billion words. Run this one on a quiet machine.
"""

import gzip
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import command_line, timed

# A child inherits its parent's peak memory, so those checks come before any heavy import.
CHECKS = ("refusals", "memory", "kills", "failures", "speed")


class Usage(NamedTuple):
    status: int
    seconds: float
    cpu_seconds: float
    megabytes: float
    errors: str

    @property
    def words(self) -> int:
        return int(re.findall(r"([\d,]+) tokens in", self.errors)[0].replace(",", ""))


class Bench:
    def __init__(self, data: Path, model: str) -> None:
        self.model = model
        self.source = data / "text" / "en-openstax.txt.gz"

    def write(self, name: str, words: int, words_a_file: int | None = None) -> str:
        """The first so many words, counted at spaces, as a file or a folder of files."""
        count = 0
        with gzip.open(self.source, "rt", encoding="utf-8") as paragraphs:
            while count < words:
                path = Path(name, f"{count // words_a_file:05}.txt") if words_a_file else Path(name)
                path.parent.mkdir(exist_ok=True)
                with path.open("a", encoding="utf-8") as stream:
                    stream.write(f"{(paragraph := next(paragraphs))}\n")
                count += len(paragraph.split())
        return name

    def start(self, *words: str, **options: Any) -> subprocess.Popen[str]:
        command = [sys.executable, "-m", "treewright", "parse", "--model", self.model, *words]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)

    def run(self, *words: str, **options: Any) -> Usage:
        began = time.perf_counter()
        process = self.start(*words, **options)
        errors = process.stderr.read()
        _, status, used = os.wait4(process.pid, 0)
        megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        seconds, cpu_seconds = time.perf_counter() - began, used.ru_utime + used.ru_stime
        return Usage(os.waitstatus_to_exitcode(status), seconds, cpu_seconds, megabytes, errors)


def same(first: str, second: str) -> str:
    return (
        "the same bytes" if Path(first).read_bytes() == Path(second).read_bytes() else "DIFFERENT"
    )


def wait_for_checkpoint(process: subprocess.Popen[str], output: str) -> None:
    while process.poll() is None and not Path(f"{output}.unfinished/state.json").exists():
        time.sleep(0.02)


@contextmanager
def dask_cluster(workers: int) -> Iterator[Any]:
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **loopback) as cluster:
        yield cluster


def kills(bench: Bench) -> None:
    command = [bench.write("in", 250_000, 20_000), "--threads", "1", "--resume", "-o"]
    whole = bench.run(*command, "whole.jsonl.gz")
    start_up = bench.run("--text", "Hello.", stdout=subprocess.DEVNULL).seconds
    chance, killed = random.Random(0), 0
    while killed < 20:
        process = bench.start(*command, "cut.jsonl.gz")
        try:
            process.communicate(timeout=chance.uniform(0.2, start_up + whole.seconds / 8))
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
            killed += 1
        if Path("cut.jsonl.gz").exists():
            print(f"after {killed} kills: {same('whole.jsonl.gz', 'cut.jsonl.gz')}")
            Path("cut.jsonl.gz").unlink()
    last = bench.run(*command, "cut.jsonl.gz")
    print(f"after {killed} kills: {same('whole.jsonl.gz', 'cut.jsonl.gz')}; {last.errors!r}")


def failures(bench: Bench) -> None:
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [bench.write("in.txt", 40_000), "--threads", "1"]
    bench.run(*command, "-o", "whole.penn")

    def resumed(name: str, output: str, errors: str) -> None:
        assert not Path(output).exists()
        assert "resuming" in bench.run(*command, "-o", output, "--resume").errors
        print(f"{name}: {errors!r}; resumed to {same('whole.penn', output)}")

    process = bench.start(*command, "-o", "a.penn", "--workers", "2", start_new_session=True)
    wait_for_checkpoint(process, "a.penn")
    os.killpg(process.pid, signal.SIGINT)
    resumed("Ctrl-C", "a.penn", process.communicate()[1])

    room = (Path("whole.penn").stat().st_size // 2,) * 2
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)}
    resumed("no room", "b.penn", bench.run(*command, "-o", "b.penn", **limited).errors)

    process = bench.start(*command, stdout=subprocess.PIPE)
    process.stdout.readline()
    process.stdout.close()
    print(f"closed pipe: {process.stderr.read()!r}")
    process.wait()

    with dask_cluster(2) as cluster:
        process = bench.start(*command, "-o", "c.penn", "--scheduler", cluster.scheduler_address)
        wait_for_checkpoint(process, "c.penn")
        assert process.poll() is None
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        print(f"Dask worker killed: {process.communicate()[1]!r}; {same('whole.penn', 'c.penn')}")


def memory(bench: Bench) -> None:
    for layout, words_a_file in (("one file", None), ("many files", 1_000)):
        small, large = (
            bench.run(bench.write(f"{layout}{n}", n, words_a_file), "-o", "out.penn")
            for n in (100_000, 1_000_000)
        )
        print(
            f"{layout}: {small.megabytes:.0f} and {large.megabytes:.0f} MB; "
            f"{small.cpu_seconds:.1f} and {large.cpu_seconds:.1f} CPU seconds, "
            f"for {small.words:,} and {large.words:,} words"
        )


def refusals(bench: Bench) -> None:
    with Path("line.txt").open("w") as stream:
        stream.writelines("a" * 1_000_000 for _ in range(50))
    Path("brackets.txt").write_text("(" * 1_000_000)
    Path("binary.txt").write_bytes(random.Random(0).randbytes(5_000_000))
    cases = [("line.txt", "text"), ("binary.txt", "text")]
    for name, form in [*cases, *(("brackets.txt", f) for f in ("trees", "lines", "jsonl", "text"))]:
        used = bench.run(name, "--input", form, "-o", "out.penn")
        print(
            f"{name} as {form}: status {used.status}, {used.cpu_seconds:.1f} CPU seconds, "
            f"{used.megabytes:.0f} MB: {used.errors.strip()[:150]}"
        )


def speed(bench: Bench) -> None:
    import treewright
    from benchmarks.text.tokenization import seconds_to_split
    from treewright.trees.conventions import find_language

    # Sized by a trial, so that each run takes about forty seconds whatever the model.
    parser = treewright.load(bench.model, threads=2)
    trial = treewright.parse_files(parser, bench.write("trial.txt", 20_000), "out.penn")
    words = min(1_000_000, round(40 * 20_000 / trial.seconds))
    tenth = treewright.parse_files(parser, bench.write("tenth.txt", words // 10), "out.penn")
    text = bench.write("in.txt", words)
    whole, parsing = timed(lambda: treewright.parse_files(parser, text, "whole.penn"))
    for summary in (tenth, whole):
        print(f"{summary.tokens:,} words: {summary.tokens / summary.seconds:,.0f} a second")
    splitting = seconds_to_split(Path(text).read_text(encoding="utf-8"), find_language("en"))
    print(f"finding sentences and tokens: {splitting / parsing:.1%} of the CPU")

    def rate_of(name: str, *flags: str) -> float:
        rate = (used := bench.run("in.txt", "-o", "out.penn", *flags)).words / used.seconds
        print(f"{name}: {rate:,.0f} words a second, {same('whole.penn', 'out.penn')}")
        return rate

    # Twice each, in mirrored order, so that a change in the machine's speed falls on both.
    alone = rate_of("one process, two threads", "--threads", "2") / 2
    with dask_cluster(2) as cluster:
        on_dask = ("Dask, two workers", "--scheduler", cluster.scheduler_address)
        dask = (rate_of(*on_dask) + rate_of(*on_dask)) / 2
    alone += rate_of("one process, two threads", "--threads", "2") / 2
    local = rate_of("--workers 2", "--threads", "2", "--workers", "2")
    print(f"Dask has {dask / alone:.1%} of the speed of one process")
    for cores, rate in ((2, max(alone, local)), (16, local), (256, dask)):
        print(f"estimate, a billion words on {cores} cores: {2e9 / rate / cores / 3600:.2f} hours")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument("--model", default="en")
    arguments = parser.parse_args()
    model = Path(arguments.model)
    bench = Bench(arguments.data.resolve(), str(model.resolve() if model.is_dir() else model))
    warm_up = bench.run("--text", "Fill the cache.", stdout=subprocess.DEVNULL)
    if warm_up.status:
        sys.exit(warm_up.errors)
    for check in sorted(arguments.checks, key=CHECKS.index):
        print(f"== {check}", flush=True)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            globals()[check](bench)


if __name__ == "__main__":
    main()
