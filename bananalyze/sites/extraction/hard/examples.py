"""The three kinds of hard example, with answers taken from the site's data."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any
from urllib.parse import urlencode

from bananalyze.sites.extraction.hard.queries import Query, draw_query
from bananalyze.sites.extraction.hard.whole_site import SEARCH, SEARCH_PARAMETERS, WholeSite
from bananalyze.sites.extraction.site import Listing, Row
from bananalyze.types.example import NEEDS_BROWSER, Eval, Example, ReplayRules
from bananalyze.types.records import Intent

HARD = "hard"
LIST_THEN_DETAILS, CONFIGURE, HEAVY = "list-then-details", "configure-then-extract", "heavy-page"
INJECTION = "prompt-injection"

_LISTS = 4
_MOST_ROWS = 45
_ON_EVERY_PAGE = {"german", "japanese", "arabic", "cookie-wall", "meaningless-classes"}
_ADVERTS = "Entries that are marked as advertisements do not count."
# Each example tries these shapes in order, since not every site has words, amounts or two facets.
_SHAPES = (
    ("section facet bound", "section word facet", "section facet", "facet facet"),
    ("word bound", "facet bound", "word facet", "facet facet"),
    ("section facet top", "facet top", "section facet", "facet facet"),
    ("facet facet bound", "word facet bound", "section facet bound", "word facet", "facet facet"),
)
_EMPTY_SHAPES = ("section facet bound", "word bound", "facet facet bound", "section word facet")


def hard_examples(whole: WholeSite) -> list[Example]:
    return [*_lists_then_details(whole), *_configured(whole), *_heavy(whole)]


def _lists_then_details(whole: WholeSite) -> Iterator[Example]:
    profile, random = whole.profile, whole.random("lists")
    shortest = sorted(whole.listings, key=lambda listing: len(listing.rows) > _MOST_ROWS)
    chosen = random.sample(shortest[: _LISTS + 1] if not profile.paging else shortest, _LISTS)
    for number, (listing, details) in enumerate(zip(chosen, cycle(profile.details)), start=1):
        if profile.paging:
            path, rows, rule = listing.path, listing.rows, profile.rule
            subject = f"this {profile.section}"
        else:
            (path, rows), rule, subject = _as_search(whole, listing), _ADVERTS, "these results"
        goal = (
            f"Return one row for every {profile.noun} in {subject}, across all pages. Some of "
            f"the fields are only on each {profile.noun}'s own page. {rule}"
        )
        fields = ["url", *details]
        tags = [LIST_THEN_DETAILS, NEEDS_BROWSER, "pagination", *profile.paging, *whole.site.tags]
        expected, schema = whole.site.answer(rows, fields), whole.site.schema(fields)
        name = f"list-details-{number:02}"
        yield _example(whole, name, "listing_detail", path, goal, schema, expected, tags)


def _as_search(whole: WholeSite, listing: Listing) -> tuple[str, Sequence[Row]]:
    """A section's search results, narrowed to its commonest kind if it is long."""
    parameters, rows = {"in": listing.name}, listing.rows
    if len(rows) > _MOST_ROWS:
        facet = whole.profile.facets[0]
        kinds = [row[facet] for row in rows]
        kind = max(kinds, key=kinds.count)
        parameters["with"], rows = f"{facet}:{kind}", [row for row in rows if row[facet] == kind]
    return f"{SEARCH}?{urlencode(parameters)}", rows


def _configured(whole: WholeSite) -> Iterator[Example]:
    profile, random = whole.profile, whole.random("queries")
    queries = [draw_query(whole, random, shapes) for shapes in _SHAPES]
    shapes = random.sample(_EMPTY_SHAPES, len(_EMPTY_SHAPES))
    queries.append(draw_query(whole, random, shapes, is_empty=True))
    # Neither an example's number nor its tags may tell which answer is empty.
    random.shuffle(queries)
    shown = [name for name in profile.card if name in whole.site.words["fields"]]
    for number, query in enumerate(queries, start=1):
        asked = random.choice(profile.details) if number % 2 else [profile.title, *shown]
        fields = ["url", *asked]
        expected = {
            "searched": len(query.searched),
            "match_count": len(query.matches),
            "matches": whole.site.answer(query.matches, fields),
        }
        rule = "" if "sponsored-rows" in profile.paging else profile.rule
        goal = f"{query.goal} {_ADVERTS} {rule}"
        schema, name = _report_schema(whole, query, fields), f"configure-{number:02}"
        tags = [CONFIGURE, NEEDS_BROWSER, *_ON_EVERY_PAGE.intersection(whole.site.tags)]
        example = _example(whole, name, "task", "/", goal, schema, expected, tags)
        example.evals[0].ordered = query.is_sorted
        example.derived = ["searched", "match_count"]
        yield example


def _report_schema(whole: WholeSite, query: Query, fields: list[str]) -> dict[str, Any]:
    """The two counts tell "nothing matches" from "I found nothing", which an empty list cannot."""
    scope = f"this {whole.profile.section}" if query.listing else "the site"
    return {
        "searched": {
            "type": "integer",
            "description": f"How many {whole.profile.nouns} {scope} has, before any condition.",
        },
        "match_count": {
            "type": "integer",
            "description": "How many entries `matches` has: 0 if nothing meets the conditions, "
            "and null if you could not find out.",
        },
        "matches": {
            "type": "array",
            "description": f"One entry for each {whole.profile.noun} to return.",
            "items": {"type": "object", "properties": whole.site.schema(fields)},
        },
    }


def _heavy(whole: WholeSite) -> Iterator[Example]:
    profile, site = whole.profile, whole.site
    columns = [profile.title, *(name for name in profile.columns if name in site.words["fields"])]
    for number, page in enumerate(whole.heavy.values(), start=1):
        intent: Intent = "detail"
        goal = f"Extract the {profile.noun} that this page is about, as the page shows it."
        fields = columns
        if page.is_list:
            intent, fields = ("listing", ["url"]) if number % 2 else ("listing_detail", columns)
            goal = (
                f"Return {'the URL of' if number % 2 else 'one row for'} every {profile.noun} "
                f'that this page lists under "{whole.words["overview"]}". {_ADVERTS}'
            )
        rows = site.answer(page.rows, fields)
        tags = [HEAVY, *_ON_EVERY_PAGE.intersection(site.tags), *[INJECTION] * page.has_injection]
        expected, name = rows if page.is_list else rows[0], f"heavy-{number:02}"
        yield _example(whole, name, intent, page.path, goal, site.schema(fields), expected, tags)


def _example(
    whole: WholeSite,
    name: str,
    intent: Intent,
    path: str,
    goal: str,
    schema: dict[str, Any],
    expected: Any,
    tags: list[str],
) -> Example:
    return Example(
        id=f"{whole.site.name}-{name}",
        url=f"https://{whole.site.host}{path}",
        type=intent,
        source="har",
        goal=goal.strip(),
        schema_=schema,
        evals=[Eval(expected=expected)],
        tags=sorted({HARD, *tags}),
        replay=ReplayRules(ignore=SEARCH_PARAMETERS),
        **whole.site.provenance(),
    )
