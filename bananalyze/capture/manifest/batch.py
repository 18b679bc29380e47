"""Records a manifest's entries, several at a time, and stores each that passes its check."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive
from bananalyze.browser.settle import first_line
from bananalyze.capture.candidate import is_confirmed
from bananalyze.capture.contribute import verify
from bananalyze.capture.manifest.entries import Entry, Manifest
from bananalyze.capture.manifest.login import Login, SignedOut, sign_in
from bananalyze.capture.record import record_visit
from bananalyze.capture.selector_map import require_valid
from bananalyze.capture.visit import ErrorPage
from bananalyze.catalog.edit import order_examples
from bananalyze.catalog.write import NewExample, add_examples
from bananalyze.check.findings import CheckReport, Finding
from bananalyze.errors import HarnessError, InputError
from bananalyze.files import user_folder, write_json

AT_ONCE = 8
_LOGIN_STARTS = 5
_STEPS_OF_ONE_PAGE = 20
_PAUSE_PER_WRITE = 10


@dataclass(slots=True)
class Outcome:
    entry: Entry
    report: CheckReport
    new: NewExample | None = None
    was_signed_out: bool = False


class Batch:
    def __init__(
        self, browser: Browser, dataset: Path, on_outcome: Callable[[Outcome], None]
    ) -> None:
        """`browser` comes from `launch_offline`. An example is reported once it is on disk."""
        self.stop_reason: str | None = None
        """Why some entries were not tried."""
        self._browser, self._dataset, self._on_outcome = browser, dataset, on_outcome
        self._login: Login | None = None
        self._waiting: list[Outcome] = []
        self._next_write = 0.0

    async def run(self, manifest: Manifest, entries: list[Entry], at_once: int | None) -> None:
        async with await self._browser.new_page() as page:
            for selectors in {entry.visit.selectors for entry in entries}:
                if selectors:
                    await require_valid(page, selectors)
        self._login = await self._sign_in(manifest, entries)
        # Exploring keeps to a pace that is gentle on the site, which several at once would undo.
        at_once = at_once or (1 if any(entry.visit.explore for entry in entries) else AT_ONCE)
        queue = iter(entries)
        workers = [asyncio.create_task(self._work(queue)) for _ in entries[:at_once]]
        try:
            busy = set(workers)
            while busy:
                done, busy = await asyncio.wait(busy, timeout=0.2)
                for worker in done:
                    worker.result()
                if time.monotonic() >= self._next_write:
                    self._write()
        except asyncio.CancelledError:
            # Playwright's calls that Ctrl-C cuts short would each print an error of their own.
            asyncio.get_running_loop().set_exception_handler(lambda *_: None)
            raise
        finally:
            for worker in workers:
                worker.cancel()
            try:
                self._write()
            finally:
                await asyncio.wait(workers, timeout=5)
        order_examples(self._dataset, [entry.id for entry in manifest.entries])

    async def _sign_in(self, manifest: Manifest, entries: list[Entry]) -> Login | None:
        if not (users := [entry.visit.url for entry in entries if entry.uses_login]):
            return None
        if not manifest.script:
            return Login.saved(manifest.storage) if manifest.storage else None
        everyone = [entry.visit.url for entry in manifest.entries if entry.uses_login]
        urls = [manifest.login_url] if manifest.login_url else [users[0], *everyone]
        starts = list(dict.fromkeys(urls))[:_LOGIN_STARTS]
        return await sign_in(
            self._browser, manifest.script, starts, manifest.storage, manifest.timeout, everyone
        )

    async def _work(self, queue: Iterator[Entry]) -> None:
        while not self.stop_reason and (entry := next(queue, None)):
            outcome = await self._attempt(entry)
            if outcome.new:
                _keep_replaced_answer(entry, outcome.new, outcome.report)
                self._waiting.append(outcome)
            elif self._browser.is_connected():
                self._on_outcome(outcome)
            else:
                self.stop_reason = "the browser crashed"

    async def _attempt(self, entry: Entry) -> Outcome:
        visit, candidate = (
            replace(entry.visit, needs_success=not entry.visit.script),
            entry.candidate,
        )
        login = self._login if entry.uses_login else None
        if login:
            guard = partial(login.require_signed_in, visit.url) if entry.checks_login else None
            visit = replace(visit, storage=login.storage, typed=login.typed, guard=guard)
            candidate.primed = login.scrubber(candidate.rules) if candidate.rules else None
        # A page whose script never ends would otherwise hold its worker for ever.
        is_one_page = not (visit.has_steps or visit.explore)
        limit = _STEPS_OF_ONE_PAGE * max(visit.timeout, 10) if is_one_page else None
        outcome = Outcome(entry, CheckReport(entry.id))
        try:
            async with asyncio.timeout(limit):
                recording = await record_visit(self._browser, visit, entry.options.format)
                # Without scrubbing, the login's steps would give the password away.
                if login and candidate.rules and isinstance(har := recording.content, Archive):
                    har.exchanges = [*login.steps_before(har), *har.exchanges]
                checked = await verify(self._browser, visit, recording, candidate)
            return Outcome(entry, checked.report, checked.new)
        except TimeoutError:
            cause = "The page stopped responding."
        except PlaywrightError as error:
            cause = first_line(error)
        except (InputError, HarnessError) as error:
            cause, status = str(error), error.status if isinstance(error, ErrorPage) else None
            outcome.was_signed_out = bool(login) and (
                isinstance(error, SignedOut) or status in (401, 403)
            )
            if status == 429:
                self.stop_reason = "the site asked for a pause, with status 429"
        scrubber = candidate.scrubber()
        outcome.report.problems.append(
            Finding("snapshot", scrubber.answer(cause) if scrubber else cause)
        )
        return outcome

    def _write(self) -> None:
        """Each write rewrites the whole index, so the larger that is, the more examples wait."""
        waiting, self._waiting, began = self._waiting, [], time.monotonic()
        for replaces in (False, True):
            self._store([item for item in waiting if item.entry.candidate.replace == replaces])
        self._next_write = began + _PAUSE_PER_WRITE * (time.monotonic() - began)

    def _store(self, outcomes: list[Outcome]) -> None:
        if not outcomes:
            return
        try:
            new = [item.new for item in outcomes if item.new]
            replaces = outcomes[0].entry.candidate.replace
            add_examples(self._dataset, new, replace=replaces, share="always")
        except InputError as error:
            if outcomes[1:]:
                for outcome in outcomes:
                    self._store([outcome])
            else:
                outcomes[0].report.problems.append(Finding("snapshot", str(error)))
                self._on_outcome(outcomes[0])
            return
        for outcome in outcomes:
            outcome.report.is_stored = True
            self._on_outcome(outcome)


def _keep_replaced_answer(entry: Entry, new: NewExample, report: CheckReport) -> None:
    """A reviewer may have corrected it, and that work is written nowhere else."""
    if (old := entry.stored) and is_confirmed(old) and old.get("evals") != new.record["evals"]:
        write_json(kept := user_folder() / "replaced" / f"{entry.id}.json", old)
        report.notes.append(f"It had another, confirmed answer, which is kept at {kept}.")
