"""A model's F1 and tagging accuracy on treebank files, given their words only.

python -m benchmarks.accuracy.brackets MODEL FILE... [--precision float] [--careless] [--beam N]
"""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

import treewright
from benchmarks.common import PRIVATE_LABELS, REVISED_LABELS, command_line, print_header, print_row
from treewright.parsers.parser import engine_of
from treewright.runtime.store.manifest import read_manifest, write_manifest
from treewright.runtime.store.shipped import model_folder
from treewright.trees import Sentence
from treewright.trees.cleaning import preprocess


def careless(tree: treewright.Tree) -> treewright.Tree:
    """In lower case, and without a final stop."""
    count = len(tree.words) - (len(tree.words) > 1 and tree.words[-1] == ".")
    words = [word if "B-" in word else word.lower() for word in tree.words[:count]]
    brackets = [(label, a, min(b, count)) for label, a, b in tree.brackets() if a < count]
    return treewright.Tree.from_brackets(Sentence.from_words(words), tree.tags[:count], brackets)


def with_beam(model: str, width: int, copy: Path) -> Path:
    shutil.copytree(model_folder(model), copy)
    manifest = read_manifest(copy)
    manifest.config["beam"] = width
    write_manifest(copy, manifest)
    return copy


def main() -> None:
    options = command_line(__doc__, data=False)
    options.add_argument("model")
    options.add_argument("files", nargs="+")
    options.add_argument("--precision", default="int8")
    options.add_argument("--careless", action="store_true", help=careless.__doc__)
    options.add_argument("--preset", default="collins")
    options.add_argument("--threads", type=int)
    options.add_argument("--beam", type=int, help="in place of the model's own; 1 is none")
    arguments = options.parse_args()
    if arguments.beam:
        scratch = tempfile.TemporaryDirectory()
        arguments.model = with_beam(arguments.model, arguments.beam, Path(scratch.name, "model"))
    parser = treewright.load(
        arguments.model, precision=arguments.precision, threads=arguments.threads
    )
    scheme = engine_of(parser).manifest.conventions.scheme
    print_header("File", "F1", "With no label ignored", "Tags")
    for file in arguments.files:
        read = treewright.read_trees(file)
        gold = [tree for each in read if (tree := preprocess(each, separators=scheme.separators))]
        gold = list(map(careless, gold)) if arguments.careless else gold
        trees = list(parser.parse_tokens(tree.words for tree in gold))
        punctuation = scheme.punctuation if arguments.preset == "collins" else None
        ignored = PRIVATE_LABELS + (REVISED_LABELS if "wsj" in file else ())
        general, strict = (
            treewright.evaluate(
                gold,
                trees,
                preset=arguments.preset,
                punctuation_tags=punctuation,
                ignore_labels=labels,
            )
            for labels in (ignored, ())
        )
        print_row(file, *(f"{x:.2f}" for x in (general.f1, strict.f1, general.tagging_accuracy)))


if __name__ == "__main__":
    main()
