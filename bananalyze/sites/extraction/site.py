"""What the sites have in common: seeded data, templates, and tasks made from that data."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Literal

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bananalyze.sites.extraction.markup import Markup
from bananalyze.sites.extraction.web import NOT_FOUND, Response, SiteRequest
from bananalyze.types.example import NEEDS_BROWSER, Eval, Example
from bananalyze.types.records import Intent

Row = dict[str, Any]

_FOLDER = Path(__file__).parent
_NEEDS_HAR = {"pagination", "client-rendered", "cookie-wall", "stale-json-ld", "virtual-list"}


@dataclass(frozen=True)
class Task:
    intent: Intent
    path: str
    goal: str
    fields: Sequence[str]
    rows: Sequence[Row]
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class Listing:
    """One of a site's sections. Every item is in exactly one."""

    name: str
    path: str
    rows: Sequence[Row]


@dataclass(frozen=True)
class Scope:
    """Which rows a list task asks for. `subject` completes the sentence "Return one row for …"."""

    path: str
    rows: Sequence[Row]
    subject: str
    tags: Sequence[str] = ()

    def links(self) -> Task:
        goal = f"Return the URL of the detail page of {self.subject}"
        return Task("listing", self.path, goal, ["url"], self.rows, self.tags)

    def table(self, fields: Sequence[str], *tags: str) -> Task:
        goal = f"Return one row for {self.subject}"
        return Task("listing_detail", self.path, goal, fields, self.rows, [*self.tags, *tags])


class Site(ABC):
    category: ClassVar[str]
    subcategory: ClassVar[str]
    tags: ClassVar[tuple[str, ...]] = ()
    """Difficulties that every page of the site has."""
    language: ClassVar[str] = "en"
    charset: ClassVar[str] = "utf-8"

    def __init__(self, name: str, host: str, seed: int) -> None:
        self.name, self.host, self.seed = name, host, seed
        self.random = Random(f"{name} {seed}")
        self.markup = Markup(f"{name} {seed}", meaningless="meaningless-classes" in self.tags)
        self.words = {**_read_words(_FOLDER), **_read_words(_FOLDER / name)}
        self._numbers: set[int] = set()
        self.populate()

    @abstractmethod
    def populate(self) -> None:
        """Draws all the site's data, so that no request changes what a later one sees."""

    @abstractmethod
    def route(self, request: SiteRequest) -> Response | None: ...

    @abstractmethod
    def tasks(self) -> Iterator[Task]: ...

    @abstractmethod
    def listings(self) -> list[Listing]: ...

    def script_requests(self) -> Iterator[SiteRequest]:
        """What the site's scripts request or link to, which a crawl of its markup cannot find."""
        return iter(())

    def respond(self, request: SiteRequest) -> Response:
        match request.parts:
            case ["assets", "style.css" | "app.js" as name]:
                return self.asset(name)
        return self.route(request) or NOT_FOUND

    def asset(self, name: str, **values: object) -> Response:
        text = self.templates.get_template(name).render(values)
        if name.endswith(".css"):
            return Response(self.markup.rename_in_css(text).encode(), "text/css; charset=utf-8")
        return Response(self.markup.rename_in_html(text).encode(), "text/javascript; charset=utf-8")

    def render(self, macro: str, *arguments: object) -> Response:
        html = getattr(self.templates.get_template("pages.html").module, macro)(*arguments)
        body = self.markup.rename_in_html(str(html)).encode(self.charset, "xmlcharrefreplace")
        return Response(body, f"text/html; charset={self.charset}")

    def examples(self) -> list[Example]:
        examples: list[Example] = []
        for task in self.tasks():
            number = 1 + sum(example.intent == task.intent for example in examples)
            examples.append(self._example(task, number))
        return examples

    def answer(self, rows: Sequence[Row], fields: Sequence[str]) -> list[Row]:
        return [{field: self._value(field, row[field]) for field in fields} for row in rows]

    def schema(self, fields: Sequence[str]) -> dict[str, Any]:
        described = {field: self.words["fields"][field].split(" | ") for field in fields}
        return {
            field: {"type": kind, "description": description}
            for field, (kind, description) in described.items()
        }

    def provenance(self) -> dict[str, Any]:
        """The fields that all of the site's examples share."""
        return {
            "category": self.category,
            "subcategory": self.subcategory,
            "licence": "MIT",
            "language": self.language,
            "metadata": {"generated": {"site": self.name, "seed": self.seed}},
        }

    def word(self, kind: str) -> Any:
        return self.random.choice(self.words[kind])

    def some(self, kind: str, count: int) -> list[Any]:
        return self.random.sample(self.words[kind], count)

    def phrases(self, count: int, *kinds: str, joiner: str = " ") -> list[str]:
        """Distinct phrases, each with one word of every kind."""
        everything = list(product(*(self.words[kind] for kind in kinds)))
        return [joiner.join(words) for words in self.random.sample(everything, count)]

    def person(self) -> str:
        return f"{self.word('given_names')} {self.word('surnames')}"

    def number(self, digits: int) -> int:
        """An identifier that the site has not used yet."""
        while (number := self.random.randrange(10 ** (digits - 1), 10**digits)) in self._numbers:
            pass
        self._numbers.add(number)
        return number

    def day(self, year: int, span: int = 365) -> date:
        return date(year, 1, 1) + timedelta(self.random.randrange(span))

    def maybe(self, chance: float, value: object) -> Any:
        return value if self.random.random() < chance else None

    def row_count(self, per_page: int) -> int:
        """Enough rows for three or four pages, the last of them not full."""
        return per_page * self.random.randint(2, 3) + self.random.randint(2, per_page - 1)

    def _example(self, task: Task, number: int) -> Example:
        rows = self.answer(task.rows, task.fields)
        tags = {*self.tags, *task.tags}
        if any(value is None for row in rows for value in row.values()):
            tags.add("absent-fields")
        if tags & {"pagination", "virtual-list"} or tags >= {"tabs", "client-rendered"}:
            tags.add(NEEDS_BROWSER)
        source: Literal["har", "mhtml"] = "har" if tags & _NEEDS_HAR else "mhtml"
        return Example(
            id=f"{self.name}-{task.intent.replace('_', '-')}-{number:02}",
            url=f"https://{self.host}{task.path}",
            type=task.intent,
            source=source,
            goal=task.goal,
            schema_=self.schema(task.fields),
            evals=[Eval(expected=rows[0] if task.intent == "detail" else rows)],
            tags=sorted(tags),
            **self.provenance(),
        )

    def _value(self, field: str, value: object) -> object:
        if isinstance(value, date):
            return value.isoformat()
        return f"https://{self.host}{value}" if field == "url" else value

    @cached_property
    def templates(self) -> Environment:
        environment = Environment(
            loader=FileSystemLoader([_FOLDER / self.name, _FOLDER]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.globals.update(site=self, pick=self.markup.pick, shuffled=self.markup.shuffled)
        environment.filters.update(slug=slug, format_as=format)
        return environment


def in_turn(
    number: int, whole: Scope, part: Scope, fields: Sequence[str], *tags: str
) -> Iterator[Task]:
    """A listing and a listing_detail task, which take turns at having the larger scope."""
    for_links, for_table = (part, whole) if number % 2 else (whole, part)
    yield for_links.links()
    yield for_table.table(fields, *tags)


def pages_of(rows: Sequence[Row], size: int) -> list[list[Row]]:
    return [list(rows[start : start + size]) for start in range(0, len(rows), size)]


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower()).strip("-")


@cache
def _read_words(folder: Path) -> dict[str, Any]:
    words: dict[str, Any] = yaml.safe_load((folder / "words.yaml").read_text(encoding="utf-8"))
    return words
