"""A summary that fits in a pull request's comment."""

import heapq
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bananalyze.errors import printable
from bananalyze.files import write_atomic
from bananalyze.grading.json.kinds import each_kind_in_turn
from bananalyze.report.explained import explained
from bananalyze.report.summary import Summary, summarise
from bananalyze.report.text import wording
from bananalyze.report.text.differences import value_pair
from bananalyze.report.text.failures import short_reason
from bananalyze.report.text.tables import (
    Table,
    field_table,
    flaky_line,
    group_table,
    repeats_table,
    weakest_first,
)
from bananalyze.storage.folder import RunFolder
from bananalyze.types.result import Result

# GitHub refuses a comment of more than 65,536 characters.
_ROWS = 20
_CELL = 160
_UNPAIRED = {"missing row", "extra row"}
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]")
# GitHub turns these into links and notifications, however they are escaped.
_LINKED = re.compile(r"[@#]|:(?=//|\w+:)|(?<=www)\.", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def text(untrusted: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(printable(untrusted).split()))
    return _LINKED.sub(lambda mark: _WORD_JOINER + mark[0] + _WORD_JOINER, escaped)


def table(cells: Table) -> str:
    rule = ["---" if column < cells.labels else "--:" for column in range(len(cells.header))]
    header, *rows = (
        [text(wording.clip(cell, _CELL)) for cell in row] for row in (cells.header, *cells.rows)
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def write_markdown(run: RunFolder, path: Path) -> None:
    running = run.is_running()
    summary = summarise(run.manifest, run.results(), run.examples)
    blocks = [*_headline(summary, running), *_breakdowns(summary), *_failures(run, summary)]
    write_atomic(path, "\n\n".join(blocks) + "\n")


def _headline(summary: Summary, running: bool) -> Iterator[str]:
    yield f"## bananalyze: {text(wording.run_label(summary.manifest))}"
    not_graded = wording.not_graded(summary.overall, summary.unfinished)
    for kind, group in wording.headline_groups(summary).items():
        if group.graded:
            start = f"{kind}: pass rate " if kind else "Pass rate "
            figures = "".join(wording.headline(group, "**{}**".format))
            yield start + figures + (not_graded and f"; **{not_graded}**")
    counts = ", ".join(f"{n:,} {status}" for status, n in wording.status_counts(summary).items())
    basis = wording.interval_basis(summary.overall) if summary.overall.graded else ""
    yield f"{counts}. {basis}".strip()
    if usage := wording.usage_line(summary.usage):
        yield text(f"Usage: {usage}")
    yield from (f"> {text(note.text)}" for note in wording.notes_on(summary, running=running))


def _breakdowns(summary: Summary) -> Iterator[str]:
    if summary.by_intent:
        yield table(group_table("Intent", summary.by_intent))
    if summary.repeats:
        yield table(repeats_table(summary))
        yield text(flaky_line(summary, _ROWS))
    for title, groups in (("Category", summary.by_category), ("Tag", summary.by_tag)):
        if groups:
            cells = group_table(title, weakest_first(groups))
            yield _folded(f"By {title.lower()}, weakest first", cells, len(groups))
    if summary.by_field:
        yield _folded("By field, costliest first", field_table(summary), len(summary.by_field))


def _failures(run: RunFolder, summary: Summary) -> Iterator[str]:
    failures = (result for result in run.results() if result.status not in ("passed", "skipped"))
    first = heapq.nsmallest(_ROWS, failures, key=lambda r: (r.status != "error", r.id, r.attempt))
    examples = cache(run.examples)
    rows = [
        [wording.episode_label(result, run.manifest), result.status, *_cause(result)]
        for result in (explained(saved, examples) for saved in first)
    ]
    if rows:
        overall = summary.overall
        cells = Table(["Example", "Status", "Why", "Expected", "Actual"], rows, labels=5)
        yield _folded("Not passed", cells, overall.failed + overall.timeout + overall.error)


def _cause(result: Result) -> list[str]:
    """The reason, with the values of the first difference of the commonest kind."""
    failed = (grader for grader in result.graders.values() if not grader.passed)
    firsts = each_kind_in_turn(next((g.differences for g in failed if g.differences), []), _ROWS)
    if not firsts:
        return [short_reason(result), "", ""]
    shown = firsts[0]
    # Rows that are missing and rows that were given in their place say most side by side.
    rows = {item.reason: item for item in reversed(firsts)}
    if shown.reason in _UNPAIRED and rows.keys() >= _UNPAIRED:
        shown = rows["missing row"].model_copy(update={"actual": rows["extra row"].actual})
    return [short_reason(result), *map(str, value_pair(shown, 80))]


def _folded(title: str, cells: Table, total: int) -> str:
    shown = cells._replace(rows=cells.rows[:_ROWS])
    part = f"{len(shown.rows)} of {total:,}" if total > len(shown.rows) else f"{total:,}"
    return f"<details><summary>{title} ({part})</summary>\n\n{table(shown)}\n\n</details>"
