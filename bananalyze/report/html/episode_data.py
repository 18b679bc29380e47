"""What the page is told about episodes: a short row for the table, and the details on demand.

Values travel as text, so that the browser cannot round a long number or fail on NaN.
"""

import os
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from typing import Any

from bananalyze.errors import InputError
from bananalyze.files import path_inside
from bananalyze.report.html.answers import ITEM, answers_of
from bananalyze.report.html.steps import steps_of
from bananalyze.report.stats.details import field_figures
from bananalyze.report.stats.tally import GRADED, UNIT, in_units
from bananalyze.report.summary import NO_LABEL
from bananalyze.report.text import wording
from bananalyze.report.text.failures import short_reason
from bananalyze.storage.episodes import load_episode
from bananalyze.storage.folder import RunFolder, episode_path
from bananalyze.types.episode import Problem, SavedEpisode
from bananalyze.types.example import Example
from bananalyze.types.result import Result

Json = dict[str, Any]
MAX_PICTURE_BYTES = 20 << 20
_PICTURE_TYPES = {b"\xff\xd8\xff": "image/jpeg", b"\x89PN": "image/png"}


def row_of(result: Result) -> Json:
    return {
        "id": result.id,
        "attempt": result.attempt,
        "status": result.status,
        "score": in_units(result.score) / UNIT if result.status in GRADED else None,
        "intent": result.intent or NO_LABEL,
        "category": result.category or NO_LABEL,
        "site": result.site,
        "tags": result.tags,
        "fields": [name for name, figures in field_figures(result) if figures["f1"] < 1],
        "flags": wording.flags_of(result),
        "ms": result.duration_ms,
        "reason": short_reason(result),
    }


def open_rows(
    run: RunFolder,
    examples: Mapping[str, Example],
    finished: Container[tuple[str, int]],
    *,
    running: bool,
) -> Iterator[Json]:
    """Episodes that began and have no result: they are going, or the run was killed."""
    attempts = range(1, run.manifest.settings.count + 1)
    with suppress(OSError), os.scandir(run.path / "episodes") as begun:
        for example in filter(None, (examples.get(entry.name) for entry in begun)):
            for attempt in attempts:
                if (example.id, attempt) in finished:
                    continue
                if (run.episode_folder(example.id, attempt) / "metadata.json").exists():
                    status = "running" if running else "unfinished"
                    yield {**row_of(stand_in(example, attempt)), "status": status, "ms": None}


def stand_in(example: Example, attempt: int) -> Result:
    """For an episode that has no result yet."""
    return Result(
        id=example.id,
        attempt=attempt,
        status="skipped",
        intent=example.intent,
        category=example.category,
        tags=example.tags,
        url=example.url,
        site=example.domain,
    )


def details_of(run: RunFolder, result: Result, example: Example | None, room: int) -> Json:
    """`room` is about how many characters each part may take. Pictures are named by path."""
    details: Json = {
        "goal": wording.clip(example.goal, room) if example else "",
        "url": wording.clip(result.url, room),
        "message": wording.clip(result.message or "", room),
        "answers": answers_of(result, example, room),
        "misses": _misses(result, room),
        "missCount": len(result.misses),
        "usage": wording.usage_line(result.usage),
        "tries": result.tries,
        "screenshot": result.screenshot,
        "steps": [],
        "stepCount": 0,
        "problems": [],
    }
    try:
        place = result.episode or episode_path(result.id, result.attempt)
        folder = path_inside(run.path, place)
        if (folder / "metadata.json").exists():
            for name in ("metadata.json", "messages.jsonl"):
                path_inside(folder, name)
            details |= _transcript(load_episode(folder), place, room, result.tries)
    except InputError as error:
        details["problems"] = [f"The transcript could not be read: {error}"]
    details["screenshot"] = result.screenshot or details["screenshot"]
    return details


def read_picture(run: RunFolder, place: str) -> tuple[bytes, str] | None:
    """Its bytes and media type; None unless it is a picture inside the run folder."""
    try:
        path = path_inside(run.path, place)
        if not path.is_file() or path.stat().st_size > MAX_PICTURE_BYTES:
            return None
        data = path.read_bytes()
    except (InputError, OSError):
        return None
    return (data, _PICTURE_TYPES[data[:3]]) if data[:3] in _PICTURE_TYPES else None


def _misses(result: Result, room: int) -> list[list[str]]:
    misses = sorted(result.misses, key=lambda miss: not miss.could_cost_answer)
    return [
        [
            miss.kind,
            wording.clip(f"{miss.method} {miss.url}", 2 * ITEM),
            wording.clip(miss.nearest or "", 2 * ITEM),
            wording.some_of(miss.differs),
        ]
        for miss in misses[: max(3, room // (2 * ITEM))]
    ]


def _transcript(episode: SavedEpisode, place: str, room: int, tries: int) -> Json:
    metadata = episode.metadata
    pictures = {int(path.stem): f"{place}/screenshots/{path.name}" for path in episode.screenshots}
    width = max(ITEM, 4 * room // max(len(episode.messages), 4))
    steps = steps_of(episode.messages, width)
    return {
        "termination": metadata.termination_reason,
        "finalUrl": wording.clip(metadata.final_url or "", room),
        "screenshot": pictures[max(pictures)] if pictures else None,
        "stepCount": len(steps),
        "steps": [
            {**vars(step), "screenshot": pictures.get(step.screenshot or 0)}
            for step in steps[: max(3, room // ITEM)]
        ],
        "problems": [
            wording.clip(_problem_text(level, problem), max(room // 4, 2 * ITEM))
            for level, problems in (("Error", metadata.errors), ("Warning", metadata.warnings))
            # The first warnings are the causes of earlier tries, which are always shown.
            for problem in problems[: max(3, tries, room // (5 * ITEM))]
        ],
    }


def _problem_text(level: str, problem: Problem) -> str:
    traceback = problem.details.get("traceback", "")
    return f"{level} ({problem.source}): {problem.message}\n{traceback}".strip()
