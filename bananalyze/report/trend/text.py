"""A trend as tables, and in the terminal."""

from functools import partial

from bananalyze.report.text import wording
from bananalyze.report.text.console import make_console, print_line, print_table
from bananalyze.report.text.tables import Columns, Table, group_columns, table_of
from bananalyze.report.trend.figures import Point, Section, Trend

_BLOCKS = "▁▂▃▄▅▆▇█"
_SPARK_POINTS = 40


def dates_of(section: Section) -> list[str]:
    """One for each point. Seconds are shown where two runs began in the same minute."""
    if section.is_audit:
        return [f"{point.date:%Y-%m-%d}" for point in section.by_date]
    minutes = [f"{point.date:%Y-%m-%d %H:%M}" for point in section.by_date]
    if len(set(minutes)) == len(minutes):
        return minutes
    return [f"{point.date:%Y-%m-%d %H:%M:%S}" for point in section.by_date]


def not_graded(point: Point) -> str:
    return wording.not_graded(point.group, point.unfinished)


def score_of(section: Section, value: float) -> str:
    """Conduct is scored from 0 to 100."""
    return f"{value * 100:.1f}" if section.is_audit else wording.score(value)


def tables_of(section: Section) -> dict[str, Table]:
    who = "Model" if section.is_audit else "Agent"
    dates = dates_of(section)
    labels = {"Date (UTC)": dates, who: [point.model for point in section.by_date]}
    if not section.is_audit:
        labels["Run"] = [point.name for point in section.by_date]
    tables = {
        "By date": _table(section, labels, section.by_date),
        "By model": _table(section, {who: [p.model for p in section.by_model]}, section.by_model),
    }
    dated = [
        *zip(dates, section.by_date, strict=True),
        *(("All dates", p) for p in section.by_model),
    ]
    rows = [
        [date, p.model, ", ".join(f"{rule} ×{n:,}" for rule, n in sorted(p.violations.items()))]
        for date, p in dated
        if p.violations
    ]
    if rows:
        tables["Violations by type"] = Table(["Date (UTC)", who, "Violations"], rows, labels=3)
    return tables


def print_trend(trend: Trend) -> None:
    console = make_console()
    for section in trend.sections:
        for title, table in tables_of(section).items():
            print_line(console, (f"{section.title}: {title.lower()}", "bold"))
            print_table(console, table)
        for model in section.by_model:
            if line := _sparkline(section, model.model):
                remark = (not_graded(model) and f"; {not_graded(model)}", "bold yellow")
                print_line(console, "Pass rate ", (line, "yellow"), f"  {model.model}", remark)
        console.print()
    for warning in trend.warnings:
        print_line(console, (f"Warning: {warning}", "yellow"))


def _table(section: Section, labels: Columns, points: list[Point]) -> Table:
    figures = group_columns([p.group for p in points], partial(score_of, section))
    optional = {
        "Errors": [f"{p.group.error:,}" for p in points],
        "Skipped": [f"{p.group.skipped:,}" for p in points],
        "Unfinished": [f"{p.unfinished:,}" for p in points],
        "Violations": [f"{p.violations.total():,}" for p in points],
        "Cost each": [wording.dollars(p.cost) for p in points],
        "Time each": [wording.duration(p.duration_ms) for p in points],
    }
    return table_of(labels, figures, optional)


def _sparkline(section: Section, model: str) -> str | None:
    rates = [
        p.group.pass_rate.value for p in section.by_date if p.model == model and p.group.pass_rate
    ][-_SPARK_POINTS:]
    if len(rates) < 2:
        return None
    blocks = "".join(_BLOCKS[round(rate * (len(_BLOCKS) - 1))] for rate in rates)
    return f"{blocks} {wording.percent(rates[0])} → {wording.percent(rates[-1])}"
