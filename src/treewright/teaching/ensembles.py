"""`train_ensemble()`: several transition parsers, in one folder that parses as one."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack, cast

from treewright.errors import UsageError
from treewright.files import PathLike, listed
from treewright.parsers.parser import Parser, engine_of
from treewright.parsers.train import configure_parser, train_parser
from treewright.parsers.transition.calibration import calibrate_model
from treewright.parsers.transition.model import TransitionModel
from treewright.parsers.transition.systems import SYSTEMS
from treewright.progress import log
from treewright.runtime.network.config import NO_ENCODER
from treewright.runtime.store.manifest import CARD, Manifest, read_manifest, write_manifest
from treewright.teaching.stages import share_encoder, staged
from treewright.training.config import ParserKeywords, TrainingOptions
from treewright.training.conventions import inheriting
from treewright.training.examples import TreeFiles
from treewright.training.reports import report_saved, write_card
from treewright.training.run_folder import FEATURES
from treewright.training.treebank import Treebank, load_treebank

Variation = Literal["seed", "layers", "trees"]
VARIATIONS = ("seed", "layers", "trees")


def train_ensemble(
    train: PathLike | Sequence[PathLike],
    *,
    out: PathLike,
    dev: PathLike | None = None,
    silver: PathLike | Sequence[PathLike] = (),
    members: int = 5,
    vary: Variation = "seed",
    **keywords: Unpack[ParserKeywords],
) -> float | None:
    """Train `members` parsers into subfolders of `out`, and return their joint dev F1.

    Each has its own seed. With `vary="layers"` they also mix different numbers of the encoder's
    layers; with `vary="trees"` all but the first train on a bootstrap sample. The other arguments
    are those of `train`, and the budget is each member's.
    """
    options = TrainingOptions.of(keywords, ParserKeywords)
    files = TreeFiles(listed(train), dev, listed(silver), options.encoding)
    return train_members(files, Path(out), options, members, vary)


def train_members(
    files: TreeFiles, out: Path, options: TrainingOptions, members: int, vary: Variation = "seed"
) -> float | None:
    _, options = options.open(out)
    plans = member_settings(options.settings, members, vary)
    cache = {"encoder.cache": options.settings.get("encoder.cache") or out / FEATURES}
    names = [f"member-{number}" for number in range(1, members + 1)]
    identity = {"command": "train-ensemble", "members": members, "vary": vary}
    with staged(out, identity, resume=options.resume):
        for number, (name, plan) in enumerate(zip(names, plans, strict=True), 1):
            log.info("Member %d of %d", number, members)
            plan = inheriting(plan, out / names[0]) if number > 1 else plan
            train_parser(files, out / name, options.for_stage(plan | cache))
            share_encoder(out / names[0], out / name)
        shutil.rmtree(out / FEATURES, ignore_errors=True)
        alone = [read_manifest(out / name) for name in names]
        if not (out / CARD).exists():
            write_manifest(out, _describe(alone[0], names, vary))
            # Without `dev`, the members held out trees of `train`, and so does this.
            data = configure_parser(inheriting(options.settings, out / names[0]))[3]
            treebank = load_treebank(replace(files, silver=()), data, is_older=options.is_older)
            if treebank.dev:
                _score_and_calibrate(out, Parser([out], options.runtime), treebank)
            write_card(out, "F1")
    singles = ", ".join(str(manifest.dev_score) for manifest in alone)
    return report_saved(out, "F1", f"; its members have {singles}")


def member_settings(common: Mapping[str, Any], members: int, vary: str) -> list[dict[str, Any]]:
    """Each member's dotted settings. The first needs all that the others do of the encoder."""
    _, network, training, _ = configure_parser(common)
    if common.get("system", "in-order") not in SYSTEMS:
        raise UsageError(
            f"{common['system']} parsers cannot be ensembled; choose {' or '.join(SYSTEMS)}"
        )
    if members < 2:
        raise UsageError(f"an ensemble needs at least 2 members, not {members}; for one, use train")
    if vary not in VARIATIONS:
        raise UsageError(f"members cannot vary by {vary!r}; choose from {', '.join(VARIATIONS)}")
    if vary == "layers" and network.encoder.name == NO_ENCODER:
        raise UsageError(
            "without an encoder there are no layers to mix; vary the seed or the trees"
        )
    most_layers = max(network.encoder.mixed_layers, members + 1)
    plans = []
    for index in range(members):
        plan = {**common, "training.seed": training.seed + index}
        if index:  # An ensemble annotates from its first member's word vectors.
            plan["annotation.enabled"] = False
        if vary == "layers":
            plan["encoder.mixed_layers"] = most_layers - index
        elif vary == "trees" and index:
            plan["data.resample"] = training.seed + index
        plans.append(plan)
    return plans


def _describe(first: Manifest, names: list[str], vary: str) -> Manifest:
    return Manifest(
        kind="ensemble",
        config={"system": first.config["system"]},
        conventions=first.conventions,
        # A copy of the encoder lies with each member, not here.
        encoders=[source for source in first.encoders if not source.folder],
        members=names,
        recipe={"members": len(names), "vary": vary},
        data=first.data,
        credits=first.credits,
        dev_token_f1=first.dev_token_f1,
    )


def _score_and_calibrate(folder: Path, parser: Parser, treebank: Treebank) -> None:
    model = cast(TransitionModel, engine_of(parser).model)
    parsed = parser.parse_tokens(tree.words for tree in treebank.dev)
    model.manifest.dev_score = round(treebank.dev_f1(parsed), 2)
    calibrate_model(model, treebank.dev, folder)
