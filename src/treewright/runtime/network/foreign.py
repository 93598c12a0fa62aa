"""Any other `transformers` model as an encoder, through PyTorch."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from treewright.runtime.backends.torch_ops import TorchOps
from treewright.runtime.network.config import EncoderConfig
from treewright.runtime.network.pieces import Words
from treewright.runtime.network.pretrained import open_config, open_network, piece_splitter


def _window(config: EncoderConfig, shape: Any) -> int:
    # Some families count positions from 2, and some have no limit and say -1.
    longest = getattr(shape, "max_position_embeddings", 0) - 2
    return min(config.window, longest) if longest > 0 else config.window


class ForeignEncoder:
    def __init__(self, files: Path, config: EncoderConfig, ops: TorchOps):
        shape = open_config(files)
        self._splitter = piece_splitter(files, _window(config, shape), config.piece)
        self._model = open_network(files, shape, use_safetensors=True)
        self._model.to(ops.device).requires_grad_(False).eval()
        self._ops, self._kept = ops, config.mixed_layers
        self._layers = config.layers_to_run(shape.num_hidden_layers)
        self._share_weights()

    def _share_weights(self) -> None:
        """Make the model's parameters those of `ops`, and let its products take adapters."""
        ops = self._ops
        for name, parameter in self._model.named_parameters():
            if f"encoder.{name}" in ops.weights:
                parameter.data.copy_(ops.weights[f"encoder.{name}"])
            ops.weights[f"encoder.{name}"] = parameter

        def adapt(name: str, module: Any, inputs: Sequence[Any], output: Any) -> Any:
            return ops.adapt(inputs[0], output, name)

        for name, module in self._model.named_modules():
            if isinstance(module, torch.nn.Linear | transformers.pytorch_utils.Conv1D):
                module.register_forward_hook(functools.partial(adapt, f"encoder.{name}"))

    def length(self, words: Words) -> int:
        return self._splitter.length(words)

    def states(self, sentences: Sequence[Words]) -> Sequence[torch.Tensor]:
        ops = self._ops
        pieces = ops.tensors(self._splitter.split(sentences))
        padded, unpadded, lengths = pieces.windows
        real = torch.arange(padded.shape[1], device=ops.device) < lengths[:, None]
        with ops.mixed_precision():
            states = self._model(
                input_ids=pieces.ids[padded], attention_mask=real.long(), output_hidden_states=True
            ).hidden_states
        top = states[: self._layers + 1][-self._kept :]
        return [ops.gather(state.flatten(0, 1), unpadded[pieces.picks]).float() for state in top]
