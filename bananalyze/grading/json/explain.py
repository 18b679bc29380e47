"""Turns the mismatches that were scored into the differences that a person reads."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bananalyze.grading.json.differ import Cause, Differ, Mismatch, count_lost
from bananalyze.grading.json.naming import RowNames, value_at
from bananalyze.grading.json.paths import Path
from bananalyze.grading.json.reasons import reason_for, spell_path
from bananalyze.grading.json.schema import Shape
from bananalyze.grading.json.twins import find_twins
from bananalyze.grading.values.page import PageConventions
from bananalyze.types.result import Difference

_UNEXPECTED = ("extra item", "duplicate item")


class Explainer:
    """It runs after the score is settled, so nothing here can change a verdict."""

    def __init__(self, expected: Any, actual: Any, shape: Shape, differ: Differ) -> None:
        self._expected, self._actual, self._shape, self._differ = expected, actual, shape, differ
        self._names = RowNames()

    def differences(self, found: list[Mismatch], page: PageConventions) -> list[Difference]:
        return [self._described(mismatch, page) for mismatch in self._with_twins(found, 0)]

    def _described(self, mismatch: Mismatch, page: PageConventions) -> Difference:
        in_answer = mismatch.path_in_answer()
        if mismatch.cause in _UNEXPECTED and in_answer:
            row = self._names.at(self._actual, in_answer)
        else:
            row = self._names.at(self._expected, mismatch.path)
        return Difference(
            path=spell_path(mismatch.path),
            reason=reason_for(mismatch, page),
            expected=mismatch.expected,
            actual=mismatch.actual,
            row=row,
            actual_path=None if in_answer is None else spell_path(in_answer),
        )

    def _with_twins(self, found: list[Mismatch], start: int) -> Iterator[Mismatch]:
        """Goes through the lists that the paths enter after their first `start` steps."""
        groups: defaultdict[Path, list[Mismatch]] = defaultdict(list)
        for mismatch in found:
            path = mismatch.path
            end = next((at for at in range(start, len(path)) if isinstance(path[at], int)), None)
            groups[path[:end]].append(mismatch)
        for path, group in groups.items():
            if len(group) == 1 or group[0].path == path:
                yield from group
            else:
                yield from self._in_list(group, path)

    def _in_list(self, found: list[Mismatch], path: Path) -> Iterator[Mismatch]:
        rows = _WrongRows(found, path, self._expected, self._actual, self._shape, self._differ)
        if rows.expected and rows.actual:
            fields = [] if self._differ.ordered else self._names.telling_fields(rows.expected)
            if not (fields and rows.pair_again(fields[0])):
                rows.pair_missing()
        for i in sorted(rows.mismatches):
            yield from self._with_twins(rows.mismatches[i], len(path) + 1)
        yield from rows.unexpected.values()


class _WrongRows:
    """The mismatches in one list, by the position of their row."""

    def __init__(
        self,
        found: list[Mismatch],
        path: Path,
        expected: Any,
        actual: Any,
        shape: Shape,
        differ: Differ,
    ) -> None:
        depth = sum(isinstance(step, int) for step in path)
        self._path, self._differ, self._outer = path, differ, found[0].positions[:depth]
        for step in path:
            shape = shape.child(step) if isinstance(step, str) else shape
        self._shape = shape
        self.expected = value_at(expected, path)
        self.actual = value_at(actual, found[0]._replace(path=path).path_in_answer() or ())
        self.mismatches: defaultdict[int, list[Mismatch]] = defaultdict(list)
        self.unexpected: dict[int, Mismatch] = {}
        self._partners: dict[int, int] = {}
        for mismatch in found:
            position = int(mismatch.path[len(path)])
            if len(mismatch.path) == len(path) + 1 and mismatch.cause in _UNEXPECTED:
                self.unexpected[position] = mismatch
            else:
                self.mismatches[position].append(mismatch)
                if len(mismatch.positions) > depth:
                    self._partners[position] = mismatch.positions[depth]
        self._missing = [i for i in self.mismatches if i not in self._partners]
        self._extra = [j for j, row in self.unexpected.items() if row.cause == "extra item"]

    def pair_missing(self) -> None:
        for i, j in find_twins(self.expected, self.actual, self._missing, self._extra).items():
            # Two rows that match were left apart for their order, or in a very long list.
            if found := self._compare(i, j):
                self.mismatches[i] = found
                del self.unexpected[j]

    def pair_again(self, field: str | int) -> bool:
        """Regroups rows that were paired by a value that many have, such as a currency.

        These are the rows whose telling `field` is wrong. The new pairs are taken only if they
        have as many values right.
        """
        loose = {
            i: j
            for i, j in self._partners.items()
            if any(item.path == (*self._path, i, field) for item in self.mismatches[i])
        }
        if not loose:
            return False
        left, right = [*loose, *self._missing], [*loose.values(), *self._extra]
        pairs = find_twins(self.expected, self.actual, left, right)
        taken = set(pairs.values())
        pairs |= {i: j for i, j in loose.items() if i not in pairs and j not in taken}
        changed = {i: self._compare(i, j) for i, j in pairs.items() if loose.get(i) != j}
        for i in loose.keys() - pairs.keys():
            changed[i] = [self._unpaired("missing item", i)]
        before = sum(count_lost(self.mismatches[i]) for i in changed)
        if not all(changed.values()) or sum(map(count_lost, changed.values())) != before:
            return False
        self.mismatches.update(changed)
        self.unexpected |= {j: self._unpaired("extra item", j) for j in loose.values()}
        for j in pairs.values():
            del self.unexpected[j]
        return True

    def _compare(self, i: int, j: int) -> list[Mismatch]:
        path = (*self._path, i)
        found = self._differ.mismatches(self.expected[i], self.actual[j], self._shape, path)
        return [item._replace(positions=(*self._outer, j, *item.positions)) for item in found]

    def _unpaired(self, cause: Cause, at: int) -> Mismatch:
        row = Mismatch((*self._path, at), cause, self._shape, positions=self._outer)
        if cause == "missing item":
            return row._replace(expected=self.expected[at])
        return row._replace(actual=self.actual[at], positions=(*self._outer, at))
