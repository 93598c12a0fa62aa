"""The first release as a contestant for parsers.py, in a process of its own. Needs a git clone."""

from __future__ import annotations

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

COMMIT = "23ffb49"
_SERVER = """
import json, sys, treewright
parser = treewright.load(sys.argv[1], threads=int(sys.argv[2]))
for line in sys.stdin:
    match json.loads(line):
        case {"words": words}:
            list(parser.parse_tokens([words]))
        case {"source": source, "output": output}:
            treewright.parse_files(parser, source, output, input="paragraphs")
    print(flush=True)
"""


class FirstRelease:
    """Its model is loaded once; each method returns when the work is done."""

    def __init__(self, work: Path, model: str, threads: int):
        folder, clone = work / "first-release", Path(__file__).parents[2]
        archive = subprocess.check_output(["git", "-C", clone, "archive", COMMIT, "src"])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        self.environment = os.environ | {"PYTHONPATH": str(folder / "src")}
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVER, model, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self.environment,
            text=True,
        )
        self.parse_words(["Ready", "."])

    def parse_words(self, words: list[str]) -> None:
        self._ask(words=words)

    def parse_file(self, source: Path, output: Path) -> None:
        self._ask(source=str(source), output=str(output))

    def _ask(self, **request: object) -> None:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not self._process.stdout.readline():
            raise RuntimeError("the first release stopped; its error is above")
