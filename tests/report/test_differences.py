"""Every form of report leads with the cause of a failure."""

import csv
import json
from xml.etree import ElementTree

import pytest

from bananalyze.report.explained import explained_results
from bananalyze.report.html.answers import answers_of
from bananalyze.report.junit import write_junit
from bananalyze.report.summary import write_summary
from bananalyze.report.terminal import print_summary
from bananalyze.report.text.differences import in_brief
from bananalyze.report.text.failures import short_reason
from bananalyze.report.text.markdown import text, write_markdown
from bananalyze.report.text.spreadsheet import write_csv
from bananalyze.types.example import UNREVIEWED
from bananalyze.types.result import Difference, GraderResult
from tests.report.runs import answered, example, make_run, result
from tests.support import bananalyze

ROWS = [{"url": f"https://shop.test/item?id={n}"} for n in range(22)]
STRAY = [{"url": row["url"] + "&ref=1"} for row in reversed(ROWS)]
CAUSE = '22 × different URL at $[*].url ("&ref=1" added in each)'


def as_released(failure):
    """The result as it was saved before rows were named and paired."""
    grader = failure.graders["json_match"]
    del grader.details["difference_kinds"]
    grader.details["difference_count"] = 44
    grader.differences = [
        Difference(path=f"$[{n}]", reason=reason, **{side: row})
        for reason, side, rows in (
            ("missing row", "expected", ROWS),
            ("extra row", "actual", STRAY),
        )
        for n, row in enumerate(rows)
    ]
    return failure


def markdown_of(run):
    write_markdown(run, run.path / "summary.md")
    return (run.path / "summary.md").read_text(encoding="utf-8")


def marks(pieces):
    return [piece[1].different for piece in pieces if not isinstance(piece, str)]


@pytest.mark.parametrize("saved", [lambda failure: failure, as_released])
def test_a_stray_parameter_is_seen_at_once(tmp_path, capsys, saved):
    item = example("a", ROWS)
    run = make_run(tmp_path, [saved(answered(item, STRAY))], [item])
    print_summary(run, write_summary(run))
    assert capsys.readouterr().out.splitlines()[2] == f"  22 differences: {CAUSE}"
    assert text(CAUSE) in markdown_of(run)
    assert text('item?id=0&ref=1" |').replace("\\|", "|") in markdown_of(run)
    write_junit(run, tmp_path / "junit.xml")
    failure = ElementTree.parse(tmp_path / "junit.xml").find(".//failure")
    assert failure.get("message").startswith(CAUSE) and CAUSE in failure.text
    write_csv(run, tmp_path / "results.csv")
    (row,) = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert row["reason"].startswith(CAUSE)


def test_a_finding_does_not_give_its_values_twice():
    reason = "It should have the day Monday 21, but has Monday 28."
    finding = Difference(path="Event", reason=reason, expected="Monday 21", actual="Monday 28")
    grader = GraderResult(score=0, passed=False, reasoning="", differences=[finding])
    assert in_brief(grader) == f"Event: {reason}"


@pytest.mark.parametrize(("expected", "recall"), [(ROWS, "0.000"), ({"matches": ROWS}, None)])
def test_only_a_list_has_figures_for_its_rows(expected, recall):
    item = example("a", expected)
    (grader,) = answers_of(answered(item, STRAY), item, 10_000)["graders"]
    assert grader["figures"].get("row recall") == recall


def test_score_counts_by_kind(tmp_path):
    for name, rows in (("e", ROWS), ("a", STRAY)):
        (tmp_path / name).write_text(json.dumps(rows))
    done = bananalyze("score", "--expected", tmp_path / "e", "--actual", tmp_path / "a")
    assert done.stdout.startswith(f"22 differences: {CAUSE}\n$[0].url: different URL\n")


def test_saved_differences_stay_where_the_saved_answer_scores_otherwise(tmp_path):
    item = example("a", ROWS)
    saved = as_released(answered(item, STRAY)).model_copy(update={"answer": ROWS[:5]})
    (shown,) = explained_results(make_run(tmp_path, [saved], [item]))
    assert short_reason(shown).startswith("22 × missing row; 22 × extra row")


def test_a_rare_kind_is_stored_and_counted_behind_hundreds_of_another():
    rows = [{"name": f"Pot {n}", "price": n + 1} for n in range(300)]
    answer = [*({"name": row["name"]} for row in rows), {"name": "Advert"}]
    failure = answered(example("a", rows), answer)
    stored = failure.graders["json_match"].differences
    assert (len(stored), stored[-1].row) == (200, "Advert")
    assert short_reason(failure) == (
        '300 × missing value at $[*].price; 1 × extra row. The first is in the row "Pot 0".'
    )


def test_markdown_shows_what_was_given_in_place_of_missing_rows(tmp_path):
    others = [{"url": f"https://shop.test/{page}"} for page in ("help", "about")]
    row = markdown_of(make_run(tmp_path, [answered(example("a", ROWS), others)])).split("\n| a |")[
        1
    ]
    assert "null" not in row and "id=0" in row and row.split(" | ")[-1].count("/help") == 1


@pytest.mark.parametrize(
    "packaged",
    [
        STRAY,
        {"results": STRAY},
        f"```json\n{json.dumps(STRAY)}\n```",
        [row["url"] for row in STRAY],
    ],
)
def test_differences_are_marked_however_the_answer_is_packaged(packaged):
    item = example("a", ROWS)
    answers = answers_of(answered(item, packaged), item, 100_000)
    assert marks(answers["actual"]) == ["&ref=1"] * 22
    assert len(marks(answers["expected"])) == 22


def test_the_accepted_answer_that_came_nearest_is_the_one_marked():
    item = example("a", None)
    item.evals[0].options = [{"name": "Pot", "n": 1}, {"name": "Pan", "n": 2}]
    answers = answers_of(answered(item, {"name": "Pan", "n": 3}), item, 1000)
    assert marks(answers["expected"]) == ["2"] and "Pot" in answers["alsoAccepted"]


def test_a_long_answer_gives_its_room_to_the_rows_that_differ():
    rows = [{"name": f"Pot {n}", "price": 5} for n in range(500)]
    item = example("a", rows)
    actual = answers_of(answered(item, [*rows[:-1], rows[-1] | {"price": 6}]), item, 600)["actual"]
    assert marks(actual) == ["6"] and "499 rows not shown" in actual[0]


def test_summaries_give_the_datasets_version_and_count_unreviewed_examples(tmp_path, capsys):
    results = [result("a", tags=[UNREVIEWED], attempt=n) for n in (1, 2)] + [result("b")]
    run = make_run(tmp_path, results, dataset={"name": "shops", "dataset_version": "3f9a1c07be52"})
    print_summary(run, write_summary(run))
    for report in (capsys.readouterr().out, markdown_of(run)):
        assert "shops, version 3f9a1c07be52" in report
        assert "the expected answers of 1 of 2 examples are drafts" in report
    assert json.loads((tmp_path / "summary.json").read_text())["unreviewed"] == 1
