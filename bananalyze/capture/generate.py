"""Makes a dataset by recording the seeded sites."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Page, async_playwright

from bananalyze.archives.archive import Conditions
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.browser.contexts import launch_offline
from bananalyze.capture.record import record_visit
from bananalyze.capture.visit import Script, Visit
from bananalyze.capture.whole_site import record_whole_site, solve_offline
from bananalyze.catalog.select import Selection
from bananalyze.catalog.write import NewExample, add_examples, index_of, stored_records
from bananalyze.errors import HarnessError, InputError
from bananalyze.grading.json_match import best_option
from bananalyze.sites.extraction.catalog import HOSTS, build_site, explore
from bananalyze.sites.extraction.hard.examples import HARD, hard_examples
from bananalyze.sites.extraction.hard.whole_site import WholeSite
from bananalyze.sites.extraction.web import serving
from bananalyze.types.example import Example
from bananalyze.types.records import Record

_PAGES_CLOCK = datetime(2025, 6, 2, 9, tzinfo=UTC).timestamp()
_QUIET_SECONDS = 0.05
_STEP_SECONDS = 120


def generate(
    folder: Path,
    seed: int,
    *,
    sites: Sequence[str] = (),
    tags: Sequence[str] = (),
    limit: int | None = None,
    replace: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Example]:
    """Adds the examples that `sites` and `tags` choose. `replace` drops their forerunners."""
    built = [WholeSite(build_site(name, seed)) for name in dict.fromkeys(sites or HOSTS)]
    by_site = [[*whole.site.examples(), *hard_examples(whole)] for whole in built]
    tagged = Selection.of(tags=tags).choose([*chain(*by_site)], "The generated examples")
    ids = {example.id for example in tagged}
    examples = _spread([[item for item in own if item.id in ids] for own in by_site], limit)

    def is_outdated(record: Record) -> bool:
        is_chosen = _site_of(record) in sites if sites else _site_of(record) is not None
        return is_chosen and (not tags or record["id"] in ids)

    _require_room(folder, examples, is_outdated, replace)
    with ExitStack() as stack:
        hosts = {
            site.host: f"http://127.0.0.1:{stack.enter_context(serving(site.respond))}"
            for site in (whole.site for whole in built)
        }
        drafts = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bananalyze-")))
        new = asyncio.run(_record_all(built, examples, hosts, drafts, on_progress))
        add_examples(folder, new, drop=is_outdated)
    return examples


def _spread(by_site: list[list[Example]], limit: int | None) -> list[Example]:
    """At most `limit` examples, taken from each site in turn."""
    in_turns = [example for turn in zip_longest(*by_site) for example in turn if example]
    return sorted(in_turns[:limit], key=lambda example: example.id)


def _site_of(record: Record) -> str | None:
    match record:
        case {"metadata": {"generated": {"site": str(site)}}}:
            return site
    return None


def _require_room(
    folder: Path, examples: list[Example], is_outdated: Callable[[Record], bool], replace: bool
) -> None:
    """Refuses now what would otherwise be refused after minutes of recording."""
    index, wanted = index_of(folder), {example.id for example in examples}
    for record in stored_records(folder):
        if is_outdated(record) and not replace:
            raise InputError(
                f"{index} already holds generated examples. Use another folder, or --replace."
            )
        if not is_outdated(record) and str(record.get("id")) in wanted:
            raise InputError(
                f'{index}: the example "{record["id"]}" was not generated, but has the id of one '
                "that would be. Rename it, or use another folder."
            )
    index.parent.mkdir(parents=True, exist_ok=True)


async def _record_all(
    built: list[WholeSite],
    examples: list[Example],
    hosts: dict[str, str],
    drafts: Path,
    on_progress: Callable[[int, int], None],
) -> list[NewExample]:
    new: list[NewExample] = []
    async with async_playwright() as playwright, await launch_offline(playwright) as browser:
        for whole in built:
            own = [example for example in examples if example.domain == whole.site.host]
            async for example in _record_site(browser, whole, own, hosts, drafts):
                new.append(example)
                on_progress(len(new), len(examples))
    return sorted(new, key=lambda example: str(example.record["id"]))


async def _record_site(
    browser: Browser, whole: WholeSite, examples: list[Example], hosts: dict[str, str], drafts: Path
) -> AsyncIterator[NewExample]:
    name, seed = whole.site.name, whole.site.seed
    for example in examples:
        if HARD not in example.tags:
            await _record(browser, example, hosts, seed, drafts / example.id)
            yield NewExample(example.to_record(), drafts / example.id)
    if hard := [example for example in examples if HARD in example.tags]:
        path = drafts / f"{name}.har.zip"
        archive = record_whole_site(whole, hard, _conditions(seed), path)
        for example in hard:
            _require_right(example, await solve_offline(browser, example, archive, path), seed)
            yield NewExample(example.to_record(), path, shared=name)


def _conditions(seed: int) -> Conditions:
    return Conditions(seed % 2**31, _PAGES_CLOCK, time_zone="UTC", locale="en-US")


def _visit(example: Example, script: Script | None = None) -> Visit:
    """A site's solver knows all that is to be recorded."""
    return Visit(
        example.url, script, timeout=_STEP_SECONDS, quiet=_QUIET_SECONDS, scroll=False, explore=None
    )


async def _record(
    browser: Browser, example: Example, hosts: dict[str, str], seed: int, path: Path
) -> None:
    if example.source == "mhtml":
        # No solver runs first: the snapshot would keep the accordions that it opened.
        visit = _visit(example)
        (await record_visit(browser, visit, "mhtml", hosts=hosts)).save(path, Scrubber())
        return

    async def script(page: Page) -> Any:
        return await explore(page, example)

    visit, conditions = _visit(example, script), _conditions(seed)
    recording = await record_visit(browser, visit, "har", hosts=hosts, conditions=conditions)
    _require_right(example, recording.save(path, Scrubber()).answer, seed)


def _require_right(example: Example, answer: Any, seed: int) -> None:
    comparison = best_option(example.evals[0], answer, example)[1]
    if not comparison.passed:
        raise HarnessError(
            f"{example.id}, seed {seed}: the site's pages and its data disagree at "
            f"{comparison.differences[0].path}. Please report this."
        )
