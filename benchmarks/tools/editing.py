"""How fast `edit` is: against `convert` on MASC's training trees, and as a tree gets longer.

python -m benchmarks.tools.editing DATA
"""

import gzip
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import treewright
from benchmarks.common import command_line, cpu_seconds, print_header, print_row, treebank_file
from treewright import Script, Tree

RULES = {
    "relabel a phrase": ("NP=n < DT", "relabel n DP"),
    "prune traces": ("/^-NONE-$/=trace > (__ [$ __ | >> (__ $ __)])", "prune trace"),
    "strip function tags": ("/^[A-Z]+-[A-Z]/=n < (__ < __)", "relabel n /^([A-Z]+)-.*$/$1/"),
    "remove a bracket": ("VP=lower > VP", "excise lower lower"),
    "insert a node": ("NP=n <, NN|NNS", "insert (DT the) >1 n"),
    "group two sisters": ("NP < (JJ=a $+ NN=b)", "createSubtree NML a b"),
    "move punctuation": (r"S=s <- (/^\.$/=stop $- VP=vp)", "move stop >-1 vp"),
}
SENTENCES = 15


def ratio(work: Callable[[], object], baseline: Callable[[], object], repeats: int) -> float:
    """The two take turns, so that a busy machine slows both alike."""
    return statistics.median(cpu_seconds(work) / cpu_seconds(baseline) for _ in range(repeats))


def apply_to_each(script: Script, trees: list[Tree]) -> list[Tree]:
    return [script.apply(tree) for tree in trees]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--trees", type=int, help="use only this many (default: all)")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with gzip.open(
        treebank_file(arguments.data, "masc", "train"), "rt", encoding="utf-8"
    ) as stream:
        lines = stream.readlines()
    # Sentences from all over the corpus as one tree, and the same ones ten times over.
    clauses = [Tree.from_string(line).children[0] for line in lines[:: len(lines) // SENTENCES]]
    short, long = (Tree("ROOT", [Tree("S", clauses * times)]) for times in (1, 10))
    lines = lines[: arguments.trees]
    print(f"{len(lines):,} trees; then one of {len(short.words):,} words and {len(long.words):,}")
    print_header("Rule", "Trees edited", "Time, against `convert`", "Long against short")
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "trees.mrg"), Path(folder, "out.mrg")
        source.write_text("".join(lines), encoding="utf-8")
        for name, rule in RULES.items():
            script = Script([rule])
            edit = partial(treewright.edit, script, source, output)
            edited = edit()
            slower = ratio(edit, partial(treewright.convert, source, output), arguments.repeats)
            ten_short = partial(apply_to_each, script, [short] * 10)
            longer = 10 * ratio(partial(script.apply, long), ten_short, 9)
            print_row(name, f"{edited:,}", f"{slower:.2f}", longer)


if __name__ == "__main__":
    main()
