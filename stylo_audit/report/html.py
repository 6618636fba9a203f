"""One self-contained page. Jinja renders the findings; a script adds filters and charts."""

import base64
import hashlib
import math
from collections import Counter
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from stylo_audit import __version__
from stylo_audit.records import STAGED, Judgement, Report, Verdict
from stylo_audit.report import words
from stylo_audit.report.escape import to_json, unbracket, visible
from stylo_audit.report.highlight import highlight
from stylo_audit.resources import folder


def render(report: Report) -> str:
    templates = folder("templates")
    environment = Environment(
        loader=FileSystemLoader(templates),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "meter": _meter, "hour": _hour}
    environment.globals |= {"words": words, "highlight": highlight, "report": report}
    style, script = ((templates / f"report.{kind}").read_text("utf-8") for kind in ("css", "js"))
    flagged = Counter(commit.author for commit in report.findings)
    present = Counter(commit.author for commit in report.commits)
    labels = sorted(
        present.keys() | {a.label for a in report.authors}, key=lambda s: (s.casefold(), s)
    )
    ids = {label: number for number, label in enumerate(labels)}
    page = environment.get_template("report.html.j2").render(
        version=__version__,
        queue=report.commits if report.command == "explain" else report.findings,
        accepted=[commit for commit in report.commits if commit.accepted is not None],
        profiles={author.label: author for author in report.authors},
        authors=sorted(report.authors, key=lambda a: (a.label not in present, -a.commits)),
        ids=ids,
        flagged=flagged,
        present=present,
        style=Markup(style),
        script=Markup(script),
        style_hash=_digest(style),
        script_hash=_digest(script),
        data=Markup(to_json(_data(report, ids, flagged), indent=None).replace("<", "\\u003c")),
    )
    return unbracket(page, "&#91;") + "\n"


def _as_text(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return Markup(str(escape(visible(value))).replace("::", "&#58;:"))
    return value


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _meter(p_value: float) -> int:
    """How full a bar is, in percent: empty at p = 1 and full at 1 in 10,000."""
    return max(2, round(-25 * math.log10(max(p_value, 1e-4))))


def _hour(commit: Judgement) -> int:
    return (commit.time + 60 * commit.zone) // 3600 % 24


def _data(report: Report, ids: dict[str, int], flagged: Counter[str]) -> dict[str, Any]:
    """What the script draws. Rows are lists, to keep a long history small."""
    verdicts = list(Verdict)
    return {
        "budget": report.budget,
        "commitUrl": words.commit_url(report, ""),
        "staged": STAGED,
        "verdicts": verdicts,
        "names": [visible(words.clip(label, 120)) for label in ids],
        "places": [
            [ids[author.label], *map(float, author.place), author.commits, flagged[author.label]]
            for author in report.authors
            if author.place
        ],
        "commits": [
            [
                commit.sha,
                ids[commit.author],
                commit.time,
                commit.zone,
                verdicts.index(commit.verdict),
                None if commit.p_value is None else float(f"{commit.p_value:.3g}"),
                visible(words.clip(commit.subject, 120)),
                visible(words.clip(words.excuse(commit) or "", 200)),
            ]
            for commit in report.commits
        ],
    }
