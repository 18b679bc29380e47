from collections.abc import Iterator

from bananalyze.sites.extraction.site import Listing, Row, Scope, Site, Task, in_turn, slug
from bananalyze.sites.extraction.web import Response, SiteRequest

BATCH = 8


class Kuechenkontor(Site):
    category, subcategory = "e-commerce", "kitchen"
    language = "de"
    tags = ("german", "cookie-wall")

    def populate(self) -> None:
        self.ranges: dict[str, Row] = {}
        for name, *kind in self.words["ranges"]:
            models = self.phrases(self.row_count(BATCH), "makers", "series")
            products = [self._product(model, *kind) for model in models]
            self.ranges[slug(name)] = {
                "name": name,
                "url": f"/c/{slug(name)}/",
                "products": products,
            }
        self.products = {
            product["url"]: product for item in self.ranges.values() for product in item["products"]
        }

    def _product(self, model: str, noun: str, low: int, high: int, outline: str) -> Row:
        number = self.number(5)
        price = self.random.randint(low, high) + self.random.choice((0, 0.9, 0.99))
        return {
            "url": f"/p/{slug(f'{model} {noun}')}-{number}.html",
            "name": f"{model} {noun}",
            "number": number,
            "article_number": f"00{number}",
            "price": price,
            "list_price": self.maybe(0.5, int(price * self.random.uniform(1.15, 1.5)) + 0.95),
            "delivery": self.word("deliveries"),
            "material": self.word("materials"),
            "ean": self.maybe(0.7, f"20{self.number(11)}"),
            "warranty_years": self.maybe(0.6, self.random.choice((3, 5, 10, 25))),
            "outline": outline,
        }

    def route(self, request: SiteRequest) -> Response | None:
        match request.parts:
            case ["c", name] if name in self.ranges:
                return self.render("category", self.ranges[name], BATCH)
            case ["widgets", "c", name] if name in self.ranges:
                return self.render("batch", self.ranges[name], int(request.query["offset"]), BATCH)
            case ["p", _] if request.target in self.products:
                return self.render("product", self.products[request.target])
        return None

    def listings(self) -> list[Listing]:
        return [
            Listing(item["name"], item["url"], item["products"]) for item in self.ranges.values()
        ]

    def script_requests(self) -> Iterator[SiteRequest]:
        for item in self.ranges.values():
            for offset in range(BATCH, len(item["products"]), BATCH):
                yield SiteRequest(f"/widgets{item['url']}?offset={offset}")

    def tasks(self) -> Iterator[Task]:
        for number, item in enumerate(self.ranges.values()):
            products = item["products"]
            product = self.random.choice(products)
            fields = ["name", "article_number", "price", "list_price", "delivery"]
            tags = ["sale-prices"] if product["list_price"] else []
            if number % 2:
                fields = ["name", "price", "material", "ean", "warranty_years"]
                tags.append("tabs")
            goal = "Extract the product of this page. Keep text in German."
            yield Task("detail", product["url"], goal, fields, [product], tags)

            whole = Scope(
                item["url"],
                products,
                "every product in this category, including those that load only on request.",
                ("pagination", "load-more"),
            )
            columns = ["name", "article_number", "price", "list_price", "delivery"]
            subject = "every product that this category lists at first, without loading more."
            part = Scope(item["url"], products[:BATCH], subject)
            yield from in_turn(number, whole, part, columns, "sale-prices")
