"""The figures of a run, as `summary.json` holds them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite
from typing import Any, NamedTuple

from bananalyze.files import write_json
from bananalyze.report.stats.details import violated_rules
from bananalyze.report.stats.fields import FieldScore, FieldTallies, ReadExamples
from bananalyze.report.stats.intervals import Estimate
from bananalyze.report.stats.tally import (
    UNIT,
    Group,
    Tallies,
    by_grading,
    estimate_to_json,
    group_of,
    groups_by,
    pass_all_k,
    pass_at_k,
)
from bananalyze.storage.folder import RunFolder
from bananalyze.types.example import UNREVIEWED
from bananalyze.types.result import Result, Usage
from bananalyze.types.run import RunManifest
from bananalyze.types.versions import SUMMARY_FORMAT

NO_LABEL = "(none)"


class Repeats(NamedTuple):
    k: int
    any_passes: Estimate | None
    all_pass: Estimate | None


class Flaky(NamedTuple):
    id: str
    passed: int
    graded: int


@dataclass(frozen=True)
class Summary:
    """Nothing here depends on the clock or on the order of results."""

    manifest: RunManifest
    overall: Group
    by_grading: dict[str, Group]
    by_intent: dict[str, Group]
    by_category: dict[str, Group]
    by_tag: dict[str, Group]
    by_field: dict[str, FieldScore]
    repeats: list[Repeats]
    flaky: list[Flaky]
    error_ids: list[str]
    retried: int
    retried_ids: list[str]
    unreviewed: int
    saw_answer: int
    archive_suspect: int
    not_reproducible: int
    bypassed_replay: int
    violations: dict[str, int]
    usage: Usage

    @property
    def unfinished(self) -> int:
        return max(0, self.manifest.planned - self.overall.total)

    def exit_code(self, fail_under: float | None = None) -> int:
        """`fail_under` is a percentage. It excuses no fault of ours and no missing episode."""
        overall = self.overall
        if overall.error or self.unfinished or not overall.graded:
            return 1
        # In floats, 29 of 100 would fall just short of 29.
        needed = Fraction(str(100 if fail_under is None else fail_under))
        return 0 if 100 * overall.passed >= needed * overall.graded else 1

    def to_json(self) -> dict[str, Any]:
        groups = ("by_grading", "by_intent", "by_category", "by_tag")
        return {
            "format_version": SUMMARY_FORMAT,
            "agent": self.manifest.agent_name,
            "label": self.manifest.label,
            "model": self.manifest.model,
            "dataset": self.manifest.dataset.name,
            "dataset_revision": self.manifest.dataset.revision,
            "dataset_version": self.manifest.dataset.dataset_version,
            "graders": self.manifest.graders,
            "stood_in_for": self.manifest.dataset.stood_in_for,
            **self.overall.to_json(),
            "unfinished": self.unfinished,
            "error_ids": self.error_ids,
            "retried": self.retried,
            "unreviewed": self.unreviewed,
            "saw_answer": self.saw_answer,
            "archive_suspect": self.archive_suspect,
            "not_reproducible": self.not_reproducible,
            "bypassed_replay": self.bypassed_replay,
            "repeats": [
                {
                    "k": row.k,
                    **estimate_to_json("pass@k", row.any_passes),
                    **estimate_to_json("pass^k", row.all_pass),
                }
                for row in self.repeats
            ],
            "flaky": [example._asdict() for example in self.flaky],
            "violations": self.violations,
            "usage": self.usage.to_json(),
            **{
                name: {label: group.to_json() for label, group in getattr(self, name).items()}
                for name in groups
            },
            "by_field": {name: score._asdict() for name, score in self.by_field.items()},
        }


class Summariser:
    """Takes results one at a time, and keeps a few counts for each example."""

    def __init__(self, manifest: RunManifest, examples: ReadExamples = dict) -> None:
        self._manifest = manifest
        self.tallies = Tallies()
        self._sums: Counter[str] = Counter()
        self._violations: Counter[str] = Counter()
        self._retried: Counter[str] = Counter()
        self._fields = FieldTallies(manifest.settings.grading, examples)

    def add(self, result: Result) -> None:
        self.tallies.add(result)
        self._violations.update(violated_rules(result))
        if result.tries > 1:
            self._retried[result.id] += 1
        self._fields.add(result)
        sums, usage = self._sums, result.usage
        sums["saw_answer"] += result.saw_answer
        sums["archive_suspect"] += result.archive_suspect
        sums["not_reproducible"] += not result.reproducible
        sums["bypassed_replay"] += result.bypassed_replay
        sums["input_tokens"] += usage.input_tokens
        sums["output_tokens"] += usage.output_tokens
        if usage.cost is not None and isfinite(usage.cost * UNIT):
            sums["cost"] += round(usage.cost * UNIT)

    def summary(self) -> Summary:
        sums = self._sums
        tallies = [self.tallies[id_] for id_ in sorted(self.tallies)]
        attempts = max((tally.graded for tally in tallies), default=0)
        return Summary(
            manifest=self._manifest,
            overall=group_of(tallies),
            by_grading=by_grading(tallies),
            by_intent=groups_by(tallies, lambda t: [t.intent or NO_LABEL]),
            by_category=groups_by(tallies, lambda t: [t.category or NO_LABEL]),
            by_tag=groups_by(tallies, lambda t: t.tags),
            by_field=self._fields.scores(),
            repeats=[
                Repeats(k, pass_at_k(tallies, k), pass_all_k(tallies, k))
                for k in _reported_ks(attempts)
            ],
            flaky=[Flaky(t.id, t.passed, t.graded) for t in tallies if 0 < t.passed < t.graded],
            error_ids=[tally.id for tally in tallies if tally.error],
            retried=self._retried.total(),
            retried_ids=sorted(self._retried),
            unreviewed=sum(UNREVIEWED in tally.tags for tally in tallies),
            saw_answer=sums["saw_answer"],
            archive_suspect=sums["archive_suspect"],
            not_reproducible=sums["not_reproducible"],
            bypassed_replay=sums["bypassed_replay"],
            violations=dict(sorted(self._violations.items())),
            usage=Usage(
                input_tokens=sums["input_tokens"],
                output_tokens=sums["output_tokens"],
                cost=sums["cost"] / UNIT if "cost" in sums else None,
            ),
        )


def summarise(
    manifest: RunManifest, results: Iterable[Result], examples: ReadExamples = dict
) -> Summary:
    summariser = Summariser(manifest, examples)
    for result in results:
        summariser.add(result)
    return summariser.summary()


def write_summary(run: RunFolder) -> Summary:
    summary = summarise(run.manifest, run.results(), run.examples)
    write_json(run.path / "summary.json", summary.to_json())
    return summary


def _reported_ks(attempts: int) -> list[int]:
    if attempts < 2:
        return []
    return [*(k for k in (1, 2, 3, 4, 5, 10, 20, 50, 100) if k < attempts), attempts]
