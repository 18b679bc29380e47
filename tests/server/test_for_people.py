"""What a person sees: the home page, and a page with a way on in place of every error."""

import sqlite3
from contextlib import closing

import pytest
from playwright.async_api import expect

from bananalyze.sites.interactive.catalog import TASKS
from bananalyze.sites.interactive.steps import fill, follow, play, press
from tests.serving import code_of, serving

expect.set_options(timeout=30_000)
TASK = TASKS["todo.add-item"]


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("state")


@pytest.fixture(scope="module")
def server(state):
    with serving("--state", state) as server:
        yield server


def let_time_pass(state, seconds):
    with closing(sqlite3.connect(state / "sessions.sqlite")) as database, database:
        database.execute(
            "UPDATE sessions SET started = started - ?, expires = expires - ?", (seconds, seconds)
        )


async def way_on(page, sentence, link, heading):
    await expect(page.get_by_role("alert")).to_contain_text(sentence)
    await page.get_by_role("link", name=link).click()
    await expect(page.get_by_role("heading", level=1)).to_have_text(heading)


async def try_task(page, name=TASK.id, button=None):
    async with page.context.expect_page() as opened:
        await page.get_by_role("button", name=button or f"Try {name}").click()
    await (tab := await opened.value).get_by_role("searchbox").wait_for()
    return tab


@pytest.mark.parametrize("cause", ["used", "expired"])
async def test_a_dead_launch_link(server, state, page, cause):
    session = server.start()
    if cause == "used":
        server.launch(session)
    else:
        let_time_pass(state, 601)
    assert (await page.goto(session["launch_url"])).status == 401
    await way_on(
        page, "launch link is unknown, used or expired", "Choose a task", "Interactive tasks"
    )


async def test_an_expired_session(server, state, page):
    await page.goto(server.url)
    tab = await try_task(page)
    await play(tab, [follow("Work"), fill("New task title", "Too late")])
    let_time_pass(state, 86_401)
    await play(tab, [press("Add")])
    await way_on(tab, "session has expired", "Choose a task", "Interactive tasks")
    await page.get_by_role("button", name=f"Finish {TASK.id}").click()
    await expect(page.get_by_role("status")).to_have_text("expired")
    await expect(page.get_by_role("button", name=f"Try {TASK.id}")).to_be_visible()


async def test_back_to_a_renamed_list_and_a_change_after_finish(server, page):
    session = server.start()
    await page.goto(session["launch_url"])
    await play(page, [follow("Work"), follow("Edit list"), fill("Name", "Job"), press("Save")])
    assert (await page.go_back()).status == 404
    await way_on(page, "There is no such list.", "Back to Tick", "All tasks")
    server.finish(session)
    await page.locator(".ring").first.click()
    await way_on(page, "This session has finished", "Back to Tick", "All tasks")


async def test_an_unknown_example(server, page):
    assert (await page.goto(f"{server.url}/examples/nope")).status == 404
    await way_on(page, "no such example", "All examples", "Examples")


def test_the_api_answers_a_browser_in_json_too_and_a_page_keeps_text_as_text(server):
    browser = {"Accept": "text/html,*/*;q=0.8"}
    assert code_of(server.api.get("/api/v1/examples/nope", headers=browser)) == (404, "NOT_FOUND")
    assert code_of(server.api.get("/examples/nope")) == (404, "NOT_FOUND")
    assert "There is no such page." in server.api.get("/nope", headers=browser).text
    page = server.api.get("/examples?intent=<xss>", headers=browser)
    assert page.status_code == 400 and "&lt;xss" in page.text and "<xss" not in page.text


async def test_a_double_click_starts_once_and_finish_outlasts_the_page(server, page):
    await page.goto(server.url)
    async with page.context.expect_page() as opened:
        await page.get_by_role("button", name=f"Try {TASK.id}").dblclick(delay=150)
    await play(await opened.value, TASK.build(TASK.seed)[1].solution)
    assert len(page.context.pages) == 2
    await page.close()
    await (again := await page.context.new_page()).goto(server.url)
    await again.get_by_role("button", name=f"Finish {TASK.id}").dblclick(delay=150)
    await expect(again.get_by_role("status")).to_have_text("pass")
    assert len(again.context.pages) == 2


async def test_a_second_task_asks_and_the_first_tab_says_that_it_was_replaced(server, page):
    await page.goto(server.url)
    first = await try_task(page)
    await play(page, [press("Try todo.new-list"), press("Go back")])
    await play(first, TASK.build(TASK.seed)[1].solution)
    await play(page, [press("Try todo.new-list")])
    await try_task(page, button="Finish it and start")
    await expect(page.get_by_role("status")).to_have_text(["pass", "open in another tab"])
    await play(first, [follow("Today")])
    await expect(first.get_by_role("alertdialog")).to_contain_text("Another task was started")
