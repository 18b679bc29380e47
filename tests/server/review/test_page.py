"""Reviewing by keyboard, in a browser."""

import re

import pytest
from playwright.async_api import expect

from tests.server.review.reviewing import SHOP, example, har

ROWS = [
    {"name": "Copper kettle", "price": 12.0},
    {"name": "Dog bed", "price": 99.0},
    {"name": "Egg whisk", "price": 4.5},
]
LISTING = """<!doctype html><ul><li>Copper kettle <i>$12.00</i>
    <li style="margin-top: 3000px">Egg whisk <i>$7.00</i></ul>"""


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=120_000)
    yield
    expect.set_options(timeout=5000)


async def test_an_example_is_corrected_and_accepted_by_keys_alone(review, page):
    done, last = example("done", {"a": 1}, tags=[]), example("last", {"a": 1})
    review.store(done, example("shop", ROWS), last, shop=LISTING)
    await page.goto(f"{review.url}/review")
    await expect(page.locator("#queue li")).to_have_text(["shop", "last", "done"])
    await expect(page.locator("#count")).to_have_text("1 of 3 reviewed")
    await expect(page.locator("#findings")).to_contain_text('"Dog bed" is not in the snapshot')
    chips = ["found", "found", "not found", "not found", "found", "not found"]
    await expect(page.locator(".value .chip")).to_have_text(chips)

    await page.locator("#picture text").first.dblclick()
    await page.keyboard.type("e")
    await expect(page.locator("#editor-text")).to_have_value(re.compile("^(Copper|kettle)$"))
    await page.keyboard.press("Escape")

    await page.keyboard.type("fd")
    await expect(page.locator("[aria-selected]")).to_contain_text("Egg whisk")
    await expect(page.locator(".focus rect")).to_be_in_viewport()
    # No key waits for the write before it, as none would under a quick typist.
    await page.keyboard.type("jgke a d\nuje7\nK0a")
    await expect(page.locator("#about h2")).to_have_text("last")
    await expect(page.locator("#count")).to_have_text("2 of 3 reviewed")
    stored = review.stored()[1]
    assert "tags" not in stored
    assert stored["evals"][0] == {
        "type": "json_match",
        "expected": [{"name": "Copper kettle", "price": None}, {"name": "Egg whisk", "price": 7.0}],
        "not_graded": ["[*].price"],
    }

    await page.reload()
    await expect(page.locator("#picture")).to_contain_text('The snapshot of "last" is missing')
    await page.keyboard.type("uuuuu")
    await expect(page.locator("#message")).to_have_text("Undone: Deleted the row.")
    assert review.stored() == [done, example("shop", ROWS), last]


async def test_stepping_to_a_value_of_a_later_page_shows_that_page(review, page):
    pages = {f"{SHOP}/pages": ("text/html", LISTING), f"{SHOP}/2": ("text/html", "Dog bed, $99")}
    review.store(example("pages", ROWS[:2], source="har"), pages=har(pages))
    await page.goto(f"{review.url}/review")
    chips = ["found", "found", "other page", "other page"]
    await expect(page.locator(".value .chip")).to_have_text(chips)
    for key, url, text in (("J", f"{SHOP}/2", "Dog bed"), ("K", f"{SHOP}/pages", "Copper kettle")):
        await page.keyboard.press(key)
        await expect(page.locator("#page-url")).to_have_text(url)
        await expect(page.locator("#picture svg")).to_contain_text(text)
        await expect(page.locator(".focus rect")).to_be_in_viewport()


async def test_a_reload_keeps_the_place_and_a_stale_page_writes_nothing(review, page):
    records = [example(name, ROWS, source="hosted") for name in ("tea-1", "pan-1", "tea-2")]
    review.store(*records)
    await page.goto(f"{review.url}/review")
    await expect(page.locator("#about h2")).to_have_text("tea-1")
    await page.keyboard.type("/tea\nnjJ")
    await expect(page).to_have_url(
        f"{review.url}/review?id=tea-2&value=0%2F0%2F%5B1%5D.price&filter=tea"
    )
    await page.reload()
    await expect(page.locator("#queue li")).to_have_text(["tea-1", "tea-2"])
    await expect(page.locator("[aria-selected]")).to_contain_text("99.0")

    await page.keyboard.type("emany\n")
    await expect(page.locator("#editor-error")).to_have_text("This is not a number such as 1299.5.")
    await page.keyboard.press("Escape")
    records[2] = example("tea-2", ROWS[::-1][:2], source="hosted")
    review.store(*records)
    await page.evaluate(
        "for (const key of 'da') document.body.dispatchEvent("
        "new KeyboardEvent('keydown', {key, bubbles: true}))"
    )
    await expect(page.locator("#message")).to_contain_text("changed on disk")
    await expect(page.locator(".value")).to_have_count(4)
    assert review.stored() == records
