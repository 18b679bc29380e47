from collections.abc import Iterator

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, in_turn, pages_of
from bananalyze.sites.extraction.web import Response, SiteRequest

BUILDINGS_PER_PAGE = 4
COLUMNS = ("building", "room", "rent_yen", "management_fee_yen", "layout", "area_m2")


class Sumai(Site):
    category, subcategory = "property", "rentals"
    language = "ja"
    tags = ("japanese",)
    charset = "Shift_JIS"

    def populate(self) -> None:
        self.areas: dict[str, Row] = {}
        for key, name in self.words["areas"].items():
            names = self.phrases(self.row_count(BUILDINGS_PER_PAGE), "prefixes", "names", joiner="")
            buildings = [{"rooms": list(self._rooms(building, name))} for building in names]
            pages = [
                [room for building in page for room in building["rooms"]]
                for page in pages_of(buildings, BUILDINGS_PER_PAGE)
            ]
            rooms = [room for page in pages for room in page]
            self.areas[key] = {
                "name": name,
                "url": f"/chintai/{key}/",
                "pages": pages,
                "rooms": rooms,
            }
        self.rooms = {room["url"]: room for area in self.areas.values() for room in area["rooms"]}

    def _rooms(self, name: str, area: str) -> Iterator[Row]:
        draw = self.random.randint
        building = {
            "building": name,
            "address": f"陽向市{area}{draw(1, 6)}丁目{draw(1, 28)}-{draw(1, 19)}",
            "access": f"陽向線「{area}」駅 徒歩{draw(2, 18)}分",
            "year_built": draw(1986, 2023),
            "picture": self.number(4),
        }
        for floor in sorted(self.random.sample(range(1, 9), draw(1, 3))):
            layout, size = self.word("layouts")
            room: Row = {
                **building,
                "url": f"/room/{self.number(8)}/",
                "room": f"{floor}0{draw(1, 8)}",
                "rent_yen": (size * 2 + draw(10, 40)) * 1000,
                "management_fee_yen": self.maybe(0.75, draw(4, 24) * 500),
                "layout": layout,
                "area_m2": round(size + self.random.uniform(0, 6), 2),
                "equipment": self.some("equipment", 5),
            }
            yield room | {"deposit_yen": room["rent_yen"] * (1 + floor % 3)}

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["chintai", name, *page] if name in self.areas:
                number = int(page[0].removeprefix("page")) if page else 1
                return self.render("results", self.areas[name], number)
            case ["room", _] if request.target in self.rooms:
                return self.render("room", self.rooms[request.target])
        return None

    def listings(self) -> list[Listing]:
        return [Listing(item["name"], item["url"], item["rooms"]) for item in self.areas.values()]

    def tasks(self) -> Iterator[Task]:
        for number, area in enumerate(self.areas.values()):
            room = self.random.choice(area["rooms"])
            fields = COLUMNS if number % 2 else ("building", "address", "rent_yen", "year_built")
            goal = "Extract the room for rent on this page. Keep text in Japanese."
            yield Task("detail", room["url"], goal, fields, [room])

            whole = Scope(
                area["url"],
                area["rooms"],
                "every room for rent in these search results, across all pages.",
                ("pagination", "numbered-links"),
            )
            subject = "every room for rent on this page of the search results only."
            part = Scope(f"{area['url']}page2/", area["pages"][1], subject)
            yield from in_turn(number, whole, part, COLUMNS, "merged-cells")
