"""Nobody but the user can search or spend through the server."""

import re
from xml.etree import ElementTree

import pytest
from engines.support import QUERY, charges
from starlette.datastructures import Headers

from sottovoce import InputError
from sottovoce.web.access import Access
from sottovoce.web.links import web_link

TOKEN = "a-token-of-twenty-chars"
JSON = {"q": QUERY, "format": "json"}
BROWSER = {"User-Agent": "Mozilla/5.0"}


def test_requests_that_another_site_could_cause_send_nothing(serve, engine):
    http = serve()
    for headers in (
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "localhost@other.example"},
        {"Host": "0.0.0.0"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Referer": "https://other.example/"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        BROWSER,
        BROWSER | {"Authorization": "Bearer anything"},
    ):
        for fields in (JSON, {"q": QUERY, "key": "guess"}):
            for reply in (
                http.get("/", params=fields, headers=headers),
                http.post("/search", data=fields, headers=headers),
            ):
                assert reply.status_code == 403, headers
                assert "access-control-allow-origin" not in reply.headers
    assert (
        http.get("/search", params={"q": QUERY}, headers={"Sec-Purpose": "prefetch;prerender"}).status_code
        == 503
    )
    assert (engine.requests, charges()) == ([], (0, 0))


def test_the_users_own_requests_are_answered(serve):
    http = serve()
    key = re.search(r'name="key" value="(.+?)"', http.get("/").text)[1]
    for headers, fields in (
        (BROWSER | {"Sec-Fetch-Site": "none"}, {}),
        (BROWSER | {"Sec-Fetch-Site": "same-origin", "Origin": "null"}, {}),
        (BROWSER | {"Origin": "null"}, {"key": key}),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, {}),
        ({"Host": "[::1]:9"}, {}),
    ):
        assert http.post("/search", data=JSON | fields, headers=headers).json()["results"], headers


def test_a_token_guards_every_route(serve, engine):
    http = serve(token=TOKEN, names=["Search.Home.Arpa"])
    for path in ("/", "/search", "/answer/x", "/opensearch.xml", "/static/page.css"):
        for given in ("", "Bearer wrong", "Basic !", "Basic /w==", f"Bearer {TOKEN}x"):
            assert http.get(path, params=JSON, headers={"Authorization": given}).status_code == 401
    bearer = BROWSER | {"Authorization": f"Bearer {TOKEN}"}
    assert http.get("/", params=JSON, headers=bearer | {"Host": "other.example"}).status_code == 403
    # A browser adds a remembered password to other sites' requests too.
    assert http.get("/", params=JSON, auth=("me", TOKEN), headers=BROWSER).status_code == 403
    assert not engine.requests
    assert http.get("/", params=JSON, headers=bearer | {"Host": "search.home.arpa"}).json()["results"]
    assert http.get("/", params=JSON, auth=("me", TOKEN)).json()["results"]


@pytest.mark.parametrize(("host", "names", "token"), [
    ("0.0.0.0", [], None), ("::", [], None), ("", [], None), ("192.0.2.1", [], None),
    ("127.0.0.1", ["search.home.arpa"], None), ("0.0.0.0", [], "short"), ("0.0.0.0", ["http://a/"], TOKEN),
])  # fmt: skip
def test_serving_others_needs_a_good_token(host, names, token):
    with pytest.raises(InputError):
        Access(host, names, token)


def test_beyond_loopback_any_address_is_a_name_of_the_server():
    assert Access("0.0.0.0", [], TOKEN).knows_host(Headers({"host": "192.0.2.1:8765"}))
    assert not Access("127.0.0.1", [], TOKEN).knows_host(Headers({"host": "192.0.2.1:8765"}))


def test_every_answer_has_the_strict_headers(serve):
    http = serve()
    for path in ("/", "/?q=metformin", "/?format=json", "/nothing", "/static/page.css", "/answer/gone"):
        headers = http.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["content-security-policy"]
        assert (headers["referrer-policy"], headers["x-dns-prefetch-control"]) == ("no-referrer", "off")
        assert headers["cache-control"] == "no-store" and "set-cookie" not in headers


def test_the_browser_is_offered_a_search_url_and_no_suggestions(serve):
    http = serve()
    reply = http.get("/opensearch.xml")
    assert reply.headers["content-type"] == "application/opensearchdescription+xml"
    description = ElementTree.fromstring(reply.content)
    assert description.tag == "{http://a9.com/-/spec/opensearch/1.1/}OpenSearchDescription"
    (url,) = description.findall("{*}Url")
    assert (url.get("type"), url.get("template")) == (
        "text/html",
        f"{http.base_url.join('/')}search?q={{searchTerms}}",
    )
    assert f'title="{description.find("{*}ShortName").text}" href="/opensearch.xml"' in http.get("/").text


@pytest.mark.parametrize("url", [
    "javascript:alert(1)", " javascript:alert(1)", "java\nscript:alert(1)", "data:text/html,x", "//host/",
    "/search?q=x", "file:///notes", "http:search?q=x", "http:///search", "http://[", "https://a/\n", "",
])  # fmt: skip
def test_only_http_urls_become_links(url):
    assert web_link(url) is None
    assert web_link("HTTPS://example.org/a b") == "HTTPS://example.org/a b"
