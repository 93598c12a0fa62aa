from collections import Counter

import pytest

from treewright.runtime.network.encoder import BertEncoder


@pytest.fixture(scope="session")
def tiny_options(toy_treebank, tiny_settings):
    """Keyword arguments for a workflow that trains tiny transition parsers."""
    stack = {"stack": {"size": 24, "hidden_size": 24, "action_size": 8}}
    return {
        "train": toy_treebank / "train.mrg",
        "dev": toy_treebank / "dev.mrg",
        "encoder": "none",
        "steps": 2,
        "threads": 1,
        "settings": tiny_settings | stack,
    }


@pytest.fixture
def encoded(monkeypatch):
    """How often each sentence has gone through a pretrained encoder."""
    counts, states = Counter(), BertEncoder.states

    def counting(self, sentences):
        counts.update(map(tuple, sentences))
        return states(self, sentences)

    monkeypatch.setattr(BertEncoder, "states", counting)
    return counts
