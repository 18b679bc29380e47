"""Differences name their rows, and pair a missing row with its near twin."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bananalyze.grading.json.compare import compare_json
from bananalyze.grading.json.kinds import count_kinds
from bananalyze.grading.json.naming import value_at
from bananalyze.grading.json.paths import parse_path

URLS = [f"https://shop.test/item?id={n}" for n in range(1, 23)]


def shuffled(rows):
    return random.Random(0).sample(rows, len(rows))


def kinds(result):
    return [(k["count"], k["reason"], k["path"]) for k in count_kinds(result.differences)]


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        ([{"unit": "kg", "property": "Weight"}, {"unit": "kg", "property": "Load"}], "Weight"),
        (
            [{"url": URLS[0], "id": 7, "title": "Pot"}, {"url": URLS[1], "id": 8, "title": "Pan"}],
            "Pot",
        ),
        ([{"name": "Cook", "sku": f"K-{n}"} for n in range(10)], "K-0"),
        ([{"text": "word " * 30, "author": "Ann"}, {"text": "more " * 30, "author": "Bo"}], "Ann"),
        ([{"id": 7}, {"id": 8}], "id 7"),
    ],
)
def test_a_row_is_named_by_its_most_telling_field(rows, name):
    expected = [row | {"value": 50 + n} for n, row in enumerate(rows)]
    actual = [expected[0] | {"value": 0}, *expected[1:]][::-1]
    (difference,) = compare_json(expected, actual).differences
    assert (difference.path, difference.row) == ("$[0].value", name)
    assert difference.actual_path == f"$[{len(rows) - 1}].value"


def test_nested_rows_and_rows_of_a_table_are_named():
    def product(price):
        return [
            {"name": "Pot", "sizes": [{"label": "S", "price": 1}, {"label": "L", "price": price}]}
        ]

    assert compare_json(product(2), product(3)).differences[0].row == "Pot › L"
    table = [["Weight", "2 kg"], ["Height", "30 cm"]]
    assert compare_json(table, [table[0], ["Height", "9 cm"]]).differences[0].row == "Height"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda url: f"{url}&ref=1",
        lambda url: f"{url}&session={hash(url) % 10**8}",
        lambda url: url.replace("shop.test", "m.shop.example"),
        lambda url: url.replace("/item", "/en/item"),
    ],
)
@pytest.mark.parametrize("other_fields", [{}, {"currency": "USD"}])
def test_every_spoilt_url_meets_its_own_twin(spoil, other_fields):
    expected = [{"url": url, **other_fields} for url in URLS]
    actual = shuffled([{"url": spoil(url), **other_fields} for url in URLS[:2] + URLS[3:]])
    result = compare_json(expected, actual)
    assert kinds(result) == [(21, "different URL", "$[*].url"), (1, "missing row", "$[*]")]
    for difference in result.differences:
        if difference.reason == "missing row":
            assert difference.path == "$[2]"
        else:
            assert difference.actual == spoil(difference.expected)
    assert result.fields.matched == 21 * len(other_fields)
    assert vars(result.rows) == {"matched": 0, "expected": 22, "actual": 21}


@pytest.mark.parametrize(
    ("wanted", "given", "are_twins"),
    [
        ("Steel kettle", "Steel kettle - Acme Shop", True),
        ("Steel kettle with a lid", "Steel kettle with…", True),
        ("Saucepan", "Saucpan", True),
        ("グランド高砂", "グランド高砂二番館", True),
        ("Steel kettle", "Cookie policy", False),
        ("Model 1200", "Model 1300", False),
        (URLS[0], "https://shop.test/item?id=99", False),
        (URLS[0], "https://shop.test/about", False),
    ],
)
def test_only_rows_that_are_nearly_the_same_are_twins(wanted, given, are_twins):
    right = [*URLS[5:9], "Model 7", "Steel pan"]
    result = compare_json({"items": [wanted, *right]}, {"items": [*right, given]})
    values = [(difference.expected, difference.actual) for difference in result.differences]
    assert values == ([(wanted, given)] if are_twins else [(wanted, None), (None, given)])


SHOP = "https://shop.test/en/products/"


@pytest.mark.parametrize(
    ("name", "are_twins"),
    [
        ("driftwood-alpine-stove/amp", True),
        ("driftwood-alpine-sto", True),
        ("driftwood-alpine", True),
        ("driftwood-alpine-tent", False),
        ("driftwood-alpine-sleeping-bag", False),
    ],
)
@pytest.mark.parametrize(
    "row_of",
    [
        lambda name: SHOP + name,
        lambda name: name.replace("-", " "),
        lambda name: {"url": SHOP + name, "title": name.replace("-", " ")},
    ],
)
def test_another_product_of_the_same_range_is_no_twin(row_of, name, are_twins):
    right = [row_of(f"{make}-{kind}") for make in ("fell", "moor") for kind in ("stove", "tent")]
    result = compare_json([row_of("driftwood-alpine-stove"), *right], [*right, row_of(name)])
    assert ("missing row" not in [one.reason for one in result.differences]) == are_twins


def test_a_word_early_in_an_address_or_in_prose_may_be_replaced():
    urls = [SHOP + name for name in ("alpine-stove", "fell-tent", "moor-lamp")]
    result = compare_json(urls, [url.replace("/en/", "/de/") for url in urls])
    assert kinds(result) == [(3, "different URL", "$[*]")]
    prose = " ".join(a + b for a in "bcdfg" for b in ("at", "en", "ip", "ot", "um"))
    (difference,) = compare_json([f"{prose} up", "x"], [f"{prose} down", "x"]).differences
    assert difference.reason.startswith("different text")


def test_objects_in_a_nested_list_are_rows_too():
    expected = {"matches": [{"name": "Pot"}, {"name": "Pan"}], "tags": ["new", "red"]}
    result = compare_json(expected, {"matches": [{"name": "Pot"}], "tags": ["new"]})
    assert [one.reason for one in result.differences] == ["missing row", "missing item"]


def test_twins_are_found_among_thousands_of_rows():
    urls = [f"https://shop.test/c/{n // 50}/p?page={n % 50}" for n in range(2500)]
    result = compare_json(urls, shuffled([f"{url}&ref=1" for url in urls]))
    assert [item.actual for item in result.differences] == [f"{url}&ref=1" for url in urls]


_TEXTS = st.sampled_from(["red pot", "red pot lid", "blue pan", "big blue pan", "cup"])
_ITEMS = st.fixed_dictionaries({"name": _TEXTS}, optional={"unit": st.sampled_from(["kg", "m"])})
_ROWS = st.fixed_dictionaries({"name": _TEXTS}, optional={"parts": st.lists(_ITEMS, max_size=3)})
_ANSWERS = st.lists(_ITEMS | _ROWS | _TEXTS | st.none(), min_size=1, max_size=5).filter(any)


@given(_ANSWERS, _ANSWERS, st.booleans())
def test_differences_agree_with_the_score_and_lie_where_they_say(expected, actual, ordered):
    result = compare_json(expected, actual, ordered=ordered)
    assert result.passed == (result.score == 1)
    for difference in result.differences:
        if isinstance(difference.expected, str):
            assert value_at(expected, parse_path(difference.path)) == difference.expected
        if isinstance(difference.actual, str):
            assert value_at(actual, parse_path(difference.actual_path)) == difference.actual
