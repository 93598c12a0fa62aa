"""The conventions of a model whose manifest has only a few loose fields for them."""

from __future__ import annotations

from collections import Counter

import msgspec
from msgspec.structs import replace

from treewright.trees.conventions import Conventions, Scheme, with_tokenizer
from treewright.trees.conventions.guessing import guess_scheme
from treewright.trees.conventions.types import Scoring, Tokenizer
from treewright.trees.labels import SEPARATORS, basic_label

_LEAST_KNOWN_TAGS = 0.75
"""An inventory has no counts, so a few stray tags weigh as much as the common ones."""


class _Data(msgspec.Struct):
    function_tags: bool = False
    features: bool = False
    separators: str = SEPARATORS
    scoring: Scoring = "collins"


class _Recipe(msgspec.Struct):
    data: _Data = msgspec.field(default_factory=_Data)


class _Fields(msgspec.Struct):
    conventions: Conventions | None = None
    tokenizer: Tokenizer = "plain"
    language: str = "en"
    punctuation_tags: list[str] = []
    vocabularies: dict[str, list[str]] = {}
    recipe: _Recipe = msgspec.field(default_factory=_Recipe)


def has_conventions(manifest: bytes) -> bool:
    return "conventions" in msgspec.json.decode(manifest, type=dict[str, msgspec.Raw])


def derive_conventions(manifest: bytes) -> Conventions:
    fields = msgspec.json.decode(manifest, type=_Fields)
    if fields.conventions is not None:
        return fields.conventions
    data = fields.recipe.data
    tags = Counter(
        {basic_label(tag, data.separators) for tag in fields.vocabularies.get("tags", ())}
    )
    scheme = guess_scheme(tags, Counter(), _LEAST_KNOWN_TAGS) or Scheme()
    punctuation = tuple(sorted(fields.punctuation_tags)) or scheme.punctuation
    if (punctuation, data.separators) != (scheme.punctuation, scheme.separators):
        scheme = replace(scheme, punctuation=punctuation, separators=data.separators)
    return Conventions(
        language=with_tokenizer(fields.language, fields.tokenizer),
        scheme=scheme,
        function_tags=data.function_tags,
        features=data.features,
        scoring=data.scoring,
    )
