"""`bananalyze serve`."""

import os
import sys
from pathlib import Path
from threading import Thread

import click

from bananalyze.cli.options import dataset_option
from bananalyze.errors import InputError, printable
from bananalyze.sessions.limits import SessionLimits


@click.command(context_settings={"show_default": True})
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="P", help="0 is any free port."
)
@click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other machines start sessions.")
@click.option(
    "--state",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Keep sessions and verdicts here. Without it they end with the server.",
)
@dataset_option
@click.option("--edit", is_flag=True, help="Let the review page change the dataset.")
@click.option(
    "--max-sessions",
    type=click.IntRange(1),
    default=SessionLimits.open_sessions,
    metavar="N",
    help="How many sessions may be open at once.",
)
@click.option(
    "--session-lifetime",
    type=click.IntRange(1, 10**9),
    default=SessionLimits.session_seconds,
    metavar="SECONDS",
    help="How long a session may stay unfinished.",
)
@click.option("--for-run", is_flag=True, hidden=True, help="No dataset; ends when stdin closes.")
def command(
    port: int,
    host: str,
    state: Path | None,
    dataset: str | None,
    edit: bool,
    max_sessions: int,
    session_lifetime: int,
    for_run: bool,
) -> int:
    """Serve the interactive sites, the session API and a dataset to browse or review."""
    from bananalyze.catalog.load import load_dataset
    from bananalyze.proxy.origins import is_loopback
    from bananalyze.server.app import create_app
    from bananalyze.server.review.routes import add_review
    from bananalyze.server.review.store import why_not_editable
    from bananalyze.server.running import listen, run
    from bananalyze.sessions.store import Store

    if edit and (dataset or "").startswith("hf://"):
        raise InputError(
            f"--edit: {dataset} is on Hugging Face. Edit the folder that it was exported from."
        )
    examples = None if for_run else load_dataset(dataset)
    if edit and examples and (reason := why_not_editable(examples)):
        raise InputError(f"--edit: {reason}")
    listener, url = listen(host, port)
    loopback_only = is_loopback(listener.getsockname()[0])
    if edit and not loopback_only:
        raise InputError(
            f"--edit: with --host {host}, anyone on the network could change the dataset. "
            "Leave --host out, and forward the port over SSH."
        )
    store = Store(state, SessionLimits(max_sessions, session_lifetime))
    app = create_app(store, examples, loopback_only=loopback_only)
    if examples is not None:
        add_review(app, examples, edit=edit)
    click.echo(f"Serving at {url}")
    if examples is None:
        Thread(target=_end_with_parent, daemon=True).start()
    else:
        click.echo(f"  Examples  {url}/examples  ({printable(examples.name)})")
        click.echo(f"  Review    {url}/review  ({'saves each edit' if edit else 'read-only'})")
        click.echo(f"  API       {url}/api/docs")
    run(app, listener)
    return 0


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(0)
