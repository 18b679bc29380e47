"""`bananalyze draft`"""

from pathlib import Path

import click

from bananalyze.cli.contributing import dataset_folder, how_to_review, listed
from bananalyze.errors import InputError


@click.command("draft")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--dataset", required=True, metavar="DIR", help="The folder to write the answers to.")
@click.option("-id", "--id", "ids", multiple=True, metavar="IDS", help="Only these examples.")
@click.option("--replace", is_flag=True, help="Overwrite confirmed answers too.")
def command(run: Path, dataset: str, ids: tuple[str, ...], replace: bool) -> int:
    """Take the answers of RUN as expected answers, tagged `unreviewed` until they are confirmed."""
    from bananalyze.capture.candidate import writable_index
    from bananalyze.capture.draft import choose_drafts, store_drafts
    from bananalyze.catalog.local import read_examples
    from bananalyze.catalog.select import Selection
    from bananalyze.storage.folder import RunFolder

    index = writable_index(folder := dataset_folder(dataset))
    if not index.exists():
        raise InputError(f"{folder}: not a dataset; it has no {index.name}.")
    examples = Selection.of(ids=ids).choose(read_examples(index), str(index))
    drafts = choose_drafts(RunFolder.open(run), examples, replace=replace)
    store_drafts(folder, drafts, replace=replace)

    groups = {
        "had a different answer before, so look at them closely": drafts.overwritten,
        "took the commonest answer of attempts that disagree": drafts.disputed,
        "unchanged, since the agent gave the stored answer": drafts.agreed,
        "unchanged, since only --replace overwrites a confirmed answer": drafts.protected,
        **{f"unchanged, since {why}": names for why, names in drafts.unanswered.items()},
    }
    click.echo(f"Drafted {len(drafts.answers)} of the expected answers in {folder}.")
    for words, names in groups.items():
        if names:
            click.echo(f"  {len(names)} {words}: {listed(names)}.")
    if drafts.answers:
        click.echo(how_to_review(folder))
    return 1 if drafts.unanswered else 0
