"""Reads a forge's JSON API. GitHub and GitLab page, limit and take tokens in the same way."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec

from stylo_audit.errors import AuditError

T = TypeVar("T")

_TRIES = 4
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 3_700  # a rate limit is renewed within the hour
_REDIRECTS = (301, 302, 303, 307, 308)
_NEXT_PAGE = re.compile(r'<([^<>]*)>; *rel="next"')
_CHECK_ADDRESS = "Check the address of the forge's API."


class RefusedError(AuditError):
    """An answer such as 404, which asking again would not change."""

    def __init__(self, url: str, status: int, headers: Message) -> None:
        super().__init__(f"{url} answered {status}", "Check the name, and what the token may read.")
        self.status = status
        self.headers = headers


@dataclass(frozen=True)
class _Answer:
    url: str
    status: int
    headers: Message
    body: bytes


class _NoRedirects(HTTPRedirectHandler):
    """urllib would take the token along to any host."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


@dataclass(frozen=True)
class Client:
    """It talks only to the scheme, host and port of `api`, so the token goes nowhere else."""

    api: str
    token: str = field(default="", repr=False)
    patience: int = _LONGEST_WAIT
    """The most seconds to wait for a rate limit."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]*", self.token):  # urllib would quote it in its complaint
            raise AuditError("the token has a space or an odd character", "Copy it again.")
        if not re.fullmatch(r"(?i)https?://[\w.:\[\]-]+(/[!-~]*)?", self.api):
            raise AuditError(f"{self.api!r} is not a web address", _CHECK_ADDRESS)

    def get(self, path: str, kind: type[T]) -> T:
        return _decode(self._follow(self.api + path), kind)

    def each(self, path: str, kind: type[T], **query: str) -> Iterator[T]:
        """The items of a list. A page is fetched only once the one before it is used up."""
        url = f"{self.api}{path}?{urlencode({**query, 'per_page': 100})}"
        seen = set()
        while url not in seen:
            seen.add(url)
            answer = self._follow(url)
            yield from _decode(answer, list[kind])  # type: ignore[valid-type]
            link = _NEXT_PAGE.search(answer.headers.get("Link", ""))
            if link is None:
                return
            url = self._own(link[1], answer)
        raise AuditError(f"the pages of {self.api}{path} go round in a circle", _CHECK_ADDRESS)

    def _own(self, link: str, answer: _Answer) -> str:
        """The full address of a link in an answer, if it stays on this site."""
        try:
            url = urljoin(answer.url, link)
            if site_of(url) == site_of(self.api):
                return url
        except ValueError:
            pass
        raise AuditError(f"{answer.url} leads to another site: {link!r}", _CHECK_ADDRESS)

    def _follow(self, url: str) -> _Answer:
        for _ in range(_MOST_REDIRECTS + 1):
            answer = self._insist(url)
            if answer.status == 200:
                return answer
            if answer.status not in _REDIRECTS:
                raise RefusedError(url, answer.status, answer.headers)
            url = self._own(answer.headers.get("Location", ""), answer)
        raise AuditError(f"{url} redirects too often", _CHECK_ADDRESS)

    def _insist(self, url: str) -> _Answer:
        """Ask again after a dropped connection, a server's fault or a rate limit."""
        for attempt in range(_TRIES):
            try:
                answer = self._ask(url)
                wait = _wait(answer, attempt)
                problem = AuditError(f"{url} keeps answering {answer.status}", "Try again later.")
            except (OSError, HTTPException, ValueError) as error:
                wait = 2.0**attempt
                problem = AuditError(f"could not reach {url}: {error}", "Check the network.")
            if wait is None:
                return answer
            if wait > self.patience or attempt == _TRIES - 1:
                break
            time.sleep(wait)
        raise problem

    def _ask(self, url: str) -> _Answer:
        headers = {"Accept": "application/json", "User-Agent": "stylo-audit"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        try:
            response = build_opener(_NoRedirects).open(Request(url, None, headers), timeout=60)
        except HTTPError as error:
            response = error
        with response:
            return _Answer(url, response.status, response.headers, response.read())


def site_of(url: str) -> tuple[str, str | None, int | None]:
    """The scheme, host and port. Raises ValueError for a malformed address."""
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or {"http": 80, "https": 443}.get(parts.scheme)


def _decode(answer: _Answer, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(answer.body, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        cause = f"{answer.url} gave an answer of another form: {error}"
        raise AuditError(cause, _CHECK_ADDRESS) from None


def _wait(answer: _Answer, attempt: int) -> float | None:
    """The seconds until the next try, or None if the answer is final."""
    if answer.status >= 500:
        return 2.0**attempt
    if answer.status not in (403, 429):
        return None
    if (after := answer.headers.get("Retry-After", "")).isdecimal():
        return int(after)
    for prefix in ("X-RateLimit", "RateLimit"):  # GitHub's and GitLab's
        reset = answer.headers.get(f"{prefix}-Reset", "")
        if answer.headers.get(f"{prefix}-Remaining") == "0" and reset.isdecimal():
            return max(int(reset) - time.time(), 0) + 1
    # GitHub's secondary limits may come as a 403 that only its message tells from a refusal.
    if answer.status == 429 or b"rate limit" in answer.body.lower():
        return 60 * 2.0**attempt
    return None
