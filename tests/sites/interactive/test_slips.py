"""No key, drag or second click acts unasked, and what was typed is not lost in silence."""

import pytest
from playwright.async_api import expect

from bananalyze.sites.interactive.catalog import TASKS
from bananalyze.sites.interactive.steps import fill, follow, pick, play, press, search, tick

DRAFT = "Half an idea"
TO_CHECKOUT = (follow("Cart"), follow("Check out"))


def world_of(name):
    return TASKS[name].build(TASKS[name].seed)[0]


def posts_of(page):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    return posts


@pytest.mark.parametrize("way", ["button", "drag"])
async def test_a_draft_is_discarded_only_after_a_question(begin, page, way):
    await begin("mail.send-draft", search(DRAFT))
    if way == "button":
        await play(page, [tick(f"Select {DRAFT}"), press("Delete")])
    else:
        trash = page.get_by_role("link", name="Trash")
        await page.locator(".message .grip").drag_to(trash, force=True)
    await expect(page.get_by_role("alertdialog")).to_contain_text("Drafts do not go to Trash")
    await play(page, [press("Discard")])
    await expect(page.get_by_role("status")).to_have_text("Discarded 1 draft.")


@pytest.mark.parametrize(
    ("task", "steps", "fields"),
    [
        ("mail.send-draft", [tick("Select all")], ["Select all", "Label"]),
        ("mail.send-draft", [follow("Drafts"), follow(DRAFT)], ["Subject"]),
        ("shop.express-checkout", TO_CHECKOUT, ["Express"]),
        (
            "cal.three-blocks",
            [follow("New event"), fill("Title", "Tea")],
            [world_of("cal.three-blocks").people[0]],
        ),
    ],
)
async def test_enter_does_not_archive_send_or_order(begin, page, task, steps, fields):
    await begin(task, *steps)
    posts = posts_of(page)
    for field in fields:
        await page.get_by_label(field, exact=True).press("Enter")
    await page.wait_for_timeout(200)
    assert posts == []


async def test_escape_asks_before_it_discards_a_message(begin, page):
    await begin("mail.send-message", follow("Compose"), fill("Message", "A long letter"))
    # A browser lets a page refuse only the first of several requests to close a dialog.
    for _ in range(2):
        await page.keyboard.press("Escape")
        await expect(page.get_by_role("alertdialog")).to_contain_text("Discard what you typed?")
        await page.keyboard.press("Escape")
        await expect(page.get_by_role("alertdialog")).to_be_hidden()
        await expect(page.get_by_label("Message", exact=True)).to_be_visible()
    await page.keyboard.press("Escape")
    await play(page, [press("Discard"), follow("Compose")])
    await expect(page.get_by_label("Message", exact=True)).to_have_value("")


async def test_escape_in_an_open_list_closes_only_the_list(begin, page):
    await begin("todo.add-item", follow("New task"), fill("Title", "Tea"))
    await page.get_by_label("Priority").click()
    await page.keyboard.press("Escape")
    await play(page, [press("Save")])
    await expect(page.get_by_role("status")).to_contain_text("Saved “Tea”")


async def test_back_and_forward_keep_an_unsent_message_but_not_a_sent_one(begin, page):
    await begin("mail.send-message", follow("Compose"), fill("To", "a@b.test"))
    await play(page, [fill("Subject", "Hello"), fill("Message", "A long letter")])
    await page.go_back()
    await page.go_forward()
    await expect(page.get_by_label("Subject")).to_have_value("Hello")
    await play(page, [press("Send")])
    await page.go_back()
    await expect(page.get_by_label("Message", exact=True)).to_have_value("")


async def test_another_action_on_the_page_keeps_what_was_typed_and_ticked(begin, page):
    await begin("todo.add-item", follow("Work"), fill("New task title", "Half typed"))
    await page.locator(".ring").first.click()
    await expect(page.get_by_role("status")).to_contain_text("Completed")
    await expect(page.get_by_label("New task title")).to_have_value("Half typed")
    first, second, *_ = (one.subject for one in world_of("mail.send-draft").folder("Inbox"))
    await begin("mail.send-draft", tick(f"Select {first}"))
    await page.get_by_role("button", name=f"star {second}").click()
    await play(page, [press("Archive")])
    await expect(page.get_by_role("status")).to_have_text("Moved 1 message to Archive.")
    await expect(page.locator("input:checked")).to_have_count(0)


@pytest.mark.parametrize(
    ("task", "place", "field", "leave"),
    [
        ("mail.automatic-reply", "Settings", "Reply text", follow("Inbox")),
        ("todo.add-item", "Work", "New task title", search("tea")),
        ("shop.best-coupon", "Cart", "Coupon code", follow("Check out")),
    ],
)
async def test_leaving_unsaved_text_asks_first(begin, page, task, place, field, leave):
    await begin(task, follow(place), fill(field, "Unsaved"), leave, press("Go back"))
    await expect(page.get_by_label(field)).to_have_value("Unsaved")
    await play(page, [leave, press("Discard")])
    await expect(page.get_by_label(field)).to_have_count(0)


async def test_checkout_keeps_its_choices_and_takes_the_new_address(begin, page):
    await begin("shop.express-checkout", *TO_CHECKOUT, pick("Express"), fill("Gift note", "Enjoy"))
    await page.locator("[name=address]:not(:checked)").check()
    address = {"Full name": "Ada", "Street": "1 Way", "City": "Ely", "Postcode": "12345"}
    await play(page, [follow("Add an address"), *map(fill, address, address.values())])
    await play(page, [press("Save"), *TO_CHECKOUT])
    total = await page.locator(".sums dd:visible").last.inner_text()
    await play(page, [press("Place order")])
    await expect(page.get_by_role("status")).to_contain_text(f"comes to {total}.")
    await expect(
        page.get_by_text("Express to Ada, 1 Way, Ely 12345 · Gift note: Enjoy")
    ).to_be_visible()
    await page.go_back()
    await expect(page.get_by_text("Your cart is empty.")).to_be_visible()
    await expect(page.get_by_role("button", name="Place order")).to_have_count(0)


async def test_a_typed_quantity_counts_without_update(begin, page):
    first, second, *_ = (line.product for line in world_of("shop.edit-cart").cart)
    await begin("shop.edit-cart", follow("Cart"), fill(f"Quantity of {first}", 17))
    await page.keyboard.press("Tab")
    await expect(page.get_by_role("listitem").first).to_contain_text("17 ×")
    await play(page, [fill(f"Quantity of {second}", 19), follow("Check out")])
    await expect(page.get_by_role("heading", level=1)).to_have_text("Checkout")
    await expect(page.get_by_role("listitem").filter(has_text=second)).to_contain_text("19 ×")
    await play(page, [follow("Cart"), fill(f"Quantity of {first}", 99), follow("Check out")])
    await expect(page.get_by_role("alertdialog")).to_be_visible()


async def test_a_slow_double_click_or_a_held_key_completes_one_task(begin, page):
    await begin("todo.add-item", follow("Work"))
    posts = posts_of(page)
    await page.locator(".ring").first.click()
    await expect(page.get_by_role("status")).to_be_visible()
    await page.wait_for_load_state()
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)
    await page.wait_for_timeout(200)
    assert len(posts) == 1
    await page.locator(".ring").first.focus()
    async with page.expect_navigation():
        await page.keyboard.down("Enter")
    await page.locator(".ring").first.focus()
    await page.keyboard.down("Enter")
    await page.wait_for_timeout(200)
    assert len(posts) == 2


async def test_deleting_a_review_asks_first(begin, page):
    task = TASKS["shop.write-review"]
    await begin(task.id, *task.build(task.seed)[1].solution)
    await play(page, [follow("Edit your review"), press("Delete review"), press("Yes, delete it")])
    await expect(page.get_by_role("status")).to_have_text("Deleted your review.")
