"""Finds out why a session failed, by repeating its requests on a world of our own.

The server tells nobody more than pass or fail, so there is nothing that an agent could ask it.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from starlette.requests import Request as ServedRequest

from bananalyze.replay.request import Request
from bananalyze.sessions.store import Session
from bananalyze.sessions.visits import act, form_of, show_page
from bananalyze.sessions.worlds import world_of
from bananalyze.sites.interactive.findings import findings_of
from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.task import InteractiveTask
from bananalyze.sites.interactive.world import Refusal

# A worker that is silent for long is stopped, and that would cost the episode its verdict.
_SECONDS = 20


def explain(task: InteractiveTask, seed: int, served: Iterable[Request]) -> list[dict[str, Any]]:
    """Empty if the requests cannot be repeated, since the verdict stands without its cause."""
    session = Session(0, "", task.id, seed, None, None)
    try:
        asyncio.run(asyncio.wait_for(_repeat(session, served), _SECONDS))
        return [asdict(finding) for finding in findings_of(task, seed, world_of(session))]
    except Exception:
        return []


async def _repeat(session: Session, served: Iterable[Request]) -> None:
    for request in served:
        await asyncio.sleep(0)  # Lets the time limit strike.
        url = urlsplit(request.url)
        name = unquote(url.path).removeprefix("/ui/").partition("/")[2].rstrip("/")
        # A server of another release may have pages and actions that ours has not.
        with suppress(Refusal, KeyError):
            if request.method == "POST":
                act(session, name, await form_of(_as_served(request)))
            else:
                show_page(session, name, Form(parse_qsl(url.query, keep_blank_values=True)))


def _as_served(request: Request) -> ServedRequest:
    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": request.body}

    headers = [(name.encode(), value.encode(errors="replace")) for name, value in request.headers]
    return ServedRequest({"type": "http", "headers": headers}, receive)
