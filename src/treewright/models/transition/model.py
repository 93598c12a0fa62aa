"""Parsing with one transition network, or with several in lock-step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np

from treewright.errors import ModelError
from treewright.models.base import Model, Request, Runtime
from treewright.models.loading import load_readers, loading
from treewright.models.reading import Reading, WordReader, length_batches, read_words
from treewright.models.transition.confidence import (
    UNCALIBRATED,
    Calibration,
    confidences,
    stored_calibration,
)
from treewright.models.transition.config import TransitionConfig
from treewright.models.transition.evidence import BEAM, Evidence, gather_evidence
from treewright.models.transition.network import StackNetwork
from treewright.models.transition.scorer import NetworkScorer
from treewright.progress import log
from treewright.store.manifest import Manifest, damaged, read_manifest
from treewright.transitions.beam import Beam, Phrases, Search, search, visible_phrases
from treewright.transitions.constraints import ANY_LABEL, constrain, satisfies
from treewright.transitions.decoding import decode
from treewright.transitions.rollout import Scorer
from treewright.transitions.spans import RESERVED_LABELS, build_tree
from treewright.transitions.state import Span, State
from treewright.transitions.systems import SYSTEMS
from treewright.trees import Sentence, Tree

_HIGHEST_LIMIT = 10_000
_LEAST_WIDTH = 8
_SPARE_WIDTH = 2
"""For parses that turn out to print alike."""
_BEAM_WORDS = 30_000
"""The most words, times the beam's width, to search at once."""


class TransitionModel(Model):
    """A single model is an ensemble of one. Tags are the first member's."""

    abilities = frozenset({"confidence", "k_best", "constraints"})

    def __init__(self, manifest: Manifest, readers: Sequence[WordReader], workers: int = 1):
        self.manifest, self.readers, self.workers = manifest, readers, workers
        self.chunk_words = readers[0].chunk_words
        configs = [cast(TransitionConfig, reader.config) for reader in readers]
        self.labels = readers[0].manifest.vocabularies["labels"]
        limit = max(reader.manifest.fitted["limit"] for reader in readers)
        if not 2 <= limit <= _HIGHEST_LIMIT:
            raise ValueError(f"the limit {limit} is out of range")
        self.system = SYSTEMS[configs[0].system](len(self.labels), limit)
        self.networks = [StackNetwork(config, self.system.action_count) for config in configs]
        self.phrase_labels = frozenset(self.labels) - set(RESERVED_LABELS)
        self._calibrations = _calibrations(manifest, [reader.manifest for reader in readers])

    def scorer(self, readings: Sequence[Reading]) -> Scorer:
        """The members' summed logits."""
        first, *others = (
            NetworkScorer(reader.program, network, reading.vectors, reading.first_rows)
            for reader, network, reading in zip(self.readers, self.networks, readings, strict=True)
        )
        return lambda state: sum((scorer(state) for scorer in others), first(state))

    def parse(self, sentences: Sequence[Sentence], request: Request) -> list[Tree]:
        return self.parse_readings(sentences, read_words(self.readers, sentences), request)

    def parse_readings(
        self, sentences: Sequence[Sentence], readings: Sequence[Reading], request: Request
    ) -> list[Tree]:
        tags = self.readers[0].tags(sentences, readings[0])
        if request.confidence or request.k_best > 1 or any(s.constraints for s in sentences):
            return self._parse_in_full(sentences, tags, readings, request)
        state = _start(sentences)
        last_nodes = decode(self.system, state, self.scorer(readings))
        return [
            build_tree(sentence, own_tags, state.phrases(node), self.labels)
            for sentence, own_tags, node in zip(sentences, tags, last_nodes, strict=True)
        ]

    def _parse_in_full(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Sequence[str]],
        readings: Sequence[Reading],
        request: Request,
    ) -> list[Tree]:
        evidence = self.evidence(sentences, readings) if request.confidence else []
        ranked: list[Mapping[Phrases, float | None]]
        if request.k_best > 1:
            ranked = [*self._best_trees(sentences, readings, range(len(sentences)), request.k_best)]
        else:
            plain = [own.plain for own in evidence] or self._plain(sentences, readings)
            ranked = [{phrases: None} for phrases in self._mended(sentences, readings, plain)]
        results = []
        for index, (sentence, own) in enumerate(zip(sentences, ranked, strict=True)):
            trees = [build_tree(sentence, tags[index], phrases, self.labels) for phrases in own]
            for tree, score in zip(trees, own.values(), strict=True):
                tree.score = score
            if evidence:
                self._add_confidence(trees, own, evidence[index])
            trees[0].alternatives = tuple(trees[1:])
            results.append(trees[0])
        return results

    def _plain(self, sentences: Sequence[Sentence], readings: Sequence[Reading]) -> list[Phrases]:
        state = _start(sentences)
        last_nodes = decode(self.system, state, self.scorer(readings))
        return [visible_phrases(state, node) for node in last_nodes]

    def _mended(
        self, sentences: Sequence[Sentence], readings: Sequence[Reading], plain: Sequence[Phrases]
    ) -> list[Phrases]:
        """The plain parses, with a search in place of each that breaks a constraint."""
        broken = [i for i, s in enumerate(sentences) if not satisfies(plain[i], self._required(s))]
        found = dict(zip(broken, self._best_trees(sentences, readings, broken, 1), strict=True))
        return [next(iter(found.get(index, [phrases]))) for index, phrases in enumerate(plain)]

    def _required(self, sentence: Sentence) -> list[Span]:
        return [
            (self.labels.index(label) if label else ANY_LABEL, start, end)
            for label, start, end in sentence.constraints
        ]

    def _best_trees(
        self,
        sentences: Sequence[Sentence],
        readings: Sequence[Reading],
        chosen: Sequence[int],
        count: int,
    ) -> list[dict[Phrases, float]]:
        """The best trees of the chosen sentences, under their constraints."""
        ranked: dict[int, dict[Phrases, float]] = {}
        beam = Beam(width=max(count + _SPARE_WIDTH, _LEAST_WIDTH), trees=count)
        for batch, _, found in self._searches(sentences, readings, chosen, beam, constrained=True):
            ranked.update(zip(batch, found.ranked, strict=True))
        return [ranked[index] for index in chosen]

    def evidence(
        self, sentences: Sequence[Sentence], readings: Sequence[Reading]
    ) -> list[Evidence]:
        """What each sentence's confidences rest on. Constraints are no evidence."""
        everyone, gathered = range(len(sentences)), dict[int, Evidence]()
        for batch, state, found in self._searches(sentences, readings, everyone, BEAM):
            gathered.update(zip(batch, gather_evidence(state, found), strict=True))
        return [gathered[index] for index in everyone]

    def _searches(
        self,
        sentences: Sequence[Sentence],
        readings: Sequence[Reading],
        chosen: Sequence[int],
        beam: Beam,
        *,
        constrained: bool = False,
    ) -> Iterator[tuple[list[int], State, Search]]:
        """Search the chosen sentences, in batches that bound the scorer's memory."""
        lengths = [len(sentences[index].words) for index in chosen]
        for places in length_batches(lengths, _BEAM_WORDS // beam.width):
            batch = [chosen[place] for place in places]
            own = [sentences[index] for index in batch]
            state, constraints = _start(own), None
            if constrained and any(sentence.constraints for sentence in own):
                constraints = constrain(self.system, state, list(map(self._required, own)))
            scorer = self.scorer([r._replace(first_rows=r.first_rows[batch]) for r in readings])
            fitting = beam._replace(
                # Only a sentence that is alone in its batch can be long enough to narrow it.
                width=min(beam.width, max(1, _BEAM_WORDS // len(own[-1].words))),
                temperature=len(self.readers),
            )
            yield batch, state, search(self.system, state, scorer, fitting, constraints)

    def _add_confidence(
        self, trees: Sequence[Tree], ranked: Iterable[Phrases], evidence: Evidence
    ) -> None:
        if not self._calibrations:
            log.warning(
                "this model has no calibration, so its confidences are rough; train it again"
            )
            self._calibrations = [UNCALIBRATED]
        phrases = list({phrase for own in ranked for phrase in own})
        chances = confidences(self._calibrations, evidence, phrases, self.labels)
        known = {(self.labels[p[0]], *p[1:]): c for p, c in zip(phrases, chances, strict=True)}
        for node in (node for tree in trees for node in tree.phrases()):
            node.confidence = known[node.label, *node.span]


def _start(sentences: Sequence[Sentence]) -> State:
    return State(np.array([len(sentence.words) for sentence in sentences]))


def _calibrations(manifest: Manifest, members: Sequence[Manifest]) -> list[Calibration]:
    """A saved ensemble's own calibration, or else those that its members have."""
    if len(manifest.members) == len(members) and (own := stored_calibration(manifest.fitted)):
        return [own]
    return [own for member in members if (own := stored_calibration(member.fitted))]


def load(folder: Path, manifest: Manifest, runtime: Runtime) -> TransitionModel:
    return load_ensemble([folder], runtime)


def load_ensemble(folders: Sequence[Path], runtime: Runtime) -> TransitionModel:
    named = [(folder, read_manifest(folder)) for folder in folders]
    members = []
    for folder, manifest in named:
        if manifest.kind != "ensemble":
            members.append((folder, manifest))
        elif not manifest.members:
            raise damaged(folder, "it lists no members")
        members += [(folder / name, read_manifest(folder / name)) for name in manifest.members]
    _check_alike(members)
    member_folders, manifests = zip(*members, strict=True)
    readers, workers = load_readers(member_folders, manifests, TransitionConfig, runtime)
    with loading(folders[0]):
        model = TransitionModel(named[0][1], readers, workers)
        # Builds or opens every graph now, so that damage shows at once.
        model.parse([Sentence.from_words(["."])], Request())
    return model


def _check_alike(members: Sequence[tuple[Path, Manifest]]) -> None:
    first_folder, first = members[0]
    for folder, manifest in members:
        own, common = (m.vocabularies.get("labels", []) for m in (manifest, first))
        if manifest.kind != "transition":
            raise ModelError(
                f"{folder} is of the kind {manifest.kind!r}; ensemble only transition parsers"
            )
        if manifest.config.get("system") != first.config.get("system"):
            difference = f"systems ({first.config.get('system')}, {manifest.config.get('system')})"
        elif own != common:
            odd = ", ".join(sorted(set(own) ^ set(common))[:8])
            difference = f"labels ({odd or 'the same ones, in another order'})"
        elif manifest.tokenizer != first.tokenizer:
            difference = f"tokenizers ({first.tokenizer}, {manifest.tokenizer})"
        else:
            continue
        raise ModelError(
            f"{first_folder} and {folder} cannot be ensembled: they have different {difference}; "
            "train the members alike, as `treewright train-ensemble` does"
        )
