"""Sorts differences into kinds: the same reason at the same place of any row."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from bananalyze.types.result import Difference

MAX_KINDS = 50
_POSITION = re.compile(r'("(?:[^"\\]|\\.)*")|\[\d+\]')


class Kind(NamedTuple):
    path: str
    reason: str


def kind_of(difference: Difference) -> Kind:
    """What follows a colon in a reason is particular to the one value."""
    path = _POSITION.sub(lambda found: found[1] or "[*]", difference.path)
    return Kind(path, difference.reason.partition(": ")[0])


def by_kind(differences: Iterable[Difference]) -> dict[Kind, list[Difference]]:
    """The commonest kind first."""
    groups: defaultdict[Kind, list[Difference]] = defaultdict(list)
    for difference in differences:
        groups[kind_of(difference)].append(difference)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def count_kinds(differences: Iterable[Difference]) -> list[dict[str, Any]]:
    groups = islice(by_kind(differences).items(), MAX_KINDS)
    return [{**kind._asdict(), "count": len(group)} for kind, group in groups]


def each_kind_in_turn(differences: Iterable[Difference], limit: int) -> list[Difference]:
    """The first of every kind, then the second of every kind, so that no kind hides another."""
    turns = chain.from_iterable(zip_longest(*by_kind(differences).values()))
    return list(islice(filter(None, turns), limit))


def some_of_each_kind(differences: Sequence[Difference], limit: int) -> list[Difference]:
    """The same choice, in the order of the answer."""
    if len(differences) <= limit:
        return list(differences)
    chosen = set(map(id, each_kind_in_turn(differences, limit)))
    return [difference for difference in differences if id(difference) in chosen]
