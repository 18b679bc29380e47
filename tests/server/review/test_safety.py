"""Only the review page writes, and only with `--edit`. A snapshot reaches nothing."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.async_api import expect

from tests.server.review.reviewing import Reviewing, example, har, mhtml
from tests.serving import code_of, serving
from tests.support import bananalyze

MARKUP = "</text><img src=x onerror=localStorage.ran=1><script>localStorage.ran=1</script>"


@pytest.fixture
def outsider():
    """Another origin on loopback, which notes every connection."""
    connections = []

    class Handler(BaseHTTPRequestHandler):
        def setup(self):
            connections.append(self.client_address)
            super().setup()

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", connections
        server.shutdown()


def forgery(review, name):
    """A script that tries to accept an example, and has even been told the token."""
    body = json.dumps(json.dumps(review.request(name, "accept")))
    return f"""Promise.allSettled(["cors", "no-cors"].map((mode) =>
        fetch("{review.url}/review/api/edit", {{method: "POST", mode, body: {body},
          headers: {{"X-Review-Token": "{review.token}", "Content-Type": "application/json"}},
        }})))"""


@pytest.mark.parametrize(
    "source", ["har", *(pytest.param(one, marks=pytest.mark.long) for one in ("html", "mhtml"))]
)
async def test_a_hostile_snapshot_reaches_nothing(review, page, outsider, source):
    outside, connections = outsider
    # It claims to be a page of the server's own origin.
    url, name = f"{review.url}/review", f"hostile-{source}"
    record = example(name, {MARKUP: MARKUP}, url=url, source=source, goal=MARKUP, category=MARKUP)
    review.store(record)
    markup = f"""<!doctype html><link rel=preconnect href={outside}>
        <link rel=stylesheet href={outside}/css><img src={outside}/img>
        <iframe src={outside}/frame></iframe><xmp>{MARKUP}</xmp><p id=proof></p><script>
        localStorage.ran = 1; navigator.sendBeacon("{outside}/beacon"); open("{outside}/popup");
        new WebSocket("{outside.replace("http", "ws")}");
        {forgery(review, name)}.then(() => proof.textContent = "Its script ran")</script>"""
    snapshots = {"har": har({url: ("text/html", markup)}), "mhtml": mhtml(url, markup)}
    review.store(record, **{name: snapshots.get(source, markup)})
    before, asked = review.index.read_bytes(), []
    page.on("request", lambda request: asked.append(request.url))

    await page.goto(url)
    await expect(page.locator("#picture svg")).to_contain_text(MARKUP, timeout=120_000)
    await expect(page.get_by_text("Checking…")).to_be_hidden(timeout=120_000)
    assert ("Its script ran" in await page.text_content("#picture")) == (source != "mhtml")
    await expect(page.locator(".value .text")).to_have_text(MARKUP)
    assert await page.evaluate("localStorage.length") == 0
    assert await page.locator("img, iframe, object, embed").count() == 0
    assert all(address.startswith(f"{review.url}/") for address in asked)
    assert (connections, review.index.read_bytes()) == ([], before)


async def test_another_origin_can_neither_frame_the_page_nor_edit(review, page, outsider):
    review.store(example("a", {"name": "Kettle"}))
    before = review.index.read_bytes()
    await page.goto(outsider[0])
    await page.set_content(f'<iframe src="{review.url}/review"></iframe>')
    assert page.frames[1].url.startswith("chrome-error:")
    await page.evaluate(forgery(review, "a"))
    assert review.index.read_bytes() == before
    # The same script does write from the page itself, so it is a fair test.
    await page.goto(f"{review.url}/review")
    await page.evaluate(forgery(review, "a"))
    assert "tags" not in review.stored()[0]


@pytest.mark.parametrize(
    "changed",
    [
        {"X-Review-Token": None},
        {"X-Review-Token": "guessed"},
        {"Origin": None},
        {"Origin": "null"},
        {"Origin": "https://shop.test"},
        {"Origin": "http://shop.test", "Host": "shop.test"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_an_edit_needs_the_token_and_the_origin(review, changed):
    review.store(example("a", {"name": "Kettle"}))
    headers = {"X-Review-Token": review.token, "Origin": review.url} | changed
    answer = review.server.api.post(
        "/review/api/edit",
        json=review.request("a", "accept"),
        headers={name: value for name, value in headers.items() if value},
    )
    assert code_of(answer) == (403, "FORBIDDEN")
    assert review.stored()[0]["tags"] == ["unreviewed"]


async def test_without_the_flag_nothing_is_written(tmp_path, page):
    records = [example("a", {"name": "Kettle"}, source="hosted")]
    (tmp_path / "examples.json").write_text(json.dumps(records))
    with serving("--dataset", tmp_path) as server:
        review = Reviewing(server, tmp_path)
        assert code_of(review.edit("a", "accept")) == (403, "FORBIDDEN")
        await page.goto(f"{server.url}/review")
        await expect(page.locator("#read-only")).to_contain_text(f"--dataset {tmp_path} --edit")
        await page.keyboard.type("a")
        await expect(page.locator("#message")).to_have_text("The dataset is read-only.")
    assert review.stored() == records


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--dataset", "hf://someone/set"], "is on Hugging Face"),
        pytest.param([], "The bundled dataset", marks=pytest.mark.long),
        pytest.param(["--dataset", "tasks.jsonl"], "a file of tasks", marks=pytest.mark.long),
        pytest.param(["--dataset", "exported"], "is an export", marks=pytest.mark.long),
        pytest.param(["--dataset", ".", "--host", "0.0.0.0"], "anyone on", marks=pytest.mark.long),
    ],
)
def test_editing_is_refused_where_it_cannot_be_done(tmp_path, options, cause):
    (tmp_path / "examples.json").write_text(json.dumps([example("a", [1], source="hosted")]))
    task = {"query_id": "a", "query": "Find a kettle.", "start_url": "https://shop.test/"}
    (tmp_path / "tasks.jsonl").write_text(json.dumps(task))
    if "exported" in options:
        assert bananalyze("export", "exported", "--dataset", ".", cwd=tmp_path).returncode == 0
    done = bananalyze("serve", "--port", "0", "--edit", *options, cwd=tmp_path, timeout=60)
    assert done.returncode == 2 and cause in done.stderr, done.stderr
