"""The summary that ends a run: each failure first, and the totals last, so they stay in view."""

import shlex

from rich.console import Console

from bananalyze.report.explained import explained_results
from bananalyze.report.summary import Summary
from bananalyze.report.text import wording
from bananalyze.report.text.console import emphasised, make_console, print_line, print_table
from bananalyze.report.text.failures import explain
from bananalyze.report.text.tables import (
    field_table,
    flaky_line,
    group_table,
    repeats_table,
    weakest_first,
)
from bananalyze.storage.folder import RunFolder
from bananalyze.types.result import Result
from bananalyze.types.run import RunManifest

_STYLES = {
    "passed": "green",
    "failed": "red",
    "timeout": "red",
    "error": "magenta",
    "skipped": "yellow",
    "unfinished": "magenta",
    "fault": "magenta",
    "caution": "yellow",
    "info": "dim",
}
_SKIPS_SHOWN = 10
_FIELDS_SHOWN = 5


def print_summary(run: RunFolder, summary: Summary, verbose: bool = False) -> None:
    console = make_console()
    skips = 0
    for result in explained_results(run):
        skips += result.status == "skipped"
        if result.status == "skipped" and skips > _SKIPS_SHOWN and not verbose:
            continue
        if result.status != "passed":
            _print_episode(console, result, run.manifest, verbose)
    console.print()
    _print_tables(console, summary, verbose)
    folder = shlex.quote(str(run.path))
    _print_totals(console, summary, folder)
    print_line(console, ("Report: ", "dim"), f"bananalyze view {folder}")


def _print_episode(console: Console, result: Result, manifest: RunManifest, verbose: bool) -> None:
    remarks = [f"score {wording.score(result.score)}"] if result.status == "failed" else []
    remarks += wording.flags_of(result)
    # One write for the episode.
    with console:
        print_line(
            console,
            (result.status.upper(), f"bold {_STYLES[result.status]}"),
            (f" {wording.episode_label(result, manifest)}", "bold"),
            (f" ({'; '.join(remarks)})" if remarks else "", "dim"),
        )
        differences, width = (100, 1000) if verbose else (3, 140)
        for words, value in explain(result, differences=differences, width=width):
            print_line(console, f"  {words}", *emphasised(value))


def _print_tables(console: Console, summary: Summary, verbose: bool) -> None:
    tables = {"Intent": summary.by_intent, "Category": summary.by_category}
    if verbose:
        tables["Tag"] = weakest_first(summary.by_tag)
    for title, groups in tables.items():
        if groups:
            print_table(console, group_table(title, groups))
    if any(field.micro_f1 < 1 for field in summary.by_field.values()):
        print_table(console, field_table(summary, None if verbose else _FIELDS_SHOWN))
    weak = [
        f"{tag} ({group.passed:,}/{group.graded:,})"
        for tag, group in weakest_first(summary.by_tag).items()
        if group.passed < group.graded
    ]
    if weak and not verbose:
        print_line(console, f"Weakest tags: {', '.join(weak[:5])}")
        console.print()
    if summary.repeats:
        print_table(console, repeats_table(summary))
        print_line(console, flaky_line(summary, len(summary.flaky) if verbose else 20))
        console.print()


def _print_totals(console: Console, summary: Summary, folder: str) -> None:
    manifest = summary.manifest
    print_line(
        console,
        (wording.agent_label(manifest), "bold"),
        " on the dataset ",
        (wording.dataset_label(manifest.dataset), "bold"),
        wording.version_suffix(manifest.dataset),
    )
    counts = wording.status_counts(summary).items()
    parts = [(f"{n:,} {status}", _STYLES[status] if n else "dim") for status, n in counts]
    print_line(console, *[piece for part in parts for piece in (", ", part)][1:])
    not_graded = wording.not_graded(summary.overall, summary.unfinished)
    for kind, group in wording.headline_groups(summary).items():
        if group.graded:
            print_line(
                console,
                f"{kind} ({group.passed:,}/{group.graded:,}): pass rate " if kind else "Pass rate ",
                *wording.headline(group, lambda figure: (figure, "bold")),
                (not_graded and f"; {not_graded}", "bold yellow"),
            )
    if summary.overall.graded:
        print_line(console, (wording.interval_basis(summary.overall), "dim"))
    if usage := wording.usage_line(summary.usage):
        print_line(console, f"Usage: {usage}")
    for note in wording.notes_on(summary, run=folder):
        print_line(console, (note.text, _STYLES[note.level]))
