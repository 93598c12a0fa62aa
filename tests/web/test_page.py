"""The page in Chromium: reading, searching and sharing, and servers that come and go."""

import re
from itertools import pairwise

import pytest

from treewright import Tree, draw

expect = pytest.importorskip("playwright.sync_api").expect

TEXT = "🎉 Rain fell. The otter saw a clam."
WIDE_TREE = f"The otter saw {'a very fine clam ' * 14}today."
TRACED = "(S (NP-SBJ-1 (NN Rain)) (VP (VBD began) (S (NP (-NONE- *-1)) (VP (VB falling)))))"
LONG_TEXT = " ".join(f"Otter{number} saw a clam." for number in range(1, 46))


def node(page, place, label):
    return page.locator("article").nth(place).locator("svg").get_by_text(label, exact=True).first


def press(page, name, place=0):
    page.get_by_role("button", name=name, exact=True).nth(place).click()


def test_typing_pointing_and_searching(visit):
    page = visit()
    expect(page.locator("article h2").first).to_contain_text("The otters")
    page.click("#text")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("🎉 Rain fell.\n\nThe otter saw a clamp")
    page.keyboard.press("Backspace")
    page.keyboard.type(".")
    expect(page.locator("article h2")).to_have_text(["🎉 Rain fell.", "The otter saw a clam."])
    expect(node(page, 1, "clam")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.locator("#pattern")).to_be_focused()
    page.keyboard.type("NP < DT")
    expect(page.locator("#matches li")).to_have_text(["2NPThe otter", "2NPa clam"])
    expect(page.locator("svg .match")).to_have_text(["NP", "NP"])

    node(page, 1, "VP").hover()
    expect(page.locator("#tip")).to_have_text("VP verb phrase saw a clam 42% likely to be right")
    expect(page.locator(".doubtful")).to_have_text(["VP", "VP"])
    node(page, 0, "Rain").hover()
    expect(page.locator("#tip")).to_contain_text("NN noun, singular or mass Rain")
    expect(page.locator("h2 .current")).to_have_text(["Rain"])
    page.mouse.move(0, 0)
    expect(page.locator("#tip")).to_be_hidden()

    page.locator("#matches button").first.press("Enter")
    expect(page.locator("#tip")).to_contain_text("The otter")
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()
    page.get_by_label("Only matching sentences").check()
    expect(page.locator(".number")).to_have_text(["2"])
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert "2,NP,3,5,a clam" in download.value.path().read_text("utf-8")

    page.fill("#pattern", "NP < (")
    expect(page.locator("#pattern-status")).to_contain_text("column")
    expect(page.locator("svg .match")).to_have_count(0)
    press(page, "base noun phrase")
    expect(page.locator("#pattern-status")).to_have_text("3 matches")


def test_copying_and_links(visit, make_parser):
    page = visit(TEXT)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copied(name, notice):
        press(page, name)
        expect(page.locator("#notice")).to_have_text(f"Copied {notice}.")
        return page.evaluate("navigator.clipboard.readText()")

    tree = make_parser().parse(TEXT)[1]
    page.locator(".share summary").nth(1).click()
    with page.expect_download() as download:
        press(page, "Download SVG")
    assert download.value.suggested_filename == "tree-2.svg"
    assert download.value.path().read_text("utf-8") == draw(tree, format="svg")
    assert copied("Copy brackets", "the tree") == str(tree)
    node(page, 1, "VP").click()
    page.keyboard.press("t")
    expect(page.locator("svg .triangle")).to_have_count(1)
    assert copied("Copy LaTeX", "the LaTeX") == draw(tree, format="forest", triangles="VP")
    copied("Copy PNG", "the picture")
    assert page.evaluate("navigator.clipboard.read().then(all => all[0].types)") == ["image/png"]

    page.fill("#pattern", "VP < NP")
    link = copied("Copy link", "the link")
    other = visit()
    other.goto(link)
    expect(other.locator("#matches li")).to_have_text(["2VPsaw a clam"])
    assert "#" not in other.url


def test_function_tags_and_traces_are_a_switch_where_there_are_any(visit):
    page = visit(TRACED)
    page.get_by_label("Function tags and traces").uncheck()
    expect(page.locator("svg .label")).to_have_text(["S", "NP", "NN", "VP", "VBD", "S", "VP", "VB"])
    page.get_by_label("Function tags and traces").check()
    expect(node(page, 0, "*1")).to_be_visible()
    page.fill("#text", TEXT)
    expect(page.get_by_label("Function tags and traces")).to_be_hidden()


def test_a_wide_tree_is_readable_and_a_resting_mouse_leaves_the_keys_alone(visit):
    page = visit("Rain fell.")
    page.fill("#text", WIDE_TREE)
    expect(node(page, 0, "today")).to_be_attached()
    picture = page.locator(".picture")
    expect(node(page, 0, "S")).to_be_in_viewport(ratio=1)
    expect(picture).to_be_in_viewport(ratio=1)
    assert node(page, 0, "S").bounding_box()["height"] >= 12

    node(page, 0, "S").click()
    frame, word = picture.bounding_box(), node(page, 0, "fine").bounding_box()
    page.mouse.move(frame["x"] + frame["width"] / 2, word["y"] + 5)
    labels = page.locator("svg .label").all_text_contents()
    for label in labels[1:16]:
        page.keyboard.press("ArrowRight")
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.locator("#tip-label").text_content() == label
    expect(page.locator("svg .selected")).to_have_attribute("data-node", "16")

    width = page.locator(".picture svg").bounding_box()["width"]
    press(page, "Zoom in")
    assert page.locator(".picture svg").bounding_box()["width"] > width


def test_a_narrow_screen_scrolls_only_the_tree(visit):
    page = visit(f"The otter saw {'a very fine clam ' * 12}{'m' * 80}.", narrow=True)
    picture = page.locator(".picture")
    assert picture.evaluate("box => box.scrollWidth > box.clientWidth")
    node(page, 0, "VP").tap()
    expect(page.locator("#tip")).to_contain_text("verb phrase")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Fit").tap()
    assert picture.evaluate("box => box.scrollWidth == box.clientWidth")


def test_markup_stays_text(visit):
    text = "<img src=x onerror=alert(1)> saw <b>bold</b> &amp; </svg>"
    page = visit(text)
    expect(page.locator("article h2")).to_have_text(text)
    page.fill("#pattern", "S")
    page.locator("#matches button").click()
    expect(page.locator("#tip-words")).to_have_text(text)
    expect(page.locator("main img, article b")).to_have_count(0)


def test_a_long_text_keeps_the_readers_place(visit):
    page = visit(LONG_TEXT)
    expect(page.locator("article")).to_have_count(20)
    page.fill("#pattern", "NP")
    expect(page.locator("#pattern-status")).to_have_text("90 matches")
    for _ in range(14):
        page.keyboard.press("Tab")
    assert page.evaluate("Boolean(document.activeElement.closest('#trees'))")

    page.locator("#matches button", has_text="Otter36").click()
    card = page.locator("article", has_text="Otter36")
    expect(card.locator("svg .selected")).to_be_in_viewport(ratio=1)
    expect(card.locator("svg").get_by_text("Otter36", exact=True)).to_be_in_viewport(ratio=1)
    expect(card.locator("h2")).to_be_in_viewport(ratio=1)
    card.get_by_role("button", name="Zoom in").click()
    card.locator(".share summary").click()
    before = card.locator("svg").bounding_box()

    page.fill(
        "#text", "Snow fell. " + LONG_TEXT.replace("Otter36 saw a clam", "Otter36 saw a crab")
    )
    expect(card.locator("code")).to_contain_text("crab")
    expect(card.locator(".number")).to_have_text("37")
    expect(card.locator("code")).to_be_visible()
    after = card.locator("svg").bounding_box()
    assert (after["y"], after["height"]) == pytest.approx((before["y"], before["height"]), abs=3)


def test_too_long_a_sentence_or_text(visit):
    page = visit(f"Rain fell. The otter saw {'clams and ' * 300}crabs. Snow fell.")
    expect(page.locator(".picture svg")).to_have_count(2)
    press(page, "Sentence 2")
    expect(page.locator(".has-problem")).to_contain_text("605 tokens, and the limit is 500")
    page.locator(".has-problem [data-word='301']").click()
    press(page, "Start a sentence here")
    expect(page.locator(".picture svg")).to_have_count(4)

    page.fill("#text", "m " * 60_000)
    expect(page.locator("#text-status")).to_contain_text("limit of 100,000 bytes")
    page.fill("#pattern", "NP")
    expect(page.locator("#pattern-status")).to_have_text("Waiting for the trees.")
    expect(page.locator("#trees")).to_be_hidden()


def test_a_server_that_stops_and_starts(visit, serving, make_parser):
    def fail_once(page):
        page.route(re.compile("api/model"), lambda route: route.abort(), times=1)

    with serving(make_parser(abilities=())) as at:
        page = visit(TEXT, at=at, before=fail_once)
        node(page, 1, "VP").hover()
        expect(page.locator("#tip-words")).to_have_text("saw a clam")
        expect(page.locator("#tip-confidence")).to_be_hidden()
    port = int(at.rpartition(":")[2])
    page.fill("#text", "Snow fell.")
    expect(page.locator("#text-status")).to_contain_text("still running")
    expect(page.locator("#trees")).to_be_hidden()
    with serving(make_parser(), port=port):
        page.fill("#pattern", "NP")
        expect(page.locator("#matches li")).to_have_text(["1NPSnow"])
        expect(page.locator("svg .word")).to_have_text(["Snow", "fell", "."])
    with serving(make_parser(top="SQ"), make_parser(top="FRAG"), port=port):
        page.fill("#pattern", "SQ")
        expect(page.locator("svg .match")).to_have_text(["SQ"])
        page.select_option("#model", index=1)
        expect(node(page, 0, "FRAG")).to_be_visible()
        expect(page.locator("#pattern-status")).to_have_text("0 matches")


def test_axe_finds_no_barrier(visit):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page = visit(TEXT)
    page.fill("#pattern", "NP")
    for summary in ("#treebank summary", ".readings summary", ".share summary"):
        page.locator(summary).first.click()
    expect(page.locator(".readings button")).to_have_count(1)
    page.locator("#matches button").first.click()
    expect(page.locator("#editor")).to_be_visible()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert axe.run(page).response["violations"] == []
    press(page, "Help and glossary")
    expect(page.locator("#glossary-tags")).to_contain_text("noun, singular or mass")
    assert axe.run(page).response["violations"] == []


def test_words_do_not_overlap_as_a_browser_sets_them(browser):
    words = ["WWWWWW", "mmmm", "東京タワー", "Жизнь", "шшшш", "Œuvre", "internationalization", "a"]
    page = browser.new_page()
    page.set_content(draw(Tree("S", [Tree("N", word=word) for word in words]), format="svg"))
    edges = page.locator(".word").evaluate_all(
        "all => all.map(w => w.getBBox()).map(box => [box.x, box.x + box.width])"
    )
    page.close()
    assert len(edges) == len(words)
    assert all(left[1] < right[0] for left, right in pairwise(edges))
