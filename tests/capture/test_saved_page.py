import json

import pytest

from bananalyze.archives.load import load_archive
from bananalyze.browser.replay import Replay
from bananalyze.capture import saved_page
from bananalyze.capture.candidate import Candidate
from bananalyze.capture.contribute import capture_in
from bananalyze.capture.saved_page import form_values, save_page
from bananalyze.capture.visit import Visit
from tests.capture import library
from tests.support import shared

PAGE = """<!doctype html><meta charset=utf-8><p class=old>Was 99</p><div id=host></div>
<input id=note><input id=pin type=password><input id=gift type=checkbox checked>
<select id=size><option selected>Small<option>Large</select><select id=none><option>A</select>
<textarea id=text>old</textarea><iframe srcdoc="<input id=inner>"></iframe>
<canvas id=flat width=40 height=40>No canvas</canvas><canvas id=deep width=40 height=40></canvas>
<script>
const sheet = new CSSStyleSheet();
sheet.replaceSync('.old { display: none } b::after { content: "€</style>" }');
document.adoptedStyleSheets = [sheet];
const root = host.attachShadow({mode: 'open'});
root.innerHTML = '<style>u { display: none }</style><p class=old>98</p><u>97</u><b>79</b><input>';
root.adoptedStyleSheets = [sheet];
root.querySelector('input').value = 'shaded';
note.value = 'Oak "table"'; pin.value = 'hush-hush-77'; gift.checked = false;
size.value = 'Large'; none.selectedIndex = -1; text.value = 'new\\n<b>';
onload = () => frames[0].inner.value = 'framed';
Object.assign(flat.getContext('2d'), {fillStyle: 'red'}).fillRect(0, 0, 30, 30);
const gl = deep.getContext('webgl');
gl?.clearColor(0, 0, 1, 1); gl?.clear(gl.COLOR_BUFFER_BIT);
</script>"""


@pytest.fixture
def captured(guarded, site, tmp_path, monkeypatch):
    async def capture(markup, expected):
        monkeypatch.setitem(library._PAGES, "/page", markup)
        evals = [{"type": "json_match", "expected": expected}]
        candidate = Candidate(
            tmp_path, {"id": "a", "type": "detail", "goal": "Read it.", "evals": evals}
        )
        return await capture_in(guarded, Visit(f"{site.url}/page", quiet=0.1), "mhtml", candidate)

    return capture


async def test_the_replay_looks_as_the_page_did(captured, guarded, page, site, tmp_path):
    report = await captured(PAGE, "Large")
    assert report.is_stored and "differ" not in json.dumps(report.notes), report
    archive = load_archive(tmp_path / "snapshots/a/index.mhtml")
    assert not any(b"hush" in item.body for item in archive.exchanges)
    await page.goto(archive.url)
    await page.fill("#pin", "")
    await page.locator("#pin").blur()
    markup, values = await page.content(), await form_values(page)
    assert {"size: Large", "inner: framed", "input: shaded"} <= set(values.splitlines())
    await save_page(page)
    assert (await page.content(), await form_values(page)) == (markup, values)
    async with Replay(archive) as replay, await replay.new_context(guarded) as context:
        await (copy := await context.new_page()).goto(archive.url)
        assert await form_values(copy) == values
        for part in ("#flat", "#deep", "#host"):
            assert await copy.locator(part).screenshot() == await page.locator(part).screenshot()


async def test_a_replay_that_has_lost_a_value_is_refused(captured, monkeypatch):
    editor = saved_page._editor().replace("[keepValues, ", "[")
    monkeypatch.setattr(saved_page, "_editor", lambda: editor)
    report = await captured(PAGE, "Large")
    assert not report.is_stored and "lost the value" in report.problems[0].message


@pytest.mark.parametrize(("name", "value"), [("form-values", "Large"), ("adopted-sheet", "79")])
async def test_pages_that_once_replayed_wrongly(captured, name, value):
    report = await captured(shared("replay-faults", "pages", f"{name}.html").read_text(), value)
    assert report.is_stored and "differ" not in json.dumps(report.notes), report
