from pathlib import Path

import click


@click.command("generate")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", type=int, required=True, help="Decides the sites' data and markup.")
@click.option("--site", "sites", multiple=True, metavar="NAME", help="Only this site; repeatable.")
@click.option("--tags", multiple=True, metavar="TEXT", help="Only examples with all of these tags.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="At most N examples, spread over the sites.",
)
@click.option("--replace", is_flag=True, help="Replace the examples generated in DIR before.")
def command(
    folder: Path,
    seed: int,
    sites: tuple[str, ...],
    tags: tuple[str, ...],
    limit: int | None,
    replace: bool,
) -> int:
    """Make a fresh synthetic dataset in DIR.

    It has the sites and kinds of task of the bundled dataset, with other data and other markup.
    The same seed gives the same expected answers.
    """
    import shlex

    from rich.console import Console
    from rich.progress import Progress

    from bananalyze.capture.generate import generate

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Recording", total=None)
        examples = generate(
            folder,
            seed,
            sites=[site.strip().lower() for site in sites],
            tags=tags,
            limit=limit,
            replace=replace,
            on_progress=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    count = "1 example" if len(examples) == 1 else f"{len(examples)} examples"
    click.echo(f"Recorded {count} with seed {seed}. To run an agent on the set:")
    click.echo(f"  bananalyze AGENT --dataset {shlex.quote(str(folder))}")
    return 0
