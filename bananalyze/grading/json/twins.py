"""Finds, for a row that is missing, the row of the answer that nearly is it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import chain, islice, pairwise
from typing import Any

# Scripts that put no space between words are read a character at a time.
_WORD = re.compile(r"\d+|[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]+")
_NUMBER = re.compile(r"\d+")
_CHARACTERS_READ = 400
_RAREST_TERMS = 2
_CANDIDATES_PER_TERM = 32
_SHARED_ENOUGH = 0.7
_MAX_SPELLING_PAIRS = 400
_MAX_SPELLING_LETTERS = 60
_SPELT_ALIKE = 0.85

_Terms = frozenset[str]


def find_twins(
    expected: list[Any], actual: list[Any], left: Collection[int], right: Collection[int]
) -> dict[int, int]:
    """Pairs positions in `left` with positions in `right`. The time is linear in the rows."""
    if not (left and right):
        return {}
    wanted, given = ([_text_of(row) for row in rows] for rows in (expected, actual))
    twins: dict[int, int] = {}
    free = dict.fromkeys(right)
    for *_, i, j in sorted(_offers([*map(_terms, wanted)], [*map(_terms, given)], left, right)):
        if i not in twins and j in free:
            twins[i] = j
            del free[j]
    rest = [i for i in left if i not in twins]
    if len(rest) * len(free) <= _MAX_SPELLING_PAIRS:
        twins |= _misspelt({i: wanted[i] for i in rest}, {given[j]: j for j in free})
    return twins


def _offers(
    wanted: list[_Terms], given: list[_Terms], left: Collection[int], right: Collection[int]
) -> Iterator[tuple[float, int, int]]:
    """Pairs of which one row is mostly held in the other, each after its distance."""
    rows_with = Counter(chain.from_iterable(wanted)) | Counter(chain.from_iterable(given))
    # What many rows have, such as a host, says little about which row this is.
    # The weights are whole numbers, so that no sum depends on the order of a set.
    weights = {term: 2**60 // rows**2 for term, rows in rows_with.items()}

    def weigh(terms: _Terms) -> int:
        return sum(map(weights.__getitem__, terms))

    holders: defaultdict[str, list[int]] = defaultdict(list)
    for j in right:
        for term in given[j]:
            holders[term].append(j)
    sizes = {j: weigh(given[j]) for j in right}
    for i in left:
        size = weigh(wanted[i])
        rarest = sorted((rows_with[term], term) for term in wanted[i] if term in holders)
        # A second term is tried in case the first is shared by chance.
        for count, term in rarest[:_RAREST_TERMS]:
            if count > _CANDIDATES_PER_TERM and term != rarest[0][1]:
                break
            for j in islice(holders[term], _CANDIDATES_PER_TERM):
                shared = weigh(wanted[i] & given[j])
                if shared >= _SHARED_ENOUGH * min(size, sizes[j]):
                    yield -shared / (size + sizes[j]), i, j


def _misspelt(wanted: dict[int, str], given: dict[str, int]) -> dict[int, int]:
    """Short texts that differ in a letter or two. Another number or address is another row."""
    twins = {}
    for i, text in wanted.items():
        if text and len(text) <= _MAX_SPELLING_LETTERS and "/" not in text:
            alike = [other for other in given if _NUMBER.findall(other) == _NUMBER.findall(text)]
            for other in get_close_matches(text, alike, n=1, cutoff=_SPELT_ALIKE):
                twins[i] = given.pop(other)
    return twins


def _text_of(row: Any) -> str:
    if isinstance(row, dict):
        row = [row[name] for name in sorted(row)]
    if isinstance(row, list):
        return " ".join(map(_text_of, row))[: 4 * _CHARACTERS_READ]
    return "" if row is None else str(row)[:_CHARACTERS_READ].casefold()


def _terms(text: str) -> _Terms:
    """The words, and each two that follow one another."""
    words = _WORD.findall(text)
    return frozenset(chain(words, map(" ".join, pairwise(words))))
