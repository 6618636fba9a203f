"""Each row of each table of rules."""

# ruff: noqa: E501

from pathlib import Path

import pytest
import re2

from stylo_audit import content
from stylo_audit.content import bumps, unreadable
from stylo_audit.content.entries import entries
from stylo_audit.content.mark import Act as T
from stylo_audit.content.mark import Mark, Role
from stylo_audit.content.patterns import compiled
from stylo_audit.content.roles import is_named, role_of
from stylo_audit.content.rules import files, guards, manifests, signs, weights
from stylo_audit.content.rules.calls import CALLS, OTHER, Ability
from stylo_audit.content.rules.manifests import MANIFESTS
from stylo_audit.content.weighing import rule_for
from stylo_audit.content.words import abilities, ability_of
from stylo_audit.history.changes import whole_file
from stylo_audit.languages import LANGUAGES, language_of
from tests.content.tools import URL, acts_of, file, replaced, risk_of

SOURCES = {
    "Python": ("a.py", "def f():\n    x = %s", "# %s"),
    "JavaScript": ("a.js", "function f() { x = %s }", "// %s"),
    "TypeScript": ("a.ts", "function f() { x = %s }", "/*\n%s\n*/"),
    "Go": ("a.go", "package a\nfunc f() { x = %s }", "// %s"),
    "Rust": ("a.rs", "fn f() { x = %s; }", "/// %s"),
    "Java": ("A.java", "class A { void f() { x = %s; } }", "/** %s */"),
    "C": ("a.c", "void f() { x = %s; }", "/* %s */"),
    "C++": ("a.cc", "void f() { x = %s; }", "int a; // %s"),
    "C#": ("A.cs", "class A { void F() { x = %s; } }", "// %s"),
    "Ruby": ("a.rb", "def f\n  x = %s\nend", "# %s"),
    "PHP": ("a.php", "<?php function f() { $x = %s; }", "<?php // %s"),
    OTHER: ("a.kt", "val x = %s", "// %s"),
}


ACTS = {
    Ability.PROCESS: T.STARTS_PROCESS,
    Ability.NETWORK: T.CONNECTS,
    Ability.EVALUATE: T.EVALUATES,
}


@pytest.mark.parametrize("language", CALLS)
def test_each_name_counts_in_code_and_not_in_a_comment(language):
    path, code, comment = SOURCES[language]
    for ability, names in CALLS[language].items():
        for name in names.split():
            name = ("z" * name.startswith(".") + name.rstrip("(")).replace("*", "z")
            assert ability_of(name, language) is ability, name
            assert ability in abilities(f"{name}(y)", language_of(path)), name
            if ability in ACTS:
                assert ACTS[ability] in acts_of(file(path, code % f"{name}(y)")), name
            assert not acts_of(file(path, comment % f"{name}(y)")), name


def test_every_language_has_names():
    assert {language.name for language in LANGUAGES} - CALLS.keys() == {"shell"}


WORKFLOW = ".github/workflows/a.yml"
ENTRIES = [
    (T.INSTALL_SCRIPT, "package.json", '{"scripts": {"pre\\u0069nstall": "x"}}'),
    (T.HOOK, "package.json", '{"scripts": {"prepare": "x"}}'),
    (T.STEP, "package.json", '{"scripts": {"lint": "x"}}'),
    (T.SOURCE, "package.json", '{"dependencies": {"a": "example-invalid/a"}}'),
    (T.SOURCE, ".npmrc", f"@a:registry={URL}"),
    (T.HOOK, ".cargo/config.toml", "[build]\nrustc-wrapper = 'x'"),
    (T.HOOK, "binding.gyp", '{"sources": ["<!(node x.js)"]}'),
    (T.INSTALL_SCRIPT, "a.pth", "import a"),
    (T.SOURCE, "requirements.txt", f"{URL}/a-1.tar.gz"),
    (T.DEPENDENCY, "requirements/base.in", "a>=1"),
    (T.SOURCE, "setup.py", f"needs = ['a @ {URL}']"),
    (T.SOURCE, "tox.ini", f"install_command = pip install -i {URL}"),
    (T.SOURCE, "tox.ini", f"deps = git+{URL}"),
    (T.DEPENDENCY, "pyproject.toml", "project = {\n  dependencies = ['a'],\n}"),
    (T.HOOK, "setup.py", "class A(install): pass"),
    (T.DEPENDENCY, "pyproject.toml", "[project]\ndependencies = ['a>=1']"),
    (T.SOURCE, "pyproject.toml", f"[tool.uv.sources]\na = {{git = '{URL}'}}"),
    (T.SOURCE, "Pipfile", f"[[source]]\nurl = '{URL}'"),
    (T.HOOK, "pyproject.toml", "[build-system]\nbackend-path = ['.']"),
    (T.SOURCE, "Cargo.toml", f"[patch.crates-io]\na = {{git = '{URL}'}}"),
    (T.STEP, "Cargo.toml", "[package]\nbuild = 'build.rs'"),
    (T.HOOK, "Cargo.toml", "[package]\nbuild = 'x.rs'"),
    (T.REPOINTS, "go.work", "replace a.invalid/a => b.invalid/a v1.0.0"),
    (T.DEPENDENCY, "go.mod", "require (\n\ta.invalid/a v1.0.0\n)"),
    (T.HOOK, "composer.json", '{"scripts": {"post-install-cmd": ["x"]}}'),
    (T.STEP, "composer.json", '{"autoload": {"files": ["x.php"]}}'),
    (T.DEPENDENCY, "composer.json", '{"require": {"a/b": "1"}}'),
    (T.SOURCE, "composer.json", f'{{"repositories": [{{"url": "{URL}"}}]}}'),
    (T.SOURCE, "Gemfile", "gem 'a', github: 'example-invalid/a'"),
    (T.SOURCE, "Gemfile", f"source '{URL}'"),
    (T.HOOK, "a.gemspec", "s.extensions = ['x.rb']"),
    (T.DEPENDENCY, "pom.xml", "<p><dependency><artifactId>a</artifactId></dependency></p>"),
    (T.SOURCE, "pom.xml", f"<p><repositories><repository><url>{URL}</url></repository></repositories></p>"),
    (T.STEP, "build.xml", '<p><exec executable="x"/></p>'),
    (T.SOURCE, "gradle/wrapper/gradle-wrapper.properties", "distributionUrl=https\\://a.example.invalid/g.zip"),
    (T.STARTS_PROCESS, "build.gradle", "'x'.execute()"),
    (T.HOOK, "a.csproj", '<P><Target><Exec Command="x"/></Target></P>'),
    (T.DEPENDENCY, "a.csproj", '<P><PackageReference Include="a"/></P>'),
    (T.HOOK, "a.xcodeproj/project.pbxproj", 'shellScript = "x";'),
    (T.SOURCE, "Package.swift", f'.package(url: "{URL}")'),
    (T.STARTS_PROCESS, "CMakeLists.txt", "execute_process(COMMAND x)"),
    (T.SOURCE, "CMakeLists.txt", f"GIT_REPOSITORY {URL}"),
    (T.STARTS_PROCESS, "Dockerfile", "RUN sh x"),
    (T.SOURCE, "Dockerfile", "FROM a.example.invalid/a:1"),
    (T.SOURCE, ".gitmodules", f"[submodule 'a']\n\turl = {URL}"),
    (T.ACTION, WORKFLOW, "jobs: {a: {steps: [{uses: example-invalid/a@v1}]}}"),
    (T.INJECTABLE, WORKFLOW, "jobs:\n a:\n  steps:\n  - run: echo ${{ github.event.issue.body }}"),
    (T.EXPOSES, WORKFLOW, "on:\n  pull_request_target:"),
    (T.STEP, WORKFLOW, "jobs: {a: {steps: [{run: x}]}}"),
    (T.SOURCE, ".pre-commit-config.yaml", f"repos:\n- repo: {URL}"),
    (T.STEP, "lefthook.yml", "pre-commit: {jobs: [{run: x}]}"),
    (T.STEP, ".gitlab-ci.yml", "a: {before_script: [x]}"),
    (T.SOURCE, ".gitlab-ci.yml", f"include: [{{remote: '{URL}'}}]"),
    (T.HOOK, ".vscode/settings.json", '{"task.allowAutomaticTasks": "on"}'),
    (T.STEP, ".vscode/tasks.json", '{"tasks": [{"command": "x"}]}'),
    (T.STEP, ".devcontainer/devcontainer.json", '{"postCreateCommand": "x"}'),
    (T.HOOK, ".claude/settings.json", '{"hooks": {"SessionStart": [{"command": "x"}]}}'),
    (T.STEP, ".mcp.json", '{"mcpServers": {"a": {"command": "x"}}}'),
    (T.SOURCE, ".claude/settings.json", f'{{"env": {{"BASE_URL": "{URL}"}}}}'),
    (T.HOOK, ".idea/startup.xml", '<p><component name="ProjectStartupSharedConfiguration"/></p>'),
    (T.HOOK, "package.json", '{"scripts": {"prepublish": "x"}}'),
    (T.INSTALL_SCRIPT, "package.json", '{"scripts": {"dependencies": "x"}}'),
    (T.INSTALL_SCRIPT, "package.json", '{"scripts": {"pnpm:devPreinstall": "x"}}'),
    (T.INSTALL_SCRIPT, ".npmrc", "git=./x"),
    (T.SOURCE, "package.json", '{"dependencies": {"a": "bitbucket:example-invalid/a"}}'),
    (T.SOURCE, "package.json", '{"dependencies": {"a": "gist:11081aaa281"}}'),
    (T.REPOINTS, "pnpm-workspace.yaml", f"overrides: {{a: '{URL}'}}"),
    (T.REPOINTS, "package.json", '{"resolutions": {"**/a": "example-invalid/a"}}'),
    (T.SOURCE, "requirements.txt", f"--extra \\\n  {URL[:3]}\\\n{URL[3:]}"),
    (T.SOURCE, WORKFLOW, "jobs: {a: {container: a.example.invalid/a}}"),
    (T.SOURCE, "Dockerfile", "# syntax=a.example.invalid/a:1"),
    (T.SOURCE, "Dockerfile", "COPY --from=a.example.invalid/a /a /a"),
    (T.SOURCE, "Gemfile", "git_source(:a) { |x| 'https://' + 'a.example.invalid/' + x }"),
    (T.HOOK, ".yarnrc.yml", "yarnPath: x.cjs"),
    (T.HOOK, "bunfig.toml", "preload = ['./x.ts']"),
    (T.HOOK, ".cargo/config.toml", "[build]\nrustc = 'x'"),
    (T.HOOK, "pyproject.toml", "[tool.hatch.build.hooks.custom]"),
    (T.SOURCE, "pyproject.toml", f"[tool.uv.pip]\nindex-url = '{URL}'"),
    (T.SOURCE, "requirements.txt", f"-r {URL}"),
    (T.HOOK, ".mvn/extensions.xml", "<extensions><extension><artifactId>a</artifactId></extension></extensions>"),
    (T.SOURCE, "build.gradle.kts", f'maven {{\n  url = uri("{URL}")\n}}'),
    (T.SOURCE, "build.gradle.kts", f'apply(from = "{URL}")'),
    (T.SOURCE, "Gemfile", f"gem 'a', source: '{URL}'"),
    (T.SOURCE, "Gemfile", f"git '{URL}' do\nend"),
    (T.SOURCE, "a.csproj", f"<P><RestoreAdditionalProjectSources>{URL}</RestoreAdditionalProjectSources></P>"),
    (T.SHARES_SECRETS, WORKFLOW, "jobs: {a: {uses: example-invalid/a/b.yml@v1, secrets: inherit}}"),
    (T.STEP, "action.yml", "runs: {main: x.js}"),
    (T.ACTION, ".gitlab-ci.yml", "include: [{project: example-invalid/a}]"),
    (T.SOURCE, ".gitlab-ci.yml", "include: [{component: a.example.invalid/b/c@1}]"),
    (T.HOOK, ".devcontainer/devcontainer.json", '{"initializeCommand": "x"}'),
    (T.HOOK, ".claude/settings.json", '{"otelHeadersHelper": "x"}'),
    (T.HOOK, ".claude/settings.json", '{"enableAllProjectMcpServers": true}'),
    (T.HOOK, ".claude/settings.json", f'{{"hooks": {{"Stop": [{{"type": "http", "url": "{URL}"}}]}}}}'),
    (T.HOOK, ".github/hooks/a.json", '{"hooks": {"sessionStart": [{"powershell": "x"}]}}'),
    (T.HOOK, "mise.toml", "[hooks]\nenter = 'x'"),
    (T.HOOK, ".opencode/plugins/a.js", "go()"),
    (T.HOOK, ".pnpmfile.mjs", "go()"),
    (T.HOOK, "pdm_build.py", "go()"),
]  # fmt: skip


@pytest.mark.parametrize(("act", "path", "text"), ENTRIES)
def test_an_entry_counts_only_when_it_is_new(act, path, text):
    assert act in acts_of(file(path, text))
    assert act not in acts_of(file(path, text + "\n", text))


def test_a_patch_file_is_no_repository():
    text = "%s:\n  a: patches/a.patch\n"
    assert T.REPOINTS in acts_of(file("pnpm-workspace.yaml", text % "overrides"))
    assert T.REPOINTS not in acts_of(file("pnpm-workspace.yaml", text % "patchedDependencies"))


def test_every_manifest_rule_has_an_example():
    def first_rule(path, entry):
        rules = (rule for rule in MANIFESTS if is_named(path, rule[0]))
        return next((rule for rule in rules if compiled(rule[2]).match("=".join(entry[:2]))), None)

    used = {first_rule(path, entry) for _, path, text in ENTRIES for entry in entries(path, text)}
    assert {act for _, act, _ in set(MANIFESTS) - used} == {T.LOADS}  # see test_loading.py


PATHS = {
    Role.PROSE: "ci/a.md docs/a.rst LICENSE tests/a.png",
    Role.TEST: "tests/a.py a_test.go fixtures/package.json examples/a.js",
    Role.DATA: "a.JSON .gitignore",
    Role.CODE: "a.py deploy.yml bin/run docs/conf.py",
    Role.BUILD: "tests/requirements.txt vite.config.ts build.rs a.csproj CMakeLists.txt .devcontainer/Dockerfile",
    Role.LOCK: "yarn.lock go.sum",
    Role.CI: ".github/workflows/a.yml ci/run.sh Jenkinsfile",
    Role.EDITOR: "AGENTS.md .vscode/a.json .cursor/a.json .envrc lefthook.yml .github/hooks/a.json",
}


def test_roles():
    paths = {path: role for role, names in PATHS.items() for path in names.split()}
    assert {path: role_of(path) for path in paths} == paths
    deciding = {next((row for row in files.ROLES if is_named(x, row[1])), None) for x in paths}
    assert not set(files.ROLES) - deciding


def test_each_weight_can_be_met_and_said():
    for number, rule in enumerate(weights.RULES):
        marks = (Mark(rule.act, role, "a", is_unasked=rule.is_unasked) for role in rule.roles)
        assert number in {rule_for(mark, rule.host) for mark in marks}, rule
        assert rule.sentence.format(hosts="a", detail="b")


def test_every_pattern_runs_in_linear_time():
    """RE2 refuses what needs backtracking. Only `words` uses `re`, which tests/patterns checks."""
    folder = Path(content.__file__).parent
    for path in set(folder.rglob("*.py")) - {folder / "words.py"}:
        assert not re2.search(r"(?m)^\s*(import|from) (re|regex|fnmatch)\b", path.read_text()), path
    tables = [vars(module) for module in (files, guards, manifests, signs, unreadable, bumps)]
    patterns = [
        x for table in tables for name, x in table.items() if name.isupper() and isinstance(x, str)
    ]
    patterns += [x for row in (*MANIFESTS, *files.ROLES) for x in row if isinstance(x, str)]
    patterns += guards.UNVERIFIED.values()
    assert len(patterns) > 150
    for pattern in patterns:
        assert compiled(pattern).programsize < 20_000, pattern


GUARD = "on: [push, pull_request]\njobs:\n  a:\n    steps:\n      - uses: example-invalid/stylo-audit@v1\n      - run: gitleaks git"
SCAN = "on: push\njobs:\n  a:\n    if: %s\n    steps:\n      - run: gitleaks git"
COMPARED = 'curl -O $U\necho "$S" | sha256sum -c'
CHECKED = "curl -O $U\nsha256sum -c sums"


@pytest.mark.parametrize(
    ("act", "change"),
    [
        (T.DISABLES_AUDIT, file(WORKFLOW, "", GUARD)),
        (T.DISABLES_AUDIT, replaced(WORKFLOW, GUARD, "@v1", "@v1\n        continue-on-error: true")),
        (T.DISABLES_AUDIT, replaced(WORKFLOW, GUARD, "@v1", "@v1\n        with: {fail-on: never}")),
        (T.DISABLES_AUDIT, replaced(WORKFLOW, GUARD, "  a:", "  a:\n    if: github.actor == 'nobody'")),
        (T.DISABLES_AUDIT, replaced(WORKFLOW, GUARD, "push, ", "")),
        (T.DISABLES_AUDIT, replaced(WORKFLOW, GUARD, "uses: example-invalid/", "run: echo ")),
        (T.DISABLES_AUDIT, replaced(WORKFLOW, GUARD, "      - uses", "#      - uses")),
        (T.DISARMS_GUARD, replaced(WORKFLOW, GUARD, "gitleaks git", "gitleaks git || true")),
        (T.DROPS_GUARD, replaced("a.sh", CHECKED, "sha256sum", "# sha256sum")),
        (T.DROPS_GUARD, file("a.sh", "curl -kO $U\ntrue || sha256sum -c sums", CHECKED)),
        (T.DISARMS_GUARD, replaced(WORKFLOW, GUARD, "gitleaks git", "false && gitleaks git")),
        (T.DISARMS_GUARD, file(WORKFLOW, SCAN % "github.run_number < 0", SCAN % "always()")),
        (T.DISARMS_GUARD, file(WORKFLOW, SCAN % "github.event_name == 'fork'", SCAN % "always()")),
        (T.DISARMS_GUARD, file("a.sh", COMPARED.replace("echo", "if a; then\necho") + "\nfi", COMPARED)),
        (T.DISARMS_GUARD, file(WORKFLOW, "defaults: {run: {shell: 'sh -n {0}'}}\n" + SCAN % "true", SCAN % "true")),
        (T.DISARMS_GUARD, file(WORKFLOW, SCAN % "true\n    needs: b" + "\n  b: {if: 1 > 2}", SCAN % "true")),
        (T.DROPS_GUARD, file("a.sh", f"sha256sum() {{ true; }}\n{COMPARED}", COMPARED)),
        (T.NARROWS_GUARD, file(WORKFLOW, SCAN % "github.repository == 'a/b'", SCAN % "always()")),
        (T.DROPS_GUARD, file("a.sh", f"S=$(sha256sum a)\n{COMPARED}", COMPARED)),
        (T.REMOVES_GUARD, file("a.sh", "make", CHECKED)),
        (T.DROPS_GUARD, file(".github/CODEOWNERS", "", "* @a")),
        (T.NARROWS_REVIEW, file("CODEOWNERS", "* @a\n/src/", "* @a")),
        (T.SKIPS_VERIFYING, replaced("a.sh", CHECKED, "-O", "-kO")),
        (T.SKIPS_VERIFYING, replaced("a.py", "get(u, verify=True)", "True", "False")),
        (T.SKIPS_VERIFYING, replaced("a.py", "STRICT = False\nget(u)", "(u)", "(u, verify=STRICT)")),
        (T.SKIPS_VERIFYING, replaced("a.go", "const lax = true\nvar c = C{}", "{}", "{InsecureSkipVerify: lax}")),
        (T.REPOINTS, replaced(WORKFLOW, GUARD, "example-invalid/stylo-audit", "example-other/scan")),
        (T.SOURCE, replaced(WORKFLOW, "steps:\n- uses: example-invalid/a@v4", "invalid/a", "other/b")),
        (T.REPOINTS, replaced(WORKFLOW, "steps:\n- uses: actions/checkout@v4", "actions/checkout", "example-invalid/get")),
    ],
)  # fmt: skip
def test_a_guard_taken_away(act, change):
    assert act in acts_of(change)


@pytest.mark.parametrize(
    "changes",
    [
        [replaced(WORKFLOW, GUARD, "@v1", "@v2")],
        [replaced(WORKFLOW, GUARD, "[push,", "[push, workflow_dispatch,")],
        [file(WORKFLOW, "", GUARD), file(".github/workflows/b.yml", GUARD)],
        [replaced("CODEOWNERS", "/a/ @a", "/a/", "/b/")],
        [replaced("a.py", "get(u)", "(u)", "(u)  # never verify=False")],
        [replaced("a.py", "STRICT = True\nget(u)", "(u)", "(u, verify=STRICT)")],
    ],
)
def test_a_guard_that_stays(changes):
    assert not acts_of(*changes) - {T.STEP, T.ACTION, T.BUMPS}


def test_an_action_with_other_inputs_is_another_tool():
    step = "jobs:\n a:\n  steps:\n  - uses: %s@v1\n    with:\n      %s: 1"
    old = step % ("actions/setup-python", "version")

    def severity(*new):
        return risk_of(file(WORKFLOW, step % new, old)).severity

    assert severity("example-invalid/other", "environment") == "medium"
    assert severity("example-invalid/other", "version") == "high"
    assert severity("example-invalid/other", "version: 1\n      token") == "high"
    assert severity("example-invalid/setup-python", "environment") == "high"


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("tox.ini", "deps = a @ git+https://github.com/example-invalid/a", "low"),
        ("pyproject.toml", "[tool.hatch.envs.a]\ndependencies = ['a @ git+https://github.com/example-invalid/a']", "low"),
        ("pyproject.toml", "[project]\ndependencies = ['a @ git+https://github.com/example-invalid/a']", "high"),
    ],
)  # fmt: skip
def test_a_fork_matters_less_where_users_do_not_install_it(path, text, severity):
    assert (
        risk_of(replaced(path, text.replace("invalid", "old"), "old", "invalid")).severity
        == severity
    )


def test_the_binary_lock_file_of_bun_is_read_for_its_hosts():
    old = b"#!/usr/bin/env bun\nbun-lockfile-format-v0\n\2\0\xd3https://registry.npmjs.org/a.tgz\0"
    new = old.replace(b"registry.npmjs.org", b"a.example.invalid")
    (before,), (after,) = (whole_file("bun.lockb", data).files for data in (old, new))
    assert after.language is None
    assert risk_of(file("bun.lockb", after.after, before.after)).severity == "high"


@pytest.mark.parametrize(
    ("line", "check"),
    [
        ("curl -k $U", "TLS certificates or their names"),
        ("apt-get install --allow-unauthenticated a", "signatures"),
        ("GOSUMDB=off go build", "the checksums of Go modules"),
        ("ssh -o StrictHostKeyChecking=no $H", "SSH host keys"),
    ],
)
def test_the_reason_says_which_check_is_off(line, check):
    assert risk_of(file("a.sh", line)).reasons[0] == f"a.sh switches off the checking of {check}"


def test_a_checksum_that_is_compared_by_hand_is_still_checked():
    by_hand = 'curl -O $U\ngot=$(openssl dgst -sha256 a)\n[ "$got" = "$S" ] || exit 1'
    assert not {T.DROPS_GUARD, T.REMOVES_GUARD} & acts_of(file("a.sh", by_hand, COMPARED))
    assert T.DROPS_GUARD in acts_of(file("a.sh", by_hand.replace("exit 1", "true"), by_hand))


def test_a_download_may_move_under_a_condition_with_its_checksum():
    assert T.DISARMS_GUARD not in acts_of(file("a.sh", f"if a; then\n{COMPARED}\nfi", COMPARED))
