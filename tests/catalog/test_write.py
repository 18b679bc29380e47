import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bananalyze.catalog import write
from bananalyze.catalog.load import load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.write import NewExample, add_examples, stored_records
from bananalyze.errors import InputError


def new(identifier, body=b"<p>one</p>", **fields):
    record = {
        "id": identifier,
        "url": "https://shop.test/",
        "type": "detail",
        "source": "html",
        "goal": "Read it.",
        "evals": [{"type": "json_match", "expected": "one"}],
    }
    return NewExample(record | fields, body)


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def ids(folder):
    return [record["id"] for record in stored_records(folder)]


def test_an_example_is_stored_with_its_checksum(tmp_path):
    add_examples(tmp_path / "set", [new("a")])
    [example] = load_examples(tmp_path / "set")
    assert archive_path(example).read_bytes() == b"<p>one</p>"
    assert example.archive_sha256 == hashlib.sha256(b"<p>one</p>").hexdigest()
    assert sorted(path.name for path in (tmp_path / "set").iterdir()) == [
        "examples.json",
        "snapshots",
    ]


def test_what_is_there_stays_as_it_was_written(tmp_path):
    old = new("old", type="fetch", note=None, extra={"größe": 1.5}).record
    (tmp_path / "examples.json").write_text(json.dumps([old]), encoding="utf-8-sig")
    add_examples(tmp_path / "examples.json", [new("a")])
    assert stored_records(tmp_path)[0] == old


def test_replacing_keeps_the_place_and_dropping_removes_the_snapshot(tmp_path):
    add_examples(tmp_path, [new("a"), new("b"), new("c")])
    add_examples(
        tmp_path, [new("a", b"{}", source="har")], replace=True, drop=lambda old: old["id"] == "b"
    )
    assert ids(tmp_path) == ["a", "c"]
    stored = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.glob("snapshots/*/*"))
    assert stored == ["snapshots/a/index.har", "snapshots/c/index.html"]


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([new("b"), new("A")], '"a" is already there'),
        ([new("b"), new("b")], "two new examples"),
        ([new("b"), new("../c")], "cannot name a folder"),
        ([new("b", type="detial")], 'Did you mean "detail"'),
        ([new("b"), new("stray")], "no example owns this folder"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, examples, message):
    add_examples(tmp_path, [new("a")])
    (tmp_path / "snapshots/stray").mkdir()
    (tmp_path / "snapshots/stray/notes.txt").write_text("mine")
    before = files(tmp_path)
    with pytest.raises(InputError, match=message):
        add_examples(tmp_path, examples)
    assert files(tmp_path) == before


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    def fail(path, value):
        raise OSError(28, "No space left on device")

    add_examples(tmp_path, [new("a")])
    before = files(tmp_path)
    monkeypatch.setattr(write, "write_json", fail)
    with pytest.raises(OSError, match="No space"):
        add_examples(tmp_path, [new("a", b"other"), new("b")], replace=True)
    assert files(tmp_path) == before


def test_a_replaced_example_leaves_its_snapshot_to_those_that_use_it(tmp_path):
    add_examples(tmp_path, [new("a"), new("b", None, resource_path="snapshots/a/index.html")])
    add_examples(tmp_path, [new("a", b"other")], replace=True)
    pages = [archive_path(example).read_bytes() for example in load_examples(tmp_path)]
    assert pages == [b"other", b"<p>one</p>"]


def test_writers_at_once_lose_nothing(tmp_path):
    names = [f"e{number}" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: add_examples(tmp_path, [new(name)]), names))
    assert sorted(ids(tmp_path)) == sorted(names)


def test_examples_with_one_shared_name_store_one_archive_until_the_last_goes(tmp_path):
    def site(names, content):
        (archive := tmp_path / "site.har.zip").write_bytes(content)
        return [NewExample(new(n, source="har").record, archive, shared="site") for n in names]

    def stored():
        return {path: path.read_bytes() for path in dataset.glob("snapshots/**/index.*")}

    add_examples(dataset := tmp_path / "set", [new("a")])
    add_examples(dataset, site("abc", b"one"), replace=True)
    [path] = {archive_path(example) for example in load_examples(dataset)}
    assert path.name == "index.har.zip" and stored() == {path: b"one"}
    add_examples(dataset, site("ab", b"two"), replace=True)
    assert sorted(stored().values()) == [b"one", b"two"]
    add_examples(dataset, site("ab", b"two"), drop=lambda old: True)
    assert list(stored().values()) == [b"two"]
    add_examples(dataset, [], drop=lambda old: True)
    assert not files(dataset / "snapshots")
