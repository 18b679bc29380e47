import re
import shutil

from bananalyze.catalog.edit import edit_examples
from bananalyze.catalog.huggingface.export import export_dataset
from bananalyze.catalog.load import load_dataset, load_examples
from bananalyze.catalog.select import Selection
from bananalyze.files import read_json, write_atomic, write_json
from tests.catalog.small_dataset import small_dataset
from tests.support import bananalyze


def version(dataset, **filters):
    return load_dataset(dataset, Selection.of(**filters), archives=False).version.name


def test_it_follows_the_whole_content_and_nothing_else(tmp_path):
    first = version(dataset := small_dataset(tmp_path / "set"))
    shutil.copytree(dataset, tmp_path / "copy")
    export_dataset(load_examples(dataset), tmp_path / "out")
    assert {version(tmp_path / name, id="lamp") for name in ("set", "copy", "out")} == {first}
    write_atomic(dataset / "snapshots/rows/index.html", "<p>other</p>")
    second = version(dataset, id="lamp")
    edit_examples(dataset, {"rows": lambda record: record | {"goal": "Another."}})
    assert len({first, second, version(dataset, id="lamp")}) == 3


def test_the_bundled_set_has_a_number():
    assert re.fullmatch(r"2 \([0-9a-f]{12}\)", version(None, limit=1))
    assert version(None, intent="interactive") == version(None, limit=1)


def test_a_run_names_it_and_one_without_it_resumes(tmp_path):
    dataset, out = small_dataset(tmp_path / "set"), tmp_path / "run"
    (agent := tmp_path / "agent.py").write_text("def run(html, example): return {'name': 'lamp'}")
    command = (agent, "--dataset", dataset, "--id", "lamp", "--out", out)
    assert version(dataset) in bananalyze(*command).stdout
    manifest = read_json(out / "run.json")
    assert manifest["dataset"].pop("dataset_version") == version(dataset)
    write_json(out / "run.json", manifest)
    assert bananalyze(*command, "--resume").returncode == 0
