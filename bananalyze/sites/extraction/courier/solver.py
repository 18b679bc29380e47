from playwright.async_api import Page

from bananalyze.sites.extraction.solving import Row, collect, iso_date
from bananalyze.sites.rendered import Node, look
from bananalyze.types.example import Example

_STORY = r"/\d{4}/\d\d/"
_DATE = "%d %B %Y"


async def detail(page: Page, example: Example) -> Row:
    story = (await look(page)).first("article")
    prose = story.first("figure").following() or story
    return {
        "headline": story.heading.text,
        "authors": [link.text for link in story.links("/profile/")],
        "published": iso_date(story.value("Published"), _DATE),
        "updated": iso_date(story.value("Updated"), _DATE),
        "body": "\n\n".join(item.text for item in prose.all("p") if not item.match("Read more:")),
    }


async def rows(page: Page, example: Example) -> list[Row]:
    if "Most read" in example.goal:
        links = (await look(page)).first("aside").links(_STORY)
        return [
            {"rank": rank, "url": link.href, "headline": link.text}
            for rank, link in enumerate(links, start=1)
        ]
    has_ended = False

    def read(body: Node) -> list[Row]:
        nonlocal has_ended
        has_ended = "You have reached the end" in body.text
        return [
            {
                "url": url,
                "headline": teaser.heading.text,
                "published": iso_date(teaser.first("time").text, _DATE),
            }
            for url, teaser in body.first("main").cards(_STORY)
            if not teaser.match("Paid post")
        ]

    async def scroll() -> bool:
        await page.evaluate("scrollTo(0, document.body.scrollHeight)")
        return not has_ended

    return await collect(page, example, read, scroll)
