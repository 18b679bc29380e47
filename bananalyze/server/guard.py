"""What every request must pass, and the headers that every answer carries."""

import asyncio
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bananalyze.proxy.origins import is_loopback
from bananalyze.server.responses import answer_error
from bananalyze.sessions.errors import ApiError
from bananalyze.sessions.limits import MAX_BODY_BYTES

BODY_SECONDS = 30

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?", re.ASCII)
_HEADERS = {
    "Cache-Control": "no-store",
    # Browser drivers evaluate their own code in the page; no script of ours calls eval.
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, *, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                answer = MutableHeaders(scope=message)
                if scope["path"].startswith("/static/") and message["status"] < 400:
                    answer["Cache-Control"] = "max-age=600"
                for name, value in _HEADERS.items():
                    answer.setdefault(name, value)
            await send(message)

        headers = Headers(scope=scope)
        try:
            self._check_host(headers.get("host", "").lower())
            if scope["method"] not in ("GET", "HEAD", "OPTIONS"):
                _check_same_origin(headers)
            unread = [{"type": "http.request", "body": await _read_body(headers, receive)}]
        except ApiError as error:
            await answer_error(Request(scope), error)(scope, receive, send_with_headers)
            return

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send_with_headers)

    def _check_host(self, host: str) -> None:
        if not (parts := _HOST.fullmatch(host)):
            raise ApiError("BAD_REQUEST", "The Host header is missing or malformed.")
        # Another site's name that resolves to 127.0.0.1 would make its pages same-origin with ours.
        if self._loopback_only and not is_loopback(parts[1] or parts[2]):
            raise ApiError("FORBIDDEN", "This server answers to loopback names only. See --host.")


def _check_same_origin(headers: Headers) -> None:
    """A browser says where a request came from. Other clients say nothing, and may pass."""
    source = headers.get("origin") or headers.get("referer")
    own = re.compile(rf"https?://{re.escape(headers['host'])}(/.*)?", re.IGNORECASE)
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if foreign or (source is not None and not own.fullmatch(source)):
        raise ApiError("FORBIDDEN", "A page of another origin may not post here.")


async def _read_body(headers: Headers, receive: Receive) -> bytes:
    too_large = ApiError("BODY_TOO_LARGE", f"A body may hold {MAX_BODY_BYTES >> 10} KB at most.")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        pass
    raise ApiError("BAD_REQUEST", "The body did not arrive in full.")
