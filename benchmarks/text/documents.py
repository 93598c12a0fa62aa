# ruff: noqa: E501
"""One essay of 3,000 words, in each format and page layout: the same words, at a linear cost?

    python -m benchmarks.text.documents FOLDER [words] [cost] [libraries] [--text FILE]

`words` compares each file with the plain text. `cost` measures time and memory, at one and ten
times the length. `libraries` gives the PDFs to other libraries: install those in `LIBRARIES` first.
It needs `soffice`, `pdflatex` and treewright[pictures], and keeps the files in FOLDER for next time.
LibreOffice writes neither Markdown nor TEI, so those two come from the templates here.
"""

from __future__ import annotations

import difflib
import itertools
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import treewright
from benchmarks.common import children_time, command_line, print_header, print_row, timed
from treewright.text.sentences import split_sentences
from treewright.trees.conventions import find_language

WORDS = 3_000
# A block's kind and its text, in which *stars* mark emphasis, [[brackets]] deleted text, {braces}
# a comment and ^carets^ a footnote.
BLOCKS = [
    ("heading", "Why our town needs its ferry"),
    ("opening", "The ferry has crossed the Arle since 1890, and it is un*believ*ably cheap. Dr. Okafor, "
     "who runs the café on the quay, says that [[nearly ]]half of her customers arrive on it.^She "
     "counted them in March.^ The council{Which council?} wants to close it because the new bridge "
     "is faster, although the bridge lies six miles upstream and has no footpath. “We can’t walk "
     "there,” one pupil told me. Her well-known school, like the clinic & the library, stands on "
     "the far bank."),
    ("text", "Three groups would lose the most"),
    ("item", "pupils who are too young to drive"),
    ("item", "Nurses on the early shift"),
    ("item", "visitors with bicycles"),
    ("heading", "What it costs"),
    ("row", "Fuel and repairs|Paid by the county"),
    ("row", "wages of the crew|covered by fares"),
    ("code", "total = fuel + wages"),
    ("step", "Raise the fare by ten pence"),
    ("step", "Ask the county for a grant"),
    ("text", "If we do both, the ferry will pay for itself."),
]  # fmt: skip
_INLINE = (r"\*(.*?)\*", r"\[\[(.*?)\]\]", r"\{(.*?)\}", r"\^(.*?)\^")
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_FLAT_ODT = f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {" ".join(f'xmlns:{n}="{_ODF}:{n}:1.0"' for n in ("office", "style", "text", "table"))}
 xmlns:fo="{_ODF}:xsl-fo-compatible:1.0" xmlns:dc="http://purl.org/dc/elements/1.1/"
 office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><text:linenumbering-configuration text:number-lines="NUMBERED" text:offset="0.5cm"
 style:num-format="1" text:number-position="left" text:increment="1"/>
<style:style style:name="Standard" style:family="paragraph"/>
<style:style style:name="Body" style:family="paragraph"><style:paragraph-properties
 fo:text-align="justify" fo:margin-bottom="0.2cm"/></style:style>
<style:style style:name="Opening" style:family="paragraph" style:parent-style-name="Body">
<style:paragraph-properties><style:drop-cap style:lines="3"/></style:paragraph-properties></style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph">
<style:text-properties fo:font-size="16pt"/></style:style>
<style:style style:name="Preformatted_20_Text" style:display-name="Preformatted Text"
 style:family="paragraph"><style:text-properties fo:font-family="Liberation Mono"/></style:style>
</office:styles><office:automatic-styles>
<style:style style:name="I" style:family="text"><style:text-properties fo:font-style="italic"/>
</style:style><text:list-style style:name="item"><text:list-level-style-bullet text:level="1"
 text:bullet-char="•"><style:list-level-properties text:min-label-width="0.635cm"/>
</text:list-level-style-bullet></text:list-style><text:list-style style:name="step">
<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix=".">
<style:list-level-properties text:min-label-width="0.635cm"/></text:list-level-style-number>
</text:list-style><style:page-layout style:name="page"><style:page-layout-properties
 fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm"><style:columns
 fo:column-count="COLUMNS" fo:column-gap="0.6cm"/></style:page-layout-properties><style:header-style>
<style:header-footer-properties fo:margin-bottom="0.5cm"/></style:header-style><style:footer-style>
<style:header-footer-properties fo:margin-top="0.5cm"/></style:footer-style></style:page-layout>
</office:automatic-styles><office:master-styles>
<style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p>Civics essay, spring term</text:p></style:header>
<style:footer><text:p>Page <text:page-number>1</text:page-number></text:p></style:footer>
</style:master-page></office:master-styles><office:body><office:text>
<text:tracked-changes text:track-changes="false">CHANGES</text:tracked-changes>BODY
</office:text></office:body></office:document>"""
_CHANGE = (
    '<text:changed-region text:id="c{}"><text:deletion><office:change-info><dc:creator>A'
    "</dc:creator><dc:date>2020-01-01T00:00:00</dc:date></office:change-info><text:p>nearly"
    "<text:s/></text:p></text:deletion></text:changed-region>"
)
_LIST = '<text:list text:style-name="{}"><text:list-item><text:p>{{}}</text:p></text:list-item></text:list>'
_CELL = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
TEMPLATES = {
    "fodt": {
        "inline": (
            r'<text:span text:style-name="I">\1</text:span>',
            '<text:change text:change-id="cN"/>',
            r"<office:annotation><text:p>\1</text:p></office:annotation>",
            r'<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>'
            r"<text:note-body><text:p>\1</text:p></text:note-body></text:note>",
        ),
        "heading": '<text:h text:style-name="Heading_20_1" text:outline-level="1">{}</text:h>',
        "text": '<text:p text:style-name="Body">{}</text:p>',
        "opening": '<text:p text:style-name="Opening">{}</text:p>',
        "item": _LIST.format("item"),
        "step": _LIST.format("step"),
        "row": '<table:table><table:table-column table:number-columns-repeated="2"/>'
        f"<table:table-row>{_CELL * 2}</table:table-row></table:table>",
        "code": '<text:p text:style-name="Preformatted_20_Text">{}</text:p>',
        "whole": _FLAT_ODT,
    },
    "md": {
        "inline": (r"*\1*", r"~~nearly~~ ", r"<!-- \1 -->", "[^1]"),
        "heading": "# {}\n",
        "text": "{}\n",
        "item": "- {}\n",
        "step": "1. {}\n",
        "row": "| {} | {} |\n|---|---|\n",
        "code": "```\n{}\n```\n",
        "whole": "BODY\nNOTES",
    },
    "tei": {
        "inline": (r"<hi>\1</hi>", r"<del>\1</del>", r"<!-- \1 -->", r"<note>\1</note>"),
        "heading": "<head>{}</head>",
        "text": "<p>{}</p>",
        "item": "<list><item>{}</item></list>",
        "step": "<list><item>{}</item></list>",
        "row": "<table><row><cell>{}</cell><cell>{}</cell></row></table>",
        "code": "<eg>{}</eg>",
        "whole": "<TEI><teiHeader><title>An essay</title></teiHeader><text>BODY</text></TEI>",
    },
    "typ": {
        "inline": (r"#emph[\1]", "", "", r"#footnote[\1]"),
        "heading": "= {}\n",
        "text": "{}\n",
        "item": "- {}\n",
        "step": "+ {}\n",
        "row": "#table(columns: (1fr, 1fr))[{}][{}]\n",
        "code": "```\n{}\n```\n",
        "caption": "#place(top, float: true)[#rect(width: 100%, height: 3cm) {}]\n",
        "whole": '#set page(columns: COLUMNS, numbering: "1", header: [Civics essay, spring term])\n'
        "#set par(justify: true)\n#set smartquote(enabled: false)\n"
        '#set par.line(numbering: if NUMBERED {"1"})\nBODY',
    },
    "tex": {
        "inline": (r"\\emph{\1}", "", "", r"\\footnote{\1}"),
        "heading": "\\section{{{}}}\n",
        "text": "{}\n",
        "item": "\\begin{{itemize}}\\item {}\\end{{itemize}}\n",
        "step": "\\begin{{enumerate}}\\item {}\\end{{enumerate}}\n",
        "row": "\\noindent\\begin{{tabular}}{{p{{.35\\linewidth}}p{{.35\\linewidth}}}}\\raggedright {} & \\raggedright {}\\end{{tabular}}\n",
        "code": "\\begin{{verbatim}}\n{}\n\\end{{verbatim}}\n",
        "caption": "\\begin{{figure*}}[t]\\centering\\rule{{5cm}}{{3cm}}\\par {}\\end{{figure*}}\n",
        "whole": r"""\documentclass[a4paper,twoside]{article}\usepackage[T1]{fontenc}
\usepackage{lmodern,multicol,lineno}\pagestyle{headings}\begin{document}
\ifNUMBERED\linenumbers\fi\ifnum COLUMNS>1\begin{multicols}{COLUMNS}\fi
BODY\ifnum COLUMNS>1\end{multicols}\fi\end{document}""",
    },
}
SAVED = ("docx", "odt", "rtf", "html", "epub")
TYPESETTERS = {"libreoffice": "fodt", "typst": "typ", "latex": "tex"}
LAYOUTS = {"1-column": 1, "2-columns": 2, "3-columns": 3, "line-numbers": 1}
# LibreOffice exports deleted text to these as if it were kept, and code to EPUB as a mere font.
_DELETION = r"<text:changed-region.*?</text:changed-region>|<text:change text:[^>]*/>"
UNMARKED = {"html": _DELETION, "pdf": _DELETION, "epub": f"{_DELETION}|total = fuel . wages"}
_PHRASES = [
    "When the river rose in 1953,|In March,|Although nobody had asked,|After the Harbour Office closed,"
    "|Unfortunately,|On 12 of the 30 days,|Long before the bridge was built,|“As a rule,” we were told,",
    "the crew|Mr. Lund|a well-known photographer|the county’s representatives|Dr. Okafor|our neighbours"
    "|the schoolchildren of Upper Arle|everyone who could row",
    "carried|counted|misunderstood|photographed|paid for|looked after|wrote to the council about",
    "bread, medicine and letters|the families that were cut off|about 1,200 passengers|the timetable"
    "|an extraordinarily heavy piano|what the flood had left|the landing stage (see the map)",
    ".|.| before morning.| in St. Anne’s parish.|, and nobody complained.|; the rest had to wait."
    "|, which surprised the Transport Committee.| without any acknowledgement.",
]

Blocks = list[tuple[str, str]]


def made_up_paragraphs() -> Iterator[str]:
    pick = random.Random(0)
    while True:
        count = pick.randint(2, 9)
        sentences = ([pick.choice(part.split("|")) for part in _PHRASES] for _ in range(count))
        yield " ".join(" ".join(parts[:-1]) + parts[-1] for parts in sentences)


def essay(paragraphs: Iterator[str], words: int) -> Blocks:
    blocks, count = list(BLOCKS), sum(len(text.split()) for _, text in BLOCKS)
    for number in itertools.count(1):
        if count >= words:
            break
        if number % 6 == 0:
            blocks.append(("heading", f"The crossing of {1900 + number}"))
        note = f"^The log of {1900 + number} says so.^" * (number % 5 == 0)
        blocks.append(("text", next(paragraphs) + note))
        if number % 9 == 0:
            blocks.append(("caption", f"Figure {number // 9}: The ferry at the quay."))
        count += len(blocks[-1][1].split()) + len(blocks[-2][1].split()) * (number % 9 == 0)
    return blocks


def plain(blocks: Blocks) -> str:
    """What a reader would call the essay's prose."""
    body = "\n\n".join(text for kind, text in blocks if kind != "code").replace("|", "\n\n")
    notes = re.findall(_INLINE[3], body)
    body = re.sub("|".join(_INLINE[1:]), "", body).replace("*", "")
    return "\n\n".join([body, *notes]) + "\n"


def marked_up(form: str, blocks: Blocks, layout: str = "1-column") -> str:
    template, parts = TEMPLATES[form], []
    special = {"tex": "[&$%#_]", "typ": "[$#@_<~]|(?<=\\W)[-/]"}.get(form)
    for number, (kind, text) in enumerate(blocks):
        text = re.sub(special, r"\\\g<0>", text) if special else text.replace("&", "&amp;")
        replacements = [each.replace("cN", f"c{number}") for each in template["inline"]]
        for index in (2, 3, 1, 0):
            text = re.sub(
                _INLINE[index], replacements[index].replace("[^1]", f"[\0{number}]"), text
            )
        parts.append(template.get(kind, template["text"]).format(*text.split("|")))
    body = "\n".join(parts).replace("\0", "^")
    notes = (
        (n, note) for n, (_, text) in enumerate(blocks) for note in re.findall(_INLINE[3], text)
    )
    filling = {
        "BODY": body,
        "CHANGES": "".join(map(_CHANGE.format, re.findall(r'change-id="c(\d+)', body))),
        "NOTES": "".join(f"[^{number}]: {note}\n\n" for number, note in notes),
        "COLUMNS": str(LAYOUTS[layout]),
        "NUMBERED": str(layout == "line-numbers").lower(),
    }
    return re.sub("|".join(filling), lambda found: filling[found[0]], template["whole"])


def save(folder: Path, blocks: Blocks, layouts: list[str]) -> list[Path]:
    """The essay in every format, and as a PDF from each typesetter in each layout."""
    import typst

    (sources := folder / "sources").mkdir(parents=True, exist_ok=True)
    (folder / "essay.txt").write_text(plain(blocks), "utf-8")
    for form in ("md", "tei"):
        (folder / f"essay.{form}").write_text(marked_up(form, blocks), "utf-8")
    wanted = {folder / f"essay.{form}": ("fodt", "1-column") for form in SAVED}
    for (name, form), layout in itertools.product(TYPESETTERS.items(), layouts):
        wanted[folder / f"{name}-{layout}.pdf"] = form, layout
    for path, (form, layout) in wanted.items():
        if path.exists():
            continue
        source, end = sources / f"{path.stem}.{form}", path.suffix[1:]
        text = marked_up(form, blocks, layout)
        source.write_text(
            re.sub(UNMARKED.get(end, "$^"), "", text) if form == "fodt" else text, "utf-8"
        )
        if form == "typ":
            typst.compile(str(source), output=str(path))
        elif form == "tex":
            run("pdflatex", "-interaction=batchmode", f"-output-directory={sources}", source)
            source.with_suffix(".pdf").rename(path)
        else:
            run("soffice", "--headless", "--convert-to", end, "--outdir", folder, source)
    return [folder / "essay.md", folder / "essay.tei", *wanted]


def run(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True
    ).stdout


def sentences(text: str) -> list[tuple[str, ...]]:
    """Typesetters curl quotes, and a hyphen at a line's end may be the word's own or not."""
    plain_signs = str.maketrans("‘’“”", "''\"\"", "-")
    found = split_sentences(text, find_language("en"))
    words = ((word.translate(plain_signs) for word in sentence.words) for sentence in found)
    return [tuple(" ".join(filter(None, each)).split()) for each in words]


def compare(text: str, expected: str) -> tuple[int, int, int, int]:
    """Words that are missing, words that are added, sentences, and sentences that are right."""
    own, right = sentences(text), sentences(expected)
    words, right_words = (Counter(itertools.chain(*each)) for each in (own, right))
    same = (Counter(own) & Counter(right)).total()
    return (right_words - words).total(), (words - right_words).total(), len(own), same


def show_words(paths: list[Path], expected: str, *, differences: bool) -> None:
    print(f"{len(expected.split()):,} words, {len(sentences(expected))} sentences")
    print_header("File", "Words missing", "Words added", "Sentences", "Right sentences")
    for path in paths:
        text = treewright.extract(path)
        print_row(path.name, *compare(text, expected))
        if differences:
            both = (sorted(map(" ".join, sentences(each))) for each in (expected, text))
            print(*(f"  {line}\n" for line in difflib.ndiff(*both) if line[0] in "+-"), end="")


def processor_time() -> float:
    """With that of the process that PDFium runs in."""
    return time.process_time() + children_time()


def seconds(path: Path) -> float:
    return timed(lambda: [treewright.extract(path) for _ in range(2)], processor_time)[1] / 2


def megabytes(path: Path) -> float:
    """The most that Python holds at once while it reads the file, in a process of its own."""
    program = (
        "import sys, tracemalloc, treewright; treewright.extract(sys.argv[1]); tracemalloc.start();"
        "treewright.extract(sys.argv[1]); print(tracemalloc.get_traced_memory()[1])"
    )
    return int(run(sys.executable, "-c", program, path)) / 1e6


def show_cost(short: list[Path], long: list[Path]) -> None:
    print_header("File", "ms", "ms at ten times", "MB", "MB at ten times")
    by_name = {path.name: path for path in short}
    for path in long:
        pair = by_name[path.name], path
        treewright.extract(pair[0])
        # The two take turns, so that a busy machine slows both alike.
        rounds = [[seconds(each) for each in pair] for _ in range(3)]
        times = (f"{1000 * min(each):.0f}" for each in zip(*rounds, strict=True))
        print_row(path.name, *times, *(f"{megabytes(each):.1f}" for each in pair))


LIBRARIES = {
    "pdfminer.six": "from pdfminer.high_level import extract_text as read",
    "pdftext": "from pdftext.extraction import plain_text_output as read",
    "pdf-oxide": "import pdf_oxide; read = lambda p: pdf_oxide.PdfDocument(p).to_markdown_all()",
    "pdf-inspector": "import pdf_inspector; read = lambda p: pdf_inspector.process_pdf(p).markdown",
    "liteparse": "import liteparse; own = liteparse.LiteParse(ocr_enabled=False, quiet=True, "
    "output_format='markdown'); read = lambda p: own.parse(p).text",
}
_MARKDOWN = re.compile(r"(?m)^#+ |\*+|</?\w+>|^\|?[-| :]{3,}$|^```.*|\\(?=\W)")


def show_libraries(paths: list[Path], expected: str) -> None:
    """Each library's Markdown is stripped, so that only its reading of the layout counts."""
    print_header(
        "Library", "Words missing", "Words added", "Right sentences", "Files within 2%", "Seconds"
    )
    count = len(sentences(expected))
    for name, program in {
        "treewright": "from treewright import extract as read",
        **LIBRARIES,
    }.items():
        exec(program, scope := {})
        texts, taken = timed(partial(list, map(scope["read"], map(str, paths))), processor_time)
        rows = [compare(_MARKDOWN.sub("", text).replace("|", "\n\n"), expected) for text in texts]
        missing, added, _, right = map(sum, zip(*rows, strict=True))
        close = sum(abs(row[2] - count) <= count / 50 for row in rows)
        share = f"{right / count / len(paths):.1%}"
        print_row(name, missing, added, share, f"{close} of {len(paths)}", f"{taken:.1f}")


def main() -> None:
    arguments = command_line(__doc__, data=False)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("checks", nargs="*", default=["words", "cost"])
    arguments.add_argument("--text", type=Path, help="your own paragraphs, one a line")
    arguments.add_argument("--differences", action="store_true", help="show the wrong sentences")
    options = arguments.parse_args()

    def blocks(words: int) -> Blocks:
        own = options.text and filter(str.strip, options.text.read_text("utf-8").splitlines())
        return essay(itertools.cycle(own) if own else made_up_paragraphs(), words)

    paths, expected = save(options.folder, blocks(WORDS), list(LAYOUTS)), plain(blocks(WORDS))
    if "words" in options.checks:
        show_words(paths, expected, differences=options.differences)
    if "cost" in options.checks:
        show_cost(paths, save(options.folder / "long", blocks(10 * WORDS), ["2-columns"]))
    if "libraries" in options.checks:
        show_libraries([path for path in paths if path.suffix == ".pdf"], expected)


if __name__ == "__main__":
    main()
