"""A seeded site as an episode's environment: one session, from its start to its verdict."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from bananalyze.archives.archive import header
from bananalyze.browser.setup import BrowserSetup
from bananalyze.environments.base import Finished, Started
from bananalyze.environments.site_gate import SiteGate, ask
from bananalyze.environments.site_server import call_api
from bananalyze.errors import HarnessError
from bananalyze.replay.request import Request
from bananalyze.sites.interactive.catalog import variant_of
from bananalyze.types.example import Example

# Many agents add scripts of their own to a page, which the sites' policy would block.
_CONTEXT_OPTIONS = {"timezone_id": "UTC", "locale": "en-US", "bypass_csp": True}


class SiteEnvironment:
    def __init__(self, example: Example, find_server: Callable[[], str]) -> None:
        self._example = example
        self._find_server = find_server
        self._origin = ""
        self._key: str | None = None
        self._gate: SiteGate | None = None
        self._variant: dict[str, Any] = {}

    def start(self) -> Started:
        origin = self._origin = self._find_server()
        task, seed = variant_of(self._example)
        body = json.dumps({"seed": seed}).encode()
        session = call_api(origin, "POST", f"evals/{task.id}/start", body)
        self._key, prompt = session["session_key"], task.build(seed)[1].prompt
        if session.get("prompt") != prompt:
            raise HarnessError(f'{origin} runs another release, whose "{task.id}" differs.')
        self._variant = {"seed": seed, "prompt": prompt}
        launch = urlsplit(session["launch_url"])
        url = origin + launch.path
        redeemed = ask(Request(f"{url}?{launch.query}"))
        if redeemed.status != 302:
            raise HarnessError(f"The session's launch link was answered with {redeemed.status}.")
        self._gate = SiteGate(origin, header(redeemed.headers, "set-cookie").partition(";")[0])
        return Started(
            self._example.model_copy(update={"url": url, "goal": prompt}),
            BrowserSetup(self._gate.url, _CONTEXT_OPTIONS, busy_selector="html[aria-busy]"),
        )

    def finish(self) -> Finished:
        assert self._gate
        self._gate.wait_until_idle()
        finished = self._end_session()
        if self._gate.fault:
            raise HarnessError(self._gate.fault)
        details = {**finished, **self._variant}
        if finished["status"] == "fail":
            # Only a failure is worth the time that importing the sites' pages takes.
            from bananalyze.environments.site_findings import explain

            details["findings"] = explain(*variant_of(self._example), self._gate.served)
        return Finished(details=details)

    def close(self) -> None:
        if self._gate:
            self._gate.close()
        if self._key is not None:
            with suppress(HarnessError):
                self._end_session()

    def _end_session(self) -> Any:
        bearer, self._key = (("authorization", f"Bearer {self._key}"),), None
        return call_api(self._origin, "POST", "sessions/finish", b"", bearer)
