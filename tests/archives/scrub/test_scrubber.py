import base64
import hashlib
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bananalyze.archives.archive import Archive, Exchange, Frame, header
from bananalyze.archives.scrub.rules import Rules
from bananalyze.archives.scrub.scrubber import Scrubber

SITE = "https://shop.test/"
TOKEN = "Zk3q9Xw2Lm7Rt5Yb8Nc4"
JSON = (("content-type", "application/json"),)
HTML = (("content-type", "text/html"),)
SCRIPT = (("content-type", "text/javascript"),)


def scrub(*exchanges, **rules):
    return Scrubber(Rules(**rules)).archive(Archive("har", SITE, list(exchanges))).exchanges


def leftovers(exchanges):
    return Scrubber().search(Archive("har", SITE, list(exchanges)))


def posting(body):
    return Exchange(SITE, "POST", request_body=body.encode())


def serving(headers, body):
    return Exchange(SITE, headers=headers, body=body.encode())


@pytest.mark.parametrize(
    ("secret", "exchange"),
    [
        (TOKEN, Exchange(f"{SITE}?a=1&access_token={TOKEN}")),
        ("abc123", Exchange(f"{SITE}?token=abc123")),
        (TOKEN, Exchange(f"{SITE}cart;jsessionid={TOKEN}?a=1")),
        ("opensesame", Exchange("https://ann:opensesame@shop.test/")),
        (TOKEN, Exchange(SITE, request_headers=(("cookie", f"a=1; visitor={TOKEN}"),))),
        (TOKEN, Exchange(SITE, request_headers=(("authorization", f"Bearer {TOKEN}"),))),
        ("letmein", Exchange(SITE, request_headers=(("x-api-key", "letmein"),))),
        (TOKEN, Exchange(SITE, request_headers=(("referer", f"{SITE}?apiKey={TOKEN}"),))),
        ("xyz", Exchange(SITE, headers=(("set-cookie", "s=xyz; Path=/; HttpOnly"),))),
        (TOKEN, Exchange(SITE, headers=(("location", f"/back#id_token={TOKEN}"),))),
        ("letmein", posting("user=ann&user%5Bpassword%5D=letmein")),
        ("it's(me)", posting("password=it's(me)")),
        ("horse", posting('{"login": {"newPassword": "correct \\"horse\\" battery"}}')),
        ("letmein", posting("user=ann&pass=letmein")),
        ("letmein", posting("u=ann&pw=letmein")),
        ("letmein", posting('[{"name": "password", "value": "letmein"}]')),
        ("letmein", posting('{"password": ["letmein"]}')),
        ("horse", posting("data=" + quote(json.dumps({"password": 'a "horse"', "n": 1})))),
        (TOKEN, Exchange(f"{SITE}?next=" + quote(f"/b?a=1&token={TOKEN}&b=2", safe=""))),
        (TOKEN, Exchange(f"{SITE}back?code={TOKEN}&state=abc")),
        (TOKEN, Exchange(f"{SITE}back?state=abc&code={TOKEN}")),
        (TOKEN, posting(f"grant_type=authorization_code&code={TOKEN}")),
        (TOKEN, posting(f"SAMLResponse={TOKEN * 3}")),
        (TOKEN, Exchange(SITE, request_headers=(("sec-websocket-protocol", f"chat, {TOKEN}"),))),
        (TOKEN, Exchange(SITE, status=0, failure=f"no answer from /a?token={TOKEN}")),
        ("987654", posting('{"otp": 987654}')),
        ("letmein", posting('{"query": "mutation { login(password: \\"letmein\\") }"}')),
        ("letmein", posting("<login><ns:Password>letmein</ns:Password></login>")),
        (
            "letmein",
            posting('--b\r\nContent-Disposition: form-data; name="pwd"\r\n\r\nletmein\r\n--b--'),
        ),
        ("very-secret-value", serving(JSON, '{"refresh_token": "very-secret-value"}')),
        (TOKEN, serving(HTML, f'<input value="{TOKEN}" type=hidden name="csrfmiddlewaretoken">')),
        (TOKEN, serving(HTML, f'<a href="/x?a=1&amp;token={TOKEN}">')),
        (TOKEN, serving(SCRIPT, f"const apiKey = '{TOKEN}';")),
        ("AKIA" + "B" * 16, serving(SCRIPT, f"f('AKIA{'B' * 16}')")),
        (TOKEN, Exchange(SITE, frames=(Frame(True, f'{{"authToken":"{TOKEN}"}}'),))),
    ],
)
def test_a_secret_is_found_and_removed(secret, exchange):
    assert leftovers([exchange])
    scrubbed = scrub(exchange)
    assert secret not in repr(scrubbed)
    assert leftovers(scrubbed) == []


@pytest.mark.parametrize(
    "exchange",
    [
        Exchange(f"{SITE}?pageToken={TOKEN}&next_token={TOKEN}&cursor={TOKEN}&id={TOKEN}"),
        Exchange(f"{SITE}?session=2024&token=ETH&author=Ann1234&sid=17&keyword=shoes42&pass=day"),
        Exchange(
            SITE, headers=(("set-cookie", "lang=de; Path=/"), ("set-cookie", "consent=accepted"))
        ),
        Exchange(SITE, headers=(("access-control-allow-credentials", "true"),)),
        Exchange(f"{SITE}?state=CA&code={TOKEN}&to=" + quote(f"/b?pageToken={TOKEN}", safe="")),
        Exchange(SITE, request_headers=(("sec-websocket-protocol", "graphql-ws, v12.stomp"),)),
        Exchange(f"{SITE}?pw=1280&ph=720"),
        serving(JSON, '{"password": "Enter your password", "token_type": "Bearer"}'),
        serving(JSON, f'{{"password": "current-password", "key": "{TOKEN}"}}'),
        serving(SCRIPT, 'a?token=e.data2:f({token:"keyword.operator",credentials:"same-origin"})'),
        serving(SCRIPT, "fetch(`/a?token=${token}`); fetch('/b?password=' + typed)"),
    ],
)
def test_what_is_no_secret_stays(exchange):
    assert scrub(exchange) == [exchange]


def test_a_token_has_one_placeholder_in_every_spelling():
    token = f"{TOKEN}+/="
    given, used, other = scrub(
        serving(JSON, json.dumps({"value": token}).replace("/", "\\/")),
        Exchange(
            f"{SITE}files/{quote(token, safe='')}",
            request_headers=(("authorization", f"Bearer {token}"),),
        ),
        Exchange(f"{SITE}?token={TOKEN[::-1]}"),
    )
    placeholder = json.loads(given.body)["value"]
    assert placeholder.startswith("scrubbed")
    assert used.url == f"{SITE}files/{placeholder}"
    assert placeholder not in other.url


def test_a_common_word_as_password_does_not_spoil_the_page():
    page = serving(HTML, '<input type="password"> Ask the admin')
    scrubbed = scrub(posting("password=password"), posting("password=admin"), page)
    assert [item.request_body for item in scrubbed[:2]] == [
        b"password=scrubbed-1",
        b"password=scrubbed-2",
    ]
    assert scrubbed[2] == page


def test_a_web_token_can_still_be_decoded():
    def encoded(value):
        return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")

    token = f"{encoded({'alg': 'HS256'})}.{encoded({'email': 'ann@a.test', 'exp': 99})}.{TOKEN}"
    [scrubbed] = scrub(serving(JSON, json.dumps({"data": token})))
    _, claims, signature = json.loads(scrubbed.body)["data"].split(".")
    assert json.loads(base64.urlsafe_b64decode(claims + "==")) == {"email": "scrubbed", "exp": 99}
    assert signature == "scrubbed-1"
    assert leftovers([scrubbed]) == []


def test_the_page_vouches_for_the_edited_script():
    def integrity(body):
        return b"sha384-" + base64.b64encode(hashlib.sha384(body).digest())

    script = serving(SCRIPT, f"const apiKey = '{TOKEN}'")
    page = Exchange(SITE, headers=HTML, body=b'<script integrity="%b">' % integrity(script.body))
    page, script = scrub(page, script)
    assert integrity(script.body) in page.body


def test_a_contributor_has_the_last_word():
    cookie = (("set-cookie", f"region={TOKEN}; Path=/"),)
    [scrubbed] = scrub(
        Exchange(f"{SITE}?member=ann&token=abc123", headers=cookie),
        secret=("Member",),
        keep=("token", "region"),
    )
    assert scrubbed.url == f"{SITE}?member=scrubbed-1&token=abc123"
    assert header(scrubbed.headers, "set-cookie") == cookie[0][1]


@given(st.text(min_size=1, max_size=40).map("p{}".format), st.booleans())
def test_any_password_goes_and_the_json_stays_whole(password, ascii_only):
    body = json.dumps({"user": "ann", "password": password, "page": 2}, ensure_ascii=ascii_only)
    [scrubbed] = scrub(posting(body))
    sent = json.loads(scrubbed.request_body)
    assert sent.pop("password").startswith("scrubbed-1")
    assert sent == {"user": "ann", "page": 2}


@pytest.mark.parametrize("padding", ["=", ""])
def test_a_token_in_base64_becomes_its_placeholder_in_base64(padding):
    written = base64.b64encode(TOKEN.encode()).decode().replace("=", padding)
    asked, page = scrub(
        Exchange(f"{SITE}?access_token={TOKEN}"), serving(SCRIPT, f"f('{written}')")
    )
    assert base64.b64decode(page.body[3:-2] + b"==").decode() == asked.url.rpartition("=")[2]
