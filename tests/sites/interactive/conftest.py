import pytest
from playwright.async_api import expect

expect.set_options(timeout=30_000)


@pytest.fixture
async def begin(site_server, page):
    """Opens a task in `page`, and takes the steps."""
    from bananalyze.sites.interactive.steps import play

    faults = []
    page.on("pageerror", lambda error: faults.append(error))

    async def begin(name, *steps):
        session = site_server.start(name)
        await page.goto(session["launch_url"])
        await play(page, steps)
        return session

    yield begin
    assert faults == []
