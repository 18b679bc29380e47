"""How the sites feel to a person: validation, dialogs, keys and paging."""

from playwright.async_api import expect

from bananalyze.sites.interactive.catalog import TASKS
from bananalyze.sites.interactive.steps import fill, follow, play, press


async def test_a_refused_form_says_why_and_keeps_what_was_typed(begin, page):
    await begin("cal.three-blocks")
    typing = [fill("Title", "<b>Tea</b>"), fill("Start", "15:00"), fill("End", "14:00")]
    await play(page, [follow("New event"), *typing, press("Save")])
    await expect(page.get_by_role("alert")).to_have_text("The event must end after it starts.")
    await expect(page.get_by_label("Title")).to_have_value("<b>Tea</b>")
    await expect(page.get_by_label("End", exact=True)).to_be_focused()
    await play(page, [fill("End", "16:00"), press("Save")])
    await expect(page.get_by_role("status")).to_contain_text("Created <b>Tea</b>")


async def test_a_task_can_be_done_with_the_keyboard_alone(site_server, begin, page):
    session = await begin("todo.add-item")
    wanted = TASKS["todo.add-item"].wanted(TASKS["todo.add-item"].seed).items[-1]
    async with page.expect_navigation():
        await page.keyboard.press("n")
    async with page.expect_navigation():
        await page.keyboard.press("Escape")
    await expect(page.get_by_role("dialog")).to_have_count(0)
    async with page.expect_navigation():
        await page.keyboard.press("n")
    await page.keyboard.type(wanted.title)
    await page.keyboard.press("Tab")
    await page.keyboard.type(wanted.list)
    await page.keyboard.press("Shift+Tab")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    assert site_server.verdict(session) == "pass"


async def test_paging_reaches_every_row_and_going_back_deletes_nothing(begin, page):
    await begin("todo.add-item")
    titles = page.locator(".item a")
    await play(page, [follow(await titles.first.inner_text()), press("Delete"), press("Go back")])
    await play(page, [follow("Cancel")])
    seen = await titles.all_inner_texts()
    while await page.get_by_role("link", name="Next page").count():
        await play(page, [follow("Next page")])
        seen += await titles.all_inner_texts()
    world, _ = TASKS["todo.add-item"].build(TASKS["todo.add-item"].seed)
    assert sorted(seen) == sorted(item.title for item in world.open_items())


async def test_clicking_an_empty_slot_begins_an_event_there(begin, page):
    await begin("cal.three-blocks")
    await page.locator('[data-drop-name$=" 17:30"]').first.click()
    await expect(page.get_by_label("Start")).to_have_value("17:30")


async def test_a_double_click_adds_once(begin, page):
    await begin("todo.add-item")
    await play(page, [follow("Work"), fill("New task title", "Only once")])
    async with page.expect_navigation():
        await page.get_by_role("button", name="Add").evaluate("(add) => (add.click(), add.click())")
    await expect(page.get_by_role("link", name="Only once")).to_have_count(1)


async def test_a_form_on_another_origin_is_refused(site_server, begin, page):
    await begin("todo.add-item")
    form = (
        f'<form method=post action="{site_server.url}/ui/todo/save-item">'
        "<input name=title value=Forged><input name=list value=Work><button>Go</button></form>"
    )
    # Another port of the same host: the cookie is sent, so only the server can refuse.
    neighbour = "http://127.0.0.1:8/"
    await page.route(neighbour, lambda route: route.fulfill(body=form, content_type="text/html"))
    await page.goto(neighbour)
    async with page.expect_navigation() as navigation:
        await page.get_by_role("button").click()
    assert (await navigation.value).status == 403


async def test_a_click_anywhere_on_a_message_opens_it(begin, page):
    await begin("mail.mark-unread")
    subject = await page.locator(".message a").first.inner_text()
    await page.locator(".message .who").first.click()
    await expect(page.get_by_role("heading", level=1)).to_have_text(subject)
