"""`bananalyze capture`"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bananalyze.cli.contributing import (
    example_options,
    print_outcome,
    storage_option,
    timeout_option,
)
from bananalyze.errors import InputError

if TYPE_CHECKING:
    from bananalyze.capture.candidate import Candidate
    from bananalyze.capture.record import Format


@click.command("capture")
@click.argument("url", required=False)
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
    candidate: Candidate, format: Format, script: Path | None, headed: bool, **steps: Any
) -> int:
    """Record URL as a new example: scrub it, replay it offline, check it, and store it.

    With only --dataset and --id, turn that dataset's live example into a snapshot.
    """
    import asyncio

    from bananalyze.capture.contribute import capture
    from bananalyze.capture.visit import Visit, load_script, load_storage

    if format == "mhtml" and (steps["next"] or steps["follow"] or steps["explore"]):
        raise InputError(
            "--next, --follow and --explore need --format har: an MHTML file holds one page."
        )
    if headed and sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        raise InputError("--headed needs a display. Without one, click through with --script.")
    candidate.complete()
    if "://" not in candidate.fields.get("url", ""):
        raise InputError("The URL to record is missing.")
    saved = steps["storage"] or candidate.saved_login()
    steps["storage"] = load_storage(saved) if saved else None
    visit = Visit(candidate.fields["url"], script=load_script(script) if script else None, **steps)
    if headed:
        click.echo("Click through everything that an agent may need, then close the window.")
    report = asyncio.run(capture(visit, format, candidate, by_hand=headed))
    return print_outcome(report, candidate.dataset)
