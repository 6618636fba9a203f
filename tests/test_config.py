import codecs
import dataclasses
from contextlib import suppress

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from stylo_audit.errors import AuditError
from stylo_audit.history.repo import MAX_SETTINGS_BYTES
from stylo_audit.records import Kind, Severity
from stylo_audit.settings.config import (
    ACCEPTED_FILE,
    CONFIG_FILE,
    Config,
    Policy,
    parse_accepted,
    parse_config,
)
from stylo_audit.settings.items import config_items, edited, edits_between, policy_of, weakens
from tests.support import ADA

KEYS = 'budget = 0.02\nexclude = ["docs/"]\nblock = true\naliases = { "Zoë" = ["z@x"] }\n'
TABLE = f"[tool.stylo-audit]\n{KEYS}"
EXPECTED = Config(0.02, ("docs/",), {"Zoë": ("z@x",)}, True)


def policy(project, files):
    project.change(ADA, files)
    project.auditor().audit()
    return project.auditor().policy("HEAD")


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG_FILE: KEYS},
        {CONFIG_FILE: TABLE},
        {CONFIG_FILE: KEYS.replace("{ ", "{\n").replace(" }", ",\n}").replace("ë", r"\xeb")},
        {CONFIG_FILE: KEYS.encode("utf-16")},
        {"pyproject.toml": codecs.BOM_UTF16_BE + TABLE.encode("utf-16-be")},
        {CONFIG_FILE: codecs.BOM_UTF8 + KEYS.replace("\n", "\r\n").encode()},
        {CONFIG_FILE: KEYS, "pyproject.toml": "[tool.stylo-audit]\nbudget = 0.3\n"},
        {"pyproject.toml": f"[project]\nname = 'x'\n[tool.other]\nbudget = 9\n{TABLE}"},
    ],
)
def test_where_and_how_settings_may_be_written(empty, files):
    assert policy(empty, files).config == EXPECTED


def test_only_the_trusted_commit_counts(empty):
    (empty.path / CONFIG_FILE).write_text(KEYS)
    (empty.path / ".mailmap").write_text("A <a@x>\n")
    assert policy(empty, {"pyproject.toml": "broken [, and about other tools"}) == Policy()


@pytest.mark.parametrize("rest", ['license = {\n  text = "MIT",\n}\n', "<<<<<<< HEAD\n"])
def test_a_project_file_that_only_lists_this_tool_is_not_its_business(project, rest):
    text = f'[project]\ndependencies = [\n  "stylo-audit",\n]\n{rest}'
    sha = project.change(ADA, {"pyproject.toml": text}, ADA.work(project.rng)[2])
    assert Kind.WEAKENED_SETTINGS not in project.check(sha).kinds
    assert project.run("audit", "--fail-on", "high").status == 0


@pytest.mark.parametrize("broken", [TABLE + "[", TABLE.replace("tool.", "") + "["])
def test_a_stranger_gains_nothing_by_breaking_the_project_file(project, broken):
    project.change(ADA, {"pyproject.toml": TABLE}, ADA.work(project.rng)[2])
    stranger = dataclasses.replace(ADA, name="New Comer", email="new@example.invalid")
    sha = project.change(stranger, {"pyproject.toml": broken})
    assert Kind.WEAKENED_SETTINGS in project.check(sha).kinds
    assert project.auditor().audit().settings["block"] == "true"


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"budgit = 0.1", "budgit"),
        (b"Budget = 0.1", "Budget"),
        (b"budget = 5", "budget"),
        (b"budget = nan", "budget"),
        (b"budget = '1%'", "budget"),
        (b"exclude = 'docs'", "exclude"),
        (b"exclude = ['a\\']", "exclude"),
        (b"[stylo-audit]\nbudget = 0.1", "stylo-audit"),
        (b"budget = 0,1", "line 1"),
        (b"budget = '0.1'", "no quotes"),
        (b"fail-on = 'High'", '"low", "medium" or "high"'),
        ("budget\xa0= 0.1".encode(), "U.00A0"),
        ("exclude = [\u201cdocs\u201d]".encode(), "U.201C"),
        (b"budget = 0.1\rblock = true", "U.000D"),
        (KEYS.encode("utf-16-le"), "Save it as UTF-8"),
        (KEYS.encode("latin-1"), "UTF-8"),
        pytest.param(b"a = " + b"[" * 10_000, "not valid TOML", id="deep"),
        pytest.param(b"a." * 5_000 + b"a = 1", "64 parts", id="dotted"),
        pytest.param(b"a = {" + b"'a'." * 5_000 + b"a = 1}", "64 parts", id="dotted inline"),
    ],
)
def test_a_mistake_is_named(data, named):
    with pytest.raises(AuditError, match=named) as refusal:
        parse_config(data, CONFIG_FILE)
    assert CONFIG_FILE in refusal.value.cause


@pytest.mark.parametrize("name", ["stylo_audit", "Stylo-Audit", "styloaudit", "stylo"])
def test_a_mistyped_table_is_not_ignored(empty, name):
    with pytest.raises(AuditError, match=rf"\[tool.{name}\]"):
        policy(empty, {"pyproject.toml": f"[tool.{name}]\nbudget = 0.1\n"})


@pytest.mark.parametrize("path", [CONFIG_FILE, ACCEPTED_FILE, ".mailmap"])
def test_a_huge_file_is_refused(empty, path):
    with pytest.raises(AuditError, match="larger than 4 MiB"):
        policy(empty, {path: b"#" * (MAX_SETTINGS_BYTES + 1)})


def test_bad_settings_exit_2_without_a_traceback(empty):
    empty.change(ADA, {CONFIG_FILE: "budgit = 0.1\n"})
    status, out, err = empty.run("audit")
    assert (status, out) == (2, "")
    assert "budgit" in err and "budget, exclude" in err and "Traceback" not in err


def test_exclusion_is_as_in_gitignore_and_never_covers_the_settings():
    exclude = Policy(Config(exclude=("docs/", "*.toml", "!docs/conf.py"))).exclude
    excluded = ["docs/a.md", "x/docs/a.md", "a.toml", "caf\udce9.toml", "docs/" * 101]
    kept = ["docs/conf.py", "docs.py", "a.toml\n", CONFIG_FILE, ACCEPTED_FILE]
    assert [path for path in [*excluded, *kept] if exclude(path)] == excluded


def test_a_pattern_with_many_stars_does_not_backtrack():
    assert not Policy(Config(exclude=("*a" * 20 + "*b",))).exclude("a" * 400)


NAMES = st.sampled_from(
    ["budget", "exclude", "aliases", "block", "tool", "stylo-audit", "accepted", "key", "reason"]
)
VALUES = st.recursive(
    st.floats() | st.integers() | st.booleans() | st.dates() | st.text("*[]!\\/-a^\0 ", max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)
TABLES = st.dictionaries(NAMES, VALUES, max_size=2).map(lambda table: tomli_w.dumps(table).encode())
DAMAGED = st.builds(
    lambda at, junk: TABLE.encode()[:at] + junk + TABLE.encode()[at + 1 :],
    st.integers(0, len(TABLE)),
    st.binary(max_size=3),
)


@given(TABLES | DAMAGED, st.sampled_from([CONFIG_FILE, "pyproject.toml"]))
def test_any_file_is_read_or_refused(data, source):
    with suppress(AuditError):
        assert 0 < parse_config(data, source).budget <= 0.5
    with suppress(AuditError):
        assert all(isinstance(entry.key, str) for entry in parse_accepted(data).accepted)


@pytest.mark.filterwarnings("ignore:Possible:FutureWarning")
@given(st.lists(st.text("*?[]!\\/-az^#\n ", max_size=8), min_size=1, max_size=3), st.text())
def test_any_pattern_works_or_is_refused(patterns, path):
    try:
        config = parse_config(tomli_w.dumps({"exclude": patterns}).encode(), CONFIG_FILE)
    except AuditError as refusal:
        assert "exclude" in refusal.cause
    else:
        assert Policy(config).exclude(path) in (True, False)


def test_a_file_outside_takes_the_place_of_the_repositorys_own(empty, tmp_path):
    empty.change(ADA, {CONFIG_FILE: "budget = 0.3\nfail-on = 'high'\n"})
    (outside := tmp_path / "team.toml").write_text(KEYS)
    assert empty.auditor(config=outside).audit().settings == {
        "budget": "0.02", "exclude": "docs/", "aliases": "Zoë = z@x", "block": "true",
    }  # fmt: skip
    assert empty.auditor().audit().settings == {"budget": "0.3", "fail-on": "high"}
    with pytest.raises(AuditError, match="cannot read the settings"):
        empty.auditor(config=tmp_path / "absent.toml")


PATTERNS = st.lists(st.sampled_from(["a/", "*.py", "!a/b.py", "!*.py", "b.py"]), unique=True)


@given(PATTERNS, st.sampled_from([0.01, 0.2]), st.booleans(), st.sampled_from([None, *Severity]))
def test_settings_survive_being_taken_apart(exclude, budget, block, fail_on):
    config = Config(budget, tuple(exclude), {"A": ("b", "c"), "D": ()}, block, fail_on, ("x",))
    assert policy_of(config_items(config)).config == config


@given(PATTERNS, PATTERNS)
def test_edits_that_do_not_weaken_exclude_nothing_more(old, new):
    force, wanted = (config_items(Config(exclude=tuple(x))) for x in (old, new))
    edits = edits_between(force, wanted)
    allowed = {k: v for k, v in edits.items() if not weakens(k, force.get(k), v)}
    before, after = (
        policy_of(x).exclude or (lambda _: False) for x in (force, edited(force, allowed))
    )
    assert all(before(path) for path in ("a/b.py", "a/c", "b.py", "c.py") if after(path))
