"""The figures of a trend, by date and by model."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from bananalyze.report.stats.tally import Group, Tallies, group_of, mean_of_known

AUDITS = "Audits"


@dataclass
class Point:
    """A run, or one model's audited transcripts of one day, or several of those together."""

    name: str
    model: str
    date: datetime
    tallies: Tallies = field(default_factory=Tallies)
    unfinished: int = 0
    violations: Counter[str] = field(default_factory=Counter)
    costs: list[float | None] = field(default_factory=list)
    durations_ms: list[float | None] = field(default_factory=list)

    @cached_property
    def group(self) -> Group:
        return group_of(list(self.tallies.values()))

    @property
    def cost(self) -> float | None:
        return mean_of_known(self.costs)

    @property
    def duration_ms(self) -> float | None:
        return mean_of_known(self.durations_ms)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "model": self.model,
            "date": self.date.isoformat(),
            **self.group.to_json(),
            "unfinished": self.unfinished,
            "violations": dict(sorted(self.violations.items())),
            "cost_per_episode": self.cost,
            "duration_ms_per_episode": self.duration_ms,
        }


class Section(NamedTuple):
    """Points that may be set side by side: those of the same examples, or the audits'."""

    title: str
    by_date: list[Point]
    by_model: list[Point]

    @property
    def is_audit(self) -> bool:
        return self.title == AUDITS


class Trend(NamedTuple):
    sections: list[Section]
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        sections = [
            {
                "title": section.title,
                "kind": "audit" if section.is_audit else "run",
                "by_date": [point.to_json() for point in section.by_date],
                "by_model": [point.to_json() for point in section.by_model],
            }
            for section in self.sections
        ]
        return {"sections": sections, "warnings": self.warnings}


def section_of(title: str, points: list[Point]) -> Section:
    points = sorted(points, key=lambda point: (point.date, point.model, point.name))
    models = sorted({point.model for point in points})
    return Section(title, points, [_pooled([p for p in points if p.model == m]) for m in models])


def _pooled(points: list[Point]) -> Point:
    """An example that several runs tried counts as one example with several attempts."""
    whole = Point("", points[-1].model, points[-1].date)
    for point in points:
        for id_, tally in point.tallies.items():
            whole.tallies[id_] = whole.tallies[id_].joined(tally) if id_ in whole.tallies else tally
        whole.unfinished += point.unfinished
        whole.violations += point.violations
        whole.costs += point.costs
        whole.durations_ms += point.durations_ms
    return whole
