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
from bananalyze.sites.extraction.web import Response, SiteRequest

PAGE_SIZE = 10
DETAIL_FIELDS = (
    ("name", "brand", "price", "list_price", "review_count"),
    ("name", "sku", "price", "weight_grams", "material"),
    ("name", "brand", "sku", "price", "list_price", "features"),
)


class Fernhill(Site):
    category, subcategory = "e-commerce", "outdoor"

    def populate(self) -> None:
        self.departments = {
            slug(row[0]): self._department(*row) for row in self.words["departments"]
        }
        self.products = {
            product["url"]: product
            for department in self.departments.values()
            for product in department["products"]
        }
        for department in self.departments.values():
            others = [
                item for item in self.products.values() if item["department"] is not department
            ]
            department["pages"] = pages_of(department["products"], PAGE_SIZE)
            for tiles in department["pages"]:
                for advert in self.random.sample(others, 2):
                    tiles.insert(self.random.randrange(len(tiles)), {**advert, "sponsored": True})

    def _department(self, name: str, noun: str, low: int, high: int, outline: str) -> Row:
        department: Row = {"name": name, "url": f"/collections/{slug(name)}", "products": []}
        for model in self.phrases(self.row_count(PAGE_SIZE), "lines", "editions"):
            full_price = self.random.randint(low, high) + self.random.choice((0, 0.5, 0.95))
            sale_price = self.maybe(0.35, round(full_price * self.random.uniform(0.6, 0.85), 2))
            number = self.number(6)
            department["products"].append(
                {
                    "url": f"/products/{slug(f'{model} {noun}')}",
                    "name": f"{model} {noun}",
                    "number": number,
                    "sku": f"FH-{number}",
                    "brand": self.word("brands"),
                    "price": sale_price or full_price,
                    "list_price": full_price if sale_price else None,
                    "old_price": full_price + self.random.randint(5, 30),
                    "review_count": self.maybe(0.8, self.random.randint(2, 1400)),
                    "weight_grams": self.random.randint(low * 3, high * 3),
                    "material": self.maybe(0.6, self.word("materials")),
                    "features": self.some("features", 4),
                    "outline": outline,
                    "department": department,
                    "sponsored": False,
                }
            )
        return department

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["collections", name] if name in self.departments:
                page = int(request.query.get("page", 1))
                return self.render("collection", self.departments[name], page)
            case ["products", _] if request.target in self.products:
                return self.render("product", self.products[request.target])
        return None

    def listings(self) -> list[Listing]:
        return [
            Listing(item["name"], item["url"], item["products"])
            for item in self.departments.values()
        ]

    def tasks(self) -> Iterator[Task]:
        for number, department in enumerate(self.departments.values()):
            products, url = department["products"], department["url"]
            product = products[number]
            fields = DETAIL_FIELDS[number % 3]
            tags = ["sale-prices"] if product["list_price"] else []
            tags += ["accordions"] if number % 3 else []
            tags += ["stale-json-ld"] if number % 2 else []
            goal = "Extract the product that this page sells, as the page shows it to a shopper."
            yield Task("detail", product["url"], goal, fields, [product], tags)

            rule = "Leave out sponsored products."
            whole = Scope(
                url,
                products,
                f"every product in this collection, across all its pages. {rule}",
                ("pagination", "numbered-links", "sponsored-rows"),
            )
            part = Scope(
                f"{url}?page=2",
                pages_of(products, PAGE_SIZE)[1],
                f"every product in the grid of this page only. {rule}",
                ("sponsored-rows",),
            )
            columns = ["name", "brand", "price", "list_price"] if number < 5 else ["name", "price"]
            yield from in_turn(number, whole, part, columns, "sale-prices")
