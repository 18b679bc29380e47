"""Counts of results by example, and the figures of any group of examples."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import comb, fsum, isfinite
from typing import Any, Self

from bananalyze.report.stats.intervals import Cluster, Estimate, estimate_mean
from bananalyze.types.records import host_of
from bananalyze.types.result import Result

# Scores are summed as whole numbers of this size, so that the order of results cannot matter.
UNIT = 10**9
STATUSES = ("passed", "failed", "timeout", "error", "skipped")
GRADED = STATUSES[:3]


def in_units(share: float) -> int:
    return round(min(max(share, 0), 1) * UNIT) if isfinite(share) else 0


def mean_of_known(amounts: Iterable[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None and isfinite(amount)]
    return sum(known) / len(known) if known else None


def is_judged(result: Result) -> bool:
    return result.judged or any(grader.kind == "judged" for grader in result.graders.values())


@dataclass(kw_only=True, slots=True)
class Counts:
    """How many episodes ended with each status."""

    passed: int = 0
    failed: int = 0
    timeout: int = 0
    error: int = 0
    skipped: int = 0

    @property
    def graded(self) -> int:
        return self.passed + self.failed + self.timeout

    @property
    def total(self) -> int:
        return self.graded + self.error + self.skipped


@dataclass(slots=True)
class Tally(Counts):
    """All attempts at one example."""

    id: str
    site: str
    intent: str
    category: str
    tags: tuple[str, ...]
    judged: bool = False
    suspect: int = 0
    score: int = 0
    score_squares: int = 0

    def add(self, result: Result) -> None:
        setattr(self, result.status, getattr(self, result.status) + 1)
        self.judged |= is_judged(result)
        if result.status in GRADED:
            self.suspect += result.archive_suspect and result.status != "passed"
            score = in_units(result.score)
            self.score += score
            self.score_squares += score**2

    def joined(self, other: Self) -> Self:
        counts = (*STATUSES, "suspect", "score", "score_squares")
        return replace(
            self, **{name: getattr(self, name) + getattr(other, name) for name in counts}
        )


class Tallies(dict[str, Tally]):
    def add(self, result: Result) -> None:
        if result.id not in self:
            site = result.site or host_of(result.url)
            # Sharing equal labels about halves the memory that a large run's tallies take.
            labels = map(sys.intern, (site, result.intent, result.category, *result.tags))
            site, intent, category, *tags = labels
            self[result.id] = Tally(result.id, site, intent, category, tuple(dict.fromkeys(tags)))
        self[result.id].add(result)


@dataclass
class Group(Counts):
    """The figures of some examples. The estimates are None where nothing was graded."""

    examples: int
    sites: int
    pass_rate: Estimate | None
    mean_score: Estimate | None
    suspect: int = 0

    @property
    def pass_rate_upper_bound(self) -> float | None:
        """The pass rate if each episode that a miss may have cost its answer had passed."""
        return round((self.passed + self.suspect) / self.graded, 9) if self.graded else None

    def to_json(self) -> dict[str, Any]:
        counts = ("total", "graded", *STATUSES, "examples", "sites")
        return {
            **{name: getattr(self, name) for name in counts},
            **estimate_to_json("pass_rate", self.pass_rate),
            "pass_rate_upper_bound": self.pass_rate_upper_bound,
            **estimate_to_json("mean_score", self.mean_score),
        }


def estimate_to_json(name: str, estimate: Estimate | None) -> dict[str, Any]:
    if estimate is None:
        return {name: None, f"{name}_interval": None}
    value, *interval = (round(number, 9) for number in estimate)
    return {name: value, f"{name}_interval": interval}


def group_of(tallies: Sequence[Tally]) -> Group:
    graded = [tally for tally in tallies if tally.graded]
    return Group(
        **{status: sum(getattr(tally, status) for tally in tallies) for status in STATUSES},
        examples=len(tallies),
        suspect=sum(tally.suspect for tally in tallies),
        sites=len({tally.site for tally in graded}),
        pass_rate=_by_site(graded, lambda t: Cluster(t.graded, t.passed, t.passed)),
        mean_score=_by_site(
            graded, lambda t: Cluster(t.graded, t.score / UNIT, t.score_squares / UNIT**2)
        ),
    )


def groups_by(
    tallies: Iterable[Tally], labels_of: Callable[[Tally], Iterable[str]]
) -> dict[str, Group]:
    members = defaultdict(list)
    for tally in tallies:
        for label in labels_of(tally):
            members[label].append(tally)
    return {label: group_of(members[label]) for label in sorted(members)}


def by_grading(tallies: Iterable[Tally]) -> dict[str, Group]:
    return groups_by(tallies, lambda tally: ["judged" if tally.judged else "deterministic"])


def pass_at_k(tallies: Iterable[Tally], k: int) -> Estimate | None:
    """The chance that at least one of k attempts passes, estimated without bias."""
    return _over_k(tallies, k, lambda t: 1 - comb(t.graded - t.passed, k) / comb(t.graded, k))


def pass_all_k(tallies: Iterable[Tally], k: int) -> Estimate | None:
    """pass^k: the chance that all of k attempts pass."""
    return _over_k(tallies, k, lambda t: comb(t.passed, k) / comb(t.graded, k))


def _over_k(tallies: Iterable[Tally], k: int, chance: Callable[[Tally], float]) -> Estimate | None:
    enough = [tally for tally in tallies if tally.graded >= k]
    return _by_site(enough, lambda tally: Cluster(1, chance(tally), chance(tally) ** 2))


def _by_site(tallies: Sequence[Tally], values_of: Callable[[Tally], Cluster]) -> Estimate | None:
    """With a single site, the examples are the clusters, and the interval is about that site."""
    sites = defaultdict(list)
    for tally in tallies:
        sites[tally.site].append(values_of(tally))
    if not sites:
        return None
    if len(sites) == 1:
        return estimate_mean(sites.popitem()[1])
    return estimate_mean([_joined(parts) for parts in sites.values()])


def _joined(parts: Sequence[Cluster]) -> Cluster:
    sizes, totals, squares = zip(*parts, strict=True)
    return Cluster(sum(sizes), fsum(totals), fsum(squares))
