from collections.abc import Iterator
from datetime import timedelta
from itertools import product

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, in_turn
from bananalyze.sites.extraction.web import Response, SiteRequest

TOPICS_PER_PAGE = 12
POSTS_PER_PAGE = 6


class Sawdust(Site):
    category, subcategory = "community", "forum"
    language = "en-gb"

    def populate(self) -> None:
        self.members = [
            {
                "author": name,
                "author_location": self.maybe(0.6, self.word("towns")),
                "signature": self.maybe(0.5, self.word("signatures")),
                "joined": self.day(2012, 3000),
                "post_count": self.random.randint(20, 9000),
            }
            for name in self.phrases(30, "handles", "handle_ends", joiner="")
        ]
        self.pinned = [self._topic(title, "shop") for title in self.words["pinned"]]
        self.boards: dict[str, Row] = {}
        for name, things in self.words["boards"].items():
            subjects = list(product(self.words["titles"], things))
            topics = [
                self._topic(title.format(thing), thing)
                for title, thing in self.random.sample(subjects, self.row_count(TOPICS_PER_PAGE))
            ]
            topics.sort(key=lambda topic: topic["posts"][-1]["posted"], reverse=True)
            key = str(self.number(2))
            self.boards[key] = {"name": name, "url": f"/viewforum.php?f={key}", "topics": topics}
        self.topics = {
            topic["id"]: topic for board in self.boards.values() for topic in board["topics"]
        }

    def _topic(self, title: str, thing: str) -> Row:
        identifier, day = str(self.number(5)), self.day(2024, 440)
        posts: list[Row] = []
        for _ in range(self.row_count(POSTS_PER_PAGE)):
            opener = self.word("openers").format(thing, n=self.random.randint(3, 40))
            posts.append(
                {
                    **self.random.choice(self.members),
                    "posted": day,
                    "time": f"{self.random.randint(1, 11)}:{self.random.randint(10, 59)} pm",
                    "text": f"{opener} {self.word('closers')}",
                    "quoted": self.maybe(0.35, self.random.choice(posts)) if posts else None,
                }
            )
            day += timedelta(self.random.randint(1, 3))
        return {
            **posts[0],
            "id": identifier,
            "url": f"/viewtopic.php?t={identifier}",
            "title": title[0].upper() + title[1:],
            "posts": posts,
            "replies": len(posts) - 1,
            "views": self.random.randint(150, 24_000),
        }

    def route(self, request: SiteRequest) -> Response | None:
        start = int(request.query.get("start", 0))
        match request.parts, request.query:
            case ["viewforum.php"], {"f": key} if key in self.boards:
                return self.render("board", self.boards[key], start, TOPICS_PER_PAGE)
            case ["viewtopic.php"], {"t": key} if key in self.topics:
                return self.render("topic", self.topics[key], start, POSTS_PER_PAGE)
            case ["viewtopic.php"], {"p": post} if topic := self.topics.get(post[:5]):
                last = topic["replies"] // POSTS_PER_PAGE * POSTS_PER_PAGE
                return self.render("topic", topic, last, POSTS_PER_PAGE)
        return None

    def listings(self) -> list[Listing]:
        return [Listing(item["name"], item["url"], item["topics"]) for item in self.boards.values()]

    def tasks(self) -> Iterator[Task]:
        paged = ("pagination", "numbered-links")
        for number, board in enumerate(self.boards.values()):
            topics = board["topics"]
            topic, thread = self.random.sample(topics, 2)
            fields = ("title", "author", "posted", "text", "author_location")
            goal = "Extract the post that opens this topic."
            yield Task("detail", topic["url"], goal, fields, [topic])

            whole = Scope(
                board["url"],
                [*self.pinned, *topics],
                "every topic of this forum, across all its pages. "
                "Include the announcements, each once.",
                (*paged, "repeated-rows"),
            )
            part = Scope(
                f"{board['url']}&start={TOPICS_PER_PAGE}",
                topics[TOPICS_PER_PAGE : 2 * TOPICS_PER_PAGE],
                "every topic on this page only. Leave out the announcements.",
            )
            if number % 4 == 3:
                yield part.links()
                subject = "every post in this topic, across all its pages."
                yield Scope(thread["url"], thread["posts"], subject, paged).table(fields[1:4])
            else:
                yield from in_turn(number, whole, part, ("title", "author", "replies", "views"))
