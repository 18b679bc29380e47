"""Grades the answer against the expected one, or the best of several."""

from collections import Counter

from bananalyze.grading.base import grader
from bananalyze.grading.json.compare import Comparison, compare_json
from bananalyze.grading.json.kinds import count_kinds, some_of_each_kind
from bananalyze.grading.json.legacy import compare_as_bananalyzer
from bananalyze.types.episode import SavedEpisode
from bananalyze.types.example import Eval, Example
from bananalyze.types.result import GraderResult
from bananalyze.types.run import GradingSettings

MAX_DIFFERENCES = 200


@grader("json_match", version=2, legacy_version="bananalyzer-0.12")
def grade(episode: SavedEpisode, check: Eval, settings: GradingSettings) -> GraderResult:
    answer, is_legacy = episode.metadata.final_answer, settings.scorer == "legacy"
    if is_legacy:
        option, best = 0, compare_as_bananalyzer(check.accepted, answer)
    else:
        option, best = best_option(check, answer, episode.example)
    return result_of(best, option, is_legacy=is_legacy)


def result_of(best: Comparison, option: int, *, is_legacy: bool = False) -> GraderResult:
    return GraderResult(
        score=best.score,
        passed=best.passed,
        reasoning=_describe(best, "of Bananalyzer's tests passed" if is_legacy else "values right"),
        details={
            **best.details(),
            "difference_count": len(best.differences),
            "difference_kinds": count_kinds(best.differences),
            "option": option,
        },
        differences=some_of_each_kind(best.differences, MAX_DIFFERENCES),
    )


def best_option(check: Eval, answer: object, example: Example | None) -> tuple[int, Comparison]:
    comparisons = (
        compare_json(
            expected,
            answer,
            schema=example.schema_ if example else None,
            base_url=example.url if example else None,
            language=example.language if example else None,
            ordered=check.ordered,
            not_graded=check.not_graded,
            alternatives=check.alternatives,
            literal=check.params.get("literal") is True,
        )
        for expected in check.accepted
    )
    return max(enumerate(comparisons), key=lambda option: (option[1].passed, option[1].score))


def values_expected(example: Example, settings: GradingSettings) -> Counter[str]:
    """How many values of each field an episode misses by giving no answer."""
    missed: Counter[str] = Counter()
    for check in example.evals:
        if check.type == "json_match":
            if settings.scorer == "legacy":
                nothing = compare_as_bananalyzer(check.accepted, {})
            else:
                nothing = best_option(check, None, example)[1]
            missed.update({name: counts.expected for name, counts in nothing.by_field.items()})
    return missed


def _describe(comparison: Comparison, outcome: str) -> str:
    fields = comparison.fields
    surplus = f", among {fields.actual:,} given" if fields.actual > fields.expected else ""
    return f"{fields.matched:,} of {fields.expected:,} {outcome}{surplus}."
