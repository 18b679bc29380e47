"""Takes secrets out of a snapshot in a way that leaves it replayable.

Each secret gets a placeholder of its own, the same wherever it occurs. A page that is handed a
token therefore sends back the placeholder, and that is what the recorded request now holds.
"""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from bananalyze.archives.archive import Archive, Exchange, Headers, Typed, media_type, without
from bananalyze.archives.mhtml.parts import Part
from bananalyze.archives.scrub.rules import (
    CODE_TYPES,
    MEDIA_TYPES,
    Origin,
    Rules,
    is_blank,
    is_credential_name,
    is_distinctive,
    is_login_cookie,
    looks_random,
)
from bananalyze.archives.scrub.search import JWT, find_in_text
from bananalyze.archives.scrub.typed import TypedSecrets

KEPT_NAMES = "not_secret"
"""The key in an example's metadata that lists the names given to `--keep`."""

_AUTHORIZATION = ("authorization", "proxy-authorization")
# A replay takes a placeholder that the site gave for the id of something, and would then refuse
# the real password. So where the site repeats what was typed, it gets a plain word.
_ECHO = b"redacted"
_COOKIE = re.compile(r"\s*([^=;]*)=\"?([^;\"]*)")


@dataclass(frozen=True, slots=True)
class Secret:
    """What was found and where, but never its value."""

    name: str
    place: str
    is_certain: bool
    """False for what public pages hand to every visitor, such as an image URL's signature."""


class Scrubber:
    """Scrubs one snapshot, and then whatever else must agree with it: its URL and its answer."""

    def __init__(self, rules: Rules | None = None) -> None:
        self._rules = rules or Rules()
        self._found: dict[str, Secret] = {}
        self._placeholders: dict[str, str] = {}
        self._spellings: dict[bytes, bytes] = {}
        self._pattern: re.Pattern[bytes] | None = None
        self._typed = TypedSecrets(self._rules)
        self._place = ""

    @property
    def secrets(self) -> list[Secret]:
        return list(self._found.values())

    def archive(self, archive: Archive, typed: Sequence[Typed] = ()) -> Archive:
        self._typed = TypedSecrets(self._rules, archive.exchanges, typed)
        # A secret may be recognised only after its first use, so the search comes first.
        for exchange in archive.exchanges:
            self._exchange(exchange)
        self._storage(archive.storage)
        self._compile()
        scrubbed = [self._exchange(exchange) for exchange in archive.exchanges]
        return replace(
            archive,
            url=self.url(archive.url),
            exchanges=_with_new_hashes(archive.exchanges, scrubbed),
            noise=tuple((self.url(endpoint), name) for endpoint, name in archive.noise),
            known_misses=tuple(map(self.url, archive.known_misses)),
            storage=self._storage(archive.storage),
        )

    def search(self, archive: Archive) -> list[Secret]:
        self._typed = TypedSecrets(self._rules, archive.exchanges)
        for exchange in archive.exchanges:
            self._exchange(exchange, origin="sent" if archive.kind == "har" else "data")
        self._storage(archive.storage)
        return self.secrets

    def parts(self, parts: list[Part], typed: Sequence[Typed] = ()) -> list[Part]:
        served = [
            Exchange(part.location, headers=(("content-type", part.media_type),), body=part.body)
            for part in parts
        ]
        self._typed = TypedSecrets(self._rules, served, typed)
        for part in parts:
            self._part(part)
        self._compile()
        return [self._part(part) for part in parts]

    def url(self, url: str) -> str:
        return self._string(url, "sent")

    def answer(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self.answer(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.answer(item) for item in value]
        if not isinstance(value, str):
            return value
        return self._string(self._labelled(name, value, "data"), "data")

    def _storage(self, storage: Any) -> Any:
        """Finds each name and value in Playwright's saved storage."""
        self._place = "the starting storage"
        match storage:
            case {"name": str(name), "value": str(value), "domain": _}:
                marked = f"{name}={value}" + "; HttpOnly" * bool(storage.get("httpOnly"))
                new = self._cookie(marked).partition("=")[2].removesuffix("; HttpOnly")
                # A replay must have the cookie on any later day.
                return {**storage, "value": self._string(new, "data"), "expires": -1}
            case {"name": str(name), "value": str(value)}:
                is_login = is_login_cookie(name) and looks_random(value) and value[0] not in '{["'
                if self._rules.is_secret(name, value.strip('"'), "sent") or (
                    is_login and self._rules.is_secret_cookie(name, value)
                ):
                    new = self._placeholder(name, value.strip('"'), is_certain=True)
                    return {"name": name, "value": value.replace(value.strip('"'), new)}
                return {"name": self._string(name, "data"), "value": self._string(value, "sent")}
            case dict():
                return {key: self._storage(item) for key, item in storage.items()}
            case list():
                return list(map(self._storage, storage))
        return storage

    def _part(self, part: Part) -> Part:
        self._place = _place_of(part.location)
        location = self._string(part.location, "data")
        return replace(part, location=location, body=self._body(part.body, part.media_type))

    def _exchange(self, exchange: Exchange, origin: Origin = "sent") -> Exchange:
        self._place = _place_of(exchange.url)
        sent = self._headers(exchange.request_headers, "sent")
        return replace(
            exchange,
            url=self._string(exchange.url, origin),
            request_headers=without(sent, "cookie", *_AUTHORIZATION),
            request_body=self._text(exchange.request_body, "sent"),
            headers=self._headers(exchange.headers, "data"),
            body=self._body(exchange.body, media_type(exchange.headers)),
            reason=self._string(exchange.reason, "data"),
            failure=exchange.failure and self._string(exchange.failure, origin),
            frames=tuple(
                replace(frame, data=self._message(frame.data, frame.from_client))
                for frame in exchange.frames
            ),
        )

    def _headers(self, headers: Headers, origin: Origin) -> Headers:
        return tuple(
            (name, self._header(name, self._labelled(name, value, origin)))
            for name, value in headers
        )

    def _labelled(self, name: str, value: str, origin: Origin) -> str:
        text = self._without_typed(value.encode(errors="surrogatepass"), origin, name)
        return text.decode(errors="surrogatepass")

    def _without_typed(self, text: bytes, origin: Origin, label: str = "") -> bytes:
        pieces: list[bytes] = []
        done = 0
        for hit in self._typed.find(text, origin, label):
            new = self._placeholder(hit.name, hit.value, is_certain=True, spreads=False).encode()
            new = _ECHO if hit.is_echo else new
            pieces += (text[done : hit.start], b'"%b"' % new if hit.needs_quotes else new)
            done = hit.end
        return b"".join((*pieces, text[done:]))

    def _header(self, name: str, value: str) -> str:
        if name == "cookie":
            return ";".join(self._cookie(pair) for pair in value.split(";"))
        if name == "set-cookie":
            return "\n".join(self._cookie(line) for line in value.split("\n"))
        if name in _AUTHORIZATION:
            scheme, _, credential = value.rpartition(" ")
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    password = base64.b64decode(credential).decode().partition(":")[2]
                    self._placeholder("password", password, is_certain=True)
            return f"{scheme} {self._placeholder(name, credential, is_certain=True)}".strip()
        if name == "sec-websocket-protocol":
            # A page cannot set other headers on a WebSocket, so its token travels in this one.
            for offered in map(str.strip, value.split(",")):
                if looks_random(offered) and self._rules.is_secret_cookie(name, offered):
                    last = offered.rpartition(".")[2]
                    token = last if looks_random(last) and "eyJ" not in offered else offered
                    value = value.replace(token, self._placeholder(name, token, is_certain=True))
        is_protocol = name.startswith(("sec-", "access-control-"))
        if not is_protocol and self._rules.is_secret(name, value, "sent"):
            return self._placeholder(name, value, is_certain=True)
        return self._string(value, "sent" if name in ("referer", "location") else "data")

    def _cookie(self, line: str) -> str:
        if not (pair := _COOKIE.match(line)):
            return line
        name, value = pair[1].strip(), pair[2].strip()
        if not self._rules.is_secret_cookie(name, value, http_only="httponly" in line.lower()):
            return line
        # A cookie may hold the name of a product, which has to stay in the pages.
        spreads = is_login_cookie(name) or (looks_random(value) and "/" not in unquote(value)[:8])
        new = self._placeholder(f"cookie {name}", unquote(value), is_certain=True, spreads=spreads)
        return line[: pair.start(2)] + new + line[pair.end(2) :]

    def _body(self, body: bytes, kind: str) -> bytes:
        if MEDIA_TYPES.match(kind):
            return body
        return self._text(body, "code" if CODE_TYPES.search(kind) else "data")

    def _message(self, data: str | bytes, from_client: bool) -> str | bytes:
        origin: Origin = "sent" if from_client else "data"
        return self._string(data, origin) if isinstance(data, str) else self._text(data, origin)

    def _string(self, text: str, origin: Origin) -> str:
        scrubbed = self._text(text.encode(errors="surrogatepass"), origin)
        return scrubbed.decode(errors="surrogatepass")

    def _text(self, text: bytes, origin: Origin) -> bytes:
        text = self._without_typed(text, origin)
        pieces: list[bytes] = []
        done = 0
        for hit in find_in_text(text, origin, self._rules) if text else ():
            # Widgets carry their public keys in scripts and `data-` attributes.
            is_public = origin == "code" or hit.name.startswith("data-")
            is_certain = origin == "sent" or (is_credential_name(hit.name) and not is_public)
            is_certain |= hit.by_shape and hit.name not in ("Google key", "JSON web token")
            new = self._placeholder(hit.name, hit.value, is_certain=is_certain).encode()
            if is_distinctive(hit.value):
                self._spellings.setdefault(text[hit.start : hit.end], new)
            pieces += (text[done : hit.start], b'"%b"' % new if hit.needs_quotes else new)
            done = hit.end
        text = b"".join((*pieces, text[done:]))
        return self._pattern.sub(self._elsewhere, text) if self._pattern else text

    def _elsewhere(self, found: re.Match[bytes]) -> bytes:
        before = found.string[max(found.start() - 6, 0) : found.start()]
        after = found.string[found.end() : found.end() + 1]
        follows_escape = re.search(rb"(?:%[0-9A-Fa-f]{2}|\\u\w{4}|\\[nrt])\Z", before)
        in_word = after.isalnum() or (before[-1:].isalnum() and not follows_escape)
        return found[0] if in_word and len(found[0]) < 16 else self._spellings[found[0]]

    def _placeholder(self, name: str, value: str, *, is_certain: bool, spreads: bool = True) -> str:
        if is_blank(value):
            return value
        # A "+" in a token reads as a space where a URL carries it unescaped.
        key = value.replace(" ", "+")
        if key not in self._found or (is_certain and not self._found[key].is_certain):
            self._found[key] = Secret(name, self._place, is_certain)
        if key not in self._placeholders:
            self._placeholders[key] = _new_placeholder(value, len(self._placeholders) + 1)
        new = self._placeholders[key]
        if spreads and is_distinctive(value):
            for spelling in _spellings_of(value):
                self._spellings.setdefault(spelling.encode(errors="replace"), new.encode())
            # A page may decode what it finds, so this stays base64.
            old64, new64 = (base64.b64encode(one.encode(errors="replace")) for one in (value, new))
            self._spellings.setdefault(old64, new64)
            self._spellings.setdefault(old64.rstrip(b"="), new64.rstrip(b"="))
        return new

    def _compile(self) -> None:
        if self._spellings:
            self._pattern = re.compile(_any_of(self._spellings))


def secrets_left(archive: Archive, metadata: Mapping[str, Any]) -> list[Secret]:
    """Those that are surely secrets, apart from the names that an example's metadata spares."""
    kept = metadata.get(KEPT_NAMES)
    scrubber = Scrubber(Rules(keep=tuple(map(str, kept)) if isinstance(kept, list) else ()))
    return [secret for secret in scrubber.search(archive) if secret.is_certain]


def _new_placeholder(value: str, number: int) -> str:
    name = f"scrubbed-{number}"
    if JWT.fullmatch(value.encode(errors="replace")):
        # Pages read a token's expiry, so its form and its times stay.
        with suppress(ValueError, AttributeError, RecursionError):
            head, payload, _ = value.split(".")
            claims = json.loads(base64.urlsafe_b64decode(payload + "=="))
            for claim in claims.keys() - {"exp", "iat", "nbf"}:
                claims[claim] = [] if isinstance(claims[claim], list) else "scrubbed"
            payload = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
            return f"{head}.{payload}.{name}"
    # Some formats state the length of what follows.
    return name.ljust(len(value), "x") if looks_random(value) else name


def _spellings_of(value: str) -> set[str]:
    """Plain strings and not patterns, so that `_any_of` can seek thousands in one pass."""
    in_json = json.dumps(value)[1:-1]
    in_url = quote(value, safe="", errors="replace")
    return {
        *(value, escape(value), in_json, in_json.replace("/", "\\/")),
        *(in_url, quote(in_url), quote_plus(value, errors="replace")),
        quote(value, safe="!'()*", errors="replace"),
    }


def _any_of(words: Iterable[bytes], depth: int = 3) -> bytes:
    """A pattern that branches on the first bytes, so that thousands of words stay quick."""
    if depth == 0:
        return b"|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return b"|".join(
        b"%b(?:%b)" % (re.escape(first), _any_of([word[1:] for word in group], depth - 1))
        for first, group in groupby(sorted(words), key=lambda word: word[:1])
    )


def _with_new_hashes(before: list[Exchange], after: list[Exchange]) -> list[Exchange]:
    """A browser refuses an edited script if its page still holds the hash of the old one."""
    hashes = {
        _digest(algorithm, old.body): _digest(algorithm, new.body)
        for old, new in zip(before, after, strict=True)
        if old.body != new.body and CODE_TYPES.search(media_type(new.headers))
        for algorithm in ("sha256", "sha384", "sha512")
    }
    exchanges = []
    for old, new in zip(before, after, strict=True):
        body, headers = new.body, new.headers
        if hashes:
            body = re.sub(rb"sha\d{3}-[\w+/]+=*", lambda old: hashes.get(old[0], old[0]), body)
        if body != old.body:
            headers = tuple(
                (name, value)
                for name, value in headers
                if not (name == "content-security-policy" and "'sha" in value)
            )
        exchanges.append(replace(new, body=body, headers=headers))
    return exchanges


def _digest(algorithm: str, body: bytes) -> bytes:
    return algorithm.encode() + b"-" + base64.b64encode(hashlib.new(algorithm, body).digest())


def _place_of(url: str) -> str:
    return re.sub(r"(?<=//)[^/@]*@", "", re.split("[?#;]", url)[0])[:120]
