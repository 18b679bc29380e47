"""Checks that an example is intact, clean, repeatable and possible to pass."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import zip_longest

from playwright.async_api import Browser, async_playwright
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive, header, media_type
from bananalyze.browser.contexts import launch_offline
from bananalyze.browser.settle import Traffic, first_line, shown_text
from bananalyze.check import findings
from bananalyze.check.content import SnapshotContent
from bananalyze.check.findings import CheckReport, Finding
from bananalyze.check.notes import label_notes
from bananalyze.check.snapshot_files import SnapshotFiles
from bananalyze.check.start_page import SECONDS_TO_LOAD, expression_faults, replaying
from bananalyze.errors import HarnessError, InputError
from bananalyze.grading.page_state import expressions_of
from bananalyze.types.example import Example

# A short wait is enough for most pages. A problem counts only if a long wait shows it too.
_QUIET_SECONDS = (0.25, 2.0)
_MOST_PAGES = 50
_SECONDS_PER_EXAMPLE = 600


async def check_examples(
    examples: Iterable[Example],
    *,
    at_once: int = 2,
    on_report: Callable[[], None] = lambda: None,
) -> list[CheckReport]:
    """A report for each example, in order."""
    examples = list(examples)
    turn, files = asyncio.Semaphore(at_once), SnapshotFiles(examples)
    async with async_playwright() as playwright, await launch_offline(playwright) as browser:

        async def check(example: Example) -> CheckReport:
            async with turn:
                report = await check_example(example, browser, files)
            on_report()
            return report

        # Those that share a snapshot come together, while it is still in memory.
        order = sorted(enumerate(examples), key=lambda item: item[1].resource_path or "")
        tasks = {place: asyncio.create_task(check(example)) for place, example in order}
        return await asyncio.gather(*(tasks[place] for place in sorted(tasks)))


async def check_example(
    example: Example, browser: Browser, files: SnapshotFiles | None = None
) -> CheckReport:
    """`browser` comes from `launch_offline`."""
    report = CheckReport(example.id, skipped=example.skip_reason)
    if report.skipped:
        return report
    report.problems += findings.schema_problems(example)
    if not example.has_snapshot:
        report.skipped = "It has no snapshot."
        return report
    files = files or SnapshotFiles()
    try:
        archive = files.load(example, report.problems)
    except (InputError, HarnessError) as error:
        report.problems.append(Finding("snapshot", str(error)))
        return report
    try:
        async with asyncio.timeout(_SECONDS_PER_EXAMPLE):
            problems, shown = await _replay_problems(example, archive, browser, files)
            report.problems += problems
            report.notes += label_notes(example, shown)
            expressions = [*expressions_of(example).values()]
            faults = await expression_faults(expressions, example, archive, browser)
            report.problems += [Finding("page_state", fault) for fault in faults.values()]
    except TimeoutError:
        report.problems.append(Finding("snapshot", "The replayed page does not respond."))
    except PlaywrightError as error:
        if not browser.is_connected():
            raise HarnessError(f'The browser crashed while checking "{example.id}".') from None
        report.problems.append(Finding("snapshot", f"The page does not open: {first_line(error)}"))
    return report


def first_difference(one: str, other: str) -> str:
    pairs = zip_longest(one.splitlines(), other.splitlines(), fillvalue="")
    lines = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    return " and ".join(f'"{line[:120]}"' for line in lines)


async def _replay_problems(
    example: Example, archive: Archive, browser: Browser, files: SnapshotFiles
) -> tuple[list[Finding], str]:
    """With the text that the first page shows."""
    is_still = archive.kind == "mhtml"
    for quiet in (0.0, _QUIET_SECONDS[0]) if is_still else _QUIET_SECONDS:
        content = SnapshotContent()
        first = await _read(example, archive, browser, [example.url], quiet, content)
        second = await _read(example, archive, browser, [example.url], quiet, None)
        problems = findings.value_problems(example, content)
        if (
            problems
            and archive.kind == "har"
            and (traffic := files.shared_traffic(example, archive))
        ):
            problems = findings.value_problems(example, content, traffic)
        if problems and archive.kind == "har":
            content.add_traffic(archive)
            problems = findings.value_problems(example, content)
            if problems and quiet == _QUIET_SECONDS[-1]:
                pages = _other_pages(archive, example.url)
                await _read(example, archive, browser, pages, _QUIET_SECONDS[0], content)
                problems = findings.value_problems(example, content)
        if first != second:
            message = f"Two replays show different text: {first_difference(first, second)}."
            problems.insert(0, Finding("replay", message))
        if not problems or (is_still and first == second):
            break
    return problems, first


async def _read(
    example: Example,
    archive: Archive,
    browser: Browser,
    urls: list[str],
    quiet: float,
    content: SnapshotContent | None,
) -> str:
    """Opens each page in a fresh replay, and returns the text of the last."""
    text = ""
    async with replaying(example, archive, browser) as (context, _):
        traffic, page = Traffic(context, quiet), await context.new_page()
        for url in urls:
            try:
                await page.goto(url, timeout=SECONDS_TO_LOAD * 1000)
            except PlaywrightError:
                if url == example.url:
                    raise
                continue
            text = await (traffic.settle(page) if quiet else shown_text(page))
            if content is not None:
                await content.add_page(page, text)
    return text


def _other_pages(archive: Archive, start: str) -> list[str]:
    urls = dict.fromkeys(
        exchange.url
        for exchange in archive.exchanges
        if (exchange.method, exchange.status) == ("GET", 200)
        and media_type(exchange.headers) == "text/html"
        and header(exchange.request_headers, "sec-fetch-dest") in ("", "document")
        and exchange.url != start
    )
    return list(urls)[:_MOST_PAGES]
