"""A site with the pages that its short examples do without: home, search and the heavy ones."""

from datetime import date
from functools import cached_property
from random import Random

from bananalyze.sites.extraction.hard.heavy import HeavyPage, heavy_pages
from bananalyze.sites.extraction.hard.profile import profile_of, words_in
from bananalyze.sites.extraction.site import Row, Site
from bananalyze.sites.extraction.web import NOT_FOUND, Response, SiteRequest, json_response

SEARCH = "/search"
SEARCH_INDEX = "/search-index.json"
SEARCH_PARAMETERS = ("q", "in", "with", "low", "high", "order", "screen")
"""Only the search page's script reads these, so one recording answers every search."""


class WholeSite:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.profile = profile_of(site.name)
        self.words = words_in(site.language)
        self.listings = site.listings()
        self.items = [row for listing in self.listings for row in listing.rows]

    def random(self, purpose: str) -> Random:
        """Apart from the site's own sequence, so that the short examples do not depend on it."""
        return Random(f"{self.site.name} {self.site.seed} {purpose}")

    @cached_property
    def heavy(self) -> dict[str, HeavyPage]:
        pages = heavy_pages(self.listings, self.profile, self.random("heavy"))
        return {page.path: page for page in pages}

    def respond(self, request: SiteRequest) -> Response | None:
        path = request.target.partition("?")[0]
        if path in ("/", *self.profile.homes):
            return self._page(self.words["home"], "pages.html", "home")
        if path == SEARCH:
            return self._page(self.words["search"], "pages.html", "search")
        if path == SEARCH_INDEX:
            return json_response(self._index())
        if path in self.heavy:
            return self._page(self.heavy[path].title, "heavy.html", "page", self.heavy[path])
        if path in ("/assets/whole.css", "/assets/search.js"):
            return self.site.asset(f"hard/{request.parts[-1]}", whole=self)
        response = self.site.respond(request)
        return None if response is NOT_FOUND else response

    def notice(self, title: str) -> Response:
        """The page behind a link that no example is about, such as "Careers"."""
        return self._page(title, "pages.html", "notice")

    def facts(self, row: Row, names: list[str]) -> list[tuple[str, str]]:
        """The labelled values that the row has, as the site's language writes them."""
        columns = ((self.profile.columns[name], row[name]) for name in names)
        shown = (
            (column.label, column.show(value, self.site.language)) for column, value in columns
        )
        return [(label, text) for label, text in shown if text is not None]

    def options(self, facet: str) -> list[str]:
        return sorted({row[facet] for row in self.items} - {None})

    @property
    def amount_is_date(self) -> bool:
        return any(isinstance(row.get(self.profile.amount or ""), date) for row in self.items)

    def _index(self) -> list[Row]:
        profile = self.profile
        entries = [
            {
                "url": row["url"],
                "title": row[profile.title],
                "section": listing.name,
                "facets": {name: row[name] for name in profile.facets},
                "amount": amount.isoformat() if isinstance(amount, date) else amount,
                "facts": self.facts(row, profile.card),
            }
            for listing in self.listings
            for row in listing.rows
            for amount in [row.get(profile.amount or "")]
        ]
        return self.random("relevance").sample(entries, len(entries))

    def _page(self, title: str, template: str, macro: str, *arguments: object) -> Response:
        module = self.site.templates.get_template(f"hard/{template}").module
        return self.site.render("plain", title, getattr(module, macro)(self, *arguments))
