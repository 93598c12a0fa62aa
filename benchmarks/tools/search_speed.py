"""Time `treewright search --count "NP < PP"` against NLTK's tgrep over MASC train.

Each side is a fresh process that reads the file, searches it and prints a count. Times are CPU
seconds. Ours includes start-up; NLTK's does not, as it imports whatever is installed. Needs Unix.

    python -m benchmarks.tools.search_speed DATA
"""

from __future__ import annotations

import subprocess
import sys

from benchmarks.common import (
    children_time,
    command_line,
    print_header,
    print_row,
    timed,
    treebank_file,
)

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


def count_of(*words: str) -> tuple[int, float]:
    command = [sys.executable, *words]
    return timed(lambda: int(subprocess.check_output(command)), children_time)


def main() -> None:
    options = command_line(__doc__)
    options.add_argument("--pattern", default="NP < PP")
    options.add_argument("--rounds", type=int, default=3, help="the best of these counts")
    arguments = options.parse_args()
    task = (arguments.pattern, str(treebank_file(arguments.data, "masc", "train")))
    ours, theirs = [], []
    for _ in range(arguments.rounds):
        ours.append(count_of("-m", "treewright", "search", "--count", *task))
        count, seconds = count_of("-c", NLTK_IMPORTS + NLTK_SEARCH, *task)
        theirs.append((count, seconds - count_of("-c", NLTK_IMPORTS + "print(0)")[1]))
    print_header("", "Matches", "Seconds")
    for name, (count, seconds) in (("treewright", min(ours)), ("NLTK tgrep", min(theirs))):
        print_row(name, f"{count:,}", f"{seconds:.2f}")
    if ours[0][0] != theirs[0][0]:
        sys.exit("the counts differ")
    print_row("Ratio", "", min(theirs)[1] / min(ours)[1])


if __name__ == "__main__":
    main()
