import json

import pytest

from bananalyze.report.comparison.names import names_of
from tests.report.runs import MARKUP, make_run, result
from tests.support import bananalyze


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ({"label": "main"}, {"label": "retry", "model": "small"}, ("main", "retry")),
        ({"label": "main"}, {}, ("main", "agent.py")),
        ({"model": "small"}, {"model": "big"}, ("agent.py (small)", "agent.py (big)")),
        ({}, {"label": " \n"}, ("agent.py (base)", "agent.py (head)")),
        ({"label": "main"}, {"label": "main\n"}, ("main (base)", "main (head)")),
    ],
)
def test_a_run_goes_by_its_label_or_else_its_agent(tmp_path, first, second, names):
    runs = make_run(tmp_path / "base", [], **first), make_run(tmp_path / "head", [], **second)
    assert names_of(*runs) == names


@pytest.mark.parametrize(
    ("folders", "places"),
    [
        (("old/runs/out", "new/runs/out"), ("old/runs/out", "new/runs/out")),
        (("first/scores/1", "first"), ("first/scores/1", "first")),
        (("same", "same"), ("A", "B")),
    ],
)
def test_the_end_of_the_path_tells_twins_apart(tmp_path, folders, places):
    runs = [make_run(tmp_path / folder, []) for folder in folders]
    assert names_of(*runs) == tuple(f"agent.py ({place})" for place in places)


def test_long_names_are_cut_and_stay_distinct(tmp_path):
    runs = [make_run(tmp_path / f"{'x' * 50}{n}{'x' * 50}", [], label="y" * 999) for n in (1, 2)]
    first, second = names_of(*runs)
    assert first != second and len(first) < 130


def test_every_output_uses_the_labels_as_plain_text(tmp_path):
    make_run(tmp_path / "a", [result("x", "failed"), result("y")], label="main")
    make_run(tmp_path / "b", [result("x")], label="**fix**|@all {0}\n# x")
    done = bananalyze("compare", "a", "b", "--markdown", "pr.md", "--fail-if-worse", cwd=tmp_path)
    assert "The pass rate of **fix**|@all {0} # x is higher" in done.stdout
    assert "# x did not grade all that main graded" in done.stderr
    text = (tmp_path / "pr.md").read_text(encoding="utf-8")
    assert text.startswith(r"## bananalyze: main → \*\*fix\*\*\|")
    assert "| Example | main | " in text and "| main | 0/1 |" in text
    assert "| Earlier failure |" in text and "| Failure |" not in text
    assert not any(word in text for word in ("agent.py", "**fix", "@all", "\n# x"))

    make_run(tmp_path / "c", [result("x")], label=MARKUP.replace("\ud800", ""))
    stored = json.loads(bananalyze("compare", "c", "a", "--json", cwd=tmp_path).stdout)
    assert stored["b"]["name"] == "main" and "The pass rate of main is lower" in stored["sentence"]
    assert "\x1b" not in bananalyze("compare", "c", "a", cwd=tmp_path).stdout
