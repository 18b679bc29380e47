"""Writes an archive as HAR 1.2, which other tools read too."""

import base64
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from bananalyze.archives.archive import Archive, Exchange, Frame, Headers, header
from bananalyze.archives.charset import encode_text
from bananalyze.archives.har.bodies import SMALLEST_BODY_FILE, write_body
from bananalyze.files import dump_json, open_atomic
from bananalyze.types.versions import HAR_FORMAT
from bananalyze.version import VERSION


def is_ours(path: Path) -> bool:
    """Whether `write_har` wrote this file."""
    with path.open("rb") as stream:
        return b'"creator": {"name": "bananalyze"' in stream.read(100)


def write_har(path: Path, archive: Archive, *, bodies_apart: bool = False) -> None:
    """One entry a line, so that a large file is written in little memory and diffs well."""
    conditions = archive.conditions
    own = {
        "format_version": HAR_FORMAT,
        "seed": conditions.seed,
        "started": None if conditions.started is None else _time(conditions.started),
        "timeZone": conditions.time_zone,
        "locale": conditions.locale,
        "noise": archive.noise,
        **({"knownMisses": archive.known_misses} if archive.known_misses else {}),
        **({"storage": archive.storage} if archive.storage else {}),
    }
    creator = {"name": "bananalyze", "version": VERSION}
    opening = dump_json({"version": "1.2", "creator": creator, "_bananalyze": own})
    folder = path.parent if bodies_apart else None
    with open_atomic(path) as stream:
        stream.write(b'{"log": ' + opening.removesuffix(b"}") + b', "entries": [')
        for number, exchange in enumerate(archive.exchanges):
            stream.write(b",\n" if number else b"\n")
            stream.write(dump_json(_entry(exchange, conditions.started or 0, folder)))
        stream.write(b"\n]}}\n")


def _entry(exchange: Exchange, default_time: float, folder: Path | None) -> dict[str, Any]:
    started = default_time if exchange.started is None else exchange.started
    entry = {
        "startedDateTime": _time(started),
        "time": 0,
        "request": _request(exchange),
        "response": _response(exchange, folder),
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
    }
    if exchange.frames:
        entry["_webSocketMessages"] = [_message(frame, started) for frame in exchange.frames]
    if exchange.signed_in is not None:
        entry["_signedIn"] = exchange.signed_in
    return entry


def _request(exchange: Exchange) -> dict[str, Any]:
    body = exchange.request_body
    query = tuple(parse_qsl(urlsplit(exchange.url).query, keep_blank_values=True))
    request = {
        "method": exchange.method,
        "url": exchange.url,
        "queryString": _pairs(query),
        **_message_parts(exchange.request_headers, body),
    }
    if body:
        try:
            posted = {"text": body.decode()}
        except UnicodeDecodeError:
            posted = {"text": _base64(body), "_encoding": "base64"}
        kind = header(exchange.request_headers, "content-type")
        request["postData"] = {"mimeType": kind, **posted}
    return request


def _response(exchange: Exchange, folder: Path | None) -> dict[str, Any]:
    kind = header(exchange.headers, "content-type")
    response = {
        "status": exchange.status,
        "statusText": exchange.reason,
        "redirectURL": header(exchange.headers, "location"),
        **_message_parts(exchange.headers, exchange.body),
        "content": {"mimeType": kind, **_content(exchange, folder)},
    }
    if exchange.failure:
        response["_failureText"] = exchange.failure
    if exchange.left_open or exchange.status == 101:
        response["_leftOpen"] = exchange.left_open
    if exchange.close_code != 1000:
        response["_closeCode"] = exchange.close_code
    return response


def _content(exchange: Exchange, folder: Path | None) -> dict[str, Any]:
    if exchange.body_missing:
        return {"size": -1}
    body = exchange.body
    if folder and len(body) >= SMALLEST_BODY_FILE:
        return {"size": len(body), "_file": write_body(folder, body)}
    try:
        text = body.decode()
        if encode_text(text, exchange.headers) == (body, exchange.headers):
            return {"size": len(body), "text": text}
    except UnicodeDecodeError:
        pass
    return {"size": len(body), "text": _base64(body), "encoding": "base64"}


def _message_parts(headers: Headers, body: bytes) -> dict[str, Any]:
    return {
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": _pairs(headers),
        "headersSize": -1,
        "bodySize": len(body),
    }


def _message(frame: Frame, started: float) -> dict[str, Any]:
    return {
        "type": "send" if frame.from_client else "receive",
        "time": round(started, 3),
        "opcode": 1 if isinstance(frame.data, str) else 2,
        "data": frame.data if isinstance(frame.data, str) else _base64(frame.data),
    }


def _pairs(pairs: Headers) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _time(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
