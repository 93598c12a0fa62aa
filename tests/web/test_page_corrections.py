"""The page in Chromium: correcting trees, and keeping the work."""

import json
from pathlib import Path

import pytest

from treewright import read_trees

expect = pytest.importorskip("playwright.sync_api").expect

TEXT = "Rain fell. The otter saw a clam."
STORED = Path(__file__).parents[1] / "promises" / "stored" / "page-1.json"


def phrases(page, place):
    return page.locator("article").nth(place).locator("svg .phrase")


def word(page, text):
    return page.locator("article h2").get_by_text(text, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def test_correcting_by_keyboard(visit):
    page = visit("The otter saw a clam")
    page.locator(".line").focus()
    keys(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "p")
    expect(phrases(page, 0)).to_have_text(["S", "PP", "NP"])
    expect(page.locator("svg .selected.required")).to_have_text("PP")
    keys(page, "Enter", "v", "p", "Enter")
    expect(page.locator("svg .selected")).to_have_text("VP")
    keys(page, "ArrowDown", "Enter", "N", "N", "P", "Enter")
    expect(page.locator("svg .selected")).to_have_text("NNPotter")
    keys(page, "ArrowUp", "Enter", "S", "Shift+Enter")
    expect(page.locator("svg .selected")).to_have_text("S")
    keys(page, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "Delete")
    expect(page.locator("article code")).to_have_text(
        "(ROOT (DT The) (S (VP (NNP otter) (VBD saw))) (DT a) (NN clam))"
    )
    keys(page, *["ControlOrMeta+z"] * 5)
    expect(phrases(page, 0)).to_have_text(["S", "NP", "VP", "NP"])
    keys(page, "ControlOrMeta+Shift+z")
    expect(phrases(page, 0)).to_have_text(["S", "PP", "NP"])


def test_correcting_by_mouse(visit):
    page = visit(TEXT)
    word(page, "otter").drag_to(word(page, "saw"))
    page.get_by_label("Parser redoes the rest").uncheck()
    button(page, "Make a phrase").click()
    expect(phrases(page, 1)).to_have_text(["S", "X", "NP"])
    button(page, "Start again").click()
    expect(phrases(page, 1)).to_have_text(["S", "NP", "VP", "NP"])
    page.get_by_text("Other readings").first.click()
    page.locator(".readings button", has_text="− VP fell").click()
    expect(phrases(page, 0)).to_have_text(["ROOT"])

    sentences = page.locator("article h2")
    button(page, "Join with next").click()
    expect(sentences).to_have_text([TEXT])
    word(page, "saw").click()
    button(page, "Start a sentence here").click()
    expect(sentences).to_have_text(["Rain fell. The otter", "saw a clam."])
    button(page, "Undo").click()
    button(page, "Undo").click()
    expect(page.locator("#text")).to_have_value(TEXT)
    expect(phrases(page, 0)).to_have_text(["ROOT"])


def test_correcting_by_touch(visit):
    page = visit("The otter saw a clam", narrow=True)
    word(page, "otter").tap()
    word(page, "saw").tap()
    button(page, "Make a phrase").tap()
    expect(phrases(page, 0)).to_have_text(["S", "PP", "NP"])
    expect(page.locator("svg .selected")).to_have_text("PP")
    phrases(page, 0).last.tap()
    button(page, "Remove").tap()
    expect(phrases(page, 0)).to_have_text(["ROOT", "PP"])
    button(page, "Undo").tap()
    expect(phrases(page, 0)).to_have_text(["S", "PP", "NP"])


def test_pasted_readings_of_one_sentence_are_corrected_apart_and_never_parsed(visit):
    page = visit("(S (A (N a) (N b)) (N c))\n(S (N a) (B (N b) (N c)))")
    word(page, "a").last.click()
    page.get_by_role("combobox", name="Label").fill("C")
    button(page, "Make a phrase").click()
    expect(phrases(page, 1)).to_have_text(["S", "C", "B"])
    expect(phrases(page, 0)).to_have_text(["S", "A"])


def test_a_treebank_is_checked_saved_and_opened_again(visit, tmp_path):
    page = visit()
    (tmp_path / "story.txt").write_text("Hail fell. The otter saw a clam. Rain fell.")
    with page.expect_file_chooser() as chooser:
        button(page, "Open…").click()
    chooser.value.set_files(tmp_path / "story.txt")
    expect(page.locator("svg .word", has_text="Rain")).to_be_visible()
    button(page, "Most doubtful").click()
    expect(page.locator(".picture").nth(0)).to_be_focused()
    keys(page, "ArrowRight", "Enter", "S", "Q", "Enter")
    expect(page.locator("svg .selected")).to_have_text("SQ")
    keys(page, "c")
    expect(page.locator(".picture").nth(2)).to_be_focused()
    page.get_by_label("Checked").nth(2).check()
    page.get_by_text("Your treebank: 2 checked trees").click()
    with page.expect_download() as download:
        button(page, "Download treebank").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert [str(tree) for tree in read_trees(saved)] == [
        "(ROOT (SQ (NP (NN Hail)) (VP (VBD fell)) (. .)))",
        "(ROOT (S (NP (NN Rain)) (VP (VBD fell)) (. .)))",
    ]

    later = visit("Snow fell. Hail fell.")
    later.locator("#treebank input").set_input_files(saved)
    expect(phrases(later, 1)).to_have_text(["SQ", "NP", "VP"])
    later.get_by_text("Your treebank: 2 checked trees").click()
    button(later, "Show").click()
    expect(later.locator("article.is-checked")).to_have_count(2)


def test_work_survives_and_tabs_keep_apart(visit, url):
    first = visit(TEXT)
    second = visit(beside=first)
    expect(second.locator("#text")).to_have_value(TEXT)
    first.get_by_label("Checked").first.check()
    expect(second.get_by_label("Checked").first).to_be_checked()
    second.fill("#text", "Snow fell.")
    expect(second.locator("svg .word").first).to_have_text("Snow")
    second.get_by_label("Checked").check()

    first.reload()
    first.goto(f"{url}/icon.svg")
    first.go_back()
    expect(first.locator("article h2")).to_have_text(["Rain fell.", "The otter saw a clam."])
    expect(first.locator("#checked-count")).to_have_text("2 checked trees")
    first.close()
    third = visit(beside=second)
    expect(third.locator("#text")).to_have_value("Snow fell.")
    third.select_option("#earlier", label=TEXT)
    expect(third.locator("article.is-checked h2")).to_have_text("Rain fell.")


def test_work_that_a_release_stored_opens(visit):
    entries = {key: json.dumps(value) for key, value in json.loads(STORED.read_bytes()).items()}
    script = f"Object.assign(localStorage, {json.dumps(entries)})"
    page = visit(before=lambda page: page.add_init_script(script))
    expect(page.locator("#matches li")).to_have_text(["2PPa clam"])
    expect(page.locator("article.is-checked .required")).to_have_text("PP")
