"""Let a transition parser read more of its encoder's lower layers, as a start for training.

usage: python recipes/mix_more_layers.py MODEL ADDED_LAYERS TREES OUT

The added layers have no weight in the mix yet, so the parser gives what it gave before.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
from change_encoder import open_encoder, sample

from treewright.parsers.transition.config import TransitionConfig
from treewright.runtime.store.encoders import encoder_files
from treewright.runtime.store.manifest import write_model
from treewright.training.encoder_tuning import layer_statistics
from treewright.training.run_folder import Origin


def main(model: str, added_layers: str, trees: str, out: str) -> None:
    origin, added = Origin.read(model), int(added_layers)
    manifest, old = origin.manifest, origin.weights
    had = manifest.settings(TransitionConfig).encoder.mixed_layers
    manifest.update_section("encoder", mixed_layers=had + added)
    manifest.dev_score = None
    encoder, ops = open_encoder(encoder_files(manifest.encoders[0], origin.folder), manifest, old)
    with ops.inference():
        weights = old | layer_statistics(encoder, sample(trees))
    even = 1 / (had + added)  # A weight is stored as its difference from an even share.
    for depth in range(added):
        weights[f"mix.{depth}.weight"] = np.full(1, -even, np.float32)
    for depth in range(had):
        for part in ("mean", "scale"):
            weights[f"mix.{depth + added}.{part}"] = old[f"mix.{depth}.{part}"]
        weights[f"mix.{depth + added}.weight"] = old[f"mix.{depth}.weight"] + 1 / had - even
    write_model(Path(out), manifest, weights)


if __name__ == "__main__":
    main(*sys.argv[1:])
