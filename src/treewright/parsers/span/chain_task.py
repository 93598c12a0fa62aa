"""What the chart and distance parsers share in training: the inventory of unary chains."""

from __future__ import annotations

from typing import Generic, TypeVar

from treewright.parsers.span.chains import Chain, SpanModel, span_chains, stored_chains
from treewright.training.missing_labels import ANY_LABEL
from treewright.training.treebank import TrainingTree
from treewright.training.word_task import WordTask
from treewright.trees import NO_TAG, Span

M = TypeVar("M", bound=SpanModel)


class SpanTask(WordTask, Generic[M]):
    model_class: type[M]

    def build_model(self) -> None:
        fitted = self.manifest.fitted
        # New chains go after those of the model that is being adapted.
        known = stored_chains(self.manifest) if "chains" in fitted else [()]
        found = {c for e in self.treebank.examples() for c in _chains(e).values() if all(c)}
        chains = list(dict.fromkeys([*known, *sorted(found)]))
        if chains == [()]:
            chains.append((NO_TAG,))
        self._chain_ids = {chain: number for number, chain in enumerate(chains)}
        fitted["chains"] = [list(chain) for chain in chains]
        self._model = self.model_class(self.manifest, self.reader)

    def model(self) -> M:
        return self._model

    def gold_chains(self, example: TrainingTree) -> dict[Span, int]:
        """Each phrase's chain, or ANY_LABEL if a label of it is missing."""
        return {span: self._chain_ids.get(c, ANY_LABEL) for span, c in _chains(example).items()}


def _chains(example: TrainingTree) -> dict[Span, Chain]:
    """A missing label is an empty string here."""
    return span_chains((label or "", start, end) for label, start, end in example.brackets)
