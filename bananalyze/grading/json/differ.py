"""Walks an expected and an actual answer together, and lists where they differ."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from bananalyze.grading.json.align import Features, Pair, align, in_order
from bananalyze.grading.json.paths import Path
from bananalyze.grading.json.schema import Shape
from bananalyze.grading.values import Scalar, keys_of
from bananalyze.grading.values.base import Key
from bananalyze.grading.values.page import PageConventions

Cause = Literal["value", "missing item", "extra item", "duplicate item", "out of order"]

_json_text = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Mismatch(NamedTuple):
    """A place at which `expected` is wholly missing, and `actual` wholly wrong."""

    path: Path
    cause: Cause
    shape: Shape
    expected: Any = None
    actual: Any = None
    positions: tuple[int, ...] = ()
    """The answer's own position in each list on the path, as far as the answer has the row."""

    def path_in_answer(self) -> Path | None:
        positions = iter(self.positions)
        path = tuple(step if isinstance(step, str) else next(positions, -1) for step in self.path)
        return None if -1 in path else path

    def lost(self) -> Iterator[tuple[Shape, Any]]:
        if self.expected is not None or self.cause in ("missing item", "out of order"):
            yield from leaves(self.expected, self.shape)

    def invented(self) -> Iterator[tuple[Shape, Any]]:
        if self.actual is not None or self.cause in (
            "extra item",
            "duplicate item",
            "out of order",
        ):
            yield from leaves(self.actual, self.shape)


def leaves(value: Any, shape: Shape) -> Iterator[tuple[Shape, Any]]:
    """Each single value. A blank item of a list counts as one."""
    if isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, dict | list):
                yield from leaves(item, shape.child(name))
            else:
                yield shape.child(name), item
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, shape)
    else:
        yield shape, value


class Differ:
    """Takes answers as `scored_part` leaves them."""

    def __init__(self, page: PageConventions, *, ordered: bool) -> None:
        self._page = page
        self.ordered = ordered
        self._keys: dict[tuple[Shape, bool, type, Scalar], frozenset[Key]] = {}

    def mismatches(self, expected: Any, actual: Any, shape: Shape, path: Path) -> list[Mismatch]:
        if isinstance(expected, dict | None) and isinstance(actual, dict | None):
            expected, actual = expected or {}, actual or {}
            return [
                mismatch
                for name in {**expected, **actual}
                for mismatch in self.mismatches(
                    expected.get(name), actual.get(name), shape.child(name), (*path, name)
                )
            ]
        if isinstance(expected, list | None) and isinstance(actual, list | None):
            lists = _Lists(self, expected or [], actual or [], shape, path)
            depth = sum(1 for _ in takewhile(lambda step: isinstance(step, int), reversed(path)))
            is_tuple = depth in shape.tuple_depths
            return lists.by_position() if is_tuple else lists.mismatches(self.ordered)
        if isinstance(expected, Scalar) and isinstance(actual, Scalar):
            if type(expected) is type(actual) and expected == actual:
                return []
            if not self.keys(expected, shape, True).isdisjoint(self.keys(actual, shape, False)):
                return []
        return [Mismatch(path, "value", shape, expected, actual)]

    def keys(self, value: Scalar, shape: Shape, is_expected: bool) -> frozenset[Key]:
        """The value's keys, each with its place, so that it matches in no other field."""
        slot = (shape, is_expected, type(value), value)
        if slot not in self._keys:
            keys = keys_of(value, shape.setting(self._page, is_expected=is_expected))
            self._keys[slot] = frozenset((shape, key) for key in keys)
        return self._keys[slot]


class _Lists:
    """An expected and an actual list, as `align` needs to see them."""

    def __init__(
        self, differ: Differ, expected: list[Any], actual: list[Any], shape: Shape, path: Path
    ) -> None:
        self._differ, self._shape, self._path = differ, shape, path
        self._expected, self._actual = expected, actual
        self._expected_text = list(map(_json_text, expected))
        self._actual_text = list(map(_json_text, actual))
        # Comparing a pair twice would double the work at each level of nesting.
        self._compared: dict[Pair, list[Mismatch]] = {}

    @cached_property
    def nested(self) -> bool:
        return any("[" in text for text in self._expected_text)

    def agreement(self, expected: int, actual: int) -> tuple[int, bool]:
        found = self._compare(expected, actual)
        return self._size_of(self._expected[expected]) - count_lost(found), not found

    def same(self, expected: int, actual: int) -> bool:
        if self._expected_text[expected] == self._actual_text[actual]:
            return True
        if (expected, actual) in self._compared:
            return not self._compared[expected, actual]
        wanted, given = self._expected[expected], self._actual[actual]
        if isinstance(wanted, dict) and isinstance(given, dict):
            # Reading a value is slow, so the fields with few values to read are tried first.
            for name in sorted(wanted, key=lambda name: self._shape.child(name).variety):
                if isinstance(wanted[name], Scalar) and self._differ.mismatches(
                    wanted[name], given.get(name), self._shape.child(name), ()
                ):
                    return False
        return self._size_of(wanted) == self._size_of(given) and not self._compare(expected, actual)

    def sizes(self, expected: list[int], actual: list[int]) -> tuple[int, int]:
        return (
            self._size_of([self._expected[i] for i in expected]),
            self._size_of([self._actual[j] for j in actual]),
        )

    def features(self, position: int, *, is_expected: bool) -> Features:
        row = (self._expected if is_expected else self._actual)[position]
        return [
            frozenset([(shape, None)])
            if value is None
            else self._differ.keys(value, shape, is_expected)
            for shape, value in leaves(row, self._shape)
        ]

    def by_position(self) -> list[Mismatch]:
        shorter = min(len(self._expected), len(self._actual))
        return self._report([(at, at) for at in range(shorter)], [])

    def mismatches(self, ordered: bool) -> list[Mismatch]:
        if self._expected_text == self._actual_text:
            return []
        if not ordered:
            return self._report(align(self._expected_text, self._actual_text, self), [])
        if not (by_position := self.by_position()):
            return []
        pairs = align(self._expected_text, self._actual_text, self)
        kept = in_order(pairs)
        return min(self._report(kept, sorted({*pairs} - {*kept})), by_position, key=count_lost)

    def _compare(self, i: int, j: int) -> list[Mismatch]:
        if self._expected_text[i] == self._actual_text[j]:
            return []
        if (i, j) not in self._compared:
            expected, actual, path = self._expected[i], self._actual[j], (*self._path, i)
            if expected is None or actual is None:
                self._compared[i, j] = [self._missing(i), self._extra(j, "extra item")]
            else:
                self._compared[i, j] = self._differ.mismatches(expected, actual, self._shape, path)
        return self._compared[i, j]

    def _report(self, pairs: list[Pair], moved: list[Pair]) -> list[Mismatch]:
        partners, strays = dict(pairs), dict(moved)
        used = {*partners.values(), *strays.values()}
        extra = [j for j in range(len(self._actual)) if j not in used]
        seen = {self._actual_text[j] for j in used} if extra else set()
        lone_pair = len(self._expected) == len(self._actual) == 1
        if lone_pair and extra:
            partners[0] = extra.pop()
        found: list[Mismatch] = []
        for i, row in enumerate(self._expected):
            if i in partners:
                j = partners[i]
                found += (m._replace(positions=(j, *m.positions)) for m in self._compare(i, j))
            elif i in strays:
                path, j = (*self._path, i), strays[i]
                found.append(
                    Mismatch(path, "out of order", self._shape, row, self._actual[j], (j,))
                )
            else:
                found.append(self._missing(i))
        for j in extra:
            is_repeat = self._actual_text[j] in seen
            found.append(self._extra(j, "duplicate item" if is_repeat else "extra item"))
        return found

    def _size_of(self, row: Any) -> int:
        return sum(1 for _ in leaves(row, self._shape))

    def _missing(self, i: int) -> Mismatch:
        return Mismatch((*self._path, i), "missing item", self._shape, expected=self._expected[i])

    def _extra(self, j: int, cause: Cause) -> Mismatch:
        return Mismatch((*self._path, j), cause, self._shape, None, self._actual[j], (j,))


def count_lost(mismatches: list[Mismatch]) -> int:
    return sum(1 for mismatch in mismatches for _ in mismatch.lost())
