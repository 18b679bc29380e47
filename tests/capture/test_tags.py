import pytest

from bananalyze.capture.candidate import Candidate
from bananalyze.capture.contribute import capture_in
from bananalyze.capture.visit import Visit
from bananalyze.catalog.load import load_examples


@pytest.mark.parametrize(("value", "tags"), [("Anvil", []), ("Chisel", ["needs-browser"])])
async def test_an_answer_beyond_the_first_page_is_tagged(guarded, origin, tmp_path, value, tags):
    evals = [{"type": "json_match", "expected": value}]
    candidate = Candidate(
        tmp_path, {"id": "a", "type": "detail", "goal": "Read it.", "evals": evals}
    )
    visit = Visit(f"{origin}/list", next=".next", max_pages=2, quiet=0.1)
    await capture_in(guarded, visit, "har", candidate)
    assert load_examples(tmp_path)[0].tags == tags
