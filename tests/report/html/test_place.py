"""The report keeps a reader's place, and can be read by keyboard and in a narrow window."""

import pytest
from playwright.async_api import expect

from bananalyze.types.messages import AssistantMessage
from tests.report.runs import add_episode, answered, example, make_run, result

NAMES = "#table tbody a"
LEFT_OF = """([selector, word]) => {
  const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(word));
  const range = new Range(), at = walker.currentNode.data.indexOf(word);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + word.length);
  return range.getBoundingClientRect().left;
}"""
BROKEN_WORDS = """(root) => {
  const broken = [], walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const { 0: word, index } of walker.currentNode.data.matchAll(/\\p{L}+/gu)) {
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + word.length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word);
    }
  }
  return broken;
}"""


@pytest.fixture
def long_run(tmp_path):
    results = [result(f"e{n:03}", "failed" if n % 2 else "passed") for n in range(130)]
    run = make_run(tmp_path / "run", results)
    add_episode(run, "e009", [AssistantMessage(content=f"Thought {n}") for n in range(1, 6)])
    return run


async def test_a_reload_or_a_link_keeps_filter_page_episode_and_step(page, show, long_run):
    await show(long_run)
    await page.click("[data-status=failed]")
    await page.fill("#search", "e 0")
    await page.select_option("#facet-intent", "detail")
    await page.click("[data-sort=id]")
    await page.click("[data-sort=id]")
    await page.click("#next-page")
    await page.click(f"{NAMES}:text('e007')")
    await page.keyboard.press("k")
    await page.click("[data-tab=steps]")
    await page.click(".timeline li:nth-child(3) button")
    linked = await page.context.new_page()
    await linked.goto(page.url)
    await page.reload()
    for opened in (page, linked):
        await expect(opened.locator("#episode-name")).to_have_text("e009")
        await expect(opened.locator(".step pre")).to_have_text("Thought 3")
        await opened.keyboard.press("Escape")
        await expect(opened.locator("dialog")).to_be_hidden()
        await expect(opened.locator("#search")).to_have_value("e 0")
        await expect(opened.locator("#facet-intent")).to_have_value("detail")
        await expect(opened.locator("#shown")).to_have_text("51 to 55 of 55")
        await expect(opened.locator(NAMES).first).to_have_text("e009")
        await opened.click("nav a:text('Overview')")
        await opened.reload()
        await expect(opened.locator("#shown")).to_have_text("51 to 55 of 55")


async def test_an_address_that_makes_no_sense_still_opens_the_report(page, show, long_run):
    address = (await show(long_run)).as_uri()
    await page.goto(f"{address}#episode=e009/1&step=99&sort=nope&page=x&%=%E0")
    await expect(page.locator(".step pre")).to_have_text("Thought 5")
    await page.goto(f"{address}#episode=gone/1&category=gone")
    await expect(page.locator("dialog")).to_be_hidden()
    await expect(page.locator("#facet-category")).to_have_value("gone")
    await page.click("#clear")
    await expect(page.locator("#shown")).to_have_text("1 to 50 of 130")


async def test_closing_an_episode_leaves_no_dead_history_entry(page, show, long_run):
    address = (await show(long_run)).as_uri()
    for close in (
        lambda: page.click("#close"),
        lambda: page.keyboard.press("Escape"),
        page.go_back,
    ):
        await page.click(f"{NAMES}:text('e003')")
        await page.keyboard.press("j")
        await expect(page.locator("#episode-name")).to_have_text("e005")
        await close()
        await expect(page).to_have_url(address)
        await expect(page.locator(f"{NAMES}:text('e005')")).to_be_focused()
    await page.go_back()
    assert page.url == "about:blank"


async def test_an_opened_episode_scrolls_by_keyboard(page, show, tmp_path):
    fields = {f"field{n}": n for n in range(1, 60)}
    examples = [example(name, fields) for name in "ab"]
    await show(make_run(tmp_path / "run", [answered(item, {}) for item in examples], examples))
    await page.locator(NAMES).first.press("Enter")
    await expect(page.locator("#episode-name")).to_have_text("a")
    await page.keyboard.press("PageDown")
    await page.wait_for_function("() => document.getElementById('episode-body').scrollTop > 100")
    await page.click("#next-episode")
    await expect(page.locator("#episode-name")).to_have_text("b")
    await page.keyboard.press("End")
    await expect(page.locator(".answers")).to_be_in_viewport()


async def test_arabic_runs_right_to_left(page, show, tmp_path):
    # In a line that runs left to right, the first word would be left of the Latin one.
    text = "هاتف Galaxy {}"
    rows = [{"name": text.format("جديد"), "note": text.format("أسود")}]
    item = example("a", rows, goal=text.format("؟"))
    run = make_run(
        tmp_path / "run", [answered(item, [rows[0] | {"note": text.format("أبيض")}])], [item]
    )
    add_episode(run, "a", [AssistantMessage(content=text.format("هنا"))])
    await show(run)
    await page.click(NAMES)
    await expect(page.locator(".differences")).to_be_visible()

    async def runs_right_to_left(selector):
        first, second = [await page.evaluate(LEFT_OF, [selector, w]) for w in ("هاتف", "Galaxy")]
        return first > second

    cells = [f".differences td:nth-child({column})" for column in (1, 3, 4)]
    panes = [".answers pre", ".answers .differs.failed"]
    for selector in (*cells, *panes, ".lead .prose", "#table tbody"):
        assert await runs_right_to_left(selector), selector
    await page.click("[data-tab=steps]")
    assert await runs_right_to_left(".step pre")


async def test_words_stay_whole_on_a_phone(page, show, mixed_run):
    await page.set_viewport_size({"width": 380, "height": 700})
    await show(mixed_run)
    # The markup among the labels has no space in it, and is wider than any column.
    assert {*await page.locator("main").evaluate(BROKEN_WORDS)} <= {"hacked"}
    assert await page.evaluate("document.documentElement.scrollWidth") <= 380
    await page.click(f"{NAMES}:text('wrong')")
    await expect(page.locator(".differences")).to_be_visible()
    assert await page.locator("dialog").evaluate(BROKEN_WORDS) == []
    assert await page.locator("#episode-body").evaluate("e => e.scrollWidth <= e.clientWidth")


async def test_addresses_wrap_between_words_on_a_phone(page, show, tmp_path):
    item = example("a", {"url": "https://hirewell.test/vacancies/2169807/technical/documentation"})
    await page.set_viewport_size({"width": 380, "height": 700})
    await show(make_run(tmp_path / "run", [answered(item, {})], [item]))
    await page.click(NAMES)
    await expect(page.locator(".differences")).to_be_visible()
    assert await page.locator("dialog").evaluate(BROKEN_WORDS) == []


async def test_long_ids_keep_their_ends(page, show, tmp_path):
    ids = [f"northwind-procurement-portal-listing-detail-{n:02}" for n in (1, 2)]
    await page.set_viewport_size({"width": 900, "height": 700})
    await show(make_run(tmp_path / "run", [result(name) for name in ids]))
    cell = await page.locator("#table td").first.bounding_box()
    assert await page.evaluate(LEFT_OF, ["#table td", "01"]) < cell["x"] + cell["width"] - 15
    assert await page.locator("#episodes .scroll").evaluate("e => e.scrollWidth <= e.clientWidth")


async def test_every_column_of_a_chart_has_a_label(page, show, mixed_run):
    await show(mixed_run)
    await expect(page.locator("#by-fields .labels > *")).to_have_text(
        ["Field", "", "F1", "Precision", "Recall"]
    )
    await expect(page.locator("#by-fields button:has-text('price') > *")).to_have_text(
        ["price", "", "0.667", "0.667", "0.667"]
    )
    await expect(page.locator("#by-intent .labels > *")).to_have_text(
        ["Intent", "", "Rate", "Passed"]
    )
