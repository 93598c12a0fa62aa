"""Put a transition parser on another pretrained encoder, as a start for training.

usage: python recipes/change_encoder.py MODEL ENCODER LAYERS MIXED_LAYERS TREES OUT

The layer that reads the encoder is fitted to give what it gave before, on a sample of the trees'
sentences. All above it is kept, so the parser works at once.
"""

from __future__ import annotations

import random
import sys
from pathlib import Path

import numpy as np
import torch

from treewright import read_trees
from treewright.parsers.transition.config import TransitionConfig
from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.network.encoder import Encoder, torch_encoder
from treewright.runtime.network.pieces import Words
from treewright.runtime.network.words import WordNetwork
from treewright.runtime.store.encoders import encoder_files, resolve_encoder
from treewright.runtime.store.manifest import Manifest, Weights, write_model
from treewright.runtime.word_reader import length_batches
from treewright.text.normalize import normalize_words
from treewright.training.encoder_tuning import layer_statistics
from treewright.training.run_folder import Origin

SAMPLE_WORDS, RIDGE = 25_000, 0.03
OF_ENCODER = ("encoder.", "mix.")


def sample(trees: str) -> list[Words]:
    sentences: list[Words] = [normalize_words(tree.words) for tree in read_trees(trees)]
    random.Random(0).shuffle(sentences)
    return sentences[: np.searchsorted(np.cumsum(list(map(len, sentences))), SAMPLE_WORDS)]


def open_encoder(files: Path, manifest: Manifest, weights: Weights) -> tuple[Encoder, TorchOps]:
    own = {name: weight for name, weight in weights.items() if name.startswith(OF_ENCODER)}
    ops = TorchOps(own, torch.device("cpu"))
    return torch_encoder(files, manifest.settings(TransitionConfig).encoder, ops), ops


def mixed_states(
    files: Path, manifest: Manifest, weights: Weights, sentences: list[Words]
) -> np.ndarray:
    """What the word network reads. Weights that have no mix of layers are given an even one."""
    config = manifest.settings(TransitionConfig)
    encoder, ops = open_encoder(files, manifest, weights)
    probe = encoder.states([["a"]])
    manifest.fitted["encoder_width"] = probe[0].shape[1]
    ops.quantise_frozen()
    network = WordNetwork(config, manifest)
    with ops.inference():
        if "mix.0.mean" not in weights:
            even = {f"mix.{depth}.weight": np.zeros(1, np.float32) for depth in range(len(probe))}
            mix = layer_statistics(encoder, sentences) | even
            ops.add(mix)
            weights |= mix
        batches = length_batches(list(map(len, sentences)), 800)
        states = (encoder.states([sentences[index] for index in batch]) for batch in batches)
        return np.concatenate([ops.to_numpy(network.mix_layers(ops, each)[0]) for each in states])


def main(model: str, encoder: str, layers: str, mixed_layers: str, trees: str, out: str) -> None:
    origin, sentences = Origin.read(model), sample(trees)
    manifest, weights = origin.manifest, origin.weights
    files = encoder_files(manifest.encoders[0], origin.folder)
    old = mixed_states(files, manifest, weights, sentences)
    of_encoder, of_rest = np.hsplit(weights["context.input.weight"], [old.shape[1]])
    wanted = old @ of_encoder.T

    source, files = resolve_encoder(encoder)
    manifest.encoders, manifest.dev_score = [source], None
    manifest.update_section(
        "encoder", name=source.name, layers=int(layers), mixed_layers=int(mixed_layers)
    )
    weights = {k: v for k, v in weights.items() if not k.startswith(OF_ENCODER)}
    new = mixed_states(files, manifest, weights, sentences)

    centred = new - new.mean(0)
    penalty = RIDGE * len(new) * centred.var() * np.eye(new.shape[1], dtype=np.float32)
    fitted = np.linalg.solve(centred.T @ centred + penalty, centred.T @ wanted)
    weights["context.input.weight"] = np.hstack([fitted.T, of_rest])
    shift = wanted.mean(0) - new.mean(0) @ fitted
    weights["context.input.bias"] = weights["context.input.bias"] + shift
    write_model(Path(out), manifest, weights)


if __name__ == "__main__":
    main(*sys.argv[1:])
