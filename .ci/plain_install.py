"""Use an installed treewright as a newcomer would. It needs no extra and no network."""

import gzip
import importlib
import os
import re
import subprocess
import sys
import tempfile
from importlib.metadata import requires
from pathlib import Path

TREE = "(ROOT (S (NP (DT The) (NN café)) (VP (VBD closed)) (. .)))\n"


def main(work: Path) -> None:
    def run(*words: str) -> str:
        command = [sys.executable, "-I", "-m", "treewright", *words]
        environment = os.environ | {"TREEWRIGHT_CACHE": str(work / "cache")}
        return subprocess.check_output(
            command, cwd=work, env=environment, stdin=subprocess.DEVNULL, encoding="utf-8"
        )

    for requirement in requires("treewright"):
        if "extra ==" not in requirement:
            importlib.import_module(re.match(r"[\w-]+", requirement)[0].replace("-", "_"))

    (work / "in").mkdir()
    (work / "in" / "a.txt").write_bytes("The café closed.\r\n".encode("utf-8-sig"))
    assert run("parse", f"file://{(work / 'in').as_posix()}") == TREE
    run("parse", "--model", "en-mini", "in", "-o", "out/", "--workers", "2")
    assert (work / "out" / "a.penn").read_bytes() == TREE.encode()
    for _ in range(2):  # The second replaces the first.
        run("convert", "out", "-o", "all.mrg.gz")
    assert gzip.decompress((work / "all.mrg.gz").read_bytes()) == TREE.encode()
    assert run("search", "--format", "text", "/^NP/", "all.mrg.gz") == "The café\n"
    assert "café" in run("draw", "all.mrg.gz")
    (work / "a.md").write_text("# The *café* closed.\n", "utf-8")
    assert run("parse", "--model", "en-mini", "a.md") == TREE
    run("parse", "--model", "en-mini", "a.md", "-o", "a.xlsx")
    assert run("parse", "--model", "en-mini", "a.xlsx") == TREE
    print("the plain install works")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
