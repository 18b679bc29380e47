"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from bananalyze.catalog.select import Selection
from bananalyze.cli.output_file import OUTPUT_FILE

dataset_option = click.option(
    "--dataset",
    metavar="D",
    help="A folder with examples.json, that file, JSONL tasks, an exported folder, "
    "hf://owner/name[@revision], or `bananalyzer`.  [default: the bundled dataset]",
)

_LISTS = {
    "intent": (
        ("-i", "--intent", "-t", "--type"),
        "detail, listing, listing_detail, task, interactive…",
    ),
    "ids": (("-id", "--id"), "Only these ids, comma-separated; _ may stand for -."),
    "skip": (("-skip", "--skip"), "Not these ids."),
    "category": (("-c", "--category"), "Only this category."),
    "subcategory": (("--subcategory",), "Only this subcategory."),
    "domain": (("-d", "--domain"), "Only this domain and its subdomains."),
    "source": (("--source_type", "--source-type"), "mhtml, html, har, hosted or site."),
    "tags": (("-tags", "--tags"), "Has all of these tags."),
    "skip_tags": (("-skip_tags", "--skip_tags", "--skip-tags"), "Has none of these tags."),
}
_FILTERS = [
    *(
        click.option(*flags, name, multiple=True, metavar="TEXT", help=meaning)
        for name, (flags, meaning) in _LISTS.items()
    ),
    click.option("--test", is_flag=True, help="Use the dataset's test_examples.json."),
    click.option("--limit", type=click.IntRange(1), metavar="N", help="A seeded sample of N."),
    click.option(
        "--seed", type=int, default=0, metavar="S", help="The sample's seed.  [default: 0]"
    ),
]


def filter_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the filters, and passes them on as one argument, `selection`."""

    @wraps(command)
    def with_selection(**arguments: Any) -> int:
        filters = {name: arguments.pop(name) for name in (*_LISTS, "test", "limit", "seed")}
        return command(selection=Selection.of(**filters), **arguments)

    decorated: Callable[..., int] = with_selection
    for option in reversed(_FILTERS):
        decorated = option(decorated)
    return decorated


def gate_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds what a CI job needs: `fail_under` and `junitxml`."""
    fail_under = click.option(
        "--fail-under",
        metavar="PERCENT",
        type=_percent,
        help="Exit with 0 if at least this share passes and nothing ended in `error`.",
    )
    junit = click.option(
        "--junitxml",
        metavar="FILE",
        type=OUTPUT_FILE,
        help="Also write a JUnit report.",
    )
    return fail_under(junit(command))


def _percent(text: str) -> float:
    if not 0 <= (number := float(text.removesuffix("%"))) <= 100:
        raise ValueError(f"{text} is not from 0 to 100.")
    return number
