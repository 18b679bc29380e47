"""Everything under /ui: the launch link, and each site's pages and actions for one session."""

import re
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from bananalyze.sessions.errors import ApiError
from bananalyze.sessions.store import Session, Store
from bananalyze.sessions.visits import act, form_of, note_refusal, show_page, site_of
from bananalyze.sites.interactive.apps import SITES
from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.site import InteractiveSite
from bananalyze.sites.interactive.world import Missing, Refusal

COOKIE = "s"

_NO_SUCH_PAGE = "There is no such page."
_ONE_SESSION = "A browser holds only the session that was launched last."


def session_pages(store: Store) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.api_route("/ui/{address:path}", methods=["GET", "HEAD"])
    async def show(address: str, request: Request) -> Response:
        sub_site, _, path = address.rstrip("/").partition("/")
        if sub_site not in SITES:
            raise ApiError("NOT_FOUND", _NO_SUCH_PAGE)
        # A link checker's HEAD must not spend the token.
        if "lk" in request.query_params and request.method == "GET":
            return _launch(store, request, sub_site)
        with store.visit(request.cookies.get(COOKIE, "")) as session:
            if path not in _own_site(session, sub_site).pages:
                raise ApiError("NOT_FOUND", _NO_SUCH_PAGE)
            try:
                page = show_page(session, path, Form(request.query_params.multi_items()))
            except Refusal as refusal:
                raise _as_error(refusal) from None
        return HTMLResponse(page)

    @router.api_route("/ui/{address:path}", methods=["POST", "PUT", "PATCH", "DELETE"])
    async def change(address: str, request: Request) -> Response:
        sub_site, _, name = address.partition("/")
        form = await form_of(request)
        with store.visit(request.cookies.get(COOKIE, "")) as session:
            if session.status is not None:
                raise ApiError("CONFLICT", "This session has finished, so nothing can be changed.")
            if form.get("session") not in ("", session.id):
                raise ApiError("CONFLICT", f"This page is from another session. {_ONE_SESSION}")
            site = _own_site(session, sub_site)
            if name not in site.actions:
                raise ApiError("NOT_FOUND", "There is no such action.")
            if request.method != "POST":
                raise ApiError("METHOD_NOT_ALLOWED", "An action takes POST.")
            try:
                go_to = act(session, name, form).go_to
                place = _within(site, form.get("back")) if go_to is None else site.home + go_to
            except Refusal as refusal:
                if "text/html" not in request.headers.get("accept", ""):
                    raise _as_error(refusal) from None
                note_refusal(session, name, form, refusal)
                place = _within(site, form.get("retry") or form.get("back"))
        return RedirectResponse(place, 303)

    return router


def _launch(store: Store, request: Request, sub_site: str) -> Response:
    cookie = store.redeem(request.query_params["lk"], sub_site)
    response = RedirectResponse(request.url.remove_query_params("lk"), 302)
    secure = request.url.scheme == "https"
    response.set_cookie(COOKIE, cookie, path="/ui", httponly=True, samesite="lax", secure=secure)
    return response


def _own_site(session: Session, sub_site: str) -> InteractiveSite[Any]:
    own = site_of(session)
    if sub_site != own.id:
        message = f"This browser's session is for {own.home} only. {_ONE_SESSION}"
        raise ApiError("FORBIDDEN", message, own_site=own.id)
    return own


def _within(site: InteractiveSite[Any], address: str) -> str:
    """A form says where to go back to, which may only be a page of its own site."""
    own = re.fullmatch(rf"{site.home}(/[a-z]+)?(\?[\w%&=+.~-]{{0,4000}})?", address, re.ASCII)
    return address if own else site.home


def _as_error(refusal: Refusal) -> ApiError:
    return ApiError("NOT_FOUND" if isinstance(refusal, Missing) else "BAD_REQUEST", str(refusal))
