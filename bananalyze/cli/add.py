"""`bananalyze add`"""

from pathlib import Path
from typing import Any

import click

from bananalyze.cli.contributing import dataset_folder, example_options, print_outcome


@click.command("add")
@click.argument("archive", type=click.Path(path_type=Path))
@click.option("--url", help="The page that the example starts at.  [default: the file's first]")
@example_options
def command(archive: Path, dataset: str, **given: Any) -> int:
    """Add an MHTML, HTML, HAR, WARC or WACZ file as an example, without its secrets."""
    import asyncio

    from bananalyze.capture.add import add_archive
    from bananalyze.capture.options import Options, with_files

    candidate = Options.of(with_files(given)).candidate(dataset_folder(dataset))
    report = asyncio.run(add_archive(archive, candidate))
    return print_outcome(report, candidate.dataset)
