"""Draws what a "configure, then extract" example asks for, and words it as a goal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from random import Random

from bananalyze.sites.extraction.hard.whole_site import WholeSite
from bananalyze.sites.extraction.site import Listing, Row

_DRAWS = 400
_MOST_MATCHES = 24
_OPENINGS = (
    "Start at the home page. Among {scope}, find every one {conditions}.",
    "From the home page, go through {scope}, and keep each one {conditions}.",
    "Look through {scope} for me, and list those {conditions}.",
)


@dataclass(frozen=True)
class Condition:
    words: str
    holds: Callable[[Row], bool]


@dataclass(frozen=True)
class Query:
    listing: Listing | None
    """None is the whole site."""
    searched: Sequence[Row]
    matches: list[Row]
    goal: str
    is_sorted: bool


def draw_query(
    whole: WholeSite, random: Random, shapes: Sequence[str], *, is_empty: bool = False
) -> Query:
    """A query of the first shape that the site's data allows. A shape names its parts."""
    for shape in shapes:
        for _ in range(_DRAWS):
            if query := _draw(whole, random, shape.split(), is_empty):
                return query
    raise LookupError(f"{whole.site.name}, seed {whole.site.seed}: no query fits {shapes}.")


def _draw(whole: WholeSite, random: Random, parts: list[str], is_empty: bool) -> Query | None:
    profile = whole.profile
    listing = random.choice(whole.listings) if "section" in parts else None
    searched = listing.rows if listing else whole.items
    facets = random.sample(profile.facets, len(profile.facets))
    if parts.count("facet") > len(facets) or (not profile.amount and {"bound", "top"} & {*parts}):
        return None
    drawn = [
        *(_word(whole, random.choice(searched), random) for part in parts if part == "word"),
        *(_facet(whole, random.choice(searched), name) for name in facets[: parts.count("facet")]),
        *(_bound(whole, random.choice(searched), random) for part in parts if part == "bound"),
    ]
    conditions = [condition for condition in drawn if condition]
    if len(conditions) < len(drawn):
        return None
    matches = _matching(searched, conditions)
    # An agent that overlooks any one condition must get another answer.
    for overlooked in conditions:
        others = [condition for condition in conditions if condition is not overlooked]
        if len(_matching(searched, others)) == len(matches):
            return None
    scope = f"all the site's {profile.nouns}"
    if listing:
        scope = f'the {profile.nouns} in the {profile.section} "{listing.name}"'
    wording = ", and ".join(condition.words for condition in conditions)
    goal = random.choice(_OPENINGS).format(scope=scope, conditions=wording)
    if "top" in parts:
        if not (top := _top(whole, matches, random)):
            return None
        matches, goal = top[0], f"{goal} {top[1]}"
    if {"bound", "top"} & {*parts} and any(row[str(profile.amount)] is None for row in whole.items):
        goal += " Leave out any for which the site gives no such figure."
    if len(matches) not in ((0,) if is_empty else range(2, _MOST_MATCHES + 1)):
        return None
    return Query(listing, searched, matches, goal, "top" in parts)


def _matching(rows: Sequence[Row], conditions: list[Condition]) -> list[Row]:
    return [row for row in rows if all(condition.holds(row) for condition in conditions)]


def _word(whole: WholeSite, row: Row, random: Random) -> Condition | None:
    """A whole word of titles, which a search finds nowhere else and inside no other word."""
    profile = whole.profile
    word = random.choice(row[profile.title].replace("-", " ").split())
    if len(word) < 4 or not word.isalpha():
        return None

    def holds(item: Row) -> bool:
        return word in item[profile.title].replace("-", " ").split()

    shown = (profile.title, *profile.facets, *profile.card)
    for listing in whole.listings:
        for item in listing.rows:
            text = " ".join([listing.name, *(str(item[name]) for name in shown)])
            if (word.lower() in text.lower()) != holds(item):
                return None
    return Condition(f'whose {profile.title_noun or profile.title} contains "{word}"', holds)


def _facet(whole: WholeSite, row: Row, name: str) -> Condition | None:
    if (value := row[name]) is None:
        return None
    words = f'whose {whole.profile.columns[name].noun} is "{value}"'
    return Condition(words, lambda item: item[name] == value)


def _bound(whole: WholeSite, row: Row, random: Random) -> Condition | None:
    name = str(whole.profile.amount)
    if (value := row[name]) is None:
        return None
    is_date, is_low = isinstance(value, date), random.random() < 0.5
    limit = value if is_date else round(value)
    way = (("at most", "at least"), ("on or before", "on or after"))[is_date][is_low]

    def holds(item: Row) -> bool:
        return item[name] is not None and (item[name] >= limit if is_low else item[name] <= limit)

    return Condition(f"whose {whole.profile.columns[name].noun} is {way} {limit}", holds)


def _top(whole: WholeSite, rows: list[Row], random: Random) -> tuple[list[Row], str] | None:
    """The first few by the amount, if no tie leaves their order open."""
    name, count, is_falling = str(whole.profile.amount), random.randint(3, 5), random.random() < 0.5
    known = (row for row in rows if row[name] is not None)
    ranked = sorted(known, key=lambda row: row[name], reverse=is_falling)
    if len({row[name] for row in ranked[: count + 1]}) <= count:
        return None
    end = (("lowest", "highest"), ("earliest", "latest"))[whole.amount_is_date][is_falling]
    noun = whole.profile.columns[name].noun
    words = f"Of those, return only the {count} with the {end} {noun}, {end} first."
    return ranked[:count], words
