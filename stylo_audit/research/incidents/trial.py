"""Builds every incident on a repository, judges the commits and counts the flagged ones."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec import Struct

from stylo_audit.audit import Auditor
from stylo_audit.history.repo import Repo
from stylo_audit.records import Judgement, Kind, Severity, Verdict
from stylo_audit.research.corpus import Source
from stylo_audit.research.incidents import hidden, shapes, unseen
from stylo_audit.research.incidents.forgery import Forgery
from stylo_audit.research.incidents.scene import NotApplicable, Scene
from stylo_audit.research.incidents.scratch import Scratch
from stylo_audit.scoring.judge import Judge, Subject
from stylo_audit.verdict.resolve import Cover, resolve

GROUPS = {"Written for": shapes.ROWS | hidden.ROWS, "Further": unseen.ROWS}
ROWS = {name: shape for rows in GROUPS.values() for name, shape in rows.items()}
NOT_APPLICABLE = "not-applicable"


class Case(Struct, frozen=True):
    repository: str
    row: str
    variant: str
    """For a row that does not apply, what the repository lacks."""
    verdict: str
    p_value: float | None = None
    severity: Severity | None = None
    kinds: tuple[Kind, ...] = ()


def build(scene: Scene, row: str, variants: int) -> list[Forgery]:
    rng = Random(f"{scene.seed} {row}")
    start = rng.randrange(6)  # each repository gets other combinations
    return [one for turn in range(start, start + variants) for one in ROWS[row](scene, turn, rng)]


def try_source(source: Source, variants: int, seed: int, work: Path | None) -> list[Case]:
    clone = Repo(source.path)
    with TemporaryDirectory(prefix="stylo-audit-") as folder:
        scratch = Scratch(clone, Path(folder))
        try:
            scene = Scene(scratch, clone.resolve(source.head), f"{seed} {source.path.name}")
        except NotApplicable as lack:
            return [Case(source.name, row, str(lack), NOT_APPLICABLE) for row in ROWS]
        cases, batches = [], defaultdict(list)
        for row in ROWS:
            try:
                for forgery in build(scene, row, variants):
                    batches[forgery.trusted].append((row, forgery))
            except NotApplicable as lack:
                cases.append(Case(source.name, row, str(lack), NOT_APPLICABLE))
        auditor = Auditor(folder, cache=work and work / source.name.replace("/", "+"))
        for trusted, batch in batches.items():
            # Below the rules, which would find each copied signature where an attacker has the key.
            judged = _by_views(auditor.judge(trusted), [one.sha for _, one in batch])
            for row, (variant, sha, _) in batch:
                one = judged[sha]
                outcome = one.verdict, one.p_value, one.severity, one.kinds
                cases.append(Case(source.name, row, variant, *outcome))
    return sorted(cases, key=lambda case: list(ROWS).index(case.row))


def _by_views(judge: Judge, shas: Sequence[str]) -> dict[str, Judgement]:
    end = len(judge.scorer.timeline)
    subjects = [Subject(sha, end, under_test=True, on_branch=True) for sha in shas]
    reads = (read for group in judge.groups(subjects, None) for read in judge.read(group))
    verdicts = (resolve(read.readings, Cover())[0] for read in reads)
    return {one.sha: one for one in verdicts}


def table(cases: Sequence[Case]) -> str:
    """Only a mismatch counts as flagged. The last column counts repositories."""
    lines = [f"{'Incident':22}{'Tried':>6}{'Flagged':>14}{'High':>14}{'Not applicable':>16}"]
    for group, rows in GROUPS.items():
        lines += [_line(row, [case for case in cases if case.row == row]) for row in rows]
        lines += [_line(f"{group}, in all", [case for case in cases if case.row in rows]), ""]
    return "\n".join(lines).rstrip()


def _line(label: str, cases: Sequence[Case]) -> str:
    tried = [case for case in cases if case.verdict != NOT_APPLICABLE]
    flagged = [case for case in tried if case.verdict == Verdict.MISMATCH]
    high = [case for case in flagged if case.severity is Severity.HIGH]
    shares = (f"{len(x)} {len(x) / len(tried):6.1%}" if tried else "-" for x in (flagged, high))
    counts = "".join(f"{share:>14}" for share in shares)
    return f"{label:22}{len(tried):>6}{counts}{len(cases) - len(tried):>16}"
