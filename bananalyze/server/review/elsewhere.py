"""Finds the other page, or the data, of a recording that holds what its first page lacks."""

import html
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from urllib.parse import unquote

from bananalyze.archives.archive import Archive, Exchange, header, media_type
from bananalyze.archives.charset import decode_body
from bananalyze.check.content import SnapshotContent
from bananalyze.check.evidence import Evidence
from bananalyze.server.review.locate import Place, rows_of
from bananalyze.server.review.search import Sought, is_link, may_be_respelled, tokens_of
from bananalyze.server.review.values import Value

MAX_SEARCHED_BYTES = 100 << 20

_TAG = re.compile(r"<[^<>]*>")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[/nrt\"])+")
_FIRST_WORDS = 12
_CONTEXT = 120


@dataclass(frozen=True, eq=False)
class _Response:
    exchange: Exchange
    is_page: bool

    @cached_property
    def source(self) -> str:
        text = decode_body(self.exchange.body, self.exchange.headers)
        return html.unescape(_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text))

    @cached_property
    def text(self) -> str:
        return _TAG.sub(" ", self.source)

    @cached_property
    def words(self) -> str:
        return f" {' '.join(tokens_of(self.text))} "

    def context(self, value: Sought) -> str:
        wanted = _link_ending(value) if is_link(value) else str(value)[:_CONTEXT]
        if (at := self.source.find(wanted)) < 0:
            return ""
        return self.source[max(0, at - _CONTEXT) : at + len(wanted) + _CONTEXT]


class Recording:
    """The pages and data of one archive."""

    def __init__(self, archive: Archive) -> None:
        self._responses: list[_Response] = []
        room = MAX_SEARCHED_BYTES
        for exchange in archive.exchanges:
            kind = media_type(exchange.headers)
            is_text = re.search("html|json|script|text/(?:xml|plain|csv)|application/xml", kind)
            if exchange.status == 200 and is_text and (room := room - len(exchange.body)) >= 0:
                is_document = header(exchange.request_headers, "sec-fetch-dest") in ("", "document")
                is_page = (
                    archive.is_traffic
                    and is_document
                    and (exchange.method, kind) == ("GET", "text/html")
                )
                self._responses.append(_Response(exchange, is_page))
        self._pages = {one.exchange.url: one for one in self._responses if one.is_page}
        self._holders = cache(self._find_holders)

    def has_page(self, url: str) -> bool:
        return url in self._pages

    def places(
        self, values: Sequence[Value], here: dict[str, Place], start: str, language: str | None
    ) -> dict[str, Place]:
        """Where each row lies that the page at `start`, with the places `here`, lacks a part of."""
        places: dict[str, Place] = {}
        for row in rows_of(value for value in values if value.is_sought):
            lacking = [one for one in row if one.key not in here or here[one.key].how == "apart"]
            places |= self._on_own_page(row, lacking, start, language)
            lacking = [value for value in lacking if value.key not in places]
            while response := self._best(row, lacking, here, start):
                # A short value of a later row, such as "In stock", may be here for other rows too.
                is_later_row = bool(row[0].row) and self._count(row, response) > len(row) / 2
                moved = [
                    value
                    for value in (row if is_later_row else lacking)
                    if value.key not in places and response in self._holders(value.value)
                ]
                moved += _respelled(response, [v for v in lacking if v not in moved], language)
                is_alone = not row[0].row or (len(row) > 1 and self._count(row, response) == 1)
                for value in moved:
                    url = response.exchange.url
                    if response.is_page and url != start:
                        places[value.key] = Place("page", [], "", url, is_alone)
                    else:
                        context = response.context(value.value)
                        places[value.key] = Place("data", [], context, url, is_alone)
                lacking = [value for value in lacking if value.key not in places]
        return places

    def _on_own_page(
        self, row: list[Value], lacking: list[Value], start: str, language: str | None
    ) -> dict[str, Place]:
        """A row that has the address of a recorded page most likely has its details there."""
        for url in (one.value for one in row if one.value in self._pages and one.value != start):
            page = self._pages[url]
            held = [value for value in row if page in self._holders(value.value)]
            held += _respelled(page, [value for value in row if value not in held], language)
            if any(value in held and value.value != url for value in lacking):
                return {value.key: Place("page", url=url, is_alone=not value.row) for value in held}
        return {}

    def _best(
        self, row: list[Value], lacking: list[Value], here: dict[str, Place], start: str
    ) -> _Response | None:
        """The response with most of the row, where a rare value counts for more."""

        def merit(response: _Response) -> tuple[float, bool]:
            holders = (self._holders(value.value) for value in row)
            weight = sum(1 + 1 / len(some) for some in holders if response in some)
            return weight, response.is_page and response.exchange.url != start

        candidates = {
            response: None
            for value in lacking
            for response in self._holders(value.value)
            # Another row's value is no better for being somewhere else too.
            if value.key not in here or self._is_whole_row(row, here, response, start)
        }
        return max(candidates, key=merit, default=None)

    def _is_whole_row(
        self, row: list[Value], here: dict[str, Place], response: _Response, start: str
    ) -> bool:
        is_first_page = response.exchange.url == start and all(one.key in here for one in row)
        return not is_first_page and self._count(row, response) == len(row)

    def _count(self, row: list[Value], response: _Response) -> int:
        return sum(response in self._holders(value.value) for value in row)

    def _find_holders(self, value: Sought) -> dict[_Response, None]:
        if is_link(value):
            ending = _link_ending(value)
            link = re.compile(rf"(?:{re.escape(ending)}|{re.escape(unquote(ending))})(?![\w-])")
            return dict.fromkeys(
                one
                for one in self._responses
                if one.exchange.url == value or (len(ending) > 1 and link.search(one.source))
            )
        text = value if isinstance(value, str) else str(value).removesuffix(".0")
        if not (tokens := tokens_of(text)):
            return {}
        words = f" {' '.join(tokens[:_FIRST_WORDS])} "
        return dict.fromkeys(one for one in self._responses if words in one.words)


def _respelled(response: _Response, values: list[Value], language: str | None) -> list[Value]:
    if not (values := [value for value in values if may_be_respelled(value.value)]):
        return []
    evidence = Evidence(SnapshotContent([response.text]), response.exchange.url, language)
    return [value for value in values if evidence.lacks(value.value) is None]


def _link_ending(link: Sought) -> str:
    """The least that a page may write of a link: its last step if that is telling, or its path."""
    path = re.sub(r"^https?://[^/?#]*", "", str(link).strip())
    last = path.rstrip("/").rpartition("/")[2]
    return last if len(last) > 7 and any(map(str.isdecimal, last)) else path
