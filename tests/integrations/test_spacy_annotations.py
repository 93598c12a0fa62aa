import pytest

from treewright import Tree

spacy = pytest.importorskip("spacy")
from spacy.tokens import Doc  # noqa: E402

from treewright.integrations.spacy_attributes import store_trees  # noqa: E402

FERRY = (
    "(ROOT (S (NP (NP (NNP Ann) (POS 's)) (NN ferry))"
    " (VP (VBD left) (NP (NP (DT the) (NN coast)) (PP (IN of) (NP (NNP Peru)))))))"
)


@pytest.fixture(scope="module")
def nlp(tiny_model):
    nlp = spacy.blank("en")
    config = {"model": str(tiny_model), "threads": 1, "tags": True, "noun_chunks": True}
    nlp.add_pipe("treewright", config=config)
    return nlp


def test_only_missing_tags_are_filled(nlp):
    doc = nlp.make_doc("The dog saw a cat.")
    doc[0].tag_ = "MINE"
    doc = nlp(doc)
    assert [token.tag_ for token in doc] == ["MINE", *doc[:]._.tree.tags[1:]]


def test_noun_chunks_come_from_the_trees_and_survive_saving(nlp):
    doc = nlp.make_doc(" Ann's ferry left the\ncoast of Peru")
    store_trees(doc, [([token for token in doc if not token.is_space], Tree.from_string(FERRY))])
    for each in (doc, Doc(nlp.vocab).from_bytes(doc.to_bytes())):
        chunks = [(chunk.text, chunk.label_) for chunk in each.noun_chunks]
        assert chunks == [("Ann's ferry", "NP"), ("the\ncoast", "NP"), ("Peru", "NP")]
    assert [chunk.text for chunk in doc[4:9].noun_chunks] == ["the\ncoast"]
    assert list(nlp("").noun_chunks) == list(nlp(" ").noun_chunks) == []


def test_a_document_with_dependencies_keeps_spacys_chunks(nlp):
    words, pos, deps = ["Dogs", "bark"], ["NOUN", "VERB"], ["nsubj", "ROOT"]
    doc = Doc(nlp.vocab, words=words, pos=pos, deps=deps, heads=[1, 1])
    assert [chunk.text for chunk in doc.noun_chunks] == ["Dogs"]
