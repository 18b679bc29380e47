"""Chooses, among the places that hold a value, the one that belongs to its row."""

import re
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from bananalyze.grading.values.url import canonical
from bananalyze.server.review.picture import Box, Entry
from bananalyze.server.review.search import Match, PageSearch, is_link, text_of, tokens_of
from bananalyze.server.review.values import Value

_SEAMS = tuple(map(re.compile, (r"\n", r"(?<=[.!?])\s+|[。•]", r"[,;:|]\s|\s[-–—/·]\s")))
_MAX_SPOTS = 10
_MAX_ANCHORS = 30
_CONTEXT_WORDS = 12
_MAX_CONTEXT = 400

How = Literal[
    "shown", "apart", "attribute", "uncovered", "hidden", "address", "partly", "page", "data"
]


@dataclass
class Place:
    how: How
    spots: list[list[Box]] = field(default_factory=list)
    """The boxes of the likeliest place, and then those of others."""
    context: str = ""
    """The text around a hidden value, or the passage that is missing."""
    url: str = ""
    """The other page, or the response, that holds it."""
    is_alone: bool = False
    """Whether no other value of its row bears out that unusual place."""


def rows_of(values: Iterable[Value]) -> list[list[Value]]:
    rows = defaultdict(list)
    for value in values:
        rows[value.check, value.option, value.row].append(value)
    return list(rows.values())


def locate(page: PageSearch, values: Sequence[Value]) -> dict[str, Place]:
    """The place of each value that this page holds, by its key."""
    return _Locator(page).locate([value for value in values if value.is_sought])


def line_boxes(entries: Iterable[Entry]) -> Iterator[tuple[Box, list[Entry]]]:
    """Joins neighbouring words of a line into one box."""
    line: Box | None = None
    words: list[Entry] = []
    for entry in entries:
        if (box := entry.box) is None:
            continue
        if line and _is_beside(line, box):
            left, top = min(line.left, box.left), min(line.top, box.top)
            right = max(line.left + line.width, box.left + box.width)
            bottom = max(line.top + line.height, box.top + box.height)
            line = Box(left, top, right - left, bottom - top)
            words.append(entry)
        else:
            if line:
                yield line, words
            line, words = box, [entry]
    if line:
        yield line, words


def _is_beside(line: Box, box: Box) -> bool:
    gap = max(line.left - box.left - box.width, box.left - line.left - line.width)
    return gap < box.height and max(abs(line.top - box.top), abs(line.height - box.height)) < 4


class _Locator:
    def __init__(self, page: PageSearch) -> None:
        self._page, self._entries = page, page.entries
        self._depths = np.array([entry.depth for entry in self._entries])

    def locate(self, values: list[Value]) -> dict[str, Place]:
        places: dict[str, Place] = {}
        lists = defaultdict(list)
        for row in rows_of(values):
            lists[row[0].check, row[0].option, row[0].row[:-1], bool(row[0].row)].append(row)
        for rows in lists.values():
            places |= self._of_rows(rows) if len(rows) > 1 else self._of_one(rows[0])
        for value in values:
            if value.key not in places or places[value.key].how == "attribute":
                places |= {value.key: place} if (place := self._unmatched(value)) else {}
        for row in rows_of(value for value in values if value.key in places):
            if any(places[value.key].how == "shown" for value in row):
                for value in row:
                    places[value.key].is_alone = places[value.key].how == "uncovered"
        return places

    def _matches(self, value: Value) -> list[Match]:
        return self._page.find(value.value)[0]

    def _of_one(self, row: list[Value]) -> dict[str, Place]:
        if not (found := list(filter(self._matches, row))):
            return {}
        anchor = self._anchor(found, found, [])
        return {
            one.key: self._place(one, self._ranked(self._matches(one), anchor)) for one in found
        }

    def _of_rows(self, rows: list[list[Value]]) -> dict[str, Place]:
        uses = Counter(value for row in rows for value in {one.value for one in row})
        anchors: list[int] = []
        anchored = []
        places: dict[str, Place] = {}
        for row in rows:
            found = list(filter(self._matches, row))
            own = [value for value in found if uses[value.value] == 1 and _is_telling(value)]
            if len(found) * 2 > len(row) or own:
                insort(anchors, anchor := self._anchor(own or found, found, anchors))
                anchored += [(value, anchor) for value in found]
            else:
                # The row is not on this page, though other rows have some of its values.
                places |= {one.key: self._place(one, self._matches(one)[:1], True) for one in found}
        chosen = [
            (value, anchor, *self._in_row(self._matches(value), anchor, anchors))
            for value, anchor in anchored
        ]
        # A heading, or a cell that spans rows, gives its value to the rows after it.
        users = Counter(match for _, _, match, _ in chosen)
        inherited = Counter(
            value.path[len(value.row) :]
            for value, anchor, match, is_apart in chosen
            if is_apart and match.first < anchor and users[match] > 1
        )
        for value, anchor, match, is_apart in chosen:
            is_usual = inherited[value.path[len(value.row) :]] > max(2, len(anchors) / 4)
            is_apart = is_apart and not (is_usual and match.first < anchor)
            places[value.key] = self._place(value, [match], is_apart)
        return places

    def _anchor(self, among: list[Value], row: list[Value], taken: list[int]) -> int:
        """A place of the row's rarest value: not another row's, and near its other values."""

        def merit(match: Match) -> tuple[int, int]:
            nearness = sum(
                max(self._shared(match.first, near.first) for near in _near(other, match.first, 1))
                for other in map(self._matches, row)
                if other is not rarest
            )
            return match.fit, nearness

        rarest = min(
            map(self._matches, among), key=lambda some: (self._is_unseen(some[0]), len(some))
        )
        free = [match for match in rarest if match.first not in taken] or rarest
        return max(free[:_MAX_ANCHORS], key=merit).first

    def _ranked(self, matches: list[Match], anchor: int) -> list[Match]:
        def merit(match: Match) -> tuple[int, int, int]:
            return match.fit, self._shared(anchor, match.first), -abs(match.first - anchor)

        return sorted(matches, key=merit, reverse=True)[:_MAX_SPOTS]

    def _in_row(self, matches: list[Match], anchor: int, anchors: list[int]) -> tuple[Match, bool]:
        """The best match for the row at `anchor`, and whether it lies in another row."""

        def belonging(match: Match) -> int:
            """1 inside this row's element, -1 inside another's, and 0 where rows share it."""
            at = bisect_left(anchors, match.first)
            rivals = (other for other in anchors[max(0, at - 2) : at + 2] if other != anchor)
            theirs = max((self._shared(other, match.first) for other in rivals), default=0)
            return int(np.sign(self._shared(anchor, match.first) - theirs))

        def merit(match: Match) -> tuple[int, ...]:
            inside, distance = belonging(match), abs(match.first - anchor)
            return inside, match.fit * (inside > 0), self._shared(anchor, match.first), -distance

        best = max(_near(matches, anchor, 4), key=merit)
        return best, belonging(best) < 0

    def _place(self, value: Value, ranked: list[Match], is_apart: bool = False) -> Place:
        words = self._page.find(value.value)[1]
        if words and not words.is_spelled_out(value.value):
            ranked = [words.narrowed(match, value.value) for match in ranked]
        best, spots = ranked[0], [boxes for match in ranked if (boxes := self._boxes(match))]
        entry = self._entries[best.first]
        if entry.kind[0] == "@" and not is_link(value.value):
            return Place("attribute", spots, f"{entry.kind[1:]}={entry.text[:_MAX_CONTEXT]}")
        if is_apart or not self._boxes(best):
            return Place("apart", spots) if is_apart else Place("hidden", [], self._context(best))
        return Place("uncovered" if entry.is_uncovered else "shown", spots)

    def _unmatched(self, value: Value) -> Place | None:
        """A value may be in the page's address, or join passages that stand apart."""
        text, url = str(value.value), self._page.url
        if is_link(text):
            return Place("address", context=url) if canonical(text, url) == canonical(url) else None
        if f" {' '.join(tokens_of(text))} " in f" {' '.join(tokens_of(url))} ":
            return Place("address", context=url)
        if self._matches(value):
            return None
        boxes: list[Box] = []
        missing, after = [], 0
        for passage, matches in self._passages(text, 0):
            if not matches:
                missing.append(passage.strip())
                continue
            match = next((one for one in matches if one.first >= after), matches[-1])
            boxes, after = boxes + self._boxes(match), match.last
        if not tokens_of(text) or sum(map(len, missing)) * 2 > len(text.strip()):
            return None
        if missing:
            return Place("partly", [boxes] if boxes else [], " … ".join(missing)[:_MAX_CONTEXT])
        return Place("shown", [boxes]) if boxes else Place("hidden")

    def _passages(self, text: str, level: int) -> Iterator[tuple[str, list[Match]]]:
        for words in (self._page.shown, self._page.written):
            if words.is_spelled_out(text):
                yield text, words.find(text)
                return
        if level == len(_SEAMS):
            yield text, []
            return
        for part in filter(tokens_of, _SEAMS[level].split(text)):
            yield from self._passages(part, level + 1)

    def _shared(self, one: int, other: int) -> int:
        """The depth of the deepest element that holds both entries."""
        low, high = sorted((one, other))
        return int(self._depths[low + 1 : high + 1].min(initial=10_000))

    def _is_unseen(self, match: Match) -> bool:
        entry = self._entries[match.first]
        return entry.box is None or (entry.kind[0] == "@" and entry.kind != "@href")

    def _boxes(self, match: Match) -> list[Box]:
        entries = self._entries[match.first : match.last + 1]
        words = [entry for entry in entries if entry.kind[0] != "@"]
        return [box for box, _ in line_boxes(words or entries[:1])]

    def _context(self, match: Match) -> str:
        around = self._entries[max(0, match.first - _CONTEXT_WORDS) : match.last + _CONTEXT_WORDS]
        return text_of([entry for entry in around if entry.kind[0] != "@"])[:_MAX_CONTEXT]


def _is_telling(value: Value) -> bool:
    """A number or a short word may be on the page by chance."""
    return isinstance(value.value, str) and len(value.value) > 5


def _near(matches: list[Match], position: int, each_side: int) -> list[Match]:
    at = bisect_left(matches, position, key=lambda match: match.first)
    return matches[max(0, at - each_side) : at + each_side]
