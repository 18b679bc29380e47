from collections.abc import Iterator
from datetime import timedelta

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task
from bananalyze.sites.extraction.web import Response, SiteRequest, json_response

PAGE_SIZE = 10
CARD_FIELDS = ("name", "latest_version", "weekly_downloads", "licence")


class Packwright(Site):
    category, subcategory = "software", "releases"
    tags = ("shadow-dom",)

    def populate(self) -> None:
        self.topics: dict[str, list[Row]] = {}
        for topic, noun in self.words["topics"].items():
            names = self.phrases(self.row_count(PAGE_SIZE), "stems", "endings", joiner="")
            packages = [self._package(f"{name}-{topic}", noun) for name in names]
            self.topics[topic] = sorted(packages, key=lambda item: -item["weekly_downloads"])
        self.packages = {item["name"]: item for topic in self.topics.values() for item in topic}
        for package in self.packages.values():
            others = [name for name in self.packages if name != package["name"]]
            package["tools"], *package["dependencies"] = self.random.sample(others, 5)

    def _package(self, name: str, noun: str) -> Row:
        releases = list(self._releases())[::-1]
        return {
            "url": f"/package/{name}",
            "name": name,
            "cursor": f"c{self.number(9):x}",
            "summary": f"{self.word('qualities')} {noun}.",
            "licence": self.maybe(0.8, self.word("licences")),
            "weekly_downloads": self.number(self.random.randint(4, 7)),
            "latest_version": releases[0]["version"],
            "releases": releases,
        }

    def _releases(self) -> Iterator[Row]:
        major, minor, patch, day = 1, 0, 0, self.day(2016)
        count = self.random.randint(130, 160)
        for number in range(count):
            yield {
                "version": f"{major}.{minor}.{patch}",
                "released": day,
                "yanked": number % 40 == 7 or (number < count - 1 and self.random.random() < 0.05),
                "changes": self.some("changes", 2),
            }
            day += timedelta(self.random.randint(2, 32))
            major, minor, patch = self.random.choices(
                [(major, minor, patch + 1), (major, minor + 1, 0), (major + 1, 0, 0)], (20, 9, 1)
            )[0]

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["topics", topic] if topic in self.topics:
                return self.render("topic", topic)
            case ["api", "v2", "topics", topic] if topic in self.topics:
                return json_response(self._page(self.topics[topic], request.query.get("cursor")))
            case ["package", name] if name in self.packages:
                return self.render("package", self.packages[name])
            case ["package", name, "releases"] if name in self.packages:
                return self.render("releases", self.packages[name])
        return None

    def _page(self, packages: list[Row], cursor: str | None) -> Row:
        cursors = [item["cursor"] for item in packages]
        start = cursors.index(cursor) if cursor else 0
        shown, end = ("url", "summary", *CARD_FIELDS), start + PAGE_SIZE
        return {
            "items": [{field: item[field] for field in shown} for item in packages[start:end]],
            "next_cursor": cursors[end] if end < len(packages) else None,
        }

    def listings(self) -> list[Listing]:
        return [Listing(name, f"/topics/{name}", items) for name, items in self.topics.items()]

    def script_requests(self) -> Iterator[SiteRequest]:
        for name, packages in self.topics.items():
            yield SiteRequest(f"/api/v2/topics/{name}")
            for first in packages[PAGE_SIZE::PAGE_SIZE]:
                yield SiteRequest(f"/api/v2/topics/{name}?cursor={first['cursor']}")

    def tasks(self) -> Iterator[Task]:
        for number, (topic, packages) in enumerate(self.topics.items()):
            package, other = self.random.sample(packages, 2)
            fields, tags = list(CARD_FIELDS), []
            if number % 2:
                fields, tags = [*CARD_FIELDS[:2], "dependencies"], ["tabs", "client-rendered"]
            goal = "Extract the package on this page."
            yield Task("detail", package["url"], goal, fields, [package], tags)

            whole = Scope(
                f"/topics/{topic}",
                packages,
                "every package in this topic, across all pages.",
                ("pagination", "cursor", "client-rendered"),
            )
            if number % 2:
                subject = "every package on the first page of this topic."
                yield Scope(whole.path, packages[:PAGE_SIZE], subject).links()
                yield whole.table(CARD_FIELDS)
            else:
                yield whole.links()
                yield Scope(
                    f"{other['url']}/releases",
                    [release for release in other["releases"] if release["yanked"]],
                    "every release on this page that is marked as yanked.",
                    ("long-page",),
                ).table(("version", "released"))
