import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewright import InputError, convert, read_trees
from treewright.formats.treebank.graphs import Graph, Untangler
from treewright.trees.cleaning import preprocess

# "Brot hat sie , heute gebacken ." The verb phrase is broken, and punctuation hangs loose.
EXPORT = """\
%% word tag morph edge parent
#FORMAT 3
#BOT ORIGIN
0 somewhere
#EOT ORIGIN
#BOS 1 0 0 0
Brot     NN    -- OA 500
hat      VAFIN -- HD 501
sie      PPER  -- SB 501 SB 500 %% a secondary edge
(        $(    -- -- 0
heute    ADV   -- MO 500
gebacken VVPP  -- HD 500
.        $.    -- -- 0
#500     VP    -- OC 501
#501     S     -- -- 0
#EOS 1
"""
TIGER = """\
<?xml version="1.0" encoding="ISO-8859-1"?>
<corpus><head><meta><name>Bäckerei</name></meta></head><body>
<s id="s"><graph root="top"><terminals>
<t id="1" word="Brot" pos="NN"/><t id="2" word="hat" pos="VAFIN"/>
<t id="3" word="sie" pos="PPER"><secedge label="SB" idref="vp"/></t><t id="4" word="(" pos="$("/>
<t id="5" word="heute" pos="ADV"/><t id="6" word="gebacken" pos="VVPP"/>
<t id="7" word="." pos="$."/></terminals><nonterminals>
<nt id="vp" cat="VP"><edge label="OA" idref="1"/><edge label="MO" idref="5"/>
<edge label="HD" idref="6"/></nt>
<nt id="s0" cat="S"><edge label="HD" idref="2"/><edge label="SB" idref="3"/>
<edge label="OC" idref="vp"/></nt>
<nt id="top" cat="VROOT"><edge label="--" idref="s0"/><edge label="--" idref="7"/></nt>
</nonterminals></graph></s></body></corpus>
"""
UNTANGLED = (
    "(ROOT (S (NN-OA Brot) (VAFIN-HD hat) (PPER-SB sie) ($-LRB- -LRB-) "
    "(VP-OC (ADV-MO heute) (VVPP-HD gebacken))) ($. .))\n"
)
PENN = "( (S (NP-SBJ-1 (NNS Bees)) (VP (VBD tried) (S (NP (-NONE- *-1)) (VB-X fly)))))\n"


@pytest.fixture
def run(cli, tmp_path):
    def run(text, *flags, name="bank", saved_as="utf-8"):
        (tmp_path / name).write_bytes(text.encode(saved_as))
        return cli("convert", tmp_path / name, *flags)

    return run


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "/~*\nthe source (text\n*~/\n( (CODE <P_1>))\n"
            "( (IP-MAT (NP-SBJ *pro*) (CODE {odd})\n  (VBD sang) (NUM 0) (CP (C 0) (N a-ha)))"
            "\n  (ID SONG,1.1))",
            "(IP-MAT (NP-SBJ (-NONE- *pro*)) (VBD sang) (NUM 0) (CP (C (-NONE- 0)) (N a-ha)))",
        ),
        (
            "( (IP (N Hús-hús) (VB féll-falla) (N a-b-a-b) (NP *T*-1) (, -) (. .-.)) (ID 1))",
            "(IP (N Hús) (VB féll) (N a-b) (NP (-NONE- *T*-1)) (, -) (. .))",
        ),
        (
            "( (META (ID-LOCAL a.psd,.1) (URL http://example.org/a) (COMMENT ))\n"
            "  (S0 (person Jón Ari (lemma Jón Ari)) (grm \\() (no hús (lemma hús) (exp_seg h))))",
            "(S0 (person Jón_Ari) (grm -LRB-) (no hús))",
        ),
        (
            "12\t(S (NP-SBJ (*)) (VP (VB\t(minum)) (0) (NN (air kelapa)) (CD (0))) (Z\t(.)))",
            "(S (NP-SBJ (-NONE- *)) (VP (VB minum) (-NONE- 0) (NN air_kelapa) (CD 0)) (Z .))",
        ),
        (
            "#1 Chove (muito).\n(STA+fcl (P+v-fin Chove)\n         (.))",
            "(STA+fcl (P+v-fin Chove) (. .))",
        ),
        (
            "( (IP (NP *pro*-N) (PUNC <paren>) (ADV so<dash/>so) (PUNC <$$paren>) {COM:torn}"
            " (NP (N {COM:page missing})) (VB go {TEXT:goo})) (ID A,1))",
            "(IP (NP (-NONE- *pro*-N)) (PUNC -LRB-) (ADV so-so) (PUNC -RRB-) (VB go))",
        ),
        (
            "(\n (S\n  (sn.e-SUJ *0*)\n  (grup.verb\n   (vmip3p0 Comen comer))\n"
            "  (Fpa -Fpa- -Fpa-) (Z 0 0) (sn (ncfp000 uvas uva))))",
            "(S (sn.e-SUJ (-NONE- *0*)) (grup.verb (vmip3p0 Comen)) (Fpa -LRB-) (Z 0) "
            "(sn (ncfp000 uvas)))",
        ),
        ("(S (NP (NNS Owls owl)) (VP (VBD slept sleep)))", "(S (NP (NNS Owls)) (VP (VBD slept)))"),
        (
            "(ROOT (S (VP (N 0=Tea) (V 3=drink)) (M 1=can) (N 2=we)))",
            "(S (N Tea) (M can) (N we) (VP (V drink)))",
        ),
        (
            '<DOC>\n<ID kind="a"> x (1) </ID>\n<P><S ID=1>\n( (IP (NN 雨)) )\n</S></P>\n',
            "(IP (NN 雨))",
        ),
        ("<DATE>(none)</DATE>\n<S ID=1> ( (IP (NN 雨)) ) </S>\n", "(IP (NN 雨))"),
    ],
    ids=lambda value: value[:12],
)
def test_dialects_are_recognised(run, text, expected):
    assert run(text).out == f"(ROOT {expected})\n"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("# a note\n\n%% another\n", "holds no tree"),
        ("( (CODE <P_1>) (ID A,1))\n", "holds no tree"),
        ("#FORMAT 3\n", "holds no tree"),
        ("<corpus></corpus>", "holds no tree"),
        ("#2:2.[7] S(theme:NP(Head:Naa:雨)|Head:VA11:下)#。(PERIODCATEGORY)\n", "Sinica"),
        ("ID=1\n(<T S 0 1> (<L N NN NN Rain N>) )\n", "CCG"),
        ("(r / rain-01\n  :time (n / now))\n", "AMR"),
        ('["S", ["NP", "Rain"], ["VP", "fell"]]', "JSON array"),
        ("Tree('S', [Tree('NP', ['Rain'])])", "NLTK"),
        ("(S (NP Cold/JJ rain/NN) fell/VBD)", "word/TAG"),
        ("(ROOT (S (N 0=Rain) (V 2=fell)))", "no word is numbered 1"),
        ("(S (N Owls owl) (V ate eat) (N mice mouse 7))", "not a tag, a word and its lemma"),
    ],
)
def test_no_file_is_read_as_something_else(run, text, fault):
    outcome = run(text)
    assert (outcome.status, outcome.out) == (1, "")
    assert fault in outcome.err


def test_lemmas_stay_if_the_format_is_named(run):
    text = "( (IP (N a-a) (N b-b) (N c-c)) (ID 1))"
    assert run(text, "--from", "corpussearch").out == "(ROOT (IP (N a-a) (N b-b) (N c-c)))\n"


@pytest.mark.parametrize(
    ("text", "saving"),
    [
        (EXPORT, {}),
        (
            "\n".join(
                r if r[:2] in "%% #F #B #E" else r.replace(" ", " -- ", 1)
                for r in EXPORT.split("\n")
            ),
            {},
        ),
        (TIGER, {}),
        (TIGER, {"name": "bank.xml", "saved_as": "latin-1"}),
    ],
    ids=["export 3", "export 4", "tiger", "tiger as declared"],
)
def test_crossing_branches_are_reattached_and_counted(run, text, saving):
    outcome = run(text, **saving)
    assert outcome.out == UNTANGLED
    assert "re-attached 2 crossing branch(es) in 1 tree(s); 1 were punctuation" in outcome.err


@given(st.data())
def test_any_graph_keeps_its_words_and_phrases(data):
    graph = Graph()
    phrases = data.draw(st.integers(1, 5))
    for phrase in range(phrases):
        graph.add_node(f"P{phrase}", f"P{phrase}")
        above = data.draw(st.sampled_from([None, *range(phrase)]))
        graph.add_edge(None if above is None else f"P{above}", f"P{phrase}", "")
    owners = data.draw(st.permutations([*range(phrases)] * 2))
    for position, owner in enumerate(owners):
        graph.add_node(str(position), "T", str(position))
        graph.add_edge(f"P{owner}", str(position), "")
    untangler = Untangler()
    tree = untangler.to_tree(graph)
    assert tree.words == [str(position) for position in range(len(owners))]
    assert len(tree.phrases()) == phrases
    moved = 0
    for node in list(tree.nodes())[1:]:
        ancestors = [graph.parents.get(node.word or node.label, "ROOT")]
        while ancestors[-1] != "ROOT":
            ancestors.append(graph.parents.get(ancestors[-1], "ROOT"))
        assert node.parent.label in ancestors
        moved += node.parent.label != ancestors[0]
    assert untangler.branches == moved


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (EXPORT.replace("#EOS 1\n", ""), "line 6: the sentence that starts here has no #EOS"),
        (EXPORT.replace("OC 501", "OC 777"), "line 6: an edge names '777'"),
        (EXPORT.replace("S     -- -- 0", "S -- -- 500"), "line 6: the edges of this sentence form"),
        (EXPORT.replace("ADV   -- MO 500", "ADV"), "line 11: cannot read"),
        (TIGER.replace('"OC" idref="vp"', '"OC" idref="1"'), "line 11: node '1' has two parents"),
        (TIGER.replace("</terminals>", ""), "line 13: broken XML"),
        (TIGER.replace(' word="hat"', ""), "line 4: node '2' has no word"),
        ('<?xml version="1.0"?><html/>', "not TIGER-XML"),
        ('<!DOCTYPE corpus [<!ENTITY a "b">]><corpus>&a;</corpus>', "entities"),
        ('<!DOCTYPE corpus SYSTEM "bank"><corpus/>', "entities"),
        ('<corpus><subcorpus external="bank"/></corpus>', "another file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_graph_gets_one_line(run, text, fault):
    outcome = run(text)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert fault in outcome.err


def test_skipping_a_broken_sentence_keeps_the_next(run):
    broken = EXPORT.replace("ADV   -- MO 500", "ADV")
    assert run(broken + EXPORT, "--on-error", "skip").out == f"(ROOT)\n{UNTANGLED}"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--root", "TOP"], f"(TOP{PENN[1:-1]}"),
        (["--root", ""], PENN[:-1]),
        (
            ["--strip-traces", "--format", "pretty", "--root", "TOP"],
            "(TOP\n  (S\n    (NP-SBJ-1 (NNS Bees))\n    (VP (VBD tried)\n      (S (VB-X fly)))))\n",
        ),
        (["--strip-traces"], "(ROOT (S (NP-SBJ-1 (NNS Bees)) (VP (VBD tried) (S (VB-X fly)))))"),
        (
            ["--strip-function-tags"],
            "(ROOT (S (NP (NNS Bees)) (VP (VBD tried) (S (NP (-NONE- *-1)) (VB fly)))))",
        ),
        (["--strip-traces", "--format", "square"], "[S: [NP-SBJ-1: Bees] [VP: tried [S: fly]]]"),
    ],
)
def test_convert_options(run, flags, expected):
    assert run(PENN, *flags).out == f"{expected}\n"


def test_convert_loses_neither_its_input_nor_an_earlier_output(run, tmp_path):
    assert run(PENN, "-o", tmp_path / "bank").status == 1
    assert convert(tmp_path / "bank", tmp_path / "out", root="") == 1
    assert run(f"{PENN}(S (A b)", "-o", tmp_path / "out").status == 1
    assert (tmp_path / "out").read_text() == PENN


def test_every_published_sample_reads_and_is_written_to_read_back(shared_data, tmp_path):
    files = sorted((shared_data / "formats").glob("*/*"))
    assert files
    for file in files:
        options = {"encoding": "latin-1" if "latin1" in file.name else "utf-8"}
        if file.name == "masc-lw1.mrg":
            with pytest.raises(InputError, match="line 403"):
                list(read_trees(file))
            options["on_error"] = "skip"
        trees = list(read_trees(file, **options))
        assert sum(not preprocess(tree) for tree in trees) == ("on_error" in options), file
        assert not any("X" in tree.tags for tree in trees), file
        assert convert(file, tmp_path / "out", **options) == len(trees) > 1
        assert list(read_trees(tmp_path / "out")) == trees
