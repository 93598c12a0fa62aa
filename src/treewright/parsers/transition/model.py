"""Parsing with one transition network, or with several in lock-step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from treewright.errors import ModelError
from treewright.parsers.transition.beam import Beam, SearchResult, best_supported, readings, search
from treewright.parsers.transition.chains import Chain
from treewright.parsers.transition.confidence import (
    BEAM,
    UNCALIBRATED,
    Calibration,
    Evidence,
    confidences,
    gather_evidence,
    stored_calibration,
)
from treewright.parsers.transition.config import TransitionConfig
from treewright.parsers.transition.constraints import ANY_LABEL, constrain, satisfies
from treewright.parsers.transition.greedy import decode
from treewright.parsers.transition.scorer import NetworkScorer
from treewright.parsers.transition.spans import named, tree_parts
from treewright.parsers.transition.stack_network import StackNetwork
from treewright.parsers.transition.state import LabelledSpan, Phrases, State
from treewright.parsers.transition.systems import SYSTEMS, TransitionSystem
from treewright.parsers.transition.tagging import Retagger
from treewright.progress import log
from treewright.runtime.loading import load_readers, loading
from treewright.runtime.model import Model, Request, Runtime
from treewright.runtime.store.manifest import RESERVED_LABELS, Manifest, damaged, read_manifest
from treewright.runtime.word_reader import EncodedWords, WordReader, length_batches, read_words
from treewright.trees import Sentence, Tree
from treewright.trees.unbuilt import Parts, Unbuilt

T = TypeVar("T")

_HIGHEST_LIMIT = 10_000
_LEAST_WIDTH = 16
_SPARE_TREES = 12
"""Found beyond the alternatives that are wanted, to choose those from."""
_PLAIN_MARGIN = 3.0
"""A plain parse's beam drops what is this far behind: it is quicker, and no less accurate."""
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
        self._chains = _chains([reader.manifest for reader in readers], self.labels)
        self.system = SYSTEMS[configs[0].system](len(self.labels), limit, self._chains)
        self.networks = [StackNetwork(config, self.system.action_count) for config in configs]
        self._plain_width = max(config.beam for config in configs)
        self.phrase_labels = frozenset(self.labels) - set(RESERVED_LABELS)
        self._calibrations = _calibrations(manifest, [reader.manifest for reader in readers])

    def scorer(self, encoded: Sequence[EncodedWords]) -> NetworkScorer:
        """The members' summed logits. `encoded` has an entry for each member."""
        members = zip(self.readers, self.networks, encoded, strict=True)
        return NetworkScorer(
            [(reader.program, network, own.vectors) for reader, network, own in members],
            encoded[0].first_rows,
        )

    def parse(self, sentences: Sequence[Sentence], request: Request) -> list[Tree]:
        return self.parse_encoded(sentences, read_words(self.readers, sentences), request)

    def parse_encoded(
        self, sentences: Sequence[Sentence], encoded: Sequence[EncodedWords], request: Request
    ) -> list[Tree]:
        evidence = self.evidence(sentences, encoded) if request.confidence else []
        plain = self._plain_phrases(sentences, encoded, evidence)
        ranked: list[Mapping[Phrases, float | None]] = [{phrases: None} for phrases in plain]
        for index, best in self._requested(sentences, encoded, plain, request.k_best).items():
            ranked[index] = best if request.k_best > 1 else dict.fromkeys(best)
        known = self._confidences(ranked, evidence) if evidence else [None] * len(sentences)
        make: Callable[[Parts], Tree] = Unbuilt if request.only_printed else Parts.tree
        tags, results = self.readers[0].tags(sentences, encoded[0]), []
        for index, (sentence, own) in enumerate(zip(sentences, ranked, strict=True)):
            trees = []
            for phrases, score in own.items():
                own_tags = tags[index]
                if phrases != plain[index] and not sentence.tags:
                    scores = encoded[0].tag_scores[encoded[0].first_rows[index] :]
                    both = (named(each, self.labels) for each in (plain[index], phrases))
                    own_tags = self._retagger.tags(own_tags, scores, *both)
                parts = tree_parts(sentence, own_tags, phrases, self.labels, known[index])
                trees.append(make(parts))
                trees[-1].score = score
            trees[0].alternatives = tuple(trees[1:])
            results.append(trees[0])
        return results

    @cached_property
    def _retagger(self) -> Retagger:
        first = self.readers[0].manifest
        return Retagger(first.fitted.get("tag_places", {}), first.vocabularies["tags"])

    @cached_property
    def _system_for_requests(self) -> TransitionSystem:
        """A repeated bracket is the cheapest way to seem different, or to put off a constraint."""
        return type(self.system)(len(self.labels), self.system.limit, self._chains, repeats=False)

    def _plain_phrases(
        self,
        sentences: Sequence[Sentence],
        encoded: Sequence[EncodedWords],
        evidence: Sequence[Evidence],
    ) -> list[Phrases]:
        """Each sentence's parse without constraints. `evidence` may be empty."""
        if self._plain_width == 1:
            greedy = [own.greedy for own in evidence] or self.greedy_spans(sentences, encoded)
            return list(map(self.system.shown, greedy))
        beam = Beam(self._plain_width, trees=self._plain_width, margin=_PLAIN_MARGIN)
        ranked = self._search(sentences, encoded, beam, _ranked)
        return list(map(best_supported, ranked.values()))

    def greedy_spans(
        self, sentences: Sequence[Sentence], encoded: Sequence[EncodedWords]
    ) -> list[list[LabelledSpan]]:
        lengths = [len(sentence.words) for sentence in sentences]
        return decode(self.system, self.scorer(encoded), lengths)

    def _requested(
        self,
        sentences: Sequence[Sentence],
        encoded: Sequence[EncodedWords],
        plain: Sequence[Phrases],
        count: int,
    ) -> dict[int, dict[Phrases, float]]:
        """The best trees under its constraints, for each sentence whose plain parse will not do."""
        chosen = [
            i
            for i, s in enumerate(sentences)
            if count > 1 or (s.constraints and not satisfies(plain[i], self._required_spans(s)))
        ]
        trees = count + _SPARE_TREES if count > 1 else 1
        beam = Beam(width=max(trees, _LEAST_WIDTH, self._plain_width), trees=trees)
        found = self._search(sentences, encoded, beam, _ranked, chosen)
        return {index: readings(ranked, count) for index, ranked in found.items()}

    def _required_spans(self, sentence: Sentence) -> list[LabelledSpan]:
        return [
            (self.labels.index(label) if label else ANY_LABEL, start, end)
            for label, start, end in sentence.constraints
        ]

    def evidence(
        self, sentences: Sequence[Sentence], encoded: Sequence[EncodedWords]
    ) -> list[Evidence]:
        """What each sentence's confidences rest on. Constraints are no evidence."""
        return list(self._search(sentences, encoded, BEAM, gather_evidence).values())

    def _search(
        self,
        sentences: Sequence[Sentence],
        encoded: Sequence[EncodedWords],
        beam: Beam,
        results: Callable[[State, SearchResult], Iterable[T]],
        requested: Sequence[int] | None = None,
    ) -> dict[int, T]:
        """Search all the sentences plainly, or the `requested` ones under their constraints.

        Batches bound the scorer's memory.
        """
        chosen = range(len(sentences)) if requested is None else requested
        if not chosen:
            return {}
        system = self._system_for_requests if requested else self.system
        scorer = self.scorer(encoded)
        lengths, found = [len(sentences[index].words) for index in chosen], dict[int, T]()
        for places in length_batches(lengths, _BEAM_WORDS // beam.width):
            batch = [chosen[place] for place in places]
            own = [sentences[index] for index in batch]
            # Only a sentence that is alone in its batch can be long enough to narrow the beam.
            width = min(beam.width, max(1, _BEAM_WORDS // len(own[-1].words)))
            state, constraints = State(np.array([len(s.words) for s in own]), width), None
            if requested and any(sentence.constraints for sentence in own):
                constraints = constrain(system, state, list(map(self._required_spans, own)))
            scorer.start(encoded[0].first_rows[batch])
            batch_beam = beam._replace(width=width, temperature=len(self.readers))
            result = search(system, state, scorer, batch_beam, constraints)
            found.update(zip(batch, results(state, result), strict=True))
        return {index: found[index] for index in chosen}

    def _confidences(
        self, ranked: Sequence[Iterable[Phrases]], evidence: Sequence[Evidence]
    ) -> Sequence[dict[LabelledSpan, float] | None]:
        """For each sentence, the confidence of every phrase in any of its trees."""
        if not self._calibrations:
            log.warning(
                "this model has no calibration, so its confidences are rough; "
                "fit one with treewright.calibrate"
            )
            self._calibrations = [UNCALIBRATED]
        phrases = [list({phrase for tree in trees for phrase in tree}) for trees in ranked]
        probabilities = iter(confidences(self._calibrations, evidence, phrases, self.labels))
        return [dict(zip(own, probabilities, strict=False)) for own in phrases]


def _ranked(_: State, result: SearchResult) -> list[dict[Phrases, float]]:
    return result.ranked


def _chains(members: Sequence[Manifest], labels: Sequence[str]) -> list[Chain] | None:
    """The unary chains that any member was trained on, unless one of them did not record its."""
    if not all("chains" in member.fitted for member in members):
        return None
    numbers = {label: number for number, label in enumerate(labels)}
    return [
        tuple(numbers[label] for label in chain)
        for member in members
        for chain in member.fitted["chains"]
    ]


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
        ours, theirs = manifest.conventions.language, first.conventions.language
        if manifest.kind != "transition":
            raise ModelError(
                f"{folder} is of the kind {manifest.kind!r}; ensemble only transition parsers"
            )
        if manifest.config.get("system") != first.config.get("system"):
            difference = f"systems ({first.config.get('system')}, {manifest.config.get('system')})"
        elif own != common:
            odd = ", ".join(sorted(set(own) ^ set(common))[:8])
            difference = f"labels ({odd or 'the same ones, in another order'})"
        elif ours.rules != theirs.rules or ours.clitics != theirs.clitics:
            difference = (
                f"tokenizers ({theirs.rules} for {theirs.code}, {ours.rules} for {ours.code})"
            )
        else:
            continue
        raise ModelError(
            f"{first_folder} and {folder} cannot be ensembled: they have different {difference}; "
            "train the members alike, as `treewright train-ensemble` does"
        )
