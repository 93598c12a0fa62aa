import random
import threading

import pytest

from treewright import Tree
from treewright.parsers.chunks import in_chunks, in_threads
from treewright.trees import Sentence


def sentences(count, seed=0):
    rng = random.Random(seed)
    return [Sentence.from_words([f"w{n}"] * rng.randint(1, 40)) for n in range(count)]


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 95, 100, 600, 3000])
def test_every_sentence_is_parsed_once_and_in_order(count, workers):
    given = sentences(count, seed=count)

    def parse(chunk):
        return [Tree("X", word=sentence.words[0]) for sentence in chunk]

    trees = in_threads(parse, in_chunks(given, 6_000, workers), workers)
    assert [tree.word for tree in trees] == [sentence.words[0] for sentence in given]


@pytest.mark.parametrize("count", [100, 230, 500])
def test_a_text_of_a_few_chunks_is_shared_evenly(count):
    first, second = (sum(len(s.words) for s in c) for c in in_chunks(sentences(count), 6_000, 2))
    assert abs(first - second) < 100


def test_a_short_text_is_parsed_in_the_callers_thread():
    found = in_threads(lambda _: [threading.current_thread()], in_chunks(sentences(3), 6_000, 4), 4)
    assert list(found) == [threading.current_thread()]
