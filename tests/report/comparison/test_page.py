import pytest
from playwright.async_api import expect

from bananalyze.report.comparison.figures import compare_runs
from bananalyze.report.comparison.page import write_comparison_html
from bananalyze.types.example import Example
from bananalyze.types.result import Difference, GraderResult, Usage
from tests.report.runs import MARKUP, answered, example, make_run, result
from tests.support import bananalyze

ITEM = {"name": "Copper kettle", "colour": "dark red"}
DENTED, BLUE = {**ITEM, "name": "Copper kettle dented"}, {**ITEM, "colour": "dark blue"}
WRONG = {**DENTED, "colour": "dark blue"}
# An example's answer in the first and in the second run.
ANSWERS = {
    "fixed": (BLUE, ITEM),
    "higher": (WRONG, BLUE),
    "lower": (BLUE, WRONG),
    "new": (None, ITEM),
    "regressed": (ITEM, DENTED),
    "same": (ITEM, ITEM),
}
IDS = "#list a"
expect.set_options(timeout=30_000)


@pytest.fixture
def runs(tmp_path):
    def run(side, label, **spent):
        given = {id: pair[side] for id, pair in ANSWERS.items() if pair[side]}
        examples = [example(id, ITEM) for id in given]
        results = [answered(item, given[item.id], **spent) for item in examples]
        return make_run(tmp_path / label, results, examples, label=label)

    return (
        run(0, "main", duration_ms=2000, usage=Usage(cost=0.02)),
        run(1, "retry", duration_ms=500, usage=Usage(cost=0.03)),
    )


@pytest.fixture
async def show(page, tmp_path):
    """Opens the page of two runs, which may raise no error and ask for nothing else."""
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))

    async def open_page(a, b, fragment=""):
        path = tmp_path / "elsewhere" / "comparison.html"
        write_comparison_html(compare_runs(a, b), [], path)
        await page.goto(path.as_uri() + fragment)
        return path

    yield open_page
    assert problems == []


async def test_the_command_writes_the_verdict_figures_and_changes(page, runs, tmp_path):
    flags = ("--html", "c.html", "--fail-on-regression")
    assert bananalyze("compare", "main", "retry", *flags, cwd=tmp_path).returncode == 1
    await page.goto((tmp_path / "c.html").as_uri())
    await expect(page.locator("h1")).to_have_text("main → retry")
    await expect(page.locator("#verdict")).to_contain_text("the same (1 fixed, 1 regressed)")
    await expect(page.locator(".note.failed").first).to_contain_text("1 example regressed")
    figures = page.locator("#figures tbody tr")
    await expect(figures.nth(2).locator("td")).to_have_text(["2.0 s", "500 ms", "−75%"])
    await expect(figures.nth(3).locator("td")).to_have_text(["$0.0200", "$0.0300", "+50%"])
    await expect(page.locator(IDS)).to_have_text(["regressed", "lower", "fixed", "higher"])
    await page.click("[data-show=unpaired]")
    await expect(page.locator("#list tbody")).to_contain_text("Not in this run")
    await page.click(IDS)
    await expect(page.locator("[data-run=a]")).to_contain_text("has no result")
    await expect(page.locator(".answers h3")).to_have_text(["Expected", "Answer of retry"])


async def test_both_answers_stand_beside_the_expected_one(page, show, runs):
    await show(*runs, "#example=lower")
    panes = page.locator(".answers section:visible")
    await expect(panes.locator("h3")).to_have_text(
        ["Expected", "Answer of main", "Answer of retry"]
    )
    assert len({(await pane.bounding_box())["y"] for pane in await panes.all()}) == 1
    await expect(panes.nth(0).locator(".differs")).to_have_text(['"Copper kettle"', '"dark red"'])
    await expect(panes.nth(1).locator("mark")).to_have_text(["blue"])
    await expect(panes.nth(2).locator("mark")).to_have_text(["dented", "blue"])
    await page.click("[data-run=a] .place")
    await expect(page.locator(".revealed:visible")).to_have_text(['"dark red"', '"dark blue"'])
    await expect(page.locator("[data-answer='1'] .revealed")).to_have_count(0)


async def test_the_keyboard_the_address_and_the_history(page, show, runs):
    path = await show(*runs)
    name = page.locator("dialog[open] h2")
    await page.fill("#search", "COLOUR")
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(name).to_have_text("lower")
    await page.keyboard.press("j")
    await page.reload()
    await expect(name).to_have_text("fixed")
    await page.keyboard.press("Escape")
    await expect(page.locator(f"{IDS}:focus")).to_have_text("fixed")
    await expect(page).to_have_url(f"{path.as_uri()}#search=COLOUR")
    await page.keyboard.press("Enter")
    await page.go_back()
    await expect(name).to_have_count(0)
    await page.go_back()
    await expect(page).to_have_url("about:blank")


async def test_attempts(page, show, tmp_path):
    kettle = example("kettle", ITEM)

    def run(name, *answers):
        results = [answered(kettle, answer, attempt=n) for n, answer in enumerate(answers, 1)]
        return make_run(tmp_path / name, results, [kettle], label=name)

    await show(run("a", BLUE, ITEM, ITEM), run("b", ITEM, BLUE, WRONG))
    await expect(page.locator("#list td .pill")).to_contain_text(["2 of 3", "1 of 3"])
    await page.click(IDS)
    headings = page.locator("[data-answer] h3")
    await expect(headings).to_have_text(["Answer of a, attempt 2", "Answer of b, attempt 3"])
    await page.press("[data-run=b] [data-attempt='2']", "Enter")
    await expect(page.locator("[data-run=b] [data-attempt='2']")).to_be_focused()
    await page.reload()
    await expect(page.locator("[data-answer='1'] mark")).to_have_text(["blue"])


async def test_an_interactive_task_and_an_edited_example(page, show, tmp_path):
    place = {"url": "http://todo.localhost/", "type": "interactive", "source": "site"}
    task = Example(id="todo.add", goal="Add a task.", evals=[{"type": "final_state"}], **place)
    unmet = Difference(path="the new task", reason="It was not added.")
    graders = {"final_state": GraderResult(score=0, passed=False, differences=[unmet])}
    old, new = example("kettle", ITEM), example("kettle", BLUE)
    a = make_run(tmp_path / "a", [result(task.id), answered(old, ITEM)], [task, old], label="a")
    failures = [result(task.id, "failed", graders=graders), answered(new, ITEM)]
    await show(a, make_run(tmp_path / "b", failures, [task, new], label="b"), "#example=todo.add")
    await expect(page.locator("[data-run=b]")).to_contain_text("It was not added.")
    await expect(page.locator(".answers section")).to_have_count(0)
    await page.keyboard.press("j")
    await expect(page.locator("#example-marks")).to_contain_text("Example edited")
    await expect(page.locator(".answers h3:visible")).to_contain_text(
        ["in a", "in b", "of a", "of b"]
    )


async def test_untrusted_text_stays_text_and_fits_a_phone(page, show, tmp_path):
    item = example("long-" * 20 + "id", ITEM, goal=MARKUP)
    a = make_run(tmp_path / "a", [answered(item, ITEM)], [item], label="x" * 200)
    hostile = answered(item, {MARKUP: 1, "name": MARKUP + "y" * 300}, message=MARKUP)
    await page.set_viewport_size({"width": 380, "height": 500})
    await page.emulate_media(color_scheme="dark")
    await show(a, make_run(tmp_path / "b", [hostile], [item], label=MARKUP), "#show=constructor")
    await page.click(IDS)
    await expect(page.locator("[data-answer='1']")).to_contain_text("<img src=x onerror=")
    assert await page.locator("img").count() == 0 and not await page.evaluate("window.hacked")
    for selector in ("html", "#example-body"):
        assert await page.locator(selector).evaluate("node => node.scrollWidth <= node.clientWidth")
    await expect(page.locator("body")).to_have_css("background-color", "rgb(20, 20, 18)")
    await page.keyboard.press("PageDown")
    await expect(page.locator("#example-body")).not_to_have_js_property("scrollTop", 0)


async def test_thousands_of_examples_come_in_pages(page, show, tmp_path):
    a, b = (
        make_run(tmp_path / status, [result(f"e{n:04}", status) for n in range(2000)])
        for status in ("passed", "failed")
    )
    await show(a, b, "#example=e0099")
    await page.keyboard.press("j")
    await page.click("#close")
    await expect(page.locator(f"{IDS}:focus")).to_have_text("e0100")
    await page.click("#next-page")
    await expect(page.locator("#shown")).to_have_text("201 to 300 of 2,000")
    await expect(page.locator(IDS)).to_have_count(100)
