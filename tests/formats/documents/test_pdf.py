import textwrap

import pytest

from treewright import InputError, limits

from .writers import column, line, pdf, wide

FULL = "the river rose over its banks and the ferry carried bread to"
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
    assert "1 of its 2 pages (page 2) are scans" in caplog.text


def test_a_locked_file_says_so(paragraphs):
    key = f"<{'ab' * 32}>"
    lock = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >>"
    with pytest.raises(InputError, match="is locked"):
        paragraphs("a.pdf", pdf(column(FULL), trailer=lock))


STORY = (
    "The ferry left at dawn with Mr. Lund at the wheel, and nobody on the quay expected to see it "
    "again before the flood had gone down. It carried bread, medicine and letters to Upper Arle, "
    "where forty families had been cut off since Monday. The crew came back on Friday, and the "
    "Harbour Office thanked them in a letter that still hangs in the waiting room by the slipway."
)


def left_out(paragraphs):
    return [(part.reason, part.text) for part in paragraphs.last.left_out]


def typed(*rows):
    """In Courier, where each letter takes 6 points. Each part between bars is drawn on its own."""
    page = ""
    for y, row in zip(range(700, 0, -12), rows, strict=False):
        parts = row.split("|")
        for at, part in enumerate(parts):
            page += line(part, y, 72 + 6 * len("".join(parts[:at])), 10, "C")
    return page


def rule(first, last, y):
    return f"0.5 w {72 + 6 * first} {y} m {72 + 6 * last} {y} l S\n"


def test_struck_out_text_is_left_out_and_its_sentence_goes_on(paragraphs):
    rows = (
        "The colo|u|r of the river was |not at all",
        "what any of us had hoped for, and was",
        "far from |brown after the storm.",
    )
    lines = rule(8, 9, 702.5) + rule(28, 38, 702.5) + "72 690.3 222 0.5 re f\n" + rule(0, 9, 678.5)
    found = paragraphs("a.pdf", pdf(typed(*rows) + lines))
    assert found == ["The color of the river was brown after the storm."]
    assert left_out(paragraphs) == [
        ("struck out", text) for text in ("u", "not at all", rows[1], "far from")
    ]


@pytest.mark.parametrize("depth", [1, 8])
def test_a_page_placed_within_pages_reads_the_same(paragraphs, depth):
    placings = [f"0.98 0 0 0.98 5 -9 cm /F{number} Do" for number in range(depth)]
    forms = [*placings[1:], typed("It was |not| cold.") + rule(7, 10, 702.5)]
    assert paragraphs("a.pdf", pdf(placings[0], forms=forms)) == ["It was cold."]


def test_a_reviewers_strike_counts_too(paragraphs):
    mark = "<< /Subtype /StrikeOut /Rect [114 697 138 708] /QuadPoints [%s] >>"
    mark %= "114 708 138 708 114 697 138 697"
    page = pdf(typed("It was not cold."), annotations=mark)
    assert paragraphs("a.pdf", page) == ["It was cold."]


@pytest.mark.parametrize(
    "drawn",
    [rule(7, 10, 698.5), rule(7, 10, 707.5), rule(-5, 40, 702.5), "114 698 18 9 re f\n"],
    ids=["underline", "overline", "a chart's grid", "highlight"],
)
def test_other_lines_strike_nothing_out(paragraphs, drawn):
    assert paragraphs("a.pdf", pdf(drawn + typed("It was |not| cold."))) == ["It was not cold."]


def test_an_underline_does_not_strike_out_a_subscript(paragraphs):
    page = typed("Mind the CO") + line("2", 697, 138, 7, "C") + "138 698.5 4.2 0.5 re f\n"
    assert paragraphs("a.pdf", pdf(page)) == ["Mind the CO2"]


def test_narrow_justified_columns_are_not_tables(paragraphs):
    rows, page = textwrap.wrap(STORY, 17), ""
    for at, row in enumerate(rows):
        room = 6 * (17 - len(row)) / max(row.count(" "), 1) * (at < len(rows) - 1)
        page += f"{room} Tw " + line(row, 700 - 12 * (at % 9), 72 + 130 * (at // 9), 10, "C")
    assert paragraphs("a.pdf", pdf(page)) == [STORY]


@pytest.mark.parametrize("order", ["by row", "right first"])
def test_columns_are_read_from_the_left_however_they_are_drawn(paragraphs, order):
    rows = textwrap.wrap(STORY, 40)
    places = [(at % 5, at // 5) for at in range(len(rows))]
    places.sort(key=None if order == "by row" else lambda place: -place[1])
    page = "".join(line(rows[5 * x + y], 700 - 14 * y, 72 + 240 * x) for y, x in places)
    assert paragraphs("a.pdf", pdf(page)) == [STORY]


def test_a_table_is_read_by_rows_and_keeps_its_numbers(paragraphs):
    rows = [(str(n), name, f"{n}0.5") for n, name in enumerate(["Lund", "Li", "Ames", "Roy"], 1)]
    page = "".join(
        line(cell, 700 - 14 * y, 72 + 90 * x)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    assert paragraphs("a.pdf", pdf(page)) == [cell for row in rows for cell in row]


@pytest.mark.parametrize(("step", "x"), [(1, 50), (1, 400), (5, 50)])
def test_line_numbers_are_left_out(paragraphs, step, x):
    rows, pages = textwrap.wrap(f"{STORY} {STORY}", 42), ["", ""]
    for at, row in enumerate(rows):
        y = 700 - 14 * (at % 17)
        number = line(at + 11, y, x) if (at + 11) % step == 0 else ""
        pages[at // 17] += number + line(row, y)
    assert paragraphs("a.pdf", pdf(*pages)) == [f"{STORY} {STORY}"]
    assert {reason for reason, _ in left_out(paragraphs)} == {"line number"}


@pytest.mark.parametrize(
    ("rest", "x", "opening"), [("fter", 103, "After"), ("flood", 107, "A flood")]
)
def test_a_drop_cap_joins_its_word(paragraphs, rest, x, opening):
    beside = line(f"{rest} {FULL}", 700, x) + column(FULL, FULL, y=686, x=103)
    page = beside + line("A", 672, size=42) + line("them.", 658)
    assert paragraphs("a.pdf", pdf(page)) == [f"{opening} {FULL} {FULL} {FULL} them."]


def test_a_drop_cap_joins_its_word_past_a_line_number(paragraphs):
    rows = [(f"nce {FULL}", 103), (FULL, 103), (FULL, 103), ("them.", 72)]
    drawn = (
        line(at + 1, 700 - 14 * at, 50) + line(row, 700 - 14 * at, x)
        for at, (row, x) in enumerate(rows)
    )
    page = line("O", 672, size=42) + "".join(drawn)
    assert paragraphs("a.pdf", pdf(page)) == [f"Once {FULL} {FULL} {FULL} them."]


def test_heads_that_change_are_left_out_but_numbered_headings_stay(paragraphs):
    rows = textwrap.wrap(STORY, 65)
    heads = enumerate(["Origins", "The Flood", "Afterwards"])
    pages = [line(head, 710, 250) + column(*rows[2 * n : 2 * n + 2], y=670) for n, head in heads]
    assert paragraphs("a.pdf", pdf(*pages)) == [STORY]
    pages = [line(f"Question {n}", 710) + column(*rows, y=670) for n in (1, 2)]
    assert paragraphs("a.pdf", pdf(*pages)) == ["Question 1", STORY, "Question 2", STORY]


def test_a_footnote_that_is_drawn_first_is_read_last(paragraphs):
    second = line("1 A note.", 90, size=9) + line("them.", 700)
    assert paragraphs("a.pdf", pdf(column(FULL, FULL), second)) == [
        f"{FULL} {FULL} them.",
        "A note.",
    ]


def test_a_sentence_goes_on_after_a_table_at_the_top_of_a_page(paragraphs):
    table = line("Table 1: Fares.", 700) + line("Adult", 680) + line("Two pounds", 680, 200)
    found = paragraphs("a.pdf", pdf(column(FULL, FULL), table + column(FULL, "them.", y=640)))
    assert found == [f"{FULL} {FULL} {FULL} them.", "Table 1: Fares.", "Adult", "Two pounds"]


def test_prose_in_a_typewriter_s_font_is_read(paragraphs):
    page = column(FULL, "them.") + line("We were glad of it.", 650, font="C")
    assert paragraphs("a.pdf", pdf(page)) == [f"{FULL} them.", "We were glad of it."]


def test_bullets_in_a_dingbat_font_are_left_out_whenever_they_are_drawn(paragraphs):
    page = column("!", "!", font="D") + column("bread and milk", "letters", x=90)
    assert paragraphs("a.pdf", pdf(page)) == ["bread and milk", "letters"]


def test_characters_drawn_singly_need_no_installed_font(paragraphs):
    text = "今日はPCで書いた。"
    page = "".join(wide(c, 700, 72 + 12 * at) for at, c in enumerate("今日は"))
    page += wide("PC", 700, 108) + wide("で書いた", 700, 132) + wide("。", 700, 180)
    assert paragraphs("a.pdf", pdf(page)) == [text]


def test_a_space_drawn_singly_is_one_space(paragraphs):
    places = enumerate("It is here.")
    page = "".join(line(c, 700, 72 + 6 * at, size=10, font="C") for at, c in places)
    assert paragraphs("a.pdf", pdf(page)) == ["It is here."]


@pytest.mark.parametrize("way", ["across", "down", "down, one by one"])
def test_japanese_is_running_text(paragraphs, way):
    rows = [
        "私は毎朝、川を渡る船に乗って学校",
        "へ行く。今日は雨だと母が言ったの",
        "で、傘を持った。",
    ]
    if way == "across":
        page = "".join(wide(row, 700 - 20 * at) for at, row in enumerate(rows))
        page += wide("わたし", 712, size=6)
    elif way == "down":
        page = "".join(wide(row, 700, 500 - 20 * at, font="V") for at, row in enumerate(rows))
    else:
        places = ((c, x, y) for x, row in enumerate(rows) for y, c in enumerate(row))
        page = "".join(wide(c, 700 - 12 * y, 500 - 20 * x) for c, x, y in places)
    assert paragraphs("a.pdf", pdf(page)) == ["".join(rows)]


def test_a_stamp_does_not_hide_that_a_page_is_a_scan(paragraphs):
    stamp = line(
        "This was downloaded from the library on 3 March. All use is subject to its terms.", 30
    )
    text = column(FULL, "them.") + stamp
    assert paragraphs("a.pdf", pdf(text, SCAN + stamp, text)) == [f"{FULL} them."] * 2
    assert "(page 2) are scans" in paragraphs.last.skipped_or_cut
    with pytest.raises(InputError, match=r"most of it is unread: 2 of its 3 pages \(pages 2-3\)"):
        paragraphs("a.pdf", pdf(text, SCAN + stamp, SCAN + stamp))


def test_small_print_over_a_scan_is_a_stamp_but_a_caption_is_not(paragraphs):
    stamp = column("Downloaded from the library on 3 March.", FULL, y=400, size=8)
    pages = column(FULL, "them."), SCAN + stamp, SCAN + line("Figure 1: The quay.", 400, size=8)
    assert paragraphs("a.pdf", pdf(*pages)) == [f"{FULL} them.", "Figure 1: The quay."]
    assert "(page 2)" in paragraphs.last.skipped_or_cut


def test_a_header_may_stand_as_close_as_double_spaced_lines_do(paragraphs):
    rows = textwrap.wrap(STORY, 40)
    pages = (["Lund, The Flood", *rows[at : at + 5]] for at in (0, 5))
    drawn = ("".join(line(row, 730 - 28 * at) for at, row in enumerate(own)) for own in pages)
    assert paragraphs("a.pdf", pdf(*drawn)) == [STORY]


def test_a_scan_with_a_layer_of_text_is_read(paragraphs):
    page = f"{SCAN}3 Tr {column(*textwrap.wrap(STORY, 65))}"
    assert paragraphs("a.pdf", pdf(page)) == [STORY]


def test_a_font_that_does_not_name_its_letters_is_refused(paragraphs):
    codes = wide("".join(chr(ord(c) - 29) for c in "The tide turned at last"), 600, font="U")
    with pytest.raises(InputError, match=r"does not say which letters.*OCR"):
        paragraphs("a.pdf", pdf(codes))
    assert paragraphs("a.pdf", pdf(column(FULL, "them.") + codes)) == [f"{FULL} them."]
    assert "text on page 1" in paragraphs.last.skipped_or_cut


def test_explain_lists_the_scans_of_a_file_that_is_refused(cli, paragraphs):
    with pytest.raises(InputError):
        paragraphs("a.pdf", pdf(column(FULL), SCAN, SCAN))
    outcome = cli("extract", "a.pdf", "--explain")
    assert (outcome.status, outcome.out) == (1, "scan, page 2\nscan, page 3\n")


@pytest.mark.parametrize(
    ("limit", "most", "deflated", "message"),
    [
        ("PDF_PAGES", 1, 0, "has 2 pages, over the limit of 1"),
        ("MARKUP_BYTES", 1_000_000, 1, "over the limit of 1,000,000 bytes"),
        ("PDF_MEMORY_BYTES", 50_000_000, 2, "50,000,000 bytes of memory"),
    ],
)
def test_limits(paragraphs, monkeypatch, limit, most, deflated, message):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(InputError, match=message):
        paragraphs("a.pdf", pdf(line(FULL, 700) * 100_000, "", deflated=deflated))


def test_a_line_that_opens_only_a_few_pages_is_no_header(paragraphs):
    usual, opened = column(FULL, FULL, "them."), line("Returns", 700) + line("It fell.", 660)
    assert paragraphs("a.pdf", pdf(*[usual] * 10, opened, opened)).count("Returns") == 2
