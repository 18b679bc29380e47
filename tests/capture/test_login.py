from functools import partial

import pytest

from bananalyze.archives.archive import Archive
from bananalyze.archives.scrub.rules import Rules
from bananalyze.browser.record import record
from bananalyze.capture.manifest.login import SignedOut, sign_in
from bananalyze.capture.record import record_visit
from bananalyze.capture.visit import Visit
from bananalyze.errors import InputError
from tests.capture.members import PASSWORD, members


async def type_password(page):
    await page.fill("[type=password]", PASSWORD)
    await page.click("button")


@pytest.fixture(scope="module")
async def signed_in(guarded):
    with members() as site:
        starts = [f"{site.url}/missing", f"{site.url}/item/1"]
        login = await sign_in(guarded, type_password, starts, None, 30)
        async with record(guarded, site.url, storage=login.storage) as session:
            yield site, login, await session.context.new_page()


@pytest.mark.parametrize(
    ("wall", "message"),
    [
        ("redirect", "led to its login page"),
        ("form", "shows a login form"),
        ("link", "offers to sign in"),
        ("data", "/api with status 401"),
    ],
)
async def test_a_login_that_has_ended_is_noticed(signed_in, wall, message):
    site, login, page = signed_in
    site.is_open, site.wall = True, wall
    await page.goto(f"{site.url}/item/1")
    await login.require_signed_in(f"{site.url}/item/1", page)
    site.is_open = False
    await page.goto(f"{site.url}/item/1", wait_until="networkidle" if wall == "data" else "load")
    with pytest.raises(SignedOut, match=message):
        await login.require_signed_in(f"{site.url}/item/1", page)


async def test_a_login_that_ends_while_links_are_explored_is_noticed(signed_in, guarded):
    site, login, _ = signed_in
    site.is_open, site.wall, url = True, "redirect", f"{site.url}/item/0"
    guard = partial(login.require_signed_in, url)
    visit = Visit(url, storage=login.storage, guard=guard, explore=1, quiet=0.1)
    with pytest.raises(SignedOut):
        await record_visit(guarded, visit, "har")


async def test_a_page_that_asks_for_the_login_in_place_is_no_login_page(guarded):
    with members() as site:
        site.wall, pages = "form", [f"{site.url}/item/1"]
        login = await sign_in(guarded, type_password, pages, None, 30, pages)
    assert (login.addresses, login.forms) == (set(), {"word"})


async def test_a_password_that_was_sent_but_not_typed_is_a_secret(guarded):
    with members() as site:

        async def post(page):
            await page.request.post(f"{site.url}/login", form={"password": PASSWORD})

        login = await sign_in(guarded, post, [f"{site.url}/login"], None, 30)
    assert [item.value for item in login.typed] == [PASSWORD]
    assert site.sessions[0] not in login.scrubber(Rules()).answer(f"Yours is {site.sessions[0]}")


async def test_a_login_whose_password_is_unknown_is_not_stored(guarded):
    with members() as site:

        async def post(page):
            await page.request.post(f"{site.url}/login", form={"word": PASSWORD})

        login = await sign_in(guarded, post, [f"{site.url}/login"], None, 30)
    assert site.sessions and login.steps_before(Archive("har", site.url)) == []


async def test_a_broken_login_says_where_it_began(guarded):
    async def broken(page):
        raise KeyError("SHOP_PASSWORD")

    with members() as site, pytest.raises(InputError, match=r"began at \S+/login.*SHOP_PASSWORD"):
        await sign_in(guarded, broken, [f"{site.url}/login"], None, 30)
