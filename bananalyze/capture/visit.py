"""What is done on a site while it is recorded: a script, further pages and detail pages."""

import inspect
import json
import runpy
import sys
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Frame, Locator, Page
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeout
from pydantic_core import to_jsonable_python

from bananalyze.archives.archive import Typed
from bananalyze.browser.settle import QUIET_SECONDS, Traffic, first_line, shown_text
from bananalyze.capture.links import Link, links_of, page_key
from bananalyze.capture.scroll import scroll_through
from bananalyze.capture.selector_map import Reading, join_pages, matches, read_answer
from bananalyze.errors import InputError

Script = Callable[[Page], Awaitable[Any]]

MAX_PAGES = 50
MAX_FOLLOWED = 1000
_GLANCE_MILLISECONDS = 3000
_LINK = (
    "element => element.closest('a[href]')?.href ?? element.querySelector('a[href]')?.href ?? ''"
)


class ErrorPage(InputError):
    def __init__(self, url: str, status: int) -> None:
        super().__init__(f"{url} answered with status {status}.")
        self.status = status


@dataclass(frozen=True, slots=True)
class Visit:
    url: str
    script: Script | None = None
    wait_for: str | None = None
    next: str | None = None
    follow: str | None = None
    max_pages: int = MAX_PAGES
    timeout: float = 30
    """Seconds for each step."""
    quiet: float = QUIET_SECONDS
    scroll: bool = True
    explore: int | None = 0
    """How many links to follow afterwards. With None, nothing but the steps is recorded."""
    storage: dict[str, Any] | None = None
    """The cookies and local storage to start from, in Playwright's format."""
    typed: tuple[Typed, ...] = ()
    """The secrets that were typed to get `storage`."""
    selectors: Reading | None = None
    """They draft the answer, unless the script returns one."""
    needs_success: bool = False
    """Whether an error status raises `ErrorPage`."""
    guard: Callable[[Page], Awaitable[None]] | None = None
    """Sees each page once it has settled, and raises `InputError` if it must not be recorded."""

    @property
    def has_steps(self) -> bool:
        return bool(self.script or self.next or self.follow)


@dataclass(slots=True)
class Visited:
    page: Page
    traffic: Traffic
    answer: Any = None
    drafts: list[Any] = field(default_factory=list)
    """What the selectors found on each page, if the answer is theirs."""
    text: str = ""
    has_grown: bool = False
    """Whether scrolling has brought more text."""
    notes: list[str] = field(default_factory=list)
    addresses: dict[str, str] = field(default_factory=dict)
    """All that the address bar has shown, by `page_key`."""
    links: dict[str, list[Link]] = field(default_factory=dict)
    """Those of each page that was read to its end, by `page_key`."""

    def watch(self, page: Page) -> None:
        def note(frame: Frame) -> None:
            if frame.parent_frame is None and frame.url.startswith("http"):
                self.addresses.setdefault(page_key(frame.url), frame.url)

        note(page.main_frame)
        page.on("framenavigated", note)


def load_script(path: Path) -> Script:
    if not path.is_file():
        raise InputError(f"{path}: there is no such script file.")
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    try:
        record = runpy.run_path(str(path), run_name="capture_script").get("record")
    except (Exception, SystemExit) as error:
        raise InputError(_describe(error, str(path))) from None
    if not inspect.iscoroutinefunction(record):
        raise InputError(f"{path}: the script must define `async def record(page)`.")
    script: Script = record
    return script


async def carry_out(visit: Visit, context: BrowserContext) -> Visited:
    """Raises `InputError` for a selector or script at fault; Playwright's error for a page."""
    context.set_default_timeout(visit.timeout * 1000)
    traffic = Traffic(context, visit.quiet)
    visited = Visited(page := await context.new_page(), traffic)
    visited.watch(page)
    context.on("page", visited.watch)
    response = await page.goto(visit.url)
    if response and response.status >= 400:
        if visit.needs_success:
            raise ErrorPage(visit.url, response.status)
        visited.notes.append(f"The page answered with status {response.status}.")
    # Where there is a script, it may be what brings the awaited element about.
    has_appeared = await _appears(page, visit, _GLANCE_MILLISECONDS if visit.script else None)
    if visit.script:
        await traffic.settle(page)
        visited.answer = await run_script(visit.script, page)
        has_appeared = has_appeared or await _appears(page, visit, None)
    if not has_appeared:
        if visit.guard:
            await visit.guard(page)
        raise InputError(f'--wait-for: "{visit.wait_for}" did not appear in {visit.timeout:g} s.')
    visited.text = await _read(page, visit, visited)
    await _draft(visit, visited)
    if visit.next or visit.follow:
        await _walk(visit, visited)
    if visit.selectors and visited.drafts:
        visited.answer = join_pages(visited.drafts, visit.selectors)
        if not any(has_value for _, has_value in matches(visit.selectors, visited.answer)):
            raise InputError("--selectors: none of them finds anything on the page.")
    return visited


async def _draft(visit: Visit, visited: Visited) -> None:
    if visit.selectors and visited.answer is None:
        visited.drafts.append(await read_answer(visited.page, visit.selectors))


async def _read(page: Page, visit: Visit, visited: Visited) -> str:
    """Lets the page load all that it will, notes its links, and gives its text."""
    text = await visited.traffic.settle(page)
    if visit.guard:
        await visit.guard(page)
    if visit.scroll:
        if not await scroll_through(page, visited.traffic, visit.max_pages):
            visited.notes.append(f"{page.url} was still growing; --max-pages scrolls further.")
        if await shown_text(page) != text:
            text, visited.has_grown = await visited.traffic.settle(page), True
    visited.links.setdefault(page_key(page.url), []).extend(await links_of(page))
    return text


async def _appears(page: Page, visit: Visit, timeout: float | None) -> bool:
    try:
        if visit.wait_for:
            await page.locator(visit.wait_for).first.wait_for(state="attached", timeout=timeout)
    except PlaywrightTimeout:
        return False
    except PlaywrightError as error:
        raise InputError(f"--wait-for: {first_line(error)}") from None
    return True


async def run_script(script: Script, page: Page) -> Any:
    source = getattr(getattr(script, "__code__", None), "co_filename", "The script")
    try:
        answer = await script(page)
    except (Exception, SystemExit) as error:
        raise InputError(_describe(error, source)) from error
    try:
        return json.loads(json.dumps(to_jsonable_python(answer), allow_nan=False))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: what `record` returned is not JSON: {error}") from None


def _describe(error: BaseException, source: str) -> str:
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == source
    ]
    place = f"{source}, line {lines[-1]}" if lines else source
    reason = str(error).partition("\n")[0]
    return f"{place}: {type(error).__name__}: {reason}"


async def _walk(visit: Visit, visited: Visited) -> None:
    page = visited.page
    followed: set[str] = set()
    seen = {(page.url, visited.text)}
    while True:
        if visit.follow:
            await _follow(await _located(page, visit.follow, "--follow"), followed, visit, visited)
        button = await _usable(await _located(page, visit.next, "--next")) if visit.next else None
        if button is None:
            break
        if len(seen) == visit.max_pages:
            visited.notes.append(f"Stopped after {len(seen)} pages; --max-pages allows more.")
            break
        await button.click()
        visited.text = await _read(page, visit, visited)
        if (page.url, visited.text) in seen:
            break
        seen.add((page.url, visited.text))
        await _draft(visit, visited)
    if visit.next and len(seen) == 1 and visit.max_pages > 1:
        raise InputError(f'--next: "{visit.next}" leads to no further page.')
    if visit.follow and not followed:
        raise InputError(f'--follow: nothing on the page matches "{visit.follow}".')


async def _located(page: Page, selector: str, flag: str) -> list[Locator]:
    try:
        return await page.locator(selector).all()
    except PlaywrightError as error:
        raise InputError(f"{flag}: {first_line(error)}") from None


async def _usable(buttons: list[Locator]) -> Locator | None:
    for button in buttons:
        is_live = "element => !element.closest('.disabled, [aria-disabled=true], :disabled')"
        if await button.is_visible() and await button.evaluate(is_live):
            return button
    return None


async def _follow(
    elements: list[Locator], followed: set[str], visit: Visit, visited: Visited
) -> None:
    for element in elements:
        link = await element.evaluate(_LINK)
        address = link.partition("#")[0]
        opens_page = link.startswith("http") and address != visited.page.url.partition("#")[0]
        name = address if opens_page else await element.evaluate("element => element.outerHTML")
        if name in followed or link.startswith(("mailto:", "tel:")):
            continue
        if len(followed) == MAX_FOLLOWED:
            raise InputError(f"--follow: more matches than the limit of {MAX_FOLLOWED:,}.")
        followed.add(name)
        try:
            if opens_page:
                async with await visited.page.context.new_page() as tab:
                    await tab.goto(link)
                    await _read(tab, visit, visited)
            else:
                await _click_and_return(visited.page, element, visited.traffic)
        except PlaywrightError as error:
            visited.notes.append(f"A detail page was not recorded: {first_line(error)}")


async def _click_and_return(page: Page, element: Locator, traffic: Traffic) -> None:
    url, tabs = page.url, page.context.pages
    await element.click()
    await traffic.settle(page)
    for popup in set(page.context.pages) - set(tabs):
        await popup.close()
    if page.url == url:
        # What opened in place may be a dialog that covers the next element.
        await page.keyboard.press("Escape")
    else:
        with suppress(PlaywrightTimeout):
            await page.go_back()
        await traffic.settle(page)
