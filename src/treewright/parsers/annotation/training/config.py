"""Settings for learning function tags and traces. docs/configuration.md explains each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec

from treewright.parsers.annotation.storage import AnnotationSizes
from treewright.runtime.store.settings import Amount, Count, Probability, Section, Size, configure

PREFIX = "annotation."


class AnnotationConfig(AnnotationSizes):
    enabled: bool = True
    words: Size = 600_000
    word_limit: Size = 6_000
    parsed_share: Probability = 0.5
    passes: Amount = 5.0
    steps: Count = 0
    minutes: Amount = 0.0
    batch_words: Size = 600
    rate: Amount = 4e-3
    decay: Amount = 0.05
    seed: Count = 1

    def sizes(self) -> AnnotationSizes:
        names = AnnotationSizes.__struct_fields__
        return AnnotationSizes(**{name: getattr(self, name) for name in names})


class _Settings(Section):
    annotation: AnnotationConfig = msgspec.field(default_factory=AnnotationConfig)


def configure_annotation(settings: Mapping[str, Any]) -> AnnotationConfig:
    """From dotted settings, all of which must be its own."""
    return configure(_Settings, settings).annotation


def annotation_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Its own among a parser's dotted settings."""
    return {key: value for key, value in settings.items() if key.startswith(PREFIX)}
