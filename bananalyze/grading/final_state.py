"""Grades an interactive task by the verdict that its site gave on the final state."""

from pydantic import TypeAdapter, ValidationError

from bananalyze.errors import HarnessError, NotRunnable
from bananalyze.grading.base import grader
from bananalyze.sites.interactive.findings import Finding
from bananalyze.sites.interactive.words import listed
from bananalyze.types.episode import SavedEpisode
from bananalyze.types.example import Eval
from bananalyze.types.result import Difference, GraderResult
from bananalyze.types.run import GradingSettings

_NAMED = 3
_REASONS = {
    "pass": "The site's final state is what the task asks for.",
    "fail": "The site's final state is not what the task asks for, or something else was changed.",
}


@grader("final_state", version=1)
def grade(episode: SavedEpisode, check: Eval, settings: GradingSettings) -> GraderResult:
    status = episode.metadata.environment.get("status")
    if status is None:
        raise NotRunnable("Only a session of its site can grade this task, and none was finished.")
    if status not in ("pass", "fail"):
        raise HarnessError(f'the saved verdict is {status!r}, not "pass" or "fail".')
    passed = status == "pass"
    findings = [] if passed else _findings_in(episode)
    return GraderResult(
        score=float(passed),
        passed=passed,
        reasoning=_reason(findings) if findings else _REASONS[status],
        differences=[
            Difference(
                path=one.subject, reason=one.sentence, expected=one.expected, actual=one.actual
            )
            for one in findings
        ],
    )


def _findings_in(episode: SavedEpisode) -> list[Finding]:
    """They only explain the verdict, which stands without them."""
    try:
        return TypeAdapter(list[Finding]).validate_python(episode.metadata.environment["findings"])
    except (KeyError, ValidationError):
        return []


def _reason(findings: list[Finding]) -> str:
    unmet = _some_of([one.subject for one in findings if one.asked])
    others = _some_of([one.subject for one in findings if not one.asked])
    first = f"Not done as asked: {unmet}." if unmet else "What the task asks for was done."
    second = f"Changed without being asked: {others}." if others else "Nothing else was changed."
    return f"{first} {second}"


def _some_of(subjects: list[str]) -> str:
    names = list(dict.fromkeys(subjects))
    if len(names) > _NAMED:
        names[_NAMED:] = [f"{len(names) - _NAMED} more"]
    return listed(names) if names else ""
