"""Settings, as the trusted commit has them."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, TypeVar

import msgspec

from stylo_audit.errors import AuditError
from stylo_audit.history.repo import Repo

CONFIG_FILE = ".stylo-audit.toml"
ACCEPTED_FILE = ".stylo-audit-accepted.toml"
MAX_BYTES = 4 * 2**20

T = TypeVar("T")


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    budget: Annotated[float, msgspec.Meta(gt=0, le=0.5)] = 0.01
    """The share of honest commits that may be flagged."""
    exclude: tuple[str, ...] = ()
    """Paths to leave out, in the syntax of `.gitignore`."""
    aliases: dict[str, tuple[str, ...]] = {}
    """A person's name or e-mail, and the other names and e-mails that they use."""
    block: bool = False
    """Whether hooks on a developer's machine refuse a mismatch."""


class Acceptance(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    key: str
    reason: str
    commit: str = ""
    """Like `subject`, this is for the reader. Only `key` is compared."""
    subject: str = ""


class AcceptedFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Annotated[int, msgspec.Meta(ge=1, le=1)] = 1
    accepted: tuple[Acceptance, ...] = ()


@dataclass(frozen=True)
class Policy:
    """Everything besides history that a verdict takes on trust."""

    config: Config = field(default_factory=Config)
    mailmap: str = ""
    accepted: dict[str, str] = field(default_factory=dict)
    """The reason for each accepted key."""

    @cached_property
    def exclude(self) -> Callable[[str], bool] | None:
        if not self.config.exclude:
            return None
        matches = _matcher(self.config.exclude, "the configuration")
        return lambda path: path not in (CONFIG_FILE, ACCEPTED_FILE) and matches(path)


def read_policy(repo: Repo, commit: str | None) -> Policy:
    if commit is None:
        return Policy()
    accepted = parse_accepted(repo.read(commit, ACCEPTED_FILE) or b"").accepted
    return Policy(
        read_config(repo, commit),
        (repo.read(commit, ".mailmap") or b"").decode("utf-8-sig", "replace"),
        {entry.key.lower(): entry.reason for entry in accepted},
    )


def read_config(repo: Repo, commit: str) -> Config:
    """`.stylo-audit.toml` if there is one, else the table in `pyproject.toml`."""
    if (own := repo.read(commit, CONFIG_FILE)) is not None:
        return parse_config(own, CONFIG_FILE)
    shared = repo.read(commit, "pyproject.toml") or b""
    # A broken pyproject.toml that says nothing about this tool is not its business.
    return parse_config(shared, "pyproject.toml") if b"stylo" in shared.lower() else Config()


def parse_config(data: bytes, source: str) -> Config:
    table = _toml(data, source)
    tools = table.get("tool")
    if source != CONFIG_FILE or list(table) == ["tool"]:
        tools = tools if isinstance(tools, dict) else {}
        for name in tools:
            if name != "stylo-audit" and name.lower().replace("_", "-") == "stylo-audit":
                raise AuditError(f"{source} has [tool.{name}]", "Write [tool.stylo-audit].")
        table = tools.get("stylo-audit", {} if source != CONFIG_FILE else table)
    config = _convert(table, Config, source)
    if config.exclude:
        _matcher(config.exclude, source)
    return config


def parse_accepted(data: bytes) -> AcceptedFile:
    return _convert(_toml(data, ACCEPTED_FILE), AcceptedFile, ACCEPTED_FILE)


def _toml(data: bytes, source: str) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise AuditError(f"{source} is larger than {MAX_BYTES >> 20} MiB", "Shorten it.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise AuditError(
            f"{source} in the trusted commit is not valid TOML: {error}",
            "Mend it, save it as UTF-8 and commit it.",
        ) from None


def _convert(table: object, kind: type[T], source: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        keys = ", ".join(f.name for f in msgspec.structs.fields(kind))  # type: ignore[arg-type]
        raise AuditError(
            f"{source} in the trusted commit: {error}",
            f"Mend it and commit it. The keys are: {keys}.",
        ) from None


def _matcher(patterns: tuple[str, ...], source: str) -> Callable[[str], bool]:
    import re

    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise AuditError(
            f"{source}: bad pattern in `exclude`: {error}", "Write it as in a .gitignore file."
        ) from None
