"""`bananalyze remove`"""

import click

from bananalyze.errors import printable


@click.command("remove")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--dataset", required=True, metavar="DIR", help="A folder with an examples.json.")
def command(ids: tuple[str, ...], dataset: str) -> int:
    """Remove examples, and delete those of their snapshots that no other example uses."""
    from bananalyze.catalog.edit import editable_index, remove_examples

    remove_examples(editable_index(dataset), ids)
    what = f'"{ids[0]}"' if len(set(ids)) == 1 else f"{len(set(ids))} examples"
    click.echo(printable(f"Removed {what} from {dataset}."))
    return 0
