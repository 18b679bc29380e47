"""One of the two runs of a comparison."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from bananalyze.report.explained import explained_results
from bananalyze.report.stats.tally import GRADED, UNIT, Tally, in_units, mean_of_known
from bananalyze.report.summary import Summariser
from bananalyze.report.text.failures import short_reason
from bananalyze.storage.folder import RunFolder
from bananalyze.types.example import Example

Pair = tuple[Tally, Tally]


class Attempt(NamedTuple):
    passed: float
    score: float
    duration_ms: int
    cost: float | None


class Spent(NamedTuple):
    """Means over graded episodes. Each is None where the run did not record it."""

    duration_ms: float | None
    cost: float | None


class Side:
    """One run, with its graded attempts and a reason for each example that failed."""

    def __init__(self, run: RunFolder, name: str) -> None:
        self.run, self.name = run, name
        self.attempts: dict[str, dict[int, Attempt]] = defaultdict(dict)
        self.reasons: dict[str, str] = {}
        summariser = Summariser(run.manifest)
        for result in explained_results(run):
            summariser.add(result)
            if result.status not in GRADED:
                continue
            passed = result.status == "passed"
            self.attempts[result.id][result.attempt] = Attempt(
                passed, in_units(result.score) / UNIT, result.duration_ms, result.usage.cost
            )
            if not passed:
                suspect = " (possibly the archive's fault)" if result.archive_suspect else ""
                self.reasons[result.id] = (short_reason(result) or result.status) + suspect
        self.summary, self.tallies = summariser.summary(), summariser.tallies

    @cached_property
    def examples(self) -> dict[str, Example]:
        return self.run.examples()

    def spent_on(self, ids: Iterable[str]) -> Spent:
        attempts = [attempt for id_ in ids for attempt in self.attempts.get(id_, {}).values()]
        return Spent(
            mean_of_known(attempt.duration_ms for attempt in attempts) or None,
            mean_of_known(attempt.cost for attempt in attempts),
        )
