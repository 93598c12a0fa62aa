"""The least of each format that makes a file of it."""

import io
import zipfile
import zlib

W = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="urn:math" xmlns:r="urn:links" xmlns:mc="urn:choices" xmlns:x="urn:unknown"'
)
ODF = 'xmlns:x="urn:unknown" ' + " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "draw", "table")
)


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member, text in members.items():
            archive.writestr(member, text)
    return stream.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, prologue="", note="A note"):
    styles = {
        "C": '<w:name w:val="Source Code"/>',
        "T": '<w:name w:val="toc 1"/>',
        "H": "<w:rPr><w:vanish/></w:rPr>",
        "I": '<w:basedOn w:val="H"/>',
        "S": "<w:rPr><w:strike/></w:rPr>",
    }
    listed = "".join(f'<w:style w:styleId="{key}">{own}</w:style>' for key, own in styles.items())
    return {
        "word/document.xml": f"{prologue}<w:document {W}><w:body>{body}</w:body></w:document>",
        "word/header1.xml": f"<w:hdr {W}><w:p>{run('Header')}</w:p></w:hdr>",
        "word/footnotes.xml": f'<w:footnotes {W}><w:footnote w:id="2"><w:p>{run(note)}</w:p>'
        "</w:footnote></w:footnotes>",
        "word/styles.xml": f"<w:styles {W}>{listed}</w:styles>",
    }


def fodt(body):
    styles = {
        "H": '><style:text-properties text:display="none"/>',
        "I": ' style:parent-style-name="H">',
        "V": ' style:parent-style-name="H"><style:text-properties text:display="true"/>',
        "S": '><style:text-properties style:text-line-through-style="solid"/>',
    }
    listed = "".join(
        f'<style:style style:family="text" style:name="{name}"{own}</style:style>'
        for name, own in styles.items()
    )
    return (
        f"<office:document {ODF}><office:automatic-styles>{listed}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document>"
    )


def epub(**pages):
    items = "".join(f'<item id="{name}" href="t/{name}%201.xhtml"/>' for name in sorted(pages))
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    return {
        "META-INF/container.xml": '<container><rootfile full-path="b/c.opf"/></container>',
        "b/c.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        **{f"b/t/{name} 1.xhtml": page for name, page in pages.items()},
    }


def line(text, y, x=72, size=12, font="R"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def column(*texts, y=700, **options):
    return "".join(line(text, y - 14 * row, **options) for row, text in enumerate(texts))


def pdf(*pages, trailer="", deflated=0, annotations="", forms=()):
    """PDFium finds the objects without a table of their places. `/F0 Do` draws the first form."""
    fonts = "".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in {"R": "Times-Roman", "B": "Times-Bold", "C": "Courier"}.items()
    )
    fonts += "/D << /Type /Font /Subtype /Type1 /BaseFont /ZapfDingbats >>"
    fonts += _composite_font("U", "Identity-H", "Identity")  # Its codes are no characters.
    fonts += _composite_font("J", "UniJIS-UCS2-H", "Japan1")
    fonts += _composite_font("V", "UniJIS-UCS2-V", "Japan1")
    named = "".join(f"/F{n} {3 + 2 * len(pages) + n} 0 R" for n in range(len(forms)))
    resources = f"/Resources << /Font << {fonts} >> /XObject << {named} >> >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
    objects.append(f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>")
    for page in pages:
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            f" {resources} /Annots [{annotations}] >>"
        )
        stream = page.encode("cp1252")
        for _ in range(deflated):
            stream = zlib.compress(stream)
        entries = f"/Length {len(stream)} /Filter [{'/FlateDecode' * deflated}]"
        objects.append(f"<< {entries} >>\nstream\n{stream.decode('latin-1')}\nendstream")
    for form in forms:
        entries = f"/Subtype /Form /BBox [0 0 612 792] {resources} /Length {len(form)}"
        objects.append(f"<< {entries} >>\nstream\n{form}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode("latin-1")


def _composite_font(key, encoding, ordering):
    return (
        f"/{key} << /Type /Font /Subtype /Type0 /BaseFont /Own /Encoding /{encoding}"
        " /DescendantFonts [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Own"
        f" /CIDSystemInfo << /Registry (Adobe) /Ordering ({ordering}) /Supplement 0 >> >>] >>"
    )


def wide(text, y, x=72, size=12, font="J"):
    return f"BT /{font} {size} Tf {x} {y} Td <{text.encode('utf-16-be').hex()}> Tj ET\n"
