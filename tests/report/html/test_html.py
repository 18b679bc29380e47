from playwright.async_api import expect

from bananalyze.report.html.file import write_html
from bananalyze.types.example import UNREVIEWED
from bananalyze.types.messages import AssistantMessage
from tests.report.runs import MARKUP, add_episode, answered, example, make_run, picture, result

ROWS = "#table tbody tr"


async def test_the_overview(page, show, mixed_run):
    await show(mixed_run)
    await expect(page.locator("h1")).to_have_text("agent.py on shops")
    figures = page.locator(".figure strong")
    await expect(figures).to_have_text(["20.0%", "0.400", "0.0%", "0.000", "8 of 9"])
    await expect(page.locator(".note.fault")).to_contain_text(["broken", "did not finish"])
    await expect(page.locator("#by-category .line:has-text('shop')")).to_contain_text("50.0%")
    await expect(page.locator("#by-tags .line:has-text('frames')")).to_contain_text("0/1")
    await expect(page.locator("#by-fields .line:has-text('price')")).to_contain_text("0.667")


async def test_filters(page, show, mixed_run):
    await show(mixed_run)
    names = page.locator(f"{ROWS} a")
    await page.click("[data-status=timeout]")
    await expect(names).to_have_text(["slow"])
    await page.click("#by-fields .line:has-text('price')")
    await expect(names).to_have_text(["wrong"])
    await page.click("#clear")
    await page.fill("#search", "VALUEERROR")
    await expect(names).to_have_text(["raised"])
    await page.fill("#search", "")
    await page.select_option("#facet-category", "shop")
    await page.click("[data-sort=id]")
    await expect(names).to_have_text(["right", "wrong"])


async def test_a_failure_side_by_side_with_its_screenshot_and_misses(page, show, mixed_run):
    add_episode(mixed_run, "wrong", pictures=[await picture(page, 30), await picture(page, 40)])
    await show(mixed_run)
    await page.click(f"{ROWS}:has-text('wrong')")
    cells = page.locator(".differences tbody td")
    await expect(cells).to_contain_text(["$.price", "", '"$19.99"', '"$1999"'])
    await expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 40)
    await expect(page.locator(".misses")).to_contain_text("GET https://shop.test/api?page=3")
    expected, actual = [await p.bounding_box() for p in await page.locator(".answers pre").all()]
    assert expected["y"] == actual["y"] and expected["x"] < actual["x"]
    await page.reload()
    await expect(page.locator("#episode-name")).to_have_text("wrong")
    await page.keyboard.press("j")
    await expect(page.locator("#episode-name")).to_have_text("slow")
    await page.keyboard.press("Escape")
    await expect(page.locator("dialog")).to_be_hidden()


async def test_a_difference_is_named_counted_and_marked_in_both_answers(page, show, tmp_path):
    rows = [{"name": f"Pot {n}", "url": f"https://shop.test/?id={n}"} for n in range(40)]
    answer = [row | {"url": row["url"] + "&ref=1"} for row in reversed(rows)]
    item = example("a", rows, tags=[UNREVIEWED])
    dataset = {"name": "shops", "dataset_version": "3f9a1c07be52"}
    await show(make_run(tmp_path / "run", [answered(item, answer)], [item], dataset=dataset))
    await expect(page.locator("h1")).to_have_text("agent.py on shops, version 3f9a1c07be52")
    await expect(page.locator(".note.caution")).to_contain_text("Unreviewed")
    await page.click(f"{ROWS}:has-text('&ref=1')")
    await expect(page.locator(".kinds li")).to_contain_text(["40 × different URL"])
    await expect(page.locator(".answers mark")).to_have_text(["&ref=1"] * 40)
    await page.get_by_role("button", name="Pot 30").click()
    revealed = page.locator(".revealed")
    await expect(revealed).to_contain_text(['id=30"', 'id=30&ref=1"'])
    for place in await revealed.all():
        await expect(place).to_be_in_viewport()


async def test_an_empty_list_is_not_shown_as_no_answer(page, show, tmp_path):
    examples = [example("a", []), example("b", ["Pot"]), example("c", ["Pot"])]
    results = map(answered, examples, (["Pan"], [], None))
    await show(make_run(tmp_path / "run", list(results), examples))
    await page.click(ROWS)
    sides = page.locator(".answers section > :last-child")
    await expect(sides).to_have_text(["[]", '[ "Pan" ]'])
    await page.keyboard.press("j")
    await expect(sides).to_have_text(['[ "Pot" ]', "[]"])
    await page.keyboard.press("j")
    await expect(sides).to_have_text(['[ "Pot" ]', "The agent gave no answer."])


async def test_markup_stays_text(page, show, mixed_run):
    add_episode(mixed_run, "hostile", [AssistantMessage(content=MARKUP)])
    mixed_run.manifest.agent_name = mixed_run.manifest.dataset.name = MARKUP
    await show(mixed_run)
    tag = "<img src=x onerror=window.hacked=1>"
    await expect(page.locator("h1")).to_contain_text(tag)
    await page.locator("#by-tags .line", has_text=tag).click()
    await expect(page.locator(f"{ROWS} a")).to_have_text(["hostile"])
    await page.click(ROWS)
    await expect(page.locator(".differences")).to_contain_text(tag)
    await page.click("[data-tab=steps]")
    await expect(page.locator(".step pre")).to_contain_text(tag)
    assert await page.locator("img").count() == 0


async def test_an_answer_cannot_turn_its_text_around(page, show, tmp_path):
    item = example("a", {"file": "notes"})
    await show(make_run(tmp_path / "run", [answered(item, {"file": "a\u202etxt.exe"})], [item]))
    await page.click("#table tbody tr")
    for place in (".differences", ".answers"):
        await expect(page.locator(place)).to_contain_text(r"a\u202etxt.exe")
    assert "\u202e" not in await page.inner_text("body")


async def test_numbers_are_shown_as_they_were_given(page, show, tmp_path):
    results = [answered(example("a", {"n": 9007199254740993}), {"n": float("nan")})]
    await show(make_run(tmp_path / "run", results, [example("a", {"n": 9007199254740993})]))
    await page.click(ROWS)
    await expect(page.locator(".answers pre")).to_contain_text(["9007199254740993", "NaN"])


async def test_failures_get_the_room_for_pictures_first(page, show, tmp_path):
    run = make_run(tmp_path / "run", [result("a"), result("b", "failed")])
    pictures = [await picture(page, 30), await picture(page, 40)]
    add_episode(run, "a", pictures=pictures[:1])
    add_episode(run, "b", pictures=pictures[1:])
    await show(run, picture_bytes=len(pictures[1]))
    await page.click(ROWS)
    await expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 40)
    await page.click("#next-episode")
    await expect(page.locator("dialog")).to_contain_text("This screenshot is not in this file")


async def test_repeats_and_the_flaky_examples(page, show, tmp_path):
    results = [result("a"), result("b"), result("a", attempt=2), result("b", "failed", attempt=2)]
    await show(make_run(tmp_path / "run", results))
    await expect(page.locator("#repeats tr").last).to_contain_text("100.0%")
    await page.click(".flaky button")
    await expect(page.locator(f"{ROWS} a")).to_have_text(["b #2", "b #1"])


async def test_a_killed_episode_has_its_transcript(page, show, tmp_path):
    run = make_run(tmp_path / "run", [], [example("a", 1)], planned=1)
    add_episode(run, "a", [AssistantMessage(content="Half way")])
    await show(run)
    await page.click(f"{ROWS}:has-text('unfinished')")
    await page.click("[data-tab=steps]")
    await expect(page.locator(".step")).to_contain_text("Half way")


def test_no_file_outside_the_run_gets_in(tmp_path):
    (tmp_path / "private.jpg").write_bytes(b"\xff\xd8\xff private")
    places = ["../private.jpg", str(tmp_path / "private.jpg"), "link.jpg", "run.json"]
    results = [result(f"e{n}", "failed", screenshot=p, episode="..") for n, p in enumerate(places)]
    run = make_run(tmp_path / "run", results)
    (run.path / "link.jpg").symlink_to(tmp_path / "private.jpg")
    write_html(run, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ";base64," not in html
    assert "leads outside this folder" in html


async def test_ten_thousand_results_draw_one_page_of_rows(page, show, tmp_path):
    failure = answered(example("e", {"name": "Kettle"}), {"name": "Pot"})
    results = [failure.model_copy(update={"id": f"e{n:05}"}) for n in range(10_000)]
    await show(make_run(tmp_path / "run", results))
    await expect(page.locator("#shown")).to_have_text("1 to 50 of 10,000")
    await expect(page.locator(ROWS)).to_have_count(50)
    await page.click("#next-page")
    await expect(page.locator(f"{ROWS} a").first).to_have_text("e00050")
    await page.fill("#search", "e09999")
    await page.click(ROWS)
    await expect(page.locator(".differences")).to_contain_text("Pot")
