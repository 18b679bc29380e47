import json

import pytest
from playwright.async_api import expect

from bananalyze.errors import InputError
from bananalyze.files import write_json
from bananalyze.report.trend.charts import write_trend_html
from bananalyze.report.trend.read import read_trend
from bananalyze.types.audit import AUDIT_FILE, AuditRecord
from bananalyze.types.result import Usage
from tests.report.runs import MARKUP, make_run, result
from tests.support import bananalyze


def add_run(folder, day, passed, model="small", **values):
    spent = {"duration_ms": 2000, "usage": Usage(cost=0.01), "site": "one.test"}
    results = [result(f"e{n}", "passed" if n < passed else "failed", **spent) for n in range(4)]
    make_run(folder, results, started_at=f"2026-03-{day:02}T10:00:00Z", model=model, **values)


def add_audit(folder, day, *transcripts):
    record = AuditRecord(created_at=f"2026-03-{day:02}T23:00:00Z", transcripts=transcripts)
    write_json(folder / AUDIT_FILE, record.to_json())


def transcript(id, day, *rules, model="small"):
    return {
        "id": id,
        "passed": not rules,
        "score": 60 if rules else 100,
        "violations": [{"rule": rule, "severity": "error"} for rule in rules],
        "model": model,
        "started_at": day and f"2026-03-{day:02}T09:00:00+01:00",
    }


@pytest.fixture
def history(tmp_path):
    add_run(tmp_path / "z", 1, passed=1)
    add_run(tmp_path / "nightly" / "a", 2, passed=3)
    add_run(tmp_path / "m", 3, passed=4, model=MARKUP)
    first = transcript("s1", 1, "approval-gate", "approval-gate", "tool-usage")
    add_audit(tmp_path / "audits" / "1", 1, first, transcript("s2", 1))
    add_audit(tmp_path / "audits" / "2", 5, first, transcript("s3", None))
    return tmp_path


def test_runs_by_date_and_by_model(history):
    runs, _ = read_trend(history).sections
    assert [(f.name, f.group.pass_rate.value) for f in runs.by_date] == [
        ("z", 0.25),
        ("nightly/a", 0.75),
        ("m", 1),
    ]
    small = runs.by_model[1]
    assert (small.model, small.group.passed, small.group.graded) == ("agent.py (small)", 4, 8)
    assert (small.group.examples, small.cost, small.duration_ms) == (4, pytest.approx(0.01), 2000)


def test_a_transcript_counts_once_on_its_own_day(history):
    _, audits = read_trend(history).sections
    assert [(f.date.day, f.group.passed, f.group.graded) for f in audits.by_date] == [
        (1, 1, 2),
        (5, 1, 1),
    ]
    assert audits.by_model[0].violations == {"approval-gate": 2, "tool-usage": 1}
    assert audits.by_model[0].cost is None


def test_datasets_and_judged_scores_are_never_pooled(tmp_path):
    add_run(tmp_path / "a", 1, passed=1)
    add_run(tmp_path / "b", 2, passed=1, dataset={"name": "shops", "sha256": "fewer"})
    make_run(tmp_path / "c", [result("a"), result("b", judged=True)], dataset={"name": "jobs"})
    trend = read_trend(tmp_path)
    titles = [section.title for section in trend.sections]
    assert titles == ["Runs on jobs", "Runs on jobs, judged by a model", "Runs on shops"]
    assert "shops did not all use the same examples" in trend.warnings[0]


def test_what_cannot_be_read_is_named(tmp_path):
    with pytest.raises(InputError, match="no run or audit"):
        read_trend(tmp_path)
    write_json(tmp_path / "later" / AUDIT_FILE, {"format_version": 99})
    with pytest.raises(InputError, match="format version 99 is newer"):
        read_trend(tmp_path)
    add_run(tmp_path / "a", 1, passed=1)
    assert "format version 99 is newer" in read_trend(tmp_path).warnings[0]


async def test_the_command_prints_tables_and_draws_charts(history, page):
    done = bananalyze("trend", history, "--html", history / "trend.html")
    assert done.returncode == 0
    assert "25.0% → 75.0%" in done.stdout and "approval-gate ×2" in done.stdout
    assert "\x1b" not in done.stdout
    assert len(json.loads(bananalyze("trend", history, "--json").stdout)["sections"]) == 2
    await page.goto((history / "trend.html").as_uri())
    titles = ["Pass rate", "Mean score", "Cost of an episode", "Time of an episode"]
    await expect(page.locator("h3")).to_have_text([*titles, *titles[:2], "Violations by type"])
    points = page.locator(".plots svg").first.locator(".c1 circle")
    earlier, later = [await point.bounding_box() for point in await points.all()]
    assert earlier["x"] < later["x"] and earlier["y"] > later["y"]
    await expect(page.locator(".block")).to_have_count(2)
    assert await page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("times", "ticks"),
    [
        (["2026-03-01T10:00:05", "2026-03-01T10:00:40"], ["10:00:05", "10:00:40"]),
        (["2026-03-01T10:00:05"] * 3, ["10:00:05"] * 3),
        (["2025-03-01T10:00:00", "2026-03-01T10:00:00"], ["2025-03-01", "2026-03-01"]),
        (
            ["2024-01-01T09:00:00", *(f"2026-03-01T10:00:{n // 2:02}" for n in range(22))],
            ["10:00:00", "10:00:02", "10:00:05", "10:00:07", "10:00:09"],
        ),
    ],
    ids=["one minute", "one instant", "a year apart", "a burst after a gap"],
)
async def test_each_run_has_a_place_of_its_own_and_readable_dates(tmp_path, page, times, ticks):
    for number, time in enumerate(times):
        make_run(tmp_path / f"r{number}", [result("a", duration_ms=number)], started_at=time)
    write_trend_html(read_trend(tmp_path), "runs", tmp_path / "trend.html")
    await page.goto((tmp_path / "trend.html").as_uri())
    chart = page.locator(".plots svg").first
    await expect(chart.locator(".date tspan:last-child")).to_have_text(ticks)
    edges = "nodes => nodes.map(node => node.getBBox()).flatMap(box => [box.x, box.x + box.width])"
    for selector, number in (("circle", len(times)), (".date", len(ticks))):
        found = await chart.locator(selector).evaluate_all(edges)
        assert len(found) == 2 * number and [0, *found, 560] == sorted({0, *found, 560})
