"""`bananalyze view`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bananalyze.cli.output_file import OUTPUT_FILE

if TYPE_CHECKING:
    from bananalyze.storage.folder import RunFolder

# A run that was typed a moment ago reads its dataset before it makes its folder.
_GRACE_SECONDS = 5


@click.command("view")
@click.argument("folder", metavar="RUN", type=click.Path(path_type=Path))
@click.option("--html", type=OUTPUT_FILE, help="Write the report as one HTML file.")
@click.option("--markdown", type=OUTPUT_FILE, help="Write a summary for a pull request.")
@click.option("--csv", type=OUTPUT_FILE, help="Write a row for each episode.")
@click.option("--junitxml", type=OUTPUT_FILE, help="Write JUnit XML.")
@click.option("--serve", is_flag=True, help="Serve the dashboard even if the run has ended.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="Serve the dashboard on this port of 127.0.0.1. Default: any free one.",
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
def command(
    folder: Path, serve: bool, port: int | None, no_open: bool, **files: Path | None
) -> int:
    """Open the report of RUN, or follow RUN while it is going.

    With --html, --markdown, --csv or --junitxml, write those files and open nothing.
    """
    from bananalyze.storage.starting import open_when_started

    wanted = {form: path for form, path in files.items() if path}
    serve = serve or port is not None
    run = open_when_started(folder, _GRACE_SECONDS if serve or not wanted else 0, click.echo)
    if serve or (not wanted and run.is_running()):
        _write(run, wanted)
        _serve(run, port or 0, no_open)
    elif wanted:
        _write(run, wanted)
    else:
        report = run.path / "report.html"
        _write(run, {"html": report})
        _open(report.resolve().as_uri(), no_open)
    return 0


def _write(run: "RunFolder", paths: dict[str, Path]) -> None:
    from bananalyze.report.html.file import write_html
    from bananalyze.report.junit import write_junit
    from bananalyze.report.text.markdown import write_markdown
    from bananalyze.report.text.spreadsheet import write_csv

    for form, path in paths.items():
        if form == "html":
            write_html(run, path)
        else:
            {"markdown": write_markdown, "csv": write_csv, "junitxml": write_junit}[form](run, path)
        click.echo(f"Wrote {path}")


def _serve(run: "RunFolder", port: int, no_open: bool) -> None:
    from bananalyze.server import running
    from bananalyze.server.dashboard import dashboard_app

    app = dashboard_app(run)
    listener, address = running.listen("127.0.0.1", port)
    with listener:
        click.echo(f"Dashboard: {address}/ (Ctrl-C stops it, and leaves the run alone)")
        # A browser named by BROWSER is waited for, and would wait for this server in turn.
        threading.Thread(target=_open, args=(address, no_open), daemon=True).start()
        running.run(app, listener)


def _open(address: str, no_open: bool) -> None:
    # With no display, Python would start a text browser and wait for it.
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if not no_open and (has_display or "BROWSER" in os.environ):
        webbrowser.open(address)
