"""Which pins each kind of file has."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.errors import AuditError
from stylo_audit.upgrades.addresses import Upstream
from stylo_audit.upgrades.formats import submodules
from stylo_audit.upgrades.pins import pins_of
from tests.support import ADA

ID = "a1" * 20
URL = "https://github.com/acme/lib"
# Each file pins acme/lib on the line that ends in a form feed, and has one registry package.
FILES = {
    ".github/workflows/ci.yml": (
        "jobs:\n  a:\n    steps:\n      - uses: ./local\n      - uses: docker://alpine:3\n"
        f"      - uses: 'acme/lib/sub@{ID}' # v1.2.3\f\n        with: {{uses: x/y@z}}\n"
    ),
    "package.json": f'{{"dependencies": {{\n"left": "^1.0.0",\n"lib": "acme/lib#{ID}"\f\n}}}}',
    "package-lock.json": (
        '{"packages": {"": {},\n"node_modules/left": {"version": "1", "integrity": "x"},'
        f'\n"node_modules/lib": {{"resolved": "git+ssh://git@github.com/acme/lib.git#{ID}"}}}}}}\f'
    ),
    "yarn.lock": (
        'left@^1:\n  resolved "https://registry.example.invalid/left-1.tgz#0a"\n\n'
        f'"lib@acme/lib":\n  resolved "https://codeload.github.com/acme/lib/tar.gz/{ID}"\f\n'
    ),
    "pnpm-lock.yaml": (
        "packages:\n  left@1.0.0:\n    resolution: {integrity: x}\n  lib@1:\n"
        f"    resolution: {{commit: {ID}, repo: '{URL}', type: git}}\f\n"
    ),
    "requirements-dev.txt": f"left==1.0\n-r other.txt\nlib @ git+{URL}.git@{ID}#egg=lib\f\n",
    "pyproject.toml": (
        f'[project]\nurls = {{home = "git+{URL}-own"}}\ndependencies = ["left>=1"]\n'
        f'[tool.uv.sources]\nlib = {{git = "{URL}", rev = "{ID}"}}\f\n'
    ),
    "poetry.lock": (
        '[[package]]\nname = "left"\nversion = "1"\n[[package]]\nname = "lib"\nversion = "2"\n'
        f'[package.source]\ntype = "git"\nurl = "{URL}"\nresolved_reference = "{ID}"\f\n'
    ),
    "uv.lock": (
        '[[package]]\nname = "left"\nversion = "1"\n[[package]]\nname = "lib"\nversion = "2"\n'
        f'source = {{ git = "{URL}?tag=v1.2.3#{ID}" }}\f\n'
    ),
    "Cargo.toml": (
        '[package]\nname = "own"\n[dependencies]\nleft = { version = "1", features = ["a"] }\n'
        f'lib = {{ git = "{URL}", rev = "{ID}" }}\f\n'
    ),
    "Cargo.lock": (
        '[[package]]\nname = "left"\nversion = "1"\n[[package]]\nname = "lib"\nversion = "2"\n'
        f'source = "git+{URL}?branch=main#{ID}"\f\n'
    ),
    "Gemfile": f"gem 'left', '~> 1'\ngem 'lib', github: 'acme/lib', ref: '{ID}'\f\n",
    "Gemfile.lock": f"GIT\n  remote: {URL}\n  revision: {ID}\f\n\nGEM\n  specs:\n    left (1)\n",
    "composer.lock": (
        '{"packages": [{"name": "a/left", "version": "1", "notification-url": "x",\n'
        '"source": {"type": "git", "url": "https://github.com/a/left", "reference": "b2"}},\n'
        '{"name": "acme/lib", "version": "2",\n'
        f'"source": {{"type": "git", "url": "{URL}", "reference": "{ID}"}}}}]}}\f'
    ),
}


def pins(project, files):
    tree = project.git[project.change(ADA, files)].tree_id
    return pins_of(project.git, str(tree), None)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("path", FILES)
def test_a_pin_is_found_on_its_line(empty, path, saved):
    found = pins(empty, {path: saved(FILES[path].replace("\f", ""))})
    (pin,) = found.git
    line = FILES[path].partition("\f")[0].count("\n") + 1
    assert (Upstream.of(pin.address).key, pin.ref) == ("github.com/acme/lib", ID)
    assert (pin.spot.path, pin.spot.line, len(found.registry)) == (path, line, 1)
    assert pin.label == ("v1.2.3" if "v1.2.3" in FILES[path] else "")


def test_hooks_and_submodules(empty):
    hooks = f"repos:\n- repo: local\n- repo: {URL}\n  rev: {ID}  # frozen: v2.0.1\n"
    (pin,) = pins(empty, {".pre-commit-config.yaml": hooks}).git
    assert (pin.address, pin.ref, pin.label, pin.spot.line) == (URL, ID, "v2.0.1", 4)
    text = '[submodule "a"]\n\tpath = vendor/lib\n\tURL = "../lib.git"\n[submodule "b"]\npath = b\n'
    (found,) = submodules(text, {"vendor/lib": ID}, "https://github.com/acme/app")
    assert (found.address, found.ref, found.line) == (f"{URL}.git", ID, 3)


def test_a_file_that_does_not_parse_is_named(empty):
    (failure,) = pins(empty, {".github/workflows/ci.yml": "jobs: [\n"}).failures
    assert failure.repository == ".github/workflows/ci.yml"


hosts = st.sampled_from(
    ["github.com", "GitHub.com", "github.com.example.invalid", "gitlab.com:8443"]
)
marks = st.sampled_from(
    ["", "@", ":", "/", "..", "#", "?", "\\", "%2e", "\n", "-", "example.invalid"]
)


@given(
    st.sampled_from(["", "https://", "http://", "git+ssh://", "file://", "ext::"]),
    marks,
    hosts,
    st.lists(marks),
)
def test_whatever_a_file_says_only_an_allowed_host_is_asked(scheme, before, host, after):
    try:
        addresses = Upstream.of(f"{scheme}{before}{host}/acme{''.join(after)}/lib").addresses(())
    except AuditError:
        return
    for address in addresses:
        assert address.url.startswith("https://github.com/") and address.limit
        assert not set(address.url[8:]) & set("@#?\\%\n:") and "/../" not in address.url


def test_a_token_goes_only_to_its_own_host(monkeypatch):
    monkeypatch.delenv("GH_TOKEN", raising=False)
    monkeypatch.setenv("GITHUB_TOKEN", "secret")

    def given_to():
        names = ("github.com", "gitlab.com", "git.example.invalid")
        return [x for x in names if Upstream(x, "a/b").addresses(names)[0].password]

    assert given_to() == ["github.com"]
    monkeypatch.setenv("GITHUB_API_URL", "https://git.example.invalid/api/v3")
    assert given_to() == ["git.example.invalid"]
