"""The changes that a reviewer can make to a stored example. All else in it stays as it is."""

import json
import math
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

from bananalyze.capture.candidate import has_no_answer, tagged
from bananalyze.errors import InputError
from bananalyze.grading.json.paths import Path, Pattern, parse_path, require_match
from bananalyze.server.review.values import covers, written
from bananalyze.types.records import MAX_NESTING, Record

_WANTED = {
    "number": ((int, float), "a number such as 1299.5"),
    "boolean": ((bool,), "true or false"),
}


class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    version: str
    action: Literal[
        "accept", "reopen", "correct", "toggle_field", "toggle_value", "delete_row", "insert_row"
    ]
    check: int = Field(default=0, ge=0)
    option: int = Field(default=0, ge=0)
    path: tuple[StrictStr | StrictInt, ...] = Field(default=(), max_length=MAX_NESTING)
    text: Any = ""
    """Any, because pydantic's own text refuses the lone surrogates that pages can hold."""
    type: Literal["text", "number", "boolean", "json"] = "text"

    def apply(self, record: Record) -> None:
        if self.action in ("accept", "reopen"):
            _set(record, "tags", tagged(record, is_unreviewed=self.action == "reopen").get("tags"))
            return
        if self.action == "correct" and has_no_answer(record):
            record["evals"] = [{"type": "json_match"}]
        try:
            self._change_answer(record["evals"][self.check])
        except (LookupError, TypeError):
            raise InputError("The expected answer has no such place.") from None

    def _change_answer(self, check: Record) -> None:
        root: Path = ("options", self.option) if check.get("options") else ("expected",)
        if self.action == "correct":
            holder, key = _place(check, (*root, *self.path))
            old = holder.get(key) if isinstance(holder, dict) else holder[key]
            new = _parsed(self.text, self.type)
            is_whole = type(old) is float and type(new) is int and self.type == "number"
            holder[key] = float(new) if is_whole and abs(new) < 2**53 else new
            _drop_unmatched(check)
        elif self.action in ("toggle_field", "toggle_value"):
            _toggle(check, _place(check, (*root, *self.path)), self.path, self.action)
        else:
            self._change_rows(check, root)

    def _change_rows(self, check: Record, root: Path) -> None:
        path = self.path
        while path and not isinstance(path[-1], int):
            path = path[:-1]
        if not path:
            raise InputError("This value is not in a row or a list.")
        rows, index = _place(check, (*root, *path))
        if self.action == "delete_row":
            del rows[index]
        else:
            rows.insert(index + 1, _blank(rows[index]))
        _renumber(check, path, -1 if self.action == "delete_row" else 1)
        _drop_unmatched(check)


def _place(holder: Any, path: Path) -> tuple[Any, Any]:
    """The object or list that the path ends in, and the key or position there."""
    for depth, step in enumerate(path, start=1):
        if isinstance(step, int):
            is_there = isinstance(holder, list) and 0 <= step < len(holder)
        else:
            is_there = isinstance(holder, dict)
        if not is_there:
            raise LookupError(step)
        if depth < len(path):
            holder = holder[step]
    return holder, path[-1]


def _parsed(text: object, kind: str) -> Any:
    if not isinstance(text, str):
        raise InputError("A correction is sent as text.")
    if kind == "text":
        return text
    types, wanted = _WANTED.get(kind, (None, "valid JSON"))
    try:
        value = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        cause = f" ({error})" if types is None else ""
        raise InputError(f"This is not {wanted}{cause}.") from None
    if types and value is not None and type(value) not in types:
        raise InputError(f"This is not {wanted}.")
    return value


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _blank(row: Any) -> Any:
    if isinstance(row, dict):
        return dict.fromkeys(row)
    return [None] * len(row) if isinstance(row, list) else None


def _toggle(check: Record, place: tuple[Any, Any], path: Path, action: str) -> None:
    if not path:
        raise InputError("This is the whole answer, so nothing would be left to grade.")
    paths = check.get("not_graded") or []
    kept = [text for text in paths if not covers(parse_path(text), path)]
    if kept == paths:
        holder, key = place
        if isinstance(holder, dict):
            holder.setdefault(key, None)
        is_field = action == "toggle_field" and any(isinstance(step, str) for step in path)
        pattern: Pattern = path
        if is_field:
            pattern = tuple(... if isinstance(step, int) else step for step in path)
            while pattern[-1] is ...:
                pattern = pattern[:-1]
        kept.append(written(pattern))
    _set(check, "not_graded", kept)


def _renumber(check: Record, row: Path, shift: int) -> None:
    """Keeps each path that names a row by its number on that same row."""
    depth, index = len(row) - 1, int(row[-1])

    def moved(text: str) -> str | None:
        pattern = parse_path(text)
        step = pattern[depth] if len(pattern) > depth else None
        if not isinstance(step, int) or not covers(pattern[:depth], row):
            return text
        if step < index or (step == index and shift > 0):
            return text
        if len(check.get("options") or ()) > 1 or ... in pattern[:depth]:
            raise InputError(
                f'The path "{text}" names rows of other options or lists too, so it cannot '
                "follow this one. Make this change in the file."
            )
        if step == index:
            return None
        return written((*pattern[:depth], step + shift, *pattern[depth + 1 :]))

    _rewrite_paths(check, {text: moved(text) for text in _paths(check)})


def _drop_unmatched(check: Record) -> None:
    def kept(text: str) -> str | None:
        try:
            require_match(text, check.get("options") or [check["expected"]])
        except InputError:
            return None
        return text

    _rewrite_paths(check, {text: kept(text) for text in _paths(check)})


def _paths(check: Record) -> list[str]:
    return [*(check.get("not_graded") or ()), *(check.get("alternatives") or ())]


def _rewrite_paths(check: Record, new: dict[str, str | None]) -> None:
    if paths := check.get("not_graded"):
        _set(check, "not_graded", [new[text] for text in paths if new[text]])
    if others := check.get("alternatives"):
        _set(check, "alternatives", {new[text]: others[text] for text in others if new[text]})


def _set(record: Record, key: str, value: object) -> None:
    record[key] = value
    if not value:
        del record[key]
