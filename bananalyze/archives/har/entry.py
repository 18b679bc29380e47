"""Reads one entry of a HAR, in the dialect of any recorder."""

import binascii
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar
from urllib.parse import urlencode, urlsplit

from bananalyze.archives.archive import Exchange, Frame, Headers, header, media_type, without
from bananalyze.archives.charset import declared_encoding, encode_text, utf8
from bananalyze.archives.har.incomplete import is_cut_short

T = TypeVar("T")

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9a-z-]+")
_TEXT_TYPE = re.compile("^text/|script$|xml$")
_KIND_NAMES = {dict: "an object", list: "a list", str: "text", int: "a number", bool: "a boolean"}
_MAX_SHARED_HEADERS = 1 << 16


class BadEntry(Exception):
    """What is wrong with an entry. The reader adds the file and the place."""


class Bodies(Protocol):
    def attached(self, name: str) -> bytes | None:
        """A body that lies in a file of its own, or None if the file is absent."""

    def decompress(self, body: bytes, content_encoding: str) -> bytes: ...


class EntryReader:
    def __init__(self, bodies: Bodies) -> None:
        self.first_time: datetime | None = None
        self.is_ours = self.by_firefox = False
        self._bodies = bodies
        # Most headers repeat; sharing them keeps a HAR of small entries small in memory.
        self._shared: dict[tuple[str, str], Headers] = {}

    def read(self, entry: object) -> Exchange | None:
        """The exchange, or None for an address that no proxy is asked for, such as `data:`."""
        if not isinstance(entry, dict):
            raise BadEntry("this is not an object")
        request = _object(entry, "request")
        url = _address(request)
        if url is None:
            return None
        response = _object(entry, "response")
        content = _object(response, "content")
        method = (member(request, "method", str) or "GET").strip().upper()
        if not re.fullmatch("[A-Z_-]+", method):
            raise BadEntry(f'"{method[:20]}" is not an HTTP method')
        request_headers, request_body = self._sent(request, entry)
        status = _status(response)
        failure = str(response.get("_failureText") or response.get("_error") or "")
        headers = self._response_headers(response, content, status)
        body, headers = self._body(content, headers)
        messages: list[Any] | None = member(entry, "_webSocketMessages", list)
        if status == 101 and body and not messages:
            messages, body = _attached_messages(body), None
        frames = tuple(map(_frame, messages or ()))
        started = read_time(entry.get("startedDateTime"))
        if started and (self.first_time is None or started < self.first_time):
            self.first_time = started
        if status == 0 and frames:
            status = 101
        elif status == 304 and body:
            status = 200  # Browsers save the cached body under the status of its revalidation.
        elif status == 0 and body and not failure:
            status = 200  # Firefox saves no status for a file from its cache.
        exchange = Exchange(
            url=url,
            method=method,
            status=status,
            reason=(member(response, "statusText", str) or "") * (status == response.get("status")),
            headers=headers,
            body=body or b"",
            request_headers=request_headers,
            request_body=request_body,
            started=started.timestamp() if started else None,
            failure=None if status else failure or "no response",
            body_missing=not body and _had_body(method, status, headers, content, body),
            left_open=bool(response.get("_leftOpen", status == 101)),
            frames=frames,
            close_code=member(response, "_closeCode", int) or 1000,
            signed_in=member(entry, "_signedIn", bool),
        )
        if not self.is_ours and is_cut_short(
            exchange, content.get("size"), failure, by_firefox=self.by_firefox
        ):
            return replace(exchange, body=b"", body_missing=True)
        return exchange

    def _headers(self, message: dict[str, Any]) -> Headers:
        found: list[tuple[str, str]] = []
        if len(self._shared) > _MAX_SHARED_HEADERS:
            self._shared.clear()
        for item in _objects(message, "headers"):
            raw = str(item.get("name") or ""), _text(item.get("value"))
            if (pairs := self._shared.get(raw)) is None:
                name = raw[0].strip().lower()
                # Some recorders join repeated headers with line ends. Pseudo-headers fail the test.
                lines = raw[1].split("\n") if _HEADER_NAME.fullmatch(name) else ()
                pairs = self._shared[raw] = tuple((name, line.strip()) for line in lines)
            found += pairs
        return tuple(found)

    def _response_headers(
        self, response: dict[str, Any], content: dict[str, Any], status: int
    ) -> Headers:
        headers = self._headers(response)
        kind = member(content, "mimeType", str) or ""
        if "/" in kind and not header(headers, "content-type"):
            headers += (("content-type", kind),)
        target = member(response, "redirectURL", str)
        if target and 300 <= status < 400 and not header(headers, "location"):
            headers += (("location", target),)
        return headers

    def _body(self, content: dict[str, Any], headers: Headers) -> tuple[bytes | None, Headers]:
        coding = header(headers, "content-encoding")
        headers = without(headers, "content-encoding")
        body = self._binary(content)
        if body is not None:
            body = self._bodies.decompress(body, coding) if coding else body
            is_text = _TEXT_TYPE.search(media_type(headers)) and not body.isascii()
            if is_text and not content.get("text") and not self.is_ours:
                # Playwright's attached files hold text as UTF-8, whatever charset was declared.
                with suppress(UnicodeDecodeError):
                    restored, headers = self._encoded(body.decode(), headers)
                    # Entries that share a file keep sharing its bytes in memory.
                    body = body if restored == body else restored
            return body, headers
        text = member(content, "text", str)
        return (None, headers) if text is None else self._encoded(text, headers)

    def _encoded(self, text: str, headers: Headers) -> tuple[bytes, Headers]:
        body, headers = encode_text(text, headers)
        kind = media_type(headers)
        is_unlabelled = kind.endswith("script") and not declared_encoding(body, headers)
        if is_unlabelled and not self.is_ours and not body.isascii():
            # A browser would read the script in its page's charset, which may not be UTF-8.
            label = ("content-type", f"{kind}; charset=utf-8")
            headers = (*without(headers, "content-type"), label)
        return body, headers

    def _binary(self, holder: dict[str, Any]) -> bytes | None:
        text = member(holder, "text", str)
        if not text and (name := member(holder, "_file", str) or member(holder, "_sha1", str)):
            return self._bodies.attached(name)
        if text and str(holder.get("encoding") or holder.get("_encoding")).lower() == "base64":
            return _base64(text)
        return None

    def _sent(self, request: dict[str, Any], entry: dict[str, Any]) -> tuple[Headers, bytes]:
        headers = self._headers(request)
        if entry.get("_resourceType") == "document" and not header(headers, "accept"):
            headers += (("accept", "text/html"),)
        posted = _object(request, "postData")
        if (kind := member(posted, "mimeType", str)) and not header(headers, "content-type"):
            headers += (("content-type", kind),)
        body = self._binary(posted) or utf8(member(posted, "text", str) or "")
        params = [(_text(p.get("name")), _text(p.get("value"))) for p in _objects(posted, "params")]
        if params and not body:
            body = urlencode(params, errors="replace").encode()
            form = ("content-type", "application/x-www-form-urlencoded")
            headers = (*without(headers, "content-type"), form)
        size = request.get("bodySize")
        has_body = (isinstance(size, int) and size > 0) or (
            size != 0 and posted and "text" not in posted
        )
        if has_body and not body and not header(headers, "content-length"):
            # The length marks a body that was sent and not kept.
            headers += (("content-length", str(size if isinstance(size, int) else "unknown")),)
        return headers, body


def member(holder: dict[str, Any], key: str, kind: Callable[..., T]) -> T | None:
    value = holder.get(key)
    if value is not None and type(value) is not kind:
        raise BadEntry(f'"{key}" is not {_KIND_NAMES[kind]}')  # type: ignore[index]
    return value


def read_time(value: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    # Tools that keep no times write the year 1, or 1970.
    return moment.replace(tzinfo=moment.tzinfo or UTC) if 1990 < moment.year < 3000 else None


def _object(holder: dict[str, Any], key: str) -> dict[str, Any]:
    return member(holder, key, dict) or {}


def _objects(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items: list[Any] = member(holder, key, list) or []
    if not all(isinstance(item, dict) for item in items):
        raise BadEntry(f'"{key}" is not a list of names and values')
    return items


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _address(request: dict[str, Any]) -> str | None:
    url = (member(request, "url", str) or "").strip()
    if not url:
        raise BadEntry('"request" has no "url"')
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https", "ws", "wss") and parts.hostname:
            return url
    except ValueError:
        return None
    if not parts.scheme:
        raise BadEntry(f'the URL "{url[:80]}" is not absolute')
    return None


def _status(response: dict[str, Any]) -> int:
    text = str(response.get("status") or 0)
    if not re.fullmatch(r"-?[0-9]{1,3}(\.0)?", text):
        raise BadEntry(f'"status" is "{text[:20]}", not an HTTP status')
    status = int(float(text))
    return status if status > 100 else 0


def _had_body(
    method: str, status: int, headers: Headers, content: dict[str, Any], body: bytes | None
) -> bool:
    if method in ("HEAD", "OPTIONS") or not 200 <= status < 300 or status in (204, 205):
        return False
    size, length = content.get("size"), header(headers, "content-length")
    if isinstance(size, int | float) and size > 0:
        return True
    if body is not None or length == "0":
        return False
    return bool(length) or (size != 0 and bool(media_type(headers)))


def _base64(text: str) -> bytes:
    try:
        if "-" in text or "_" in text:
            text = text.replace("-", "+").replace("_", "/")
        return binascii.a2b_base64(text if text.endswith("=") else text + "==")
    except ValueError:
        raise BadEntry("a body is not valid base64") from None


def _attached_messages(lines: bytes) -> list[Any]:
    """Playwright's zip keeps a WebSocket's messages as a file of JSON lines."""
    try:
        return [json.loads(line) for line in lines.splitlines() if line.strip()]
    except (ValueError, RecursionError):
        return []


def _frame(message: object) -> Frame:
    if not isinstance(message, dict):
        raise BadEntry('"_webSocketMessages" is not a list of messages')
    data = member(message, "data", str) or ""
    binary = message.get("opcode") == 2
    return Frame(message.get("type") == "send", _base64(data) if binary else utf8(data).decode())
