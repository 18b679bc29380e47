"""Products, and one customer's cart, wish list, addresses, orders and reviews. Sums are cents."""

from dataclasses import dataclass, field, replace
from datetime import date
from random import Random

from bananalyze.sites.interactive.words import days, listed
from bananalyze.sites.interactive.world import Row, World

COLOURS = ("Clay", "Moss", "Slate", "Cream")
DELIVERY = {"Standard": 400, "Express": 1200}
MAX_QUANTITY = 20

_KINDS = {
    "Kitchen": {"mug": 12, "teapot": 30, "bottle": 18},
    "Living": {"lamp": 55, "clock": 35, "planter": 20},
    "Desk": {"notebook": 9, "pen": 14, "backpack": 60},
}
_RANGES = ("Alder", "Brook", "Cove", "Dune", "Ember", "Fjord", "Grove", "Heath", "Isle", "Juno")
_STREETS = ("Orchard Lane", "Mill Road", "Harbor Street", "Linden Avenue", "Quarry Hill")
_CITIES = ("Ashford", "Brookfield", "Clearwater", "Dunmore", "Eastvale")


@dataclass(kw_only=True)
class Product(Row):
    table = "products"
    name: str
    kind: str
    category: str
    price: int
    rating: float
    ratings: int
    colours: list[str]
    in_stock: bool = True
    wished: bool = False

    @property
    def caption(self) -> str:
        return f"Product “{self.name}”"


@dataclass(kw_only=True)
class Line(Row):
    table = "cart"
    product: str
    colour: str
    quantity: int = 1

    @property
    def caption(self) -> str:
        return f"“{self.product}” in the cart"

    def __str__(self) -> str:
        return f"{self.quantity} × {self.product} in {self.colour}"


@dataclass(kw_only=True)
class Address(Row):
    table = "addresses"
    name: str
    street: str
    city: str
    postcode: str
    default: bool = False

    @property
    def caption(self) -> str:
        return f"Address “{self.label}”"

    @property
    def label(self) -> str:
        return f"{self.name}, {self.street}, {self.city} {self.postcode}"


@dataclass(kw_only=True)
class Order(Row):
    table = "orders"
    lines: list[Line]
    address: str
    delivery: str = "Standard"
    coupon: str = ""
    gift_note: str = ""
    status: str = "Processing"
    day: date

    @property
    def caption(self) -> str:
        return f"Order of {listed([line.product for line in self.lines])}"

    @property
    def number(self) -> str:
        return f"H-{4100 + self.id}"


@dataclass(kw_only=True)
class Review(Row):
    table = "reviews"
    product: str
    stars: int
    text: str

    @property
    def caption(self) -> str:
        return f"Review of “{self.product}”"


@dataclass(kw_only=True)
class Coupon:
    code: str
    percent: int
    last_day: date
    minimum: int = 0


@dataclass(kw_only=True)
class Shop(World):
    products: list[Product] = field(default_factory=list)
    cart: list[Line] = field(default_factory=list)
    addresses: list[Address] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    coupons: list[Coupon] = field(default_factory=list)
    coupon: str = ""

    @property
    def default_address(self) -> Address:
        return next(address for address in self.addresses if address.default)

    def product(self, name: str) -> Product:
        return next(product for product in self.products if product.name == name)

    def subtotal(self, lines: list[Line]) -> int:
        return sum(self.product(line.product).price * line.quantity for line in lines)

    def discount(self, lines: list[Line], code: str) -> int:
        subtotal = self.subtotal(lines)
        usable = (one for one in self.coupons if one.code == code and subtotal >= one.minimum)
        return sum(subtotal * coupon.percent // 100 for coupon in usable)

    def total(self, order: Order) -> int:
        goods = self.subtotal(order.lines) - self.discount(order.lines, order.coupon)
        return goods + DELIVERY[order.delivery]

    def order_of(self, lines: list[Line]) -> Order:
        """An order with the usual address and delivery, not yet placed."""
        copies = [replace(line) for line in lines]
        return Order(lines=copies, address=self.default_address.label, day=self.today)


def some_lines(world: Shop, dice: Random, count: int) -> list[Line]:
    """Lines for different products that are in stock."""
    products = dice.sample([product for product in world.products if product.in_stock], count)
    return [
        Line(product=one.name, colour=dice.choice(one.colours), quantity=dice.randint(1, 2))
        for one in products
    ]


def some_address(world: Shop, dice: Random, name: str) -> Address:
    unused = [one for one in _STREETS if not any(one in old.street for old in world.addresses)]
    street = f"{dice.randint(2, 480)} {dice.choice(unused)}"
    postcode = str(dice.randint(10000, 99999))
    return Address(name=name, street=street, city=dice.choice(_CITIES), postcode=postcode)


def make_world(dice: Random, today: date, user: str) -> Shop:
    """Within a kind no two prices or ratings are equal, and one product is sold out."""
    world = Shop(today=today, user=user)
    products = []
    for category, kinds in _KINDS.items():
        for kind, dollars in kinds.items():
            prices = dice.sample(range(dollars, 2 * dollars), 4)
            ratings = dice.sample(range(34, 50), 4)
            for number, name in enumerate(dice.sample(_RANGES, 4)):
                products.append(
                    Product(
                        name=f"{name} {kind}",
                        kind=kind,
                        category=category,
                        price=prices[number] * 100 + dice.choice((0, 50, 95)),
                        rating=ratings[number] / 10,
                        ratings=dice.randint(8, 400),
                        colours=dice.sample(COLOURS, 3),
                        in_stock=number > 0,
                    )
                )
    for product in dice.sample(products, len(products)):
        world.add(product)
    for _ in range(2):
        world.add(some_address(world, dice, user))
    dice.choice(world.addresses).default = True
    lines = some_lines(world, dice, 8)
    for age in (70, 45, 30, 12):
        order = world.order_of([lines.pop(), lines.pop()])
        world.add(replace(order, status="Delivered", day=today - days(age + dice.randrange(5))))
    world.coupons = [Coupon(code="WELCOME5", percent=5, last_day=today + days(60))]
    return world
