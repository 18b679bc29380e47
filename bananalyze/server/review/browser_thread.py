"""An offline browser on a thread of its own, so that a heavy replay never delays a key."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from threading import Thread
from typing import TypeVar

from playwright.async_api import Browser, async_playwright

from bananalyze.browser.contexts import launch_offline

T = TypeVar("T")

_SECONDS_TO_CLOSE = 5


class BrowserThread:
    def __init__(self, at_once: int) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._slots = asyncio.Semaphore(at_once)
        self._launching = asyncio.Lock()
        self._playwright = AsyncExitStack()
        self._browser: Browser | None = None

    async def run(self, job: Callable[[Browser], Awaitable[T]]) -> T:
        """Cancelling the caller cancels the job."""

        async def in_turn() -> T:
            async with self._slots:
                # A launch that is cancelled halfway would leave its processes behind.
                return await job(await asyncio.shield(self._launch()))

        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            Thread(target=self._loop.run_forever, daemon=True).start()
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(in_turn(), self._loop))

    async def close(self) -> None:
        if self._loop is not None:
            closing = asyncio.run_coroutine_threadsafe(self._playwright.aclose(), self._loop)
            # Ctrl-C reaches the browser and its driver too, which may be gone already.
            with suppress(Exception):
                await asyncio.wait_for(asyncio.wrap_future(closing), _SECONDS_TO_CLOSE)

    async def _launch(self) -> Browser:
        async with self._launching:
            if self._browser is None or not self._browser.is_connected():
                with suppress(Exception):
                    await self._playwright.aclose()
                playwright = await self._playwright.enter_async_context(async_playwright())
                self._browser = await launch_offline(playwright)
            return self._browser
