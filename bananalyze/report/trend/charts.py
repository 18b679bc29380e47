"""A trend as one HTML file of SVG charts. This works out where things go; the template draws."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from math import floor, log10
from pathlib import Path
from typing import NamedTuple

from bananalyze.files import write_atomic
from bananalyze.report.html.pages import render_page
from bananalyze.report.stats.intervals import Estimate
from bananalyze.report.text import wording
from bananalyze.report.trend.figures import Point, Section, Trend
from bananalyze.report.trend.text import dates_of, not_graded, score_of, tables_of

_DATE_LABELS = 5


class Mark(NamedTuple):
    """`x`, `y`, `low` and `high` are shares of the chart's width and height."""

    x: float
    y: float
    low: float
    high: float
    title: str
    hollow: bool = False


class Column(NamedTuple):
    """A place on the time axis: one run, or the audited transcripts of one day."""

    x: float
    date: str
    points: list[Point]


class Chart(NamedTuple):
    """`bar_width` is None for lines. The series are in the order of their colours."""

    title: str
    series: dict[str, list[Mark]]
    y_labels: list[str]
    bar_width: float | None = None


def write_trend_html(trend: Trend, title: str, path: Path) -> None:
    sections = [
        {
            "title": section.title,
            "remarks": [f"{p.model}: {not_graded(p)}." for p in section.by_model if not_graded(p)],
            "charts": list(_charts(section)),
            "x_labels": _date_labels(section),
            "tables": tables_of(section),
        }
        for section in trend.sections
    ]
    page = render_page("trend.html", title=title, sections=sections, warnings=trend.warnings)
    write_atomic(path, page)


def _charts(section: Section) -> Iterator[Chart]:
    yield _lines(section, "Pass rate", lambda p: p.group.pass_rate, wording.percent, top=1)
    yield _lines(
        section, "Mean score", lambda p: p.group.mean_score, lambda v: score_of(section, v), top=1
    )
    if any(point.violations for point in section.by_date):
        yield _violations(section)
    if any(point.cost for point in section.by_date):
        yield _lines(section, "Cost of an episode", lambda p: _exact(p.cost), wording.dollars)
    if any(point.duration_ms for point in section.by_date):
        yield _lines(
            section, "Time of an episode", lambda p: _exact(p.duration_ms), wording.duration
        )


def _exact(value: float | None) -> Estimate | None:
    return None if value is None else Estimate(value, value, value)


def _lines(
    section: Section,
    title: str,
    estimate_of: Callable[[Point], Estimate | None],
    worded: Callable[[float], str],
    top: float | None = None,
) -> Chart:
    known = [(c, p, e) for c in _columns(section) for p in c.points if (e := estimate_of(p))]
    top = top or _round_top(max(estimate.high for *_, estimate in known))
    series: dict[str, list[Mark]] = {point.model: [] for point in section.by_model}
    for column, point, (value, low, high) in known:
        who = ", ".join(filter(None, (point.model, point.name, column.date)))
        remark = not_graded(point)
        label = f"{who}: {worded(value)}{remark and f'; {remark}'}"
        mark = Mark(column.x, value / top, low / top, high / top, label, hollow=bool(remark))
        series[point.model].append(mark)
    return Chart(title, series, [worded(top * step / 4) for step in range(5)])


def _violations(section: Section) -> Chart:
    columns = _columns(section)
    totals = [sum((p.violations for p in column.points), Counter[str]()) for column in columns]
    top = max(4, _round_top(max(counts.total() for counts in totals)))
    series: dict[str, list[Mark]] = defaultdict(list)
    for column, counts in zip(columns, totals, strict=True):
        base = 0
        for rule, n in sorted(counts.items()):
            title = f"{rule}, {column.date}: {n:,}"
            series[rule].append(Mark(column.x, 0, base / top, (base + n) / top, title))
            base += n
    labels = [f"{top * step / 4:,.0f}" for step in range(5)]
    width = min(0.6 / len(columns), 0.08)
    return Chart("Violations by type", dict(sorted(series.items())), labels, width)


def _columns(section: Section) -> list[Column]:
    """They are evenly spaced: runs come in bursts, which a true time axis would pile up."""
    dated: dict[tuple[str, int], list[Point]] = defaultdict(list)
    for number, (date, point) in enumerate(zip(dates_of(section), section.by_date, strict=True)):
        dated[date, 0 if section.is_audit else number].append(point)
    return [
        Column((index + 0.5) / len(dated), date, points)
        for index, ((date, _), points) in enumerate(dated.items())
    ]


def _date_labels(section: Section) -> list[tuple[float, list[str]]]:
    """Each is a day, with the time below it where a day has several columns."""
    columns = _columns(section)
    lines = 1 if len({column.date[:10] for column in columns}) == len(columns) else 2
    # The middle column of each equal part, so that no label meets another or the chart's edge.
    parts = min(_DATE_LABELS, len(columns))
    chosen = (columns[(2 * part + 1) * len(columns) // (2 * parts)] for part in range(parts))
    return [(column.x, column.date.split()[:lines]) for column in chosen]


def _round_top(highest: float) -> float:
    """The least top of an axis, above `highest`, whose quarters are round numbers."""
    if highest <= 0:
        return 1
    scale = 10.0 ** floor(log10(highest / 4))
    return next(4 * step * scale for step in (1, 2, 3, 5, 10, 20) if 4 * step * scale >= highest)
