"""`bananalyze capture`"""

import os
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bananalyze.cli.contributing import (
    dataset_folder,
    example_options,
    print_outcome,
    storage_option,
    timeout_option,
)
from bananalyze.errors import InputError


@click.command("capture")
@click.argument("url", required=False)
@click.option(
    "--manifest",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Record the examples that this YAML or JSON file lists, with one login.",
)
@click.option(
    "-n",
    "at_once",
    type=click.IntRange(1, 64),
    metavar="N",
    help="How many of a manifest's examples to record at a time.  [default: 8]",
)
@click.option("--update", is_flag=True, help="Also record a manifest's entries that have changed.")
@click.option(
    "--format",
    type=click.Choice(["mhtml", "har"], case_sensitive=False),
    default="har",
    show_default=True,
    help="mhtml keeps one page as it is shown; har keeps all traffic, so scripts and links work.",
)
@click.option(
    "--script",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Defines `async def record(page)`. What it returns becomes the expected answer.",
)
@click.option(
    "--selectors",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Draft the expected answer from this map of fields to CSS selectors.",
)
@click.option("--wait-for", metavar="SELECTOR", help="Wait until this is on the page.")
@click.option("--next", metavar="SELECTOR", help="Click this for further pages.")
@click.option("--follow", metavar="SELECTOR", help="Open each of these as a detail page.")
@click.option(
    "--max-pages",
    type=click.IntRange(1),
    default=50,
    metavar="N",
    help="For --next, and for endless scrolling.  [default: 50]",
)
@click.option(
    "--explore",
    type=click.IntRange(0, 10_000),
    default=0,
    metavar="N",
    help="Also follow up to N of the site's links, nearest first.",
)
@click.option("--scroll/--no-scroll", default=True, help="Scroll for lazy content.  [default: on]")
@storage_option
@timeout_option
@click.option("--headed", is_flag=True, help="Click through by hand, then close the window.")
@example_options
def command(
    dataset: str,
    manifest: Path | None,
    at_once: int | None,
    update: bool,
    headed: bool,
    **options: Any,
) -> int:
    """Record URL as a new example: scrub it, replay it offline, check it, and store it.

    With only --dataset and --id, turn that dataset's live example into a snapshot.

    With --manifest, record each example of the file that the dataset lacks. The other options
    are then defaults for its examples, and --id chooses among them.
    """
    folder, source = dataset_folder(dataset), click.get_current_context().get_parameter_source
    given = {key: value for key, value in options.items() if source(key) != ParameterSource.DEFAULT}
    if manifest is None:
        if at_once or update:
            raise InputError("-n and --update need --manifest.")
        return _capture_one(folder, given, headed)
    if "url" in given:
        raise InputError("Give a URL or --manifest, not both.")
    if headed:
        raise InputError(
            "--headed records one example. To sign in by hand for a manifest, see --storage."
        )
    from bananalyze.cli.capture_manifest import capture_manifest

    return capture_manifest(manifest, folder, given, at_once, update=update)


def _capture_one(dataset: Path, given: dict[str, Any], headed: bool) -> int:
    import asyncio

    from bananalyze.capture.contribute import capture
    from bananalyze.capture.options import Options, with_files

    options = Options.of(with_files(given))
    if headed and sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        raise InputError("--headed needs a display. Without one, click through with --script.")
    candidate = options.candidate(dataset)
    candidate.complete()
    visit = options.visit(candidate)
    if headed:
        click.echo("Click through everything that an agent may need, then close the window.")
    report = asyncio.run(capture(visit, options.format, candidate, by_hand=headed))
    return print_outcome(report, dataset)
