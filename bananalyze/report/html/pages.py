"""Renders the templates in `web/`. Styles and scripts are inlined, so a page needs nothing else."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bananalyze.errors import printable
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


def render(template: str, **values: object) -> str:
    page = _TEMPLATES.get_template(template)
    return page.render(wording=wording, tables=tables, asset=_asset, **values)


def render_overview(summary: Summary, *, running: bool) -> str:
    return render("overview.html", summary=summary, manifest=summary.manifest, running=running)


def render_report(manifest: RunManifest, *, overview: str, live: bool) -> str:
    """The page up to its data. Its policy lets no script run but ours, and no request leave."""
    script = Markup("\n").join(map(_asset, _SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    reach = "img-src 'self' data:; connect-src 'self'" if live else "img-src data:"
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; {reach}"
    values = {"title": wording.run_label(manifest), "overview": Markup(overview), "live": live}
    return render("report.html", script=script, policy=policy, **values)


def _asset(name: str) -> Markup:
    return Markup((files("bananalyze.report.html") / "web" / name).read_text(encoding="utf-8"))
