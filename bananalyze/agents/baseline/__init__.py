"""A generic agent without a model: the score to beat. It has no rule for any particular site."""

import re
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from bananalyze.agents.base import AgentResult, AgentRunner
from bananalyze.agents.baseline.guesses import Row, fields_of, guess_record, guess_rows
from bananalyze.errors import InputError, NotRunnable
from bananalyze.sites.rendered import Node, look
from bananalyze.types.example import Example

MAX_PAGES = 50

_ONWARD = re.compile(r"^(next( page)?|(load|show) more|older)\W*$", re.IGNORECASE)
_CLICK_MILLISECONDS = 30_000

# Counting the page's own requests, not seconds, gives the same answer on a loaded machine.
_COUNT_REQUESTS = """(() => {
  let pending = 0;
  const track = (promise) => { pending++; return promise.finally(() => pending--); };
  for (const [owner, name] of [[window, "fetch"], [Response.prototype, "json"],
                               [Response.prototype, "text"]]) {
    const original = owner[name];
    owner[name] = function (...given) { return track(original.apply(this, given)); };
  }
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (...given) {
    send.apply(this, given);
    track(new Promise((resolve) => this.addEventListener("loadend", resolve)));
  };
  window.untilIdle = async () => {
    for (let calm = 0, frames = 0; calm < 4 && frames < 3000; frames++) {
      await new Promise(requestAnimationFrame);
      calm = pending ? 0 : calm + 1;
    }
  };
})()"""


class Baseline(AgentRunner):
    async def run(self, page: Page, example: Example) -> AgentResult:
        is_record = example.intent == "detail" or "configure-then-extract" in example.tags
        if not is_record and example.intent not in ("listing", "listing_detail"):
            raise NotRunnable("The baseline only extracts data.")
        await page.add_init_script(_COUNT_REQUESTS)
        await page.goto(example.url)
        body = await _settled(page)
        fields = {"url": "url"} if example.intent == "listing" else fields_of(example.schema_)
        if is_record:
            return guess_record(body, fields)
        rows: list[Row] = []
        for _ in range(MAX_PAGES):
            known = len(rows)
            rows = list({repr(row): row for row in rows + guess_rows(body, fields)}.values())
            if len(rows) == known or "pagination" not in example.tags:
                break
            await _advance(page)
            body = await _settled(page)
        return rows


async def _settled(page: Page) -> Node:
    # A navigation ends the wait early, and `look` then waits for the next page.
    with suppress(PlaywrightError):
        await page.evaluate("untilIdle()")
    return await look(page)


async def _advance(page: Page) -> None:
    link = page.get_by_role("link", name=_ONWARD)
    control = link.or_(page.get_by_role("button", name=_ONWARD, disabled=False))
    if await control.count():
        with suppress(PlaywrightError):
            await control.first.click(timeout=_CLICK_MILLISECONDS)
    else:
        await page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")


def create(options: dict[str, Any]) -> AgentRunner:
    if options:
        raise InputError(f'The agent "baseline" takes no options, but got: {", ".join(options)}.')
    return Baseline()
