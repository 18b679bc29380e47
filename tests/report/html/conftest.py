import pytest
from playwright.async_api import expect

from bananalyze.report.html.file import write_html

expect.set_options(timeout=30_000)


@pytest.fixture
async def show(page, tmp_path):
    """Opens a report far from its run folder, and holds it to asking for nothing else."""
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))

    async def open_report(run, **options):
        path = tmp_path / "elsewhere" / "report.html"
        write_html(run, path, **options)
        await page.goto(path.as_uri())
        return path

    yield open_report
    assert problems == []
