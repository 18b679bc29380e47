"""What reports take from the free-form details of graders."""

from collections.abc import Iterator
from typing import Any

from bananalyze.grading.json.kinds import Kind
from bananalyze.types.result import GraderResult, Result


def field_figures(result: Result) -> Iterator[tuple[str, dict[str, Any]]]:
    """The F1 and the counts of each field of an answer."""
    for grader in result.graders.values():
        fields = grader.details.get("by_field")
        for name, figures in fields.items() if isinstance(fields, dict) else ():
            if isinstance(figures, dict) and isinstance(figures.get("f1"), int | float):
                yield name, figures


def violated_rules(result: Result) -> Iterator[str]:
    """The rule of each violation of conduct."""
    for grader in result.graders.values():
        violations = grader.details.get("violations")
        for violation in violations if isinstance(violations, list) else ():
            if isinstance(violation, dict) and "rule" in violation:
                yield str(violation["rule"])


def count_differences(grader: GraderResult) -> int:
    """How many there were; a grader may store only some of them."""
    stated = grader.details.get("difference_count")
    return max(stated if isinstance(stated, int) else 0, len(grader.differences))


def stated_kinds(grader: GraderResult) -> dict[Kind, int]:
    """How many differences there were of each kind, where the grader counted them."""
    kinds = grader.details.get("difference_kinds")
    return {
        Kind(str(kind.get("path")), str(kind.get("reason"))): kind["count"]
        for kind in (kinds if isinstance(kinds, list) else ())
        if isinstance(kind, dict) and isinstance(kind.get("count"), int)
    }


def ignored_keys(grader: GraderResult) -> list[str]:
    """Keys of the answer that nobody asked for."""
    keys = grader.details.get("ignored_keys")
    return [str(key) for key in keys] if isinstance(keys, list) else []


def figures_of(grader: GraderResult) -> dict[str, str]:
    """Precision, recall and F1 of fields and of rows, where the grader states them."""
    parts = {"field ": grader.details.get("fields")}
    # An object counts as one row, whose figures would pass for those of a list inside it.
    if isinstance(rows := grader.details.get("rows"), dict) and rows.get("expected") != 1:
        parts["row "] = rows
    return {
        f"{prefix}{name.replace('f1', 'F1')}": f"{figures[name]:.3f}"
        for prefix, figures in parts.items()
        for name in ("precision", "recall", "f1")
        if isinstance(figures, dict) and isinstance(figures.get(name), int | float)
    }
