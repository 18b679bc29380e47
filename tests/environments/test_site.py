import json
import subprocess
import sys
import textwrap
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import psutil
import pytest

from bananalyze import Harness
from bananalyze.catalog.load import load_examples
from bananalyze.environments import site_findings
from bananalyze.environments.site_server import site_server as site_server_at
from bananalyze.errors import InputError
from bananalyze.sites.interactive.catalog import TASKS, solve
from bananalyze.sites.interactive.steps import follow, play
from tests.serving import serving
from tests.support import bananalyze

AGENT = """
    from bananalyze import AgentRunner
    from bananalyze.sites.interactive.catalog import solve

    class Agent(AgentRunner):
        async def run(self, page, example):
            if example.id.startswith("todo"):
                await solve(page, example)
            return example.url
"""


@pytest.fixture
async def enter():
    async with AsyncExitStack() as stack:

        async def enter(server_url, cdp=False, **params):
            (example,) = load_examples(id="todo.reopen-item")
            example.evals[0].params = params
            harness = await stack.enter_async_context(Harness(server=server_url))
            episode = await stack.enter_async_context(harness.episode(example, cdp=cdp))
            return episode, episode.example, episode.page

        yield enter


@pytest.mark.parametrize("own_server", [False, True])
def test_a_run_grades_the_final_state_and_saves_the_verdict(tmp_path, site_server, own_server):
    (tmp_path / "agent.py").write_text(textwrap.dedent(AGENT))
    chosen = ("--intent", "interactive", "--id", "todo.complete-today,cal.three-blocks")
    server = ("--server", site_server.url + "/") if own_server else ()
    done = bananalyze("agent.py", *chosen, *server, "--out", "run", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    results = [json.loads(line) for line in (tmp_path / "run/results.jsonl").open()]
    outcomes = {}
    for result in results:
        saved = json.loads((tmp_path / "run" / result["episode"] / "metadata.json").read_text())
        outcomes[result["id"]] = result["status"], saved["environment"]["status"]
        assert urlsplit(result["answer"]).query == ""
        assert result["answer"].startswith(site_server.url) == own_server
    assert outcomes == {
        "todo.complete-today": ("passed", "pass"),
        "cal.three-blocks": ("failed", "fail"),
    }
    cause = "It should have been added, but was not."
    assert cause in done.stdout
    if own_server:
        assert cause in bananalyze("score", "run", cwd=tmp_path).stdout


async def test_a_failure_is_explained_however_the_forms_were_sent(site_server, enter):
    episode, example, page = await enter(site_server.url)
    await solve(page, example)
    save = f"{example.url}/save-item"
    await page.request.post(save, multipart={"title": "Žluťoučký", "list": "Work"})
    refused = {"title": "Refused", "list": "Work", "due": "soon"}
    await page.request.post(save, form=refused, headers={"Accept": "text/html"})
    check = (await episode.finish()).graders["final_state"]
    assert check.reasoning == (
        "What the task asks for was done. Changed without being asked: To-do “Žluťoučký” in Work."
    )
    assert [one.reason for one in check.differences] == [
        "It was added, which the task did not ask for."
    ]


@pytest.mark.parametrize("spoilt", [("_SECONDS", 0), ("show_page", None), ("findings_of", None)])
async def test_a_failure_that_cannot_be_explained_is_still_a_failure(
    site_server, enter, monkeypatch, spoilt
):
    monkeypatch.setattr(site_findings, *spoilt)
    episode, example, page = await enter(site_server.url)
    await page.goto(example.url)
    result = await episode.finish()
    assert (result.status, result.graders["final_state"].differences) == ("failed", [])


async def test_mail_that_was_only_opened_is_part_of_the_explanation(site_server, enter):
    task = TASKS["mail.mark-alerts-read"]
    episode, example, page = await enter(site_server.url, task=task.id)
    await solve(page, example)
    await play(page, [follow("Inbox"), follow("Got a minute?")])
    (difference,) = (await episode.finish()).graders["final_state"].differences
    assert difference.path == "Message “Got a minute?”"
    assert difference.reason == "It is now marked as read, which the task did not ask for."


async def test_the_browser_reaches_its_own_site_alone(site_server, enter):
    _, example, page = await enter(site_server.url)
    assert (await page.goto(example.url)).status == 200
    assert (await page.request.get(example.url)).status == 200
    same_server_by_another_name = example.url.replace("127.0.0.1", "localhost")
    for url in (f"{site_server.url}/api/v1/sub-sites", same_server_by_another_name):
        assert (await page.goto(url)).status == 403
        assert (await page.request.get(url)).status == 403


async def test_a_last_click_counts_though_the_agent_did_not_wait(site_server, enter):
    episode, example, page = await enter(site_server.url)
    task = TASKS[example.id]
    await page.goto(f"{example.url}?view=Completed")
    button = page.get_by_role("button", name=task.build(task.seed)[1].solution[-1].name)
    await button.evaluate("(button) => button.click()")
    assert (await episode.finish()).status == "passed"


async def test_a_variant_gets_its_own_prompt(site_server, enter):
    episode, example, page = await enter(site_server.url, seed=7)
    assert example.goal == TASKS[example.id].build(7)[1].prompt
    await solve(page, example)
    await episode.finish()
    details = episode.recorder.metadata.environment
    assert (details["status"], details["seed"], details["prompt"]) == ("pass", 7, example.goal)


async def test_a_cdp_clients_own_context_is_signed_in(site_server, playwright, enter):
    episode, example, _ = await enter(site_server.url, cdp=True)
    async with await playwright.chromium.connect_over_cdp(episode.cdp_url) as browser:
        await solve(await browser.new_page(), example)
        assert (await episode.finish()).status == "passed"


async def test_an_outage_is_our_fault_even_if_the_server_comes_back(tmp_path, enter):
    with serving("--for-run", "--state", tmp_path) as first:
        episode, example, page = await enter(first.url)
    assert (await page.request.get(example.url)).status == 502
    with serving("--for-run", "--state", tmp_path, "--port", urlsplit(first.url).port):
        result = await episode.finish()
    assert result.status == "error" and "did not answer" in result.message


def check_server(url):
    with site_server_at(url) as origin:
        return origin


def test_a_wrong_server_is_bad_input(site_server):
    assert check_server(site_server.url.removeprefix("http://")) == site_server.url
    for wrong in ("https://127.0.0.1:1", "http://127.0.0.1:port", ""):
        with pytest.raises(InputError, match="not an address"):
            check_server(wrong)
    with serving("--for-run") as gone:
        pass
    with pytest.raises(InputError, match="Is `bananalyze serve` running there"):
        check_server(gone.url)


def test_the_private_server_does_not_outlive_a_killed_run():
    script = (
        "from bananalyze.environments.site_server import site_server\n"
        "with site_server(None) as url: print(url, flush=True); input()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as run:
        assert run.stdout.readline().startswith(b"http://127.0.0.1:")
        assert len(psutil.Process(run.pid).children()) == 1
        run.kill()
        # The server shares this pipe, which ends only when the server has.
        assert run.communicate(timeout=120)[1] == b""
