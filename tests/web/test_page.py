"""The page, in a real browser."""

import shutil
from itertools import pairwise

import pytest

from treewright import Tree, draw

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

WIDE = {"viewport": {"width": 1280, "height": 800}}
NARROW = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
TEXT = "🎉 Rain fell. The otter saw a clam."
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, url):
    """Open the page and type a text. No script may fail, and no other site may be asked."""
    pages, faults = [], []

    def visit(text, screen=WIDE, at=url):
        page = browser.new_page(**screen)
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        page.on("request", lambda r: at in r.url or faults.append(r.url))
        page.goto(at)
        expect(page.locator("h2").first).to_contain_text("The otters")
        page.fill("#text", text)
        expect(page.locator("h2").first).not_to_contain_text("The otters")
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def node(page, sentence, label):
    found = page.locator("article").nth(sentence).locator("[data-node]")
    return found.filter(has=page.get_by_text(label, exact=True)).first


def test_typing_pointing_searching_and_downloading(visit, make_parser):
    page = visit(TEXT)
    expect(page.locator("h2")).to_have_text(["🎉 Rain fell.", "The otter saw a clam."])

    node(page, 1, "VP").hover()
    expect(page.locator("#tip")).to_have_text("VP verb phrase saw a clam 42% likely to be right")
    expect(page.locator(".doubtful")).to_have_text(["VP", "VP"])
    node(page, 0, "Rain").hover()
    expect(page.locator("#tip")).to_contain_text("NN noun, singular or mass Rain")
    expect(page.locator("h2 .current")).to_have_text(["Rain"])
    page.mouse.move(0, 0)
    expect(page.locator("#tip")).to_be_hidden()

    page.locator(".picture").nth(1).press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tip")).to_contain_text("NP noun phrase The otter")

    page.fill("#pattern", "NP < DT")
    expect(page.locator("#matches li")).to_have_text(["NPThe otter", "NPa clam"])
    expect(page.locator("svg .match")).to_have_text(["NP", "NP"])
    page.fill("#pattern", "NP < (")
    expect(page.locator("#pattern-status")).to_contain_text("column")
    expect(page.locator("svg .match")).to_have_count(0)
    page.get_by_role("button", name="base noun phrase").click()
    expect(page.locator("#pattern-status")).to_have_text("3 matches")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download SVG").nth(1).click()
    assert download.value.suggested_filename == "tree-2.svg"
    expected = draw(make_parser().parse(TEXT)[1], format="svg")
    assert download.value.path().read_text("utf-8") == expected


def test_real_key_presses(visit):
    page = visit(TEXT)
    page.click("#text")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("The otter saw a clamp")
    page.keyboard.press("Backspace")
    page.keyboard.type(".\n\nSnow fell.")
    expect(page.locator("#text")).to_have_value("The otter saw a clam.\n\nSnow fell.", timeout=5000)
    expect(page.locator("h2")).to_have_text(["The otter saw a clam.", "Snow fell."])

    page.keyboard.press("Tab")
    expect(page.locator("#pattern")).to_be_focused()
    page.keyboard.type("NP < DT")
    expect(page.locator("#matches li")).to_have_text(["NPThe otter", "NPa clam"])

    page.locator("#matches button").first.press("Enter")
    expect(page.locator("#tip")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()


def test_a_narrow_screen_scrolls_only_the_tree(visit):
    page = visit(f"The otter saw {'a very fine clam ' * 12}{'m' * 80}.", NARROW)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    picture = page.locator(".picture")
    assert picture.evaluate("box => box.scrollWidth > box.clientWidth")
    node(page, 0, "VP").tap()
    expect(page.locator("#tip")).to_contain_text("verb phrase")
    tip = page.locator("#tip").bounding_box()
    assert 0 <= tip["x"] <= 360 - tip["width"]
    page.get_by_role("button", name="Fit to width").tap()
    assert picture.evaluate("box => box.scrollWidth == box.clientWidth")


def test_markup_stays_text(visit):
    text = "<img src=x onerror=alert(1)> saw <b>bold</b> &amp; </svg>"
    page = visit(text)
    expect(page.locator("h2")).to_have_text(text)
    page.fill("#pattern", "S")
    page.locator("#matches button").click()
    expect(page.locator("#tip-words")).to_have_text(text)
    expect(page.locator("main img, #tip img, article b")).to_have_count(0)


def test_a_model_without_confidence(visit, serving, make_parser):
    with serving(make_parser(abilities=())) as at:
        page = visit(TEXT, at=at)
        node(page, 1, "VP").hover()
        expect(page.locator("#tip-words")).to_have_text("saw a clam")
        expect(page.locator("#tip-confidence")).to_be_hidden()
    page.fill("#text", "Snow fell.")
    expect(page.locator("#text-status")).to_contain_text("still running")


def test_long_texts(visit):
    page = visit("Rain fell. " * 24 + "No verb. ")
    expect(page.locator("article")).to_have_count(20)
    page.fill("#pattern", "verb")
    page.locator("#matches button").click()
    expect(page.locator("article")).to_have_count(25)
    node(page, 24, "ROOT").hover()
    expect(page.locator("#tip")).to_contain_text("ROOT the whole input No verb.")
    page.fill("#text", "m" * 100_000)
    expect(page.locator("#text-status")).to_contain_text("limit of 100,000 bytes")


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
