"""`bananalyze add`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bananalyze.cli.contributing import example_options, print_outcome

if TYPE_CHECKING:
    from bananalyze.capture.candidate import Candidate


@click.command("add")
@click.argument("archive", type=click.Path(path_type=Path))
@click.option("--url", help="The page that the example starts at.  [default: the file's first]")
@example_options
def command(archive: Path, candidate: Candidate) -> int:
    """Add an MHTML, HTML, HAR, WARC or WACZ file as an example, without its secrets."""
    import asyncio

    from bananalyze.capture.add import add_archive

    report = asyncio.run(add_archive(archive, candidate))
    return print_outcome(report, candidate.dataset)
