"""`bananalyze rename`"""

import click

from bananalyze.errors import printable


@click.command("rename")
@click.argument("old")
@click.argument("new")
@click.option("--dataset", required=True, metavar="DIR", help="A folder with an examples.json.")
def command(old: str, new: str, dataset: str) -> int:
    """Give an example another id. Earlier runs keep the old one."""
    from bananalyze.catalog.edit import editable_index, rename_example

    rename_example(editable_index(dataset), old, new)
    click.echo(printable(f'Renamed "{old}" to "{new}" in {dataset}.'))
    return 0
