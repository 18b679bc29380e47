from playwright.async_api import Page

from bananalyze.sites.extraction.solving import Row, clicking, collect, number
from bananalyze.sites.rendered import Node, look
from bananalyze.types.example import Example


async def detail(page: Page, example: Example) -> Row:
    await _decline_cookies(page)
    await page.get_by_role("tab", name="Technische Daten").click()
    main = (await look(page)).first("main")
    return {
        "name": main.heading.text,
        "material": main.value("Material"),
        "ean": main.value("EAN"),
        "warranty_years": number(main.value("Herstellergarantie")),
        **_offer(main),
    }


async def rows(page: Page, example: Example) -> list[Row]:
    await _decline_cookies(page)
    return await collect(page, example, _products, clicking(page, "^(Mehr|Weitere) "))


async def _decline_cookies(page: Page) -> None:
    if await (button := page.get_by_role("button", name="Nur notwendige")).count():
        await button.click()


def _products(body: Node) -> list[Row]:
    return [
        {"url": url, "name": box.first("a").text, **_offer(box)} for url, box in body.cards("/p/")
    ]


def _offer(node: Node) -> Row:
    return {
        "article_number": node.match(r"Art\.-Nr\.: (\d+)"),
        "price": number(node.match(r"[\d.,]+ €\*"), ","),
        "list_price": number(node.value("UVP"), ","),
        "delivery": node.value(r"[\d.,]+ €\*"),
    }
