"""Where values are found. The pages give each right place a green background."""

import io

import pytest
from PIL import Image

from tests.server.review.reviewing import SHOP, example, har, mhtml
from tests.serving import code_of

HEAD = "<!doctype html><meta charset=utf-8><style>b { background: #0f0; color: #0f0 }</style>"


def kinds(view):
    return {key.split("/", 2)[2]: place["how"] for key, place in view["places"].items()}


def on_green(review, view):
    """The paths whose highlight lies on green in the picture."""
    tiles = [Image.open(io.BytesIO(review.api.get(tile).content)) for tile in view["tiles"]]
    paths = set()
    for key, place in view["places"].items():
        for left, top, width, height in (spot[0] for spot in place["spots"][:1]):
            tile, y = divmod(top + height // 2, view["tile_height"])
            red, green, _ = tiles[tile].getpixel((left + width // 2, y))
            if green > 200 and red < 80:
                paths.add(key.split("/", 2)[2])
    return paths


def test_values_are_highlighted_in_any_spelling_and_wherever_the_page_keeps_them(review):
    expected = {
        "name": "Copper Kettle",
        "price": 1299.5,
        "day": "2025-03-04",
        "manual": f"{SHOP}/files/manual.pdf",
        "deep": "Far down a pane",
        "shadow": "In a shadow root",
        "framed": "In a frame",
        "tab": "Behind a tab",
        "sku": "KT-9000",
        "part": "12.50",
        "story": "It boils fast and it lasts for years. It sings.",
    }
    page = f"""{HEAD}<p>All about the Copper Kettle and its kin</p><h1><b>COPPER kettle</b></h1>
        <p>Yours for only <b>$1,299.50</b> while the 1250 in stock last</p>
        <p>Sold since <b>March 4, 2025</b></p><a href="files/manual.pdf"><b>Manual</b></a>
        <p data-sku="KT-9000">It boils fast and it lasts for years.</p>
        <div id=host></div><iframe srcdoc="{HEAD}<b>In a frame</b>"></iframe>
        <div hidden><b>Behind a tab</b></div>
        <div style="height: 300px; overflow: auto"><p style="margin-top: 9000px"><b>Far down a pane
        </b></div><div style="position: fixed; inset: 0; background: grey">Cookies?</div>
        <script>host.attachShadow({{mode: "open"}}).innerHTML = `{HEAD}<b>In a shadow root</b>`
        </script>"""
    review.store(example("places", expected), places=page)
    view = review.get("view", "places")
    shown = ["name", "price", "day", "manual", "deep", "shadow", "framed"]
    others = {"tab": "uncovered", "sku": "attribute", "story": "partly"}
    assert kinds(view) == dict.fromkeys(shown, "shown") | others
    assert on_green(review, view) == {*shown, "tab"}
    assert view["places"]["0/0/story"]["context"] == "It sings."


def test_a_right_to_left_page_that_is_wider_than_the_window(review):
    page = f"""{HEAD}<html dir=rtl><div style="width: 1700px">.</div>
        <p>الفعالية <b>معرض ذاكرة البحر</b> هذا الأسبوع</p><p>ابتداءً من <b>١٧٠</b> ريال</p>"""
    record = example("arabic", {"title": "معرض ذاكرة البحر", "price": 170}, source="mhtml")
    review.store(record, arabic=mhtml(record["url"], page))
    assert on_green(review, review.get("view", "arabic")) == {"title", "price"}


def test_each_row_is_highlighted_in_its_own_row(review):
    cells = [
        ("Copper kettle", "In stock"),
        ("Frying pan", "<b>In stock</b>"),
        ("Egg whisk", "Gone"),
    ]
    table = "".join(f"<tr><td>{stock}<td>{name}" for name, stock in cells)
    rows = [{"name": name, "stock": "In stock"} for name, _ in cells]
    review.store(example("rows", rows), rows=f"{HEAD}<table>{table}</table>")
    view = review.get("view", "rows")
    assert [path for path, how in kinds(view).items() if how != "shown"] == ["[2].stock"]
    assert kinds(view)["[2].stock"] == "apart"
    assert on_green(review, view) - {"[2].stock"} == {"[1].stock"}


def test_a_later_page_or_response_is_named_and_shown(review):
    script = "fetch('/one.json').then(r => r.json()).then(d => list.innerHTML = d.row)"
    recording = har(
        {
            f"{SHOP}/paged": ("text/html", f"{HEAD}<p id=list></p><script>{script}</script>"),
            f"{SHOP}/one.json": ("application/json", '{"row": "<b>Copper kettle</b> In stock"}'),
            f"{SHOP}/two": ("text/html", f"{HEAD}<p><b>Frying pan</b> <b>In stock</b>"),
            f"{SHOP}/three.json": ("application/json", '[["Egg whisk", "In stock"]]'),
        }
    )
    names = ("Copper kettle", "Frying pan", "Egg whisk", "Bread knife")
    rows = [{"name": name, "stock": "In stock"} for name in names]
    review.store(example("paged", rows, source="har"), paged=recording)
    view = review.get("view", "paged")
    assert on_green(review, view) == {"[0].name"}
    elsewhere = {key[4:]: one["url"] for key, one in view["places"].items() if one["url"]}
    assert elsewhere == {
        **dict.fromkeys(["[1].name", "[1].stock"], f"{SHOP}/two"),
        **dict.fromkeys(["[2].name", "[2].stock"], f"{SHOP}/three.json"),
    }
    assert "[3].name" not in kinds(view)
    second = review.get("view", "paged", page=f"{SHOP}/two")
    assert on_green(review, second) == {"[1].name", "[1].stock"}
    unknown = review.api.get("/review/api/view", params={"id": "paged", "page": f"{SHOP}/four"})
    assert code_of(unknown) == (404, "NOT_FOUND")


def test_a_row_is_shown_on_the_page_that_it_links_to(review):
    pages = {
        f"{SHOP}/links": ("text/html", "<a href=/kettle>Copper kettle</a>"),
        f"{SHOP}/kettle": ("text/html", "<h1>Copper kettle</h1><p>$1,299.50"),
    }
    rows = [{"url": f"{SHOP}/kettle", "name": "Copper kettle", "price": 1299.5}]
    review.store(example("links", rows, source="har"), links=har(pages))
    places = review.get("view", "links")["places"].values()
    assert [(place["how"], place["url"]) for place in places] == [("page", f"{SHOP}/kettle")] * 3


@pytest.mark.long
def test_a_snapshot_that_was_recorded_again_is_replayed_again(review):
    record = example("again", {"name": "Copper kettle"})
    review.store(record, again="<p>Nothing here")
    assert (kinds(review.get("view", "again")), review.get("findings", "again")["passed"]) == (
        {},
        False,
    )
    review.store(record, again="<p>Copper kettle")
    assert kinds(review.get("view", "again")) == {"name": "shown"}
    assert review.get("findings", "again")["passed"]
