"""Parsing and training speed beside Stanza and the bare encoder, all in one run.

usage: python benchmarks/speed.py DATA WORK [--threads N] [--only PART]...

Needs `pip install stanza peft`, Linux and an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import gc
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import stanza_peer
from first_release import FirstRelease

import treewright
from treewright.api import engine_of
from treewright.models.base import thread_count
from treewright.models.reading import length_batches
from treewright.store.encoders import MINILM
from treewright.text.normalize import normalize_words
from treewright.transitions.spans import tree_spans
from treewright.trees.cleaning import preprocess

STANZA_SIZES = {
    "context": {"lstm_size": 512, "lstm_layers": 2, "size": 512},
    "stack": {"size": 512, "layers": 2, "action_size": 20, "action_layers": 2, "hidden_size": 512},
}
TRAINING_STRIDE = 6
ROUNDS = 3
Turn = Callable[[slice], object]
"""Does the work once; a slow contestant does only this share of it."""
Figures = Iterator[tuple[str, float]]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def untokenised(tree: treewright.Tree) -> str:
    """The words, with the spaces that a writer would leave out taken away."""
    text = ""
    for word, tag in zip(normalize_words(tree.words), tree.tags, strict=True):
        attached = tag in (".", ",", "POS", "-RRB-") or word.startswith(("'", "n't"))
        text += word if attached or text.endswith("(") else f" {word}"
    return text.strip()


def follow_gold(model: Any, gold: Sequence[treewright.Tree]) -> None:
    """Make a model take the gold actions, whatever it scores them."""
    ids = {label: number for number, label in enumerate(model.labels)}
    plans = {
        tuple(normalize_words(tree.words)): model.system.actions(
            tree_spans(tree.brackets(), len(tree.words), ids)
        )
        for tree in gold
    }
    parse, make_scorer, own = model.parse, model.scorer, threading.local()

    def guided_parse(sentences: Any, request: Any) -> Any:
        own.plans = [iter(plans[tuple(normalize_words(s.words))]) for s in sentences]
        return parse(sentences, request)

    def guided_scorer(encoded: Any) -> Callable[[Any], np.ndarray]:
        scorer = make_scorer(encoded)

        def scores(state: Any) -> np.ndarray:
            logits = scorer(state)
            actions = [next(own.plans[sentence]) for sentence in state.now.sentence.tolist()]
            logits[np.arange(len(actions)), actions] = np.inf
            return logits

        return scores

    model.parse, model.scorer = guided_parse, guided_scorer


class Benchmark:
    def __init__(self, arguments: argparse.Namespace):
        self.data, self.work, self.threads = arguments.data, arguments.work, arguments.threads
        self.model, self.training_seconds = arguments.model, arguments.training_seconds
        trees = treewright.read_trees(self.data / "masc/test.mrg.gz")
        self.gold = [tree for tree in map(preprocess, trees) if tree]
        self.sentences = [tree.words for tree in self.gold]
        self.words = sum(map(len, self.sentences))
        gc.freeze()  # The gold trees are not the parser's to collect.
        self.parser = treewright.load(self.model, threads=self.threads)
        self.encoder = arguments.encoder
        self.work.mkdir(parents=True, exist_ok=True)
        self.tokens, self.text = self.work / "tokens.txt", self.work / "text.txt"
        lines = (" ".join(word.replace(" ", "_") for word in words) for words in self.sentences)
        self.tokens.write_text("\n".join(lines) + "\n", encoding="utf-8")
        self.text.write_text("\n".join(map(untokenised, self.gold)) + "\n", encoding="utf-8")

    @cached_property
    def first_release(self) -> FirstRelease:
        return FirstRelease(self.work, self.model, self.threads)

    @cached_property
    def training_trees(self) -> list[treewright.Tree]:
        trees = treewright.read_trees(self.data / "masc/train.mrg.gz")
        return list(map(preprocess, itertools.islice(trees, 0, None, TRAINING_STRIDE)))

    def parse(self, parser: treewright.Parser, form: str = "tokens") -> None:
        """What `treewright parse` does once its model is loaded, writing included."""
        source = self.tokens if form == "tokens" else self.text
        treewright.parse_files(parser, source, self.work / "trees.mrg", input=form)

    def batches(self, rows: int) -> list[list[list[str]]]:
        words = list(map(normalize_words, self.sentences))
        lengths = list(map(engine_of(self.parser).model.readers[0].encoder.length, words))
        return [[words[i] for i in batch] for batch in length_batches(lengths, rows)]

    def parsing(self) -> Figures:
        """The contestants take turns, so that a slow spell of the machine falls on them all."""
        import torch

        torch.set_num_threads(self.threads)
        reader, alone = (
            engine_of(self.parser).model.readers[0],
            treewright.load(self.model, threads=1),
        )
        batches, stanza_sized = self.batches(reader.batch_rows), self.at_stanza_sizes()
        first = self.first_release
        with ThreadPoolExecutor(self.threads) as pool:
            whole: dict[str, Turn] = {
                "tokens": lambda _: self.parse(self.parser),
                "raw text": lambda _: self.parse(self.parser, "paragraphs"),
                "first release": lambda _: first.parse_file(self.text, self.work / "trees.mrg"),
                "one thread": lambda _: self.parse(alone),
                "int8 encoder": lambda _: list(pool.map(reader.encoder.states, batches)),
            }
            in_shares: dict[str, Turn] = {
                "float encoder": self.float_encoder(batches),
                "Stanza": stanza_peer.parsing(self.gold, self.encoder),
                "Stanza's sizes": lambda share: list(
                    stanza_sized.parse_tokens(self.sentences[share])
                ),
            }
            gc.freeze()
            spent: Counter[str] = Counter()
            for number in range(ROUNDS):
                for name, turn in (whole | in_shares).items():
                    spent[name] += seconds(partial(turn, slice(number, None, ROUNDS)))
        for name, total in spent.items():
            yield name, self.words * (ROUNDS if name in whole else 1) / total

    def float_encoder(self, batches: list[list[list[str]]]) -> Turn:
        import torch
        import transformers

        tokenizer = transformers.AutoTokenizer.from_pretrained(self.encoder)
        model = transformers.AutoModel.from_pretrained(self.encoder, add_pooling_layer=False).eval()
        options = {"is_split_into_words": True, "padding": True, "return_tensors": "pt"}
        inputs = [tokenizer(batch, **options) for batch in batches]
        return torch.inference_mode()(lambda share: all(model(**x) for x in inputs[share]))

    def at_stanza_sizes(self) -> treewright.Parser:
        """Like Stanza, this network is untrained: it scores every action, and takes the gold."""
        with tempfile.TemporaryDirectory() as scratch:
            self.train(Path(scratch), self.gold, STANZA_SIZES, steps=1)
            parser = treewright.load(scratch, threads=self.threads)
        follow_gold(engine_of(parser).model, self.gold)
        return parser

    def train(
        self, out: Path, trees: list[treewright.Tree], settings: dict[str, Any], **budget: Any
    ) -> float:
        files = {"train": self.work / "timed.mrg", "dev": self.work / "timed-dev.mrg"}
        for file, part in zip(files.values(), (trees, trees[:2]), strict=True):
            file.write_text("".join(f"{tree}\n" for tree in part), encoding="utf-8")
        options = {"encoder": self.encoder, "threads": self.threads, "out": out}
        treewright.train(
            **files, **options, **budget, settings=settings | {"training.evaluations": 1}
        )
        return json.loads((out / "metrics.jsonl").read_text().splitlines()[-1])["words_per_second"]

    def training(self) -> Figures:
        trees, budget = self.training_trees, self.training_seconds
        oracle = {"oracle.enabled": True, "oracle.start": 0}
        rates = defaultdict[str, list[float]](list)
        for _ in range(ROUNDS):
            for name, settings in (("training", {}), ("training with the oracle", oracle)):
                with tempfile.TemporaryDirectory() as scratch:
                    rates[name] += [self.train(Path(scratch), trees, settings, minutes=budget / 60)]
            rates["Stanza training"] += [stanza_peer.train(trees, self.encoder, budget)[1]]
        yield from ((name, statistics.fmean(own)) for name, own in rates.items())

    def stages(self) -> Figures:
        """Each stage's share of the time, on one thread, from raw text."""
        from treewright.models.transition import model
        from treewright.network.encoder import BertEncoder

        spent: Counter[str] = Counter()

        def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*inputs: Any) -> Any:
                start = time.thread_time()
                result = function(*inputs)
                spent[name] += time.thread_time() - start
                return result

            return call

        parser = treewright.load(self.model, threads=1)
        with ExitStack() as stack:
            for owner, name in [(BertEncoder, "states"), (model, "read_words"), (model, "decode")]:
                stack.enter_context(
                    mock.patch.object(owner, name, timed(name, getattr(owner, name)))
                )
            start = time.process_time()
            self.parse(parser, "paragraphs")
            total = time.process_time() - start
        yield "encoder %", 100 * spent["states"] / total
        yield "word network %", 100 * (spent["read_words"] - spent["states"]) / total
        yield "decoding %", 100 * spent["decode"] / total
        yield (
            "tokenising, trees and writing %",
            100 * (1 - (spent["read_words"] + spent["decode"]) / total),
        )

    def latency(self) -> Figures:
        twenty = [words for words in self.sentences if len(words) == 20]
        first, times = self.first_release, defaultdict[str, list[float]](list)
        for words in twenty * ROUNDS:
            times["20 words, ms"] += [1000 * seconds(partial(self.parse_all, [words]))]
            times["first release, ms"] += [1000 * seconds(partial(first.parse_words, words))]
        for name, environment in [("now", None), ("first release", first.environment)] * 5:
            took, memory = self.command("--text", "The otter swam away.", environment=environment)
            times[f"{name}: start to first tree, s"] += [took]
            times[f"{name}: MB for one tree"] += [memory]
        yield from ((name, statistics.median(own)) for name, own in times.items())

    def command(
        self, *words: object, environment: dict[str, str] | None = None
    ) -> tuple[float, float]:
        """The seconds, and the most megabytes, that a `parse` command takes."""
        report = "print([l.split()[1] for l in open('/proc/self/status') if 'VmHWM' in l][0])"
        program = f"from treewright.cli.main import main; assert not main(); {report}"
        flags = ["parse", "--model", self.model, "--threads", self.threads, "--quiet", *words]
        start = time.perf_counter()
        command = [sys.executable, "-c", program, *map(str, flags)]
        out = subprocess.check_output(command, env=environment)
        return time.perf_counter() - start, int(out.split()[-1]) / 1024

    def scaling(self) -> Figures:
        for copies in (1, 10):
            corpus = self.work / "copies.txt"
            corpus.write_bytes(self.tokens.read_bytes() * copies)
            took, memory = self.command(corpus, "--input", "tokens", "-o", self.work / "trees.mrg")
            yield f"{copies} copies, s", took
            yield f"{copies} copies, MB", memory

    def lengths(self) -> Figures:
        words = list(itertools.chain.from_iterable(self.sentences))[:24_000]
        spent: Counter[int] = Counter()
        for length in (10, 40, 200, 2_000) * 2:
            batch = [words[start : start + length] for start in range(0, len(words), length)]
            spent[length] += seconds(partial(self.parse_all, batch))
        for length, total in spent.items():
            yield f"sentences of {length} words", 2 * len(words) / total

    def shipped(self) -> Figures:
        """Every shipped model, in turns, on a quarter of its language's test sentences."""
        icon = [tree.words for tree in treewright.read_trees(self.data / "icon/test.mrg.gz")]
        names = [model.name for model in treewright.shipped_models()]
        parsers = {name: treewright.load(name, threads=self.threads) for name in names}
        samples = {name: (icon if name == "id" else self.sentences)[::4] for name in names}
        spent: Counter[str] = Counter()
        for name in names * ROUNDS:
            spent[name] += seconds(partial(list, parsers[name].parse_tokens(samples[name])))
        for name, total in spent.items():
            yield name, ROUNDS * sum(map(len, samples[name])) / total

    def parse_all(self, sentences: list[list[str]]) -> list[treewright.Tree]:
        return list(self.parser.parse_tokens(sentences))


PARTS = ("parsing", "stages", "latency", "scaling", "lengths", "shipped", "training")
RATIOS = [
    ("tokens", "Stanza"),
    ("Stanza's sizes", "Stanza"),
    ("tokens", "float encoder"),
    ("tokens", "int8 encoder"),
    ("raw text", "tokens"),
    ("raw text", "Stanza"),
    ("raw text", "first release"),
    ("first release, ms", "20 words, ms"),
    ("tokens", "one thread"),
    ("en-accurate", "en"),
    ("en-mini", "en"),
    ("id", "en"),
    ("training", "Stanza training"),
    ("training with the oracle", "training"),
]


def plot(figures: dict[str, float], path: Path) -> None:
    from matplotlib.figure import Figure

    bars = {
        "Stanza": "Stanza",
        "Stanza's sizes": "treewright at Stanza's sizes",
        "float encoder": "MiniLM alone, float PyTorch",
        "first release": "treewright 0.1",
        "raw text": "treewright",
    }
    figure = Figure(figsize=(7, 2.4), layout="constrained")
    axes = figure.subplots()
    colours = ["#1f6f8b" if name.startswith("treewright") else "#a9b4ba" for name in bars.values()]
    drawn = axes.barh(list(bars.values()), [figures[key] for key in bars], color=colours)
    axes.bar_label(drawn, fmt="{:,.0f}", padding=3)
    axes.set(xlabel="Words a second", xmargin=0.12)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)


def main(argv: Sequence[str] | None = None) -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("work", type=Path)
    options.add_argument("--model", default="en")
    options.add_argument("--encoder", default=MINILM, help="for Stanza, and for training")
    options.add_argument("--threads", type=int, default=thread_count())
    options.add_argument("--only", action="append", choices=PARTS)
    options.add_argument("--training-seconds", type=float, default=15)
    options.add_argument("--plot", type=Path)
    arguments = options.parse_args(argv)
    benchmark, figures = Benchmark(arguments), {}
    print(f"{benchmark.words:,} words, {arguments.threads} threads; words a second unless stated")
    for part in arguments.only or PARTS:
        for name, figure in getattr(benchmark, part)():
            figures[name] = figure
            print(f"{name:<40}{figure:>12,.2f}", flush=True)
    for ours, theirs in RATIOS:
        if ours in figures and theirs in figures:
            print(f"{ours} / {theirs}: {figures[ours] / figures[theirs]:.2f}")
    if arguments.plot:
        plot(figures, arguments.plot)


if __name__ == "__main__":
    main()
