"""The picture for parsers.py: our models' F1 against their speed, with the peers' speeds marked."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

import treewright

MODELS = ("en-accurate", "en", "en-mini")
PEERS = (
    "Stanza, RoBERTa",
    "Stanza, MiniLM",
    "benepar, MiniLM",
    "SuPar, LSTM",
    "SuPar, MiniLM",
)
OURS, THEIRS = "#1f6f8b", "#5c676d"


def plot(figures: Mapping[str, float], path: Path) -> None:
    scores = {model.name: model.test_f1 for model in treewright.shipped_models()}
    speeds, f1s = [figures[name] for name in MODELS], [scores[name]["MASC"] for name in MODELS]
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    ours, theirs = figure.subplots(2, sharex=True, height_ratios=(3, 2))

    ours.plot(speeds, f1s, "o-", color=OURS, linewidth=1)
    for name, speed, f1 in zip(MODELS, speeds, f1s, strict=True):
        label = f"{name}\n{speed:,.0f}"
        ours.annotate(label, (speed, f1), (6, 4), textcoords="offset points", color=OURS)
    ours.set(ylabel="F1 on MASC test", ylim=(min(f1s) - 1, max(f1s) + 2))

    peers = sorted(PEERS, key=figures.__getitem__)
    for row, name in enumerate(peers):
        place, label = (figures[name], -row), f"{name}: {figures[name]:,.0f}"
        theirs.plot(*place, "s", color=THEIRS, markersize=5)
        theirs.annotate(label, place, (7, 0), textcoords="offset points", va="center", color=THEIRS)
    theirs.set(xscale="log", xlabel="Words a second", yticks=[], ylim=(0.3 - len(peers), 0.7))
    theirs.set(ylabel="Speed only", xlim=(figures[peers[0]] / 1.4, max(speeds) * 2))
    theirs.xaxis.set_major_formatter("{x:,.0f}")

    for axes in (ours, theirs):
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", which="both", color="#eceff1")
    figure.savefig(path, dpi=120)
