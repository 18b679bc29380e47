"""Repairs one snapshot: compare, fetch, scrub, try out, and only then store."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import PLACEHOLDER, Archive, Exchange
from bananalyze.archives.har.writer import is_ours, write_har
from bananalyze.archives.load import load_archive
from bananalyze.archives.scrub.rules import Rules
from bananalyze.archives.scrub.scrubber import KEPT_NAMES, Scrubber
from bananalyze.browser.record import record
from bananalyze.browser.settle import Traffic, first_line
from bananalyze.capture.drift import expected_values, lost_value
from bananalyze.capture.explore import is_robots_file
from bananalyze.capture.links import page_key
from bananalyze.capture.reader import MustStop, additions
from bananalyze.capture.repair.live import Changed, LiveSite
from bananalyze.capture.repair.placeholders import renumbered, secret_names
from bananalyze.capture.repair.plan import Job, reachable_origins, why_not
from bananalyze.capture.visit import Script
from bananalyze.catalog.edit import replace_snapshot
from bananalyze.check.start_page import replaying
from bananalyze.errors import InputError
from bananalyze.files import sha256_of
from bananalyze.replay.login import Logins
from bananalyze.replay.request import Request
from bananalyze.types.example import Example
from bananalyze.types.result import Miss

MAX_FETCHED = 2000


@dataclass(frozen=True, slots=True)
class RepairOptions:
    script: Script | None = None
    storage: dict[str, Any] | None = None
    """A saved login, in place of a script."""
    explore: int = 0
    timeout: float = 30


@dataclass(slots=True)
class Outcome:
    fetched: int = 0
    """How many of the missed requests the snapshot now answers."""
    added: int = 0
    """How many responses it has gained, with all that the missed pages load."""
    left: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The misses that stay, by the reason."""
    refusal: str | None = None
    """Why the snapshot was left as it is."""
    advice: str = ""


async def repair(job: Job, options: RepairOptions, browser: Browser) -> Outcome:
    """`browser` comes from `launch_offline`. Raises `InputError` for a site that is down."""
    outcome, example = Outcome(), job.examples[0]
    checksum = sha256_of(job.snapshot)
    archive = load_archive(job.snapshot, example.url)
    if not (misses := _to_fetch(job, archive, outcome)):
        return outcome
    if any((user.archive_sha256 or checksum).lower() != checksum for user in job.users):
        raise InputError(f"{job.snapshot} no longer matches its checksum; see `bananalyze check`.")
    try:
        shown = await _start_text(example, archive, browser)
        added = await _fetch(job, archive, misses, shown, options, browser)
        if added:
            repaired = replace(archive, exchanges=[*archive.exchanges, *added])
            await _store(job, repaired, checksum, shown, browser)
    except Changed as error:
        advice = (
            "If that page depends on a login or other steps, see that --script takes them. "
            "Or else record it anew, with `bananalyze capture --replace`."
        )
        return Outcome(refusal=str(error), advice=advice)
    except MustStop as error:
        return Outcome(refusal=str(error), advice="Try again later, or with fewer examples.")
    except PlaywrightError as error:
        raise InputError(f"{example.url} could not be repaired: {first_line(error)}") from None
    outcome.added = len(added)
    answered = {_key(item.url) for item in added}
    known = {_key(item.url) for item in archive.exchanges if item.status}
    for miss in misses:
        if _key(miss.url) in answered:
            outcome.fetched += 1
        elif _key(miss.url) in known:
            outcome.left["the snapshot has that address already"].append(miss.url)
        else:
            outcome.left["the site gave no answer that could be kept"].append(miss.url)
    return outcome


def _key(url: str) -> str:
    return PLACEHOLDER.sub("", page_key(url))


def _to_fetch(job: Job, archive: Archive, outcome: Outcome) -> list[Miss]:
    origins, wanted = reachable_origins(archive), dict[object, Miss]()
    is_generated = "generated" in job.examples[0].metadata
    for miss in job.misses:
        if not archive.is_traffic:
            reason: str | None = "the snapshot holds one page; capture it with --format har"
        else:
            reason = "the site is invented" if is_generated else why_not(miss, origins)
        key = (miss.url, miss.kind, miss.signed_in, frozenset(miss.headers.items()))
        if not reason and key not in wanted and len(wanted) == MAX_FETCHED:
            reason = f"one repair fetches at most {MAX_FETCHED:,} for a snapshot"
        if not reason:
            wanted[key] = miss
        elif miss.could_cost_answer and miss.url not in outcome.left[reason]:
            outcome.left[reason].append(miss.url)
    return list(wanted.values())


async def _fetch(
    job: Job,
    archive: Archive,
    misses: list[Miss],
    shown: str,
    options: RepairOptions,
    browser: Browser,
) -> list[Exchange]:
    """The scrubbed exchanges that the archive lacks."""
    old, rules = archive.exchanges, _rules(job.users, archive)
    logins, has_saved_login = Logins(archive), bool(PLACEHOLDER.search(str(archive.storage)))
    login = min(logins.positions, default=None)
    has_login = login is not None or has_saved_login
    starts_signed_in = has_saved_login or logins.signed_in
    # Of an archive with a login, a miss is fetched as the agent asked: before or after it.
    before = [miss for miss in misses if login is not None and miss.signed_in is False]
    after = [miss for miss in misses if login is None or miss.signed_in is not False]
    if after and has_login and not (options.script or options.storage):
        raise InputError("it was recorded with a login, so it needs --script to sign in.")
    states = [
        item.signed_in if item.signed_in is not None or login is None else position > login
        for position, item in enumerate(old)
    ]

    def recorded(state: bool | None) -> list[Exchange]:
        return [item for item, own in zip(old, states, strict=True) if own is state]

    conditions = replace(archive.conditions, seed=archive.conditions.seed or 0)
    storage = None if has_saved_login else archive.storage
    spans: list[tuple[bool | None, int, int]] = []
    async with record(browser, archive.url, conditions=conditions, storage=storage) as session:
        session.context.set_default_timeout(options.timeout * 1000)
        page = await session.context.new_page()
        site = LiveSite(session, page, archive, rules, expected_values(job.users))

        async def fetch(misses: list[Miss], state: bool | None) -> None:
            await site.compare(recorded(state), misses)
            start = session.count
            await site.fetch(misses, options.explore if state is not False else 0)
            spans.append((state, start, session.count))

        if not starts_signed_in:
            await site.compare_start(shown)
        if before:
            await fetch(before, False)
        if after:
            if options.storage:
                await session.context.set_storage_state(options.storage)  # type: ignore[arg-type]
            if options.script:
                await site.sign_in(options.script, is_needed=has_login)
            if starts_signed_in:
                await site.compare_start(shown)
            await fetch(after, None if login is None else True)
    # All of the session is scrubbed together, since the login shows which values are secret.
    live = renumbered(Scrubber(rules).archive(session.archive, session.typed).exchanges, old)
    added: list[Exchange] = []
    for state, start, end in spans:
        # What the browser had in its cache by then, it did not ask for again.
        cached = [item for item in live[:start] if Request.of(item).kind == "asset"]
        found = [
            replace(item, signed_in=state)
            for item in (*cached, *live[start:end])
            if item.method != "POST" and not is_robots_file(item)
            if not (state and item.status == 401)
        ]
        assets = [item for item in old if Request.of(item).kind == "asset"]
        added += additions([*recorded(state), *assets], found)
    return added


def _rules(users: list[Example], archive: Archive) -> Rules:
    kept = users[0].metadata.get(KEPT_NAMES)
    keep = tuple(map(str, kept)) if isinstance(kept, list) else ()
    return Rules(secret=secret_names(archive.exchanges), keep=keep)


async def _start_text(example: Example, archive: Archive, browser: Browser) -> str:
    async with replaying(example, archive, browser) as (context, _):
        traffic, page = Traffic(context), await context.new_page()
        await page.goto(example.url)
        return await traffic.settle(page)


async def _store(job: Job, archive: Archive, checksum: str, shown: str, browser: Browser) -> None:
    example = job.examples[0]
    with tempfile.TemporaryDirectory(prefix="bananalyze-") as name:
        write_har(path := Path(name, "index.har"), archive)
        text = await _start_text(example, load_archive(path, example.url), browser)
        if change := lost_value(expected_values(job.users), shown, text):
            raise Changed(f"with the additions, {example.url} would change: {change}")
        # Another tool's file holds more than an archive does, so it stays beside the new one.
        beside = job.snapshot.with_name(f"repaired-{checksum[:8]}.har")
        target = job.snapshot if is_ours(job.snapshot) else beside
        ids = {user.id for user in job.users}
        replace_snapshot(job.index, ids, job.snapshot, checksum, path, target)
