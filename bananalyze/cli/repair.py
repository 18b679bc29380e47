"""`bananalyze repair`"""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bananalyze.cli.contributing import storage_option, timeout_option
from bananalyze.errors import InputError, printable

if TYPE_CHECKING:
    from bananalyze.capture.repair.plan import Job
    from bananalyze.capture.repair.repair import RepairOptions


@click.command("repair")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--dataset", metavar="D", help="The folder to repair.  [default: the run's]")
@click.option("-id", "--id", "ids", multiple=True, metavar="IDS", help="Only these examples.")
@click.option(
    "--script",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Defines `async def record(page)`, which signs in from the example's start page.",
)
@storage_option
@click.option(
    "--explore",
    type=click.IntRange(0, 10_000),
    default=0,
    metavar="N",
    help="Also follow up to N links from the missed pages of each snapshot.",
)
@timeout_option
def command(
    run: Path,
    dataset: str | None,
    ids: tuple[str, ...],
    script: Path | None,
    storage: Path | None,
    explore: int,
    timeout: float,
) -> int:
    """Fetch the GETs that RUN missed from the live site, and add them to its snapshots."""
    import asyncio

    from bananalyze.capture.repair.plan import plan_repair
    from bananalyze.capture.repair.repair import RepairOptions
    from bananalyze.capture.saved_login import load_storage
    from bananalyze.capture.visit import load_script
    from bananalyze.storage.folder import RunFolder

    folder = RunFolder.open(run)
    options = RepairOptions(
        load_script(script) if script else None,
        load_storage(storage) if storage else None,
        explore,
        timeout,
    )
    if not (jobs := plan_repair(folder, dataset, ids)):
        click.echo(f"{run} missed nothing, so there is nothing to repair.")
        return 0
    code, repaired = asyncio.run(_repair_all(jobs, options))
    click.echo(f"Repaired {repaired} of {len(jobs)} snapshots with misses.")
    if repaired:
        words = ["--failed", str(run), *(["--dataset", dataset] if dataset else [])]
        click.echo(f"To run the failed examples again: bananalyze AGENT {shlex.join(words)}")
    return code


async def _repair_all(jobs: list[Job], options: RepairOptions) -> tuple[int, int]:
    """Goes on past a failure. Gives the exit code, and how many snapshots have changed."""
    from playwright.async_api import async_playwright

    from bananalyze.browser.contexts import launch_offline
    from bananalyze.capture.repair.repair import repair
    from bananalyze.report.text.wording import counted

    code = repaired = 0
    async with async_playwright() as playwright, await launch_offline(playwright) as browser:
        for job in jobs:
            others = f" and {len(job.examples) - 1} more" if job.examples[1:] else ""
            name = f'"{job.examples[0].id}"{others}'
            try:
                outcome = await repair(job, options, browser)
            except InputError as error:
                click.echo(printable(f"bananalyze: {name} is unchanged: {error}"), err=True)
                code = 2
                continue
            if outcome.refusal:
                lines = [f"{name} is unchanged: {outcome.refusal}.", outcome.advice]
                code = max(code, 1)
            else:
                fetched = counted(outcome.fetched, "missed request")
                lines = [f"{name}: {fetched} fetched, {counted(outcome.added, 'response')} added."]
            for reason, urls in outcome.left.items():
                lines.append(f"{len(urls)} not fetched, since {reason}. Such as {urls[0][:200]}")
            click.echo("\n  ".join(printable(line).replace("\n", " ") for line in lines))
            repaired += bool(outcome.added)
    return code, repaired
