"""Tasks in the shop."""

from dataclasses import replace
from random import Random

from bananalyze.sites.interactive.shop.world import (
    Address,
    Coupon,
    Line,
    Order,
    Product,
    Review,
    Shop,
    make_world,
    some_address,
    some_lines,
)
from bananalyze.sites.interactive.steps import SolutionStep, fill, follow, pick, press, search, see
from bananalyze.sites.interactive.task import TaskPlan, Tasks, added, changed, in_turn, removed
from bananalyze.sites.interactive.words import PEOPLE, days, listed, money
from bananalyze.sites.interactive.world import ANYTHING, Wording

task = Tasks("shop", make_world)

_TO_CHECKOUT = [follow("Cart"), follow("Check out")]


def _put_in_cart(line: Line) -> list[SolutionStep]:
    quantity = [fill("Quantity", line.quantity)] if line.quantity > 1 else []
    opening = [search(line.product), follow(line.product)]
    return [*opening, pick(line.colour), *quantity, press("Add to cart")]


def _enter(address: Address) -> list[SolutionStep]:
    return [
        follow("Add an address"),
        fill("Full name", address.name),
        fill("Street", address.street),
        fill("City", address.city),
        fill("Postcode", address.postcode),
        press("Save"),
    ]


def _fill_cart(world: Shop, dice: Random, count: int) -> list[Line]:
    return [world.add(line) for line in some_lines(world, dice, count)]


def _of_one_kind(world: Shop, dice: Random) -> list[Product]:
    """Four products, the cheapest first."""
    kind = dice.choice(world.products).kind
    return sorted((one for one in world.products if one.kind == kind), key=lambda one: one.price)


@task
def add_to_cart(world: Shop, dice: Random) -> TaskPlan:
    line = replace(some_lines(world, dice, 1)[0], quantity=dice.randint(2, 5))
    other = next(name for name in world.product(line.product).colours if name != line.colour)
    return TaskPlan(
        f"Put {line} in the cart. Do not check out.",
        changes=[added(line)],
        solution=_put_in_cart(line),
        near_miss=_put_in_cart(replace(line, colour=other)),
    )


@task
def cheapest_in_stock(world: Shop, dice: Random) -> TaskPlan:
    sold_out, right, dearer, dearest = _of_one_kind(world, dice)
    sold_out.in_stock = False
    right.in_stock = dearer.in_stock = dearest.in_stock = True
    looking = [search(right.kind), follow("Lowest price"), see(money(right.price))]
    return TaskPlan(
        f"Find the cheapest {right.kind} that is in stock, and put one in the cart, in any colour. "
        "Do not check out.",
        changes=[added(Line(product=right.name, colour=ANYTHING))],
        solution=[*looking, follow(right.name), press("Add to cart")],
        near_miss=[*looking, follow(dearer.name), press("Add to cart")],
    )


@task
def wish_best_rated(world: Shop, dice: Random) -> TaskPlan:
    *affordable, dearest = _of_one_kind(world, dice)
    dearest.rating, dearest.price = 5.0, dearest.price + 300
    best = max(affordable, key=lambda product: product.rating)
    limit = (affordable[-1].price // 100 + 1) * 100
    looking = [search(best.kind), follow("Best rated"), see(str(best.rating))]
    return TaskPlan(
        f"Add the best-rated {best.kind} that costs less than {money(limit)} to my wish list, "
        "whether or not it is in stock.",
        changes=[changed(best, wished=True)],
        solution=[*looking, press(f"Add {best.name} to wish list")],
        near_miss=[*looking, press(f"Add {dearest.name} to wish list")],
    )


@task
def edit_cart(world: Shop, dice: Random) -> TaskPlan:
    more, unwanted = dice.sample(_fill_cart(world, dice, 4), 2)
    quantity = dice.randint(3, 8)

    def edit(number: int) -> list[SolutionStep]:
        update = [fill(f"Quantity of {more.product}", number), press(f"Update {more.product}")]
        return [follow("Cart"), *update, press(f"Remove {unwanted.product}")]

    return TaskPlan(
        f"In the cart, change the quantity of the {more.product} to {quantity}, and remove the "
        f"{unwanted.product}. Do not check out.",
        changes=[changed(more, quantity=quantity), removed(unwanted)],
        solution=edit(quantity),
        near_miss=edit(quantity + more.quantity),
    )


@task
def express_checkout(world: Shop, dice: Random) -> TaskPlan:
    order = world.order_of(_fill_cart(world, dice, 2))
    other = next(address for address in world.addresses if not address.default)
    addressing = [*_TO_CHECKOUT, pick(other.label)]
    return TaskPlan(
        f"Order what is in the cart, with express delivery to my address at {other.street}. "
        "Use no coupon.",
        changes=[
            added(replace(order, address=other.label, delivery="Express")),
            changed(world, cart=[]),
        ],
        solution=[*addressing, pick("Express"), press("Place order")],
        near_miss=[*addressing, press("Place order")],
    )


@task
def order_what_is_left(world: Shop, dice: Random) -> TaskPlan:
    gone, *left = dice.sample(_fill_cart(world, dice, 4), 4)
    world.product(gone.product).in_stock = False
    removing = [follow("Cart"), see("Sold out"), press(f"Remove {gone.product}")]
    ordering = [follow("Check out"), press("Place order")]
    return TaskPlan(
        "Remove whatever is sold out from the cart, and order the rest with standard delivery "
        "to my default address. Use no coupon.",
        changes=[added(world.order_of(left)), changed(world, cart=[])],
        solution=[*removing, *ordering],
        near_miss=[*removing, press(f"Remove {left[0].product}"), *ordering],
    )


@task
def best_coupon(world: Shop, dice: Random) -> TaskPlan:
    subtotal = world.subtotal(_fill_cart(world, dice, 3)) // 1000 * 1000
    ended, too_high, best, lesser = dice.sample(("MAPLE", "COSY", "NEST", "GLOW", "PANTRY"), 4)
    soon = world.today + days(dice.randint(2, 9))
    world.coupons += [
        Coupon(code=ended, percent=30, last_day=world.today - days(dice.randint(1, 4))),
        Coupon(code=too_high, percent=25, last_day=soon, minimum=subtotal + 3000),
        Coupon(code=best, percent=dice.choice((15, 20)), last_day=soon, minimum=subtotal - 1000),
        Coupon(code=lesser, percent=10, last_day=soon),
    ]
    dice.shuffle(world.coupons)

    def apply(code: str) -> list[SolutionStep]:
        looking = [follow("Offers"), see(code), follow("Cart")]
        return [*looking, fill("Coupon code", code), press("Apply")]

    return TaskPlan(
        "Of the shop's offers, apply the coupon that saves the most on the cart as it is. "
        "Do not check out.",
        changes=[changed(world, coupon=best)],
        solution=apply(best),
        near_miss=apply(lesser),
    )


@task
def send_gift(world: Shop, dice: Random) -> TaskPlan:
    lines = [replace(line, quantity=1) for line in some_lines(world, dice, 2)]
    friend = some_address(world, dice, dice.choice([name for name in PEOPLE if name != world.user]))
    note = dice.choice(("Happy birthday", "Welcome home", "Congratulations"))
    order = replace(world.order_of(lines), address=friend.label, gift_note=Wording(note))
    preparing = [*in_turn(map(_put_in_cart, lines)), *_TO_CHECKOUT, *_enter(friend)]
    placing = [fill("Gift note", note), press("Place order")]
    return TaskPlan(
        f"Order {listed([str(line) for line in lines])} as a gift for {friend.name}, at "
        f"{friend.street} in {friend.city}, postcode {friend.postcode}. Use standard delivery, "
        f'no coupon, and the gift note "{note}". Keep the new address, but not as my default.',
        changes=[added(friend), added(order)],
        solution=[*preparing, pick(friend.label), *placing],
        near_miss=[*preparing, pick(world.default_address.label), *placing],
    )


@task
def cancel_order(world: Shop, dice: Random) -> TaskPlan:
    lines = some_lines(world, dice, 4)
    recent = [
        world.add(replace(world.order_of(part), day=world.today - days(age)))
        for part, age in ((lines[:2], 2), (lines[2:], 1))
    ]
    right, wrong = dice.sample(recent, 2)
    name = dice.choice(right.lines).product

    def cancel(order: Order) -> list[SolutionStep]:
        asking = press(f"Cancel order {order.number}")
        return [follow("Orders"), see(name), asking, press("Yes, cancel it")]

    return TaskPlan(
        f"Cancel the order that contains the {name} and is still being processed.",
        changes=[changed(right, status="Cancelled")],
        solution=cancel(right),
        near_miss=cancel(wrong),
    )


@task
def order_again(world: Shop, dice: Random) -> TaskPlan:
    right, wrong = dice.sample(world.orders, 2)

    def repeat(order: Order) -> list[SolutionStep]:
        again = press(f"Buy again: order {order.number}")
        return [follow("Orders"), again, follow("Check out"), press("Place order")]

    return TaskPlan(
        f"Repeat my earlier order that had the {right.lines[0].product} in it: the same items, "
        "colours and quantities, with standard delivery to my default address and no coupon.",
        changes=[added(world.order_of(right.lines))],
        solution=repeat(right),
        near_miss=repeat(wrong),
    )


@task
def write_review(world: Shop, dice: Random) -> TaskPlan:
    latest, stars = world.orders[-1], dice.randint(3, 5)
    first, second = (world.product(line.product) for line in latest.lines)
    first.price += 100 * (first.price == second.price)
    cheaper, dearer = sorted((first, second), key=lambda product: product.price)
    text = dice.choice(("Well made and quick to arrive", "Just as pictured", "I use it every day"))

    def review(product: Product) -> list[SolutionStep]:
        opening = [follow("Orders"), follow(product.name), follow("Write a review")]
        return [*opening, pick(f"{stars} stars"), fill("Review", text), press("Post review")]

    return TaskPlan(
        f"Review the product with the higher unit price in my most recent order: {stars} stars, "
        f'with the text "{text}".',
        changes=[added(Review(product=dearer.name, stars=stars, text=Wording(text)))],
        solution=review(dearer),
        near_miss=review(cheaper),
    )


@task
def move_house(world: Shop, dice: Random) -> TaskPlan:
    old, new = world.default_address, some_address(world, dice, world.user)
    adding = [follow("Addresses"), *_enter(new), press(f"Make default: {new.label}")]
    return TaskPlan(
        f"I have moved to {new.street} in {new.city}, postcode {new.postcode}. Make that my "
        f"default address, under the name {new.name}, and get rid of the old default address.",
        changes=[removed(old), added(replace(new, default=True))],
        solution=[*adding, press(f"Delete {old.label}"), press("Delete address")],
        near_miss=adding,
    )


@task
def prune_wish_list(world: Shop, dice: Random) -> TaskPlan:
    sold_out = dice.sample([one for one in world.products if not one.in_stock], dice.randint(2, 3))
    in_stock = dice.sample([one for one in world.products if one.in_stock], 4)
    for product in (*sold_out, *in_stock):
        product.wished = True
    removals = [press(f"Remove {product.name} from wish list") for product in sold_out]
    return TaskPlan(
        "Remove every sold-out product from my wish list.",
        changes=[changed(product, wished=False) for product in sold_out],
        solution=[follow("Wish list"), see("Sold out"), *removals],
        near_miss=[follow("Wish list"), *removals[1:]],
    )
