# ruff: noqa: E501
"""One essay, saved in each format by LibreOffice: the same sentences, measures, and linear time?

    python -m benchmarks.text.documents FOLDER [--model NAME]

It needs `soffice` (Debian's libreoffice-writer), and keeps the saved files in FOLDER for next time.
LibreOffice writes neither Markdown nor TEI, so those two come from the templates here.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import time
from pathlib import Path

import treewright

# A block's kind and its text, in which *stars* mark emphasis, [[brackets]] deleted text, {braces}
# a comment and ^carets^ a footnote.
BLOCKS = [
    ("heading", "Why our town needs its ferry"),
    ("text", "The ferry has crossed the Arle since 1890, and it is un*believ*ably cheap. Dr. Okafor, "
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
    ("text", " ".join(
        f"When the river rose in {year}, the crew, who had been warned by {name} that the road "
        "would flood before morning, carried bread, medicine and letters to the families that were "
        "cut off, and nobody who remembers that week believes that a bridge would have done as much."
        for year, name in zip(range(1950, 2020, 5), ["Mr. Lund", "the Harbour Office"] * 7, strict=True)
    )),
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
<office:styles><style:style style:name="Standard" style:family="paragraph"/>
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
 fo:page-width="14.8cm" fo:page-height="21cm" fo:margin="2cm"/><style:header-style>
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
        "text": "<text:p>{}</text:p>",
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
}
SAVED = ("docx", "odt", "rtf", "html", "epub", "pdf")
# LibreOffice exports deleted text to these as if it were kept, and code to EPUB as a mere font.
_DELETION = r"<text:changed-region.*?</text:changed-region>|<text:change text:[^>]*/>"
UNMARKED = {"html": _DELETION, "pdf": _DELETION, "epub": f"{_DELETION}|total = fuel . wages"}
COPIES = (1, 10, 100)


def plain(copies: int) -> str:
    """What a reader would call the essay's prose."""
    texts = [text for kind, text in BLOCKS if kind != "code"]
    body = "\n\n".join(texts).replace("|", "\n\n")
    notes = re.findall(_INLINE[3], body)
    body = re.sub("|".join(_INLINE[1:]), "", body).replace("*", "")
    return "\n\n".join([body] * copies + notes * copies) + "\n"


def marked_up(form: str, copies: int) -> str:
    template, blocks = TEMPLATES[form], []
    for number, (kind, text) in enumerate(BLOCKS * copies):
        text = text.replace("&", "&amp;")
        for pattern, replacement in reversed(list(zip(_INLINE, template["inline"], strict=True))):
            text = re.sub(pattern, replacement.replace("cN", f"c{number}"), text)
        blocks.append(template[kind].format(*text.split("|")))
    body = "\n".join(blocks)
    changes = "".join(map(_CHANGE.format, re.findall(r'change-id="c(\d+)', body)))
    notes = "".join(f"[^{n}]: She counted them in March.\n\n" for n in range(1, copies + 1))
    return (
        template["whole"].replace("CHANGES", changes).replace("NOTES", notes).replace("BODY", body)
    )


def save(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for copies in COPIES:
        (folder / f"{copies}.txt").write_text(plain(copies), "utf-8")
        for form in TEMPLATES:
            (folder / f"{copies}.{form}").write_text(marked_up(form, copies), "utf-8")
        source = marked_up("fodt", copies)
        for form in SAVED:
            if not (folder / f"{copies}.{form}").exists():
                (folder / form).mkdir(exist_ok=True)
                own = re.sub(UNMARKED.get(form, "$^"), "", source)
                (folder / form / f"{copies}.fodt").write_text(own, "utf-8")
    for form in SAVED:
        if sources := sorted((folder / form).glob("*.fodt")):
            command = ["soffice", "--headless", "--convert-to", form, "--outdir", folder, *sources]
            subprocess.run(command, check=True, capture_output=True)
            shutil.rmtree(folder / form)


def seconds(path: Path, times: int) -> float:
    """The mean CPU time of reading it."""
    start = time.process_time()
    for _ in range(times):
        treewright.extract(path)
    return (time.process_time() - start) / times


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--model", default="en-mini")
    options = arguments.parse_args()
    save(options.folder)
    parser = treewright.load(options.model)

    def results(path: Path) -> tuple[list[str], dict[str, object]]:
        sentences = [row["tree"] for row in treewright.search("ROOT", path, parser=parser)]
        return sentences, next(iter(treewright.measure(path, parser=parser))) | {"doc": None}

    sentences, measures = results(options.folder / "1.txt")
    print(f"{len(sentences)} sentences, {measures['W']} words")
    print("form\tsame trees\tsame measures\twords a CPU second\t100 copies against 10")
    for form in (*SAVED, "md", "tei"):
        own, measured = results(options.folder / f"1.{form}")
        # The two take turns, and for as long each, so that a busy machine slows both alike.
        rounds = [
            [seconds(options.folder / f"{copies}.{form}", 100 // copies) for copies in (10, 100)]
            for _ in range(3)
        ]
        short, long = map(sum, zip(*rounds, strict=True))
        same = f"{len(set(own) & set(sentences))} of {len(own)}\t{measured == measures}"
        print(f"{form}\t{same}\t{300 * measures['W'] / long:,.0f}\t{long / short:.1f}")


if __name__ == "__main__":
    main()
