"""An error as a person in a browser sees it: the sentence, and a way on."""

from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

from fastapi import Request

from bananalyze.sessions.errors import ApiError
from bananalyze.sessions.pages import COOKIE
from bananalyze.sites.interactive import render
from bananalyze.sites.interactive.apps import SITES

_TEMPLATES = render.templates(Path(__file__).with_name("templates"))
_HEADINGS = {
    "AUTH_INVALID": "No open session",
    "CONFLICT": "Nothing was changed",
}
# The framework's own sentence would only repeat the heading.
_SENTENCES = {"Not Found.": "There is no such page."}


def wants_page(request: Request) -> bool:
    is_api = request.scope["path"].startswith("/api/")
    return "text/html" in request.headers.get("accept", "") and not is_api


def error_page(request: Request, error: ApiError) -> bytes:
    page = _TEMPLATES.get_template("error.html").render(
        heading=_HEADINGS.get(error.code, HTTPStatus(error.status).phrase.capitalize()),
        sentence=_SENTENCES.get(str(error), str(error)),
        links=list(_ways_on(request, error)),
    )
    return page.encode(errors="replace")


def _ways_on(request: Request, error: ApiError) -> Iterator[tuple[str, str]]:
    section, name, *_ = f"{request.scope['path']}//".split("/")[1:]
    site = SITES.get(error.own_site or name) if section == "ui" else None
    if site and error.code != "AUTH_INVALID":
        yield f"{'Go' if error.own_site else 'Back'} to {site.name}", site.home
    elif site and "lk" in request.query_params and COOKIE in request.cookies:
        yield "Go on with this browser's session", site.home
    if section == "examples":
        yield "All examples", "/examples"
    if getattr(getattr(request.scope.get("app"), "state", None), "has_home_page", True):
        yield "Choose a task" if section == "ui" else "Home page", "/"
