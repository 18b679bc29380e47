"""Compares an answer with the expected one: presentation never matters, meaning always does."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bananalyze.grading.json.answer import literally, same_form, scored_part
from bananalyze.grading.json.choices import mark_choices
from bananalyze.grading.json.choose import UNGRADED_ITEM, Chooser
from bananalyze.grading.json.differ import Differ, Mismatch, leaves
from bananalyze.grading.json.explain import Explainer
from bananalyze.grading.json.kinds import count_kinds
from bananalyze.grading.json.schema import Shape
from bananalyze.grading.values.page import PageConventions, only
from bananalyze.llm.json_text import json_in
from bananalyze.types.plain import NotJSON, plain
from bananalyze.types.result import Difference


@dataclass(frozen=True)
class Counts:
    """How many things were right, were expected, and were given."""

    matched: int
    expected: int
    actual: int

    @property
    def precision(self) -> float:
        return self.matched / self.actual if self.actual else float(not self.expected)

    @property
    def recall(self) -> float:
        return self.matched / self.expected if self.expected else float(not self.actual)

    @property
    def f1(self) -> float:
        total = self.expected + self.actual
        return 2 * self.matched / total if total else 1.0

    def to_json(self) -> dict[str, float]:
        return {**vars(self), "precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True)
class Comparison:
    """In a path, a position is that in the expected list; an extra item's is that in the answer."""

    differences: list[Difference]
    rows: Counts
    fields: Counts
    by_field: dict[str, Counts]
    ignored_keys: list[str]

    @property
    def passed(self) -> bool:
        return not self.differences

    @property
    def score(self) -> float:
        return self.fields.f1

    def details(self) -> dict[str, Any]:
        return {
            "rows": self.rows.to_json(),
            "fields": self.fields.to_json(),
            "by_field": {name: counts.to_json() for name, counts in self.by_field.items()},
            "ignored_keys": self.ignored_keys,
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "score": self.score,
            **self.details(),
            "difference_kinds": count_kinds(self.differences),
            "differences": [vars(difference) for difference in self.differences],
        }


def compare_json(
    expected: Any,
    actual: Any,
    *,
    schema: dict[str, Any] | None = None,
    base_url: str | None = None,
    language: str | None = None,
    ordered: bool = False,
    not_graded: Sequence[str] = (),
    alternatives: Mapping[str, list[Any]] | None = None,
    literal: bool = False,
) -> Comparison:
    """Scores `actual`, which may be JSON text. No value makes this raise.

    `schema` is a JSON Schema or a map from a row's fields to their types. Relative URLs are
    resolved against `base_url`. `language` is the page's, such as de-CH, and says how it
    writes numbers and dates. With `ordered`, the order of every list matters. `not_graded`
    and `alternatives` name places in `expected` by their paths, as on a check. With `literal`,
    a point in a number is always a decimal point, and white space is a value.
    """
    try:
        expected, actual = _decoded(plain(expected), plain(actual))
    except NotJSON as error:
        refusal = Difference(path="$", reason=f"the answer {error}")
        return Comparison([refusal], Counts(0, 1, 1), Counts(0, 1, 1), {}, [])
    shape = Shape.of(schema)
    shape.learn(expected)
    was_list = isinstance(expected, list)
    expected, actual = same_form(expected, actual, shape)
    prefix = (0,) if isinstance(expected, list) and not was_list else ()
    mark_choices(expected, shape, not_graded, alternatives or {}, prefix)
    actual = literally(actual, shape) if literal else actual
    ignored: set[str] = set()
    page = _page(shape, base_url, language)
    expected = scored_part(expected, shape, page, ignored)
    actual = scored_part(actual, shape, page, ignored)
    differ = Differ(page, ordered=ordered)
    if not_graded or alternatives:
        expected, actual = Chooser(differ, ordered=ordered).choose(expected, actual, shape)
    found = differ.mismatches(expected, actual, shape, ())
    everything = leaves(expected, shape) if expected is not None else ()
    wanted = Counter(place.label for place, _ in everything)
    matched = wanted - Counter(place.label for item in found for place, _ in item.lost())
    given = matched + Counter(place.label for item in found for place, _ in item.invented())
    return Comparison(
        Explainer(expected, actual, shape, differ).differences(found, page),
        _count_rows(expected, actual, found),
        Counts(matched.total(), wanted.total(), given.total()),
        {name: Counts(matched[name], wanted[name], given[name]) for name in wanted + given},
        sorted(ignored),
    )


def _page(shape: Shape, url: str | None, language: str | None) -> PageConventions:
    """With what the schema and the expected values show of its conventions."""
    places = list(shape.places())
    texts = [text for place in places if place.hint != "string" for text in place.texts]
    currency = only(
        text for place in places if "currency" in place.label.lower() for text in place.texts
    )
    is_code = currency and len(currency) == 3 and currency.isupper()
    order = only(place.date_order for place in places if place.date_order)
    return PageConventions(url, language, texts, currency if is_code else None, order)


def _decoded(expected: Any, actual: Any) -> tuple[Any, Any]:
    if isinstance(expected, str):
        if isinstance(actual, str) and actual == expected:
            return expected, actual
        if "```" in expected.strip()[3:-3] and not expected.lstrip().startswith(("[", "{")):
            # A passage that holds a block of code is compared as text, all of it.
            return expected, actual
        with suppress(ValueError):
            if isinstance(structure := json_in(expected, as_answer=True), dict | list):
                expected = plain(structure)
    # Twice, for JSON text that was itself saved as a JSON string.
    for _ in range(2):
        if isinstance(actual, str):
            try:
                parsed = json_in(actual, as_answer=True)
            except ValueError:
                break
            # The word "null" may be the very text that is expected.
            if not (parsed is None and isinstance(expected, str) and expected):
                actual = plain(parsed)
    return expected, actual


def _count_rows(expected: Any, actual: Any, found: list[Mismatch]) -> Counts:
    """An answer that is not a list is one row."""
    wanted, given = (
        len(value) - value.count(UNGRADED_ITEM)
        if isinstance(value, list)
        else int(value is not None)
        for value in (expected, actual)
    )
    if not isinstance(expected, list):
        return Counts(0 if found else wanted, wanted, given)
    wrong = {
        item.path[0]
        for item in found
        if len(item.path) > 1 or item.cause not in ("extra item", "duplicate item")
    }
    return Counts(wanted - len(wrong), wanted, given)
