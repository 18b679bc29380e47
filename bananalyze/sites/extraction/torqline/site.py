from collections.abc import Iterator

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, slug
from bananalyze.sites.extraction.web import Response, SiteRequest

LONG_FAMILIES = 3
COLUMNS = ("part_number", "material", "thread", "length_mm", "pack_quantity", "pack_price")


class Torqline(Site):
    category, subcategory = "manufacturing", "parts"
    tags = ("merged-cells",)

    def populate(self) -> None:
        self.families = {
            slug(name): {"name": name, "parts": list(self._parts(name, number < LONG_FAMILIES))}
            for number, name in enumerate(self.words["families"])
        }
        self.parts = {
            part["url"]: part for family in self.families.values() for part in family["parts"]
        }

    def _parts(self, family: str, is_long: bool) -> Iterator[Row]:
        for material in self.some("materials", 10 if is_long else 3):
            for diameter, pitch in sorted(self.some("threads", 9 if is_long else 3)):
                quantity = self.random.choice((5, 10, 25, 50, 100))
                lengths = self.random.randint(5, 9) if is_long else self.random.randint(1, 5)
                for length in sorted(self.some("lengths", lengths)):
                    digits = str(self.number(8))
                    part_number = f"{digits[:5]}{self.random.choice('ABKT')}{digits[5:]}"
                    price = round(self.random.uniform(3, 9) + diameter * length / 25, 2)
                    yield {
                        "url": f"/part/{part_number}",
                        "part_number": part_number,
                        "family": family,
                        "material": material,
                        "thread": f"M{diameter}",
                        "pitch": pitch,
                        "length_mm": length,
                        "head_width_mm": diameter * 1.5 + 1,
                        "head_height_mm": diameter,
                        "pack_quantity": quantity,
                        "pack_price": self.maybe(0.9, price),
                    }

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["catalog", name] if name in self.families:
                return self.render("family", self.families[name])
            case ["part", _] if request.target in self.parts:
                return self.render("part", self.parts[request.target])
        return None

    def listings(self) -> list[Listing]:
        return [
            Listing(item["name"], f"/catalog/{key}", item["parts"])
            for key, item in self.families.items()
        ]

    def tasks(self) -> Iterator[Task]:
        for number, (name, family) in enumerate(self.families.items()):
            parts = family["parts"]
            part = self.random.choice(parts)
            fields = (*COLUMNS, "head_width_mm") if number % 2 else COLUMNS[:4]
            yield Task("detail", part["url"], "Extract the part on this page.", fields, [part])

            scope = Scope(f"/catalog/{name}", parts, "every part in the table on this page.")
            if number < LONG_FAMILIES:
                material = parts[-150]["material"]
                scope = Scope(
                    scope.path,
                    [item for item in parts if item["material"] == material],
                    f'every part on this page whose material is "{material}".',
                    ("long-page",),
                )
            yield scope.links()
            yield scope.table(COLUMNS)
