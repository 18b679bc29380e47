import jsonschema
import pytest

from bananalyze.capture.record import record_visit
from bananalyze.capture.selector_map import (
    join_pages,
    parse_selectors,
    read_answer,
    schema_of,
    unmatched,
)
from bananalyze.capture.visit import Visit
from bananalyze.errors import InputError
from bananalyze.types.json_schema import json_schema_of
from tests.capture.shop import ITEMS

PAGE = """<base href="https://shop.test/lamps/"><meta name=sku content=" L-7 ">
<h1 hidden>Mobile</h1><h1> Brass <b>lamp</b><br>large<script>1</script></h1>
<img src="../a b.png"><a href="mailto:ann@shop.test">Write</a><p class=blank> </p>
<input id=count value=3><input id=gift type=checkbox checked><input id=word type=password value=x>
<select><option>Red<option selected>Blue</select>
<table><tr><th>Name<tr data-id=1><td><a href=one>One</a><td><i>a</i><i>b</i>
<tr data-id=2><td>Two<td></table>"""
ROW = {"2": "@data-id", "1": "td", "url": "a @href", "marks": ["i"]}
SELECTORS = {
    "name": "h1",
    "sku": "meta[name=sku]",
    "image": "img@src",
    "mail": 'a[href="mailto:ann@shop.test"]',
    "form": {"count": "#count", "gift": "#gift", "word": "#word @value", "colour": "select"},
    "blank": ".blank",
    "absent": ".absent @href",
    "none": [".absent"],
    "rows": {"rows": "tr", "fields": ROW},
}


async def test_each_kind_of_value(page):
    await page.set_content(PAGE.replace("<img", "<img loading=lazy hidden"))
    answer = await read_answer(page, reading := parse_selectors(SELECTORS))
    assert answer == {
        "name": "Brass lamp large",
        "sku": "L-7",
        "image": "https://shop.test/a%20b.png",
        "mail": "Write",
        "form": {"count": "3", "gift": True, "word": None, "colour": "Blue"},
        "blank": None,
        "absent": None,
        "none": [],
        "rows": [
            {"2": "1", "1": "One", "url": "https://shop.test/lamps/one", "marks": ["a", "b"]},
            {"2": "2", "1": "Two", "url": None, "marks": []},
        ],
    }
    assert unmatched([(reading, answer), (reading, answer | {"blank": "Filled"})]) == [
        '"#word @value" (form.word)',
        '".absent @href" (absent)',
        '".absent" (none)',
    ]
    with pytest.raises(InputError, match=r'"h1::attr\(id\)" is not a valid CSS selector'):
        await read_answer(page, parse_selectors({"name": "h1::attr(id)"}))


async def test_a_list_goes_on_across_pages(guarded, origin):
    selectors = parse_selectors({"rows": "li", "fields": {"name": "a", "url": "a @href"}})
    visit = Visit(f"{origin}/list", next=".next", selectors=selectors, quiet=0.1)
    recording = await record_visit(guarded, visit, "har")
    assert recording.is_drafted
    assert recording.answer == [{"name": name, "url": f"{origin}/item/{name}"} for name in ITEMS]
    jsonschema.validate(recording.answer, json_schema_of(schema_of(selectors), "listing_detail"))


def test_links_and_rows_that_stay_after_load_more_count_once():
    pages = [{"of": None, "all": ["a"]}, {"of": "x", "all": ["a", "b"]}, {"of": "y", "all": ["a"]}]
    for css, rows in (("li", ["a", "b", "a"]), ("a @href", ["a", "b"])):
        reading = parse_selectors({"of": "h1", "all": [css]})
        assert join_pages(pages, reading) == {"of": "x", "all": rows}


def test_a_page_that_shows_all_rows_adds_only_the_new_ones():
    pages = [["a", "b"], ["c", "d"], ["a", "b", "c", "d", "e"]]
    assert join_pages(pages, parse_selectors(["li"])) == ["a", "b", "c", "d", "e"]


@pytest.mark.parametrize("written", [None, 3, "", [], ["a", "b"], [{"name": "a"}], {}])
def test_a_faulty_field_is_named(written):
    with pytest.raises(InputError, match=r'"selectors\.price" must be a selector'):
        parse_selectors({"price": written})
