"""Have a language model go on from the first words of real sentences.

usage: python recipes/english_generated.py DATA OUT WORDS SEED [GENRE...]

OUT gets about WORDS as tokens, a sentence a line. A student learns our text by heart, and little
of that is news, so the default genres are news and encyclopedias. What the new sentences say does
not matter, since the teacher labels them.
The model is `distilbert/distilgpt2` (Apache 2.0), and the processor must be an x86.
"""

from __future__ import annotations

import random
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from english_text import ENGLISH, sentences, token_lines
from torch import Tensor
from torch.nn.functional import gelu, scaled_dot_product_attention
from transformers import AutoTokenizer, GPT2Model
from transformers.pytorch_utils import Conv1D

from treewright.runtime.backends.torch_int8 import Int8Matrix
from treewright.text.sentences import split_sentences
from treewright.trees import Sentence

MODEL = "distilbert/distilgpt2"
GENRES = ("gap", "news-business", "oanc-news", "onestop", "wikinews", "wikipedia")
PROMPT, LENGTH, BATCH, CHOICES = 8, 80, 128, 100
"""Pieces given, pieces in all, passages at once, and the likeliest pieces that are drawn from."""
MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.?!])(?=[A-Z])")
CIRCLE = re.compile(r"(?<!\S)(\S+ \S+ \S+ ).*\1")


class Product:
    """In int8. A few of GPT-2's inputs are huge, so their size is first moved into the weights."""

    def __init__(self, weight: Tensor, bias: Tensor | float, sample: Tensor):
        self.mean = sample.mean(0)
        self.scale = (weight.abs().amax(0) / (sample - self.mean).abs().amax(0)).sqrt()
        self.matrix, self.bias = Int8Matrix(weight / self.scale), weight @ self.mean + bias

    def __call__(self, x: Tensor) -> Tensor:
        return self.matrix.product((x - self.mean) * self.scale, self.bias)


class Writer:
    """Samples from GPT-2, with its products in int8."""

    def __init__(self, sample: Tensor, banned: list[int]):
        self.model = model = GPT2Model.from_pretrained(MODEL)
        self.products: dict[torch.nn.Module, Product] = {}

        def note(layer: torch.nn.Module, inputs: tuple[Tensor], _: Tensor) -> None:
            self.products[layer] = Product(layer.weight.T, layer.bias, inputs[0].flatten(0, 1))

        for layer in model.modules():
            if isinstance(layer, Conv1D):
                layer.register_forward_hook(note)
        states = model(sample).last_hidden_state.flatten(0, 1)
        self.output = Product(model.wte.weight - model.wte.weight.mean(0), 0.0, states)
        self.output.bias[banned] = -torch.inf

    def continued(self, prompts: Tensor) -> list[list[int]]:
        model, of, pieces = self.model, self.products, list(prompts.T)
        heads = model.config.n_head
        size = model.config.n_embd // heads
        memory = torch.empty(len(model.h), 2, len(prompts), heads, LENGTH, size)
        for place in range(LENGTH - 1):
            x = model.wte(pieces[place]) + model.wpe.weight[place]
            for block, past in zip(model.h, memory, strict=True):
                parts = of[block.attn.c_attn](block.ln_1(x)).view(-1, 3, heads, size)
                past[:, :, :, place] = parts[:, 1:].transpose(0, 1)
                query, (keys, values) = parts[:, 0, :, None], past[..., : place + 1, :]
                mixed = scaled_dot_product_attention(query, keys, values)
                x += of[block.attn.c_proj](mixed.flatten(1))
                x += of[block.mlp.c_proj](gelu(of[block.mlp.c_fc](block.ln_2(x))))
            if place + 1 == len(pieces):
                scores, ids = self.output(model.ln_f(x)).topk(CHOICES, sorted=False)
                pieces.append(ids.gather(1, scores.softmax(1).multinomial(1))[:, 0])
        return torch.stack(pieces, 1).tolist()


def whole_sentences(text: str) -> list[Sentence]:
    """Not the last, which is cut short, nor any that goes round in circles."""
    *found, _ = split_sentences(MISSING_SPACE.sub(" ", text), ENGLISH)
    return [sentence for sentence in found if not CIRCLE.search(" ".join(sentence.words))]


@torch.no_grad()
def main(data: Path, out: Path, wanted: int, seed: int, genres: Sequence[str]) -> None:
    rng, tokenizer = random.Random(seed), AutoTokenizer.from_pretrained(MODEL)
    torch.manual_seed(seed)
    real = [s.text for genre in genres for s in sentences(data, genre, rng)]
    starts = [ids[:PROMPT] for ids in tokenizer(real).input_ids if len(ids) > PROMPT]
    texts = tokenizer.batch_decode([[piece] for piece in range(len(tokenizer))])
    # After one line break it often writes nothing else.
    breaks = [n for n, text in enumerate(texts) if "\n" in text or text == tokenizer.eos_token]
    writer = Writer(torch.tensor(rng.sample(starts, BATCH)), breaks)
    with out.open("w", encoding="utf-8") as stream:
        while wanted > 0:
            for ids in writer.continued(torch.tensor(rng.sample(starts, BATCH))):
                for line, count in token_lines(whole_sentences(tokenizer.decode(ids)), rng):
                    stream.write(f"{line}\n")
                    wanted -= count


if __name__ == "__main__":
    data, out, wanted, seed, *genres = sys.argv[1:]
    main(Path(data), Path(out), int(wanted), int(seed), genres or GENRES)
