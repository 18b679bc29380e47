import json
from collections.abc import Iterator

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
from bananalyze.sites.extraction.web import Response, SiteRequest, json_response

PAGE_SIZE = 8
CARD_FIELDS = ("title", "company", "location", "salary_min", "salary_max")


class Hirewell(Site):
    category, subcategory = "jobs", "job-board"
    tags = ("client-rendered", "meaningless-classes")

    def populate(self) -> None:
        self.teams = {
            slug(team): [self._job(roles) for _ in range(self.row_count(PAGE_SIZE))]
            for team, roles in self.words["teams"].items()
        }
        self.jobs = {job["id"]: job for jobs in self.teams.values() for job in jobs}

    def _job(self, roles: list[str]) -> Row:
        identifier = str(self.number(7))
        title = self.word("levels") + self.random.choice(roles)
        lowest = self.maybe(0.7, self.random.randrange(52_000, 170_000, 500))
        qualifications = self.some("qualifications", 6)
        return {
            "id": identifier,
            "url": f"/job/{identifier}/{slug(title)}",
            "title": title,
            "company": self.word("companies"),
            "location": self.word("cities"),
            "arrangement": self.word("arrangements"),
            "salary_min": lowest,
            "salary_max": lowest and lowest + self.random.randrange(10_000, 50_000, 2500),
            "employment_type": self.word("employment_types"),
            "posted": self.day(2025, 120).isoformat(),
            "requirements": qualifications[:4],
            "extras": qualifications[4:],
        }

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["jobs", _] | ["job", _, _]:
                return self.render("shell")
            case ["graphql"]:
                variables = request.json["variables"]
                if request.json["operationName"] == "Job":
                    return json_response({"data": {"job": self.jobs[variables["id"]]}})
                return json_response({"data": {"search": self._search(**variables)}})
        return None

    def _search(self, team: str, page: int) -> Row:
        jobs = self.teams[team]
        pages = pages_of(jobs, PAGE_SIZE)
        # The featured job that heads a page also stands in its own place on another.
        featured = pages[page % len(pages)][1]
        shown = ("url", "arrangement", "employment_type", *CARD_FIELDS)
        nodes = [
            {"featured": job is featured, **{field: job[field] for field in shown}}
            for job in (featured, *pages[page - 1])
        ]
        return {"totalCount": len(jobs), "pageCount": len(pages), "nodes": nodes}

    def listings(self) -> list[Listing]:
        names = {slug(name): name for name in self.words["teams"]}
        return [Listing(names[key], f"/jobs/{key}", jobs) for key, jobs in self.teams.items()]

    def script_requests(self) -> Iterator[SiteRequest]:
        for team, jobs in self.teams.items():
            for page in range(len(pages_of(jobs, PAGE_SIZE))):
                yield self._query("Search", team=team, page=page + 1)
        for identifier in self.jobs:
            yield self._query("Job", id=identifier)
            yield SiteRequest(f"/apply/{identifier}")

    def _query(self, name: str, **variables: object) -> SiteRequest:
        query = f"{self.words['queries'][name]} {self.words['fragment']}"
        body = json.dumps({"operationName": name, "variables": variables, "query": query})
        return SiteRequest("/graphql", body.encode(), "application/json")

    def tasks(self) -> Iterator[Task]:
        for number, (team, jobs) in enumerate(self.teams.items()):
            job = self.random.choice(jobs)
            fields = ["title", "company", "location", "employment_type", "posted"]
            if number % 2:
                fields = ["title", "salary_min", "salary_max", "requirements"]
            yield Task("detail", job["url"], "Extract the job posting on this page.", fields, [job])

            whole = Scope(
                f"/jobs/{team}",
                jobs,
                "every job in this search, across all its pages. "
                "A featured job repeats an ordinary result: count each job once.",
                ("pagination", "graphql", "repeated-rows"),
            )
            part = Scope(
                f"/jobs/{team}",
                jobs[:PAGE_SIZE],
                "every job on the first page of results. Leave out the featured job.",
                ("sponsored-rows",),
            )
            yield from in_turn(number, whole, part, ["url", *CARD_FIELDS])
