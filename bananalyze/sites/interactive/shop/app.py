"""The pages and actions of the shop."""

import re
from collections.abc import Callable
from dataclasses import replace

from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.paging import has_words, sheet_of
from bananalyze.sites.interactive.shop.world import (
    DELIVERY,
    MAX_QUANTITY,
    Address,
    Line,
    Order,
    Product,
    Review,
    Shop,
)
from bananalyze.sites.interactive.site import Context, Done, InteractiveSite
from bananalyze.sites.interactive.words import long_date, money
from bananalyze.sites.interactive.world import Refusal

site = InteractiveSite(
    "shop", "Hearth", "A shop with a cart, coupons, checkout, orders and reviews.", Shop
)

PAGE_SIZE = 12
_SORTS: dict[str, Callable[[Product], float]] = {
    "Featured": lambda product: product.id,
    "Lowest price": lambda product: product.price,
    "Highest price": lambda product: -product.price,
    "Best rated": lambda product: -product.rating,
}


@site.page("")
def catalogue(world: Shop, query: Form) -> Context:
    words, category, wished = query.get("q"), query.get("category"), query.get("wished")
    stems = " ".join(word.removesuffix("s") for word in words.split())
    rows = [
        product
        for product in world.products
        if has_words(stems, product.name, product.category)
        and category in ("", product.category)
        and (product.wished or not wished)
        and (product.in_stock or not query.get("stock"))
    ]
    sort = query.get("sort") if query.get("sort") in _SORTS else "Featured"
    heading = "Wish list" if wished else category or "All products"
    return {
        "heading": f"Results for “{words}”" if words else heading,
        "sheet": sheet_of(sorted(rows, key=_SORTS[sort]), query, PAGE_SIZE),
        "sorts": _SORTS,
        "sort": sort,
    }


@site.page("product")
def product(world: Shop, query: Form) -> Context:
    shown = world.find(Product, query.get("id"))
    return {
        "heading": shown.name,
        "product": shown,
        "review": _review_of(world, shown),
        "related": [one for one in world.products if one.kind == shown.kind and one is not shown],
        "most": MAX_QUANTITY,
    }


@site.page("cart")
def cart(world: Shop, query: Form) -> Context:
    return {"heading": "Cart", "most": MAX_QUANTITY}


@site.page("checkout")
def checkout(world: Shop, query: Form) -> Context:
    places = {address.id: address.label for address in world.addresses}
    return {"heading": "Checkout", "places": places, "deliveries": DELIVERY, "address": None}


@site.page("orders")
def orders(world: Shop, query: Form) -> Context:
    newest_first = sorted(world.orders, key=lambda order: (order.day, order.id), reverse=True)
    return {"heading": "Orders", "sheet": sheet_of(newest_first, query, 4)}


@site.page("addresses")
def addresses(world: Shop, query: Form) -> Context:
    chosen = next((one for one in world.addresses if str(one.id) == query.get("row")), None)
    return {"heading": "Addresses", "address": chosen}


@site.page("offers")
def offers(world: Shop, query: Form) -> Context:
    return {"heading": "Offers"}


@site.action
def add_to_cart(world: Shop, form: Form) -> Done:
    chosen = world.find(Product, form.get("id"))
    colour, quantity = (
        form.choice("colour", chosen.colours),
        form.number("quantity", 1, MAX_QUANTITY),
    )
    _put_in_cart(world, Line(product=chosen.name, colour=colour, quantity=quantity))
    return Done(f"Added {quantity} × {chosen.name} in {colour} to your cart.")


@site.action
def update_line(world: Shop, form: Form) -> Done:
    line = world.find(Line, form.get("id"))
    line.quantity = form.number("quantity", 0, MAX_QUANTITY)
    if line.quantity:
        # The page saves a typed quantity by itself, before Update is pressed.
        notice = f"Your cart now has {line.quantity} × {line.product}."
        return Done(notice, if_unchanged=notice)
    world.remove(line)
    return Done(f"Removed {line.product} from your cart.")


@site.action
def set_wish(world: Shop, form: Form) -> Done:
    chosen = world.find(Product, form.get("id"))
    chosen.wished = bool(form.get("wished"))
    return Done(f"{chosen.name} is {'now' if chosen.wished else 'no longer'} on your wish list.")


@site.action
def apply_coupon(world: Shop, form: Form) -> Done:
    world.coupon = form.line("code").upper()
    _check_coupon(world)
    return Done(f"Applied {world.coupon}.")


@site.action
def remove_coupon(world: Shop, form: Form) -> Done:
    world.coupon = ""
    return Done("Removed the coupon.")


@site.action
def place_order(world: Shop, form: Form) -> Done:
    if not world.cart:
        raise Refusal("Your cart is empty.")
    for line in world.cart:
        if not world.product(line.product).in_stock:
            raise Refusal(f"{line.product} is sold out. Remove it from your cart first.")
    if world.coupon:
        _check_coupon(world)
    order = world.add(world.order_of(world.cart))
    order.address = world.find(Address, form.get("address")).label
    order.delivery = form.choice("delivery", DELIVERY)
    order.gift_note = form.text("note", longest=200)
    order.coupon, world.coupon, world.cart = world.coupon, "", []
    return Done(f"Thank you. Order {order.number} comes to {money(world.total(order))}.", "/orders")


@site.action
def cancel_order(world: Shop, form: Form) -> Done:
    order = world.find(Order, form.get("id"))
    if order.status != "Processing":
        raise Refusal(f"Order {order.number} is already {order.status.lower()}.")
    order.status = "Cancelled"
    return Done(f"Cancelled order {order.number}.")


@site.action
def buy_again(world: Shop, form: Form) -> Done:
    order = world.find(Order, form.get("id"))
    for line in order.lines:
        _put_in_cart(world, replace(line))
    return Done(f"The items of order {order.number} are in your cart.", "/cart")


@site.action
def save_address(world: Shop, form: Form) -> Done:
    values = {name: form.line(name, longest=60) for name in ("name", "street", "city", "postcode")}
    if not re.fullmatch("[0-9]{5}", values["postcode"]):
        raise Refusal("A postcode has five digits.", "postcode")
    blank = Address(name="", street="", city="", postcode="")
    address = world.find(Address, form.get("id")) if form.get("id") else world.add(blank)
    vars(address).update(values)
    return Done(f"Saved {address.label}.", added=None if form.get("id") else address.id)


@site.action
def set_default_address(world: Shop, form: Form) -> Done:
    chosen = world.find(Address, form.get("id"))
    for address in world.addresses:
        address.default = address is chosen
    return Done(f"Your default address is now {chosen.street}.")


@site.action
def delete_address(world: Shop, form: Form) -> Done:
    address = world.find(Address, form.get("id"))
    if address.default:
        raise Refusal("Make another address the default first.")
    world.remove(address)
    return Done(f"Deleted {address.label}.")


@site.action
def save_review(world: Shop, form: Form) -> Done:
    chosen = world.find(Product, form.get("id"))
    if earlier := _review_of(world, chosen):
        world.remove(earlier)
    if form.get("withdraw"):
        return Done("Deleted your review.")
    stars, text = form.number("rating", 1, 5), form.text("review", required=True)
    world.add(Review(product=chosen.name, stars=stars, text=text))
    return Done("Thank you for your review.")


def _review_of(world: Shop, chosen: Product) -> Review | None:
    return next((review for review in world.reviews if review.product == chosen.name), None)


def _put_in_cart(world: Shop, new: Line) -> None:
    if not world.product(new.product).in_stock:
        raise Refusal(f"{new.product} is sold out.")
    for line in world.cart:
        if (line.product, line.colour) == (new.product, new.colour):
            line.quantity += new.quantity
            if line.quantity > MAX_QUANTITY:
                raise Refusal(f"A cart holds {MAX_QUANTITY} of one item at most.", "quantity")
            return
    world.add(new)


def _check_coupon(world: Shop) -> None:
    coupon = next((coupon for coupon in world.coupons if coupon.code == world.coupon), None)
    if coupon is None:
        raise Refusal(f"We do not know the code {world.coupon}.", "code")
    if coupon.last_day < world.today:
        raise Refusal(f"{coupon.code} ended on {long_date(coupon.last_day)}.", "code")
    if world.subtotal(world.cart) < coupon.minimum:
        raise Refusal(f"{coupon.code} needs a subtotal of {money(coupon.minimum)}.", "code")
