"""The settings, and the files that they are written in."""

import codecs
import re
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from stylo_audit.errors import AuditError
from stylo_audit.history.settings_files import ACCEPTED_FILE as ACCEPTED_FILE
from stylo_audit.history.settings_files import CONFIG_FILE as CONFIG_FILE
from stylo_audit.history.settings_files import PROJECT_FILE, SETTINGS_FILES
from stylo_audit.records import Kind, Severity

# tomli takes quadratic time and memory over the parts of a dotted key.
_ENDLESS_KEY = re.compile(
    r"""(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){64}""",
    re.MULTILINE,
)

T = TypeVar("T", bound=msgspec.Struct)


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    budget: Annotated[float, msgspec.Meta(gt=0, le=0.5)] = 0.01
    """The share of honest commits that may be flagged."""
    exclude: tuple[str, ...] = ()
    """Paths to leave out, in the syntax of `.gitignore`."""
    aliases: dict[str, tuple[str, ...]] = {}
    """A person's name or e-mail, and the other names and e-mails that they use."""
    block: bool = False
    """Whether hooks on a developer's machine refuse a mismatch."""
    fail_on: Severity | None = msgspec.field(default=None, name="fail-on")
    """The least severity that fails. Without it, gates stop on `high` and commands on any."""
    certificates: tuple[str, ...] = ()
    """Armoured OpenPGP certificates, against which signatures are verified."""
    git_hosts: tuple[str, ...] = msgspec.field(default=(), name="git-hosts")
    """Where `deps` may fetch from, besides github.com and gitlab.com."""

    def in_words(self) -> dict[str, str]:
        """The settings that are not the defaults."""
        words = {
            "budget": f"{self.budget:g}" if self.budget != Config().budget else "",
            "exclude": ", ".join(self.exclude),
            "aliases": "; ".join(" = ".join((k, *v)) for k, v in self.aliases.items()),
            "block": "true" if self.block else "",
            "fail-on": str(self.fail_on or ""),
            "git-hosts": ", ".join(self.git_hosts),
            "certificates": f"{len(self.certificates)} given" if self.certificates else "",
        }
        return {name: value for name, value in words.items() if value}


class Acceptance(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    key: str
    reason: str
    commit: str = ""
    """The one that was reviewed. It is compared only where a key does not cover all of a change."""
    subject: str = ""
    by: str = ""
    at: datetime | None = None
    baseline: str = ""
    """The label of the findings that were accepted wholesale, without a review of each."""
    squashed: tuple[str, ...] = ()
    """The keys of the branches that held the commit, each taken as one change."""
    kinds: tuple[Kind, ...] = ()
    """Those that were reviewed. An entry that names none covers them all."""


class Closure(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A finding that was hostile, and whose code has been removed."""

    key: str
    reason: str
    commit: str
    subject: str = ""
    by: str = ""
    at: datetime | None = None
    digests: tuple[str, ...] = ()
    """Of the change and of its flagged hunks, by which it is known again under any name."""


class AcceptedFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Annotated[int, msgspec.Meta(ge=1, le=1)] = 1
    accepted: tuple[Acceptance, ...] = ()
    closed: tuple[Closure, ...] = ()


class Outside(NamedTuple):
    """What a file from outside the repository says."""

    config: Config
    accepted: AcceptedFile | None = None
    """If it is there, even empty, the repository's own does not count."""


class Grant(NamedTuple):
    """What an entry of the accepted file says of one of its keys and one kind."""

    commit: str
    kind: Kind
    is_baseline: bool
    reason: str


Accepted = dict[str, list[Grant]]
"""By key."""


class Policy(msgspec.Struct, frozen=True, dict=True):
    """Everything besides history that a verdict takes on trust."""

    config: Config = Config()
    mailmap: str = ""
    accepted: Accepted = {}
    closed: dict[str, Closure] = {}
    """By commit."""

    @cached_property
    def exclude(self) -> Callable[[str], bool] | None:
        if not self.config.exclude:
            return None
        matches = _matcher(self.config.exclude, "the configuration")
        return lambda path: path not in SETTINGS_FILES and matches(path)


def load_outside(path: Path) -> Outside:
    try:
        return parse_outside(path.read_bytes(), str(path))
    except OSError as error:
        raise AuditError(
            f"cannot read the settings in {path}: {error.strerror}", "Check the path of --config."
        ) from None


def parse_outside(data: bytes, source: str) -> Outside:
    """Written as `.stylo-audit.toml` is, and it may go on as the file of accepted findings does."""
    table = parse_toml(data, source)
    held = {key: table.pop(key) for key in AcceptedFile.__struct_fields__ if key in table}
    accepted = _convert(held, AcceptedFile, source) if held.keys() - {"version"} else None
    return Outside(config_of(table, source), accepted)


def parse_config(data: bytes, source: str) -> Config:
    return config_of(parse_toml(data, source), source)


def config_of(table: dict[str, Any], source: str) -> Config:
    tools = table.get("tool")
    shared = Path(source).name == PROJECT_FILE
    if shared or list(table) == ["tool"]:
        tools = tools if isinstance(tools, dict) else {}
        for name in tools:
            if name != "stylo-audit" and re.fullmatch(r"(?i)stylo([\W_]?audit)?", name):
                raise AuditError(f"{source} has [tool.{name}]", "Write [tool.stylo-audit].")
        table = tools.get("stylo-audit", {} if shared else table)
    config = _convert(table, Config, source)
    if config.exclude:
        _matcher(config.exclude, source)
    for number, certificate in enumerate(config.certificates, 1):
        _check_certificate(certificate, f"{source}: entry {number} of `certificates`")
    return config


def parse_accepted(data: bytes) -> AcceptedFile:
    return _convert(parse_toml(data, ACCEPTED_FILE), AcceptedFile, ACCEPTED_FILE)


def encoding_of(data: bytes) -> str:
    """UTF-8, unless a byte-order mark says otherwise, as in what PowerShell writes."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def parse_toml(data: bytes, source: str) -> dict[str, Any]:
    import tomli  # it reads TOML 1.1, which tomllib does only from Python 3.15

    try:
        text = data.decode(encoding_of(data))
        if _ENDLESS_KEY.search(text):
            raise ValueError("a key has more than 64 parts")
        return tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{source} is not valid TOML: {error}", _toml_cure(error)) from None


def _toml_cure(error: Exception) -> str:
    """Names what an editor does not show."""
    at = getattr(error, "pos", 0)
    found = getattr(error, "doc", "")[at : at + 1]
    if isinstance(error, UnicodeError) or found == "\0":
        return "Save it as UTF-8."
    if found not in "\t\n" and not (found.isascii() and found.isprintable()):
        return f"Replace the character U+{ord(found):04X} there with a plain one."
    return "Mend it."


def _convert(table: object, kind: type[T], source: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise AuditError(f"{source}: {error}", _value_cure(str(error), kind)) from None


def _value_cure(complaint: str, kind: type[msgspec.Struct]) -> str:
    if complaint.endswith("`$.fail-on`"):
        return 'Write "low", "medium" or "high".'
    if not complaint.startswith("Object "):  # which has an unknown key, or lacks one
        return "Mend that value. Numbers, true and false take no quotes, and a list takes [ ]."
    kind = Acceptance if "$.accepted[" in complaint else kind
    keys = (Closure if "$.closed[" in complaint else kind).__struct_encode_fields__
    return f"The keys are: {', '.join(keys)}."


def _matcher(patterns: tuple[str, ...], source: str) -> Callable[[str], bool]:
    import pathspec
    import re2  # type: ignore[import-untyped]

    try:
        spec = pathspec.GitIgnoreSpec.from_lines(patterns, backend="re2")  # it never backtracks
    except (ValueError, re.error, re2.error) as error:
        raise AuditError(
            f"{source}: bad pattern in `exclude`: {error}", "Write it as in a .gitignore file."
        ) from None
    # RE2 takes only valid UTF-8, and a path may be any bytes.
    return lambda path: spec.match_file(path.encode(errors="replace").decode())


def _check_certificate(text: str, where: str) -> None:
    from stylo_audit.history.signatures.certificates import keys_of

    try:
        keys_of(text)
    except ValueError as error:
        raise AuditError(
            f"{where} is no OpenPGP certificate: {error}",
            "Paste what `gpg --export --armor KEY` prints.",
        ) from None
