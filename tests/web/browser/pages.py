"""One way to use the page in either browser, with real keys and clicks. Waits are for states."""

import time
from urllib.parse import urlencode

PATIENCE_SECONDS = 180

_TEXTS = "return Array.from(document.querySelectorAll(given), (each) => each.textContent)"
_AT_REST = """
    const saved = document.getElementById("saved");
    return saved?.dataset.state === given && !document.querySelector("[aria-busy], .stale")
"""


def eventually(look, wanted):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := look()) != wanted and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == wanted, f"found {found!r}, and not {wanted!r}"


def card(number, part=""):
    return f"article:nth-child({number}) {part}"


def word(number, place):
    return card(number, f"h2 [data-word='{place}']")


def node(number, place):
    return card(number, f"[data-node='{place}'] .label")


def link(url, text, **fields):
    return f"{url}/#{urlencode({'text': text, **fields})}"


class Page:
    def texts(self, selector):
        return self.run(_TEXTS, selector)

    def expect(self, selector, *texts):
        eventually(lambda: self.texts(selector), list(texts))

    def expect_part(self, selector, text):
        eventually(lambda: text if text in (all := " ".join(self.texts(selector))) else all, text)

    def value(self, selector):
        return self.run("return document.querySelector(given).value", selector)

    def rest(self, state="saved"):
        """Wait until all that was asked for is done, drawn and saved."""
        try:
            eventually(lambda: self.run(_AT_REST, state), True)
        except AssertionError:
            raise AssertionError(self.texts("#saved, #unsaved, #notice, #text-status")) from None
        return self

    def trees(self):
        return self.rest().texts("article code")

    def relabel(self, number, place, label):
        self.click(node(number, place))
        self.keys("Enter", *label, "Enter")

    def retype(self, old, new):
        """In the text box."""
        script = """
            const box = document.getElementById("text");
            const start = box.value.indexOf(given);
            box.focus();
            box.setSelectionRange(start, start + given.length);
            return start
        """
        assert self.run(script, old) >= 0
        self.keys(*new or ["Delete"])

    def download(self, which):
        if not self.run("return document.getElementById('treebank').open"):
            self.click("#treebank > summary")
        return self.downloaded(lambda: self.click(f"#save-{which}"))


class ChromiumPage(Page):
    def __init__(self, raw):
        self.raw = raw
        raw.set_default_timeout(1000 * PATIENCE_SECONDS)

    def run(self, script, given=None):
        return self.raw.evaluate(f"async (given) => {{ {script} }}", given)

    def go(self, address):
        self.raw.goto(address)
        return self

    def reload(self):
        self.raw.reload()
        return self.rest()

    def click(self, selector):
        self.raw.locator(selector).first.click()

    def double_click(self, selector):
        self.raw.locator(selector).first.dblclick()

    def tap(self, selector):
        self.raw.locator(selector).first.tap()

    def keys(self, *names):
        for name in names:
            self.raw.keyboard.press(name.replace("Control+", "ControlOrMeta+"))

    def open(self, path):
        self.raw.locator("input[type=file]").set_input_files(path)

    def downloaded(self, action):
        with self.raw.expect_download() as download:
            action()
        return download.value.path().read_bytes().decode()

    def hold(self, route):
        """Keep back the next request to this route, until the function that is given is called."""
        held = []
        self.raw.route(f"**/api/page/{route}?*", lambda each: held.append(each), times=1)

        def release():
            eventually(lambda: self.run("return 0") or len(held), 1)
            held[0].continue_()

        return release


class FirefoxPage(Page):
    """Through Marionette, since Playwright drives only a Firefox of its own making."""

    def __init__(self, session, downloads):
        from marionette_driver.keys import Keys

        self.session, self._downloads, self._keys = session, downloads, Keys

    def run(self, script, given=None):
        return self.session.execute_script(f"const [given] = arguments; {script}", [given])

    def go(self, address):
        self.session.navigate(address)
        return self

    def reload(self):
        self.session.refresh()
        return self.rest()

    def _point(self, selector, kind, clicks=1):
        eventually(lambda: bool(self.texts(selector)), True)
        # Firefox scrolls to what was typed only in its next frame, which would move the target.
        self.session.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
        found = self.session.find_element("css selector", selector)
        self.run("given.scrollIntoView({block: 'center', inline: 'center'})", found)
        pointer = self.session.actions.sequence("pointer", kind, {"pointerType": kind})
        pointer.click(found)
        if clicks == 2:
            pointer.click()
        pointer.perform()

    def click(self, selector):
        self._point(selector, "mouse")

    def double_click(self, selector):
        self._point(selector, "mouse", 2)

    def tap(self, selector):
        self._point(selector, "touch")

    def keys(self, *names):
        sequence = self.session.actions.sequence("key", "keyboard")
        for name in names:
            chord = [name] if len(name) == 1 else name.replace("Arrow", "Arrow_").split("+")
            codes = [key if len(key) == 1 else getattr(self._keys, key.upper()) for key in chord]
            for code in codes:
                sequence.key_down(code)
            for code in reversed(codes):
                sequence.key_up(code)
        sequence.perform()

    def open(self, path):
        chooser = self.session.find_element("css selector", "input[type=file]")
        self.run("given.hidden = false", chooser)
        chooser.send_keys(str(path))

    def downloaded(self, action):
        def finished():
            paths = list(self._downloads.iterdir())
            return len(paths) == 1 and paths[0].suffix != ".part" and paths[0].stat().st_size > 0

        action()
        eventually(finished, True)
        (path,) = self._downloads.iterdir()
        content = path.read_bytes().decode()
        path.unlink()
        return content
