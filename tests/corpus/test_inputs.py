import gzip
import io
import json
import random
import zipfile
from pathlib import Path

import fsspec
import pytest

import treewright
from treewright import Tree, limits


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def words(outcome):
    assert outcome.status == 0, outcome.err
    return [line and " ".join(Tree.from_string(line).words) for line in outcome.out.splitlines()]


def records(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.split("\n")[:-1]]


TOWN = [
    "Our Village",
    "We moved here in the spring last year, when the river was still too cold for anyone to swim",
    "The school is small. " * 11,
    "my brother likes it",
]


@pytest.mark.parametrize("flags", [[], ["--line-breaks", "end"], ["--input", "paragraphs"]])
def test_a_text_file_and_its_formatted_twin_measure_alike(cli, parse, flags):
    write("in/a.txt", "\r\n".join(TOWN))
    write("in/b.html", "".join(f"<p>{line}</p>" for line in TOWN))
    with zipfile.ZipFile("in/c.odt", "w") as twin:
        space = "urn:oasis:names:tc:opendocument:xmlns"
        body = "".join(f"<text:p>{line}</text:p>" for line in TOWN)
        twin.writestr(
            "content.xml",
            f'<o:document-content xmlns:o="{space}:office:1.0" xmlns:text="{space}:text:1.0">'
            f"<o:body><o:text>{body}</o:text></o:body></o:document-content>",
        )
    outcome = cli("measure", "in", "--model", parse.model_folder, *flags)
    rows = [line.split(",")[1:] for line in outcome.out.splitlines()[1:]]
    assert rows == [rows[0]] * 3 and (rows[0][1], rows[0][-1]) == ("13", "1")


@pytest.mark.parametrize(("line_breaks", "count"), [("auto", 1), ("space", 1), ("end", 2)])
def test_line_breaks_mean_the_same_in_a_file_a_record_and_a_string(parse, line_breaks, count):
    text, parser = "Our Trip\nIt snowed.", treewright.load(parse.model_folder)
    files = write("a.txt", text), write("b.jsonl", json.dumps({"text": text}))
    assert len(words(parse(*files, "--line-breaks", line_breaks))) == 2 * count
    assert len(parser.parse(text, line_breaks=line_breaks)) == count
    trees = parser.parse("Our Trip\n" + "Snow fell all day. " * 12, line_breaks=line_breaks)
    assert len(trees) == (12 if line_breaks == "space" else 13)


def test_lines_stay_aligned(parse):
    write("a.txt", "Ice formed. It held.\n\n \t\nWe skated (twice).")
    expected = ["Ice formed . It held .", "", "", "We skated ( twice ) ."]
    assert words(parse("a.txt", "--input", "lines")) == expected
    found = records(parse("a.txt", "--input", "lines", "--format", "jsonl"))
    assert [(r["doc"], len(r["tokens"])) for r in found] == [
        ("a.txt:1", 6),
        ("a.txt:2", 0),
        ("a.txt:3", 0),
        ("a.txt:4", 6),
    ]


def test_tokens_are_not_split_again(parse):
    outcome = parse(write("a.tok", "can't -LRB- -LSB- 1\xa01/3\n"))
    assert outcome.out == "(ROOT (S (W can't) (W -LRB-) (W [) (W 1_1/3)))\n"


def test_tokens_with_only_no_break_spaces_between_them_are_refused(parse):
    name = write("a.tok", "1\xa0000\xa0000\nRain\xa0fell\xa0hard\xa0.\n")
    outcome = parse(name)
    assert outcome.status == 1
    assert "a.tok, line 2: the sentence has only no-break spaces" in outcome.err
    assert parse(name, "--on-error", "skip").out == "(ROOT (S (W 1_000_000)))\n\n"


def test_trees_give_their_words_without_traces(parse):
    write("a.mrg", "( (S (NP (-NONE- *))\n (VP (VB Sit)) (-RRB- -RRB-)))\n(())\n(NP (NN tea))\n")
    assert parse("a.mrg").out == "(ROOT (S (W Sit) (W -RRB-)))\n(ROOT)\n(ROOT (S (W tea)))\n"


def test_conllu_gives_its_words_and_their_places(parse):
    rows = ["1-2\tDon't", "1\tDo", "2\tn't", "2.1\tyou", "3\tgo"]
    block = "# sent_id = s1\n# text = Don't go\n" + "".join(r + "\t_" * 8 + "\n" for r in rows)
    (record,) = records(parse(write("a.conllu", block), "--format", "jsonl"))
    assert (record["doc"], record["text"]) == ("s1", "Don't go")
    assert [(t["text"], t["start_char"]) for t in record["tokens"]] == [
        ("Do", 0),
        ("n't", 2),
        ("go", 6),
    ]


def test_offsets_are_those_of_text_mode_without_a_byte_order_mark(parse):
    write("a.txt", "\ufeff🎈 Up it\r\nwent.\r\n\r\n\r\nDown (again).\r\n")
    text = Path("a.txt").read_text(encoding="utf-8-sig")
    found = records(parse("a.txt", "--format", "jsonl"))
    assert [(r["doc"], r["sentence"], r["text"]) for r in found] == [
        ("a.txt", 0, "🎈 Up it\nwent."),
        ("a.txt", 1, "Down (again)."),
    ]
    for token in (token for record in found for token in record["tokens"]):
        assert text[token["start_char"] : token["end_char"]] == token["text"]
    phrase = {"label": "S", "start": 0, "end": 5, "start_char": 16, "end_char": 29}
    assert found[1]["phrases"] == [phrase]


def test_records_come_out_once_with_their_own_fields(parse):
    write(
        "a.jsonl",
        '{"n": 0, "body": "Hi there.\\n\\nBye \\ud83d.", "tags": [1.5]}\n\n'
        '{"n": 1, "body": NaN, "sentences": 3}\n',
    )
    options = ["--text-field", "body", "--id-field", "n", "--format", "jsonl"]
    first, second = records(parse("a.jsonl", *options))
    sentences = [(s["doc"], s["sentence"], s["text"]) for s in first.pop("sentences")]
    assert sentences == [(0, 0, "Hi there."), (0, 1, "Bye \ud83d.")]
    assert first == {"n": 0, "body": "Hi there.\n\nBye \ud83d.", "tags": [1.5]}
    assert second == {"n": 1, "body": None, "input_sentences": 3, "sentences": []}


def test_output_records_are_strict_json_on_one_line(parse):
    write("a.jsonl", '{"size": 1e630, "note": "a\u2028b", "text": ""}')
    line = '{"size": "1e630", "note": "a\\u2028b", "text": "", "sentences": []}\n'
    assert parse("a.jsonl", "--format", "jsonl").out == line


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,"Oh, a ""fox""\nran."\n2,\n',
        '\ufeffid;text\r\n1;"Oh, a ""fox""\r\nran."\r\n2;\r\n;\r\n',
        'sep=;\nid;text;\n1;"Oh, a ""fox""\nran.";\n2;;\n',
        'Field notes,\n\nid, Text \n1, "Oh, a ""fox""\nran."\n2\n',
        '"id"\t"text"\n"1"\t"Oh, a ""fox""\nran."\n"2"\t""\n',
    ],
)
def test_tables_as_spreadsheets_save_them(parse, table):
    found = records(parse(write("a.csv", table), "--format", "jsonl"))
    assert [len(record.pop("sentences")) for record in found] == [1, 0]
    assert found == [{"id": "1", "text": 'Oh, a "fox"\nran.'}, {"id": "2", "text": ""}]


def test_a_tsv_without_quoting_loses_no_row(parse):
    write("a.tsv", 'label\ttext\na\t" so it begins\nb\tand ends "\nc\t"Hm," I said\n')
    assert words(parse("a.tsv")) == ['" so it begins', 'and ends "', '" Hm , " I said']


def test_a_lone_column_keeps_its_commas(parse):
    assert words(parse(write("a.csv", 'text\nYes, do\n"No, wait"\n'))) == ["Yes , do", "No , wait"]


def test_standard_input_compression_encodings_and_urls(parse, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Café".encode())))
    assert words(parse()) == ["Café"]
    assert words(parse(write("a.csv.gz", gzip.compress("text\nCafé\n".encode())))) == ["Café"]
    assert words(parse(write("a.txt", b"Caf\xe9"), "--encoding", "cp1252")) == ["Café"]
    fsspec.filesystem("memory").pipe("/parse-test/a.txt", "Café".encode())
    assert parse("memory://parse-test", "-o", "out/").status == 0
    assert Path("out/a.penn").read_text(encoding="utf-8") == "(ROOT (S (W Café)))\n"


@pytest.mark.parametrize("name", ["a.txt", "a.tok", "a.mrg", "a.conllu", "a.jsonl", "a.csv"])
def test_empty_input_gives_empty_output(parse, name):
    assert parse(write(name, ""), "-o", "out.penn").status == 0
    assert Path("out.penn").read_bytes() == b""


@pytest.mark.parametrize(
    ("name", "content", "phrases"),
    [
        ("a.txt", b"fine\ncaf\xe9\n", ["a.txt, line 2", "--encoding"]),
        ("a.txt", random.Random(0).randbytes(5_000), ["a.txt, line 1", "UTF-8"]),
        ("a.txt", "z" * (limits.LINE_CHARACTERS + 1), ["line 1", "10,000,000"]),
        ("a.tok", "ok\n" + "( " * 5_001, ["a.tok, line 2", "5,000 words"]),
        ("a.csv", "id,body\n1,Hi\n", ["'text'", "'id', 'body'"]),
        ("a.csv", "id,text\n1,Hi, you\n", ["line 2", "3 cells"]),
        ("a.csv", 'id,text\n1,"Hi\n2,Ho\n', ["line 2", "quot"]),
        ("a.jsonl", '{"body": "Hi"}\n', ["line 1", "'body'"]),
        ("a.jsonl", '{"text": 4}\n', ["line 1", "not a string"]),
        ("a.jsonl", '{"text": "Hi"}\n[1]\n', ["line 2", "object"]),
        ("a.jsonl", "[" * 100_000, ["line 1", "JSON"]),
        ("a.conllu", "Just text\n", ["line 1", "CoNLL-U"]),
        ("a.mrg", "(S (NN a))\n(S (NN b)\n", ["a.mrg, line 2"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_line_and_leaves_the_earlier_output(parse, name, content, phrases):
    outcome = parse(write(name, content), "-o", write("out.penn", "earlier"))
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert all(phrase in outcome.err for phrase in phrases), outcome.err
    assert {path.name for path in Path().iterdir()} == {name, "out.penn"}
    assert Path("out.penn").read_text() == "earlier"


def test_a_missing_file_is_named_before_any_work(parse):
    outcome = parse(write("a.txt", "Hi"), "b.txt")
    assert (outcome.status, outcome.out) == (1, "")
    assert "b.txt: no such file" in outcome.err
    assert "--text" in parse("This is no file.").err


@pytest.mark.parametrize(
    ("name", "content", "expected", "bad_lines"),
    [
        ("a.tok", b"one\n\xff\n" + b"x " * 5_001 + b"\ntwo\n", "one|||two", [2, 3]),
        ("a.txt", b"One.\n\xff\nTwo.\n\x00\nSix.\n", "One .|Two .|Six .", [2, 4]),
        ("a.jsonl", b'{"text":"one"}\n{oops\n\xff\n{"text":"two"}\n', "one|two", [2, 3]),
        ("a.csv", b'n,text\n1,one\n2,"open\n3,two\n4,\xff\n', "one|two", [3, 5]),
        ("a.conllu", b"1\tone\n\n1\tx\n2\t\xff\n3\tx\n\nodd\n\n1\ttwo\n", "one|||two", [4, 7]),
        ("a.mrg", b"(S (N one))\n(S (N a)\n(S (N b)))))\n(S (N two))\n", "one||two", [2]),
    ],
    ids=lambda value: str(value)[:10],
)
def test_skipping_loses_only_the_bad_records(parse, name, content, expected, bad_lines):
    outcome = parse(write(name, content), "--on-error", "skip", "-o", "out.penn")
    outcome.out = Path("out.penn").read_text()
    assert "|".join(words(outcome)) == expected
    report = Path("out.penn.skipped.log").read_text().splitlines()
    assert [line.split(":")[0] for line in report] == [f"{name}, line {n}" for n in bad_lines]
    assert f"skipped {len(bad_lines)} bad record" in outcome.err


def test_a_skipped_record_keeps_its_place_in_jsonl(parse):
    write("a.jsonl", '{oops\n{"id": 2, "text": 7}\n')
    found = records(parse("a.jsonl", "--on-error", "skip", "--format", "jsonl"))
    assert found == [{"sentences": []}, {"id": 2, "text": 7, "sentences": []}]


def test_a_binary_file_is_one_skipped_document(parse):
    write("in/a.txt", random.Random(0).randbytes(9_000))
    write("in/b.txt", "Fine.")
    outcome = parse("in", "--on-error", "skip")
    assert words(outcome) == ["Fine ."]
    assert "skipped 1 bad record" in outcome.err


def test_documents_of_one_name_stay_apart(parse):
    parser = treewright.load(parse.model_folder)
    write("a.csv", "id,text\nx,Hi there. Bye now.\nx,\n")
    write("b.txt", "One.\n\nTwo.\n")
    rows = treewright.measure(["a.csv", "b.txt", "b.txt"], parser=parser, id_field="id")
    expected = [("x", 2), ("x", 0), ("b.txt", 2), ("b.txt", 2)]
    assert [(row["doc"], row["S"]) for row in rows] == expected


def test_a_misspelt_keyword_is_refused():
    for call in (
        lambda: treewright.search("NP", [], text_feld="essay"),
        lambda: treewright.measure([], text_feld="essay"),
        lambda: treewright.edit([], [], text_feld="essay"),
        lambda: treewright.parse_files(None, text="Hi.", text_feld="essay"),
    ):
        with pytest.raises(TypeError, match="unexpected keyword argument 'text_feld'"):
            call()
