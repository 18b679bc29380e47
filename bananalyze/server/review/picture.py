"""A picture of a replayed page, with the place of each word in it.

Only pixels, text and numbers leave the replay, so nothing of a snapshot can run in the reviewer's
browser or make it send a request.
"""

import asyncio
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from playwright.async_api import Browser, Frame, Page
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive
from bananalyze.browser.settle import Traffic
from bananalyze.check.start_page import replaying
from bananalyze.types.example import Example

MAX_WIDTH = 2560
MAX_HEIGHT = 48_000
TILE_HEIGHT = 8000
MAX_ENTRIES = 200_000

_MAX_FRAMES = 20
_UNCOVER, _MEASURE = (
    Path(__file__).with_name(name).read_text("utf-8") for name in ("uncover.js", "measure.js")
)
_ENTRY = re.compile(r"^([^\t\n]+)" + r"\t(-?\d{1,9})" * 5 + r"\t(.*)$", re.MULTILINE)
_SIZE = re.compile(r"(\d{1,9})\t(\d{1,9})")


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Entry(NamedTuple):
    kind: str
    """A word that starts a `line`, a `word` after a space, a `part` of one, or an `@attribute`."""
    depth: int
    """How deep the element lies that holds both this entry and the one before it."""
    box: Box | None
    text: str
    is_uncovered: bool = False
    """Whether it has its box only because it was uncovered."""


@dataclass
class Picture:
    url: str
    width: int
    height: int
    is_cut: bool
    tiles: list[bytes]
    entries: list[Entry]
    name: str = field(default_factory=lambda: secrets.token_hex(16))


async def take_picture(
    example: Example,
    archive: Archive,
    url: str,
    browser: Browser,
    to_uncover: Callable[[list[Entry]], list[int]],
) -> Picture:
    """`to_uncover` picks the positions of hidden entries that the picture should show."""
    async with replaying(example, archive, browser) as (context, _):
        traffic, page = Traffic(context, 0.4), await context.new_page()
        await page.goto(url, timeout=0)
        if archive.kind != "mhtml":
            await traffic.settle(page)
        # Its scripts could move the words between their measuring and the picture.
        session = await context.new_cdp_session(page)
        await session.send("Emulation.setScriptExecutionDisabled", {"value": True})
        with suppress(PlaywrightError):
            await page.evaluate(_UNCOVER)
        measured = await _measure(page.main_frame)
        entries = _entries(measured, 0, 0)
        if hidden := await asyncio.to_thread(to_uncover, entries):
            await _measure(page.main_frame, hidden)
            measured = await _measure(page.main_frame)
            entries = [
                entry._replace(is_uncovered=before.box is None)
                for before, entry in zip(entries, _entries(measured, 0, 0), strict=False)
            ]
        return await _picture_of(page, url, measured, entries)


async def _measure(frame: Frame, hidden: list[int] | None = None) -> str:
    return str(await frame.evaluate(_MEASURE, [MAX_ENTRIES, hidden or []]))


async def _picture_of(page: Page, url: str, measured: str, entries: list[Entry]) -> Picture:
    size = _SIZE.match(measured)
    whole_width, whole_height = (max(1, int(size[at]) if size else 0) for at in (1, 2))
    width, height = min(whole_width, MAX_WIDTH), min(whole_height, MAX_HEIGHT)
    for frame in page.frames[1 : 1 + _MAX_FRAMES]:
        # A frame may never have loaded, or may have gone.
        with suppress(PlaywrightError):
            entries += await _entries_of(frame)
    tiles = [
        await page.screenshot(
            type="jpeg",
            quality=75,
            full_page=True,
            caret="initial",
            timeout=0,
            clip={"x": 0, "y": top, "width": width, "height": min(TILE_HEIGHT, height - top)},
        )
        for top in range(0, height, TILE_HEIGHT)
    ]
    entries = [
        entry._replace(box=None) if (box := entry.box) and not _is_in(box, width, height) else entry
        for entry in entries[:MAX_ENTRIES]
    ]
    return Picture(url, width, height, whole_height > height, tiles, entries)


def _is_in(box: Box, width: int, height: int) -> bool:
    return 0 <= box.left < width and 0 <= box.top < height


async def _entries_of(frame: Frame) -> list[Entry]:
    if not frame.url or not (box := await (await frame.frame_element()).bounding_box()):
        return []
    return _entries(await _measure(frame), box["x"], box["y"])


def _entries(measured: str, x: float, y: float) -> list[Entry]:
    entries = []
    for kind, *numbers, text in _ENTRY.findall(measured)[:MAX_ENTRIES]:
        depth, left, top, width, height = map(int, numbers)
        box = Box(left + round(x), top + round(y), width, height) if width > 0 else None
        entries.append(Entry(kind, depth, box, text))
    return entries
