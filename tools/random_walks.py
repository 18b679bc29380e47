"""Clicks, types and scrolls at random in replays, and counts the documents and data that miss.

Usage: python -m tools.random_walks [--dataset D] [--tags hard] [--walks 1000] [--steps 10]
"""

import argparse
import asyncio
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from playwright.async_api import Browser, Locator, Page, async_playwright
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.cache import ArchiveCache
from bananalyze.browser.contexts import launch_offline
from bananalyze.browser.settle import Traffic
from bananalyze.catalog.load import load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.check.start_page import replaying
from bananalyze.types.example import Example

# A step draws the kind first, or links would crowd out the rest. Links still count three times.
CONTROLS = {
    "link": "a[href]:not([href^='mailto:'], [href^='tel:'])",
    "button": "button:enabled, input[type=submit], input[type=button], summary",
    "tick": "input[type=checkbox], label:has(input), input[type=radio] + label",
    "menu": "select",
    "text": "input:not([type]), input[type=search], input[type=number], input[type=date]",
}
KINDS = (*CONTROLS, "link", "link", "scroll", "back")
TEXTS = ("a", "pro", "Oak Vale", "größe", "港町", "مسرح", "50% & <b>", "?page=2#x", " ")
_QUIET_SECONDS = 0.03
_ACTION_MILLISECONDS = 2000


@dataclass
class Walks:
    steps: Counter[str] = field(default_factory=Counter)
    addresses: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    """Each missed document or piece of data, and each exception of a page's script."""


async def walk_all(examples: list[Example], walks: int, steps: int, seed: int = 0) -> Walks:
    """The walks start from each example in turn, two at a time."""
    done, archives, turn = Walks(), ArchiveCache(), asyncio.Semaphore(2)
    # In this order, each site's archive is read once.
    starts = sorted((examples[n % len(examples)] for n in range(walks)), key=lambda item: item.id)

    async def one(browser: Browser, number: int, example: Example) -> None:
        async with turn:
            archive = archives.load(archive_path(example), example.url)
            async with replaying(example, archive, browser) as (context, replay):
                traffic, page = Traffic(context, _QUIET_SECONDS), await context.new_page()
                _watch(page, example, done)
                await page.goto(example.url)
                await _walk(page, traffic, Random(f"{seed} {number}"), steps, done)
                missed = (miss for miss in replay.misses if miss.kind != "asset")
                done.faults += (f"{example.id}: missed {miss.url}" for miss in missed)

    async with async_playwright() as playwright, await launch_offline(playwright) as browser:
        await asyncio.gather(*(one(browser, *start) for start in enumerate(starts)))
    return done


def _watch(page: Page, example: Example, done: Walks) -> None:
    page.on("framenavigated", lambda frame: done.addresses.add(frame.url))
    page.on("pageerror", lambda error: done.faults.append(f"{example.id}: {error.message}"))


async def _walk(page: Page, traffic: Traffic, random: Random, steps: int, done: Walks) -> None:
    taken = 0
    for _ in range(steps * 20):
        await traffic.settle(page)
        if taken == steps:
            return
        # A control may be covered, or its page may be leaving. That is no step.
        with suppress(PlaywrightError):
            if kind := await _step(page, random):
                done.steps[kind] += 1
                taken += 1
    done.faults.append(f"{page.url}: the walk got stuck after {taken} steps")


async def _step(page: Page, random: Random) -> str | None:
    if await (dialogs := page.get_by_role("dialog")).count():
        await dialogs.first.get_by_role("button").last.click(timeout=_ACTION_MILLISECONDS)
        return "button"
    kind = random.choice(KINDS)
    if kind == "scroll":
        await page.keyboard.press("End")
        return kind
    if kind == "back":
        # The first entry of the history is the blank tab.
        if not await page.evaluate("window.navigation?.canGoBack"):
            return None
        await page.go_back()
        return kind
    controls = random.choice(page.frames).locator(CONTROLS[kind]).filter(visible=True)
    if not (count := await controls.count()):
        return None
    await _use(controls.nth(random.randrange(count)), kind, random)
    return kind


async def _use(control: Locator, kind: str, random: Random) -> None:
    wait = _ACTION_MILLISECONDS
    if kind == "menu":
        options = await control.locator("option").count()
        await control.select_option(index=random.randrange(options), timeout=wait)
    elif kind == "text":
        typed = {"number": str(random.randint(-5, 3000)), "date": "2025-03-01"}
        wanted = await control.get_attribute("type", timeout=wait) or ""
        await control.fill(typed.get(wanted) or random.choice(TEXTS), timeout=wait)
        await control.press("Enter", timeout=wait)
    else:
        await control.click(timeout=wait)


def main() -> None:
    parser = argparse.ArgumentParser(description="Walk at random in replays, and count misses.")
    parser.add_argument("--dataset")
    parser.add_argument("--tags", default="hard")
    parser.add_argument("--walks", type=int, default=1000)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    examples = load_examples(options.dataset, tags=options.tags)
    done = asyncio.run(walk_all(examples, options.walks, options.steps, options.seed))
    print(f"{options.walks} walks took {done.steps.total()} steps: {dict(done.steps)}")
    print(f"They reached {len(done.addresses)} addresses, and met {len(done.faults)} faults.")
    sys.exit("\n".join(done.faults) or None)


if __name__ == "__main__":
    main()
