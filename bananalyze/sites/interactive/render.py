"""Turns a page of a site into HTML."""

import zlib
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bananalyze.sites.interactive import words
from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.site import InteractiveSite
from bananalyze.sites.interactive.world import Flash, World

STATIC_FOLDER = Path(__file__).with_name("static")


def templates(*folders: Path) -> Environment:
    """Templates in these folders, which may use the sites' own parts. All text is escaped."""
    environment = Environment(
        loader=FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        clock=words.clock,
        counted=words.counted,
        initials=words.initials,
        long_date=words.long_date,
        money=words.money,
        month_of=words.month_of,
        short_date=words.short_date,
        hue=lambda text: zlib.crc32(text.encode()) % 360,
    )
    environment.globals.update(days=words.days)
    return environment


_TEMPLATES = templates()


class PageRequest:
    """What a template knows of the request. Macros take it as their first argument."""

    def __init__(
        self,
        site: InteractiveSite[Any],
        path: str,
        query: Form,
        session_id: str,
        flash: Flash | None,
    ) -> None:
        self.site = site
        self.path = path
        self.query = query
        self.session_id = session_id
        self.flash = flash
        self.dialog = query.get("dialog")

    def to(self, path: str = "", /, **query: object) -> str:
        address = f"{self.site.home}/{path}".rstrip("/")
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return f"{address}?{urlencode(given)}" if given else address

    def here(self, /, **changes: object) -> str:
        """This page with some parameters changed."""
        kept = {name: self.query.get(name) for name in self.query.values}
        return self.to(self.path, **{**kept, **changes})

    def beneath(self, **changes: object) -> str:
        """This page without its dialog."""
        return self.here(**{"dialog": None, "row": None, **changes})

    def typed(self, action: str, name: str, otherwise: list[Any]) -> list[str]:
        """What a refused form held, so that nothing has to be typed again."""
        if self.flash and self.flash.typed is not None and self.was_refused(action):
            return self.flash.typed.get(name, [])
        return [str(value) for value in otherwise if value is not None]

    def was_refused(self, action: str) -> bool:
        return self.flash is not None and self.flash.action == action

    def blames(self, action: str, name: str) -> bool:
        return self.flash is not None and (self.flash.action, self.flash.field) == (action, name)


def render(world: World, visit: PageRequest, *, finished: bool) -> str:
    template, view = visit.site.pages[visit.path]
    context = view(world, visit.query)
    return _TEMPLATES.get_template(template).render(
        context, world=world, v=visit, finished=finished
    )
