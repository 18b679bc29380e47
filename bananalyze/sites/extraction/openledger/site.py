from collections.abc import Iterator
from itertools import product

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, slug
from bananalyze.sites.extraction.web import Response, SiteRequest, json_response

COLUMNS = ("name", "company_number", "status", "net_assets")


class Openledger(Site):
    category, subcategory = "finance", "company-register"
    tags = ("client-rendered", "meaningless-classes")

    def populate(self) -> None:
        self.sectors: dict[str, list[Row]] = {}
        for sector, trades in self.words["sectors"].items():
            names = list(product(self.words["towns"] + self.words["surnames"], trades))
            chosen = sorted(self.random.sample(names, self.random.randint(50, 80)))
            self.sectors[slug(sector)] = [self._company(*name) for name in chosen]
        self.companies = {
            item["company_number"]: item for sector in self.sectors.values() for item in sector
        }

    def _company(self, owner: str, trade: str) -> Row:
        number = f"0{self.number(7)}"
        people = self.phrases(5, "given_names", "surnames")
        directors = people[2 : self.random.randint(3, 5)]
        officers = [
            {"name": people[0], "role": "Secretary", "resigned": None},
            {"name": people[1], "role": "Director", "resigned": self.day(2023).isoformat()},
            *({"name": name, "role": "Director", "resigned": None} for name in directors),
        ]
        return {
            "url": f"/company/{number}",
            "name": f"{owner} {trade} {self.word('forms')}",
            "former_name": f"{self.word('towns')} Ventures Ltd",
            "company_number": number,
            "status": self.word("statuses"),
            "incorporated": self.day(1988, 12_000).isoformat(),
            "office": f"{self.random.randint(1, 90)} {self.word('streets')}, {self.word('towns')}",
            "net_assets": self.maybe(0.85, self.random.randint(-400_000, 2_500_000)),
            "officers": self.random.sample(officers, len(officers)),
            "directors": directors,
        }

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["sector" | "company", _]:
                return self.render("shell")
            case ["api", "sector", key] if key in self.sectors:
                shown = ("url", "incorporated", *COLUMNS)
                return json_response([_only(item, *shown) for item in self.sectors[key]])
            case ["api", "company", key] if key in self.companies:
                profile = ("former_name", "office", "incorporated", *COLUMNS)
                return json_response(_only(self.companies[key], *profile))
            case ["api", "company", key, "officers"] if key in self.companies:
                return json_response(self.companies[key]["officers"])
        return None

    def listings(self) -> list[Listing]:
        names = {slug(name): name for name in self.words["sectors"]}
        return [Listing(names[key], f"/sector/{key}", items) for key, items in self.sectors.items()]

    def script_requests(self) -> Iterator[SiteRequest]:
        yield from (SiteRequest(f"/api/sector/{key}") for key in self.sectors)
        for number in self.companies:
            yield SiteRequest(f"/api/company/{number}")
            yield SiteRequest(f"/api/company/{number}/officers")

    def tasks(self) -> Iterator[Task]:
        for number, (key, companies) in enumerate(self.sectors.items()):
            company = self.random.choice(companies)
            fields, tags = [*COLUMNS, "incorporated"], []
            if number % 2:
                fields, tags = ["name", "company_number", "directors"], ["tabs"]
            goal = "Extract the company on this page."
            yield Task("detail", company["url"], goal, fields, [company], tags)

            path, virtual = f"/sector/{key}", ("virtual-list",)
            whole = Scope(path, companies, "every company in this table, to its last row.", virtual)
            active = Scope(
                path,
                [item for item in companies if item["status"] == "Active"],
                'every company in this table, to its last row, whose status is "Active".',
                virtual,
            )
            yield (active if number % 2 else whole).links()
            yield (whole if number % 2 else active).table(COLUMNS)


def _only(row: Row, *fields: str) -> Row:
    return {field: row[field] for field in fields}
