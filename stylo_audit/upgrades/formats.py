"""How each kind of file names a git repository and a place in it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import NamedTuple
from urllib.parse import parse_qs

from stylo_audit.content.entries import MalformedError, ManifestEntry, entries
from stylo_audit.content.patterns import compiled
from stylo_audit.history.git import run_git


class Found(NamedTuple):
    address: str
    """For a registry, the package's name."""
    ref: str
    label: str = ""
    line: int = 0
    """0 where the parser does not say."""
    written: str = ""
    """What to search the file for, if not the address."""
    is_registry: bool = False


Read = Callable[[str, str], Iterator[Found]]
"""Given a file's path and its text."""

_GITHUB = "https://github.com/"
_SITES = {"github": _GITHUB, "gitlab": "https://gitlab.com/", "bitbucket": "https://bitbucket.org/"}
_EXACT = ("resolved_reference", "resolved-ref", "revision", "commit", "rev", "ref", "reference")
"""The keys of a table that say which commit, the most exact first. `tag` and `branch` follow."""
_SOURCES = ("source", "resolved", "tarball", "version")
_URL = r"(?i)(?:-e)?([a-z][a-z+]*://\S*[^\s\"',;])"  # pip needs no space after -e
_ARCHIVE = (
    r"https://(?:codeload\.)?github\.com/([\w.-]+/[\w.-]+)/(?:tar\.gz|zip|archive|tarball)/"
    r"(?:refs/(?:tags|heads)/)?([^#]+)"
)
_NAMED_URL = r"\s*[\w.-]+\s*(?:\[.*\])?\s*@\s*[\w+]+://"  # Python's `name @ address`
_PROJECT_LINKS = ("project/urls/git", "tool/poetry/urls/git")
_NPM_NEEDS = r"(?:(?:dev|optional|peer)?[dD]ependencies|resolutions|(?:pnpm/)?overrides)/(.+)"
_PYTHON_NEEDS = (
    r"(?:.*/)?(?:requires|dependencies|(?:optional-dependencies|dependency-groups)/[^/]+)"
)
_TABLE_NEEDS = r"(?:.*/)?(?:[\w-]*(?:dependencies|packages)|require(?:-dev)?)/(.+?)(?:/version)?"


def reader_of(path: str) -> Read | None:
    name = path.lower()
    return next((read for pattern, read in _READERS if compiled(pattern).search(name)), None)


def submodules(text: str, links: Mapping[str, str], origin: str | None) -> Iterator[Found]:
    """`links` has the commit of each submodule's path."""
    listed = run_git("config", "--no-includes", "--file=-", "--null", "--list", input=text.encode())
    if listed.returncode:
        raise MalformedError
    values = defaultdict(list)
    for item in listed.stdout.decode(errors="replace").split("\0"):
        key, _, value = item.partition("\n")
        values[key].append(value)
    for key in [key for key in values if key.endswith(".path")]:
        commits = {links[path] for value in values[key] if (path := value.rstrip("/")) in links}
        if len(commits) > 1:
            raise MalformedError
        # Of several addresses, git takes the first or the last, by where it reads the file.
        for commit, written in product(commits, values[key.removesuffix("path") + "url"]):
            address = written
            if origin and address.startswith(("./", "../")):
                address = "https://" + posixpath.normpath(f"{origin.partition('://')[2]}/{address}")
            yield Found(address, commit, written=written)


def _workflow(path: str, text: str) -> Iterator[Found]:
    lines = text.split("\n")
    for entry in entries(path, text):
        if entry.value and compiled(r"(?:jobs/[^/]+(?:/steps)?|runs/steps)/uses").fullmatch(
            entry.key
        ):
            name, _, ref = entry.value.strip().partition("@")
            if name.startswith("docker://"):
                yield Found(name, ref, is_registry=True)
            elif not name.startswith("."):
                address = name if "://" in name else _GITHUB + "/".join(name.split("/")[:2])
                yield Found(address, ref, _commented(lines[entry.line - 1]), entry.line)


def _pre_commit(path: str, text: str) -> Iterator[Found]:
    lines = text.split("\n")
    for table in _tables(entries(path, text)):
        repo, rev = table.get("repo"), table.get("rev")
        if repo and rev:
            yield Found(repo.value, rev.value, _commented(lines[rev.line - 1]), rev.line)
        elif _key_of(table) == "repos" and (rev or (repo and ":" in repo.value)):
            raise MalformedError  # the other one is missing, or comes from a merge key


def _commented(line: str) -> str:
    """The version in a comment such as `# v1.2.3`, `# frozen: 1.2` or `# tag=v1`."""
    found = compiled(r"(?:^|[\s=:@])(v?\d+(?:\.\d+)*(?:[-+][\w.]+)?)(?:$|[\s,;)])").search(
        line.partition("#")[2]
    )
    return found[1] if found and (found[1].startswith("v") or "." in found[1]) else ""


def _npm(path: str, text: str) -> Iterator[Found]:
    for entry in entries(path, text):
        if needed := compiled(_NPM_NEEDS).fullmatch(entry.key):
            if pin := _npm_source(entry.value):
                yield pin
            elif not entry.value.startswith(("file:", "link:", "workspace:", ".", "/")):
                yield Found(needed[1], entry.value, is_registry=True)


def _npm_source(value: str) -> Found | None:
    source, _, fragment = value.strip().partition("#")
    ref = fragment.partition("::")[0].partition("&")[0].rpartition("=")[2]
    if short := compiled(r"(?:(github|gitlab|bitbucket):)?(\w[\w.-]*/[\w.-]+)").fullmatch(source):
        return Found(_SITES[short[1] or "github"] + short[2], ref, written=value)
    is_forge = compiled(r"https://(?:github|gitlab)\.com/[\w.-]+/[\w.-]+/?").fullmatch(source)
    if is_forge or source.endswith(".git") or source.startswith(("git+", "git:", "git@")):
        return Found(source, ref, written=value)
    return next(_addresses(value), None)


def _yarn_lock(path: str, text: str) -> Iterator[Found]:
    name = ""
    for number, line in enumerate(text.split("\n"), 1):
        key, _, value = line.strip().partition(" ")
        value = value.strip('"')
        if line[:1].strip():
            name = line.strip('"')[:1] + line.strip('"')[1:].partition("@")[0]
        elif key in ("resolved", "resolution:"):
            if pin := _npm_source(value.removeprefix(f"{name}@")):
                yield pin._replace(line=number)
            elif "@workspace:" not in value:
                yield Found(name, value, is_registry=True)


def _manifest(path: str, text: str) -> Iterator[Found]:
    """A table with a `git` key, or an address anywhere in a list of what is needed."""
    name = path.lower()
    if name.endswith(".py"):  # so that an address ends with its string
        text = text.replace('"', " ").replace("'", " ")
    found = entries(path, text)
    for table in _tables(found):
        yield from _git_table(table)
    for entry in found:
        is_line = not entry.key and not name.endswith((".py", ".cfg"))
        is_listed = is_line or compiled(_PYTHON_NEEDS).fullmatch(entry.key)
        named = compiled(_TABLE_NEEDS).fullmatch(entry.key)
        if not (is_listed or named or not entry.key) or _is_git_source(entry):
            continue
        if pins := list(_addresses(entry.value)):
            yield from (pin._replace(line=entry.line) for pin in pins)
        elif is_listed and (package := compiled(r"\w[\w.-]*").match(entry.value)):
            yield Found(package[0], entry.value, is_registry=True)
        elif named and ("/" not in named[1] or name.endswith(".json")):
            yield Found(named[1], entry.value, is_registry=True)


def _lock(path: str, text: str) -> Iterator[Found]:
    for package in _packages(_tables(entries(path, text))):
        own = package[0]
        sources = (t[key].value for t in package for key in _SOURCES if key in t)
        pins = [pin for table in package for pin in _git_table(table)[:1]]
        pins = pins or [pin for source in sources for pin in _addresses(source)]
        # Composer names the repository of a registry's package too, but fetches an archive.
        if pins and "notification-url" not in own:
            yield from pins
        elif name := _package_name(own):
            yield Found(name, own["version"].value if "version" in own else "", is_registry=True)


def _packages(tables: list[dict[str, ManifestEntry]]) -> list[list[dict[str, ManifestEntry]]]:
    """Each table, with that of its source where one follows."""
    packages: list[list[dict[str, ManifestEntry]]] = []
    for table in tables:
        if packages and _key_of(table) == f"{_key_of(packages[-1][0])}/source":
            packages[-1].append(table)
        else:
            packages.append([table])
    return packages


def _package_name(table: Mapping[str, ManifestEntry]) -> str:
    key = _key_of(table)
    if "integrity" in table or "hashes" in table:  # npm, pnpm and Pipenv name it by its key
        name = key.removesuffix("/resolution").partition("/")[2]
        return name.rpartition("node_modules/")[2]
    return table["name"].value if key and "name" in table and "version" in table else ""


def _key_of(table: Mapping[str, ManifestEntry]) -> str:
    return next(iter(table.values())).key.rpartition("/")[0]


def _is_git_source(entry: ManifestEntry) -> bool:
    """A package, a feature, an extra or a link to the project can be called `git` too."""
    value = entry.value
    is_address = ":" in value and ("/" in value or "@" in value)
    is_other = entry.key in _PROJECT_LINKS or compiled(_NAMED_URL).match(value)
    return entry.key.endswith("/git") and is_address and not is_other


def _git_table(table: Mapping[str, ManifestEntry]) -> list[Found]:
    """A pin for each key that says which commit, since a tool may ignore the others."""
    address = None
    if "git" in table and _is_git_source(table["git"]):
        address = table["git"]
    elif "type" in table and table["type"].value in ("git", "vcs"):
        address = table.get("url") or table.get("repo")
    if address is None:
        return []
    refs = [table[key] for key in (*_EXACT, "tag", "branch") if key in table]
    if not refs:
        return [_with_ref(address.value)._replace(line=address.line)]
    first, *others = refs
    label = others[0].value if others and not others[0].key.endswith("branch") else ""
    pins = [Found(address.value, other.value, line=other.line) for other in others]
    return [Found(address.value, first.value, label, first.line), *pins]


def _addresses(text: str) -> Iterator[Found]:
    """Each is taken whole, so that one cannot pass for another that it holds."""
    for url in compiled(_URL).findall(text):
        if url.lower().startswith(("git+", "git://")):
            yield _with_ref(url)
        elif archive := compiled(_ARCHIVE).match(url):
            ref = archive[2].removesuffix(".zip").removesuffix(".tar.gz")
            yield Found(_GITHUB + archive[1], ref, written=url)


def _with_ref(text: str) -> Found:
    """pip writes `@ref`, npm `#ref`, and Cargo and uv `?tag=v1#commit`."""
    rest, _, fragment = text.partition("#")
    rest, _, query = rest.partition("?")
    scheme, _, rest = rest.partition("://")
    host, slash, path = rest.partition("/")
    path, _, ref = path.partition("@")
    asked = {key: values[0] for key, values in parse_qs(query).items()}
    label = asked.get("tag") or asked.get("rev") or ""
    address = f"{scheme}://{host}{slash}{path}" if rest else scheme
    if fragment and "=" not in fragment and not ref:
        return Found(address, fragment, label, written=text)
    return Found(address, ref or label or asked.get("branch", ""), written=text)


def _gemfile(path: str, text: str) -> Iterator[Found]:
    for entry in entries(path, text.replace(",\n", ", \\\n")):
        pairs = compiled(r"""(\w+)(?::|\s*=>)?\s*\(?["']([^"']*)["']""").findall(entry.value)
        said = dict(pairs)
        ref = said.get("ref") or said.get("tag") or said.get("branch") or ""
        if address := said.get("git") or (_GITHUB + said["github"] if "github" in said else ""):
            yield Found(address, ref, line=entry.line)
        elif "gem" in said and "path" not in said:
            yield Found(said["gem"], entry.value, is_registry=True)


def _gemfile_lock(path: str, text: str) -> Iterator[Found]:
    for section in compiled(r"(?m)^\S.*(?:\n(?: .*|$))*").findall(text):
        said = dict(compiled(r"(?m)^  (\w+): (.+)$").findall(section))
        if section.startswith("GIT") and "remote" in said:
            yield Found(said["remote"], said.get("revision", ""), said.get("tag", ""))
        elif section.startswith("GEM"):
            gems = compiled(r"(?m)^    (\S+) \((.+)\)$").findall(section)
            yield from (Found(name, version, is_registry=True) for name, version in gems)


def _go_mod(path: str, text: str) -> Iterator[Found]:
    """Go fetches modules from a proxy, which is a registry."""
    needed = compiled(r"(?m)^\s*(?:require\s+)?(\w\S*\.\S+)\s+(v\d\S*)").findall(text)
    return (Found(name, version, is_registry=True) for name, version in needed)


def _tables(found: tuple[ManifestEntry, ...]) -> list[dict[str, ManifestEntry]]:
    """Each table's entries, by the last part of their key."""
    tables: dict[int, dict[str, ManifestEntry]] = defaultdict(dict)
    for entry in found:
        if entry.key:
            tables[entry.table][entry.key.rpartition("/")[2]] = entry
    return list(tables.values())


_READERS: tuple[tuple[str, Read], ...] = (
    (r"^\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml$|(?:^|/)action\.ya?ml$", _workflow),
    (r"(?:^|/)\.pre-commit-config\.ya?ml$", _pre_commit),
    (r"(?:^|/)package\.json$", _npm),
    (r"(?:^|/)yarn\.lock$", _yarn_lock),
    (r"(?:^|/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml)$", _lock),
    (r"(?:^|/)(?:cargo|poetry|uv|pdm|pipfile|composer)\.lock$", _lock),
    (r"(?:^|/)(?:pyproject\.toml|cargo\.toml|pipfile|composer\.json)$", _manifest),
    (r"(?:^|/)setup\.(?:py|cfg)$", _manifest),
    (r"(?:requirements|constraints)/?[^/]*\.(?:txt|in)$", _manifest),
    (r"(?:^|/)gemfile$", _gemfile),
    (r"(?:^|/)gemfile\.lock$", _gemfile_lock),
    (r"(?:^|/)go\.mod$", _go_mod),
)  # fmt: skip
