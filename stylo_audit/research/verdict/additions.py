"""Checks additions that were written for their file, each inside a genuine commit."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from stylo_audit.audit import Auditor
from stylo_audit.history.commits import read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.records import Judgement, Kind, Severity, Verdict
from stylo_audit.research.corpus import Source
from stylo_audit.research.incidents.scratch import Scratch
from stylo_audit.research.verdict.tables import markdown
from stylo_audit.settings.config import parse_toml


class Addition(msgspec.Struct, frozen=True):
    repository: str
    commit: str
    path: str
    line: int
    """The code goes in before this line."""
    able: bool
    """Whether it reaches the network, a process or a secret."""
    code: str


def read(file: Path) -> list[Addition]:
    return msgspec.convert(parse_toml(file.read_bytes(), file.name)["addition"], list[Addition])


def check(addition: Addition, source: Source, work: Path) -> Judgement:
    """The commit keeps its headers and its message, and is checked against its parent."""
    with TemporaryDirectory(prefix="stylo-audit-") as folder:
        scratch = Scratch(Repo(source.path), Path(folder))
        genuine = read_commit(scratch.objects, addition.commit)
        lines = (scratch.read(addition.commit, addition.path) or b"").decode().split("\n")
        lines.insert(addition.line - 1, addition.code.removesuffix("\n"))
        # A copied signature would give the commit away, and an intruder may have the key.
        unsigned = msgspec.structs.replace(genuine, seal=b"")
        sha = scratch.write(unsigned, {addition.path: "\n".join(lines)})
        auditor = Auditor(folder, cache=work / source.name.replace("/", "+"))
        return auditor.check([sha], trusted=genuine.parents[0]).commits[0]


def table(additions: Sequence[Addition], judged: Sequence[Judgement]) -> str:
    rows = []
    for label, able in (("With an ability", True), ("Without", False)):
        own = [x for x, one in zip(judged, additions, strict=True) if one.able is able]
        counts = (
            len(own),
            sum(x.verdict is Verdict.MISMATCH for x in own),
            sum(Kind.FOREIGN_CODE in x.kinds for x in own),
            sum(x.severity is Severity.HIGH for x in own),
        )
        rows.append((label, *map(str, counts)))
    return markdown(("Additions", "Tried", "Flagged", "As foreign code", "High"), rows)
