"""An example's expected answers as a flat list of values, each with its place."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bananalyze.grading.json.paths import Path, Pattern, parse_path
from bananalyze.grading.json.schema import Shape
from bananalyze.grading.values.text import normalised
from bananalyze.types.derived import is_derived
from bananalyze.types.example import Eval, Example

_TYPES = {str: "text", int: "number", float: "number", bool: "boolean"}
_KINDS = {"integer": "number", "number": "number", "boolean": "boolean"}


@dataclass(frozen=True)
class Value:
    check: int
    option: int
    path: Path
    row: Path
    """The row that it belongs to, which is empty outside any row."""
    value: Any
    type: str
    """What a correction is read as: text, number, boolean or json."""
    is_graded: bool
    is_derived: bool
    is_sought: bool
    """Whether the snapshot should hold it."""
    alternatives: list[Any]

    @property
    def key(self) -> str:
        return f"{self.check}/{self.option}/{written(self.path)}"

    def to_json(self) -> dict[str, Any]:
        # JavaScript would round a large number and drop the point of 1.0, so values go as text.
        is_text = isinstance(self.value, str)
        return {
            "key": self.key,
            "check": self.check,
            "option": self.option,
            "path": self.path,
            "row": written(self.row),
            "label": written(self.path[len(self.row) :]),
            "finding_path": _as_check_writes(self.path),
            "text": self.value if is_text else as_json(self.value),
            "is_text": is_text,
            "type": self.type,
            "is_graded": self.is_graded,
            "is_derived": self.is_derived,
            "is_sought": self.is_sought,
            "alternatives": [as_json(other) for other in self.alternatives],
        }


def values_of(example: Example) -> list[Value]:
    return [
        value
        for number, check in enumerate(example.evals)
        for option, answer in enumerate(check.accepted)
        if answer is not None
        for value in _values(example, check, number, option, answer)
    ]


def blank_answer(example: Example) -> Any:
    """A form to fill in, for an example that has no answer yet."""
    row = dict.fromkeys(Shape.of(example.schema_).fields)
    return ([row] if row else []) if example.type.startswith("listing") else row


def written(pattern: Pattern) -> str:
    """The path as `not_graded` takes it."""
    return "".join(map(_written_step, pattern)).removeprefix(".")


def covers(pattern: Pattern, path: Path) -> bool:
    """Whether the pattern names this place, or one that holds it."""
    steps = (normalised(step) if isinstance(step, str) else step for step in path)
    return len(pattern) <= len(path) and all(
        wanted == step or (wanted is ... and isinstance(step, int))
        for wanted, step in zip(pattern, steps, strict=False)
    )


def as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _values(example: Example, check: Eval, number: int, option: int, answer: Any) -> list[Value]:
    is_json = check.type == "json_match"
    ungraded = [parse_path(text) for text in check.not_graded]
    alternatives = {parse_path(text): others for text, others in check.alternatives.items()}
    leaves = list(_leaves(answer, (), (), Shape.of(example.schema_ if is_json else None)))
    # A null takes the type that its field has in other rows, or else in the schema.
    usual = {shape: _TYPES[type(value)] for _, _, value, shape in leaves if type(value) in _TYPES}
    values = []
    for path, row, value, shape in leaves:
        if value is None:
            kind = usual.get(shape) or _KINDS.get(shape.kind, "json" if shape.fields else "text")
        else:
            kind = _TYPES.get(type(value), "json")
        values.append(
            Value(
                *(number, option, path, row, value, kind),
                is_graded=not any(covers(pattern, path) for pattern in ungraded),
                is_derived=is_derived(_as_check_writes(path), example.derived),
                is_sought=is_json and type(value) in (str, int, float) and value != "",
                alternatives=[
                    other
                    for pattern, others in alternatives.items()
                    if len(pattern) == len(path) and covers(pattern, path)
                    for other in others
                ],
            )
        )
    return values


def _leaves(
    value: Any, path: Path, row: Path, shape: Shape
) -> Iterator[tuple[Path, Path, Any, Shape]]:
    if isinstance(value, dict) and (value or shape.fields):
        # A field that the answer leaves out stands for null, and may need a value.
        present = set(map(normalised, value))
        for name in [*value, *(name for name in shape.fields if name not in present)]:
            yield from _leaves(value.get(name), (*path, name), row, shape.child(normalised(name)))
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            is_row = not row and (not path or isinstance(item, dict | list))
            yield from _leaves(item, (*path, index), (*path, index) if is_row else row, shape)
    else:
        yield path, row, value, shape


def _written_step(step: object) -> str:
    if not isinstance(step, str):
        return "[*]" if step is ... else f"[{step}]"
    is_plain = re.fullmatch(r"[^.\[\]$]+", step) and step == step.strip()
    return f".{step}" if is_plain else f"[{as_json(step)}]"


def _as_check_writes(path: Path) -> str:
    return "$" + "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in path)
