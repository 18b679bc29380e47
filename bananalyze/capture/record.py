"""Records a visit as an MHTML or HAR snapshot, without its secrets."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from playwright.async_api import Browser, BrowserContext, Page
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive, Conditions, Exchange, Typed, header
from bananalyze.archives.har.writer import write_har
from bananalyze.archives.html import join_url
from bananalyze.archives.language import language_in, language_of, language_tag
from bananalyze.archives.mhtml.parts import Part
from bananalyze.archives.mhtml.writer import join_parts
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.browser.record import RecordingSession, record
from bananalyze.browser.settle import first_line
from bananalyze.capture.explore import Explorer, is_robots_file, missing_links
from bananalyze.capture.links import Link, page_key
from bananalyze.capture.reader import MustStop, Reader, additions
from bananalyze.capture.saved_page import SavedPage, save_page
from bananalyze.capture.visit import Visit, Visited, carry_out
from bananalyze.errors import InputError
from bananalyze.files import write_atomic

Format = Literal["mhtml", "har"]

_WATCH_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Recording:
    """A visit as it happened, secrets included."""

    url: str
    content: Archive | list[Part]
    """The traffic, or the parts of an MHTML file."""
    answer: Any
    text: str
    notes: tuple[str, ...]
    typed: tuple[Typed, ...]
    language: str | None
    steps: Archive
    """The traffic of the visit's own steps, without what was explored after them."""
    outlook: str
    """Says how many links will still miss."""
    form_values: str = ""
    """Those that an MHTML page showed."""
    is_drafted: bool = False
    """Whether selectors gave the answer."""

    def save(self, path: Path, scrubber: Scrubber | None) -> "Recording":
        """Writes the snapshot, and returns this recording as the file has it."""
        content = self.content
        if isinstance(content, Archive):
            content = scrubber.archive(content, self.typed) if scrubber else content
            write_har(path, content)
        else:
            content = scrubber.parts(content, self.typed) if scrubber else content
            write_atomic(path, join_parts(content))
        if scrubber is None:
            return self
        answer, text, values = scrubber.answer([self.answer, self.text, self.form_values])
        url = scrubber.url(self.url)
        return replace(self, url=url, content=content, answer=answer, text=text, form_values=values)


async def record_visit(
    browser: Browser,
    visit: Visit,
    format: Format,
    *,
    hosts: Mapping[str, str] | None = None,
    conditions: Conditions | None = None,
    by_hand: bool = False,
) -> Recording:
    """`browser` comes from `launch_offline`. With `by_hand`, waits until its window is closed."""
    if format == "mhtml":
        # An MHTML file keeps no scripts, so there is nothing that a seed would have to repeat.
        conditions = conditions or Conditions()
    async with record(
        browser, visit.url, hosts=hosts, conditions=conditions, storage=visit.storage
    ) as recording:
        try:
            visited = await carry_out(visit, recording.context)
            page = await save_page(visited.page) if format == "mhtml" else None
            shown = await _shown_language(visited.page)
        except PlaywrightError as error:
            reason = recording.failure(visit.url) or first_line(error)
            raise InputError(f"{visit.url} could not be recorded: {reason}") from None
        if by_hand:
            page = await _until_closed(recording.context, page)
        start = end = recording.count
        links = [link for found in visited.links.values() for link in found]
        if format == "har" and visit.explore is not None:
            links, end = await _go_further(recording, visit, visited, links)
            await _guard_again(visit, visited)
    archive = recording.archive
    steps = replace(archive, exchanges=archive.exchanges[:start])
    if format == "har" and visit.explore is not None:
        further = (item for item in archive.exchanges[start:end] if not is_robots_file(item))
        archive.exchanges = steps.exchanges + additions(steps.exchanges, further)
    url = page.url if page else visit.url
    held = Archive("mhtml", url, [Exchange(url.partition("#")[0])]) if page else archive
    outlook = missing_links(links, _sites(visit, steps.exchanges), held)
    language = language_in(page.parts[0].body) if page else shown
    language = language or language_of(archive, url)
    if url.rstrip("/") == visit.url.rstrip("/"):
        url = visit.url
    notes, typed = tuple(visited.notes), (*visit.typed, *recording.typed)
    made = Recording(
        url, archive, visited.answer, visited.text, notes, typed, language, steps, outlook
    )
    made = replace(made, is_drafted=bool(visited.drafts))
    if page:
        return replace(made, content=page.parts, text=page.text, form_values=page.form_values)
    return made


async def _go_further(
    recording: RecordingSession, visit: Visit, visited: Visited, links: list[Link]
) -> tuple[list[Link], int]:
    """Gives the links of all pages, and the number of exchanges to keep."""
    known, page = recording.exchanges(), visited.page
    try:
        # The visit's own tab is used again, since a login may lie in its session storage.
        page = await recording.context.new_page() if page.is_closed() else page
    except PlaywrightError:
        return links, recording.count  # A person has closed the whole browser.
    reader = Reader(recording, page, visited.traffic, scroll=visit.scroll)
    explorer = Explorer(reader, _sites(visit, known), known, [visited.page.url])
    explorer.note(links)
    try:
        await explorer.reopen(list(visited.addresses.values()), set(visited.links))
        if visit.explore:
            await explorer.explore(visit.explore)
    except (MustStop, PlaywrightError) as error:
        reason = first_line(error) if isinstance(error, PlaywrightError) else error
        explorer.notes.append(f"No further page was opened, since {reason}.")
    visited.notes += explorer.notes
    return list(explorer.links.values()), reader.trusted


async def _guard_again(visit: Visit, visited: Visited) -> None:
    """Any link may lead to the login page, so the first page must tell if the login has ended."""
    if visit.guard and (visit.explore or visit.follow):
        with suppress(PlaywrightError):
            await visited.page.goto(visit.url)
            await visited.traffic.settle(visited.page)
            await visit.guard(visited.page)


def _sites(visit: Visit, exchanges: list[Exchange]) -> list[str]:
    """The visit's address, and where it redirects to for good, as when a site has moved."""
    sites = [visit.url]
    for item in exchanges:
        if item.status in (301, 308) and page_key(item.url) == page_key(sites[-1]):
            sites.append(join_url(item.url, header(item.headers, "location")))
    return sites


async def _shown_language(page: Page) -> str | None:
    """Scripts often set it only once they have chosen a translation."""
    with suppress(PlaywrightError):
        return language_tag(await page.evaluate("document.documentElement?.lang ?? ''"))
    return None


async def _until_closed(context: BrowserContext, saved: SavedPage | None) -> SavedPage | None:
    """A closed page cannot be saved, so for MHTML the newest tab is saved over and over."""
    while context.pages:
        with suppress(PlaywrightError):
            if saved and (page := context.pages[-1]).url.startswith("http"):
                saved = await save_page(page)
        await asyncio.sleep(_WATCH_SECONDS)
    return saved
