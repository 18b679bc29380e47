from collections.abc import Iterator
from itertools import product

from bananalyze.sites.extraction.site import (
    Listing,
    Row,
    Scope,
    Site,
    Task,
    in_turn,
    pages_of,
    slug,
)
from bananalyze.sites.extraction.web import Response, SiteRequest

PAGE_SIZE = 10


class Quillon(Site):
    category, subcategory = "education", "library"
    tags = ("frames",)

    def populate(self) -> None:
        self.subjects: dict[str, Row] = {}
        for name, topics in self.words["subjects"].items():
            titles = [form.format(topic) for form, topic in product(self.words["titles"], topics)]
            chosen = self.random.sample(titles, self.row_count(PAGE_SIZE))
            books = sorted(
                (self._book(title, name) for title in chosen), key=lambda book: book["author"]
            )
            pages = pages_of(books, PAGE_SIZE)
            self.subjects[slug(name)] = {"name": name, "books": books, "pages": pages}
        self.books = {book["id"]: book for item in self.subjects.values() for book in item["books"]}

    def _book(self, title: str, subject: str) -> Row:
        identifier, year = f"b{self.number(7)}", self.random.randint(1948, 2021)
        branches = self.some("branches", 4)
        on_shelf = branches[: self.random.randint(1, 3)]
        return {
            "id": identifier,
            "url": f"/record/{identifier}",
            "title": title[0].upper() + title[1:],
            "author": f"{self.word('surnames')}, {self.word('given_names')}",
            "illustrator": self.maybe(0.5, f"{self.word('surnames')}, {self.word('given_names')}"),
            "place": self.word("towns"),
            "publisher": self.word("publishers"),
            "year": year,
            "length": self.random.randint(90, 640),
            "subject": subject,
            "isbn": f"978{self.number(10)}" if year > 1975 else None,
            "branches": sorted(branches),
            "available_at": sorted(on_shelf),
        }

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["browse", key] if key in self.subjects:
                return self.render("frames", f"/cgi-bin/list?subject={key}&page=1")
            case ["record", key] if key in self.books:
                return self.render("frames", f"/cgi-bin/full?id={key}")
            case ["cgi-bin", "list"]:
                key, page = request.query["subject"], int(request.query["page"])
                return self.render("results", key, self.subjects[key], page)
            case ["cgi-bin", "full"]:
                return self.render("record", self.books[request.query["id"]])
            case ["banner.html" | "menu.html" as name]:
                return self.render(name.removesuffix(".html"))
        return None

    def listings(self) -> list[Listing]:
        return [
            Listing(item["name"], f"/browse/{key}", item["books"])
            for key, item in self.subjects.items()
        ]

    def tasks(self) -> Iterator[Task]:
        for number, (key, subject) in enumerate(self.subjects.items()):
            book = self.random.choice(subject["books"])
            more = ("publisher", "year") if number % 2 else ("available_at",)
            goal = "Extract the book that this catalogue record describes."
            yield Task("detail", book["url"], goal, ("title", "author", "isbn", *more), [book])

            whole = Scope(
                f"/browse/{key}",
                subject["books"],
                "every book found under this subject, across all pages of results.",
                ("pagination", "numbered-links"),
            )
            part = Scope(
                whole.path, subject["pages"][0], "every book on the first page of results."
            )
            yield from in_turn(number, whole, part, ("title", "author", "publisher", "year"))
