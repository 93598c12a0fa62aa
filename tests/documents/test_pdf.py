import pytest

from treewright import InputError

FULL = "the river rose over its banks and the ferry carried bread to"


def line(text, y, x=72, size=12, font="R"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def column(*texts, y=700, **options):
    return "".join(line(text, y - 14 * row, **options) for row, text in enumerate(texts))


def pdf(*pages, trailer=""):
    """PDFium finds the objects without a table of their places."""
    fonts = "".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in {"R": "Times-Roman", "C": "Courier"}.items()
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
    objects.append(f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>")
    for page in pages:
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << {fonts} >> >> >>"
        )
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode("cp1252")


SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def test_a_sentence_goes_on_past_a_footnote_and_running_lines(paragraphs):
    def running(number):
        return line(f"Okafor {number}", 750) + line(f"- {number} -", 40, x=300)

    marked = "BT /R 12 Tf 72 686 Td (" + FULL + " them) Tj /R 7 Tf 5 Ts (1) Tj 0 Ts ET\n"
    first = line("Floods", 720, size=16) + line(FULL, 700) + marked + line("1 A note", 90, size=9)
    found = paragraphs("a.pdf", pdf(running(1) + first, running(2) + column("Arle on Sunday.")))
    assert found == ["Floods", f"{FULL} {FULL} them Arle on Sunday.", "A note"]


def test_a_sentence_that_opens_every_page_is_no_header(paragraphs):
    page = line("It rained.", 700) + column(FULL, "them.", y=650) + line("All rights held.", 40)
    assert paragraphs("a.pdf", pdf(page, page)) == ["It rained.", f"{FULL} them."] * 2


def test_a_sentence_goes_on_in_the_next_column(paragraphs):
    half = "The river rose over its banks near"
    page = column(*[half] * 20) + line("* A note", 90, size=9) + column("Arle.", x=320)
    assert paragraphs("a.pdf", pdf(page)) == [" ".join([half] * 20 + ["Arle."]), "A note"]


def test_a_loose_line_is_no_table_and_its_first_number_no_marker(paragraphs):
    loose = "18 Tw " + line("12. Then came rain and more rain", 686) + "0 Tw "
    assert paragraphs("a.pdf", pdf(line(FULL, 700) + loose)) == [
        f"{FULL} 12. Then came rain and more rain"
    ]


def test_short_lines_items_and_cells_end_sentences_and_code_is_left_out(paragraphs):
    page = (
        column("A plain heading", f"So {FULL}", "them", "• one", "• two")
        + line("1.", 630) + line("three", 630, x=90)
        + line("cell a", 616) + line("cell b", 616, x=250)
        + line("cell c", 602) + line("cell d", 602, x=250)
        + line("x = 1", 588, font="C")
    )  # fmt: skip
    cells = [f"cell {letter}" for letter in "abcd"]
    expected = ["A plain heading", f"So {FULL} them", "one", "two", "three", *cells]
    assert paragraphs("a.pdf", pdf(page)) == expected


def test_a_broken_word_keeps_its_hyphen_and_line_break(paragraphs):
    assert paragraphs("a.pdf", pdf(column(f"{FULL} every-", "one."))) == [f"{FULL} every- one."]


def test_artifacts_and_watermarks_are_left_out(paragraphs):
    header = f"/Artifact BMC {line('Header', 750)} EMC\n"
    slanted = "BT /R 40 Tf .7 .7 -.7 .7 200 300 Tm (DRAFT) Tj ET\n"
    assert paragraphs("a.pdf", pdf(header + column(FULL) + slanted)) == [FULL]


def test_a_scan_is_an_error_and_scanned_pages_get_a_warning(paragraphs, caplog):
    with pytest.raises(InputError, match=r"a scan; run OCR"):
        paragraphs("a.pdf", pdf(SCAN, SCAN + line("Scanned by an app", 20)))
    assert paragraphs("a.pdf", pdf(column(FULL), SCAN)) == [FULL]
    assert "1 of its 2 pages, first page 2" in caplog.text


def test_a_locked_file_says_so(paragraphs):
    key = f"<{'ab' * 32}>"
    lock = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >>"
    with pytest.raises(InputError, match="is locked"):
        paragraphs("a.pdf", pdf(column(FULL), trailer=lock))
