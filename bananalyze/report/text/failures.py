"""Why an episode did not pass, in one line or in several."""

from collections.abc import Iterator

from bananalyze.report.stats.details import ignored_keys
from bananalyze.report.text.differences import Line, difference_lines, in_brief, plain
from bananalyze.report.text.wording import clip, some_of
from bananalyze.types.result import GraderResult, Result

_ONE_LINE = 240


def short_reason(result: Result) -> str:
    """It is empty for an episode that passed."""
    if result.status == "passed":
        return ""
    if result.message and result.message.strip():
        lines = result.message.strip().splitlines()
        return clip(lines[-1] if lines[0].startswith("Traceback") else lines[0], _ONE_LINE)
    for name, grader in result.graders.items():
        if not grader.passed:
            reason = in_brief(grader) if grader.differences else " ".join(grader.reasoning.split())
            return clip(reason or f"{name} did not pass", _ONE_LINE)
    return ""


def ignored_line(grader: GraderResult) -> str | None:
    keys = ignored_keys(grader)
    return clip(f"Not asked for, and not charged: {some_of(keys, 10)}", 400) if keys else None


def explain(result: Result, *, differences: int, width: int) -> Iterator[Line]:
    """The message, some differences of each grader, and the misses that may be to blame."""
    lines = (result.message or "").strip().splitlines()
    keep = 2 + differences
    if len(lines) > 2 * keep:
        lines[keep:-keep] = ["…"]
    yield from (plain(clip(text, 4 * width)) for text in lines)
    for name, grader in result.graders.items():
        if grader.passed:
            continue
        if grader.reasoning or not grader.differences:
            reasoning = " ".join(grader.reasoning.split()) or "not passed"
            yield plain(clip(f"{name}: {reasoning}", 4 * width))
        yield from difference_lines(grader, differences, width)
        if ignored := ignored_line(grader):
            yield plain(ignored)
    if result.archive_suspect:
        for miss in [miss for miss in result.misses if miss.could_cost_answer][:differences]:
            nearest = f". Nearest recording: {clip(miss.nearest, width)}" if miss.nearest else ""
            differs = f" (differs in {some_of(miss.differs)})" if miss.differs else ""
            yield plain(f"miss: {miss.method} {clip(miss.url, width)}{nearest}{differs}")
