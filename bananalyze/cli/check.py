"""`bananalyze check`"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from bananalyze.catalog.select import Selection
from bananalyze.cli.contributing import print_report
from bananalyze.cli.options import dataset_option, filter_options
from bananalyze.errors import printable

if TYPE_CHECKING:
    from bananalyze.catalog.dataset import Dataset
    from bananalyze.check.findings import CheckReport


@click.command("check")
@dataset_option
@click.option("--json", "as_json", is_flag=True, help="Print an array with an object per example.")
@click.option(
    "-n",
    "at_once",
    type=click.IntRange(1, 64),
    default=4,
    metavar="N",
    help="Examples at once.  [default: 4]",
)
@filter_options
def command(dataset: str | None, as_json: bool, at_once: int, selection: Selection) -> int:
    """Verify each example: schema, checksum, secrets, a stable replay, and the expected values."""
    import asyncio

    from rich.console import Console
    from rich.progress import Progress

    from bananalyze.catalog.load import load_dataset
    from bananalyze.check.examples import check_examples

    loaded = load_dataset(dataset, selection)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Checking", total=len(loaded.examples))
        reports = asyncio.run(
            check_examples(
                loaded.examples, at_once=at_once, on_report=lambda: progress.advance(bar)
            )
        )
    for line in _leftovers(loaded):
        click.echo(printable(line), err=as_json)
    if as_json:
        click.echo(json.dumps([report.to_json() for report in reports], indent=2))
    else:
        _print(reports, loaded.name)
    return 0 if all(report.passed for report in reports) else 1


def _leftovers(dataset: Dataset) -> list[str]:
    from bananalyze.catalog.usage import leftovers_of

    lines = [f"  {path.as_posix()}" for path in leftovers_of(dataset)]
    return lines and [f"No example uses these leftovers in {dataset.folder}:", *lines]


def _print(reports: list[CheckReport], dataset: str) -> None:
    failed = [report for report in reports if not report.passed]
    for report in reports:
        if report.problems or report.notes:
            click.echo(printable(report.id) + (" (passed, with a note)" if report.passed else ""))
            print_report(report, most=50)
    if any(problem.kind == "value" for report in failed for problem in report.problems):
        click.echo('A field that the page implies rather than shows belongs in "derived".')
    skipped = sum(report.passed and report.skipped is not None for report in reports)
    click.echo(
        f"{printable(dataset)}: {len(reports) - len(failed) - skipped} passed, {len(failed)} failed"
        + (f", {skipped} skipped (live, or with a skip_reason)." if skipped else ".")
    )
