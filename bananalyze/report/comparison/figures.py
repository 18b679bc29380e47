"""What changed from run A to run B, on the examples that both graded."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import fsum
from statistics import fmean
from typing import Any, NamedTuple

from bananalyze.errors import InputError
from bananalyze.report.comparison.conditions import warnings_on
from bananalyze.report.comparison.datasets import edited_ids
from bananalyze.report.comparison.names import names_of
from bananalyze.report.comparison.sides import Attempt, Pair, Side, Spent
from bananalyze.report.stats.intervals import ALPHA
from bananalyze.report.stats.paired import PairedTest, sign_flip_test
from bananalyze.report.stats.tally import UNIT, Group, Tally, by_grading, group_of
from bananalyze.report.text import wording
from bananalyze.storage.folder import RunFolder


class NothingInCommon(InputError):
    """No example was graded in both runs."""


class Change(NamedTuple):
    """`before` and `after` read like "2/3" or "0.850". The reason is from the worse run."""

    id: str
    before: str
    after: str
    reason: str


@dataclass(frozen=True)
class RunComparison:
    """`shared` and `spent` hold each run's figures on the paired examples alone."""

    sides: tuple[Side, Side]
    shared: tuple[Group, Group]
    spent: tuple[Spent, Spent]
    by_grading: tuple[dict[str, Group], dict[str, Group]]
    fixed: list[Change]
    regressed: list[Change]
    scored_lower: list[Change]
    """Those whose score fell though their share of passing attempts did not."""
    scored_higher: list[Change]
    """Those whose score rose while their share of passing attempts stayed the same."""
    edited: list[str]
    """Those whose goal, schema or expected answer is not the same in both runs."""
    not_graded_in_b: list[str]
    passes: PairedTest
    scores: PairedTest
    warnings: list[str]

    @property
    def sentence(self) -> str:
        examples = len(self.sides[0].tallies.keys() | self.sides[1].tallies.keys())
        if not (left_out := examples - self.shared[0].examples):
            return self._pass_sentence
        of = wording.counted(examples, "example")
        return f"{self._pass_sentence} Not graded in both runs: {left_out:,} of {of}."

    @property
    def _pass_sentence(self) -> str:
        moved = f"{len(self.fixed):,} fixed, {len(self.regressed):,} regressed"
        if not self.fixed and not self.regressed:
            return "No example changed between passing and failing."
        if not self.passes.difference:
            return f"The pass rate is the same ({moved}), and such swaps could be chance."
        points = abs(self.passes.difference) * 100
        return _sentence(self.passes, "pass rate", self.sides, f"{points:.1f} points ({moved})")

    @property
    def score_sentence(self) -> str:
        if not self.scores.difference:
            return "The mean score is the same."
        amount = wording.score(abs(self.scores.difference))
        return _sentence(self.scores, "mean score", self.sides, amount)

    def to_json(self) -> dict[str, Any]:
        return {
            **{
                name: {
                    "name": side.name,
                    "run": str(side.run.path),
                    "agent": side.run.manifest.agent_name,
                    "label": side.run.manifest.label,
                    "model": side.run.manifest.model,
                    "dataset": side.run.manifest.dataset.name,
                    **group.to_json(),
                    "duration_ms_per_episode": spent.duration_ms,
                    "cost_per_episode": spent.cost,
                    "by_grading": {kind: part.to_json() for kind, part in parts.items()},
                }
                for name, side, group, spent, parts in zip(
                    "ab", self.sides, self.shared, self.spent, self.by_grading, strict=True
                )
            },
            "paired": self.shared[0].examples,
            "fixed": [change.id for change in self.fixed],
            "regressed": [change.id for change in self.regressed],
            "scored_lower": [change.id for change in self.scored_lower],
            "scored_higher": [change.id for change in self.scored_higher],
            "edited": self.edited,
            "not_graded_in_b": self.not_graded_in_b,
            **self.passes.to_json(),
            "sentence": self.sentence,
            "mean_score": {**self.scores.to_json(), "sentence": self.score_sentence},
            "warnings": self.warnings,
        }


def compare_runs(run_a: RunFolder, run_b: RunFolder) -> RunComparison:
    a, b = map(Side, (run_a, run_b), names_of(run_a, run_b))
    pairs = [
        (a.tallies[id_], b.tallies[id_])
        for id_ in sorted(a.tallies.keys() & b.tallies.keys())
        if a.tallies[id_].graded and b.tallies[id_].graded
    ]
    if not pairs:
        raise NothingInCommon(
            f"{a.name} in {run_a.path} and {b.name} in {run_b.path} have no graded example in "
            "common, so there is nothing to compare."
        )
    before, after = zip(*pairs, strict=True)
    ids = [tally.id for tally in before]
    edited = edited_ids(a, b, ids)
    return RunComparison(
        sides=(a, b),
        shared=(group_of(before), group_of(after)),
        spent=(a.spent_on(ids), b.spent_on(ids)),
        by_grading=(by_grading(before), by_grading(after)),
        fixed=[_change(x, y, a) for x, y in pairs if _pass_rate(y) > _pass_rate(x)],
        regressed=[_change(x, y, b) for x, y in pairs if _pass_rate(y) < _pass_rate(x)],
        scored_lower=[
            _score_change(x, y, b)
            for x, y in pairs
            if mean_score(y) < mean_score(x) and _pass_rate(y) >= _pass_rate(x)
        ],
        scored_higher=[
            _score_change(x, y, a)
            for x, y in pairs
            if mean_score(y) > mean_score(x) and _pass_rate(y) == _pass_rate(x)
        ],
        edited=edited,
        not_graded_in_b=sorted(
            id_ for id_, tally in a.tallies.items() if _falls_short(tally, b.tallies.get(id_))
        ),
        passes=_test(a, b, pairs, lambda attempt: attempt.passed),
        scores=_test(a, b, pairs, lambda attempt: attempt.score),
        warnings=warnings_on(a, b, pairs, edited),
    )


def _falls_short(before: Tally, after: Tally | None) -> bool:
    """A lower `--count` is no gap, but an attempt that B began and did not grade is."""
    if after is None:
        return before.graded > 0
    return after.graded < before.graded and after.error + after.skipped > 0


def _pass_rate(tally: Tally) -> float:
    return tally.passed / tally.graded


def mean_score(tally: Tally) -> float:
    return tally.score / (tally.graded * UNIT)


def _change(before: Tally, after: Tally, worse: Side) -> Change:
    counts = (f"{tally.passed}/{tally.graded}" for tally in (before, after))
    return Change(before.id, next(counts), next(counts), worse.reasons[before.id])


def _score_change(before: Tally, after: Tally, worse: Side) -> Change:
    scores = (wording.score(mean_score(tally)) for tally in (before, after))
    return Change(before.id, next(scores), next(scores), worse.reasons.get(before.id, ""))


def _test(a: Side, b: Side, pairs: list[Pair], value_of: Callable[[Attempt], float]) -> PairedTest:
    sites, by_attempt, total_of_a = defaultdict(list), list[float](), 0.0
    for tally, _ in pairs:
        before, after = (
            [value_of(attempt) for _, attempt in sorted(side.attempts[tally.id].items())]
            for side in (a, b)
        )
        sites[tally.site].append(round(fmean(after) - fmean(before), 9))
        by_attempt += [y - x for x, y in zip(before, after, strict=False)]
        total_of_a += fmean(before)
    changes = [change for site in sites.values() for change in site]
    total = fsum(changes)
    gained = max(changes) > 0 or any(mean_score(y) > mean_score(x) for x, y in pairs)
    return PairedTest(
        difference=round(total / len(changes), 9),
        # Where the counts differ, the attempts that pair up may lean the other way.
        by_attempt=sign_flip_test(by_attempt) if fsum(by_attempt) * total > 0 else 1.0,
        by_example=sign_flip_test(changes),
        by_site=sign_flip_test([*map(fsum, sites.values())]) if len(sites) > 1 else None,
        collapsed=not gained and round(total_of_a + 2 * total, 6) < 0,
    )


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def _sentence(test: PairedTest, measure: str, sides: tuple[Side, Side], amount: str) -> str:
    before, after = (side.name for side in sides)
    direction = "higher" if test.difference > 0 else "lower"
    start = f"The {measure} of {after} is {direction} by {amount}"
    if test.verdict == "unclear":
        chance = f"{start}, which could be chance ({_p(test.p_on_these)})."
        if not test.collapsed:
            return chance
        return f"{chance} That is more than half of what {before} had, and no example did better."
    if test.p_value < ALPHA:
        where = "on this one site " if test.by_site is None else ""
        return f"{start}, and {where}the difference is real ({_p(test.p_value)})."
    unit = "site" if test.by_example < ALPHA else "example"
    return (
        f"{start}. That is more than chance on these {unit}s ({_p(test.p_on_these)}), but too few "
        f"{unit}s moved together to say that it holds on others ({_p(test.p_value)})."
    )
