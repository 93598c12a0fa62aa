"""What every request passes through: a size limit, a stop when its client leaves, and headers."""

from __future__ import annotations

import secrets

from anyio import create_task_group, move_on_after
from fastapi import HTTPException
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treewright import limits

PAGE_ROUTES = "/api/page"
UPLOAD_BYTES = 25_000_000
"""The limit on the page's own routes, which take files and whole treebanks."""
_DISCARDING_SECONDS = 5

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # Or an upgrade could pair a new page with an old script.
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        # By this an open page learns of a restart, which may have brought another model.
        self._headers = _HEADERS | {"Treewright-Run": secrets.token_hex(8)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        most = UPLOAD_BYTES if f"{PAGE_ROUTES}/" in scope["path"] else limits.REQUEST_BYTES
        received, has_more = 0, True

        async def counting() -> Message:
            # Counted as it arrives, since a chunked request declares no length.
            nonlocal received, has_more
            message = await receive()
            received += len(message.get("body", b""))
            has_more = message.get("more_body", False)
            if received > most:
                raise HTTPException(
                    413,
                    f"the request is over the limit of {most:,} bytes; "
                    "send less text, or use `treewright parse`",
                )
            if not has_more:
                work.start_soon(stop_when_left)
            return message

        async def stop_when_left() -> None:
            await receive()  # After the body, the only message is that the connection has closed.
            work.cancel_scope.cancel()

        async def with_headers(message: Message) -> None:
            nonlocal has_more
            if message["type"] == "http.response.start":
                # A client that is still sending would get a reset connection, and not the reply.
                with move_on_after(_DISCARDING_SECONDS):
                    while has_more:
                        has_more = (await receive()).get("more_body", False)
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        async with create_task_group() as work:
            await self._app(scope, counting, with_headers)
            work.cancel_scope.cancel()
        return None
