import os
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest

from bananalyze.errors import InputError
from bananalyze.plan.claim import claim
from bananalyze.storage.folder import locked
from bananalyze.storage.starting import open_when_started
from tests.report.runs import make_run, result
from tests.support import COMMAND, bananalyze


def test_it_opens_the_report_of_a_finished_run(tmp_path):
    make_run(tmp_path / "run", [result("a")])
    opener = tmp_path / "opener.py"
    opener.write_text("import sys; print('opened', sys.argv[1])")
    done = bananalyze("view", tmp_path / "run", env={"BROWSER": f"{sys.executable} {opener} %s"})
    assert done.returncode == 0
    assert f"opened {(tmp_path / 'run' / 'report.html').as_uri()}" in done.stdout
    assert "100.0%" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")


def test_files_are_written_without_waiting_for_a_run_that_is_going(tmp_path):
    run = make_run(tmp_path / "run", [result("kettle", "failed")], planned=2)
    paths = {form: tmp_path / "out" / form for form in ("html", "markdown", "csv", "junitxml")}
    with locked(run.path):
        done = bananalyze("view", run.path, *(f"--{form}={path}" for form, path in paths.items()))
    assert done.returncode == 0
    assert all("kettle" in path.read_text(encoding="utf-8") for path in paths.values())


def test_a_folder_that_is_no_run(tmp_path):
    (tmp_path / "notes.txt").touch()
    for arguments in ([tmp_path], [tmp_path / "absent", "--csv", tmp_path / "r.csv"]):
        done = bananalyze("view", *arguments)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert "not a run folder" in done.stderr


def test_it_waits_for_a_run_that_is_starting_and_then_follows_it(tmp_path):
    folder = tmp_path / "run"
    command = [*COMMAND, "view", folder, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as view:
        try:
            assert "No run is in" in view.stdout.readline()
            with claim(folder, resume=False):
                assert "is starting" in view.stdout.readline()
                make_run(folder, [result("kettle")], planned=2)
                address = view.stdout.readline().split()[1]
                assert "kettle" in httpx.get(f"{address}api/state", trust_env=False).text
        finally:
            view.terminate()


def test_it_gives_up_where_no_run_comes(tmp_path):
    said = []
    with pytest.raises(InputError, match="not a run folder; it does not exist"):
        open_when_started(tmp_path / "typo", 0.2, said.append)
    assert len(said) == 1 and not (tmp_path / "typo").exists()


def test_it_says_so_where_a_run_stops_as_it_starts(tmp_path):
    with ExitStack() as run:
        folder = run.enter_context(claim(tmp_path / "run", resume=False))
        with pytest.raises(InputError, match="stopped before its first episode"):
            open_when_started(folder, 0, lambda _: run.close())


def test_a_link_or_a_pipe_is_never_replaced(tmp_path):
    make_run(tmp_path, [result("a")])
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to(tmp_path / "run.json")
    for name in ("pipe", "link"):
        done = bananalyze("view", tmp_path, "--csv", tmp_path / name)
        assert done.returncode == 2 and "Name a plain file" in done.stderr
    assert (tmp_path / "pipe").is_fifo() and (tmp_path / "link").is_symlink()
