"""The dataset's API, and the pages for people."""

import json

import pytest
from playwright.async_api import expect

from tests.serving import code_of, serving

MARKUP = "<img src=x onerror=alert(1)>"
PAGE = "<!doctype html><h1>A shop</h1><script>localStorage.ran = 1</script>"
GREEN = "<main style='height: 900px; background: lime' {}></main>"
WALLS = {
    "shop-2": GREEN.format("") + "<div style='position: fixed; inset: 0; background: #000a'></div>"
    "<div style='position: fixed; inset: 20%; background: white'>We use cookies.</div>",
    "shop-4": GREEN.format("hidden") + "<dialog open>Cookies?"
    "<button onclick='document.querySelector(`main`).hidden = false'>Reject all</button></dialog>",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    examples = [
        {
            "id": f"shop-{number}",
            "url": f"https://{'odd' if number % 2 else 'even'}.shop.test/{number}",
            "type": "detail" if number < 10 else "listing",
            "source": "html",
            "category": MARKUP,
            "goal": f"Find {MARKUP} \ud800",
            "evals": [{"expected": {"name": MARKUP}}],
        }
        for number in range(14)
    ]
    (folder / "examples.json").write_text(json.dumps(examples))
    for name, text in {"shop-0": PAGE, **WALLS}.items():
        (folder / "snapshots" / name).mkdir(parents=True)
        (folder / "snapshots" / name / "index.html").write_text(text)
    with serving("--dataset", folder) as server:
        yield server


def ids(server, query):
    page = server.api.get(f"/api/v1/examples?{query}").json()
    return page["total"], [item["id"] for item in page["items"]]


def test_filters_and_paging(server):
    assert ids(server, "page_size=2&page=2") == (14, ["shop-2", "shop-3"])
    assert ids(server, "intent=listing&domain=odd.shop.test") == (2, ["shop-11", "shop-13"])
    assert ids(server, "id=shop-1,shop-2&id=shop-3&q=ODD") == (2, ["shop-1", "shop-3"])
    assert ids(server, "page=9") == (14, [])
    assert server.api.get("/api/v1/examples/shop-3").json()["evals"][0]["expected"] == {
        "name": MARKUP
    }


@pytest.mark.parametrize("query", ["page=0", "page_size=201", "colour=red", "intent=detial"])
def test_a_bad_query_is_refused(server, query):
    assert code_of(server.api.get(f"/api/v1/examples?{query}")) == (400, "BAD_REQUEST")


def test_the_dataset_is_read_only(server):
    assert code_of(server.api.delete("/api/v1/examples/shop-0")) == (405, "METHOD_NOT_ALLOWED")
    assert code_of(server.api.get("/api/v1/examples/nothing")) == (404, "NOT_FOUND")
    assert code_of(server.api.get("/api/v1/examples/shop-1/preview")) == (404, "NOT_FOUND")


async def test_browsing_shows_a_preview_and_runs_nothing_of_the_dataset(server, page):
    page.set_default_timeout(120_000)
    await page.goto(f"{server.url}/examples")
    await page.get_by_role("link", name="Next page").click()
    await expect(page.get_by_role("heading", level=2)).to_have_text(["shop-12", "shop-13"])
    await page.goto(f"{server.url}/examples/shop-0")
    await expect(page.get_by_text(f"Find {MARKUP}")).to_be_visible()
    assert await page.locator("img").evaluate("(img) => img.naturalWidth") == 1280
    assert await page.evaluate("localStorage.length") == 0


async def test_the_api_docs_work_offline(server, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    await page.goto(f"{server.url}/api/docs")
    paths = server.api.get("/api/openapi.json").json()["paths"]
    await expect(page.locator(".operation h2")).to_have_text(list(paths))
    start = page.get_by_role("form", name="Start session")
    await start.get_by_role("button").click()
    await expect(start.get_by_role("status")).to_contain_text("launch_url", timeout=30_000)
    assert all(url.startswith(server.url) for url in requested)


@pytest.mark.parametrize("name", ["shop-2", "shop-4"])
async def test_a_preview_shows_the_page_behind_a_cookie_wall(server, page, name):
    await page.goto(f"{server.url}/examples/{name}", timeout=120_000)
    red, green, blue, _ = await page.locator("img").evaluate("""(picture) => {
        const canvas = new OffscreenCanvas(1280, 700).getContext("2d");
        canvas.drawImage(picture, 0, 0);
        return [...canvas.getImageData(640, 360, 1, 1).data];
    }""")
    assert green > 240 and red < 20 and blue < 20
