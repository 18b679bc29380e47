"""What the commands that build a dataset share: the options of an example, and their messages."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

import click

from bananalyze.errors import InputError, printable

if TYPE_CHECKING:
    from bananalyze.check.findings import CheckReport

_MOST_LISTED = 20
_FILE = click.Path(path_type=Path)
_TEXTS = {
    "--intent": ("I", "detail, listing or listing_detail."),
    "--goal": ("TEXT", "What the agent is asked to do."),
    "--category": ("C", "Such as e-commerce."),
    "--subcategory": ("C", "Such as products."),
    "--licence": ("L", "The terms under which the page may be shared."),
}
_LISTS = {
    "--tags": "Tags, such as pagination.",
    "--derived": "Fields that the page implies rather than shows.",
    "--secret": "Scrub these cookies, headers, parameters and fields too.",
    "--keep": "Do not scrub these.",
}
_OPTIONS = [
    click.option("--dataset", required=True, metavar="DIR", help="Made if it does not exist."),
    click.option("--id", metavar="ID", help="Also names the snapshot's folder."),
    *(click.option(flag, metavar=word, help=meaning) for flag, (word, meaning) in _TEXTS.items()),
    click.option("--expected", type=_FILE, metavar="FILE", help="The right answer, as JSON."),
    click.option("--schema", type=_FILE, metavar="FILE", help="The answer's fields, as JSON."),
    *(
        click.option(flag, multiple=True, metavar="A,B", help=meaning)
        for flag, meaning in _LISTS.items()
    ),
    click.option("--no-scrub", is_flag=True, help="Keep all secrets; `check` will then fail."),
    click.option("--replace", is_flag=True, help="Replace the example that has this id."),
]
storage_option = click.option(
    "--storage",
    type=_FILE,
    metavar="FILE",
    help="Start from these cookies and local storage, as Playwright saves them.",
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=30,
    metavar="SECONDS",
    help="For each step.  [default: 30]",
)


def example_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def dataset_folder(name: str) -> Path:
    if name.startswith("hf://"):
        raise InputError(f"{name}: change the examples in a folder, then upload it with `push`.")
    return Path(name).expanduser()


def how_to_review(dataset: Path) -> str:
    return f"To confirm them: bananalyze serve --dataset {quote(str(dataset))} --edit"


def listed(ids: list[str]) -> str:
    more = f" and {len(ids) - _MOST_LISTED} more" if ids[_MOST_LISTED:] else ""
    return printable(", ".join(ids[:_MOST_LISTED])) + more


def print_outcome(report: CheckReport, dataset: Path) -> int:
    """Says what became of a new example, and gives the exit code."""
    if report.is_stored:
        rest = "." if report.passed else ", but it will not pass `check` until this is put right:"
        click.echo(f'Added "{report.id}" to {dataset}{rest}')
    else:
        click.echo(f'"{report.id}" failed its check, so {dataset} is unchanged.')
    print_report(report, most=20 if report.is_stored else None)
    return 0 if report.passed else 1


def print_report(report: CheckReport, *, most: int | None = None) -> None:
    lines = [problem.message for problem in report.problems[:most]]
    if hidden := len(report.problems) - len(lines):
        advice = "; `check --json` lists them all" if report.is_stored else ""
        lines.append(f"… and {hidden} more{advice}.")
    for line in (*lines, *report.notes):
        click.echo("  " + printable(line).replace("\n", " "))
