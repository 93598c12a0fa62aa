import pickle
import subprocess
import sys

import pytest

import treewright
from treewright import InputError, Tree
from treewright.parsers.parser import engine_of
from treewright.trees.conventions import Scheme

spacy = pytest.importorskip("spacy")
from spacy.tokens import Doc, DocBin  # noqa: E402

from treewright.integrations.spacy_attributes import register_attributes, store_trees  # noqa: E402

TEXTS = ["The ferry left. We stayed ashore.", "", "Snow fell (again).", " \n ", "Gulls cried."]
KNOWN = "(ROOT (S (NP (DT The) (JJ old) (NN goat)) (VP (VBD tried) (S (VP (VBG flying)))) (. .)))"


def strings(doc):
    return [sentence._.parse_string for sentence in doc.sents]


@pytest.fixture(scope="module")
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="module")
def nlp(tiny_model):
    nlp = spacy.blank("en")
    nlp.add_pipe("treewright", config={"model": str(tiny_model), "threads": 1})
    return nlp


@pytest.fixture
def known(blank):
    register_attributes()
    doc = blank(" The old\ngoat tried flying.\n")
    store_trees(doc, [([token for token in doc if not token.is_space], Tree.from_string(KNOWN))])
    return doc


def test_attributes_mean_what_benepars_do(known):
    sentence = known[:]
    assert sentence._.parse_string == KNOWN[len("(ROOT ") : -1]
    assert (sentence._.labels, sentence._.parent) == (("S",), None)
    subject, verb_phrase, stop = sentence._.children
    assert (subject.text, subject._.labels) == ("The old\ngoat", ("NP",))
    assert (stop._.labels, stop._.parse_string, list(stop._.children)) == ((), "(. .)", [])
    assert [span.text for span in verb_phrase._.constituents] == ["tried flying", "tried", "flying"]
    flying = known[6]
    assert flying._.labels == ("S", "VP")
    assert flying._.parse_string == "(S (VP (VBG flying)))"
    assert flying._.parent == verb_phrase


def test_a_span_gives_its_tree_with_the_documents_offsets(known):
    (subject,) = known[:]._.tree.search("NP < JJ")
    assert known.text[slice(*subject.char_span)] == subject.text == "The old\ngoat"


def test_white_space_has_no_tree(known):
    assert (known[3]._.parse_string, known[3]._.labels, known[3]._.parent) == ("", (), None)


def test_other_spans_and_unparsed_docs_are_explained(known, blank):
    with pytest.raises(InputError, match="'goat tried' is not a constituent"):
        _ = known[4:6]._.labels
    with pytest.raises(InputError, match="no trees"):
        _ = blank("Ice melts.")[:]._.labels


def test_trees_survive_merged_tokens(known):
    with known.retokenize() as retokenizer:
        retokenizer.merge(known[1:5])
    assert (known[1]._.labels, list(known[1:2]._.children)) == (("NP",), [])
    assert known[2]._.parent._.labels == ("VP",)


def test_part_of_a_phrase_merged_is_a_word(known):
    with known.retokenize() as retokenizer:
        retokenizer.merge(known[2:5])
    subject = known[2]._.parent
    assert subject.text == "The old\ngoat"
    assert [span.text for span in subject._.children] == ["The", "old\ngoat"]
    assert (known[2]._.labels, known[2]._.parse_string) == ((), "(NN old_goat)")


def test_a_merge_across_phrases_drops_only_those(known):
    with known.retokenize() as retokenizer:
        retokenizer.merge(known[4:6])
    assert (
        known[:]._.parse_string
        == "(S (DT The) (JJ old) (VBD goat_tried) (S (VP (VBG flying))) (. .))"
    )
    assert known[4]._.parent._.labels == ("S",)


def test_the_parts_of_a_split_token_are_words(known):
    with known.retokenize() as retokenizer:
        retokenizer.split(known[6], ["fly", "ing"], heads=[known[5], known[5]])
    assert known[7]._.parent._.parse_string == "(S (VP (VBG fly) (VBG ing)))"


def test_trees_survive_joining_and_cutting_docs(known, blank):
    joined = Doc.from_docs([blank("Now this:"), known])
    assert joined[3:]._.parse_string == known[:]._.parse_string
    assert joined[3:].as_doc(copy_user_data=True)[:]._.parse_string == known[:]._.parse_string


def test_a_newer_stored_format_is_refused(known):
    known.user_data = dict.fromkeys(known.user_data, '{"format": 3}')
    with pytest.raises(InputError, match="newer treewright"):
        _ = known[:]._.labels


def test_a_blank_pipeline_gets_sentences(nlp, tiny_model):
    sentences = list(nlp(TEXTS[0]).sents)
    assert [sentence.text for sentence in sentences] == ["The ferry left.", "We stayed ashore."]
    assert [s._.tree for s in sentences] == treewright.load(tiny_model).parse(TEXTS[0])


def test_spacys_tokens_sentences_and_tags_are_left_alone(nlp):
    words = ["New York", "(", "sleeps", "  ", "Rain", ".", "fell"]
    starts = [True, False, False, False, True, False, False]
    doc = nlp(Doc(nlp.vocab, words=words, tags=["OWN"] * 7, sent_starts=starts))
    assert [sentence._.tree.words for sentence in doc.sents] == [words[:3], words[4:]]
    assert [token.tag_ for token in doc] == ["OWN"] * 7


def test_pipe_parses_many_docs_in_one_batch(nlp, monkeypatch):
    expected = [strings(nlp(text)) for text in TEXTS]
    model = engine_of(nlp.get_pipe("treewright")._parser).model
    sizes, parse = [], model.parse
    monkeypatch.setattr(model, "parse", lambda s, r: sizes.append(len(s)) or parse(s, r))
    assert [strings(doc) for doc in nlp.pipe(TEXTS)] == expected
    assert sizes == [4]


def test_parsing_again_replaces_the_trees(nlp):
    doc = nlp(TEXTS[0])
    doc[4].is_sent_start = False
    assert nlp(doc)[-1]._.tree.root.words == [token.text for token in doc]


def test_saved_docs_keep_their_trees(nlp, tmp_path):
    doc = nlp(TEXTS[0])
    doc.to_disk(tmp_path / "doc")
    packed = DocBin(docs=[doc], store_user_data=True).to_bytes()
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        Doc(nlp.vocab).from_disk(tmp_path / "doc"),
        *DocBin().from_bytes(packed).get_docs(nlp.vocab),
        pickle.loads(pickle.dumps(doc)),
    ]
    assert [strings(copy) for copy in copies] == [strings(doc)] * 4


def test_a_saved_or_pickled_pipeline_parses_alike(nlp, tmp_path):
    nlp.to_disk(tmp_path / "pipeline")
    expected = strings(nlp(TEXTS[0]))
    assert strings(spacy.load(tmp_path / "pipeline")(TEXTS[0])) == expected
    component = pickle.loads(pickle.dumps(nlp.get_pipe("treewright")))
    assert strings(component(nlp.make_doc(TEXTS[0]))) == expected


def test_confidence_is_asked_for_and_kept(tiny_model, monkeypatch):
    def parse(sentences, request):
        tree = Tree.from_string(KNOWN)
        for phrase in tree.phrases() if request.confidence else ():
            phrase.confidence = 0.25 if phrase.label == "NP" else 0.75
        return [tree]

    parser = treewright.load(tiny_model)
    monkeypatch.setattr(engine_of(parser).model, "abilities", {"confidence"})
    monkeypatch.setattr(engine_of(parser).model, "parse", parse)
    monkeypatch.setattr("treewright.parsers.parser.load", lambda *_, **__: parser)
    nlp = spacy.blank("en")
    nlp.add_pipe("treewright", config={"confidence": True})
    children = nlp("The old goat tried flying.")[:]._.children
    assert [child._.tree.confidence for child in children] == [0.25, 0.75, None]


FRESH = """
import sys
sys.modules["torch"] = None  # spaCy would spend seconds importing it.
import spacy

if __name__ == "__main__":
    nlp = spacy.blank("en")
    assert not spacy.tokens.Span.has_extension("labels"), "claimed before it was asked for"
    nlp.add_pipe("treewright", config={"model": sys.argv[1], "threads": 2})
    for processes in (1, 2):
        docs = nlp.pipe(sys.argv[2:], n_process=processes, batch_size=2)
        print([[sentence._.parse_string for sentence in doc.sents] for doc in docs])
"""


def test_a_fresh_process_finds_the_component_and_workers_agree(nlp, tiny_model, tmp_path):
    (tmp_path / "fresh.py").write_text(FRESH)
    command = [sys.executable, tmp_path / "fresh.py", tiny_model, *TEXTS]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.stdout.splitlines() == [str([strings(nlp(text)) for text in TEXTS])] * 2, (
        done.stderr
    )


@pytest.mark.parametrize("scheme", ["icon", Scheme(name="own", punctuation=("PUN",))])
def test_a_saved_tree_keeps_its_scheme(blank, scheme):
    register_attributes()
    doc, tree = blank("rumah besar"), Tree.from_string("(ROOT (NP (NNO rumah) (ADJ besar)))")
    tree.scheme = scheme
    store_trees(doc, [(list(doc), tree)])
    assert Doc(blank.vocab).from_bytes(doc.to_bytes())[:]._.tree.scheme == tree.scheme
