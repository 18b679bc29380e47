"""Renders the templates in `web/`. Styles and scripts are inlined, so a page needs nothing else."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bananalyze.errors import printable
from bananalyze.files import open_atomic
from bananalyze.report.summary import Summary
from bananalyze.report.text import tables, wording
from bananalyze.types.run import RunManifest

_SCRIPTS = (
    *("dom.js", "redraw.js", "answers.js", "source.js", "steps.js", "episode.js", "table.js"),
    *("address.js", "place.js", "main.js"),
)
_TEMPLATES = Environment(
    loader=PackageLoader("bananalyze.report.html", "web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
)


def render_overview(summary: Summary, *, running: bool) -> str:
    return _render("overview.html", summary=summary, manifest=summary.manifest, running=running)


def render_report(manifest: RunManifest, *, overview: str, live: bool) -> str:
    title = wording.run_label(manifest)
    return render_page("report.html", _SCRIPTS, live=live, title=title, overview=Markup(overview))


def render_page(
    template: str, scripts: Sequence[str] = (), *, live: bool = False, **values: object
) -> str:
    """The page up to its data. Its policy lets no script run but ours, and no request leave."""
    script = Markup("\n").join(map(_asset, scripts))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = ["default-src 'none'", "style-src 'unsafe-inline'"]
    policy += [f"script-src 'sha256-{digest}'"] if scripts else []
    policy += ["img-src 'self' data:", "connect-src 'self'"] if live else ["img-src data:"]
    return _render(template, script=script, policy="; ".join(policy), live=live, **values)


def write_page(path: Path, page: str, blocks: Iterable[tuple[str, object]]) -> None:
    """Ends the page with named blocks of data, each of which it parses only when it needs it."""
    with open_atomic(path) as stream:
        stream.write(page.encode())
        for name, value in blocks:
            # With no "<" in it, nothing in the data can end its element.
            data = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
            stream.write(f'<script type="application/json" id="{name}">{data}</script>\n'.encode())
        stream.write(b"</body>\n</html>\n")


def _render(template: str, **values: object) -> str:
    page = _TEMPLATES.get_template(template)
    return page.render(wording=wording, tables=tables, asset=_asset, **values)


def _asset(name: str) -> Markup:
    return Markup((files("bananalyze.report.html") / "web" / name).read_text(encoding="utf-8"))
