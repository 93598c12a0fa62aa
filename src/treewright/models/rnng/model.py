"""A trained RNNG, as a parser."""

from __future__ import annotations

import functools

from treewright.models.language_model.model import LanguageModel
from treewright.models.rnng.network import RNNG

load = functools.partial(LanguageModel, RNNG)
