"""`kill -9` before each step that changes a file leaves every answer with its own snapshot."""

import itertools
import json
import shutil
import signal
import subprocess
import sys

import pytest

from bananalyze import load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.write import NewExample, add_examples
from bananalyze.files import write_atomic, write_json

# The process really is killed, by itself, at the given change to the dataset's folder.
KILLER = """
import os, signal, sys
folder, left = sys.argv.pop(1), int(sys.argv.pop(1))
def count(event, arguments):
    global left
    changes = event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")
    if changes or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        path = str(arguments[0])
        if path.startswith(folder) or (changes and not os.path.isabs(path)):
            if (left := left - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
"""
# Steps before the index exists cannot leave an example without its files.
ONCE_LISTED = KILLER.replace(
    "if (left :=", 'if os.path.exists(f"{folder}/examples.json") and (left :='
)
WRITE = """
import json, pathlib
from bananalyze.catalog.write import NewExample, add_examples
new = [NewExample(record, b"<p>new</p>") for record in json.loads(sys.argv[1])]
add_examples(pathlib.Path(folder), new, replace=True, drop=lambda old: old["id"] == "gone")
"""
COMMAND = "import runpy; runpy.run_module('bananalyze', run_name='__main__')"


def record(identifier, answer, source="html"):
    fields = {"id": identifier, "url": "https://shop.test/", "type": "detail", "source": source}
    return fields | {"goal": "Read it.", "evals": [{"expected": answer}]}


def answers_after_each_kill(dataset, program, *arguments):
    """Starts from the same old examples each time, until the program gets to its end."""
    for step in itertools.count():
        shutil.rmtree(dataset, ignore_errors=True)
        old = [NewExample(record(name, "old"), b"<p>old</p>") for name in ("a", "b", "gone")]
        add_examples(dataset, old)
        command = [sys.executable, "-c", KILLER + program, dataset, step, *arguments]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        answers = {}
        for example in load_examples(dataset):
            answers[example.id] = example.evals[0].expected
            assert archive_path(example).read_text() == f"<p>{answers[example.id]}</p>", step
        yield answers
        if done.returncode != -signal.SIGKILL:
            assert done.returncode == 0, done.stdout + done.stderr
            return


def test_all_examples_are_old_or_all_are_new_and_the_next_write_tidies_up(tmp_path):
    new = [record("a", "new"), record("B", "new", "mhtml"), record("c", "new")]
    dataset, seen = tmp_path / "set", []
    for answers in answers_after_each_kill(dataset, WRITE, json.dumps(new)):
        seen.append(answers)
        add_examples(dataset, [NewExample(new[0], b"<p>new</p>")], replace=True)
        assert [path.name for path in (dataset / "snapshots/a").iterdir()] == ["index.html"]
    assert [answers for answers, _ in itertools.groupby(seen)] == [
        {"a": "old", "b": "old", "gone": "old"},
        {"a": "new", "B": "new", "c": "new"},
    ]
    assert sorted(path.name for path in (dataset / "snapshots").iterdir()) == ["B", "a", "c"]


@pytest.mark.long
def test_add_replace(tmp_path):
    (page := tmp_path / "page.html").write_text("<p>new</p>")
    (answer := tmp_path / "answer.json").write_text('"new"')
    dataset = tmp_path / "set"
    flags = ("--dataset", dataset, "--id", "a", "--expected", answer, "--replace")
    seen = answers_after_each_kill(dataset, COMMAND, "add", page, *flags)
    assert [answer for answer, _ in itertools.groupby(item["a"] for item in seen)] == ["old", "new"]


def test_an_imported_page_never_lacks_its_picture(tmp_path):
    source, dataset = tmp_path / "source", tmp_path / "set"
    write_json(source / "examples.json", [record("a", "new")])
    write_atomic(source / "a/index.html", '<img src="img/logo.png">')
    write_atomic(source / "a/img/logo.png", "picture")
    arguments = ["import", "bananalyzer", source, "--dataset", dataset]
    for step in itertools.count():
        shutil.rmtree(dataset, ignore_errors=True)
        command = [sys.executable, "-c", ONCE_LISTED + COMMAND, dataset, step, *arguments]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        [example] = load_examples(dataset)
        assert (archive_path(example).parent / "img/logo.png").read_text() == "picture", step
        if done.returncode != -signal.SIGKILL:
            break
    assert done.returncode == 0 and step > 0, done.stderr
    assert sorted(path.name for path in dataset.glob("snapshots/a/*")) == ["img", "index.html"]


EDIT = """
import pathlib
from bananalyze.catalog.edit import remove_examples, rename_example
index = pathlib.Path(folder, "examples.json")
rename_example(index, "a", "c")
remove_examples(index, ["b", "gone"])
"""
SHARE = """
import pathlib
from bananalyze.catalog.write import NewExample, add_examples, stored_records
old = stored_records(pathlib.Path(folder))
new = [NewExample(r | {"evals": [{"expected": "new"}]}, b"<p>new</p>", shared="s") for r in old]
add_examples(pathlib.Path(folder), new, replace=True)
"""


def test_renaming_and_removing(tmp_path):
    seen = map(list, answers_after_each_kill(tmp_path / "set", EDIT))
    states = [ids for ids, _ in itertools.groupby(seen)]
    assert states == [["a", "b", "gone"], ["c", "b", "gone"], ["c"]]


@pytest.mark.long
def test_moving_to_a_shared_archive(tmp_path):
    seen = (set(answers.values()) for answers in answers_after_each_kill(tmp_path / "set", SHARE))
    assert [answers for answers, _ in itertools.groupby(seen)] == [{"old"}, {"new"}]
