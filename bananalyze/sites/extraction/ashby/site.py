from base64 import b64encode
from collections.abc import Iterator
from datetime import timedelta
from urllib.parse import urlencode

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


class Ashby(Site):
    category, subcategory = "government", "tenders"
    language = "en-GB"

    def populate(self) -> None:
        self.departments: dict[str, Row] = {}
        for name, works in self.words["departments"].items():
            notices = [self._notice(name, works) for _ in range(self.row_count(PAGE_SIZE))]
            notices.sort(key=lambda notice: notice["closing_date"])
            self.departments[slug(name)] = {
                "name": name,
                "url": f"/Tenders/Search.aspx?dept={slug(name)}",
                "notices": notices,
                "pages": pages_of(notices, PAGE_SIZE),
                "view_state": b64encode(f"Search;dept={name};sort=closing;".encode()).decode(),
            }
        self.notices = {
            notice["id"]: notice for item in self.departments.values() for notice in item["notices"]
        }

    def _notice(self, department: str, works: list[str]) -> Row:
        identifier, officer, published = str(self.number(5)), self.person(), self.day(2025, 140)
        closing = published + timedelta(self.random.randint(40, 160))
        return {
            "id": identifier,
            "url": f"/Tenders/Notice.aspx?id={identifier}",
            "reference": f"ACC/{department[:3].upper()}/25/0{identifier}",
            "title": f"{self.random.choice(works)} - {self.word('towns')}",
            "department": department,
            "procedure": self.word("procedures"),
            "published": published,
            "questions_by": closing - timedelta(10),
            "closing_date": closing,
            "value": self.maybe(0.75, self.random.randrange(25_000, 4_000_000, 500)),
            "officer": officer,
            "contact_email": f"{slug(officer).replace('-', '.')}@{self.host}",
            "documents": self.some("documents", self.random.randint(2, 5)),
        }

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts, request.query:
            case ["Tenders", "Search.aspx"], {"dept": name} if name in self.departments:
                page = request.form.get("__EVENTARGUMENT", "Page$1").removeprefix("Page$")
                return self.render("search", self.departments[name], int(page))
            case ["Tenders", "Notice.aspx"], {"id": notice} if notice in self.notices:
                return self.render("notice", self.notices[notice])
            case ["Tenders", "Documents.aspx"], {"id": notice} if notice in self.notices:
                return self.render("documents", self.notices[notice])
        return None

    def listings(self) -> list[Listing]:
        return [
            Listing(item["name"], item["url"], item["notices"])
            for item in self.departments.values()
        ]

    def script_requests(self) -> Iterator[SiteRequest]:
        for item in self.departments.values():
            for page in range(len(item["pages"])):
                form = {
                    "__EVENTTARGET": "ctl00$gvNotices",
                    "__EVENTARGUMENT": f"Page${page + 1}",
                    "__VIEWSTATE": item["view_state"],
                }
                body = urlencode(form).encode()
                yield SiteRequest(item["url"], body, "application/x-www-form-urlencoded")

    def tasks(self) -> Iterator[Task]:
        for number, department in enumerate(self.departments.values()):
            notice = self.random.choice(department["notices"])
            fields, tags = ["reference", "title", "closing_date", "value", "contact_email"], []
            if number % 2:
                fields, tags = ["reference", "title", "closing_date", "documents"], ["frames"]
            goal = "Extract the tender notice on this page."
            yield Task("detail", notice["url"], goal, fields, [notice], tags)

            whole = Scope(
                department["url"],
                department["notices"],
                "every notice that this search found, on all pages of the results.",
                ("pagination", "form-post"),
            )
            subject = "every notice on the first page of the results."
            part = Scope(department["url"], department["pages"][0], subject)
            yield from in_turn(number, whole, part, ("reference", "title", "closing_date", "value"))
