from playwright.async_api import Page

from bananalyze.sites.extraction.solving import Row, clicking, collect, number
from bananalyze.sites.rendered import Node, look
from bananalyze.types.example import Example


async def detail(page: Page, example: Example) -> Row:
    body = await look(page)
    building, room = body.first("h1").text.split()
    shown = {label.text: body.value(label.text) or "" for label in body.all("th")}
    return {
        "building": building,
        "address": shown["所在地"],
        "year_built": number(shown["築年月"]),
        "deposit_yen": _yen(shown["敷金"]),
        "equipment": shown["設備"].split("、"),
        **_room({**shown, "部屋": room}),
    }


async def rows(page: Page, example: Example) -> list[Row]:
    return await collect(page, example, _rooms, clicking(page, "^次"))


def _rooms(body: Node) -> list[Row]:
    return [
        {
            "url": record["詳細"].first("a").href,
            "building": record["建物"].heading.text,
            **_room({label: cell.text for label, cell in record.items()}),
        }
        for record in body.first("table").records()
    ]


def _room(shown: dict[str, str]) -> Row:
    return {
        "room": shown["部屋"].removesuffix("号室"),
        "rent_yen": _yen(shown["賃料"]),
        "management_fee_yen": number(shown["管理費"]),
        "layout": shown["間取り"],
        "area_m2": number(shown["専有面積"]),
    }


def _yen(text: str) -> int:
    return round(float(text.removesuffix("万円")) * 10_000)
