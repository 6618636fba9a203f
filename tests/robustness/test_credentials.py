"""A credential in an address reaches git and nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.errors import AuditError, redact
from stylo_audit.history.address import Address
from stylo_audit.history.clone import clone
from tests.robustness.servers import git_server
from tests.support import git, run


@pytest.mark.parametrize(
    "address",
    [
        "http://u:SEK/RET@host.invalid/r.git",
        "http://u:12/SEKRET@host.invalid/r.git",
        "HTTP://u:SEKRET@host.invalid/r.git",
        " git+https://SEKRET@host.invalid/r.git",
        "https://u:a@SEK RET#x@host.invalid/r.git",
        "https:/u:SEKRET@host.invalid/r.git",
        "ftp://u:SEKRET@host.invalid/r.git",
        "u:SEKRET@host.invalid:r.git",
        "u:SEKRET@host.invalid/r.git",
        "file:///nonexistent/r.git?private_token=SEKRET",
    ],
)
def test_no_message_holds_a_credential(established, monkeypatch, address):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")  # git contacts nothing
    mistakes = [] if " " in address.strip() else ["check", "scan", "--config"]
    for command in ("audit", *mistakes):
        arguments = ("scan", command, address) if command == "--config" else (command, address)
        status, out, err = established.run(*arguments)
        assert status == 2 and err and "SEK" not in out + err, command


@given(st.text("aZ9/:@?#%+=._-", max_size=8), st.text("aZ9/:@?#%+=._-", max_size=8))
def test_whatever_surrounds_a_secret_it_is_not_shown(before, after):
    url = f"https://u:{before}SEKRET{after}x@host.invalid/r.git"
    assert "SEKRET" not in redact(f"unable to access '{url}': refused")
    try:
        shown = repr(Address.parse(url))
    except AuditError as error:
        shown = str(error)
    assert "SEKRET" not in shown


def test_ordinary_messages_are_left_alone():
    text = "Ada <ada@demo.invalid>: main@{1}, git@host.invalid:a/b, file:///a@b/c, HEAD:a/@b?"
    assert redact(text) == text


def test_a_secret_of_any_length_is_redacted():
    secret = "S" * 5_000
    for url in (f"https://u:{secret}@h/a", f"u:{secret}@h:a", f"https://h/{'a' * 5_000}?{secret}"):
        assert "S" not in redact(url)


def test_a_password_is_used_but_not_stored(empty, tmp_path, monkeypatch):
    empty.grow(2)
    git(empty.path, "update-server-info")
    (settings := tmp_path / "gitconfig").write_text(
        f"[credential]\nhelper = store --file {tmp_path}/stored\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("STYLO_AUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with git_server(empty.path, "u:SEKRET/1") as host:
        clone(f"http://u:SEKRET%2F1@{host}/.git", tmp_path / "copy")
        right = run(tmp_path, "audit", f"http://u:SEKRET%2F1@{host}/.git", "--format", "json")
        wrong = run(tmp_path, "audit", f"http://u:SEKRET2@{host}/.git")
    assert (right.status, len(right.json["commits"]), wrong.status) == (0, 2, 2)
    assert "SEKRET" not in "".join([*right[1:], *wrong[1:]])
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert not [path for path in files if b"SEKRET" in path.read_bytes()]
