"""The models that a server offers, by name, and the one that a request asks for."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Query, Request

from treewright.errors import InputError
from treewright.parsers.engine import Engine
from treewright.web.service import Service


def named_services(engines: Iterable[Engine]) -> dict[str, Service]:
    """Named by their folders, without the paths, which are no visitor's business."""
    services: dict[str, Service] = {}
    for number, engine in enumerate(engines, 1):
        name = " + ".join(map(_name, engine.folders)) or engine.manifest.kind
        name = f"{name} ({number})" if name in services else name
        services[name] = Service(engine, name)
    return services


def _name(folder: Path) -> str:
    folder = folder.resolve()
    if folder.parent.name == "snapshots":  # The hub's cache: models--OWNER--NAME/snapshots/COMMIT
        return folder.parent.parent.name.removeprefix("models--").replace("--", "/")
    return folder.name


async def _chosen(
    request: Request,
    model: Annotated[str | None, Query(description="One of `offered`; the first if none.")] = None,
) -> Service:
    services: dict[str, Service] = request.app.state.services
    if model is None:
        return next(iter(services.values()))
    if model not in services:
        raise InputError(
            f"no model here is called {model!r:.60}; choose from {', '.join(services)}"
        )
    return services[model]


Chosen = Annotated[Service, Depends(_chosen)]
