"""The figures at the top of a comparison's page, with the two runs side by side."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bananalyze.report.comparison.figures import RunComparison
from bananalyze.report.stats.intervals import Estimate
from bananalyze.report.text import wording


class Figure(NamedTuple):
    """`values` holds, for each run, the figure and a remark to stand below it."""

    title: str
    values: list[tuple[str, str]]
    change: str


def figure_rows(comparison: RunComparison) -> list[Figure]:
    return [*_results(comparison), *_spending(comparison)]


def _results(comparison: RunComparison) -> Iterator[Figure]:
    """Judged and deterministic figures are never pooled."""
    kinds = sorted({kind for parts in comparison.by_grading for kind in parts})
    for kind in kinds:
        groups = [parts.get(kind) for parts in comparison.by_grading]
        rates = [group.pass_rate if group else None for group in groups]
        scores = [group.mean_score if group else None for group in groups]
        which = f", {kind}" if "judged" in kinds else ""
        yield Figure(
            f"Pass rate{which}",
            [(wording.rate_of(rate), wording.rate_range(rate)) for rate in rates],
            _difference(rates, lambda amount: f"{amount * 100:.1f} points"),
        )
        yield Figure(
            f"Mean score{which}",
            [(wording.score_of(score), wording.score_range(score)) for score in scores],
            _difference(scores, wording.score),
        )


def _difference(estimates: list[Estimate | None], worded: Callable[[float], str]) -> str:
    before, after = estimates
    if not (before and after):
        return wording.NOTHING
    return _signed(round(after.value - before.value, 9), worded)


def _spending(comparison: RunComparison) -> Iterator[Figure]:
    times, costs = zip(*comparison.spent, strict=True)
    for title, (before, after), worded in (
        ("Time of an episode", times, wording.duration),
        ("Cost of an episode", costs, wording.dollars),
    ):
        if before is None and after is None:
            continue
        change = wording.NOTHING
        if before and after is not None:
            change = _signed(round(after / before - 1, 2), "{:,.0%}".format)
        yield Figure(title, [(worded(before), ""), (worded(after), "")], change)


def _signed(change: float, worded: Callable[[float], str]) -> str:
    return f"{'+' if change > 0 else '−'}{worded(abs(change))}" if change else "none"
