"""Builds every incident on a repository, judges the commits and counts the flagged ones."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec import Struct

from stylo_audit.audit import Auditor
from stylo_audit.history.repo import Repo
from stylo_audit.records import Verdict
from stylo_audit.research.corpus import Source
from stylo_audit.research.incidents.scene import NotApplicable, Scene
from stylo_audit.research.incidents.scratch import Scratch
from stylo_audit.research.incidents.shapes import ROWS, Forgery

NOT_APPLICABLE = "not-applicable"


class Case(Struct, frozen=True):
    repository: str
    row: str
    variant: str
    """For a row that does not apply, what the repository lacks."""
    verdict: str
    p_value: float | None = None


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
            report = auditor.check_commits([one.sha for _, one in batch], trusted, "incidents")
            judged = {commit.sha: commit for commit in report.commits}
            for row, (variant, sha, _) in batch:
                verdict, p_value = judged[sha].verdict, judged[sha].p_value
                cases.append(Case(source.name, row, variant, verdict, p_value))
    return sorted(cases, key=lambda case: list(ROWS).index(case.row))


def table(cases: Sequence[Case]) -> str:
    """Only a mismatch counts as flagged. The last column counts repositories."""
    lines = [f"{'Incident':16}{'Flagged/tried':>14}{'Share':>8}{'Not applicable':>16}"]
    for row in (*ROWS, "Overall"):
        verdicts = [case.verdict for case in cases if row in (case.row, "Overall")]
        flagged, absent = verdicts.count(Verdict.MISMATCH), verdicts.count(NOT_APPLICABLE)
        tried = len(verdicts) - absent
        share = f"{flagged / tried:.1%}" if tried else "-"
        lines.append(f"{row:16}{f'{flagged}/{tried}':>14}{share:>8}{absent:>16}")
    return "\n".join(lines)
