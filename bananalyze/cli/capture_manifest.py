"""`bananalyze capture --manifest`: chooses the entries to record, and says what became of each."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from shlex import quote
from typing import Any

import click
from playwright.async_api import async_playwright

from bananalyze.browser.contexts import launch_offline
from bananalyze.capture.candidate import expected_answer, has_no_answer, stored_examples
from bananalyze.capture.manifest.batch import Batch, Outcome
from bananalyze.capture.manifest.entries import Entry, Manifest, read_manifest
from bananalyze.capture.selector_map import unmatched
from bananalyze.cli.contributing import how_to_review, listed, print_report
from bananalyze.errors import InputError, printable, suggest
from bananalyze.types.example import UNREVIEWED


@dataclass(slots=True)
class _Progress:
    total: int
    done: int = 0
    stored: int = 0
    failed: list[str] = field(default_factory=list)
    was_signed_out: bool = False

    def note(self, outcome: Outcome) -> None:
        report = outcome.report
        self.done += 1
        self.stored += report.is_stored
        self.was_signed_out |= outcome.was_signed_out
        if not report.passed:
            self.failed.append(report.id)
        count = f"[{self.done:>{len(str(self.total))}}/{self.total}]"
        answer = expected_answer(outcome.new.record) if outcome.new else None
        rows = f" (rows: {len(answer)})" if isinstance(answer, list) else ""
        click.echo(f"{count} {'stored' if report.is_stored else 'FAILED'} {report.id}{rows}")
        print_report(report, most=5)


def capture_manifest(
    path: Path, dataset: Path, flags: Mapping[str, Any], at_once: int | None, *, update: bool
) -> int:
    manifest = read_manifest(path, dataset, {key: flags[key] for key in flags.keys() - {"id"}})
    chosen = _chosen(manifest, flags.get("id"), path)
    pending = [entry for entry in chosen if _is_due(entry, update)]
    skipped = [entry for entry in chosen if not _is_due(entry, update)]
    progress, stop_reason = _Progress(len(pending)), None
    if pending:
        click.echo(f"Recording {len(pending)} of {len(chosen)} examples.")
        try:
            stop_reason = asyncio.run(_record(manifest, pending, dataset, at_once, progress))
        except KeyboardInterrupt:
            click.echo(f"Stopped after storing {progress.stored}. The same command goes on.")
            raise
    counts = (
        f"{progress.stored} stored, {len(skipped)} already there, {len(progress.failed)} failed"
    )
    click.echo(f"{dataset}: {counts}.")
    if progress.failed:
        click.echo(f"Failed: {listed(progress.failed)}. The same command tries them again.")
    if progress.was_signed_out:
        click.echo(
            "The login did not work, or it has ended. The same command signs in anew. "
            "An example that needs no login can say `login: false`."
        )
    if left := progress.total - progress.done:
        click.echo(f"{left} were not recorded, since {stop_reason}. The same command goes on.")
    if changed := [entry.id for entry in skipped if entry.has_changed]:
        click.echo(
            f"Kept as stored, though the manifest now says otherwise: {listed(changed)}. "
            "--update records them again."
        )
    has_idle_selector = _print_answers(manifest, dataset)
    return 1 if progress.failed or left or has_idle_selector else 0


def _chosen(manifest: Manifest, ids: str | None, path: Path) -> list[Entry]:
    if ids is None:
        return manifest.entries
    known = {entry.id: entry for entry in manifest.entries}
    names = [ids] if ids in known else [name.strip() for name in ids.split(",")]
    for name in names:
        if name not in known:
            raise InputError(f'{path}: there is no example "{name}". {suggest(name, known)}')
    return [known[name] for name in dict.fromkeys(names)]


def _is_due(entry: Entry, update: bool) -> bool:
    return not entry.stored or entry.options.replace or (update and entry.has_changed)


async def _record(
    manifest: Manifest,
    entries: list[Entry],
    dataset: Path,
    at_once: int | None,
    progress: _Progress,
) -> str | None:
    async with async_playwright() as playwright, await launch_offline(playwright) as browser:
        batch = Batch(browser, dataset, progress.note)
        await batch.run(manifest, entries, at_once)
    return batch.stop_reason


def _print_answers(manifest: Manifest, dataset: Path) -> bool:
    """Says what is left to do about the answers. True if a selector has found nothing."""
    stored = stored_examples(dataset)
    pairs = [
        (entry, record) for entry in manifest.entries if (record := stored.get(entry.id.casefold()))
    ]
    drafts = [
        (entry.visit.selectors, record)
        for entry, record in pairs
        if entry.visit.selectors and not (entry.has_changed and record == entry.stored)
    ]
    # Once a person has confirmed the answers, a field that no page has is no longer a doubt.
    doubted = [pair for pair in drafts if UNREVIEWED in pair[1].get("tags", ())]
    idle, idle_in_drafts = (
        unmatched([(selectors, expected_answer(record)) for selectors, record in some])
        for some in (drafts, doubted)
    )
    for name in (idle := [name for name in idle if name in idle_in_drafts]):
        click.echo(
            f"The selector {printable(name)} found nothing on any page. Mend it, and run the "
            "command again with --update."
        )
    if count := sum(has_no_answer(record) for _, record in pairs):
        click.echo(
            f"{count} without an expected answer. Run an agent on them with --out RUN, and then: "
            f"bananalyze draft RUN --dataset {quote(str(dataset))}"
        )
    if count := sum(UNREVIEWED in record.get("tags", ()) for _, record in pairs):
        click.echo(f"{count} with a drafted answer. {how_to_review(dataset)}")
    return bool(idle)
