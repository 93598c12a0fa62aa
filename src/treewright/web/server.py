"""`serve()`: listen on a port until interrupted."""

from __future__ import annotations

import ipaddress
import socket
import sys
from collections.abc import Iterable

from treewright.errors import InputError, UsageError, require_extra
from treewright.files import PathLike
from treewright.parsers.parser import Parser, load
from treewright.progress import log


def serve(
    parser: Parser | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    offer: Iterable[Parser] = (),
    file: PathLike | None = None,
    output: PathLike | None = None,
    encoding: str = "utf-8",
) -> None:
    """Serve the page and the JSON API. The default parser is "en"; port 0 picks a free one.

    `offer` holds further parsers, which a visitor may choose instead. `file` is a treebank to edit,
    in which each change is saved; or a text or treebank whose trees are saved as `output`.
    """
    offered = list(offer) if isinstance(offer, Iterable) else [offer]
    if not all(isinstance(each, Parser) for each in offered):
        raise UsageError("offer takes parsers, such as [treewright.load('en-mini')]")
    if output is not None and file is None:
        raise UsageError("-o names where a file's trees are saved; name the text or treebank too")
    require_extra("web", "serving")
    import uvicorn

    from treewright.web.app import make_app
    from treewright.web.page.served_file import ServedFile

    served = None if file is None else ServedFile(file, output, encoding)
    with _listen(host, port) as listener:
        app = make_app(parser or load(), offered, served)
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            log.warning("other machines can reach this server, and it asks for no password")
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        if served is None:
            log.info(f"serving at {url} (Ctrl+C stops)")
        else:
            # Not a notice, which may be silenced: without this address the file cannot be opened.
            line = f"saving to {served.path}\nserving at {url}#token={served.token} (Ctrl+C stops)"
            print(line, file=sys.stderr, flush=True)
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
