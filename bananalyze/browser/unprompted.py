"""Finds the misses that an example's start page has by itself, with no agent."""

import asyncio
import json
import re
from contextlib import suppress

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive
from bananalyze.browser.replay import Replay
from bananalyze.browser.settle import Traffic
from bananalyze.types.derived import is_derived, leaves
from bananalyze.types.example import Example
from bananalyze.types.result import Miss

_SECONDS = 8
_MOST_WORDS = 40
_SHARE_TO_FIND = 0.8
_SYNTAX = re.compile(r"\\u\w{4}|\\.|\b(?:true|false|null|https?)\b")


async def without_unprompted(
    example: Example, replay: Replay, misses: list[Miss], browser: Browser
) -> list[Miss]:
    """The misses, with those marked harmless that the recorded visit must have had too."""
    if not any(map(replay.judge.may_be_unprompted, misses)) or _lacks_answer(
        replay.archive, example
    ):
        return misses
    async with Replay(replay.archive, replay.rules) as alone:
        with suppress(PlaywrightError, TimeoutError):
            async with await alone.new_context(browser) as context, asyncio.timeout(_SECONDS):
                traffic, page = Traffic(context), await context.new_page()
                await page.goto(example.url)
                await traffic.settle(page)
        return replay.judge.without(misses, alone.misses)


def _lacks_answer(archive: Archive, example: Example) -> bool:
    """If the expected words are not in the archive, the missing response may have held them."""
    answers = [
        value
        for check in example.evals
        for path, value in leaves(check.accepted[0], "$")
        if not is_derived(path, example.derived)
    ]
    expected = json.dumps(answers, default=str)
    words = sorted(set(re.findall(r"\w{3,}", _SYNTAX.sub(" ", expected))))
    sample = [word.encode() for word in words[:: len(words) // _MOST_WORDS + 1]]
    found = sum(any(word in item.body for item in archive.exchanges) for word in sample)
    return found < _SHARE_TO_FIND * len(sample)
