"""Replays snapshots for the review page, and keeps the latest pictures and findings."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive
from bananalyze.archives.cache import ArchiveCache
from bananalyze.browser.settle import first_line
from bananalyze.catalog.snapshots import archive_path
from bananalyze.check.examples import check_example
from bananalyze.check.snapshot_files import SnapshotFiles
from bananalyze.errors import HarnessError, InputError
from bananalyze.server.review.browser_thread import BrowserThread
from bananalyze.server.review.elsewhere import Recording
from bananalyze.server.review.locate import line_boxes, locate
from bananalyze.server.review.picture import TILE_HEIGHT, Entry, Picture, take_picture
from bananalyze.server.review.search import PageSearch, text_of
from bananalyze.server.review.store import version_of
from bananalyze.server.review.values import values_of
from bananalyze.sessions.errors import ApiError
from bananalyze.types.example import Example

T = TypeVar("T")

SECONDS_PER_PICTURE = 90

_KEPT_PICTURES = 24
_KEPT_RECORDINGS = 3
_KEPT_FINDINGS = 2000


class _Page(NamedTuple):
    picture: Picture
    search: PageSearch


class Snapshots:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._picturing, self._checking = BrowserThread(at_once=2), BrowserThread(at_once=1)
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._archives, self._files = ArchiveCache(), SnapshotFiles(self._examples)
        self._pages: dict[object, _Page] = {}
        self._recordings: dict[object, Recording] = {}
        self._findings: dict[object, dict[str, Any]] = {}
        self._lock = Lock()

    async def view(self, example: Example, url: str | None) -> dict[str, Any]:
        """The picture of the first page, or of the one at `url`, and where the values are."""
        try:
            first = await self._page(example, example.url)
            recording = await asyncio.to_thread(self._recording, example)
            if url and not recording.has_page(url):
                raise ApiError("NOT_FOUND", "The snapshot has no such page.")
            other = await self._page(example, url) if url else None
        except (HarnessError, InputError) as error:
            raise ApiError("NOT_FOUND", str(error)) from None
        return await asyncio.to_thread(_view, example, recording, first, other)

    async def findings(self, example: Example) -> dict[str, Any]:
        """What `check` says of the example."""
        try:
            snapshot = self._snapshot(example)
        except HarnessError:
            snapshot = None
        key = version_of(example.to_record() | {"tags": None}), snapshot
        if key not in self._findings:
            try:
                report = await self._checking.run(
                    lambda browser: check_example(example, browser, self._files)
                )
            except (HarnessError, InputError) as error:
                raise ApiError("INTERNAL", str(error)) from None
            self._keep(self._findings, key, report.to_json(), _KEPT_FINDINGS)
        return self._findings[key]

    def tile(self, name: str, number: int) -> bytes:
        with self._lock:
            pictures = [page.picture for page in self._pages.values()]
        for picture in pictures:
            if picture.name == name and 0 <= number < len(picture.tiles):
                return picture.tiles[number]
        raise ApiError("NOT_FOUND", "This picture is no longer kept.")

    async def close(self) -> None:
        await asyncio.gather(self._picturing.close(), self._checking.close())

    async def _page(self, example: Example, url: str) -> _Page:
        def hidden(entries: list[Entry]) -> list[int]:
            sought = (value.value for value in values_of(example) if value.is_sought)
            return PageSearch(entries, url, example.language).hidden(sought)

        async def take(browser: Browser) -> Picture:
            try:
                async with asyncio.timeout(SECONDS_PER_PICTURE):
                    return await take_picture(example, archive, url, browser, hidden)
            except TimeoutError:
                raise HarnessError("The replayed page does not respond.") from None
            except PlaywrightError as error:
                raise HarnessError(f"The page does not open: {first_line(error)}") from None

        key = self._snapshot(example), url, example.id, example.replay.model_dump_json()
        if (page := self._pages.get(key)) is None:
            archive = await asyncio.to_thread(self._archive, example)
            picture = await self._picturing.run(take)
            search = await asyncio.to_thread(PageSearch, picture.entries, url, example.language)
            page = _Page(picture, search)
        return self._keep(self._pages, key, page, _KEPT_PICTURES)

    def _recording(self, example: Example) -> Recording:
        key = self._snapshot(example)
        recording = self._recordings.get(key) or Recording(self._archive(example))
        return self._keep(self._recordings, key, recording, _KEPT_RECORDINGS)

    def _archive(self, example: Example) -> Archive:
        return self._archives.load(archive_path(example), example.url)

    def _snapshot(self, example: Example) -> object:
        """What tells this snapshot from any other, and from itself once it is recorded again."""
        if not example.has_snapshot:
            raise HarnessError("This example has no snapshot.")
        status = (path := archive_path(example)).stat()
        stamp = status.st_mtime_ns, status.st_size
        if self._stamps.setdefault(path, stamp) != stamp:
            self._stamps[path] = stamp
            self._archives, self._files = ArchiveCache(), SnapshotFiles(self._examples)
        return path, stamp

    def _keep(self, kept: dict[object, T], key: object, value: T, most: int) -> T:
        with self._lock:
            kept[key] = value = kept.pop(key, value)
            if len(kept) > most:
                del kept[next(iter(kept))]
        return value


def _view(
    example: Example, recording: Recording, first: _Page, other: _Page | None
) -> dict[str, Any]:
    values = values_of(example)
    places = locate(first.search, values)
    elsewhere = recording.places(values, places, example.url, example.language)
    picture = (other or first).picture
    if other:
        moved = {key for key, place in elsewhere.items() if place.url == picture.url}
        places = locate(other.search, [value for value in values if value.key in moved])
    else:
        places |= elsewhere
    words = (entry for entry in picture.entries if entry.kind[0] != "@")
    return {
        "url": picture.url,
        "width": picture.width,
        "height": picture.height,
        "is_cut": picture.is_cut,
        "tile_height": TILE_HEIGHT,
        "tiles": [f"/review/pictures/{picture.name}/{at}" for at in range(len(picture.tiles))],
        "lines": [(*box, text_of(line)) for box, line in line_boxes(words)],
        "places": {key: asdict(place) for key, place in places.items()},
    }
