"""`capture --manifest`, as a contributor runs it."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from bananalyze.archives.load import load_archive
from bananalyze.catalog.load import load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.write import NewExample, add_examples
from bananalyze.files import read_json
from tests.capture.members import PASSWORD, SIGN_IN, members
from tests.catalog.small_dataset import record
from tests.support import COMMAND, bananalyze

CAPTURE = ("capture", "--manifest", "plan/shop.json", "--dataset", "set")
AGENT = """
async def run(page, example):
    await page.goto(example.url)
    return {"name": await page.inner_text("h1")}
"""


@pytest.fixture
def site():
    with members() as server:
        yield server


@pytest.fixture
def write(site, tmp_path):
    def write(pages, script=SIGN_IN, **top):
        examples = [{"id": name, "url": site.url + path, **own} for name, path, own in pages]
        top |= {"script": "in.py", "intent": "detail", "goal": "Name it.", "examples": examples}
        (tmp_path / "plan").mkdir(exist_ok=True)
        (tmp_path / "plan/in.py").write_text(script)
        (tmp_path / "plan/shop.json").write_text(json.dumps(top))

    return write


def stored(folder):
    return {example.id: example for example in load_examples(folder / "set")}


def test_one_login_serves_all_and_is_in_none(site, write, tmp_path):
    pages = [
        ("gone", "/missing", {}),
        ("given", "/item/1", {"expected": {"name": "Lamp 1"}}),
        ("still", "/item/2", {"format": "mhtml"}),
        ("guest", "/public", {"login": False, "format": "mhtml"}),
    ]
    write(pages, selectors={"name": "h1", "colour": ".colour"})
    done = bananalyze(*CAPTURE, cwd=tmp_path)
    assert done.returncode == 1
    assert "FAILED gone\n" in done.stdout and "answered with status 404" in done.stdout
    assert "3 stored, 0 already there, 1 failed" in done.stdout
    assert '".colour" (colour) found nothing on any page' in done.stdout
    examples = stored(tmp_path)
    assert {name: (item.evals[0].expected, item.tags) for name, item in examples.items()} == {
        "given": ({"name": "Lamp 1"}, []),
        "still": ({"name": "Lamp 2", "colour": None}, ["unreviewed"]),
        "guest": ({"name": "Guest", "colour": None}, ["unreviewed"]),
    }
    kept = repr([load_archive(archive_path(item), item.url) for item in examples.values()])
    [session] = site.sessions
    assert not [word for word in (PASSWORD, session, site.ticket) if word in kept + done.stdout]

    site.served.clear()
    (tmp_path / "agent.py").write_text(AGENT)
    run = bananalyze("agent.py", "--dataset", "set", "-n", "1", "--out", "run", cwd=tmp_path)
    lines = (tmp_path / "run/results.jsonl").read_text().splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["passed"] * 3, run.stdout

    write([pages[1]], selectors={"name": "h1", "colour": ".colour"}, category="lamps")
    again = bananalyze(*CAPTURE, cwd=tmp_path)
    assert again.returncode == 0
    assert "now says otherwise: given. --update" in again.stdout
    assert (site.sessions, site.served) == ([session], [])


def test_an_agent_may_sign_in_by_itself(site, write, tmp_path):
    pages = [("a", "/item/1", {}), ("raw", "/item/2", {"no_scrub": True})]
    write(pages, selectors={"name": "h1"})
    bananalyze(*CAPTURE, cwd=tmp_path)
    archives = {name: load_archive(archive_path(item)) for name, item in stored(tmp_path).items()}
    paths = {
        name: [item.url.removeprefix(site.url) for item in archive.exchanges]
        for name, archive in archives.items()
    }
    assert "/home" not in paths["a"] and "/login" not in paths["raw"]
    steps = SIGN_IN.replace(
        "record(page):", f"enter(page):\n    await page.goto('{site.url}/login')"
    )
    agent = steps + AGENT.replace("example):", "example):\n    await enter(page)")
    (tmp_path / "agent.py").write_text(agent)
    run = bananalyze("agent.py", "--dataset", "set", "--id", "a", "--out", "run", cwd=tmp_path)
    assert "1 passed, 0 failed" in run.stdout


def test_a_confirmed_answer_that_is_replaced_is_kept(write, tmp_path):
    write([("a", "/item/1", {})], selectors={"name": "h1"}, format="mhtml")
    corrected = record("a", evals=[{"type": "json_match", "expected": {"name": "Lamp"}}])
    add_examples(tmp_path / "set", [NewExample(corrected, b"<h1>Lamp</h1>")])
    done = bananalyze(*CAPTURE, "--update", cwd=tmp_path)
    kept = done.stdout.partition("confirmed answer, which is kept at ")[2].partition(".\n")[0]
    assert read_json(Path(kept))["evals"] == corrected["evals"]
    assert stored(tmp_path)["a"].evals[0].expected == {"name": "Lamp 1"}


def test_no_page_is_stored_once_the_login_has_ended(write, tmp_path):
    write([(f"lamp-{n}", f"/item/{n}", {}) for n in (0, 1)], format="mhtml")
    done = bananalyze(*CAPTURE, "-n", "1", cwd=tmp_path)
    assert done.returncode == 1
    assert "led to its login page" in done.stdout and "signs in anew" in done.stdout
    assert list(stored(tmp_path)) == ["lamp-0"]


@pytest.mark.parametrize(
    "stop", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.long)]
)
def test_a_stopped_capture_goes_on(site, write, tmp_path, stop):
    write([("slow", "/held", {}), ("first", "/item/1", {})], format="mhtml", timeout=120)
    with start(tmp_path) as process:
        assert any("stored first" in line for line in process.stdout)
        os.killpg(process.pid, stop)
        output = process.communicate(timeout=60)[0]
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert output.strip() == "Stopped after storing 1. The same command goes on."
    site.held.set()
    done = bananalyze(*CAPTURE, cwd=tmp_path)
    assert done.returncode == 0 and "1 stored, 1 already there, 0 failed" in done.stdout
    assert list(stored(tmp_path)) == ["slow", "first"]
    assert site.served.count("/item/1") == 1


@pytest.mark.long
def test_update_records_what_changed_and_replace_everything(site, write, tmp_path):
    write([("a", "/item/1", {}), ("b", "/item/2", {})], selectors={"name": "h1"})
    assert bananalyze(*CAPTURE, cwd=tmp_path).returncode == 0
    write([("a", "/item/1", {}), ("b", "/item/3", {})], selectors={"name": "h1"})
    assert "1 stored, 1 already there" in bananalyze(*CAPTURE, "--update", cwd=tmp_path).stdout
    assert stored(tmp_path)["b"].evals[0].expected == {"name": "Lamp 3"}
    assert "2 stored, 0 already there" in bananalyze(*CAPTURE, "--replace", cwd=tmp_path).stdout
    assert sorted(site.served) == ["/item/1", "/item/1", "/item/2", "/item/3", "/item/3"]
    assert bananalyze("check", "--dataset", "set", cwd=tmp_path).returncode == 0


@pytest.mark.long
def test_a_wrong_password_stores_nothing(write, tmp_path):
    write([("a", "/item/1", {})], script=SIGN_IN.replace(PASSWORD, "wrong-Password-9"))
    done = bananalyze(*CAPTURE, cwd=tmp_path)
    assert done.returncode == 1 and "The login did not work" in done.stdout
    assert not (tmp_path / "set").exists()


def test_a_wrong_selector_is_refused_before_the_login(site, write, tmp_path):
    write([("a", "/item/1", {})], selectors={"name": "h1["})
    done = bananalyze(*CAPTURE, cwd=tmp_path)
    assert done.returncode == 2 and '"h1[" is not a valid CSS selector' in done.stderr
    assert not site.sessions


def start(folder):
    """In a process group of its own, to which a terminal would send Ctrl-C."""
    return subprocess.Popen(
        [*COMMAND, *CAPTURE],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
