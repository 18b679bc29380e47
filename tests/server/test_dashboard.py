import re
import signal
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from playwright.async_api import expect

from bananalyze.storage.folder import locked
from bananalyze.types.messages import (
    AssistantMessage,
    Delegation,
    DelegationResult,
    ToolCall,
    ToolResult,
)
from bananalyze.types.result import GraderResult
from tests.report.runs import add_episode, example, make_run, picture, result
from tests.support import COMMAND, bananalyze

expect.set_options(timeout=30_000)


@contextmanager
def viewing(run, *options):
    command = [*COMMAND, "view", str(run.path), "--no-open", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as view:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", view.stdout.readline().decode())[0]
        finally:
            view.send_signal(signal.SIGINT)
            assert b"Traceback" not in view.communicate()[1]


async def test_it_follows_a_run_and_steps_through_an_episode(page, tmp_path):
    run = make_run(tmp_path, [result("first")], [example("second", 1)], planned=2)
    pictures = [await picture(page, 30), await picture(page, 40)]
    executor = {"executor_id": "helper"}
    with locked(run.path), viewing(run) as address:
        await page.goto(address)
        await expect(page.locator("#pulse")).to_have_text("Live")
        await expect(page.locator(".outcomes")).to_contain_text("1 to go")

        begun = [
            Delegation(instruction="Find the kettle", **executor),
            ToolCall(tool="navigate", tool_call_id="1", params={"url": "/kettles"}, **executor),
        ]
        add_episode(run, "second", begun)
        await page.click("tr:has(.pill.running)")
        await expect(page.locator(".step")).to_contain_text("It has not returned.")

        rest = [
            ToolResult(tool_call_id="1", result="Opened", screenshot=1, **executor),
            ToolCall(tool="click", tool_call_id="2", **executor),
            ToolResult(tool_call_id="2", result="Covered", is_error=True, screenshot=2, **executor),
            DelegationResult(summary="A wall", status="blocked", steps_used=2, **executor),
        ]
        add_episode(run, "second", rest, pictures)
        await expect(page.locator(".timeline .nested b")).to_have_text(["navigate", "click"])
        await expect(page.locator(".step pre.failed")).to_have_text("Covered")
        await expect(page.locator(".step img")).to_have_js_property("naturalWidth", 40)
        await page.keyboard.press("ArrowLeft")
        await expect(page.locator(".step pre")).to_contain_text(["/kettles", "Opened"])
        await expect(page.locator(".step img")).to_have_js_property("naturalWidth", 30)
        await page.get_by_label("Previous step").click()
        await expect(page.locator(".step")).to_contain_text("blocked after 2 steps")

        judge = GraderResult(score=0, passed=False, kind="judged", reasoning="No kettle is shown.")
        run.append(result("second", "failed", graders={"model_judge": judge}))
        await expect(page.locator("#episode-marks")).to_contain_text("failed")
        await page.click("[data-tab=result]")
        await expect(page.locator("#episode-body")).to_contain_text("No kettle is shown.")
        await expect(page.locator("#table tbody a")).to_have_text(["second", "first"])
    await expect(page.locator("#pulse")).to_have_text("The server has stopped")


async def test_updates_keep_the_watchers_place(page, tmp_path):
    first = [result(f"m{n:02}", "failed", category="shop") for n in range(12)]
    run = make_run(tmp_path, [*first, result("p")], [example("z", 1)], planned=200)
    add_episode(run, "z", [AssistantMessage(content="A line\n" * 200)])
    total = len(first) + 1

    async def update(*names):
        """Each result adds a bar to two charts, and a row above those that are there."""
        nonlocal total
        for name in names:
            run.append(result(name, "failed", category=name, tags=[name]))
        total += len(names)
        await expect(page.locator(".outcomes strong")).to_have_text(f"{total} of 200")

    async def top_of(place):
        return pytest.approx((await place.bounding_box())["y"], abs=2)

    with locked(run.path), viewing(run) as address:
        await page.goto(address)
        bar, failed = page.locator("#by-category button:has-text('shop')"), "[data-status=failed]"
        await bar.focus()
        await update("a0")
        await expect(bar).to_be_focused()

        await page.click(failed)
        before = await top_of(page.locator(failed))
        await update(*(f"b{n}" for n in range(8)))
        assert await top_of(page.locator(failed)) == before
        await expect(page.locator(failed)).to_be_focused()

        row = page.locator("#table a:text('m05')")
        await row.focus()
        before = await top_of(row)
        await update(*(f"c{n:02}" for n in range(45)))
        assert await top_of(row) == before
        await expect(row).to_be_focused()

        await page.click("[data-status=running]")
        await page.click("#table a")
        text = page.locator(".step pre")
        await text.focus()
        await text.evaluate("text => text.scrollTop = 300")
        add_episode(run, "z", [AssistantMessage(content="Later")])
        await expect(page.locator(".timeline li")).to_have_count(2)
        run.append(result("z", "failed"))
        await expect(page.locator("#episode-marks")).to_contain_text("failed")
        await expect(text).to_have_js_property("scrollTop", 300)
        await expect(text).to_be_focused()


def test_it_serves_this_runs_pictures_to_this_machine_and_nothing_else(tmp_path):
    (tmp_path / "private.jpg").write_bytes(b"\xff\xd8\xff private")
    run = make_run(tmp_path / "run", [result("a")])
    place = add_episode(run, "a", pictures=[b"\xff\xd8\xff ours"])
    with viewing(run, "--serve") as address, httpx.Client(base_url=address, trust_env=False) as web:
        assert web.get("api/state").json()["running"] is False
        assert web.get("api/picture", params={"place": place}).content == b"\xff\xd8\xff ours"
        for outside in ("../private.jpg", str(tmp_path / "private.jpg"), "run.json", "a\0"):
            assert web.get("api/picture", params={"place": outside}).status_code == 404
        assert web.get("api/episode", params={"id": "../.."}).status_code == 404
        assert web.get("api/state", headers={"Host": "evil.test"}).status_code >= 400

        taken = bananalyze("view", run.path, "--port", httpx.URL(address).port)
        assert taken.returncode == 2
        assert str(httpx.URL(address).port) in taken.stderr
