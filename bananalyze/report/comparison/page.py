"""A comparison as one HTML file, with both runs' answers inside."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bananalyze.report.comparison.figures import RunComparison, mean_score
from bananalyze.report.comparison.page_figures import figure_rows
from bananalyze.report.comparison.sides import Side
from bananalyze.report.comparison.text import origin_of
from bananalyze.report.explained import explained_results
from bananalyze.report.html.answers import answers_of
from bananalyze.report.html.pages import render_page, write_page
from bananalyze.report.stats.tally import GRADED, STATUSES, UNIT, in_units
from bananalyze.report.text import wording
from bananalyze.types.result import Result

Json = dict[str, Any]

_SCRIPTS = ("dom.js", "answers.js", "compare_list.js", "compare_example.js", "compare_main.js")
# About how many characters the answers may take, so that a page of any size opens quickly.
_CHANGED_CHARACTERS = 8_000_000
_OTHER_CHARACTERS = 3_000_000
_ROOM = (400, 100_000)


def write_comparison_html(comparison: RunComparison, failures: list[str], path: Path) -> None:
    page = render_page(
        "compare.html",
        _SCRIPTS,
        title=" → ".join(side.name for side in comparison.sides),
        comparison=comparison,
        origins=[origin_of(side) for side in comparison.sides],
        figures=figure_rows(comparison),
        failures=failures,
    )
    write_page(path, page, _data(comparison))


def _data(comparison: RunComparison) -> Iterator[tuple[str, object]]:
    """A block for each episode, which the page parses only when it is opened, and then the list."""
    sides, changes = comparison.sides, _changes(comparison)
    counts = {True: 0, False: 0}
    for side in sides:
        for id_, tally in side.tallies.items():
            counts[id_ in changes] += tally.total
    rooms = {
        changed: min(max(characters // max(counts[changed], 1), _ROOM[0]), _ROOM[1])
        for changed, characters in ((True, _CHANGED_CHARACTERS), (False, _OTHER_CHARACTERS))
    }
    blocks: dict[tuple[Side, str], list[str]] = defaultdict(list)
    for letter, side in zip("ab", sides, strict=True):
        for number, result in enumerate(explained_results(side.run)):
            blocks[side, result.id].append(name := f"episode-{letter}{number}")
            yield name, _episode(side, result, rooms[result.id in changes])
    edited = set(comparison.edited)
    rows = [
        {
            "id": id_,
            "kinds": changes.get(id_) or ["same" if _is_paired(sides, id_) else "unpaired"],
            "edited": id_ in edited,
            "sides": [_outcome(side, id_, blocks[side, id_]) for side in sides],
        }
        for id_ in sorted(sides[0].tallies.keys() | sides[1].tallies.keys())
    ]
    yield "data", {"names": [side.name for side in sides], "rows": rows}


def _changes(comparison: RunComparison) -> dict[str, list[str]]:
    """With several attempts, an example can be fixed and yet score lower."""
    kinds = defaultdict(list)
    for kind in ("regressed", "scored_lower", "fixed", "scored_higher"):
        for change in getattr(comparison, kind):
            kinds[change.id].append(kind)
    return dict(kinds)


def _is_paired(sides: tuple[Side, Side], id_: str) -> bool:
    return all(side.attempts.get(id_) for side in sides)


def _outcome(side: Side, id_: str, episodes: list[str]) -> Json | None:
    """None where the run has no result for the example."""
    if (tally := side.tallies.get(id_)) is None:
        return None
    spent = side.spent_on([id_])
    statuses = [status for status in STATUSES if getattr(tally, status)]
    return {
        "status": "flaky" if 0 < tally.passed < tally.graded else statuses[0],
        "passed": tally.passed,
        "graded": tally.graded,
        "score": mean_score(tally) if tally.graded else None,
        "ms": spent.duration_ms,
        "cost": None if spent.cost is None else wording.dollars(spent.cost),
        "reason": side.reasons.get(id_, ""),
        "episodes": episodes,
    }


def _episode(side: Side, result: Result, room: int) -> Json:
    example = side.examples.get(result.id)
    return {
        "attempt": result.attempt,
        "status": result.status,
        "score": in_units(result.score) / UNIT if result.status in GRADED else None,
        "ms": result.duration_ms,
        "usage": wording.usage_line(result.usage),
        "flags": wording.flags_of(result),
        "goal": wording.clip(example.goal, room) if example else "",
        "url": wording.clip(result.url, room),
        "message": wording.clip(result.message or "", room),
        "answers": answers_of(result, example, room),
    }
