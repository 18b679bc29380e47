"""Why a comparison should fail a CI job."""

from collections.abc import Iterator

from bananalyze.report.comparison.figures import RunComparison
from bananalyze.report.stats.paired import PairedTest
from bananalyze.report.text import wording


def failures_of(
    comparison: RunComparison, *, any_regression: bool, if_worse: bool, allow_partial: bool
) -> list[str]:
    """A sentence for each reason. With neither gate there is none."""
    regressions = list(_regressions(comparison)) if any_regression else []
    falls = [
        fall for test, fall in _falls(comparison) if regressions or (if_worse and test.is_worse)
    ]
    partial = (any_regression or if_worse) and not allow_partial
    return [*regressions, *falls, *(_gaps(comparison) if partial else ())]


def _regressions(comparison: RunComparison) -> Iterator[str]:
    lists = {"regressed": comparison.regressed, "scored lower": comparison.scored_lower}
    for verb, changes in lists.items():
        if ids := [change.id for change in changes]:
            yield f"{wording.counted(len(ids), 'example')} {verb}: {wording.some_of(ids)}."


def _falls(comparison: RunComparison) -> Iterator[tuple[PairedTest, str]]:
    if comparison.passes.difference < 0:
        before, after = (wording.rate_of(group.pass_rate) for group in comparison.shared)
        yield comparison.passes, f"The pass rate fell from {before} to {after}."
    if comparison.scores.difference < 0:
        before, after = (wording.score_of(group.mean_score) for group in comparison.shared)
        yield comparison.scores, f"The mean score fell from {before} to {after}."


def _gaps(comparison: RunComparison) -> Iterator[str]:
    a, b = comparison.sides
    if ids := comparison.not_graded_in_b:
        gap = f"{b.name} did not grade all that {a.name} graded, "
        gap += f"in {wording.counted(len(ids), 'example')} ({wording.some_of(ids)})"
    elif b.summary.overall.error or b.summary.unfinished:
        gap = f"{b.name} has harness errors or unfinished episodes"
    else:
        return
    yield f"{gap}, which could hide a regression. --allow-partial accepts that."
