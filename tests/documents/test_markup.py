# ruff: noqa: E501
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treewright
from treewright.formats.documents.strings import sentences_of
from treewright.trees.conventions import find_language


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<h1>Tides</h1><p>un<b>believ</b>able\n\n  <i>news</i>", "Tides|unbelievable news"),
        ("<ul><li>one<li>two<ul><li>three</ul></ul><table><tr><td>a<td>b", "one|two|three|a|b"),
        ("<head><title>T</title><style>p{}</style><p>a<script>'<p>x'</script>b<!-- c -->", "ab"),
        ("so<pre>x = 1</pre>and <code>y</code> <del>old </del><ins>new</ins>", "so|and y new"),
        ("<p hidden>x<p>a<span style='display: none'>x</span><nav>Home</nav>", "a"),
        ("one<br>line<br>\n<br>two", "one line|two"),
        ("AT&T &amp; caf&eacute; &#8212; 1 < 2 hy&shy;phen&", "AT&T & café — 1 < 2 hyphen&"),
        ('m<sup>2</sup> fell.<sup><a href="#c">[1]</a></sup> See <a href="#t">2</a>', "m2 fell. See 2"),
        ('<p>a <aside role="doc-footnote"><p>n</p></aside>b</p><p>c', "a b|c|n"),
        ("<![if !x]>a<![endif]></b></div> b<![?", "a b"),
    ],
)  # fmt: skip
def test_html(paragraphs, page, expected):
    assert paragraphs("a.HTML", page) == expected.split("|")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# Tides\nun**believ**able\n[news](http://a.b) ![alt](p.png)", "Tides|unbelievable news"),
        ("- one\n- [x] two\n  1. three\n\n| a | b |\n|-|-|\n| c | d |", "one|two|three|a|b|c|d"),
        ("---\ntitle: T\n---\n- so\n  ```\n  x\n  ```\n  and `y`\n\n<!-- c\n\nd -->\n\n    z", "so|and y"),
        ("a ~~old~~ <del>old</del> new[^1] \\* &amp; $5-$10\n\n[^1]: Note", "a new * & $5-$10|Note"),
        ("> <div>\n> a\n> b</div>\n\nan open <s> tag\n\nends here", "a b|an open|ends here"),
        ("one\n\n---\ntwo\n\n---\n", "one|two"),
    ],
)  # fmt: skip
def test_markdown(paragraphs, source, expected):
    assert paragraphs("a.md", source) == expected.split("|")


def test_html_that_is_cut_short_says_so(paragraphs, caplog):
    assert paragraphs("a.html", "<p>kept" + "<!-- x>" * 100_000) == ["kept"]
    assert "never closed" in caplog.text


@pytest.mark.parametrize(
    ("form", "text", "slices"),
    [
        ("markdown", "# 🎉 É\r\n\r\n> un*tru*e `x`\r\n> &amp; so", ["🎉", "É", "un*tru*e", "x", "&amp;", "so"]),
        ("html", "<p>🎉\r\n caf&eacute; &lt;</p>\n<b>T</b>he end", ["🎉", "caf&eacute;", "&lt;", "T</b>he", "end"]),
        ("lines", "One. Two\n\nthree", ["One", ".", "Two", "three"]),
        ("paragraphs", "One\r\ntwo", ["One", "two"]),
    ],
)  # fmt: skip
def test_offsets_point_into_the_source(parser, form, text, slices):
    trees = parser.parse(text, input=form)
    assert len(trees) == 2
    assert [text[slice(*leaf.char_span)] for tree in trees for leaf in tree.leaves()] == slices
    assert list(parser.parse_many([None, text, ""], input=form)) == [[], trees, []]


def test_a_form_that_is_no_string_is_refused(parser):
    with pytest.raises(treewright.UsageError, match="use parse_files"):
        parser.parse("a", input="docx")


PARTS = [*"ab é🎉.\n\r\t*_`#>-|<&[]()\\~$", "\n\n", "<b>", "</p>", "<br>", "&amp;", "<!--", "-->"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=30), st.sampled_from(["html", "markdown"]))
def test_any_markup_gives_words_in_their_places(parts, form):
    text = "".join(parts)
    for sentence in sentences_of(text, form, find_language("en")):
        for word, (start, end) in zip(sentence.words, sentence.char_spans, strict=True):
            assert 0 <= start < end <= len(text)
            assert word[0] not in "abé🎉" or text[start] == word[0]


def test_markup_changes_no_text_or_measure_even_when_stored(parser):
    Path("a.md").write_text("The **well**-known [old](http://a.b) dog barked.\n")
    Path("a.txt").write_text("The well-known old dog barked.\n")
    treewright.parse_files(parser, "a.md", "a.jsonl")
    files = ["a.txt", "a.md", "a.jsonl"]
    rows = [row | {"doc": None} for row in treewright.measure(files, parser=parser)]
    assert rows[0] == rows[1] == rows[2]
    found = [(r["match"], r["end_char"]) for r in treewright.search("NP", files, parser=parser)]
    assert found == [("The well-known old dog", end) for end in (22, 40, 40)]


def test_markup_can_still_be_read_as_plain_text(cli):
    Path("a.md").write_text("A *b*\n")
    out = cli("parse", "--model", "en-mini", "a.md", "--input", "text", "--format", "jsonl").out
    assert json.loads(out)["text"] == "A *b*"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_names_the_encoding(paragraphs, encoding):
    assert paragraphs("a.md", "\ufeff# Café\r\n".encode(encoding)) == ["Café"]
