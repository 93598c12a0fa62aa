"""Parsing and training speed beside Stanza, SuPar, benepar and spaCy.

    python -m benchmarks.speed.parsers DATA WORK [--plot PNG] [--only PART]...

Needs Linux, an otherwise idle machine and `pip install stanza peft supar benepar spacy`.
Figures gather in WORK/figures.json, so a part can be run again, or `--only plot` can redraw.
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
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from unittest import mock

import treewright
from benchmarks.common import (
    command_line,
    cpu_seconds,
    plain_trees,
    print_header,
    print_row,
    timed,
    wall_seconds,
)
from benchmarks.speed import chart_peers, spacy_peer, stanza_peer
from treewright.runtime.backends import onnx_threads
from treewright.runtime.model import thread_count
from treewright.runtime.store.encoders import MINILM, ROBERTA
from treewright.runtime.word_reader import length_batches
from treewright.text.normalize import normalize_words

TRAINING_STRIDE = 6
CHART_BATCH_WORDS = 1_000
ROUNDS = 3
LANGUAGE_WORDS = 2_000
TREEBANKS = {
    "de": "ipchg",
    "es": "ancora",
    "fr": "sequoia",
    "id": "icon",
    "is": "greynir",
    "ja": "keyaki-open",
    "nl": "alpino",
}
Turn = Callable[[int], int]
"""Does a round's work, and says how many words that was."""
Figures = Iterator[tuple[str, float]]


def untokenised(tree: treewright.Tree) -> str:
    """The words, with the spaces that a writer would leave out taken away."""
    text = ""
    for word, tag in zip(normalize_words(tree.words), tree.tags, strict=True):
        attached = tag in (".", ",", "POS", "-RRB-") or word.startswith(("'", "n't"))
        text += word if attached or text.endswith("(") else f" {word}"
    return text.strip()


def word_count(trees: Sequence[treewright.Tree]) -> int:
    return sum(len(tree.sentence.words) for tree in trees)


def in_batches(
    parse: chart_peers.Parse, batches: Sequence[Sequence[treewright.Tree]], stride: int
) -> Turn:
    """A peer parses one batch in `stride`, over all the rounds together."""
    sample = batches[stride // 2 :: stride] or batches
    parse(min(batches, key=word_count)[:2])  # So that nothing is timed that happens only once.

    def turn(number: int) -> int:
        for batch in sample[number::ROUNDS]:
            parse(batch)
        return sum(map(word_count, sample[number::ROUNDS]))

    return turn


def repeating(work: Callable[[], object], words: int) -> Turn:
    """The same work in every round."""

    def turn(_: int) -> int:
        work()
        return words

    return turn


def take_turns(turns: dict[str, Turn]) -> Figures:
    """Words a second. A slow spell of the machine falls on every contestant."""
    gc.freeze()  # One contestant's objects are not another's to collect.
    spent, words = defaultdict[str, float](float), Counter[str]()
    for number, (name, turn) in itertools.product(range(ROUNDS), turns.items()):
        count, seconds = timed(partial(turn, number), time.perf_counter)
        words[name] += count
        spent[name] += seconds
    yield from ((name, words[name] / spent[name]) for name in turns)


class Benchmark:
    def __init__(self, arguments: argparse.Namespace):
        self.data, self.work, self.threads = arguments.data, arguments.work, arguments.threads
        self.model, self.training_seconds = arguments.model, arguments.training_seconds
        self.stride = arguments.stride
        self.gold = self.test_trees("masc")
        self.words = word_count(self.gold)
        gc.freeze()
        self.parser = self.load(self.model)
        self.work.mkdir(parents=True, exist_ok=True)
        self.text = self.written("text.txt", self.gold)

    def test_trees(self, treebank: str) -> list[treewright.Tree]:
        return plain_trees(self.data, treebank, "test")[:: self.stride]

    def written(self, name: str, trees: Sequence[treewright.Tree]) -> Path:
        text = "".join(f"{untokenised(tree)}\n" for tree in trees)
        (self.work / name).write_text(text, encoding="utf-8")
        return self.work / name

    def load(self, model: str, threads: int | None = None) -> treewright.Parser:
        return treewright.load(model, threads=threads or self.threads)

    @cached_property
    def training_trees(self) -> list[treewright.Tree]:
        return plain_trees(self.data, "masc", "train")[::TRAINING_STRIDE]

    def parse(self, parser: treewright.Parser, text: Path, **options: Any) -> None:
        """What `treewright parse` does once its model is loaded, writing included."""
        output = self.work / f"trees.{options.get('format', 'mrg')}"
        treewright.parse_files(parser, text, output, input="paragraphs", **options)

    def whole(self, parse: Callable[[Path], object]) -> Turn:
        """All the text in every round."""
        return repeating(partial(parse, self.text), self.words)

    def in_shares(self, model: str) -> Turn:
        """A slow model parses the text once, over all the rounds together."""
        parser, shares = self.load(model), [self.gold[n::ROUNDS] for n in range(ROUNDS)]
        texts = [self.written(f"{model}-{n}.txt", share) for n, share in enumerate(shares)]

        def turn(number: int) -> int:
            self.parse(parser, texts[number])
            return word_count(shares[number])

        return turn

    def parsing(self) -> Figures:
        def ours(parser: treewright.Parser, **options: Any) -> Turn:
            return self.whole(partial(self.parse, parser, **options))

        turns = {
            "en": ours(self.parser),
            "en, confidence": ours(self.parser, confidence=True),
            "en, JSONL": ours(self.parser, format="jsonl"),
            "en, one thread": ours(self.load(self.model, threads=1)),
            "en-mini": ours(self.load("en-mini")),
            "en-accurate": self.in_shares("en-accurate"),
        }
        yield from take_turns(turns | self.peers())

    def requests(self) -> Figures:
        """Alternatives and an ensemble, on every eighth sentence."""
        sample = self.gold[::8]
        text, both = self.written("sample.txt", sample), [self.model, "en-mini"]

        def turn_of(parser: treewright.Parser, **options: Any) -> Turn:
            parse = partial(self.parse, parser, text, format="jsonl", **options)
            return repeating(parse, word_count(sample))

        turns = {f"en, {k} best": turn_of(self.parser, k_best=k) for k in (1, 4, 10)}
        turns["en and en-mini"] = turn_of(treewright.load(both, threads=self.threads))
        yield from take_turns(turns)

    def dependencies(self) -> Figures:
        """Beside spaCy's tagger and parser, from raw text, with a process for each thread."""
        folder = spacy_peer.trained(self.data, self.work / "spacy")
        parse = partial(self.parse, self.parser)
        yield from take_turns(
            {
                "spaCy": self.whole(spacy_peer.parsing(folder, self.threads)),
                "en, beside spaCy": self.whole(parse),
                "en, dependencies": self.whole(partial(parse, dependencies=True, format="conllu")),
            }
        )

    def languages(self) -> Figures:
        """From tokens, on the first words of each model's test trees, against `en` on MASC's."""

        def turn_of(model: str, treebank: str, words: int) -> Turn:
            parser, trees = self.load(model), self.test_trees(treebank)
            ends = itertools.accumulate(len(tree.words) for tree in trees)
            sample = [tree.words for tree, end in zip(trees, ends, strict=True) if end <= words]
            parse_one(parser, sample[0])
            return lambda _: sum(len(tree.sentence.words) for tree in parser.parse_tokens(sample))

        turns = {name: turn_of(name, bank, LANGUAGE_WORDS) for name, bank in TREEBANKS.items()}
        speeds = dict(take_turns(turns | {"en": turn_of(self.model, "masc", 8 * LANGUAGE_WORDS)}))
        yield from ((f"{name}, against en", speeds[name] / speeds["en"]) for name in TREEBANKS)

    def peers(self) -> dict[str, Turn]:
        import torch

        gold, size = sorted(self.gold, key=lambda tree: len(tree.words)), stanza_peer.BATCH
        by_count = [gold[start : start + size] for start in range(0, len(gold), size)]
        places = length_batches([len(tree.words) for tree in gold], CHART_BATCH_WORDS)
        by_words = [[gold[place] for place in batch] for batch in places]
        torch.set_num_threads(self.threads)
        return {
            "Stanza, MiniLM": in_batches(stanza_peer.parsing(gold, MINILM), by_count, 1),
            "Stanza, RoBERTa": in_batches(stanza_peer.parsing(gold, ROBERTA), by_count, 5),
            "SuPar, LSTM": in_batches(chart_peers.supar(gold, None), by_words, 3),
            "SuPar, MiniLM": in_batches(chart_peers.supar(gold, MINILM), by_words, 3),
            "benepar, MiniLM": in_batches(chart_peers.benepar(gold, MINILM), by_words, 3),
        }

    def stages(self) -> Figures:
        """Each stage's share of the time, on one thread, from raw text."""
        from onnxruntime import InferenceSession

        from treewright.parsers.transition import model
        from treewright.runtime.network.encoder import BertEncoder

        spent: Counter[str] = Counter()

        def counted(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*inputs: Any) -> Any:
                result, seconds = timed(partial(function, *inputs), time.thread_time)
                spent[name] += seconds
                return result

            return call

        stages = [(BertEncoder, "states"), (model, "read_words"), (model, "decode")]
        for name, folder in ("en", self.model), ("en-mini", "en-mini"):
            parser = self.load(folder, threads=1)
            spent.clear()
            with ExitStack() as stack:
                for owner, stage in [*stages, (InferenceSession, "run")]:
                    function = counted(stage, getattr(owner, stage))
                    stack.enter_context(mock.patch.object(owner, stage, function))
                total = cpu_seconds(partial(self.parse, parser, self.text))
            parts = {
                "encoder": spent["states"],
                "word network": spent["read_words"] - spent["states"],
                "decoding": spent["decode"],
                "tokenising, trees, writing": total - spent["read_words"] - spent["decode"],
                "outside ONNX Runtime": total - spent["run"],
            }
            yield from ((f"{name}: {part}, %", 100 * own / total) for part, own in parts.items())

    def latency(self) -> Figures:
        """A lone sentence, once a run of them has given the encoder its threads."""
        twenty = [tree.words for tree in self.gold if len(tree.words) == 20][:30]
        contestants = {}
        for name, model in ("en", self.model), ("en-accurate", "en-accurate"):
            for suffix, threads in ("", self.threads), (", one thread", 1):
                contestants[name + suffix] = parse = partial(parse_one, self.load(model, threads))
                with mock.patch.object(onnx_threads, "_PATIENCE", 0):
                    for _ in range(3):
                        parse(twenty[0])
        times = defaultdict[str, list[float]](list)
        for _, (name, parse) in itertools.product(range(2), contestants.items()):
            times[name] += [1000 * wall_seconds(partial(parse, words)) for words in twenty]
        yield from ((f"{n}: 20 words, ms", statistics.median(own)) for n, own in times.items())

    def commands(self) -> Figures:
        """The whole command, with its graphs cached."""
        figures = defaultdict[str, list[float]](list)

        def run(task: str, *words: object) -> None:
            took, memory = self.command(*words)
            figures[f"en: {task}, s"].append(took)
            figures[f"en: {task}, MB"].append(memory)

        for _ in range(5):
            run("first tree", "--text", "The otter swam away.")
        flags = ["--input", "paragraphs", "-o", self.work / "trees.mrg"]
        run("MASC test", self.text, *flags)
        copies = self.written("copies.txt", self.gold * 5)
        run("five copies", copies, *flags)
        yield from ((name, statistics.median(own)) for name, own in figures.items())

    def command(self, *words: object) -> tuple[float, float]:
        """The seconds, and the most megabytes, that a `parse` command takes."""
        report = "print([l.split()[1] for l in open('/proc/self/status') if 'VmHWM' in l][0])"
        program = f"from treewright.cli.main import main; assert not main(); {report}"
        flags = ["parse", "--model", self.model, "--threads", self.threads, "--quiet", *words]
        command = [sys.executable, "-c", program, *map(str, flags)]
        out, seconds = timed(partial(subprocess.check_output, command), time.perf_counter)
        return seconds, int(out.split()[-1]) / 1024

    def lengths(self) -> Figures:
        words = [word for tree in self.gold for word in tree.words][:24_000]

        for length in (10, 40, 200, 2_000):
            batch = [words[start : start + length] for start in range(0, len(words), length)]
            took = wall_seconds(partial(list, self.parser.parse_tokens(batch)))
            yield f"sentences of {length} words", len(words) / took

    def train(
        self, out: Path, trees: list[treewright.Tree], settings: dict[str, Any], **budget: Any
    ) -> float:
        files = {"train": self.work / "timed.mrg", "dev": self.work / "timed-dev.mrg"}
        for file, part in zip(files.values(), (trees, trees[:2]), strict=True):
            file.write_text("".join(f"{tree}\n" for tree in part), encoding="utf-8")
        options = {"encoder": MINILM, "threads": self.threads, "out": out}
        treewright.train(
            **files, **options, **budget, settings=settings | {"training.evaluations": 1}
        )
        return json.loads((out / "metrics.jsonl").read_text().splitlines()[-1])["words_per_second"]

    def training(self) -> Figures:
        trees, budget = self.training_trees, self.training_seconds
        oracle = {"oracle.enabled": True, "oracle.start": 0, "oracle.ambiguous": "skip"}
        rates = defaultdict[str, list[float]](list)
        for _ in range(ROUNDS):
            for name, settings in (
                ("training", {"oracle.enabled": False}),
                ("training with the oracle", oracle),
            ):
                with tempfile.TemporaryDirectory() as scratch:
                    rates[name] += [self.train(Path(scratch), trees, settings, minutes=budget / 60)]
            rates["Stanza training"] += [stanza_peer.train(trees, MINILM, budget)[1]]
        yield from ((name, statistics.fmean(own)) for name, own in rates.items())


def parse_one(parser: treewright.Parser, words: list[str]) -> None:
    list(parser.parse_tokens([words]))


USUAL_PARTS = (
    "stages",
    "latency",
    "commands",
    "lengths",
    "parsing",
    "requests",
    "dependencies",
    "languages",
)
RATIOS = [
    *(("en", peer) for peer in ("Stanza, MiniLM", "benepar, MiniLM", "SuPar, MiniLM")),
    ("en, beside spaCy", "spaCy"),
    *(("en, dependencies", other) for other in ("spaCy", "en, beside spaCy")),
    ("en", "SuPar, LSTM"),
    ("en-mini", "SuPar, LSTM"),
    ("en-accurate", "Stanza, RoBERTa"),
    *(("en", variant) for variant in ("en, confidence", "en, JSONL", "en, one thread")),
    *(("en, 1 best", other) for other in ("en, 4 best", "en, 10 best", "en and en-mini")),
    *((model, "en") for model in ("en-accurate", "en-mini")),
    ("training", "Stanza training"),
    ("training with the oracle", "Stanza training"),
]


def main(argv: Sequence[str] | None = None) -> None:
    options = command_line(__doc__)
    options.add_argument("work", type=Path)
    options.add_argument("--model", default="en", help="a model to time in place of en")
    options.add_argument("--threads", type=int, default=thread_count())
    options.add_argument("--only", action="append", choices=(*USUAL_PARTS, "training", "plot"))
    options.add_argument("--stride", type=int, default=1, help="use one sentence in this many")
    options.add_argument("--training-seconds", type=float, default=15)
    options.add_argument("--plot", type=Path)
    arguments = options.parse_args(argv)
    benchmark, saved = Benchmark(arguments), arguments.work / "figures.json"
    figures = json.loads(saved.read_text()) if arguments.only and saved.exists() else {}
    print(f"{benchmark.words:,} words, {arguments.threads} threads; words a second unless stated")
    for part in (part for part in arguments.only or USUAL_PARTS if part != "plot"):
        print_header(part.capitalize(), "")
        for name, figure in getattr(benchmark, part)():
            figures[name] = figure
            print_row(name, f"{figure:,.2f}")
        saved.write_text(json.dumps(figures, indent=1))
        print()
    print_header("Ratios", "")
    for ours, theirs in RATIOS:
        if ours in figures and theirs in figures:
            print_row(f"{ours} / {theirs}", f"{figures[ours] / figures[theirs]:.2f}")
    if arguments.plot:
        from benchmarks.speed.plot import plot

        plot(figures, arguments.plot)


if __name__ == "__main__":
    main()
