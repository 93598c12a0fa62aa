"""Running a frozen language model, and reducing what it computes from sub-words to words."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from treewright.errors import ModelError
from treewright.runtime.model import Runtime
from treewright.runtime.network.pretrained import open_config, open_network, open_tokenizer
from treewright.runtime.word_reader import length_batches

_WORD_PIECES = 16
_LARGEST_WINDOW = 512
_BATCH_PIECES = 800


class Activations(NamedTuple):
    """One model's attention and hidden states for one sentence."""

    attention: np.ndarray
    """[layer, head, word, word]. A row lacks what was paid to special tokens."""
    states: np.ndarray
    """[layer, word, width]: each layer's output, averaged over the word's pieces."""


class ActivationReader:
    """Any `transformers` model that returns attention; of an encoder-decoder, the encoder."""

    def __init__(self, files: Path, runtime: Runtime):
        from treewright.runtime.backends.torch_ops import torch_device

        self._files = files
        self._device = torch_device(runtime.device, runtime.threads, runtime.precision)
        self._network: Any = None
        self._loaded_layers = 0
        config = self._config = open_config(files)
        self._tokenizer = open_tokenizer(files)
        self.layers: int = getattr(config, "num_hidden_layers", 0)
        if not self.layers:
            raise ModelError(f"{files}: is not a stack of transformer layers; name another model")
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._opening = ids[: special.index(0)]
        self._closing = ids[len(ids) - special[::-1].index(0) :]
        positions = getattr(config, "max_position_embeddings", None) or -1
        # The RoBERTa family spends two positions on padding. XLNet and T5 have no limit.
        window = min(positions - 2, _LARGEST_WINDOW) if positions > 0 else _LARGEST_WINDOW
        self._room = window - len(self._opening) - len(self._closing)

    def unknown(self, words: Sequence[str]) -> list[bool]:
        """Whether the model has no spelling for each word, or for a part of it."""
        unknown = self._tokenizer.unk_token_id
        return [not pieces or unknown in pieces for pieces in self._split(words)]

    def read(
        self, sentences: Sequence[Sequence[str]], layers: int
    ) -> Iterator[tuple[int, Activations]]:
        """Each sentence's index and activations, in no set order. Only the first `layers` are run.

        A sentence past the model's window is read in parts, which do not attend to each other.
        """
        self._load(min(layers, self.layers))
        stand_in = [self._tokenizer.unk_token_id or 0]
        words = sorted({word for sentence in sentences for word in sentence})
        spelling = {
            word: pieces[: min(_WORD_PIECES, self._room)] or stand_in
            for word, pieces in zip(words, self._split(words), strict=True)
        }
        spelled = [[spelling[word] for word in sentence] for sentence in sentences]
        sizes = [sum(map(len, sentence)) for sentence in spelled]
        for batch in length_batches(sizes, _BATCH_PIECES):
            if sizes[batch[-1]] > self._room:
                yield from ((index, self._read_in_parts(spelled[index])) for index in batch)
            else:
                yield from zip(batch, self._run([spelled[i] for i in batch]), strict=True)

    def _load(self, layers: int) -> None:
        if layers == self._loaded_layers:
            return
        config = copy.deepcopy(self._config)
        if layers < self.layers:
            config.num_hidden_layers = layers
        network = open_network(self._files, config, attn_implementation="eager")
        self._network, self._loaded_layers = network.eval().to(self._device), layers

    def _split(self, words: Sequence[str]) -> list[list[int]]:
        if not words:
            return []
        # Word by word, because the older families' tokenisers give no offsets.
        return self._tokenizer(
            [f" {word}" for word in words],
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )["input_ids"]

    def _read_in_parts(self, words: list[list[int]]) -> Activations:
        parts: list[list[list[int]]] = [[]]
        for pieces in words:
            if sum(map(len, parts[-1])) + len(pieces) > self._room:
                parts.append([])
            parts[-1].append(pieces)
        outputs = [self._run([part])[0] for part in parts]
        attention = np.zeros((*outputs[0].attention.shape[:2], len(words), len(words)), np.float32)
        start = 0
        for part, activations in zip(parts, outputs, strict=True):
            own = slice(start, start + len(part))
            attention[:, :, own, own] = activations.attention
            start = own.stop
        return Activations(attention, np.concatenate([r.states for r in outputs], axis=1))

    def _run(self, batch: list[list[list[int]]]) -> list[Activations]:
        import torch

        rows = [
            [*self._opening, *(piece for word in words for piece in word), *self._closing]
            for words in batch
        ]
        width, device = max(map(len, rows)), self._device
        padding = self._tokenizer.pad_token_id or 0
        ids = torch.tensor([row + [padding] * (width - len(row)) for row in rows], device=device)
        mask = torch.tensor([[i < len(row) for i in range(width)] for row in rows], device=device)
        with torch.inference_mode():
            output = self._network(
                input_ids=ids,
                attention_mask=mask.long(),
                output_attentions=True,
                output_hidden_states=True,
            )
            layers: Any = getattr(output, "attentions", None)
            if not layers or any(a is None or a.shape[2:] != (width, width) for a in layers):
                raise ModelError(
                    f"{self._files}: this model does not return attention between all its "
                    "tokens; name another"
                )
            outputs = []
            for row, words in enumerate(batch):
                sizes = torch.tensor([len(pieces) for pieces in words], device=device)
                sums = torch.eye(len(words), device=device).repeat_interleave(sizes, dim=1)
                means = sums / sizes[:, None]
                own = slice(len(self._opening), len(self._opening) + sums.shape[1])
                attention = means @ torch.stack([a[row, :, own, own] for a in layers]) @ sums.T
                states = means @ torch.stack([h[row, own] for h in output.hidden_states[1:]])
                outputs.append(Activations(attention.cpu().numpy(), states.cpu().numpy()))
        return outputs
