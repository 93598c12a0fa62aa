"""Time `treewright search --count "NP < PP"` against NLTK's tgrep over MASC train.

Each side is a fresh process that reads the file, searches it and prints a count. Times are CPU
seconds. Ours includes start-up; NLTK's does not, as it imports whatever is installed. Needs Unix.

    python -m benchmarks.tools.search_speed DATA
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

# Streamed, with the pattern compiled once: NLTK's quickest way.
NLTK_IMPORTS = """
import gzip, sys
from nltk.tgrep import tgrep_nodes
from nltk.tree import ParentedTree
"""
NLTK_SEARCH = r"""
with gzip.open(sys.argv[2], "rt", encoding="utf-8") as lines:
    # NLTK would take a backslash before a bracket for an escape.
    trees = (ParentedTree.fromstring(line.replace("\\)", "\\ )")) for line in lines)
    print(sum(map(len, tgrep_nodes(sys.argv[1], trees))))
"""


def timed(*words: str) -> tuple[int, float]:
    before = os.times()
    done = subprocess.run([sys.executable, *words], check=True, stdout=subprocess.PIPE)
    after = os.times()
    spent = after.children_user + after.children_system
    return int(done.stdout), spent - before.children_user - before.children_system


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--pattern", default="NP < PP")
    options.add_argument("--rounds", type=int, default=3, help="the best of these counts")
    arguments = options.parse_args()
    task = (arguments.pattern, str(arguments.data / "masc" / "train.mrg.gz"))
    ours, theirs = [], []
    for _ in range(arguments.rounds):
        ours.append(timed("-m", "treewright", "search", "--count", *task))
        count, seconds = timed("-c", NLTK_IMPORTS + NLTK_SEARCH, *task)
        theirs.append((count, seconds - timed("-c", NLTK_IMPORTS + "print(0)")[1]))
    for name, (count, seconds) in (("treewright", min(ours)), ("NLTK tgrep", min(theirs))):
        print(f"{name}: {count} matches in {seconds:.2f} s")
    if ours[0][0] != theirs[0][0]:
        sys.exit("the counts differ")
    print(f"ratio: {min(theirs)[1] / min(ours)[1]:.1f}")


if __name__ == "__main__":
    main()
