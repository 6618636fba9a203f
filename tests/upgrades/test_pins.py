"""Which pins each kind of file has."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.errors import AuditError
from stylo_audit.upgrades.addresses import Upstream
from stylo_audit.upgrades.pins import pins_of
from tests.support import ADA, git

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


def test_a_hook_has_the_version_that_it_was_frozen_at(empty):
    hooks = f"repos:\n- repo: local\n- repo: {URL}\n  rev: {ID}  # frozen: v2.0.1\n"
    (pin,) = pins(empty, {".pre-commit-config.yaml": hooks}).git
    assert (pin.address, pin.ref, pin.label, pin.spot.line) == (URL, ID, "v2.0.1", 4)


def with_entry(project, files, mode, oid, path):
    """The pins of these files, beside a submodule or a link."""
    git(project.path, "read-tree", project.change(ADA, files))
    git(project.path, "update-index", "--add", "--cacheinfo", f"{mode},{oid},{path}")
    return pins_of(project.git, git(project.path, "write-tree"), "https://github.com/acme/app")


def test_a_submodule_has_every_address_that_git_may_take(empty):
    text = (
        '[submodule "a"]\n\tpath = vendor/lib\n\tURL = "../lib.git"\n[submodule "b"]\npath = b\n'
        f'[submodule "a"]\nurl = {URL}-fork\n'
    )
    found = with_entry(empty, {".gitmodules": text}, 160000, ID, "vendor/lib").git
    places = [(pin.address, pin.ref, pin.spot.line) for pin in found]
    assert places == [(f"{URL}.git", ID, 3), (f"{URL}-fork", ID, 7)]


def test_a_manifest_that_is_a_link_is_read_where_it_leads(empty):
    files = {"common/needs": f"git+{URL}@{ID}\n"}
    target = empty.git.create_blob(b"../common/needs")
    (pin,) = with_entry(empty, files, 120000, target, "app/requirements.txt").git
    assert (pin.ref, pin.spot.path) == (ID, "common/needs")
    loop = empty.git.create_blob(b"requirements.txt")
    assert with_entry(empty, {"a": "a"}, 120000, loop, "requirements.txt").failures


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("requirements.txt", f"left==1\r\ngit+{URL}@{ID}\r\n".encode("utf-16")),
        ("requirements.txt", f"# Pinned\rgit+{URL}@{ID}\r"),
        ("requirements.txt", f"-eGIT+{URL}@{ID}#main\n"),
        ("setup.py", f"setup(install_requires=['lib @ git+{URL}@{ID}','left'])\n"),
        ("action.yml", f"runs:\r  steps:\r    - uses: acme/lib@{ID}\r"),
        ("action.yml", f"# \u2028\u2028\u2028\nruns: {{steps: [uses: acme/lib@{ID}]}}"),
        ("Cargo.toml", f'[dependencies.lib]\ngit = "{URL}"\nrevision = "main"\nrev = "{ID}"\n'),
        ("pyproject.toml", f'[project.optional-dependencies]\ngit = ["lib @ git+{URL}@{ID}"]\n'),
        ("Gemfile.lock", f"GEM\n  specs:\nGIT\n  remote: {URL}\n  revision: {ID}\n"),
    ],
)
def test_a_pin_is_read_as_its_own_tool_reads_it(empty, path, text):
    found = {(Upstream.of(pin.address).key, pin.ref) for pin in pins(empty, {path: text}).git}
    assert ("github.com/acme/lib", ID) in found


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Cargo.toml", '[features]\ngit = ["dep:git2", "git2/vendored"]\n'),
        ("pyproject.toml", '[project.optional-dependencies]\ngit = ["gitpython"]\n'),
        ("pyproject.toml", f'[project.urls]\ngit = "{URL}"\n[tool.bump]\ngit = true\n'),
        ("package-lock.json", '{"packages": {"": {"dependencies": {"git": "^0.1.5"}}}}'),
        ("requirements.txt", f"https://example.invalid/a.zip?{URL}/archive/v1.zip\n"),
    ],
)
def test_what_only_looks_like_a_git_source_is_no_pin(empty, path, text):
    assert not pins(empty, {path: text}).git


@pytest.mark.parametrize(
    "address",
    [
        "https://example.invalid?@github.com/acme/lib",
        "https://example.invalid#@github.com/acme/lib",
        "https://example.invalid\\@github.com/acme/lib",
        "ssh://example.invalid%2F@github.com/acme/lib",
        "example.invalid:x@github.com/acme/lib",
        "github.com/acme/lib",
    ],
)
def test_an_address_that_leads_git_elsewhere_is_not_taken_for_the_forge(address):
    with pytest.raises(AuditError):
        Upstream.of(address)


def test_an_address_is_read_to_its_end(empty):
    (pin,) = pins(empty, {"requirements.txt": f"git+{URL},/../../other/lib\n"}).git
    assert pin.address.endswith("other/lib")


def test_a_hook_whose_version_cannot_be_told_is_named(empty):
    hooks = f"repos:\n- <<: {{repo: '{URL}'}}\n  rev: {ID}\n"
    assert pins(empty, {".pre-commit-config.yaml": hooks}).failures


def test_a_file_that_does_not_parse_is_named(empty):
    (failure,) = pins(empty, {".github/workflows/ci.yml": "jobs: [\n"}).failures.values()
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
