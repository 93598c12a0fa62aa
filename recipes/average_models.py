"""Average the weights of parsers, each of which was trained on from the one before.

usage: python recipes/average_models.py OUT MODEL...

OUT has the last one's settings and calibration, but no annotation or dependencies.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np

from treewright.runtime.store.int8 import packed
from treewright.runtime.store.manifest import read_manifest, read_weights, write_model


def main(out: Path, folders: list[Path]) -> None:
    manifests, weights = list(map(read_manifest, folders)), list(map(read_weights, folders))
    if any(manifest.vocabularies != manifests[-1].vocabularies for manifest in manifests):
        sys.exit("the models have different labels, tags or words, so they cannot be averaged")
    mean = {name: np.mean([own[name] for own in weights], axis=0) for name in weights[-1]}
    manifests[-1].dev_score = None
    write_model(out, manifests[-1], packed(mean))


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
