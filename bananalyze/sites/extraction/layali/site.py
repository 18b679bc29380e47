from base64 import urlsafe_b64encode
from collections.abc import Iterator
from datetime import timedelta

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, in_turn, pages_of
from bananalyze.sites.extraction.web import Response, SiteRequest

PAGE_SIZE = 9
_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


class Layali(Site):
    category, subcategory = "events", "culture"
    language = "ar"
    tags = ("arabic",)

    def populate(self) -> None:
        self.kinds: dict[str, Row] = {}
        self.pages: dict[str, tuple[Row, list[Row], str | None]] = {}
        for key, (name, noun) in self.words["kinds"].items():
            themes = self.phrases(self.row_count(PAGE_SIZE), "nouns", "places")
            events = [self._event(f"{noun} {theme}") for theme in themes]
            events.sort(key=lambda event: event["date"])
            kind = self.kinds[key] = {"name": name, "url": f"/ar/{key}", "events": events}
            url = kind["url"]
            for page in pages_of(events, PAGE_SIZE):
                cursor = urlsafe_b64encode(f"event:{page[-1]['number']}".encode()).decode()
                following = f"/ar/{key}?after={cursor}"
                self.pages[url] = (kind, page, None if page[-1] is events[-1] else following)
                url = following
        self.events = {item["url"]: item for kind in self.kinds.values() for item in kind["events"]}

    def _event(self, title: str) -> Row:
        number = self.number(6)
        return {
            "url": f"/ar/event/{number}",
            "number": number,
            "title": title,
            "date": self.day(2025, 190) + timedelta(165),
            "venue": self.word("venues"),
            "district": self.word("districts"),
            "price": self.maybe(0.8, self.random.randrange(25, 400, 5)),
            "organiser": self.word("organisers"),
            "minimum_age": self.maybe(0.6, self.random.choice((12, 15, 16, 18))),
        }

    def digits(self, value: object) -> str:
        return str(value).translate(_DIGITS)

    def route(self, request: SiteRequest) -> Response | None:
        if request.target in self.pages:
            return self.render("agenda", *self.pages[request.target])
        event = self.events.get(request.target)
        return self.render("event", event) if event else None

    def listings(self) -> list[Listing]:
        return [Listing(item["name"], item["url"], item["events"]) for item in self.kinds.values()]

    def tasks(self) -> Iterator[Task]:
        columns = ("title", "date", "venue", "price")
        for number, kind in enumerate(self.kinds.values()):
            event = self.random.choice(kind["events"])
            fields, tags = columns, []
            if number % 2:
                fields, tags = ("title", "price", "organiser", "minimum_age"), ["tabs"]
            goal = "Extract the event on this page. Keep text in Arabic."
            yield Task("detail", event["url"], goal, fields, [event], tags)

            whole = Scope(
                kind["url"],
                kind["events"],
                "every event in this category, on this page and all later ones.",
                ("pagination", "cursor"),
            )
            part = Scope(kind["url"], kind["events"][:PAGE_SIZE], "every event on this page only.")
            yield from in_turn(number, whole, part, columns)
