"""`self_train()`: a better parser from raw text, by the agreement of two ensembles."""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from treewright.errors import UsageError
from treewright.files import PathLike, listed, open_output
from treewright.formats.documents import InputOptions
from treewright.formats.sources import Paths
from treewright.formats.treebank import read_trees
from treewright.parsers.parser import Parser
from treewright.parsers.train import train_parser
from treewright.parsers.transition.systems import SYSTEMS
from treewright.progress import log
from treewright.runtime.store.manifest import STAGES, read_manifest
from treewright.teaching.ensembles import member_settings, train_members
from treewright.teaching.jury import (
    DISPUTED,
    FEWEST_WORDS,
    MOST_WORDS,
    NOT_PROSE,
    Jury,
    is_prose,
    silver_settings,
)
from treewright.teaching.raw_text import Labelled, RawText
from treewright.teaching.stages import (
    PARSED,
    SILVER,
    beside,
    keep_trees,
    kept_trees,
    publish,
    staged,
)
from treewright.training.config import ParserKeywords, TrainingOptions
from treewright.training.conventions import inheriting
from treewright.training.examples import TreeFiles
from treewright.training.reports import report_saved
from treewright.training.run_folder import FEATURES
from treewright.training.sampling import even_sample

FORMAT = 1
"""Of agreement.json, and of the counts beside it."""
MOST_SILVER = 200_000
_COUNTS, _HISTOGRAM, _PICTURE = "silver-counts.txt", "agreement.json", "agreement.png"
_NO_PROSE = (
    f"no silver trees, as no sentence has {FEWEST_WORDS} to {MOST_WORDS} words and no markup; "
    "give running text, with spaces between its words"
)


def self_train(
    text: Paths,
    *,
    train: PathLike | Sequence[PathLike],
    out: PathLike,
    dev: PathLike | None = None,
    members: int = 5,
    agreement: tuple[int, int] | None = None,
    input: str | None = None,
    text_field: str = "text",
    workers: int = 1,
    scheduler: str | None = None,
    **keywords: Unpack[ParserKeywords],
) -> float | None:
    """Train a parser on gold and silver trees into `out`, and return its dev F1.

    An in-order and a top-down ensemble, of `members` each, parse `text`. A tree on which they
    agree is silver if the number of members that make it alone is within `agreement`, which by
    default leaves out only the unanimous. The budget is each parser's.
    """
    run, options = TrainingOptions.of(keywords, ParserKeywords).open(out)
    folder, common, encoding = run.path, options.settings, options.encoding
    files = TreeFiles(listed(train), dev, (), encoding)
    silver, counts = beside(run, SILVER), beside(run, _COUNTS)
    if common.get("system", "in-order") not in SYSTEMS:
        raise UsageError(
            f"self-training makes {' or '.join(SYSTEMS)} parsers; afterwards, teach any other "
            f"with `treewright train --silver {silver}`"
        )
    member_settings(common, members, "seed")  # A mistake should show before the text is read.
    least, most = agreement or (0, 2 * members - 1)
    if not 0 <= least <= most <= 2 * members:
        raise UsageError(
            f"the agreement {least}-{most} is no range of counts; with two ensembles of "
            f"{members}, give MIN-MAX within 0-{2 * members}"
        )
    input_options = InputOptions(input=input, text_field=text_field, encoding=encoding)
    raw = RawText(text, input_options, workers, scheduler)
    if not any(map(is_prose, raw.sentences())):
        raise raw.error(_NO_PROSE)

    with staged(folder, {"command": "self-train", "members": members}, resume=options.resume):
        stages, jurors = folder / STAGES, list[Path]()
        cache = {"encoder.cache": common.get("encoder.cache") or stages / FEATURES}
        for name in SYSTEMS:
            log.info("Training the %s ensemble", name)
            own = common | cache | {"system": name, "annotation.enabled": False}
            train_members(files, stages / name, options.for_stage(own), members)
            common = inheriting(common, stages / name)
            jurors += [stages / name / member for member in read_manifest(stages / name).members]
        shutil.rmtree(stages / FEATURES, ignore_errors=True)

        choice = {"raw text": raw.identity(), "agreement": [least, most]}
        with staged(stages / "silver", choice, resume=True):
            if silver.exists():
                trees = kept_trees(silver)
            else:
                load = partial(Parser, jurors, options.runtime, Jury)
                judged = raw.labelled(jurors, load, stages / PARSED)
                chosen = _choose(raw, judged, range(least, most + 1), len(jurors), folder)
                with open_output(counts) as stream:
                    stream.writelines(f"{found.votes}\n" for found in chosen)
                trees = keep_trees(silver, [found.tree for found in chosen])
        shutil.rmtree(stages / PARSED, ignore_errors=True)

        log.info("Training on the gold trees, and on the silver ones, which are kept in %s", silver)
        gold = sum(1 for tree in read_trees(files.train, encoding=encoding) if tree)
        student = options.for_stage(silver_settings(common, gold, len(trees.lines)))
        train_parser(replace(files, silver=[trees]), stages / "student", student)
        publish(stages / "student", folder)
    before = read_manifest(stages / common.get("system", "in-order") / jurors[0].name).dev_score
    return report_saved(folder, "F1", f"; on gold alone it was {before}")


def _choose(
    raw: RawText, judged: Iterable[Labelled], wanted: range, jurors: int, folder: Path
) -> list[Labelled]:
    """An even sample of the trees with a wanted count. The folder gets the histogram."""
    counts: Counter[int | None] = Counter()

    def is_wanted(found: Labelled) -> bool:
        counts[found.votes] += 1
        return found.votes in wanted

    sample, _ = even_sample(filter(is_wanted, judged), lambda f: [f.tree], lambda _: 1, MOST_SILVER)
    by_count = [counts[count] for count in range(jurors + 1)]
    if not sample:
        raise raw.error(_why_none(by_count, counts[DISPUTED], wanted))
    histogram = {
        "format": FORMAT,
        "sentences": counts.total(),
        "not_prose": counts[NOT_PROSE],
        "disputed": counts[DISPUTED],
        "by_count": by_count,
        "agreement": [wanted[0], wanted[-1]],
        "kept": len(sample),
    }
    _draw(by_count, wanted, folder / _PICTURE)
    with open_output(folder / _HISTOGRAM) as stream:
        stream.write(f"{json.dumps(histogram)}\n")
    log.info(
        "Kept %s silver trees; the ensembles agree on %s of %s sentences of prose",
        *(f"{n:,}" for n in (len(sample), sum(by_count), sum(by_count) + counts[DISPUTED])),
    )
    return sample


def _why_none(by_count: list[int], disputed: int, wanted: range) -> str:
    if found := [f"{count} for {trees:,}" for count, trees in enumerate(by_count) if trees]:
        return (
            f"no silver trees, as no agreed tree has a count within {wanted[0]}-{wanted[-1]} "
            f"(the counts are {', '.join(found)}); add --resume, with a wider --agreement "
            "or more text"
        )
    if disputed:
        return (
            f"no silver trees, as the two ensembles agree on none of {disputed:,} sentences; "
            "add --resume with more text that is like the treebank's, or train for longer"
        )
    return _NO_PROSE


def _draw(by_count: list[int], wanted: range, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3), layout="constrained")
    axes, counts = figure.subplots(), range(len(by_count))
    colours = ["tab:blue" if count in wanted else "lightgrey" for count in counts]
    axes.bar_label(axes.bar(counts, by_count, color=colours), [f"{n:,}" for n in by_count])
    axes.set(xticks=counts, xlabel="Members that make the tree alone", ylabel="Trees")
    axes.set_title(f"Trees on which the ensembles agree; {wanted[0]} to {wanted[-1]} are silver")
    axes.margins(y=0.12)
    figure.savefig(path, dpi=100)
