from collections.abc import Iterator
from datetime import timedelta
from itertools import product

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, in_turn, slug
from bananalyze.sites.extraction.web import Response, SiteRequest, json_response

BATCH = 9


class Courier(Site):
    category, subcategory = "news", "regional"
    language = "en-GB"

    def populate(self) -> None:
        self.sections: dict[str, Row] = {}
        for name, topics in self.words["sections"].items():
            angles = list(product(self.words["frames"], self.words["towns"], topics))
            stories = [
                self._story(name, *angle)
                for angle in self.random.sample(angles, self.row_count(BATCH))
            ]
            stories.sort(key=lambda story: story["published"], reverse=True)
            self.sections[slug(name)] = {
                "name": name,
                "stories": stories,
                "most_read": self.random.sample(stories, 6),
            }
        self.stories = {
            story["url"]: story for item in self.sections.values() for story in item["stories"]
        }

    def _story(self, section: str, frame: str, town: str, topic: str) -> Row:
        published, headline = self.day(2025, 145), frame.format(town=town, topic=topic)
        paragraphs = [
            text.format(
                town=town,
                topic=topic,
                person=self.person(),
                count=self.random.randint(60, 900),
                years=self.random.randint(3, 14),
            )
            for text in self.words["paragraphs"]
        ]
        return {
            "url": f"/{published:%Y/%m}/{slug(headline)}",
            "number": self.number(5),
            "section": section,
            "town": town,
            "headline": headline,
            "first_headline": f"{town} to discuss {topic}",
            "summary": f"Residents and officials weigh the cost of the {topic}.",
            "authors": sorted({self.person() for _ in range(self.random.choice((1, 1, 2)))}),
            "published": published,
            "updated": published + timedelta(self.random.randint(1, 4)),
            "paragraphs": paragraphs,
            "body": "\n\n".join(paragraphs),
        }

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["section", name] if name in self.sections:
                return self.render("section", self.sections[name], self._feed(name, 0))
            case ["api", "feed", name] if name in self.sections:
                feed = self._feed(name, int(request.query["from"]))
                return json_response({"html": self.render("teasers", feed).body.decode()})
        story = self.stories.get(request.target)
        return self.render("story", story) if story else None

    def _feed(self, name: str, start: int) -> Row:
        stories, end = self.sections[name]["stories"], start + BATCH
        return {
            # As when a story is published between two requests, each batch repeats one.
            "stories": stories[max(start - 1, 0) : end],
            "advert": self.words["adverts"][start // BATCH],
            "next": f"/api/feed/{name}?from={end}" if end < len(stories) else None,
        }

    def listings(self) -> list[Listing]:
        return [
            Listing(item["name"], f"/section/{key}", item["stories"])
            for key, item in self.sections.items()
        ]

    def script_requests(self) -> Iterator[SiteRequest]:
        for key, item in self.sections.items():
            for start in range(BATCH, len(item["stories"]), BATCH):
                yield SiteRequest(f"/api/feed/{key}?from={start}")
        for advert in self.words["adverts"]:
            yield SiteRequest(f"/2025/05/{slug(advert)}")

    def tasks(self) -> Iterator[Task]:
        for number, (name, section) in enumerate(self.sections.items()):
            story = self.random.choice(section["stories"])
            fields = ["headline", "authors", "published", "body"][: 4 if number < 4 else 3]
            goal = "Extract the news story on this page, as a reader sees it now."
            tags = ["stale-json-ld"] if number % 2 else []
            yield Task("detail", story["url"], goal, fields, [story], tags)

            whole = Scope(
                f"/section/{name}",
                section["stories"],
                "every story in this section's feed, down to its end, each once. "
                "Leave out paid posts.",
                ("pagination", "infinite-scroll", "sponsored-rows", "repeated-rows"),
            )
            ranked = [{**item, "rank": rank} for rank, item in enumerate(section["most_read"], 1)]
            part = Scope(whole.path, ranked, 'every story under "Most read".')
            columns = ["headline", "url", "published" if number % 2 else "rank"]
            yield from in_turn(number, whole, part, columns)
