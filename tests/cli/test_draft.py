import json
import shutil

import pytest

from bananalyze.catalog.edit import edit_examples
from bananalyze.catalog.write import NewExample, add_examples, stored_records
from tests.support import bananalyze

AGENT = """
def run(html, example):
    if example.id == "crash":
        raise ValueError
    answers = {"empty": {"name": None}, "text": '{"name": "Anvil"}'}
    return answers.get(example.id, {"name": "Anvil"})
"""
JUDGED = [{"type": "model_judge"}]
OTHER = [{"type": "json_match", "expected": {"name": "Axe"}, "ordered": True}]
EXAMPLES = {
    **{name: {"evals": JUDGED} for name in ("new", "text", "empty", "crash", "reworded")},
    "confirmed": {"evals": OTHER},
    "drafted": {"evals": OTHER, "tags": ["unreviewed", "tools"]},
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("draft")
    common = {"url": "https://shop.test/", "type": "detail", "source": "html", "goal": "Name it."}
    records = [{"id": name, **common, **own} for name, own in EXAMPLES.items()]
    add_examples(folder / "set", [NewExample(item, b"<h1>Anvil</h1>") for item in records])
    (folder / "agent.py").write_text(AGENT)
    bananalyze("agent.py", "--dataset", "set", "-n", "1", "--out", "run", cwd=folder)
    return folder


@pytest.fixture
def draft(original, tmp_path):
    shutil.copytree(original / "set", tmp_path, dirs_exist_ok=True)

    def draft(*flags):
        done = bananalyze("draft", original / "run", "--dataset", tmp_path, *flags)
        return done, {item["id"]: item for item in stored_records(tmp_path)}

    return draft


def test_a_run_without_a_judge_drafts_all_but_the_confirmed(draft, tmp_path):
    edit_examples(tmp_path, {"reworded": lambda record: record | {"goal": "Price it."}})
    done, records = draft()
    assert done.returncode == 1
    assert "Drafted 3 " in done.stdout and "look at them closely: drafted." in done.stdout
    assert "or an empty one: empty, crash." in done.stdout and "run: reworded." in done.stdout
    taken = {"type": "json_match", "expected": {"name": "Anvil"}}
    assert {name: (item["evals"], item.get("tags")) for name, item in records.items()} == {
        **dict.fromkeys(("new", "text"), ([taken], ["unreviewed"])),
        **dict.fromkeys(("empty", "crash", "reworded"), (JUDGED, None)),
        "confirmed": (OTHER, None),
        "drafted": ([taken | {"ordered": True}], ["tools", "unreviewed"]),
    }


def test_replace_overwrites_a_confirmed_answer(draft):
    done, records = draft("--replace", "--id", "confirmed")
    assert done.returncode == 0
    assert records["confirmed"]["evals"][0]["expected"] == {"name": "Anvil"}
    assert (records["confirmed"]["tags"], records["new"]["evals"]) == (["unreviewed"], JUDGED)


def test_attempts_that_disagree_are_named(original, tmp_path):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "run/results.jsonl").open("a") as results:
        for attempt in (2, 3):
            line = {"id": "new", "attempt": attempt, "status": "skipped", "answer": "Adze"}
            results.write(json.dumps(line) + "\n")
    done = bananalyze("draft", "run", "--dataset", "set", "--id", "new", cwd=tmp_path)
    assert "attempts that disagree: new." in done.stdout
    assert stored_records(tmp_path / "set")[0]["evals"][0]["expected"] == "Adze"
