import time

import pytest

from stylo_audit.errors import AuditError
from stylo_audit.forges.client import Client, RefusedError

NUMBERS = list(range(250))


@pytest.fixture
def numbers(forge):
    forge.paths["/numbers"] = NUMBERS
    return lambda path="/numbers": list(Client(forge.url, "SEKRET").each(path, int))


def spent(prefix):
    return {f"{prefix}-remaining": "0", f"{prefix}-reset": str(int(time.time()) + 900)}


def test_pages_are_followed_and_limits_waited_out(forge, numbers):
    secondary = (403, {}, {"message": "You have exceeded a secondary rate limit."})
    forge.troubles = [
        *[(403, spent("x-ratelimit"), {}), (429, {"retry-after": "7"}, {}), None],
        *[secondary, (502, {}, {}), "drop", None],
        (429, spent("ratelimit"), {}),
    ]
    assert numbers() == NUMBERS
    assert forge.waits == [pytest.approx(900, abs=60), 7, 60, 2, 4, pytest.approx(900, abs=60)]
    assert set(forge.tokens) == {"Bearer SEKRET"}


def test_a_page_is_fetched_only_when_it_is_needed(forge, numbers):
    assert next(Client(forge.url).each("/numbers", int)) == 0
    assert forge.tokens == [None]


def test_a_redirect_is_followed_on_the_same_site_alone(forge, numbers):
    forge.troubles = [(301, {"location": "/numbers"}, {})]
    assert numbers("/old") == NUMBERS

    forge.tokens.clear()
    forge.link = forge.url.replace("127.0.0.1", "localhost")
    forge.troubles = [(301, {"location": f"{forge.link}/numbers"}, {})]
    for _ in ("the redirect", "the link to the next page"):
        with pytest.raises(AuditError, match="another site"):
            numbers()
    assert len(forge.tokens) == 2


@pytest.mark.parametrize(
    ("troubles", "complaint"),
    [
        ([(429, {}, {})] * 4, "keeps answering 429"),
        ([(429, {"retry-after": "86400"}, {})], "keeps answering 429"),
        (["drop"] * 4, "could not reach"),
        ([(302, {"location": "/numbers"}, {})] * 6, "redirects too often"),
        ([(200, {"link": '<http://[/>; rel="next"'}, [])], "another site"),
        ([(200, {}, {"message": "no list"})], "another form"),
        ([(200, {"link": '</numbers?per_page=100>; rel="next"'}, [])], "circle"),
    ],
)
def test_a_list_that_breaks_off_is_an_error(forge, numbers, troubles, complaint):
    forge.troubles = [None, *troubles]
    with pytest.raises(AuditError, match=complaint):
        numbers()


def test_a_refusal_is_final(forge, numbers):
    forge.troubles = [(403, {}, {"message": "Resource not accessible by integration"})]
    with pytest.raises(RefusedError, match="answered 403"):
        numbers()
    assert not forge.waits


@pytest.mark.parametrize(("api", "token"), [("file:///api", ""), ("https://a.invalid", "SEK\nRET")])
def test_an_unusable_address_or_token_is_refused_unquoted(api, token):
    with pytest.raises(AuditError) as refusal:
        Client(api, token)
    assert "SEK" not in str(refusal.value)
