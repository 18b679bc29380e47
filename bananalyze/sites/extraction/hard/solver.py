"""The reference solver of the hard examples. It leaves a site's own pages to that site's solver."""

import re
from datetime import date
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from babel.dates import get_month_names
from playwright.async_api import Page

from bananalyze.sites.extraction.hard.profile import profile_of, words_in
from bananalyze.sites.extraction.solving import Row, number
from bananalyze.sites.rendered import Node, look, until
from bananalyze.types.example import Example


class Solver:
    def __init__(self, page: Page, example: Example, site: str, own: ModuleType) -> None:
        self.page, self.example, self.own = page, example, own
        self.language = (example.language or "en").partition("-")[0]
        self.profile, self.words = profile_of(site), words_in(self.language)
        schema = example.schema_
        self.fields = schema["matches"]["items"]["properties"] if "matches" in schema else schema

    async def solve(self) -> Any:
        await self._close_dialogs()
        if "configure-then-extract" in self.example.tags:
            return await self._configure()
        if "heavy-page" in self.example.tags:
            heading = f"{self.words['overview']}|{self.words['spotlight']}"
            rows = self._cards((await look(self.page)).beside(heading))
        elif urlsplit(self.example.url).path == "/search":
            rows = await self._results()
        else:
            rows = [{"url": row["url"]} for row in await self.own.rows(self.page, self.example)]
        rows = await self._with_details(rows)
        return rows[0] if self.example.intent == "detail" else rows

    async def _close_dialogs(self) -> None:
        while await (dialogs := self.page.get_by_role("dialog")).count():
            await dialogs.first.get_by_role("button").first.click()

    async def _configure(self) -> Row:
        goal, words = self.example.goal, self.words
        async with self.page.expect_navigation():
            await self.page.get_by_role("link", name=words["search"]).click()
        if section := re.search(rf'in the {self.profile.section} "(.+?)"', goal):
            await self._choose(words["section"], section[1])
            await self._submit()
        searched = await self._count()
        if await (folded := self.page.locator("summary", has_text=words["filters"])).count():
            await folded.click()
        if word := re.search(r'contains "(.+?)"', goal):
            await self.page.get_by_label(words["keywords"], exact=True).fill(word[1])
        for column in (self.profile.columns[name] for name in self.profile.facets):
            if value := re.search(rf'whose {column.noun} is "(.+?)"', goal):
                await self._choose(column.label, value[1])
        most = await self._set_amount(goal)
        await self._submit()
        matches = await self._with_details(await self._results(most))
        return {"searched": searched, "match_count": len(matches), "matches": matches}

    async def _set_amount(self, goal: str) -> int | None:
        """Sets the limit and the order that the goal names, and returns how many rows it wants."""
        if not self.profile.amount:
            return None
        label = self.profile.columns[self.profile.amount].label
        for end, way in (("low", "at least|on or after"), ("high", "at most|on or before")):
            if limit := re.search(rf"is (?:{way}) ([\d-]+)", goal):
                await self.page.get_by_label(f"{label} {self.words[end]}").fill(limit[1])
        if top := re.search(r"only the (\d+) with the (\w+)", goal):
            way = "rising" if top[2] in ("lowest", "earliest") else "falling"
            await self._choose(self.words["order"], f"{label}, {self.words[way]}")
        return int(top[1]) if top else None

    async def _choose(self, label: str, value: str) -> None:
        if await (menu := self.page.get_by_role("combobox", name=label, exact=True)).count():
            await menu.select_option(label=value)
        else:
            group = self.page.get_by_role("group", name=label, exact=True)
            await group.get_by_label(value, exact=True).check()

    async def _submit(self) -> None:
        async with self.page.expect_navigation():
            await self.page.get_by_role("button", name=self.words["apply"]).click()

    async def _count(self) -> int:
        return int(number((await until(self.page, _status)).text) or 0)

    async def _results(self, most: int | None = None) -> list[Row]:
        wanted = min(await self._count(), most or 10**6)
        found: dict[str, Row] = {}

        def new_rows(body: Node) -> list[Row]:
            rows = self._cards(status.following()) if (status := _status(body)) else []
            return [row for row in rows if row["url"] not in found]

        while len(found) < wanted:
            if found:
                onward = self.page.get_by_role("link", name=self.words["next"], exact=True)
                await onward.or_(self.page.get_by_role("button", name=self.words["more"])).click()
            found |= {row["url"]: row for row in await until(self.page, new_rows)}
        return list(found.values())[:wanted]

    def _cards(self, region: Node | None) -> list[Row]:
        columns = self.profile.columns if "heavy-page" in self.example.tags else self.profile.card
        shown = [name for name in columns if name in self.fields]
        return [
            {
                "url": card.first("a").href,
                self.profile.title: card.heading.text,
                **{name: self._value(card, name) for name in shown},
            }
            for card in (region.children if region else ())
            if card.tag and not card.match(self.words["sponsored"])
        ]

    def _value(self, card: Node, name: str) -> Any:
        text, kind = card.value(re.escape(self.profile.columns[name].label)), self.fields[name]
        if text and kind["type"] == "date":
            day, month, year = text.split()
            months = {word: at for at, word in get_month_names(locale=self.language).items()}
            return date(int(year), months[month], int(day)).isoformat()
        if text and kind["type"] in ("integer", "number"):
            size = number(text, "," if self.language == "de" else ".") or 0
            return -size if "-" in text else size
        return text

    async def _with_details(self, rows: list[Row]) -> list[Row]:
        """Opens each row's own page, if the list lacks a field."""
        whole = []
        for row in rows:
            if not row.keys() >= self.fields.keys():
                await self.page.goto(row["url"])
                row = await self.own.detail(self.page, self.example) | row
            whole.append({name: row[name] for name in self.fields})
        return whole


def _status(body: Node) -> Node | None:
    """The line that counts the results, once they are there."""
    lines = (node for node in body.walk() if node.attributes.get("role") == "status")
    return next((line for line in lines if re.search(r"\d", line.text)), None)
