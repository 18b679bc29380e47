"""An answer as indented JSON, in pieces, with the places of its differences marked."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from bananalyze.errors import InputError
from bananalyze.grading.json.paths import Path, parse_path
from bananalyze.grading.values.text import normalised
from bananalyze.report.text.differences import Parted, part
from bananalyze.report.text.wording import clip, counted

Piece = str | tuple[int, Parted]
"""Plain text, or the number of a difference with its text."""


@dataclass
class Marks:
    """A tree of the places to mark. `other` is what the other answer has at such a place."""

    number: int | None = None
    other: Any = None
    below: dict[str | int, "Marks"] = field(default_factory=dict)

    def add(self, answer: Any, path: str, value: Any, other: Any, number: int) -> None:
        """Marks nothing unless the answer has `value` there."""
        with suppress(InputError, LookupError):
            marks = self
            for key in _keys_to(answer, () if path == "$" else parse_path(path), value):
                marks = marks.below.setdefault(key, Marks())
            if marks.number is None:
                marks.number, marks.other = number, other


def _keys_to(node: Any, steps: tuple[Any, ...], value: Any) -> Path:
    """Follows a path of the scorer, which sees through wrappers and lists of one."""
    step, rest = (steps[0], steps[1:]) if steps else (None, ())
    if not steps and (node == value or not isinstance(value, str | int | float)):
        return ()
    if isinstance(node, list) and isinstance(step, int):
        return (step, *_keys_to(node[step], rest, value))
    if isinstance(node, dict):
        for key in node:
            if normalised(key) == (step if steps else "url"):
                return (key, *_keys_to(node[key], rest, value))
    if isinstance(node, dict | list) and len(node) == 1:
        only: Any = next(iter(node)) if isinstance(node, dict) else 0
        with suppress(LookupError):
            return (only, *_keys_to(node[only], steps, value))
    if step == 0 or (step == "url" and isinstance(node, str)):
        return _keys_to(node, rest, value)
    raise LookupError(step)


def marked_json(value: Any, marks: Marks, limit: int) -> list[Piece]:
    """Where the whole is longer than `limit`, the rows with no mark are left out first."""
    pieces, is_whole = _take(_pieces(value, marks, "\n", fold=False), limit)
    if is_whole or not marks.below:
        return pieces
    return _take(_pieces(value, marks, "\n", fold=True), limit)[0]


def _take(pieces: Iterator[Piece], room: int) -> tuple[list[Piece], bool]:
    taken: list[Piece] = []
    for piece in pieces:
        text = piece if isinstance(piece, str) else str(piece[1])
        if len(text) > room:
            cut = clip(text, room + 1)
            taken.append(cut if isinstance(piece, str) else (piece[0], Parted(cut)))
            return _joined(taken), False
        room -= len(text)
        taken.append(piece)
    return _joined(taken), True


def _joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for is_plain, group in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        run = list(group)
        joined += ["".join(map(str, run))] if is_plain else run
    return joined


def _pieces(value: Any, marks: Marks, line: str, *, fold: bool) -> Iterator[Piece]:
    if marks.number is not None:
        text = json.dumps(value, ensure_ascii=False, indent=2).replace("\n", line)
        has_parts = isinstance(value, str) and isinstance(marks.other, str)
        other = json.dumps(marks.other, ensure_ascii=False) if has_parts else ""
        yield marks.number, part(text, other)[0] if other else Parted("", text)
    elif not (value and isinstance(value, dict | list)):
        yield json.dumps(value, ensure_ascii=False)
    else:
        is_object, inner = isinstance(value, dict), f"{line}  "
        separator = "{" if is_object else "["
        hides = fold and not is_object and bool(marks.below)
        keys = value if is_object else range(len(value))
        for is_hidden, group in groupby(keys, key=lambda key: hides and key not in marks.below):
            run = list(group)
            if is_hidden:
                yield f"{separator}{inner}… {counted(len(run), 'row')} not shown"
                separator = ","
            else:
                for key in run:
                    name = f"{json.dumps(key, ensure_ascii=False)}: " if is_object else ""
                    yield f"{separator}{inner}{name}"
                    yield from _pieces(value[key], marks.below.get(key, Marks()), inner, fold=fold)
                    separator = ","
        yield line + ("}" if is_object else "]")
