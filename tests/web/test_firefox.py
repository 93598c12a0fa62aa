"""The page in Firefox, through Marionette: Playwright drives only a Firefox of its own making."""

import shutil
import subprocess
from urllib.parse import urlencode

import pytest

driver = pytest.importorskip("marionette_driver")

PATIENCE_SECONDS = 180
KEYS = driver.keys.Keys


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("Firefox is not on PATH")
    (tmp_path / "user.js").write_text('user_pref("marionette.port", 0);\n')  # Any free port.
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = tmp_path / "MarionetteActivePort"
            until(lambda: port.exists() and port.read_text())
            session = driver.marionette.Marionette("127.0.0.1", port=int(port.read_text()))
            session.start_session()
            yield session
            session.delete_session()
        finally:
            process.terminate()


def until(condition):
    driver.Wait(None, timeout=PATIENCE_SECONDS, interval=0.05).until(lambda _: condition())


def test_keys_mouse_touch_and_reload(firefox, url):
    def expect(selector, *texts):
        script = "return Array.from(document.querySelectorAll(arguments[0]), e => e.textContent)"
        until(lambda: firefox.execute_script(script, [selector]) == list(texts))

    def find(selector):
        return firefox.find_element("css selector", selector)

    def keys(*names, holding=None):
        sequence = firefox.actions.sequence("key", "keyboard")
        if holding:
            sequence.key_down(holding)
        sequence.send_keys(names)
        if holding:
            sequence.key_up(holding)
        sequence.perform()

    def tap(selector, kind):
        firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [find(selector)])
        pointer = firefox.actions.sequence("pointer", kind, {"pointerType": kind})
        pointer.click(find(selector)).perform()

    firefox.navigate(f"{url}/#{urlencode({'text': 'The otter saw a'})}")
    expect("svg .word", "The", "otter", "saw", "a")
    tap("#text", "mouse")
    keys(KEYS.END, *" clam", KEYS.TAB, *"VP")
    expect("#matches li", "1VPsaw a clam")
    expect("svg .word", "The", "otter", "saw", "a", "clam")

    tap("h2 [data-word='1']", "touch")
    tap("h2 [data-word='2']", "touch")
    tap("[name=phrase]", "touch")
    expect("svg .selected.required", "PP")

    tap("[data-node='6']", "mouse")
    expect("#tip-words", "a clam")
    keys(KEYS.ENTER, *"vp", KEYS.ENTER)
    expect("svg .selected", "VP")
    keys(KEYS.ARROW_UP, KEYS.DELETE)
    expect("svg .phrase", "ROOT", "PP", "VP")
    keys("z", holding=KEYS.CONTROL)
    expect("svg .phrase", "S", "PP", "VP")
    keys("c")
    firefox.refresh()
    expect(".is-checked svg .phrase", "S", "PP", "VP")
    expect("#matches li", "1VPa clam")
