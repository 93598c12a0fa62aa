"""Correcting trees, tokens and sentences, and what is then downloaded."""

from .pages import card, eventually, link, node, word

TEXT = "Rain fell. The otter saw a clam."
RAIN = "(ROOT (S (NP (NN Rain)) (VP (VBD fell)) (. .)))"
OTTER = "(ROOT (S (NP (DT The) (NN otter)) (VP (VBD saw) (NP (DT a) (NN clam))) (. .)))"
TREEBANK = (
    "\ufeff# Gathered at sea\r\n"
    "( (S (NP-SBJ-1 (N Rain-rain))\r\n\t(VB began-begin)\r\n"
    "\t(S (NP-SBJ *-1) (VB falling-fall)))\r\n  (ID 1,log))\r\n\r\n"
    "(TOP  (NP (N Gulls-gull) (CODE {COM:unclear})) (ID 2,log))\r\n"
    "(TOP  (NP (N Gulls-gull) (CODE {COM:unclear})) (ID 2,log))\r\n# The end"
)


def test_correcting_by_keys_without_waiting_and_undoing(page, url):
    page.go(link(url, "The otter saw a")).rest()
    page.click("#text")
    page.keys("End", *" clam")
    page.expect("svg .word", "The", "otter", "saw", "a", "clam")
    page.click(word(1, 1))
    page.keys("Shift+ArrowRight", "p")
    page.expect("svg .selected.required", "PP")
    page.keys("Enter", *"vp", "Enter", "ArrowDown", "Enter", *"NNP", "Enter")
    page.keys("ArrowUp", "Enter", "S", "Shift+Enter")
    page.expect("svg .selected", "S")
    page.keys(*["ArrowRight"] * 4, "Delete")
    assert page.trees() == ["(ROOT (DT The) (S (VP (NNP otter) (VBD saw))) (DT a) (NN clam))"]
    page.keys(*["Control+z"] * 5, "Control+Shift+z")
    page.rest().keys("c")
    page.rest().reload().expect(".is-checked svg .phrase", "S", "PP", "NP")


def test_a_treebank_comes_back_as_it_went_in_apart_from_the_edits(page, url, tmp_path):
    page.go(link(url, TEXT)).rest().click(card(1, ".checked"))
    (path := tmp_path / "log.psd").write_bytes(TREEBANK.encode())
    page.open(path)
    page.expect("article h2", "Rain began falling", "Gulls", "Gulls")
    assert page.rest().download("all") == TREEBANK

    page.relabel(3, 1, "NP-VOC")
    page.click(node(1, 7))
    page.keys("r", *"*T*-1", "Enter")
    page.rest().click(word(1, 0))
    page.keys("r", *"Hail", "Enter")
    page.rest().click(node(1, 4))
    page.keys("e", *"ADVP *", "Shift+Enter")
    edited = TREEBANK.replace("*-1", "*T*-1").replace("Rain-", "Hail-")
    edited = "(NP-VOC (N Gulls".join(
        edited.replace("\t(S", "\t(ADVP *) (S").rsplit("(NP (N Gulls", 1)
    )
    assert page.download("all") == edited

    for number in (3, 2):
        page.rest().click(card(number, ".checked"))
    page.expect("#counts", "3 trees, 2 checked")
    page.expect_part("#left-out", "Corrected but not checked: 1 tree")
    assert page.download("checked") == edited[edited.index("\r\n(TOP") : edited.index("# The end")]

    page.retype("Gulls", "Terns")
    page.expect("#counts", "3 trees, 1 checked")
    assert page.rest().reload().download("all") == edited.replace("Gulls", "Terns", 1)


def test_tokens_and_sentences_are_changed_with_the_corrections_kept(page, url):
    page.go(link(url, "Jean-Luc saw a clam. Rain fell.")).rest()
    page.relabel(1, 8, "PP")
    page.rest().click(word(1, 0))
    page.keys("Shift+ArrowRight", "Shift+ArrowRight", "m")
    page.expect(card(1, "svg .word"), "Jean-Luc", "saw", "a", "clam", ".")
    page.click(word(1, 3))
    page.keys("r", *"big crab", "Enter")
    page.expect(card(1, "h2"), "Jean-Luc saw a big crab.")
    page.retype("saw", "met")
    first = "(ROOT (S (NP (NN Jean-Luc)) (VP (VBD met) (PP (DT a) (NN big) (NN crab))) (. .)))"
    assert page.trees() == [first, RAIN]

    page.click(card(2, ".checked"))
    page.rest().click(word(2, 1))
    page.keys("s")
    page.expect("article h2", "Jean-Luc met a big crab.", "Rain", "fell.")
    page.expect("#counts", "3 trees, 0 checked")
    page.click(card(1, ".join"))
    page.rest().retype("fell", "fell hard")
    page.expect("article h2", "Jean-Luc met a big crab. Rain", "fell hard.")
    assert "(PP (DT a) (NN big) (NN crab))" in page.trees()[0]
    assert page.download("all").splitlines() == page.trees()
    for _ in range(3):
        page.click("#undo")
    assert page.trees() == [first, RAIN]
    assert page.download("checked") == f"{RAIN}\n"


def test_a_double_click_checks_one_tree(page, url):
    page.go(link(url, "Rain fell. Snow fell. Hail fell. Sleet fell.")).rest()
    page.double_click(card(1, ".check-and-go"))
    eventually(
        lambda: page.run("return document.activeElement.closest('article')?.ariaLabel"),
        "Sentence 2",
    )
    page.rest().expect(".is-checked h2", "Rain fell.")


def test_corrections_wait_their_turn_and_no_tree_is_checked_unseen(visit):
    page = visit(TEXT)
    release = page.hold("edit")
    page.relabel(2, 2, "PP")
    page.relabel(2, 7, "SQ")
    page.relabel(1, 1, "FRAG")
    page.keys("c")
    release()
    edited = OTTER.replace("(NP", "(PP", 1).replace("(NP", "(SQ")
    assert page.trees() == [RAIN.replace("(S", "(FRAG"), edited]
    page.expect(".is-checked h2", "Rain fell.")

    release = page.hold("edit")
    page.click(word(2, 1))
    page.keys("Shift+ArrowRight", "p", "c")
    release()
    page.expect_part("#notice", "Sentence 2 has a new tree")
    page.rest().expect(".is-checked h2", "Rain fell.")

    release = page.hold("draw")
    page.retype("Rain", "Snow")
    page.expect(card(1, "h2"), "Snow fell.")
    assert page.texts(card(1, "svg")) == []
    release()
    page.expect(card(1, "svg .word"), "Snow", "fell", ".")


def test_a_correction_that_arrives_does_not_disturb_the_next(visit):
    page = visit(TEXT)
    release = page.hold("edit")
    page.relabel(2, 2, "PP")
    page.click(node(1, 1))
    page.keys("Enter", *"FR")
    release()
    page.rest().keys(*"AG", "Enter")
    assert page.trees() == [RAIN.replace("(S", "(FRAG"), OTTER.replace("(NP", "(PP", 1)]


def test_the_buttons_and_a_phrase_over_words_that_are_one(visit):
    page = visit(TEXT)
    page.raw.locator(word(2, 1)).drag_to(page.raw.locator(word(2, 2)))
    page.click("#reparse")
    page.click("[name=phrase]")
    page.expect(card(2, "svg .phrase"), "S", "X", "NP")
    page.click(card(2, ".reset"))
    page.click(card(1, ".readings summary"))
    page.click(".readings button:has-text('− VP fell')")
    assert page.trees() == ["(ROOT (NN Rain) (VBD fell) (. .))", OTTER]

    page.retype(TEXT, "(S (VP to go))")
    page.expect_part("#notice", "The earlier version is kept")
    for label, tree in ("", "(S (VP to go))"), ("NP", "(NP (S (VP to go)))"):
        page.expect("article h2", "to go")
        page.rest().click(word(1, 0))
        page.keys("Shift+ArrowRight", "Enter", *label, "Enter")
        assert page.rest().value("#text") == tree
    page.raw.select_option("#documents", label="Rain fell. (before it was typed over)")
    page.expect(card(1, "svg .phrase"), "ROOT")


def test_a_revised_file_is_a_document_of_its_own(visit, tmp_path):
    page, path = visit(), tmp_path / "weather.mrg"
    path.write_text(f"{RAIN}\n{OTTER}\n")
    page.open(path)
    page.expect("article code", RAIN, OTTER)
    page.click("#treebank > summary")
    page.click("#check-all")
    page.rest().expect("#counts", "2 trees, 2 checked")
    path.write_text(revised := f"{RAIN}\n{OTTER.replace('clam', 'crab')}\n")
    page.open(path)
    page.expect("#counts", "2 trees, 1 checked")
    assert page.download("all") == revised


def test_a_parsers_function_tags_and_traces_are_corrected_and_saved_as_shown(visit, english_url):
    page = visit("She tried to sell it. I saw the man with the telescope.", at=english_url)
    plain = page.trees()
    page.click("#annotations")
    page.expect(card(1, "[data-node='2']"), "NP-SBJ1")
    page.raw.hover(node(1, 2))
    page.expect_part("#tip", "SBJ: subject; 1: an empty element with this number stands for it")
    page.click(node(1, 8))
    page.expect_part("#tip", "unspoken subject")
    page.keys("Delete")
    page.rest().relabel(1, 2, "NP-VOC")
    first, second = page.trees()
    assert first == plain[0].replace("(NP", "(NP-VOC", 1)
    assert "NP-SBJ" in second
    assert page.reload().download("all") == f"{first}\n{second}\n"
    page.click("#annotations")
    assert page.download("all").splitlines() == page.trees() == [first, plain[1]]

    page.click(word(2, 1))
    page.keys("Shift+ArrowRight", "Shift+ArrowRight", "p")
    assert len(page.rest().texts(card(2, "svg .phrase"))) < 10
