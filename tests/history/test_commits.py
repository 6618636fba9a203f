import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import LAST_SECOND, Signature, parse_signature, read_commit
from stylo_audit.history.dates import parse_date
from tests.history import raw
from tests.support import git


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (b"Ada Demo <a@x> 5 -0330", ("Ada Demo", "a@x", 5, -210)),
        (b" <> 5 +0000", ("", "", 5, 0)),
        (b"--global <-f> 5 +0100", ("--global", "-f", 5, 60)),
        (b"Zo\xeb <z@x> 5 +0100", ("Zo\ufffd", "z@x", 5, 60)),
        (b"A <a@x> -7 +0100", ("A", "a@x", 0, 60)),
        (b"A <a@x> 99999999999999 +0100", ("A", "a@x", LAST_SECOND, 60)),
        (b"A <a@x> 5 +9999", ("A", "a@x", 5, 0)),
        (b"A <a@x> 5 CET", ("A", "a@x", 5, 0)),
        (b"A <a@x> <b@x> 5 +0100", ("A", "a@x", 5, 60)),
        (b"No Address", ("No Address", "", 0, 0)),
    ],
)
def test_author_lines(line, expected):
    assert parse_signature(line) == Signature(*expected)


@given(st.binary(max_size=60), st.sampled_from(["utf-8", "utf-7", "utf-16", "hex", "idna", "\0"]))
def test_any_author_line_gives_valid_text_and_a_valid_date(line, encoding):
    found = parse_signature(line + b" <\xff+2AA-> 1 +2359", encoding)
    assert (found.name + found.email).encode().decode() == found.name + found.email
    assert 0 <= found.time <= LAST_SECOND and abs(found.zone) < 24 * 60


@pytest.mark.parametrize(
    ("encoding", "shown"), [(b"ISO-8859-1", "Zoë"), (b"made-up", "Zo\ufffd"), (b"zlib", "Zo\ufffd")]
)
def test_the_encoding_header(empty, encoding, shown):
    headers = b"encoding %s\n" % encoding
    sha = raw.add(empty, author=b"Zo\xeb <z@x> 5 +0100", headers=headers, message=b"Zo\xeb\n")
    commit = read_commit(empty.git, sha)
    assert (commit.author.name, commit.subject) == (shown, shown)


def test_headers_mean_what_they_mean_to_git(empty):
    other, parent = empty.grow(2)
    headers = (
        f"parent {other}\nauthor Second Line <s@x> 5 +0100\n"
        "gpgsig -----BEGIN\n author Inside <i@x> 5 +0100\n -----END\n"
    )
    root = read_commit(empty.git, parent).tree
    sha = raw.commit(empty, root, [parent.upper()], headers=headers.encode())
    commit = read_commit(empty.git, sha)
    assert list(commit.parents) == git(empty.path, "log", "-1", "--format=%P").split() == [parent]
    assert commit.author.name == git(empty.path, "log", "-1", "--format=%an")
    assert commit.seal.endswith(b"-----END")


@pytest.mark.parametrize("kind", ["absent", "a file"])
def test_what_is_no_commit_is_refused(empty, kind):
    sha = "1" * 40 if kind == "absent" else raw.blob(empty, b"text")
    with pytest.raises(AuditError, match="lacks commit"):
        read_commit(empty.git, sha)


def test_dates():
    assert parse_date("1970-01-02") == parse_date("1970-01-02T01:00+01:00") == 86_400
    assert parse_date("yesterday") - parse_date("2 Weeks ago") == pytest.approx(13 * 86_400, abs=60)
    with pytest.raises(AuditError, match="not a date"):
        parse_date("01/02/2026")
