"""What `capture`, `add` and `check` share: the options of a new example, and printing a report."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from bananalyze.errors import InputError, printable
from bananalyze.files import read_json
from bananalyze.types.records import normalise_intent

if TYPE_CHECKING:
    from bananalyze.capture.candidate import Candidate
    from bananalyze.check.findings import CheckReport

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
    click.option("--id", required=True, metavar="ID", help="Also names the snapshot's folder."),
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
    """Adds the options, and passes them on with `url` as one argument, `candidate`."""

    @wraps(command)
    def with_candidate(**arguments: Any) -> int:
        candidate = _candidate(arguments)
        return command(candidate=candidate, **arguments)

    decorated: Callable[..., int] = with_candidate
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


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
        lines.append(f"… and {hidden} more; `check --json` lists them all.")
    for line in (*lines, *report.notes):
        click.echo("  " + printable(line).replace("\n", " "))


def _candidate(arguments: dict[str, Any]) -> Candidate:
    """Takes its own options out of `arguments`."""
    from bananalyze.archives.scrub.rules import Rules
    from bananalyze.capture.candidate import Candidate

    lists = {
        flag[2:]: [
            word.strip() for word in ",".join(arguments.pop(flag[2:])).split(",") if word.strip()
        ]
        for flag in _LISTS
    }
    intent, url = arguments.pop("intent"), arguments.pop("url")
    fields = {
        "id": arguments.pop("id"),
        "url": url and _web_address(url),
        "type": intent and normalise_intent(intent),
        **{name: arguments.pop(name) for name in ("goal", "category", "subcategory", "licence")},
        **{name: lists[name] for name in ("tags", "derived")},
    }
    if schema := arguments.pop("schema"):
        fields["schema_"] = read_json(schema)
        if not isinstance(fields["schema_"], dict):
            raise InputError(f"{schema}: expected a JSON object that describes the fields.")
    if expected := arguments.pop("expected"):
        if (answer := read_json(expected)) is None:
            raise InputError(f"{expected}: the expected answer is null.")
        fields["evals"] = [{"type": "json_match", "expected": answer}]
    if (dataset := arguments.pop("dataset")).startswith("hf://"):
        raise InputError(f"{dataset}: add examples to a folder, then upload it with `push`.")
    rules = Rules(secret=tuple(lists["secret"]), keep=tuple(lists["keep"]))
    return Candidate(
        Path(dataset).expanduser(),
        {key: value for key, value in fields.items() if value},
        replace=arguments.pop("replace"),
        rules=None if arguments.pop("no_scrub") else rules,
    )


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url.strip()
    except ValueError:
        pass
    raise InputError(f'"{url}" is not a web address such as https://example.com/page.')
