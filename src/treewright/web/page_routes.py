"""The routes that only the page uses. They change with it, and so are no part of the API."""

from __future__ import annotations

import itertools
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from anyio import to_thread
from fastapi import APIRouter
from fastapi import Request as HttpRequest
from fastapi.responses import JSONResponse, Response

from treewright.errors import InputError
from treewright.formats.tables.spreadsheet import document_row, write_table
from treewright.runtime.model import Request
from treewright.trees import ROOT, Bracket, Sentence, Tree
from treewright.trees.cleaning import WRAPPERS
from treewright.web import correction, texts
from treewright.web.choice import Chosen
from treewright.web.correction import Draft
from treewright.web.guard import PAGE_ROUTES
from treewright.web.page_schemas import (
    Analysis,
    CorrectRequest,
    DrawRequest,
    MatchRequest,
    ReadRequest,
    excess,
    read_tree,
)
from treewright.web.service import SENTENCE_WORDS, Service, check_encodable, match_records, summary
from treewright.web.views import View

READINGS = 6
_CSV_MATCHES = 100_000
_CSV_COLUMNS = ("sentence", "label", "start", "end", "text", "tree")
_UNFIT_IN_LABEL = re.compile(r"[\s()\x00-\x1f\ud800-\udfff]")

router = APIRouter(prefix=PAGE_ROUTES, include_in_schema=False)


@router.post("/read")
async def read(asked: ReadRequest, service: Chosen) -> Response:
    """Each sentence of the text, with its tree or with the reason why it has none."""
    check_encodable(asked.text)
    engine = service.engine
    form, found = await to_thread.run_sync(texts.read_text, asked.text, asked.form, engine.language)
    fit = [s for s in found if isinstance(s, Sentence) and len(s.words) <= SENTENCE_WORDS]
    trees = await service.trees(fit, Request(confidence="confidence" in engine.model.abilities))
    parsed = dict(zip(map(id, fit), trees, strict=True))
    entries = await to_thread.run_sync(lambda: [_entry(s, parsed.get(id(s))) for s in found])
    return JSONResponse({"form": form, "sentences": entries})


def _entry(found: Sentence | Tree | texts.Unreadable, parsed: Tree | None) -> dict[str, Any]:
    if isinstance(found, texts.Unreadable):
        return {"words": [found.text], "gaps": [], "problem": found.cause}
    if isinstance(found, Tree):
        if cause := excess(found):
            return _words(found.sentence) | {"problem": cause}
        return _words(found.sentence) | {"given": str(found), "analysis": {"tree": str(found)}}
    if parsed is None:
        cause = f"this sentence has {len(found.words):,} tokens, and the limit is {SENTENCE_WORDS}"
        return _words(found) | {"problem": f"{cause}; select a word and split it there"}
    return _words(found) | {"analysis": Analysis.of(Draft(parsed)).model_dump()}


def _words(sentence: Sentence) -> dict[str, Any]:
    pairs = itertools.pairwise(sentence.char_spans)
    # An empty element has no width, and is set apart.
    gaps = [" " * (not first < end == start < last) for (first, end), (start, last) in pairs]
    return {"words": list(sentence.words), "gaps": gaps}


@router.post("/open")
async def open_file(name: str, upload: HttpRequest, service: Chosen) -> dict[str, Any]:
    """The text of the file that is the request's body."""
    content = await upload.body()
    opened = await service.slowly(texts.open_file, content, name, service.engine.language)
    return opened._replace(text=opened.text.encode(errors="replace").decode())._asdict()


@router.post("/draw")
async def draw(asked: DrawRequest, service: Chosen) -> Response:
    view = await _view(asked, service)
    return JSONResponse(await to_thread.run_sync(view.fields))


@router.post("/draw/{format}")
async def export(format: Literal["forest", "png"], asked: DrawRequest, service: Chosen) -> Response:
    picture = await service.slowly((await _view(asked, service)).picture, format)
    return Response(picture, media_type="image/png" if format == "png" else "text/plain")


async def _view(asked: DrawRequest, service: Service) -> View:
    triangles = {Bracket(*each) for each in asked.triangles}
    tree = (await to_thread.run_sync(asked.analysis.draft, service.scheme, asked.gaps)).tree
    (shown,) = await service.shown([tree], annotations=asked.annotations, predicts=asked.predicts)
    return await to_thread.run_sync(View, tree, shown, triangles)


@router.post("/correct")
async def correct(asked: CorrectRequest, service: Chosen) -> Analysis:
    if _UNFIT_IN_LABEL.search(asked.label):
        raise InputError("a label cannot hold spaces or round brackets; type one such as NP")
    if asked.label and asked.label in WRAPPERS:
        raise InputError(f"{asked.label} names the bracket around a whole tree; type another label")

    def corrected() -> Analysis:
        draft = asked.analysis.draft(service.scheme)
        if asked.action == "phrase":
            draft = correction.make_phrase(draft, asked.start, asked.end, asked.label)
        else:
            draft = correction.edit_node(draft, asked.node, asked.action, asked.label)
        return Analysis.of(correction.reparse(service.engine, draft) if asked.reparse else draft)

    return await service.in_turn(corrected)


@router.post("/readings")
async def readings(asked: Analysis, service: Chosen) -> list[dict[str, Any]]:
    """Other trees that keep the corrections, each with the phrases that it gains and loses."""

    def others() -> list[dict[str, Any]]:
        draft = asked.draft(service.scheme)
        return [
            {
                "analysis": Analysis.of(other),
                "gains": _only_in(other.tree, draft.tree),
                "loses": _only_in(draft.tree, other.tree),
            }
            for other in correction.readings(service.engine, draft, READINGS)
            if other.tree != draft.tree
        ]

    return await service.in_turn(others)


def _only_in(tree: Tree, other: Tree) -> list[Bracket]:
    return list((Counter(tree.brackets()) - Counter(other.brackets())).elements())


@router.post("/match")
async def match(asked: MatchRequest, service: Chosen) -> Response:
    """As `/api/search`, in the trees that the page shows; `nodes` has each one's every match."""
    trees, found = await _search(asked, service)

    def reply() -> Response:
        return JSONResponse(summary(found) | {"nodes": list(map(_numbers, trees, found))})

    return await to_thread.run_sync(reply)


def _numbers(tree: Tree, nodes: list[Tree]) -> list[int]:
    wanted = set(map(id, nodes))
    return [number for number, node in enumerate(tree.nodes()) if id(node) in wanted]


@router.post("/match/csv")
async def match_table(asked: MatchRequest, service: Chosen) -> Response:
    _, found = await _search(asked, service)
    if sum(map(len, found)) > _CSV_MATCHES:
        raise InputError(f"there are over {_CSV_MATCHES:,} matches; use `treewright search`")
    return Response(await service.slowly(_table, match_records(found)), media_type="text/csv")


def _table(matches: Iterable[dict[str, Any]]) -> bytes:
    numbered = (each | {"sentence": each["sentence"] + 1} for each in matches)  # As on the page.
    rows = (document_row("page", {}, {c: each[c] for c in _CSV_COLUMNS}) for each in numbered)
    with tempfile.TemporaryDirectory() as folder:
        write_table(rows, _CSV_COLUMNS, path := Path(folder, "matches.csv"))
        return path.read_bytes()


async def _search(asked: MatchRequest, service: Service) -> tuple[list[Tree], list[list[Tree]]]:
    def read(brackets: str | None, gaps: Sequence[str]) -> Tree:
        return read_tree(brackets, service.scheme, gaps) if brackets else Tree(ROOT)

    pattern = await service.pattern(asked.pattern)
    trees = await to_thread.run_sync(lambda: [read(*each) for each in asked.trees])
    trees = await service.shown(trees, annotations=asked.annotations, predicts=asked.predicts)
    return trees, await service.find(pattern, trees)
