"""What examples have in common is stored once, and stays until its last user goes."""

import json
import random
import zipfile
from dataclasses import replace

import pytest

from bananalyze.archives import cache
from bananalyze.archives.archive import Archive, Exchange
from bananalyze.archives.har.writer import write_har
from bananalyze.archives.load import load_archive
from bananalyze.catalog.edit import remove_examples, rename_example, replace_snapshot
from bananalyze.catalog.huggingface.export import export_dataset
from bananalyze.catalog.load import load_dataset, load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.usage import leftovers_of
from bananalyze.catalog.write import NewExample, add_examples, stored_records
from bananalyze.check.content import SnapshotContent
from bananalyze.check.examples import check_example, check_examples
from bananalyze.errors import InputError
from bananalyze.files import read_json, sha256_of
from tests.catalog.huggingface.stand_in_hub import TOKEN, StandInHub
from tests.catalog.shared_site import URL, answers, copies_of, exchanges, recorded, script
from tests.catalog.small_dataset import hub_environment, python, record
from tests.support import bananalyze, shared


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BANANALYZE_HOME", str(tmp_path / "home"))


@pytest.fixture
def dataset(tmp_path):
    """All three load one script, and "b" and "c" load another too."""
    more = ("app", "shop")
    new = [recorded(tmp_path, "a"), *(recorded(tmp_path, name, scripts=more) for name in "bc")]
    add_examples(tmp_path / "set", new)
    return tmp_path / "set"


def body_file(folder):
    return next(path for path in folder.rglob("bodies/*") if path.read_bytes() == script())


def test_a_body_that_repeats_is_stored_once(dataset):
    assert answers(dataset) == {"a": "a", "b": "b", "c": "c"}
    assert [copies_of(script(name), dataset) for name in ("app", "shop")] == [1, 1]


@pytest.mark.parametrize(("share", "copies"), [("never", 4), ("repeats", 2), ("always", 1)])
def test_adding_an_example_never_changes_another(tmp_path, share, copies):
    stored = []
    for name in "abcd":
        stored += add_examples(tmp_path / "set", [recorded(tmp_path, name)], share=share)
    assert stored_records(tmp_path / "set") == stored and len(answers(tmp_path / "set")) == 4
    assert (tmp_path / "set/snapshots/a/index.har").exists() == (share != "always")
    assert copies_of(script(), tmp_path / "set") == copies


@pytest.mark.parametrize("together", [True, False])
def test_identical_snapshots_of_any_kind_are_stored_once(tmp_path, together):
    new = [NewExample(record(name), b"<p>" + script()) for name in "abc"]
    for batch in [new] if together else [[item] for item in new]:
        add_examples(tmp_path, batch)
    assert len({archive_path(example) for example in load_examples(tmp_path)}) == 1
    assert copies_of(script(), tmp_path) == 1


@pytest.mark.parametrize("name", ["mitmproxy/safari.har", "mitmproxy/firefox.har"])
def test_real_traffic_is_the_same_with_its_bodies_apart(tmp_path, name):
    archive = load_archive(shared("har", name))
    latin = (("content-type", "text/css; charset=iso-8859-1"),)
    archive.exchanges.append(Exchange(f"{URL}a.css", headers=latin, body="é".encode() * 4000))
    write_har(tmp_path / "whole.har", archive)
    fields = record("a", source="har", url=archive.url)
    add_examples(tmp_path / "set", [NewExample(fields, tmp_path / "whole.har")], share="always")
    path = archive_path(load_examples(tmp_path / "set")[0])
    assert path.parent.name == "+shared"
    assert load_archive(path) == load_archive(tmp_path / "whole.har")


async def test_playwright_replays_a_har_with_shared_bodies(dataset, page):
    await page.route_from_har(load_examples(dataset)[0].har_file_path)
    await page.goto(URL)
    assert await page.title() == "app ran"


@pytest.mark.parametrize("cause", ["does not match its checksum", "is missing"])
async def test_a_shared_body_that_changed_is_never_replayed(dataset, guarded, tmp_path, cause):
    file = body_file(dataset)
    file.unlink() if cause == "is missing" else file.write_text("changed")
    [problem] = (await check_example(load_examples(dataset)[0], guarded)).problems
    assert cause in problem.message and file.name in problem.message
    with pytest.raises(InputError, match=cause):
        export_dataset(load_examples(dataset), tmp_path / "out")
    add_examples(dataset, [recorded(tmp_path, "a")], replace=True)
    assert len(answers(dataset)) == 3


async def test_a_secret_in_a_shared_body_is_found(dataset, guarded, tmp_path):
    body = json.dumps({"access_token": "q8Zr4Lw0Xk2Vb7Nc5Tg1Hs9P", "rows": ["row"] * 2000})
    data = Exchange(f"{URL}me", headers=(("content-type", "application/json"),), body=body.encode())
    add_examples(dataset, [recorded(tmp_path, "d", more=[data])])
    [example] = load_examples(dataset, id="d")
    assert b"q8Zr4" not in archive_path(example).read_bytes()
    assert [item.kind for item in (await check_example(example, guarded)).problems] == ["secret"]
    with pytest.raises(InputError, match="a secret is left"):
        export_dataset([example], tmp_path / "out")


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_edits_keeps_every_example_whole_and_leaves_nothing(tmp_path, seed):
    chance, dataset, model = random.Random(seed), tmp_path / "set", {}
    index = dataset / "examples.json"
    for _ in range(40):
        one, other = chance.sample("abcd", 2)
        step = chance.choice(["add", "add", "remove", "rename", "repair"])
        if step == "add" or one not in model:
            model[one] = chance.choice(["x", "y", "z"])
            share = chance.choice(["never", "repeats", "always"])
            add_examples(dataset, [recorded(tmp_path, one, model[one])], replace=True, share=share)
        elif step == "remove":
            remove_examples(index, [one])
            del model[one]
        elif step == "repair":
            paths = {example.id: archive_path(example) for example in load_examples(dataset)}
            more = Exchange(f"{URL}{chance.random()}")
            write_har(
                new := tmp_path / "more.har", Archive("har", URL, [*exchanges(model[one]), more])
            )
            users, old = {name for name in paths if paths[name] == paths[one]}, paths[one]
            replace_snapshot(index, users, old, sha256_of(old), new, old)
        elif other not in model:
            rename_example(index, one, other)
            model[other] = model.pop(one)
        if model:
            assert answers(dataset) == model
            assert all(
                sha256_of(archive_path(e)) == e.archive_sha256 for e in load_examples(dataset)
            )
            assert leftovers_of(load_dataset(dataset)) == []
    remove_examples(index, list(model))
    assert list(dataset.glob("snapshots/*")) == []


def test_an_export_holds_a_shared_body_once_and_gives_it_back(dataset, tmp_path):
    export_dataset(load_examples(dataset), out := tmp_path / "out")
    size = sum(path.stat().st_size for path in out.glob("[sb]*/*/*.parquet"))
    assert 60_000 < size < 85_000  # Each of the two scripts compresses to 30 kB.
    assert answers(out) == answers(dataset)
    body_file(tmp_path / "home").unlink()
    export_dataset(load_examples(out), tmp_path / "again")
    assert read_json(tmp_path / "again/bananalyze.json") == read_json(out / "bananalyze.json")
    export_dataset(load_examples(dataset, id="a"), out)
    assert not list(out.glob("bodies/*")) and answers(out) == {"a": "a"}
    assert read_json(out / "bananalyze.json")["format_version"] == 1


def test_a_selection_fetches_only_the_bodies_that_it_needs(dataset, tmp_path):
    hub = StandInHub()
    try:
        environment = hub_environment(tmp_path / "sender", hub.url) | {"HF_TOKEN": TOKEN}
        push = f"""
from bananalyze.catalog.huggingface.push import push_dataset
from bananalyze import load_examples
print('"%s"' % push_dataset(load_examples({str(dataset)!r}), "team/set"))"""
        address = python(push, environment)
        before = len(hub.downloads)
        load = f"""
from bananalyze import load_examples
from bananalyze.archives.load import load_archive
print(len(load_archive(load_examples({address!r}, id="a")[0].har_file_path).exchanges))"""
        assert (
            python(
                load,
                environment | hub_environment(tmp_path / "reader", hub.url) | {"HF_TOKEN": TOKEN},
            )
            == 3
        )
    finally:
        hub.stop()
    folders = sorted(path.partition("/")[0] for path in hub.downloads[before:])
    assert folders == ["bananalyze.json", "bodies", "data", "snapshots"]


async def test_a_site_s_zipped_archive_is_read_searched_and_exported_once(tmp_path, monkeypatch):
    first, zipped = recorded(tmp_path, "a"), tmp_path / "index.har.zip"
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("index.har", first.archive)
    fields = first.record | {"evals": [{"expected": "More of a"}]}
    new = [NewExample(fields | {"id": f"e{n}"}, zipped, shared="shop") for n in range(40)]
    add_examples(dataset := tmp_path / "set", new)
    export_dataset(load_examples(dataset), out := tmp_path / "out")
    [table] = out.glob("snapshots/*/*")
    assert table.stat().st_size < 1.2 * zipped.stat().st_size

    calls = []

    def counted(function):
        return lambda *given, **named: calls.append(function.__name__) or function(*given, **named)

    monkeypatch.setattr(cache, "load_archive", counted(load_archive))
    monkeypatch.setattr(SnapshotContent, "add_traffic", counted(SnapshotContent.add_traffic))
    reports = await check_examples(load_examples(out, limit=3))
    assert [report.problems for report in reports] == [[]] * 3
    assert calls == ["load_archive", "add_traffic"]


def test_an_example_can_use_the_snapshot_of_another(tmp_path):
    add_examples(dataset := tmp_path / "set", [recorded(tmp_path, "a")])
    (answer := tmp_path / "answer.json").write_text('"More of a"')
    flags = ("--dataset", dataset, "--id", "b", "--intent", "detail", "--goal", "Read the heading.")
    add = ("add", *flags, "--expected", answer, "--snapshot-of", "a", "--url")
    refused = bananalyze(*add, f"{URL}other")
    assert (refused.returncode, "no entry for the page" in refused.stderr) == (2, True)
    done = bananalyze(*add, f"{URL}more")
    assert done.returncode == 0, done.stdout + done.stderr
    first, second = load_examples(dataset)
    assert (second.url, archive_path(second)) == (f"{URL}more", archive_path(first))


def test_a_snapshot_that_went_meanwhile_is_not_borrowed(tmp_path):
    [first] = add_examples(dataset := tmp_path / "set", [recorded(tmp_path, "a")])
    new = NewExample(first | {"id": "b", "resource_path": "snapshots/a/index.har"})
    remove_examples(dataset / "examples.json", ["a"])
    with pytest.raises(InputError, match="meanwhile"):
        add_examples(dataset, [replace(new, borrowed=True)])
