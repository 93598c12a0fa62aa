"""A picture of every head's F1, by layer."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from treewright.errors import UsageError
from treewright.files import PathLike, replacing
from treewright.parsers.induced.selection import Head

_COLUMNS = 3


def picture_format(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise UsageError(f"{path}: cannot draw that kind of file; end it in .png, .svg or .pdf")
    return suffix[1:]


def draw_heads(
    path: PathLike,
    names: Sequence[str],
    scores: Mapping[Head, float],
    marked: Collection[Head],
    title: str,
) -> None:
    """A panel for each model, on one colour scale, with a ring on each marked head."""
    from matplotlib.figure import Figure

    columns, rows = min(len(names), _COLUMNS), -(-len(names) // _COLUMNS)
    figure = Figure(figsize=(4.2 * columns + 1.2, 4.2 * rows + 0.3), layout="constrained")
    panels = [figure.add_subplot(rows, columns, model + 1) for model in range(len(names))]
    scale = {"vmin": min(scores.values()), "vmax": max(scores.values())}
    for model, (name, axes) in enumerate(zip(names, panels, strict=True)):
        own = sorted(head for head in scores if head.model == model)
        layers, heads = own[-1].layer + 1, own[-1].place + 1
        grid = np.reshape([scores[head] for head in own], (layers, heads))
        across, up = np.arange(1, heads + 1), np.arange(1, layers + 1)
        cells = axes.pcolormesh(
            np.arange(heads + 1) + 0.5, np.arange(layers + 1) + 0.5, grid, **scale
        )
        rings = np.reshape(
            [(h.place + 1, h.layer + 1) for h in marked if h.model == model], (-1, 2)
        )
        size = min(12 / max(layers, heads), 1) ** 2 * 110
        for colour, width in (("black", 3.5), ("white", 1.5)):
            axes.scatter(*rings.T, s=size, facecolors="none", edgecolors=colour, linewidths=width)
        axes.set(xlabel="Head", ylabel="Layer", title=name)
        axes.set(xticks=across[:: 1 + heads // 17], yticks=up[:: 1 + layers // 25])
    figure.colorbar(cells, ax=panels, label="Sentence F1 of the head alone")
    figure.suptitle(title)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=picture_format(path), dpi=100)
