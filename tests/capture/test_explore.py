from itertools import pairwise

import pytest

from bananalyze.archives.load import load_archive
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.browser.replay import Replay
from bananalyze.capture.links import may_act
from bananalyze.capture.record import record_visit
from bananalyze.capture.saved_login import load_storage
from bananalyze.capture.visit import Visit
from bananalyze.errors import InputError
from tests.capture.library import TOKEN


async def recorded(browser, url, **steps):
    return await record_visit(browser, Visit(url, quiet=0.1, **steps), "har")


def paths(recording):
    urls = [exchange.url.split("/", 3)[3] for exchange in recording.content.exchanges]
    return [url for url in urls if url != "favicon.ico"]


async def test_the_nearest_links_come_first_and_traps_are_left(guarded, site, partner):
    recording = await recorded(guarded, f"{site.url}/books", explore=9)
    assert paths(recording) == [
        "books",
        "books?page=2",
        "books?sort=title&page=1",
        "books?size=10",
        "books?size=50",
        "books?genre=verse",
        "book/1",
        "about",
        "leave",
        "books?page=3",
    ]
    assert sorted(site.asked()) == sorted(f"GET /{p}" for p in [*paths(recording), "robots.txt"])
    assert partner.asked() == []
    times = [time for line, time in site.log if line.startswith("GET /books?")]
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.1
    assert recording.outlook.startswith("6 links to this site will still miss")
    assert recording.outlook.endswith("(and 1 to other sites).")


async def test_nothing_is_explored_while_robots_txt_is_out_of_reach(guarded, site):
    site.robots = 500, ""
    recording = await recorded(guarded, f"{site.url}/books", explore=9)
    assert site.asked() == ["GET /books", "GET /robots.txt"]
    assert "robots.txt could not be read" in recording.notes[0]


async def test_lazy_images_and_rows_are_recorded(guarded, site):
    recording = await recorded(guarded, f"{site.url}/lazy")
    assert set(paths(recording)) == {"lazy", "low.png", "rows?n=1", "rows?n=2", "rows?box"}
    assert "Row n=2" in recording.text


async def test_an_address_that_a_script_showed_is_recorded_as_a_page(guarded, site):
    async def script(page):
        await page.click("button")

    recording = await recorded(guarded, f"{site.url}/app", script=script)
    assert paths(recording) == ["app", "books?page=2"]


async def test_a_replay_starts_from_the_scrubbed_storage(guarded, site, tmp_path):
    entries = [{"name": "access_token", "value": TOKEN}, {"name": "branch", "value": "Leith"}]
    cookie = {"name": "sid", "value": "hush-hush-77", "domain": "127.0.0.1", "path": "/"}
    storage = {"cookies": [cookie], "origins": [{"origin": site.url, "localStorage": entries}]}
    recording = await recorded(guarded, f"{site.url}/stored", storage=storage)
    recording.save(path := tmp_path / "a.har", Scrubber())
    assert TOKEN not in path.read_text() and "hush" not in path.read_text()
    async with Replay(load_archive(path)) as replay, await replay.new_context(guarded) as context:
        await (page := await context.new_page()).goto(recording.url)
        assert await page.inner_text("#out:not(:empty)") == "Leith: 1.75"


async def test_storage_that_the_browser_refuses_is_bad_input(guarded, site):
    cookie = {"name": "a", "value": "b", "domain": "a.test", "path": "/", "sameSite": "Often"}
    with pytest.raises(InputError, match="storage cannot be used"):
        await recorded(guarded, site.url, storage={"cookies": [cookie]})


@pytest.mark.parametrize("text", ["[]", '{"cookies": [{"name": "a"}]}', '{"token": "x"}'])
def test_a_file_that_is_no_storage_is_named(tmp_path, text):
    (path := tmp_path / "state.json").write_text(text)
    with pytest.raises(InputError, match=r"state\.json: not a storage state"):
        load_storage(path)


@pytest.mark.parametrize(
    "path",
    [
        *("logout", "user/sign_out", "account/LogOff", "admin/book/3/delete/", "?action=remove"),
        *("wp-login.php?action=logout", "x?_wpnonce=1a", "deleteItem.php?id=3", "konto/abmelden"),
        *("l%6Fgout", "#/logout", "?delete=4", "cart?add-to-cart=7"),
    ],
)
def test_an_action_is_recognised(path):
    assert may_act(f"https://shop.test/{path}")


@pytest.mark.parametrize(
    "path",
    ["", "search?q=delete", "p/stain-remover", "login?next=/logout", "model/3", "?status=deleted"],
)
def test_a_page_is_no_action(path):
    assert not may_act(f"https://shop.test/{path}")
