"""Gives a result that was saved without them the names of its rows and their near twins."""

from collections.abc import Iterator
from functools import cache

from bananalyze.errors import InputError
from bananalyze.grading.json_match import best_option, result_of
from bananalyze.grading.verdict import checks_of
from bananalyze.report.stats.fields import ReadExamples
from bananalyze.storage.folder import RunFolder
from bananalyze.types.result import GraderResult, Result
from bananalyze.types.run import GradingSettings


def explained_results(run: RunFolder) -> Iterator[Result]:
    examples = cache(run.examples)
    return (explained(result, examples) for result in run.results())


def explained(result: Result, examples: ReadExamples) -> Result:
    """Compares the saved answer again. What was saved stays unless the figures are the same."""
    names = [name for name, grader in result.graders.items() if _lacks_names(grader)]
    if not names or (example := examples().get(result.id)) is None:
        return result
    checks, graders = checks_of(example, GradingSettings()), dict(result.graders)
    for name in names:
        if name not in checks or checks[name].type != "json_match":
            continue
        try:
            option, comparison = best_option(checks[name], result.answer, example)
        except InputError:
            continue
        saved, again = graders[name], result_of(comparison, option)
        if not again.passed and again.details["fields"] == saved.details.get("fields"):
            update = {"differences": again.differences, "details": again.details}
            graders[name] = saved.model_copy(update=update)
    return result.model_copy(update={"graders": graders})


def _lacks_names(grader: GraderResult) -> bool:
    return "difference_kinds" not in grader.details and any(
        "[" in difference.path for difference in grader.differences
    )
