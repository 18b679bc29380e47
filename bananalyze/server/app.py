"""The application behind `bananalyze serve`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from bananalyze.catalog.dataset import Dataset
from bananalyze.server.browse import STATIC_FOLDER, browsing_pages
from bananalyze.server.examples import ExampleIndex, examples_api
from bananalyze.server.guard import Guard
from bananalyze.server.previews import Previews
from bananalyze.server.responses import add_error_handlers
from bananalyze.sessions.api import session_api
from bananalyze.sessions.pages import session_pages
from bananalyze.sessions.store import Store
from bananalyze.sites.interactive import render
from bananalyze.version import VERSION


def create_app(store: Store, dataset: Dataset | None, *, loopback_only: bool = True) -> FastAPI:
    """Without a dataset, only the sites and the session API are served."""
    previews = Previews()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await previews.close()
        store.close()

    app = FastAPI(
        title="bananalyze",
        version=VERSION,
        summary="Seeded interactive sites behind a session API, and a dataset to read.",
        openapi_url="/api/openapi.json",
        # FastAPI's own pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.has_home_page = dataset is not None
    app.add_middleware(Guard, loopback_only=loopback_only)
    add_error_handlers(app)
    app.include_router(session_api(store))
    app.include_router(session_pages(store))
    app.mount("/static/sites", StaticFiles(directory=render.STATIC_FOLDER))
    if dataset is not None:
        index = ExampleIndex(dataset)
        app.include_router(examples_api(index, previews))
        app.include_router(browsing_pages(index))
        app.mount("/static/browse", StaticFiles(directory=STATIC_FOLDER))
    return app
