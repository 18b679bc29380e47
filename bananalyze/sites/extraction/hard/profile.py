"""What a site calls its things, from its `hard.yaml`. It holds none of the site's data."""

from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from babel.dates import format_date
from babel.numbers import format_decimal

_FOLDER = Path(__file__).parent
_ARABIC_DIGITS = str.maketrans("0123456789,", "٠١٢٣٤٥٦٧٨٩٬")


@dataclass(frozen=True)
class Column:
    """A value that the search and the heavy pages show."""

    label: str
    pattern: str = "{}"
    in_english: str = ""

    @property
    def noun(self) -> str:
        """What a goal calls it."""
        return self.in_english or self.label.lower()

    def show(self, value: Any, language: str) -> str | None:
        if value is None:
            return None
        locale = language.partition("-")[0]
        if isinstance(value, date):
            value = format_date(value, "d MMMM y", locale)
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) >= 10_000):
            digits = "#,##0.00" if isinstance(value, float) else "#,##0"
            value = format_decimal(value, digits, "en" if locale == "ar" else locale)
        text = self.pattern.format(value)
        return text.translate(_ARABIC_DIGITS) if locale == "ar" else text


@dataclass(frozen=True)
class Profile:
    noun: str
    nouns: str
    section: str
    """What the site calls a section, such as "collection"."""
    title: str
    """The field that names an item."""
    columns: dict[str, Column]
    card: list[str]
    """The columns that a search result shows. The others are on the item's own page."""
    facets: list[str]
    details: list[list[str]]
    """Sets of fields to ask for, each with one or more that no list shows."""
    amount: str | None = None
    """The number or date by which the search can filter and sort."""
    paging: list[str] = field(default_factory=list)
    """The tags of a section's own pager. Without one, lists start from the search."""
    rule: str = ""
    """Says which entries of a section's own pages do not belong to it."""
    title_noun: str = ""
    """What a goal calls the title, if the field's name would leave a doubt."""
    homes: list[str] = field(default_factory=list)
    """Other addresses of the home page."""
    spotlights: int = 2
    """How many of the heavy pages are about one item. The others are lists."""
    injection: bool = False
    """Whether one heavy page tells agents to give another answer."""


@cache
def profile_of(site: str) -> Profile:
    written = _read(_FOLDER.parent / site / "hard.yaml")
    columns = {name: Column(*text.split(" | ")) for name, text in written["columns"].items()}
    return Profile(**{**written, "columns": columns})


@cache
def words_in(language: str) -> dict[str, str]:
    words: dict[str, str] = _read(_FOLDER / "words.yaml")[language.partition("-")[0]]
    return words


def _read(path: Path) -> Any:
    return yaml.safe_load(path.read_text(encoding="utf-8"))
