"""`serve()`: listen on a port until interrupted."""

from __future__ import annotations

import ipaddress
import socket
from collections.abc import Iterable

from treewright.errors import InputError, UsageError, require_extra
from treewright.parsers.parser import Parser, load
from treewright.progress import log


def serve(
    parser: Parser | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    offer: Iterable[Parser] = (),
) -> None:
    """Serve the page and the JSON API. The default parser is "en"; port 0 picks a free one.

    `offer` holds further parsers, which a visitor may choose instead.
    """
    offered = list(offer) if isinstance(offer, Iterable) else [offer]
    if not all(isinstance(each, Parser) for each in offered):
        raise UsageError("offer takes parsers, such as [treewright.load('en-mini')]")
    require_extra("web", "serving")
    import uvicorn

    from treewright.web.app import make_app

    with _listen(host, port) as listener:
        app = make_app(parser or load(), offered)
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            log.warning("other machines can reach this server, and it asks for no password")
        log.info(f"serving at http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl+C stops)")
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"the port must be from 0 to 65535, not {port}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}; choose another port or host"
        ) from error
    # Inherited by each connection. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
