"""The review page and its requests, which are answered only for that page."""

import asyncio
import secrets
import shlex
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Query, Request, Response
from fastapi.staticfiles import StaticFiles

from bananalyze.catalog.dataset import Dataset
from bananalyze.server.responses import json_response
from bananalyze.server.review.edits import Edit
from bananalyze.server.review.snapshots import Snapshots
from bananalyze.server.review.store import ReviewStore, why_not_editable
from bananalyze.server.review.values import as_json, blank_answer, values_of
from bananalyze.sessions.errors import ApiError
from bananalyze.sites.interactive import render
from bananalyze.types.example import UNREVIEWED

TOKEN_HEADER = "X-Review-Token"

_TEMPLATES = render.templates(Path(__file__).with_name("templates"))
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-src 'none'; object-src 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
}

Id = Annotated[str, Query(alias="id")]


def add_review(app: FastAPI, dataset: Dataset, *, edit: bool) -> None:
    """With `edit`, the dataset must be one that `why_not_editable` has nothing against."""
    store, snapshots = ReviewStore(dataset), Snapshots(dataset.examples)
    token = secrets.token_urlsafe(32)
    read_only = None if edit else why_not_editable(dataset) or _how_to_edit(dataset)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await snapshots.close()

    def from_the_page(request: Request) -> None:
        """The server's guard has refused a POST that names another origin."""
        is_post = request.method == "POST"
        if is_post and read_only:
            raise ApiError("FORBIDDEN", f"The dataset is read-only. {read_only}")
        sent = request.headers.get(TOKEN_HEADER, "")
        if not secrets.compare_digest(sent.encode(), token.encode()):
            raise ApiError("FORBIDDEN", "This is for the review page alone. Reload that page.")
        if is_post and "origin" not in request.headers:
            raise ApiError("FORBIDDEN", "An edit has to name the origin that it comes from.")

    router = APIRouter(prefix="/review", include_in_schema=False, lifespan=lifespan)

    @router.get("")
    def page() -> Response:
        template = _TEMPLATES.get_template("review.html")
        text = template.render(dataset=dataset.name, token=token, read_only=read_only)
        return Response(text.encode(errors="replace"), 200, _PAGE_HEADERS, "text/html")

    @router.get("/pictures/{name}/{number}")
    def tile(name: str, number: int) -> Response:
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(snapshots.tile(name, number), 200, headers, "image/jpeg")

    router.include_router(_api(store, snapshots), dependencies=[Depends(from_the_page)])
    app.include_router(router)
    app.mount("/static/review", StaticFiles(directory=Path(__file__).with_name("static")))


def _how_to_edit(dataset: Dataset) -> str:
    return f"To edit it, run: bananalyze serve --dataset {shlex.quote(dataset.name)} --edit"


def _api(store: ReviewStore, snapshots: Snapshots) -> APIRouter:
    api = APIRouter(prefix="/api")

    @api.get("/queue")
    def queue() -> Response:
        fields = {"id", "url", "type", "goal", "category", "tags"}
        return json_response(
            [
                {name: getattr(one, name) for name in fields}
                | {"is_unreviewed": UNREVIEWED in one.tags}
                for one in store.examples()
            ]
        )

    @api.get("/example")
    def example(example_id: Id) -> Response:
        return json_response(_described(store, example_id))

    @api.get("/view")
    async def view(example_id: Id, request: Request, page: str | None = None) -> Response:
        chosen, _ = await asyncio.to_thread(store.get, example_id)
        return await _while_wanted(snapshots.view(chosen, page), request)

    @api.get("/findings")
    async def findings(example_id: Id, request: Request) -> Response:
        chosen, _ = await asyncio.to_thread(store.get, example_id)
        return await _while_wanted(snapshots.findings(chosen), request)

    @api.post("/edit")
    def edit(edit: Edit) -> Response:
        change = store.edit(edit.id, edit.version, edit.apply)
        return json_response({"change": change, "example": _described(store, edit.id)})

    @api.post("/undo")
    def undo(change: Annotated[str, Body(embed=True)]) -> Response:
        return json_response({"example": _described(store, store.undo(change))})

    return api


def _described(store: ReviewStore, example_id: str) -> dict[str, Any]:
    example, version = store.get(example_id)
    return {
        "id": example.id,
        "version": version,
        "url": example.url,
        "goal": example.goal,
        "labels": [example.type, example.source, *example.tags],
        "is_unreviewed": UNREVIEWED in example.tags,
        "skip_reason": example.skip_reason,
        "schema": as_json(example.schema_, 2) if example.schema_ else None,
        "blank": as_json(blank_answer(example), 2),
        "checks": [
            {"type": check.type, "answers": [as_json(one, 2) for one in check.accepted]}
            for check in example.evals
        ],
        "values": [value.to_json() for value in values_of(example)],
    }


async def _while_wanted(work: Awaitable[object], request: Request) -> Response:
    """Stops a replay once the reviewer has moved on, so that the next need not wait for it."""
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=0.2))[0]:
            if await request.is_disconnected():
                return Response(status_code=204)
        return json_response(task.result())
    finally:
        task.cancel()
