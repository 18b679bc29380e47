"""Records every address of a whole site, so that no link in it leads to a miss."""

from collections import deque
from collections.abc import Iterable
from html import escape
from html.parser import HTMLParser
from urllib.parse import quote, urldefrag, urljoin, urlsplit

from bananalyze.archives.archive import Exchange
from bananalyze.sites.extraction.hard.whole_site import SEARCH_INDEX, WholeSite
from bananalyze.sites.extraction.web import Response, SiteRequest


def crawl(whole: WholeSite, start_urls: Iterable[str] = ()) -> list[Exchange]:
    origin = f"https://{whole.site.host}"
    by_scripts = list(whole.site.script_requests())
    paths = [
        "/",
        SEARCH_INDEX,
        *(row["url"] for row in whole.items),
        *(request.target for request in by_scripts if not request.body),
    ]
    waiting = deque((url, "") for url in (*(origin + path for path in paths), *start_urls))
    found: dict[str, Exchange] = {}
    while waiting:
        url, link_text = waiting.popleft()
        if url not in found:
            response = _response(whole, url, origin, link_text)
            found[url] = _exchange(url, response)
            if response.content_type.startswith("text/html"):
                waiting += _Links(url, response.body.decode(whole.site.charset)).found
    # The replay takes a page that follows a POST to depend on it, so these come last.
    posts = (
        _exchange(origin + request.target, whole.site.respond(request), request)
        for request in by_scripts
        if request.body
    )
    return [*found.values(), *posts]


def _response(whole: WholeSite, url: str, origin: str, link_text: str) -> Response:
    title = link_text or urlsplit(url).path.split("/")[1].title()
    if not url.startswith(f"{origin}/"):
        elsewhere = f"<html><h1>{escape(title)}</h1></html>"
        return Response(elsewhere.encode(), "text/html; charset=utf-8")
    return whole.respond(SiteRequest(url.removeprefix(origin))) or whole.notice(title)


def _exchange(url: str, response: Response, post: SiteRequest | None = None) -> Exchange:
    # The replay serves as a page only what was asked for as one.
    accept = ("accept", "text/html" if b"<html" in response.body[:500] else "*/*")
    return Exchange(
        url,
        "POST" if post else "GET",
        response.status,
        (("content-type", response.content_type),),
        response.body,
        (accept, ("content-type", post.content_type)) if post else (accept,),
        post.body if post else b"",
    )


class _Links(HTMLParser):
    """Each address that a page names, with the text of its link."""

    def __init__(self, url: str, html: str) -> None:
        super().__init__()
        self.found: list[tuple[str, str]] = []
        self._url, self._is_in_link = url, False
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if name in ("href", "src", "action"):
                url = urldefrag(urljoin(self._url, value)).url
                if url.startswith("https://"):
                    self.found.append((quote(url, safe="%/:?&=+"), ""))
                    self._is_in_link = tag == "a"

    def handle_data(self, data: str) -> None:
        if self._is_in_link:
            url, text = self.found[-1]
            self.found[-1] = (url, text + data)

    def handle_endtag(self, tag: str) -> None:
        self._is_in_link &= tag != "a"
