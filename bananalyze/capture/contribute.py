"""`capture` from end to end: record, scrub, replay offline, check, and only then store."""

import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from playwright.async_api import Browser, BrowserContext, async_playwright
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive
from bananalyze.archives.load import load_archive
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.browser.contexts import launch_offline
from bananalyze.browser.settle import Traffic, first_line
from bananalyze.capture.candidate import Candidate
from bananalyze.capture.drift import expected_values, lost_value
from bananalyze.capture.record import Format, Recording, record_visit
from bananalyze.capture.saved_page import form_values
from bananalyze.capture.selector_map import unmatched
from bananalyze.capture.visit import Visit, carry_out
from bananalyze.catalog.write import NewExample
from bananalyze.check.content import SnapshotContent
from bananalyze.check.examples import check_example, first_difference
from bananalyze.check.findings import CheckReport, Finding, value_problems
from bananalyze.check.start_page import replaying
from bananalyze.errors import InputError
from bananalyze.files import user_folder
from bananalyze.grading.json.compare import compare_json
from bananalyze.replay.learning import learn_noise
from bananalyze.types.derived import field_path
from bananalyze.types.example import NEEDS_BROWSER, UNREVIEWED, Example


@dataclass(slots=True)
class _Trial:
    """A recording as it would be stored, and what came of making the visit again offline."""

    snapshot: Path
    new: NewExample
    example: Example
    scrubber: Scrubber | None
    notes: list[str]
    problems: list[Finding] = field(default_factory=list)
    misses: list[str] = field(default_factory=list)
    last_page: SnapshotContent = field(default_factory=SnapshotContent)
    is_as_loaded: bool = False
    """Whether the last page is the first, with nothing done to it."""


@dataclass(frozen=True, slots=True)
class Checked:
    report: CheckReport
    new: NewExample | None
    """None if it has a problem other than secrets that were kept on request."""
    scrubber: Scrubber | None


async def capture(
    visit: Visit, format: Format, candidate: Candidate, *, by_hand: bool = False
) -> CheckReport:
    """One example, in browsers of its own."""
    async with async_playwright() as playwright, await launch_offline(playwright) as browser:
        if not by_hand:
            return await capture_in(browser, visit, format, candidate)
        async with await launch_offline(playwright, headed=True) as window:
            recording = await record_visit(window, visit, format, by_hand=True)
        return await capture_in(browser, visit, format, candidate, recording)


async def capture_in(
    browser: Browser,
    visit: Visit,
    format: Format,
    candidate: Candidate,
    by_hand: Recording | None = None,
) -> CheckReport:
    """Stores the example if it passes. `candidate` is complete."""
    recording = by_hand or await record_visit(browser, visit, format)
    checked = await verify(browser, visit, recording, candidate, may_repeat=not by_hand)
    report, scrubber = checked.report, checked.scrubber
    if checked.new:
        candidate.store(checked.new, report, scrubber)
        if visit.selectors and recording.is_drafted:
            idle = unmatched([(visit.selectors, recording.answer)])
            report.notes += [f"The selector {name} found nothing." for name in idle]
            report.notes.append(f"Its answer is drafted, and tagged {UNREVIEWED} until confirmed.")
        report.notes.append(scrubber.url(recording.outlook) if scrubber else recording.outlook)
    return report


async def verify(
    browser: Browser,
    visit: Visit,
    recording: Recording,
    candidate: Candidate,
    *,
    may_repeat: bool = True,
) -> Checked:
    """Scrubs a recording, replays it and checks it. Several may share one browser at a time."""
    format: Format = "har" if isinstance(recording.content, Archive) else "mhtml"
    with tempfile.TemporaryDirectory(prefix="bananalyze-") as name:
        snapshot = Path(name, f"snapshot.{format}")
        trial = await _try_out(recording, visit, candidate, snapshot, browser)
        if trial.misses and may_repeat and isinstance(recording.content, Archive):
            # What differs between two recordings of one visit is noise.
            second = await record_visit(browser, replace(visit, explore=None), format)
            recording.content.noise = learn_noise(recording.steps, second.steps)
            trial = await _try_out(recording, visit, candidate, snapshot, browser)
        if trial.misses and not trial.problems and isinstance(recording.content, Archive):
            # The visit works without them, so they are no excuse for an agent.
            recording.content.known_misses = tuple(trial.misses)
            recording.save(snapshot, candidate.scrubber())
        if format == "har" and await _needs_browser(trial, visit, browser):
            trial.new.record["tags"] = list(dict.fromkeys([*trial.example.tags, NEEDS_BROWSER]))
        return _conclude(await check_example(trial.example, browser), trial, candidate)


async def _try_out(
    recording: Recording, visit: Visit, candidate: Candidate, snapshot: Path, browser: Browser
) -> _Trial:
    scrubber, source = candidate.scrubber(), snapshot.suffix[1:]
    saved = recording.save(snapshot, scrubber)
    record = candidate.record(
        saved.url, source, saved.language, scrubber, saved.answer, is_drafted=saved.is_drafted
    )
    new = NewExample(record, snapshot)
    trial = _Trial(
        snapshot, new, candidate.trial(new, snapshot.parent), scrubber, list(saved.notes)
    )
    archive = load_archive(snapshot, saved.url)
    async with replaying(trial.example, archive, browser) as (context, replay):
        if source == "mhtml":
            await _open_again(visit, context, saved, trial)
        else:
            await _visit_again(replace(visit, url=saved.url, guard=None), context, saved, trial)
            missed = (miss for miss in replay.misses if miss.kind != "asset")
            trial.misses = list(dict.fromkeys(f"{miss.method} {miss.url}" for miss in missed))
    return trial


async def _open_again(
    visit: Visit, context: BrowserContext, live: Recording, trial: _Trial
) -> None:
    """A saved page cannot take the steps again, so it must show what they led to."""
    traffic, page = Traffic(context, visit.quiet), await context.new_page()
    try:
        await page.goto(live.url, timeout=visit.timeout * 1000)
    except PlaywrightError:
        return  # The check says why.
    text, values = await traffic.settle(page), await form_values(page)
    if text != live.text:
        lines = first_difference(live.text, text)
        trial.notes.append(f"The live page and its replay differ: {lines}.")
    if change := lost_value(expected_values([trial.example]), live.text, text):
        trial.problems.append(Finding("replay", f"The replay differs from the page: {change}."))
    if lost := Counter(live.form_values.splitlines()) - Counter(values.splitlines()):
        message = f'The replay has lost the value of a form field, "{next(iter(lost))[:120]}".'
        trial.problems.append(Finding("replay", message))


async def _visit_again(
    visit: Visit, context: BrowserContext, live: Recording, trial: _Trial
) -> None:
    try:
        visited = await carry_out(visit, context)
    except (InputError, PlaywrightError) as error:
        reason = first_line(error) if isinstance(error, PlaywrightError) else error
        trial.problems.append(Finding("replay", f"The visit fails offline. {reason}"))
        return
    await trial.last_page.add_page(visited.page, visited.text)
    trial.is_as_loaded = not (visit.has_steps or visit.wait_for or visited.has_grown)
    text = trial.scrubber.answer(visited.text) if trial.scrubber else visited.text
    if text != live.text:
        lines = first_difference(live.text, text)
        trial.notes.append(f"The live page and its replay differ: {lines}.")
    for difference in compare_json(live.answer, visited.answer).differences[:1]:
        source = "selectors give" if live.is_drafted else "script returns"
        message = (
            f"Offline, the {source} another answer. {difference.path}: "
            f"{str(difference.expected)[:200]} became {str(difference.actual)[:200]}."
        )
        trial.problems.append(Finding("replay", message))


async def _needs_browser(trial: _Trial, visit: Visit, browser: Browser) -> bool:
    """Whether part of the answer is not on the page as it first loads."""
    example, content = trial.example, SnapshotContent()
    if trial.is_as_loaded or not value_problems(example, content):
        return bool(value_problems(example, trial.last_page))
    archive = load_archive(trial.snapshot, example.url)
    async with replaying(example, archive, browser) as (context, _):
        traffic, page = Traffic(context, visit.quiet), await context.new_page()
        with suppress(PlaywrightError):  # The check says why.
            await page.goto(example.url, timeout=visit.timeout * 1000)
            await content.add_page(page, await traffic.settle(page))
    return bool(value_problems(example, content))


def _conclude(report: CheckReport, trial: _Trial, candidate: Candidate) -> Checked:
    report.problems += trial.problems
    report.notes += trial.notes
    if trial.misses:
        more = f", and {len(trial.misses) - 3} more" if len(trial.misses) > 3 else ""
        listed = ", ".join(miss[:200] for miss in trial.misses[:3])
        report.notes.append(f"The replay could not answer {listed}{more}.")
    if scrubber := trial.scrubber:
        # The script typed the real secrets into the replay, which these messages may quote.
        report.notes = scrubber.answer(report.notes)
        report.problems = [
            replace(item, message=scrubber.answer(item.message)) for item in report.problems
        ]
    if trial.last_page.texts:
        _mark_derived(report, trial)
    if all(item.kind == "secret" and candidate.rules is None for item in report.problems):
        return Checked(report, replace(trial.new, archive=trial.snapshot.read_bytes()), scrubber)
    kept = user_folder() / "refused" / f"{report.id}{trial.snapshot.suffix}"
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(trial.snapshot, kept)
    report.notes.append(f"The recording is kept at {kept}, for `bananalyze add`.")
    return Checked(report, None, scrubber)


def _mark_derived(report: CheckReport, trial: _Trial) -> None:
    """An agent can find what a page computes after a click, but `check` does not click."""
    example = trial.example
    unfound = {item.path for item in value_problems(example, trial.last_page)}
    later = [item for item in report.problems if item.kind == "value" and item.path not in unfound]
    if later:
        names = sorted({field_path(item.path or "") or "$" for item in later})
        trial.new.record["derived"] = [*example.derived, *names]
        report.problems = [item for item in report.problems if item not in later]
        report.notes.append(f"Marked as derived, being shown only later: {', '.join(names)}.")
