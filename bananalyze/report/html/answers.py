"""The data of `web/answers.js`: the graders' differences, and both answers with them marked."""

from contextlib import suppress
from typing import Any

from bananalyze.grading.json.kinds import by_kind, each_kind_in_turn
from bananalyze.llm.json_text import json_in
from bananalyze.report.html.marked_json import Marks, marked_json
from bananalyze.report.html.steps import as_text
from bananalyze.report.stats.details import count_differences, figures_of
from bananalyze.report.text import differences, wording
from bananalyze.report.text.failures import ignored_line
from bananalyze.types.example import Example
from bananalyze.types.plain import plain
from bananalyze.types.result import Difference, GraderResult, Result

# About what one line of a list costs beside its text.
ITEM = 200
_OTHER_ANSWERS = 4


def answers_of(result: Result, example: Example | None, room: int) -> dict[str, Any]:
    """`room` is about how many characters each part may take. A missing answer is None."""
    accepted, answer = _accepted(result, example), _decoded(result.answer, example)
    in_expected, in_answer = Marks(), Marks()
    graders, first = [], 0
    for name, grader in result.graders.items():
        listed = each_kind_in_turn(grader.differences, len(grader.differences))
        for number, item in enumerate(listed, start=first):
            if accepted and item.expected is not None:
                in_expected.add(accepted[0], item.path, item.expected, item.actual, number)
            if item.actual is not None:
                path = item.actual_path or item.path
                in_answer.add(answer, path, item.actual, item.expected, number)
        graders.append(_grader(name, grader, listed, first, room))
        first += len(listed)
    return {
        "graders": graders,
        "expected": marked_json(accepted[0], in_expected, room) if accepted else None,
        "alsoAccepted": wording.clip("\n\n".join(_leeway(accepted[1:], example, room)), room),
        "actual": None if result.answer is None else marked_json(answer, in_answer, room),
    }


def _accepted(result: Result, example: Example | None) -> list[Any]:
    """The one that the answer was compared with comes first."""
    answers = [
        answer
        for check in (example.evals if example else ())
        for answer in check.accepted
        if answer is not None or check.type == "json_match"
    ]
    grader = result.graders.get("json_match")
    option = grader.details.get("option") if grader else None
    if example and isinstance(option, int):
        check = next((check for check in example.evals if check.type == "json_match"), None)
        if check and 0 <= option < len(check.accepted):
            answers.sort(key=lambda answer: answer is not check.accepted[option])
    return answers


def _decoded(answer: Any, example: Example | None) -> Any:
    """JSON text is shown as the structure that the scorer read in it."""
    checks = example.evals if example else ()
    if isinstance(answer, str) and any(isinstance(c.accepted[0], dict | list) for c in checks):
        with suppress(ValueError):
            if isinstance(structure := json_in(answer, as_answer=True), dict | list):
                return plain(structure)
    return answer


def _leeway(others: list[Any], example: Example | None, room: int) -> list[str]:
    texts = [f"Or: {as_text(answer, room)}" for answer in others[:_OTHER_ANSWERS]]
    for check in example.evals if example else ():
        if check.not_graded:
            texts.append(f"Not graded: {', '.join(check.not_graded)}")
        if check.alternatives:
            texts.append(f"Also accepted: {as_text(check.alternatives, room)}")
    return texts


def _grader(
    name: str, grader: GraderResult, listed: list[Difference], first: int, room: int
) -> dict[str, Any]:
    shown = listed[: max(3, room // (2 * ITEM))]
    width = max(ITEM, room // max(2 * len(shown), 1))
    total = count_differences(grader)
    kinds = differences.kind_counts(grader) if total > len(by_kind(shown)) else []
    return {
        "name": name,
        "kind": grader.kind,
        "passed": grader.passed,
        "figures": {"score": wording.score(grader.score), **figures_of(grader)},
        "reasoning": wording.clip(grader.reasoning, room),
        "ignored": ignored_line(grader),
        "differenceCount": total,
        "kinds": kinds[: max(5, len(shown))],
        "differences": [
            {
                "number": number,
                "path": wording.clip(difference.path or "$", width),
                "row": differences.row_name(difference),
                "reason": wording.clip(difference.reason, width),
                "values": differences.value_pair(difference, width),
            }
            for number, difference in enumerate(shown, start=first)
        ],
    }
