import socket
import threading
from contextlib import contextmanager

import pytest

from treewright import Tree, api
from treewright.conventions import Conventions, find_language, penn
from treewright.models.base import Model, Runtime
from treewright.store.manifest import Manifest

TAGS = {"the": "DT", "a": "DT", ".": ".", "saw": "VBD", "fell": "VBD"}


class RuleModel(Model):
    """Subject, verb, object: trees that a test can know in advance."""

    def __init__(self, abilities):
        self.abilities = frozenset(abilities)
        self.manifest = Manifest(
            kind="transition",
            conventions=Conventions(language=find_language("en"), scheme=penn()),
            vocabularies={"tags": ["NN", *TAGS.values()]},
        )
        self.before_parsing = lambda sentences: None

    def parse(self, sentences, request):
        self.before_parsing(sentences)
        return [self._tree(sentence, request) for sentence in sentences]

    def _tree(self, sentence, request):
        tags = [TAGS.get(word.lower(), "NN") for word in sentence.words]
        brackets = []
        if "VBD" in tags:
            verb, end = tags.index("VBD"), len(tags) - (tags[-1] == ".")
            brackets = [("S", 0, len(tags)), ("NP", 0, verb), ("VP", verb, end)]
            brackets.append(("NP", verb + 1, end))
        tree = Tree.from_brackets(sentence, tags, [b for b in brackets if b[1] < b[2]])
        for phrase in tree.phrases() if request.confidence else ():
            phrase.confidence = 0.42 if phrase.label == "VP" else 0.9
        if request.k_best > 1:
            tree.alternatives = (Tree.from_brackets(sentence, tags, []),)
            tree.score, tree.alternatives[0].score = -1.0, -2.0
        return tree


@pytest.fixture(scope="session")
def make_parser():
    def make(abilities=("confidence", "k_best")):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("treewright.models.engine._load_model", lambda *_: RuleModel(abilities))
            return api.Parser([], Runtime(threads=1))

    return make


@pytest.fixture(scope="session")
def serving():
    """`with serving(parser) as url:` runs a real server on a free loopback port."""
    pytest.importorskip("fastapi")
    import uvicorn

    from treewright.web.app import make_app

    @contextmanager
    def serve(parser):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            server = uvicorn.Server(uvicorn.Config(make_app(parser), log_config=None))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture(scope="session")
def url(serving, make_parser):
    with serving(make_parser()) as url:
        yield url
