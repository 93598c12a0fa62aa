"""`train_ensemble()`: several transition parsers, in one folder that parses as one."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

from treewright.errors import UsageError, require_extra
from treewright.files import PathLike, listed
from treewright.parsers import train as parser_training
from treewright.parsers.parser import Parser, engine_of, load
from treewright.parsers.transition.calibration import calibrate
from treewright.parsers.transition.model import TransitionModel
from treewright.parsers.transition.systems import SYSTEMS
from treewright.progress import log
from treewright.runtime.network.config import NO_ENCODER
from treewright.runtime.store.manifest import CARD, Manifest, read_manifest, write_manifest
from treewright.teaching.stages import share_encoder, staged
from treewright.training.config import merged_settings
from treewright.training.conventions import inheriting
from treewright.training.reports import write_card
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
    language: PathLike | None = None,
    scheme: PathLike | None = None,
    encoder: PathLike | None = None,
    system: str | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: str = "cpu",
) -> float:
    """Train `members` parsers into subfolders of `out`, and return their joint dev F1.

    Each has its own seed. With `vary="layers"` they also mix different numbers of the encoder's
    layers; with `vary="trees"` all but the first train on a bootstrap sample. The other arguments
    are those of `train`, and the budget is each member's.
    """
    require_extra("train", "training")
    train, silver = listed(train), listed(silver)  # An iterator would serve only one member.
    named = {
        "system": system,
        "encoder.name": encoder,
        "data.language": language,
        "data.scheme": scheme,
    }
    common = merged_settings(config, settings, named, steps, minutes, seed)
    plans = member_settings(common, members, vary)
    identity = {"command": "train-ensemble", "members": members, "vary": vary}
    with staged(out, identity, resume=resume) as folder:
        names = [f"member-{number}" for number in range(1, members + 1)]
        for number, (name, plan) in enumerate(zip(names, plans, strict=True), 1):
            log.info("Member %d of %d", number, members)
            plan = inheriting(plan, folder / names[0]) if number > 1 else plan
            parser_training.train(
                train,
                out=folder / name,
                dev=dev,
                silver=silver,
                settings=plan | {"encoder.cache": plan.get("encoder.cache") or folder / FEATURES},
                resume=True,
                encoding=encoding,
                threads=threads,
                device=device,
            )
            share_encoder(folder / names[0], folder / name)
        shutil.rmtree(folder / FEATURES, ignore_errors=True)
        alone = [read_manifest(folder / name) for name in names]
        if not (folder / CARD).exists():
            write_manifest(folder, _describe(alone[0], names, vary))
            # Without `dev`, the members held out trees of `train`, and so does this.
            data = parser_training.configure_parser([inheriting(common, folder / names[0])])[3]
            treebank = load_treebank(train, dev, (), data, encoding)
            _score_and_calibrate(folder, load(folder, threads=threads, device=device), treebank)
            write_card(folder, "F1")
    score = read_manifest(folder).dev_score or 0.0
    singles = ", ".join(f"{manifest.dev_score:.2f}" for manifest in alone)
    log.info("Saved %s, with a dev F1 of %.2f; its members have %s", folder, score, singles)
    return score


def member_settings(common: Mapping[str, Any], members: int, vary: str) -> list[dict[str, Any]]:
    """Each member's dotted settings. The first needs all that the others do of the encoder."""
    _, network, training, _ = parser_training.configure_parser([common])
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
    calibrate(model, treebank.dev, folder)
