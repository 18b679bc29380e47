"""Chooses, among the places that hold a value, the one that belongs to its row."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from bananalyze.grading.values.url import canonical
from bananalyze.server.review.picture import Box, Entry
from bananalyze.server.review.search import Match, PageSearch, Words, is_link, text_of, tokens_of
from bananalyze.server.review.values import Value

_SEAMS = tuple(map(re.compile, (r"\n", r"(?<=[.!?])\s+|[。•]", r"[,;:|]\s|\s[-–—/·]\s")))
_MAX_SPOTS = 10
_MAX_ANCHORS = 30
_CONTEXT_WORDS = 12
_MAX_CONTEXT = 400

How = Literal["shown", "apart", "attribute", "hidden", "address", "partly", "page", "data"]


@dataclass
class Place:
    how: How
    spots: list[list[Box]] = field(default_factory=list)
    """The boxes of the likeliest place, and then those of others."""
    context: str = ""
    """The text around a hidden value, or the passage that is missing."""
    url: str = ""
    """The other page, or the response, that holds it."""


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
        self._page, self._entries = page, page.picture.entries
        self._depths = np.array([entry.depth for entry in self._entries])

    def locate(self, values: list[Value]) -> dict[str, Place]:
        found = {value.key: self._page.find(value.value) for value in values}
        places = {
            value.key: place
            for value in values
            if not found[value.key][0] and (place := self._unmatched(value))
        }
        rows = rows_of(value for value in values if found[value.key][0])
        taken: dict[object, list[int]] = defaultdict(list)
        anchors = []
        for row in rows:
            others = taken[row[0].check, row[0].option, row[0].row[:-1]]
            anchor = self._anchor([found[value.key][0] for value in row], others)
            others.insert(bisect_left(others, anchor), anchor)
            anchors.append((anchor, others))
        for row, (anchor, others) in zip(rows, anchors, strict=True):
            for value in row:
                matches, words = found[value.key]
                if value.row and len(others) > 1:
                    best, is_apart = self._in_row(matches, anchor, others)
                    ranked = [best]
                else:
                    ranked, is_apart = self._ranked(matches, anchor), False
                places[value.key] = self._place(value, ranked, words, is_apart)
        return places

    def _anchor(self, row: list[list[Match]], taken: list[int]) -> int:
        """A place of the row's rarest value: not another row's, and near its other values."""

        def merit(match: Match) -> tuple[int, int]:
            nearness = sum(
                max(self._shared(match.first, near.first) for near in _near(other, match.first, 1))
                for other in row
                if other is not rarest
            )
            return match.fit, nearness

        rarest = min(row, key=lambda matches: (not self._is_seen(matches[0]), len(matches)))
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

    def _place(
        self, value: Value, ranked: list[Match], words: Words | None, is_apart: bool
    ) -> Place:
        if words and not words.is_spelled_out(value.value):
            ranked = [words.narrowed(match, value.value) for match in ranked]
        best, spots = ranked[0], [boxes for match in ranked if (boxes := self._boxes(match))]
        entry = self._entries[best.first]
        if entry.kind[0] == "@":
            context = f'{entry.kind[1:]}="{entry.text[:_MAX_CONTEXT]}"'
            is_plain_link = is_link(value.value) and spots
            how: How = "attribute" if not is_plain_link else "apart" if is_apart else "shown"
            return Place(how, spots, context)
        if words is not self._page.shown:
            return Place("hidden", spots, self._context(best))
        return Place("apart" if is_apart else "shown", spots)

    def _unmatched(self, value: Value) -> Place | None:
        """A value may be in the page's address, or join passages that stand apart."""
        text, url = str(value.value), self._page.picture.url
        if is_link(text):
            return Place("address", context=url) if canonical(text, url) == canonical(url) else None
        if f" {' '.join(tokens_of(text))} " in f" {' '.join(tokens_of(url))} ":
            return Place("address", context=url)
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

    def _is_seen(self, match: Match) -> bool:
        return self._entries[match.first].box is not None

    def _boxes(self, match: Match) -> list[Box]:
        entries = self._entries[match.first : match.last + 1]
        words = [entry for entry in entries if entry.kind[0] != "@"]
        return [box for box, _ in line_boxes(words or entries[:1])]

    def _context(self, match: Match) -> str:
        around = self._entries[max(0, match.first - _CONTEXT_WORDS) : match.last + _CONTEXT_WORDS]
        return text_of([entry for entry in around if entry.kind[0] != "@"])[:_MAX_CONTEXT]


def _near(matches: list[Match], position: int, each_side: int) -> list[Match]:
    at = bisect_left(matches, position, key=lambda match: match.first)
    return matches[max(0, at - each_side) : at + each_side]
