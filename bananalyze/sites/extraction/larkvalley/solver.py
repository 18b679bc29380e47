from playwright.async_api import Page

from bananalyze.sites.extraction.solving import Row, unfold
from bananalyze.sites.rendered import Node, look
from bananalyze.types.example import Example


async def detail(page: Page, example: Example) -> Row:
    body = await look(page)
    doctors = [link.text.removesuffix(", MD") for link in body.links("/doctors/.")]
    return {"name": body.first("h1").text, "doctors": doctors, **_contact(body.first("main"))}


async def rows(page: Page, example: Example) -> list[Row]:
    await unfold(page)
    cards = (await look(page)).first("main").cards("/locations/.")
    return [{"url": url, "name": card.runs()[0].text, **_contact(card)} for url, card in cards]


def _contact(node: Node) -> Row:
    return {
        "address": node.match(r".+, OR \d{5}"),
        "phone": node.links("^tel:")[0].text,
        "fax": node.value("Fax"),
    }
