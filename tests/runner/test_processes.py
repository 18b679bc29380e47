import os
import tempfile
from pathlib import Path

import pytest

from tests.runner.lab import Lab


@pytest.mark.skipif(not hasattr(os, "SCHED_BATCH"), reason="only Linux has batch scheduling")
def test_workers_are_batch_jobs_that_still_collect_garbage(tmp_path):
    body = "import gc; return [os.sched_getscheduler(0), gc.isenabled()]"
    lab = Lab(tmp_path, ["a"], body)
    lab.run()
    assert lab.results["a"]["answer"] == [os.SCHED_BATCH, True]


@pytest.mark.parametrize("flags", [("--id", "unknown"), ("--count", "0"), ("-n", "many")])
def test_a_refused_run_leaves_no_process_and_no_scratch_folder(tmp_path, flags):
    lab = Lab(tmp_path, ["a"])
    with tempfile.TemporaryDirectory() as scratch:
        lab.env["TMPDIR"] = scratch
        assert lab.run(*flags).returncode == 2
        assert lab.processes() == []
        assert list(Path(scratch).iterdir()) == []
