import json

import pytest

from tests.server.review.reviewing import Reviewing, example
from tests.serving import serving


@pytest.fixture(scope="session")
def review(tmp_path_factory):
    """One server with `--edit`. It follows its dataset, so each test stores its own examples."""
    folder = tmp_path_factory.mktemp("review")
    (folder / "examples.json").write_text(json.dumps([example("first", {"name": "Kettle"})]))
    with serving("--dataset", folder, "--edit") as server:
        yield Reviewing(server, folder)
