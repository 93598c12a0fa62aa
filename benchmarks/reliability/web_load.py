"""Do many clients at once get the same trees as one, without errors?

    python -m benchmarks.reliability.web_load DATA [--model en] [--clients 20] [--seconds 60]

Starts `treewright serve` on a free loopback port and sends it texts made of one to three MASC dev
sentences. Then it times short requests beside the largest text allowed and beside slow patterns.
Exits with 1 after any error or difference.
"""

from __future__ import annotations

import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.common import command_line, plain_trees, print_header, print_row, timed
from treewright import limits

TEXTS = 200
SLOW_SEARCH = {"text": "a" * 60 + "b fell.", "pattern": "/^(a|aa)+$/"}


@contextmanager
def serving(model: str) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "treewright", "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr is not None
        try:
            for line in server.stderr:
                if url := re.search(r"serving at (\S+)", line):
                    break
                print(line, end="", file=sys.stderr)
            else:
                sys.exit("the server did not start")
            with httpx.Client(base_url=url[1], trust_env=False, timeout=120) as client:
                yield client
        finally:
            server.terminate()


def sample_texts(data: Path) -> list[str]:
    sentences = [tree.text for tree in plain_trees(data, "masc", "dev")]
    chance = random.Random(0)
    return ["\n\n".join(chance.sample(sentences, chance.randint(1, 3))) for _ in range(TEXTS)]


def trees_of(client: httpx.Client, text: str) -> list[str]:
    reply = client.post("api/parse", json={"text": text}).raise_for_status().json()
    return [sentence["tree"] for sentence in reply["sentences"]]


def ask(client: httpx.Client, text: str, expected: list[str]) -> tuple[str, float]:
    def outcome() -> str:
        try:
            return "same" if trees_of(client, text) == expected else "different"
        except httpx.HTTPError:
            return "error"

    return timed(outcome, time.perf_counter)


def report(title: str, results: list[tuple[str, float]]) -> bool:
    outcomes = Counter(outcome for outcome, _ in results)
    waits = [1000 * seconds for _, seconds in results]
    counts = f"{len(results):,}", outcomes["error"], outcomes["different"]
    print_row(title, *counts, f"{statistics.median(waits):,.0f} ms", f"{max(waits):,.0f} ms")
    return set(outcomes) == {"same"}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--model", default="en")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    texts = sample_texts(arguments.data)
    with serving(arguments.model) as client, ThreadPoolExecutor(arguments.clients) as pool:
        alone = {text: trees_of(client, text) for text in texts}
        end = time.monotonic() + arguments.seconds

        def one_client(seed: int) -> list[tuple[str, float]]:
            chance, results = random.Random(seed), []
            while time.monotonic() < end:
                text = chance.choice(texts)
                results.append(ask(client, text, alone[text]))
            return results

        def beside(route: str, body: dict[str, str], copies: int) -> list[tuple[str, float]]:
            heavy = [
                pool.submit(client.post, route, json=body, timeout=None) for _ in range(copies)
            ]
            results: list[tuple[str, float]] = []
            while not results or not all(request.done() for request in heavy):
                text = texts[len(results) % TEXTS]
                results.append(ask(client, text, alone[text]))
            print(
                "statuses:", *(request.result().status_code for request in heavy), file=sys.stderr
            )
            return results

        together = [row for rows in pool.map(one_client, range(arguments.clients)) for row in rows]
        largest = {"text": "\n\n".join(texts * 5)[: limits.REQUEST_BYTES * 9 // 10]}
        print_header("Load", "Requests", "Errors", "Differences", "Median wait", "Longest wait")
        passed = [
            report(f"{arguments.clients} clients for {arguments.seconds:g} s", together),
            report("beside 2 texts of 90,000 characters", beside("api/parse", largest, 2)),
            report("beside 8 slow patterns", beside("api/search", SLOW_SEARCH, 8)),
        ]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
