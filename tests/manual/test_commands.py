"""Every command in the manual that can run offline. `make test` runs the newcomer's pages."""

import json

import pytest

from tests.manual.blocks import NEEDS, blocks_of, run_page
from tests.manual.stand_ins import StandIns, stand_ins
from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FIRST_PAGES = ("README.md", "evaluate-your-agent.md", "your-own-benchmark.md", "real-pages.md")


@pytest.mark.timeout(3600)
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=() if page.name in FIRST_PAGES else pytest.mark.long)
        for page in PAGES
    ],
)
def test_the_commands_of_a_page_run(page, tmp_path):
    with stand_ins(tmp_path) as brought:
        run_page(page, tmp_path, brought)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_command_escapes_the_test_without_a_reason(page):
    for block in blocks_of(page):
        assert block.marks.keys() <= {"serves", "needs", "file", "run"}, block.text
        assert block.marks.get("needs", "network") in NEEDS, block.text
        assert block.language not in ("", "bash", "shell", "console"), block.text


@pytest.mark.parametrize("command", ["bananalyze list --nope", "bananalyze score nowhere", "false"])
def test_a_wrong_command_is_noticed(command, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```sh\n{command}\ntrue\n```\n")
    with pytest.raises(AssertionError, match="exited with"):
        run_page(page, tmp_path, StandIns())


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("bananalyze baseline --dataset .", "had episodes with errors"),
        ("bananalyze check --dataset .", "exited with 1"),
        (
            "bananalyze capture https://shop.example/ --dataset new --id home --intent detail "
            "--goal Look --expected examples.json",
            "exited with 1",
        ),
    ],
    ids=["run", "check", "capture"],
)
def test_a_broken_example_is_noticed(command, complaint, tmp_path):
    example = {"id": "lost", "url": "https://lost.test/", "type": "detail", "source": "har"}
    example |= {"goal": "Name it.", "evals": [{"type": "json_match", "expected": {"name": "Oak"}}]}
    (tmp_path / "examples.json").write_text(json.dumps([example]))
    (page := tmp_path / "page.md").write_text(f"```sh\n{command}\ntrue\n```\n")
    with stand_ins(tmp_path) as brought, pytest.raises(AssertionError, match=complaint):
        run_page(page, tmp_path, brought)
