import gzip
import subprocess
import sys
from pathlib import Path

import pytest

import treewright
from treewright import InputError, limits

from .writers import ODF, docx, epub, run

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)


SAME_PROSE = {
    "a.docx": docx(
        f"<w:p>{run('Café 🎉')}</w:p><w:p>{run('un')}{run('true', '<w:b/>')}"
        f"<w:del><w:r><w:delText>old</w:delText></w:r></w:del>{run('x', '<w:vanish/>')}"
        f'<w:r><w:footnoteReference w:id="2"/></w:r><w:ins>{run(" news")}</w:ins></w:p>'
        f'<w:p><w:pPr><w:pStyle w:val="C"/></w:pPr>{run("x = 1")}</w:p><w:tbl><w:tr>'
        f"<w:tc><w:p>{run('a|')}</w:p></w:tc><w:tc><w:p>{run('b')}</w:p></w:tc></w:tr></w:tbl>"
    ),
    "a.odt": {
        "content.xml": f'<office:document-content {ODF}><style:style style:name="P" '
        'style:parent-style-name="Preformatted_20_Text"/><office:body><office:text>'
        "<text:tracked-changes><text:p>old</text:p></text:tracked-changes><text:h>Café 🎉</text:h>"
        "<text:p>un<text:span>true</text:span><text:note><text:note-citation>1</text:note-citation>"
        "<text:p>A note</text:p></text:note><office:annotation><text:p>x</text:p>"
        '</office:annotation><text:s text:c="9999999999"/>news</text:p>'
        '<text:p text:style-name="P">x = 1</text:p><text:p>a|</text:p><text:p>b</text:p>'
        "</office:text></office:body></office:document-content>"
    },
    "a.rtf": r"{\rtf1\ansi{\stylesheet{\s7\f1\fs20 Source Code;}}{\header Header\par}"
    r"{\listtext 1.\tab}Caf\'e9 \u-10180?\u-8311?\par un{\b true}{\deleted old}\strike x\strike0"
    r"{\*\footnote\pard\plain{\chftn} A note\par}{\pict\bin2 }{}\line "
    r'{\field{\*\fldinst{HYPERLINK "http://a.b"}}{\fldrslt news}}\par'
    r"\pard\s7 x = 1\par\pard a|\cell b\cell\row}",
    "a.epub": epub(
        z="<html><head><title/></head><h1>Café&nbsp;🎉</h1>un<b>true</b> news",
        a="a|<p>b</p><p>A note</p>",
    ),
    "a.xml": '<?xml version="1.0"?><!-- c --><!DOCTYPE TEI SYSTEM "absent.dtd">'
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>x</teiHeader><text><head>Café 🎉</head>'
    '<p>un-\n <lb break="no"/>\n<hi>true</hi><note>A note</note><del>old</del><fw>Header</fw><lb/>'
    "<choice> <sic>nwes</sic> <corr>news</corr> </choice></p><eg>x = 1</eg>"
    "<table><row><cell>a|</cell><cell>b</cell></row></table></text></TEI>",
}
SAME_PROSE["a.doc"] = SAME_PROSE["a.rtf"]


@pytest.mark.parametrize("name", SAME_PROSE)
def test_every_format_gives_the_same_prose(paragraphs, parser, name):
    assert paragraphs(name, SAME_PROSE[name]) == ["Café 🎉", "untrue news", "a|", "b", "A note"]
    text = treewright.extract(name)
    Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    rows = list(treewright.search("ROOT", f"{name}.gz", parser=parser))
    assert [text[row["start_char"] : row["end_char"]] for row in rows] == text[:-1].split("\n\n")


def test_the_extract_command(cli):
    Path("a.html").write_text("<h1>One</h1>two")
    assert cli("extract", "a.html").out == "One\n\ntwo\n"
    assert cli("extract", "a.html", "-o", "a.txt").status == 0
    assert Path("a.txt").read_text() == "One\n\ntwo\n"
    assert cli("extract", "a.txt").status == 2


def test_a_backslash_before_any_line_end_ends_an_rtf_paragraph(paragraphs):
    assert paragraphs("a.rtf", "{\\rtf1 a\\\nb\\\r\nc\r\nd}") == ["a", "b", "cd"]


def test_tei_may_declare_its_encoding(paragraphs):
    source = '<?xml version="1.0" encoding="ISO-8859-1"?><TEI><text>Café</text></TEI>'
    assert paragraphs("a.tei", source.encode("latin-1")) == ["Café"]


def test_trees_stay_trees_whatever_the_name():
    for name in ("a.md", "a.docx", "a.xlsx"):
        Path(name).write_text("(ROOT (S (XX (NN Ice))))\n")
        assert treewright.search("XX", name).count() == 1


def imported_by(program, libraries):
    program = f"import sys, treewright as t; {program}; print(*{libraries} & set(sys.modules))"
    source = Path(treewright.__file__).parents[1]
    return subprocess.check_output([sys.executable, "-c", program], cwd=source, text=True).split()


def test_no_reader_is_imported_until_a_file_needs_it():
    libraries = {"openpyxl", "pypdfium2", "pyromark", "w3lib"}
    assert imported_by("t.parse_files, t.search, t.measure, t.extract", libraries) == []


def test_a_search_of_stored_trees_imports_no_numeric_library():
    trees = Path("a.mrg").resolve()
    trees.write_text("(ROOT (S (NP (NN Ice))))\n")
    program = f"assert t.search('NP', {str(trees)!r}).count() == 1"
    assert imported_by(program, {"numpy", "onnxruntime"}) == []


ENTITY = '<!DOCTYPE d [<!ENTITY e SYSTEM "secret.txt">]>'
LOCKED_PAGE = '<encryption><CipherReference URI="b/t/a%201.xhtml"/></encryption>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.doc", OLD_OFFICE, "old .doc .* save it as .docx"),
        ("a.docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "is locked"),
        ("a.odt", {"META-INF/manifest.xml": "<encryption-data/>"}, "is locked"),
        ("a.epub", epub(a="x") | {"META-INF/encryption.xml": LOCKED_PAGE}, "DRM"),
        ("a.docx", docx(f"<w:p>{run('&e;')}</w:p>", ENTITY), "entity 'e'"),
        ("a.xml", f"{ENTITY}<TEI><text>&e;</text></TEI>", "entity 'e'"),
        ("a.docx", docx("<w:p>" * 300 + "</w:p>" * 300), "nested over the limit"),
        ("a.docx", docx(" " * 60_000), "over the limit of 50,000"),
        ("a.epub", epub(a=" " * 30_000, b=" " * 30_000), "over the limit of 50,000"),
        ("a.html", "a\n" * 30_000, "over the limit of 50,000"),
        ("a.rtf", r"{\rtf1 half", "cut short"),
        ("a.rtf", r"{\rtf1 Short.} The rest is longer.}", "most of it is unread"),
        ("a.html", "<p>Kept.<!-- " + "Never closed. " * 50, "most of it is unread"),
        ("a.tei", '<!DOCTYPE TEI SYSTEM "a"><TEI><text>&eacute;</text></TEI>', "entity 'eacute'"),
        ("a.docx", {"other.txt": ""}, "is not a Word file"),
        *((f"a.{end}", "words", "is damaged, or") for end in ["docx", "odt", "rtf", "epub", "pdf"]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_cannot_be_read_says_why(paragraphs, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "MARKUP_BYTES", 50_000)
    with pytest.raises(InputError, match=f"^{name}(, line 1)?: .*{message}"):
        paragraphs(name, content)


def test_explain_lists_what_is_left_out(cli):
    Path("a.html").write_text("<nav>Home</nav><p>It <del>never </del>fell.<pre>x = 1</pre>")
    out = cli("extract", "a.html", "--explain").out
    assert out == "navigation: Home\ndeleted: never\ncode: x = 1\n"


@pytest.mark.parametrize("command", ["parse", "measure", "extract"])
@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        (
            "a.pptx",
            b"PK\x03\x04",
            "is a PowerPoint presentation, which is not read",
        ),
        ("a.bin", b"PAR1\x15\x04", "is a Parquet table"),
        ("a.sav", b"$FL2\0", "is a statistics program's data"),
        ("a.txt", b"%PDF-1.7\n", "is a PDF; name it .pdf"),
        ("a", b"\x89PNG\r\n", "is a picture"),
    ],
)
def test_a_binary_file_is_named(cli, command, name, start, message):
    Path(name).write_bytes(start + b"\xff\0" * 50)
    outcome = cli(command, name, *["--model", "en-mini"] * (command != "extract"))
    assert outcome.status == 1 and f"{name}: {message}" in outcome.err
    assert "--encoding" not in outcome.err


def test_text_under_a_binary_format_s_extension_is_still_text(parser):
    Path("a.key").write_text("PAR1 is a gene.")
    assert [row["W"] for row in treewright.measure("a.key", parser=parser)] == [4]


def test_a_word_template_is_a_word_file(paragraphs):
    assert paragraphs("a.dotx", docx(f"<w:p>{run('Dear all')}</w:p>")) == ["Dear all"]
