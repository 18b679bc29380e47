"""Finds, for a row that is missing, the row of the answer that nearly is it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import chain, islice, pairwise, product, starmap
from typing import Any

# Scripts that put no space between words are read a character at a time.
_WORD = re.compile(r"\d+|[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]+")
_NUMBER = re.compile(r"\d+")
_CHARACTERS_READ = 400
_VALUES_READ = 20
_PROSE_WORDS = 20
_RAREST_TERMS = 8
_MAX_HOLDERS = 300
_FEW = 4
_SHARED_ENOUGH = 0.7
_MAX_SPELLING_PAIRS = 400
_MAX_SPELLING_LETTERS = 60
_SPELT_ALIKE = 0.85
_WORDS_ALIKE = 0.75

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
        if i not in twins and j in free and _shares_a_value(expected[i], actual[j]):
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

    holders: defaultdict[str, set[int]] = defaultdict(set)
    for j in right:
        for term in given[j]:
            holders[term].add(j)
    sizes = {j: weigh(given[j]) for j in right}
    for i in left:
        size = weigh(wanted[i])
        rarest = sorted((rows_with[term], term) for term in wanted[i] if term in holders)
        for j in _candidates([holders[term] for _, term in rarest[:_RAREST_TERMS]]):
            shared = weigh(wanted[i] & given[j])
            if shared >= _SHARED_ENOUGH * min(size, sizes[j]):
                yield -shared / (size + sizes[j]), i, j


def _candidates(holders: list[set[int]]) -> set[int]:
    """A few rows, from those that hold each of a row's rarest terms."""
    if not holders or len(holders[0]) > _MAX_HOLDERS:
        return set()
    rows = holders[0]
    for others in holders[1:]:
        rows = rows & others or rows
    # The rarest term may be shared by chance, so any other rare one counts too.
    return set(sorted(rows)[:_FEW]).union(*(few for few in holders if len(few) <= _FEW))


def _misspelt(wanted: dict[int, str], given: dict[str, int]) -> dict[int, int]:
    """Short texts that differ in a letter or two. Another number or address is another row."""
    twins = {}
    for i, text in wanted.items():
        if text and len(text) <= _MAX_SPELLING_LETTERS and "/" not in text:
            alike = [other for other in given if _NUMBER.findall(other) == _NUMBER.findall(text)]
            for other in get_close_matches(text, alike, n=1, cutoff=_SPELT_ALIKE):
                if _is_nearly(text, other):
                    twins[i] = given.pop(other)
    return twins


def _shares_a_value(wanted: Any, given: Any) -> bool:
    ours, theirs = (islice(_values(row), _VALUES_READ) for row in (wanted, given))
    return any(starmap(_is_nearly, product(filter(None, ours), theirs)))


def _is_nearly(wanted: str, given: str) -> bool:
    """Whether the value was only added to, cut short or misspelt.

    Except in prose, a word in the place of another makes another thing: the Alpine tent is not the
    Alpine stove. Of an address, only the last part of the path must stay.
    """
    ours, theirs = set(_WORD.findall(wanted)), set(_WORD.findall(given))
    name = wanted.partition("?")[0].rstrip("/").rpartition("/")[2] if "/" in wanted else wanted
    lost, gained = set(_WORD.findall(name)) - theirs, theirs - ours
    is_prose = len(ours & theirs) > _PROSE_WORDS and " " in wanted
    is_shortened = bool(theirs) and not gained
    return is_prose or is_shortened or all(_is_spoilt(word, gained) for word in lost)


def _is_spoilt(word: str, gained: set[str]) -> bool:
    if any(word.startswith(other) or other.startswith(word) for other in gained):
        return True
    return not word.isdigit() and bool(get_close_matches(word, gained, n=1, cutoff=_WORDS_ALIKE))


def _values(row: Any) -> Iterator[str]:
    if isinstance(row, dict):
        row = [row[name] for name in sorted(row)]
    if isinstance(row, list):
        yield from chain.from_iterable(map(_values, row))
    elif row is not None:
        yield str(row)[:_CHARACTERS_READ].casefold()


def _text_of(row: Any) -> str:
    return " ".join(_values(row))[: 4 * _CHARACTERS_READ]


def _terms(text: str) -> _Terms:
    """The words, and each two that follow one another."""
    words = _WORD.findall(text)
    return frozenset(chain(words, map(" ".join, pairwise(words))))
