"""Random edits, undos, reloads and kills of the server, against a plain model of the document."""

import copy
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from .pages import card, eventually, node, word

MODEL = Path(__file__).parents[2] / "promises" / "stored" / "transition-1"
EDITS = ["relabel", "wrap", "remove", "retype", "merge", "split", "join", "check", "type"]
OTHERS = ["undo", "undo", "undo", "redo", "reload", "kill", "outside"]


@dataclass
class Sentence:
    """A node is a list of its label and its children, or its tag and its word."""

    root: list
    ids: list
    checked: bool = False

    def nodes(self):
        """Each with its parent, numbered as in the page."""

        def below(parent):
            for child in parent[1:]:
                if isinstance(child, list):
                    yield child, parent
                    yield from below(child)

        return dict(enumerate(below(self.root), 1))

    def leaves(self):
        return [pair for pair in self.nodes().values() if isinstance(pair[0][1], str)]


def spelt(node):
    return node if isinstance(node, str) else f"({' '.join(map(spelt, node))})"


def text_of(document):
    lines = (spelt([*each.root, *(["ID", id] for id in each.ids)]) for each in document)
    return "".join(f"{line}\n" for line in lines) + "# The end\n"


def only(node, leaves):
    if isinstance(node[1], str):
        return node if any(node is leaf for leaf, _ in leaves) else None
    children = list(filter(None, (only(child, leaves) for child in node[1:])))
    return [node[0], *children] if children else None


def replace(parent, node, others):
    place = next(place for place, child in enumerate(parent) if child is node)
    parent[place : place + 1] = others


def edit(page, document, action, chance, fresh):
    """Do the same to the page and to the model. False if the chosen sentence does not allow it."""
    place = chance.randrange(len(document))
    sentence, number = document[place], place + 1
    nodes, leaves = sentence.nodes(), sentence.leaves()
    at, (chosen, parent) = chance.choice(list(nodes.items()))
    index = chance.randrange(len(leaves))
    leaf, holder = leaves[index]
    if action == "relabel":
        page.relabel(number, at, fresh.upper())
        chosen[0] = fresh.upper()
    elif action == "wrap":
        page.click(node(number, at))
        page.keys("Enter", *fresh.upper(), "Shift+Enter")
        replace(parent, chosen, [[fresh.upper(), chosen]])
    elif action == "remove" and isinstance(chosen[1], list):
        page.click(node(number, at))
        page.keys("Delete")
        replace(parent, chosen, chosen[1:])
    elif action == "check":
        page.click(card(number, ".checked"))
        sentence.checked = not sentence.checked
    elif action == "retype":
        page.click(word(number, index))
        page.keys("r", *f"{fresh}a {fresh}b", "Enter")
        replace(holder, leaf, [[leaf[0], f"{fresh}a"], [leaf[0], f"{fresh}b"]])
    elif action == "type":
        page.retype(f" {leaf[1]})", f" {fresh})")
        leaf[1] = fresh
    elif action == "merge" and index + 1 < len(leaves):
        page.click(word(number, index))
        page.keys("Shift+ArrowRight", "m")
        leaf[1] += leaves.pop(index + 1)[0][1]
        sentence.root = only(sentence.root, leaves)
    elif action == "split" and index:
        page.click(word(number, index))
        page.keys("s")
        document.insert(number, Sentence(only(sentence.root, leaves[index:]), []))
        sentence.root = only(sentence.root, leaves[:index])
    elif action == "join" and number < len(document):
        page.click(card(number, ".join"))
        following = document.pop(number)
        sentence.root += following.root[1:]
        sentence.ids += following.ids
    else:
        return False
    sentence.checked &= action in ("relabel", "wrap", "remove", "check")
    return True


class Server:
    def __init__(self, path):
        self.path, self.port, self.process = path, "0", None

    def start(self):
        command = [sys.executable, "-m", "treewright", "serve", self.path, "--model", MODEL]
        self.process = subprocess.Popen(
            [*command, "--port", self.port], stderr=subprocess.PIPE, text=True
        )
        notice = next(line for line in self.process.stderr if "serving at" in line)
        address, self.port = re.search(r"http://127\.0\.0\.1:(\d+)/#token=\S+", notice).group(0, 1)
        return address

    def kill(self):
        with self.process:
            self.process.kill()


@pytest.fixture
def server(tmp_path):
    yield (server := Server(tmp_path / "random.psd"))
    server.kill()


@pytest.mark.parametrize("seed", [0])
def test_the_saved_file_is_that_of_a_plain_model(new_page, server, seed):
    def sentence(n):
        subject, object = ["NP-SBJ", ["N", f"s{n}"]], ["NP", ["D", f"d{n}"], ["N", f"o{n}"]]
        return Sentence(["", ["S", subject, ["VP", ["V", f"v{n}"], object]]], [f"log,{n}"])

    chance, document = random.Random(seed), [sentence(n) for n in range(4)]
    server.path.write_text(text_of(document))
    page = new_page().go(server.start()).rest()
    done, undone = [], []
    actions = [*EDITS * 3, *OTHERS * 2]
    for step, action in enumerate(chance.sample(actions, len(actions))):
        before = copy.deepcopy(document)
        if action in ("undo", "redo"):
            page.keys("Control+z" if action == "undo" else "Control+Shift+z")
            source, target = (done, undone) if action == "undo" else (undone, done)
            if source:
                name, document = source.pop()
                target.append((name, before))
        elif action == "reload":
            page.reload()
            done, undone = [], []
        elif action == "outside":
            document.append(sentence(100 + step))
            server.path.write_text(text_of(document))
            for _, earlier in done + undone:
                earlier.append(sentence(100 + step))
            page.expect(
                "#counts", f"{len(document)} trees, {sum(s.checked for s in document)} checked"
            )
        else:
            name = chance.choice(EDITS) if action == "kill" else action
            if edit(page, document, name, chance, f"x{step}"):
                # Typing that follows typing is one step.
                if not (name == "type" and done and done[-1][0] == name and not undone):
                    done.append((name, before))
                undone = []
            if action == "kill":  # In the middle of that edit, or of its saving.
                server.kill()
                assert server.path.read_text() in (text_of(before), text_of(document))
                page.go(server.start())
        page.run("document.activeElement.blur()")
        page.keys("Escape")
        page.rest()
        assert server.path.read_text() == text_of(document), (step, action)
        script = "return Array.from(document.querySelectorAll('.checked'), (box) => box.checked)"
        eventually(lambda: page.run(script), [each.checked for each in document])  # noqa: B023
