"""Pictures of snapshots, taken in a replay.

A snapshot is untrusted, and a picture of it can run nothing in the server's origin.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from playwright.async_api import Browser, async_playwright
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.load import load_archive
from bananalyze.browser.contexts import launch_offline
from bananalyze.browser.launch import VIEWPORT
from bananalyze.browser.replay import Replay
from bananalyze.catalog.snapshots import archive_path
from bananalyze.errors import HarnessError, InputError
from bananalyze.sessions.errors import ApiError
from bananalyze.types.example import Example

MAX_HEIGHT = 3000
_KEPT = 200
_AT_ONCE = 2
_AFTER_WALL_MS = 400
_SECONDS = 45
_PASS_COOKIE_WALL = Path(__file__).with_name("cookie_walls.js").read_text(encoding="utf-8")


class Previews:
    def __init__(self) -> None:
        self._pictures: dict[str, bytes] = {}
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._launching = asyncio.Lock()
        self._playwright = AsyncExitStack()
        self._browser: Browser | None = None

    async def of(self, example: Example, abandoned: Callable[[], Awaitable[bool]]) -> bytes:
        if example.id not in self._pictures:
            async with self._slots:
                if await abandoned():
                    return b""
                picture = await self._take(example)
            if len(self._pictures) >= _KEPT:
                del self._pictures[next(iter(self._pictures))]
            self._pictures[example.id] = picture
        return self._pictures[example.id]

    async def close(self) -> None:
        # Ctrl-C reaches the browser and its driver too, which may be gone already.
        with suppress(Exception):
            await self._playwright.aclose()

    async def _take(self, example: Example) -> bytes:
        try:
            archive = await asyncio.to_thread(load_archive, archive_path(example), example.url)
        except (HarnessError, InputError) as error:
            raise ApiError("NOT_FOUND", str(error)) from None
        browser = await self._launch()
        async with Replay(archive, rules=example.replay) as replay:
            context = await replay.new_context(browser, viewport=VIEWPORT)
            try:
                async with asyncio.timeout(_SECONDS):
                    page = await context.new_page()
                    await page.goto(example.url)
                    if archive.kind != "mhtml":
                        with suppress(PlaywrightError):
                            await page.wait_for_load_state("networkidle", timeout=5000)
                    with suppress(PlaywrightError):
                        if await page.evaluate(_PASS_COOKIE_WALL):
                            await page.wait_for_timeout(_AFTER_WALL_MS)
                    return await page.screenshot(
                        type="jpeg",
                        quality=70,
                        animations="disabled",
                        full_page=True,
                        clip={"x": 0, "y": 0, "width": VIEWPORT["width"], "height": MAX_HEIGHT},
                    )
            except (PlaywrightError, TimeoutError):
                raise ApiError("NOT_FOUND", "This snapshot's page did not load.") from None
            finally:
                await context.close()

    async def _launch(self) -> Browser:
        async with self._launching:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                playwright = await self._playwright.enter_async_context(async_playwright())
                try:
                    self._browser = await launch_offline(playwright)
                except InputError as error:
                    raise ApiError("INTERNAL", f"Previews need a browser. {error}") from None
            return self._browser
