"""A SARIF rule for each kind of finding, at each severity: GitHub reads severity from the rule."""

from itertools import product
from typing import Any

from stylo_audit.records import Judgement, Kind, Severity
from stylo_audit.report import words
from stylo_audit.report.kinds import KINDS, kinds_of

# Code scanning's own check fails a pull request on a level of error, or a score of 7 or more.
_BANDS = {
    Severity.HIGH: ("error", "8.0", "medium"),
    Severity.MEDIUM: ("warning", "5.0", "low"),
    Severity.LOW: ("note", "2.0", "low"),
}
_ORDER = list(product(KINDS, _BANDS))

_STEPS = """\
2. Ask the author, by a channel other than the account that pushed, whether the commit is theirs.
3. If so, run `stylo-audit accept COMMIT --reason "..."` with your reason, and commit the file.
4. If not, revert it, revoke the credentials that pushed it, and review what else they pushed.
"""


def _rule(kind: Kind, severity: Severity) -> dict[str, Any]:
    wording = KINDS[kind]
    level, score, precision = _BANDS[severity]
    text = (
        f"{wording.meaning} This finding's severity is {severity}. {words.CAUTION}\n\n"
        f"1. {wording.advice} `stylo-audit explain COMMIT` prints all the evidence.\n{_STEPS}"
    )
    return {
        "id": f"{kind}/{severity}",
        "name": f"{kind}-{severity}".title().replace("-", ""),
        "shortDescription": {"text": f"Commit {wording.predicate}"},
        "fullDescription": {"text": wording.meaning},
        "help": {"text": text.replace("`", ""), "markdown": text},
        "defaultConfiguration": {"level": level},
        "properties": {
            "tags": ["security", "supply-chain", kind, f"external/cwe/cwe-{wording.cwe}"],
            "precision": precision,
            "security-severity": score,
        },
    }


RULES = [_rule(kind, severity) for kind, severity in _ORDER]


def rule_index(commit: Judgement) -> int:
    """A finding of several kinds makes one alert, under the most specific."""
    kind = next(iter(kinds_of([commit])), Kind.UNLIKE_AUTHOR)
    return _ORDER.index((kind, words.severity(commit)))
