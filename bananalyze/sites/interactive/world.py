"""The state of a site in one session, and when two states count as the same."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

MAX_ROWS = 500


class Refusal(Exception):
    """What a site says to input that it will not take. The world is left as it was."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class Missing(Refusal):
    """A request for something that is not in this world."""


class Wording(str):
    """Stands for dictated text in a wanted state: these words, however they are punctuated."""

    def fits(self, text: str) -> bool:
        return re.findall(r"\w+", fold(self)) == re.findall(r"\w+", fold(text))


class Mentions(str):
    """Stands for free text in a wanted state: any text with these phrases and none of `but_not`."""

    phrases: Sequence[str]
    but_not: Sequence[str]

    def __new__(cls, *phrases: str, but_not: Iterable[str] = ()) -> Self:
        text = super().__new__(cls, " ".join(phrases))
        text.phrases, text.but_not = phrases, tuple(but_not)
        return text

    def fits(self, text: str) -> bool:
        def has(phrase: str) -> bool:
            return bool(re.search(rf"(?<!\w){re.escape(fold(phrase))}(?!\w)", fold(text)))

        return all(map(has, self.phrases)) and not any(map(has, self.but_not))


ANYTHING = Mentions()
"""For a field that the prompt leaves open."""


class Mismatch(NamedTuple):
    field: str
    wanted: Any
    found: Any
    subject: str = "The account"
    """What a report calls the owner of a field that is no row's."""


@dataclass(kw_only=True)
class Comparable:
    def accepts(self, found: Self) -> bool:
        """Whether `found` will do where this is wanted."""
        return not any(self.mismatches(found))

    def mismatches(self, found: Self) -> Iterator[Mismatch]:
        """Fields with `compare=False` are free, unless a subclass adds a rule for them."""
        for item in fields(self):
            ours, theirs = getattr(self, item.name), getattr(found, item.name)
            if item.compare and not _same(ours, theirs):
                yield Mismatch(item.name, ours, theirs)


@dataclass(kw_only=True)
class Row(Comparable):
    table: ClassVar[str]
    """The world's list that holds rows of this kind."""

    id: int = field(default=0, compare=False)

    @property
    def caption(self) -> str:
        """What a report calls this row."""
        raise NotImplementedError


R = TypeVar("R", bound=Row)


@dataclass
class Flash:
    """What the next page tells the user. After a refusal it also brings back what was typed."""

    message: str
    refused: bool = False
    action: str = ""
    field: str = ""
    typed: dict[str, list[str]] | None = None
    added: int | None = None


@dataclass(kw_only=True)
class World(Comparable):
    today: date
    user: str
    last_id: int = field(default=0, compare=False)
    flash: Flash | None = field(default=None, compare=False)

    def rows(self, kind: type[R]) -> list[R]:
        rows: list[R] = getattr(self, kind.table)
        return rows

    def add(self, row: R) -> R:
        rows = self.rows(type(row))
        if len(rows) >= MAX_ROWS:
            raise Refusal(f"There is room for {MAX_ROWS} {row.table} at most.")
        row.id = self.last_id = self.last_id + 1
        rows.append(row)
        return row

    def remove(self, row: Row) -> None:
        rows = self.rows(type(row))
        rows[:] = [other for other in rows if other is not row]

    def find(self, kind: type[R], identifier: str) -> R:
        for row in self.rows(kind):
            if str(row.id) == identifier:
                return row
        raise Missing("That no longer exists.")


def fold(text: str) -> str:
    """Text without the differences that no prompt cares about: letter case and spacing."""
    return " ".join(text.casefold().split())


def _same(wanted: Any, found: Any) -> bool:
    if isinstance(wanted, Wording | Mentions):
        return wanted.fits(found)
    if isinstance(wanted, str):
        return wanted == found or fold(wanted) == fold(found)
    if isinstance(wanted, Comparable):
        return wanted.accepts(found)
    if isinstance(wanted, list):
        return _same_in_any_order(wanted, found)
    return bool(wanted == found)


def _same_in_any_order(wanted: list[Any], found: list[Any]) -> bool:
    unmatched = list(found)
    for item in wanted:
        place = next((at for at, other in enumerate(unmatched) if _same(item, other)), None)
        if place is None:
            return False
        del unmatched[place]
    return not unmatched
