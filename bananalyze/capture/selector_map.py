"""Drafts an expected answer from a map of its fields to CSS selectors."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from bananalyze.browser.settle import first_line
from bananalyze.errors import InputError

_MAX_DEPTH = 10
_LINKS = ("href", "src", "action", "poster", "data-href", "data-src")
_ATTRIBUTE = re.compile(r"(?<!\\)@([\w:.-]+)$")
_IS_VALID = """css => {
    try { document.createDocumentFragment().querySelector(css); return true; }
    catch { return false; }
}"""


@dataclass(frozen=True, slots=True)
class Reading:
    """How one value is read, from the page or from within a row."""

    css: str = ""
    """Empty for the row itself."""
    attribute: str = ""
    is_list: bool = False
    fields: tuple[tuple[str, "Reading"], ...] | None = None

    @property
    def has_link(self) -> bool:
        return self.attribute in _LINKS or any(field.has_link for _, field in self.fields or ())

    def __str__(self) -> str:
        return f"{self.css} @{self.attribute}".strip() if self.attribute else self.css


def parse_selectors(written: object, path: str = "selectors") -> Reading:
    if path.count(".") > _MAX_DEPTH:
        raise InputError(f'"{path}" is nested deeper than the limit of {_MAX_DEPTH} levels.')
    match written:
        case str(text) if text.strip():
            named = _ATTRIBUTE.search(text := text.strip())
            return Reading(text[: named.start()].strip(), named[1]) if named else Reading(text)
        case [str(text)]:
            one = parse_selectors(text, path)
            return Reading(one.css, one.attribute, is_list=True)
        case {"rows": str(rows), "fields": dict(fields), **others} if fields and not others:
            return Reading(rows.strip(), is_list=True, fields=_fields(fields, path))
        case dict(fields) if fields:
            return Reading(fields=_fields(fields, path))
    raise InputError(
        f'"{path}" must be a selector, a list of one selector, a map of fields to selectors, '
        'or "rows" with "fields".'
    )


def _fields(written: dict[str, object], path: str) -> tuple[tuple[str, Reading], ...]:
    return tuple((name, parse_selectors(one, f"{path}.{name}")) for name, one in written.items())


def schema_of(reading: Reading) -> dict[str, Any]:
    """Tells an agent the fields. Text gets no type, so that 12.5 may still match "12.50"."""
    one: dict[str, Any] = {}
    if reading.fields:
        properties = {name: schema_of(field) for name, field in reading.fields}
        one = {"type": "object", "properties": properties}
    elif reading.attribute in _LINKS:
        one = {"type": "string", "format": "uri"}
    return {"type": "array", "items": one} if reading.is_list else one


async def require_valid(page: Page, reading: Reading) -> None:
    if reading.css and not await page.evaluate(_IS_VALID, reading.css):
        raise InputError(f'--selectors: "{reading.css}" is not a valid CSS selector.')
    for _, field in reading.fields or ():
        await require_valid(page, field)


async def read_answer(page: Page, reading: Reading) -> Any:
    script = Path(__file__).with_suffix(".js").read_text(encoding="ascii")
    try:
        found = await page.evaluate(
            f"plan => ({script})(plan)", {"reading": asdict(reading), "links": _LINKS}
        )
    except PlaywrightError as error:
        await require_valid(page, reading)
        raise InputError(f"--selectors: {first_line(error)}") from None
    return _named(found, reading)


def _named(found: Any, reading: Reading) -> Any:
    """The page gives rows as lists, since JavaScript would reorder fields named by numbers."""
    if not (fields := reading.fields):
        return found
    rows = [
        {name: _named(value, field) for (name, field), value in zip(fields, row, strict=True)}
        for row in (found if reading.is_list else [found])
    ]
    return rows if reading.is_list else rows[0]


def join_pages(answers: list[Any], reading: Reading) -> Any:
    """Lists go on from page to page. Any other value is that of the first page that has it."""
    if reading.fields and not reading.is_list:
        return {
            name: join_pages([answer[name] for answer in answers], field)
            for name, field in reading.fields
        }
    if not reading.is_list:
        return next((answer for answer in answers if answer is not None), None)
    joined = list(answers[0])
    for before, rows in pairwise(answers):
        # After "show all" or "load more", a page starts with rows that were read already.
        known = next((seen for seen in (joined, before) if rows[: len(seen)] == seen), [])
        joined += rows[len(known) :]
    # Equal rows may be different things, but not if they lead to the same place.
    return list({json.dumps(row): row for row in joined}.values()) if reading.has_link else joined


def matches(reading: Reading, answer: Any, path: str = "") -> Iterator[tuple[str, bool]]:
    """Names each selector, and says whether it gave this answer a value."""
    rows = answer if isinstance(answer, list) else [] if answer is None else [answer]
    if reading.is_list or not reading.fields:
        yield f'"{reading}"' + (f" ({path})" if path else ""), bool(rows)
    for name, field in reading.fields or ():
        for row in rows:
            value = row.get(name) if isinstance(row, dict) else None
            yield from matches(field, value, f"{path}.{name}" if path else name)


def unmatched(drafts: list[tuple[Reading, Any]]) -> list[str]:
    """The selectors that gave none of these answers a value."""
    found: dict[str, bool] = {}
    for reading, answer in drafts:
        for name, has_value in matches(reading, answer):
            found[name] = found.get(name, False) or has_value
    return [name for name, has_value in found.items() if not has_value]
