"""Records a seeded site whole, as the one archive that its hard examples share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from playwright.async_api import Browser

from bananalyze.archives.archive import Archive, Conditions
from bananalyze.archives.har.writer import write_har
from bananalyze.archives.load import at_page
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.browser.replay import Replay
from bananalyze.errors import HarnessError
from bananalyze.sites.extraction.catalog import solve
from bananalyze.sites.extraction.hard.crawl import crawl
from bananalyze.sites.extraction.hard.whole_site import WholeSite
from bananalyze.types.example import Example


def record_whole_site(
    whole: WholeSite, examples: Sequence[Example], conditions: Conditions, path: Path
) -> Archive:
    """Writes a zipped HAR, since a site is megabytes of much the same markup."""
    exchanges = crawl(whole, [example.url for example in examples])
    archive = Scrubber().archive(Archive("har", exchanges[0].url, exchanges, conditions), ())
    write_har(plain := path.with_suffix(""), archive)
    with ZipFile(path, "w") as zipped:
        # A `ZipInfo` has a fixed date, so the same site gives the same bytes.
        zipped.writestr(ZipInfo("index.har"), plain.read_bytes(), ZIP_DEFLATED, 9)
    plain.unlink()
    return archive


async def solve_offline(browser: Browser, example: Example, archive: Archive, path: Path) -> Any:
    """The reference solver's answer in a replay, which must have no miss."""
    async with (
        Replay(at_page(archive, example.url, path), rules=example.replay) as replay,
        await replay.new_context(browser) as context,
    ):
        page = await context.new_page()
        await page.goto(example.url)
        answer = await solve(page, example)
        if replay.misses:
            raise HarnessError(f"{example.id}: {replay.misses[0].url} was not recorded.")
        return answer
