"""`bananalyze compare`."""

from pathlib import Path

import click

from bananalyze.cli.output_file import OUTPUT_FILE
from bananalyze.errors import printable


@click.command("compare")
@click.argument("run_a", metavar="A", type=click.Path(path_type=Path))
@click.argument("run_b", metavar="B", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the comparison as JSON.")
@click.option("--markdown", type=OUTPUT_FILE, help="Also write it as Markdown, for a pull request.")
@click.option("--html", type=OUTPUT_FILE, help="Also write one HTML file, with both runs' answers.")
@click.option(
    "--fail-on-regression", is_flag=True, help="Exit with 1 if any example passed or scored less."
)
@click.option(
    "--fail-if-worse",
    is_flag=True,
    help="Exit with 1 if B is worse by more than chance; for agents that vary from run to run.",
)
@click.option(
    "--allow-partial", is_flag=True, help="Let a gate pass where B did not grade all that A graded."
)
def command(
    run_a: Path,
    run_b: Path,
    as_json: bool,
    markdown: Path | None,
    html: Path | None,
    fail_on_regression: bool,
    fail_if_worse: bool,
    allow_partial: bool,
) -> int:
    """Say what was fixed and what regressed from run A to run B, and whether it is real."""
    from bananalyze.files import dump_json, write_atomic
    from bananalyze.report.comparison.figures import NothingInCommon, compare_runs
    from bananalyze.report.comparison.gates import failures_of
    from bananalyze.report.comparison.text import comparison_markdown, print_comparison
    from bananalyze.storage.folder import RunFolder

    try:
        comparison = compare_runs(RunFolder.open(run_a), RunFolder.open(run_b))
    except NothingInCommon as error:
        if not (fail_on_regression or fail_if_worse):
            raise
        return _report([str(error)])
    failures = failures_of(
        comparison,
        any_regression=fail_on_regression,
        if_worse=fail_if_worse,
        allow_partial=allow_partial,
    )
    if as_json:
        click.echo(dump_json({**comparison.to_json(), "failures": failures}, indent=2))
    else:
        print_comparison(comparison)
    if markdown:
        write_atomic(markdown, comparison_markdown(comparison, failures))
    if html:
        from bananalyze.report.comparison.page import write_comparison_html

        write_comparison_html(comparison, failures, html)
    return _report(failures)


def _report(failures: list[str]) -> int:
    for failure in failures:
        click.echo(printable(f"Failed: {failure}"), err=True)
    return 1 if failures else 0
