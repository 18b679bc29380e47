"""`bananalyze add`"""

from pathlib import Path
from typing import Any

import click

from bananalyze.cli.contributing import dataset_folder, example_options, print_outcome


@click.command("add")
@click.argument("archive", type=click.Path(path_type=Path), required=False)
@click.option("--snapshot-of", metavar="ID", help="Use this example's snapshot, and not a file.")
@click.option("--url", help="The page that the example starts at.  [default: the file's first]")
@example_options
def command(archive: Path | None, snapshot_of: str | None, dataset: str, **given: Any) -> int:
    """Add an MHTML, HTML, HAR, WARC or WACZ file as an example, without its secrets."""
    import asyncio

    from bananalyze.capture.add import add_archive
    from bananalyze.capture.borrow import add_with_snapshot_of
    from bananalyze.capture.options import Options, with_files

    candidate = Options.of(with_files(given)).candidate(dataset_folder(dataset))
    if archive and not snapshot_of:
        report = asyncio.run(add_archive(archive, candidate))
    elif snapshot_of and not archive:
        report = asyncio.run(add_with_snapshot_of(snapshot_of, candidate))
    else:
        raise click.UsageError("Give either a file to add or --snapshot-of.")
    return print_outcome(report, candidate.dataset)
