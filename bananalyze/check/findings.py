"""What `check` reports, and the checks that need no browser."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from bananalyze.archives.archive import Archive
from bananalyze.archives.scrub.scrubber import secrets_left
from bananalyze.check.content import SnapshotContent
from bananalyze.check.evidence import Evidence
from bananalyze.errors import InputError, suggest
from bananalyze.grading.base import GRADERS
from bananalyze.grading.json.choices import Choice, graded_part
from bananalyze.grading.json.schema import Shape
from bananalyze.grading.json_match import best_option
from bananalyze.types.derived import is_derived, leaves
from bananalyze.types.example import Example

Kind = Literal["schema", "empty", "snapshot", "checksum", "secret", "replay", "value", "page_state"]

_MAX_QUOTED = 200


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    message: str
    path: str | None = None
    value: Any = None


@dataclass(slots=True)
class CheckReport:
    id: str
    problems: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: str | None = None
    is_stored: bool = False
    """Whether `capture` or `add` put the example into its dataset."""

    @property
    def passed(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "passed": self.passed,
            "skipped": self.skipped,
            "problems": [asdict(problem) for problem in self.problems],
            "notes": self.notes,
        }


def schema_problems(example: Example) -> Iterator[Finding]:
    if not example.goal.strip():
        yield Finding("schema", "The goal is empty.")
    for check in example.evals:
        try:
            GRADERS.get(check.type)
        except InputError as error:
            yield Finding("schema", str(error))
        if check.type != "json_match":
            continue
        if best_option(check, None, example)[1].passed:
            message = "The expected answer is empty, so an agent that finds nothing passes."
            yield Finding("empty", message, "$", check.accepted[0])
        for expected in check.accepted:
            yield from dict.fromkeys(
                _misfits(graded_part(expected, check), Shape.of(example.schema_))
            )


def checksum_problems(
    example: Example, path: Path, hashed: Callable[[Path], str]
) -> Iterator[Finding]:
    if example.archive_sha256 and example.archive_sha256.lower() != (actual := hashed(path)):
        yield Finding(
            "checksum",
            f"The checksum of {path.name} is {actual[:12]}…, but archive_sha256 is "
            f"{example.archive_sha256[:12]}…: the snapshot has changed since it was added.",
        )


def secret_problems(example: Example, archive: Archive) -> Iterator[Finding]:
    certain = secrets_left(archive, example.metadata)
    for name, place in {secret.name: secret.place for secret in reversed(certain)}.items():
        yield Finding("secret", f"A secret is left in the snapshot: {name}, at {place}")


def value_problems(example: Example, content: SnapshotContent, *more: Evidence) -> list[Finding]:
    """Of several accepted answers one is enough, and the nearest is reported."""
    evidence = Evidence(content, example.url, example.language), *more
    return [
        problem
        for check in example.evals
        if check.type == "json_match"
        for problem in min(
            (
                list(_unfound(graded_part(answer, check), "$", example.derived, evidence))
                for answer in check.accepted
            ),
            key=len,
        )
    ]


def _unfound(
    expected: Any, at: str, derived: list[str], evidence: Sequence[Evidence]
) -> Iterator[Finding]:
    for path, value in leaves(expected, at):
        if value is None or isinstance(value, bool):
            continue
        if isinstance(value, Choice):
            unfound = (list(_unfound(item, path, derived, evidence)) for item in value.values)
            yield from min(unfound, key=len)
            continue
        if is_derived(path, derived):
            continue
        missing = evidence[0].lacks(value)
        if missing is not None and all(item.lacks(value) is not None for item in evidence[1:]):
            is_whole = not isinstance(value, str) or len(value) <= _MAX_QUOTED
            what = quoted(value) if is_whole else f"the passage {quoted(missing)}"
            yield Finding("value", f"{path}: {what} is not in the snapshot.", path, value)


def _misfits(value: Any, shape: Shape) -> Iterator[Finding]:
    if isinstance(value, Choice):
        yield from _misfits(value.values, shape)
    elif isinstance(value, list):
        for item in value:
            yield from _misfits(item, shape)
    elif isinstance(value, dict):
        for name, item in value.items():
            if shape.fields and name not in shape.fields and item is not None:
                label = shape.child(name).label
                message = f'The schema has no field "{label}". {suggest(name, shape.fields)}'
                yield Finding("schema", message, label)
            else:
                yield from _misfits(item, shape.child(name))
    elif value not in (None, "") and not _fits(value, shape.kind):
        message = f"{shape.label}: the schema says {shape.kind}, but {quoted(value)} is expected."
        yield Finding("schema", message, shape.label, value)


def _fits(value: str | float, kind: str) -> bool:
    if kind in ("integer", "number"):
        is_fraction = isinstance(value, float) and not value.is_integer()
        return bool(re.search(r"\d", str(value))) and not (kind == "integer" and is_fraction)
    if kind == "boolean":
        return str(value).lower() in ("true", "false", "yes", "no", "0", "1")
    return True


def quoted(value: object) -> str:
    if isinstance(value, str) and len(value) > _MAX_QUOTED:
        value = value[:_MAX_QUOTED] + "…"
    return json.dumps(value, ensure_ascii=False)
