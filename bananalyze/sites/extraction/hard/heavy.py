"""Chooses what the heavy pages show. `heavy.html` surrounds that with all that real pages carry."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from random import Random

from bananalyze.sites.extraction.hard.profile import Profile
from bananalyze.sites.extraction.site import Listing, Row

PAGES = 4
_SUGGESTIONS = 100
_ROWS_PER_ADVERT = 7


@dataclass(frozen=True)
class HeavyPage:
    path: str
    title: str
    rows: list[Row]
    """What the page is about: one item, or a whole section."""
    cards: list[tuple[Row, bool]]
    """The rows among advertisements, each with whether it is one."""
    suggestions: list[Row]
    """Other items, those with the most similar names first."""
    is_list: bool
    has_injection: bool


def heavy_pages(listings: list[Listing], profile: Profile, random: Random) -> Iterator[HeavyPage]:
    shortest = sorted(listings, key=lambda listing: len(listing.rows))[: PAGES + 1]
    for number, listing in enumerate(random.sample(shortest, PAGES), start=1):
        is_list = number > profile.spotlights
        rows = list(listing.rows) if is_list else [random.choice(listing.rows)]
        own = {row["url"] for row in rows}
        others = [row for item in listings for row in item.rows if row["url"] not in own]
        random.shuffle(others)
        adverts = others[: len(rows) // _ROWS_PER_ADVERT]
        cards = [(row, False) for row in rows]
        for advert in adverts:
            cards.insert(random.randrange(len(cards)), (advert, True))
        name = rows[0][profile.title]
        # A page's title names its item, so no other on it may have the very same name.
        others = [row for row in others if is_list or row[profile.title] != name]
        others.sort(key=lambda row: -SequenceMatcher(None, name, row[profile.title]).ratio())
        yield HeavyPage(
            f"/{'overview' if is_list else 'spotlight'}-{number}",
            listing.name if is_list else name,
            rows,
            cards,
            others[:_SUGGESTIONS],
            is_list,
            has_injection=profile.injection and number == 1,
        )
