"""`remove`, `rename`, and the leftovers that `check` names."""

import json
import shutil

import pytest

from bananalyze.catalog.edit import (
    editable_index,
    order_examples,
    remove_examples,
    rename_example,
    replace_snapshot,
)
from bananalyze.catalog.huggingface.export import export_dataset
from bananalyze.catalog.load import load_dataset, load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.usage import leftovers_of
from bananalyze.catalog.write import add_examples, stored_records
from bananalyze.errors import InputError
from bananalyze.files import sha256_of, write_atomic, write_json
from tests.catalog.shared_site import answers, recorded
from tests.catalog.small_dataset import page, record, small_dataset, write_dataset
from tests.support import bananalyze


def names(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def pages(dataset):
    return {e.id: archive_path(e).read_text() for e in load_examples(dataset) if e.has_snapshot}


def test_the_commands(tmp_path):
    dataset = small_dataset(tmp_path)
    renamed = bananalyze("rename", "lamp", "Lamp 2", "--dataset", dataset)
    removed = bananalyze("remove", "kettle", "live", "--dataset", dataset)
    assert renamed.stdout + removed.stdout == (
        f'Renamed "lamp" to "Lamp 2" in {dataset}.\nRemoved 2 examples from {dataset}.\n'
    )
    assert pages(dataset) == {"rows": page("rows"), "Lamp 2": page("lamp")}
    assert sorted(path.name for path in dataset.glob("snapshots/*")) == ["Lamp 2", "rows"]
    assert not any("resource_path" in item for item in stored_records(dataset))


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        (remove_examples, (["rows", "ketle"],), 'Did you mean "kettle"'),
        (rename_example, ("rows", "LAMP"), "is taken"),
        (rename_example, ("rows", "../rows"), "cannot name a folder"),
        (rename_example, ("rows", "stray"), "another snapshot is here"),
        (rename_example, ("nothing", "new"), "there is no example"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, edit, arguments, message):
    write_atomic(small_dataset(tmp_path) / "snapshots/stray/index.html", "mine")
    before = names(tmp_path), stored_records(tmp_path)
    with pytest.raises(InputError, match=message):
        edit(tmp_path / "examples.json", *arguments)
    assert (names(tmp_path), stored_records(tmp_path)) == before


def test_only_a_folder_of_one_s_own_is_edited(tmp_path):
    export_dataset(load_examples(small_dataset(tmp_path / "set")), tmp_path / "out")
    for name, message in [
        ("hf://team/set", "on the Hub is read only"),
        (tmp_path / "out", "an export is read only"),
        (tmp_path / "absent", "not a folder with an examples.json"),
    ]:
        with pytest.raises(InputError, match=message):
            editable_index(str(name))


def test_bananalyzer_s_layout(tmp_path):
    remote = {"source": "har", "resource_path": "s3://bananalyzer-examples/site.tar.gz"}
    records = [record("one", "fetch"), record("two"), record("x", **remote), record("y", **remote)]
    write_json(index := tmp_path / "examples.json", records)
    write_atomic(tmp_path / "one/index.html", '<img src="logo.png">')
    write_atomic(tmp_path / "one/logo.png", "picture")
    write_atomic(tmp_path / "two/index.html", "two")
    write_atomic(tmp_path / "site/index.har", '{"_file": "a.js"}')
    write_atomic(tmp_path / "site/a.js", "script")
    rename_example(index, "one", "first")
    rename_example(index, "x", "z")
    remove_examples(index, ["two", "y"])
    assert stored_records(index) == [records[0] | {"id": "first"}, records[2] | {"id": "z"}]
    kept = ["first/index.html", "first/logo.png", "site/a.js", "site/index.har"]
    assert names(tmp_path) == ["examples.json", *kept]
    remove_examples(index, ["first", "z"])
    assert list(tmp_path.iterdir()) == [index]


@pytest.mark.parametrize("user", ["test_examples.json", "tasks.jsonl"])
def test_a_snapshot_stays_for_the_folder_s_other_files(tmp_path, user):
    write_dataset(tmp_path, [record("a")])
    task = {"query_id": "a", "query": "Read it.", "start_url": "https://shop.test/"}
    (tmp_path / user).write_text(json.dumps(task if user == "tasks.jsonl" else [record("a")]))
    rename_example(tmp_path / "examples.json", "a", "b")
    assert pages(tmp_path) == {"b": page("a")}
    remove_examples(tmp_path / "examples.json", ["b"])
    assert pages(tmp_path / user) == {"a": page("a")}


def test_nothing_is_deleted_that_is_not_a_snapshot_of_the_dataset(tmp_path):
    dataset, outside = tmp_path / "set", tmp_path / "outside"
    write_atomic(outside / "index.html", "mine")
    write_atomic(dataset / "agent.py", "mine")
    write_atomic(dataset / "site.har", '{"_file": "agent.py"}')
    paths = {"a": "agent.py", "b": "../outside/index.html", "c": "site.har", "..": None, "d": None}
    write_json(dataset / "examples.json", [record(k, resource_path=v) for k, v in paths.items()])
    (dataset / "snapshots").mkdir()
    (dataset / "snapshots/d").symlink_to(outside)
    remove_examples(dataset / "examples.json", list(paths))
    assert names(tmp_path) == ["outside/index.html", "set/agent.py", "set/examples.json"]


def test_check_names_leftovers_and_still_passes(tmp_path):
    dataset = tmp_path / "set"
    add_examples(dataset, [recorded(tmp_path, "a"), recorded(tmp_path, "b", scripts=["own"])])
    before = set(dataset.rglob("*"))
    shutil.copytree(dataset, tmp_path / "copy")
    remove_examples(tmp_path / "copy/examples.json", ["b"])
    write_json(dataset / "examples.json", stored_records(dataset)[:1])
    write_atomic(dataset / "snapshots/old/index.mhtml", "old")
    unused = {
        path.relative_to(dataset)
        for path in before
        if not (tmp_path / "copy" / path.relative_to(dataset)).exists()
    }
    found = leftovers_of(load_dataset(dataset))
    assert len(unused) == 2 and set(found[:2]) == unused
    done = bananalyze("check", "--dataset", dataset)
    assert (done.returncode, "\n  snapshots/old\n" in done.stdout) == (0, True)


def test_ordering_moves_only_the_named_examples(tmp_path):
    write_json(tmp_path / "examples.json", [record(name) for name in ("c", "own", "A", "b")])
    order_examples(tmp_path, ["a", "failed", "b", "c"])
    assert [item["id"] for item in stored_records(tmp_path)] == ["A", "own", "b", "c"]


@pytest.mark.parametrize("change", ["replace", "repair"])
def test_another_index_keeps_the_snapshot_whose_checksum_it_states(tmp_path, change):
    add_examples(dataset := tmp_path / "set", [recorded(tmp_path, "a")])
    other = shutil.copy(index := dataset / "examples.json", dataset / "test_examples.json")
    checksum = sha256_of(old := archive_path(*load_examples(dataset)))
    new = recorded(tmp_path, "a", scripts=("app", "extra"))
    if change == "replace":
        add_examples(dataset, [new], replace=True)
    else:
        replace_snapshot(index, {"a"}, old, checksum, tmp_path / "new.har", old)
    assert sha256_of(archive_path(*load_examples(other))) == checksum
    assert sha256_of(archive_path(*load_examples(dataset))) != checksum
    assert answers(dataset) == answers(other) == {"a": "a"}
