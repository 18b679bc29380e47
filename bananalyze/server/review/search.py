"""Finds every place of a value among the words and attributes of a page."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from bananalyze.check.content import SnapshotContent
from bananalyze.check.evidence import Evidence
from bananalyze.grading.values.url import canonical
from bananalyze.server.review.picture import Entry

Sought = str | int | float

MAX_MATCHES = 2000

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_MARKS = re.compile("[™®©℠]")
_LINK = re.compile(r"(?:https?://|/[^\s/])\S*")
_LONGEST_RESPELLED = 40
_MOST_UNCOVERED = 3


class Match(NamedTuple):
    first: int
    last: int
    """Both are positions in the picture's entries."""
    fit: int
    """2 for a whole line, 1 for whole words, 0 for less."""


def tokens_of(text: str) -> list[str]:
    """Its words and numbers, without case or punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _MARKS.sub(" ", text))
    return _TOKEN.findall(text.casefold())


def is_link(value: Sought) -> bool:
    return isinstance(value, str) and bool(_LINK.fullmatch(value.strip()))


def may_be_respelled(value: Sought) -> bool:
    """Whether it could be a number, a price, a date or a phone number."""
    text = str(value)
    return len(text) <= _LONGEST_RESPELLED and bool(re.search(r"\d", text)) and not is_link(value)


def text_of(entries: Sequence[Entry]) -> str:
    return "".join(("" if one.kind == "part" else " ") + one.text for one in entries).strip()


def _is_shown(entry: Entry) -> bool:
    return entry.box is not None and not entry.is_uncovered


def _continues_number(before: Entry | None, entry: Entry) -> bool:
    """Markup may split a number in two. Raised digits, such as cents, are another number."""
    if (
        before is None
        or entry.kind != "part"
        or not (before.text[-1:] + entry.text[:1]).isdecimal()
    ):
        return False
    return not (before.box and entry.box) or before.box.top == entry.box.top


class Words:
    """Some of a page's entries, read as one text."""

    def __init__(self, page: "PageSearch", wanted: Callable[[Entry], bool]) -> None:
        self._url, self._language = page.url, page.language
        self._places = [at for at, entry in enumerate(page.entries) if wanted(entry)]
        self._entries = [page.entries[at] for at in self._places]
        self._starts: list[int] = []
        self._edges: set[int] = set()
        pieces, length = [" "], 1
        for before, entry in zip([None, *self._entries], self._entries, strict=False):
            if entry.kind[0] == "@":
                pieces.append("|")
                length += 1
            self._starts.append(length)
            for number, token in enumerate(tokens_of(entry.text)):
                is_next_number = token[0].isdecimal() and pieces[-1][-1].isdecimal()
                if is_next_number and (number or not _continues_number(before, entry)):
                    pieces.append(".")
                    length += 1
                self._edges.update((length, length + len(token)))
                pieces.append(token)
                length += len(token)
        self._letters = "".join(pieces)
        self._evidence = cache(self._evidence_of_lines)
        self.find = cache(self._find)

    def narrowed(self, match: Match, value: Sought) -> Match:
        """The fewest words of a match that still hold the value."""
        first, last = (bisect_left(self._places, at) for at in match[:2])
        if not may_be_respelled(value) or not self._holds(first, last, value):
            return match
        span = range(first, last + 1)
        last = first + bisect_left(span, True, key=lambda end: self._holds(first, end, value))
        span = range(first, last + 1)
        first += bisect_left(span, True, key=lambda at: not self._holds(at, last, value)) - 1
        return Match(self._places[first], self._places[last], match.fit)

    def is_spelled_out(self, value: Sought) -> bool:
        return isinstance(value, str) and next(self._spelled(value), None) is not None

    def _find(self, value: Sought) -> list[Match]:
        if isinstance(value, str) and (matches := list(self._spelled(value))):
            return matches
        if not may_be_respelled(value) or not self._lines:
            return []
        return list(self._respelled(value, 0, len(self._lines)))

    def _spelled(self, value: str) -> Iterator[Match]:
        # The point keeps 12.50 from being found in 1250.
        letters = re.sub(r"(?<=\d) (?=\d)", ".", " ".join(tokens_of(value))).replace(" ", "")
        if not letters:
            same = (at for at, entry in enumerate(self._entries) if entry.text == value.strip())
            yield from (self._match(at, at, True) for at in same)
            return
        start, count = self._letters.find(letters), 0
        while start >= 0 and count < MAX_MATCHES:
            if {start, end := start + len(letters)} <= self._edges:
                first, last = (bisect_right(self._starts, at) - 1 for at in (start, end - 1))
                around = tokens_of(" ".join(one.text for one in self._entries[first : last + 1]))
                is_whole = "".join(around) == letters.replace(".", "")
                yield self._match(first, last, is_whole)
                count += 1
            start = self._letters.find(letters, start + 1)

    def _match(self, first: int, last: int, is_whole: bool) -> Match:
        # A mark such as a slash, or a label's colon, sets a value off as a line's end does.
        begins = self._starts_line(first) or not self._entries[first - 1].text[-1:].isalnum()
        is_line = begins and (
            self._starts_line(last + 1) or not self._entries[last + 1].text[:1].isalnum()
        )
        return Match(self._places[first], self._places[last], is_whole * (1 + is_line))

    def _starts_line(self, at: int) -> bool:
        return at in (0, len(self._entries)) or self._entries[at].kind not in ("word", "part")

    def _respelled(self, value: Sought, low: int, high: int) -> Iterator[Match]:
        """Asks `check`'s own test of ever smaller halves, so that both accept the same forms."""
        if self._evidence(low, high).lacks(value) is not None:
            return
        if high - low == 1:
            first, last = self._lines[low]
            yield self._match(first, last, last - first < 5)
        else:
            yield from self._respelled(value, low, middle := (low + high) // 2)
            yield from self._respelled(value, middle, high)

    @cached_property
    def _lines(self) -> list[tuple[int, int]]:
        """The first and last entry of each line that has a digit."""
        starts = [at for at in range(len(self._entries) + 1) if self._starts_line(at)]
        return [
            (first, end - 1)
            for first, end in pairwise(starts)
            if re.search(r"\d", text_of(self._entries[first:end]))
        ]

    def _evidence_of_lines(self, low: int, high: int) -> Evidence:
        return self._evidence_of(self._lines[low:high])

    def _holds(self, first: int, last: int, value: Sought) -> bool:
        return self._evidence_of([(first, last)]).lacks(value) is None

    def _evidence_of(self, spans: list[tuple[int, int]]) -> Evidence:
        texts = [text_of(self._entries[first : last + 1]) for first, last in spans]
        return Evidence(SnapshotContent(texts), self._url, self._language)


class PageSearch:
    def __init__(self, entries: list[Entry], url: str, language: str | None) -> None:
        self.entries, self.url, self.language = entries, url, language
        self.shown = Words(self, lambda entry: entry.kind[0] != "@" and _is_shown(entry))

    def hidden(self, values: Iterable[Sought]) -> list[int]:
        """The positions of those values that the page holds, but does not show."""
        positions = []
        for value in values:
            matches, words = self.find(value)
            if words is None or words is self.written:
                ends = (at for match in matches[:_MOST_UNCOVERED] for at in match[:2])
                positions += [at for at in ends if not self.entries[at].box]
        return positions

    def find(self, value: Sought) -> tuple[list[Match], Words | None]:
        """Its places in the plainest form that the page has, and the words they were found in."""
        if is_link(value):
            links = self._links.get(canonical(str(value), self.url), [])
            shown = [match for match in links if _is_shown(self.entries[match.first])]
            return (shown or links, None) if links else (self.shown.find(value), self.shown)
        if matches := self.shown.find(value):
            return matches, self.shown
        if matches := self.written.find(value):
            return matches, self.written
        return self._attributes.find(value), self._attributes

    @cached_property
    def written(self) -> Words:
        """The hidden words too."""
        return Words(self, lambda entry: entry.kind[0] != "@")

    @cached_property
    def _attributes(self) -> Words:
        return Words(self, lambda entry: entry.kind[0] == "@")

    @cached_property
    def _links(self) -> dict[object, list[Match]]:
        links = defaultdict(list)
        for at, entry in enumerate(self.entries):
            if entry.kind[0] == "@" and "/" in entry.text:
                words = entry.text.split() if entry.kind.endswith("srcset") else [entry.text]
                for word in words:
                    links[canonical(word.rstrip(","), self.url)].append(Match(at, at, 2))
        return links
