"""One self-contained page. Jinja renders the findings; a script adds filters and charts."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from stylo_audit import __version__
from stylo_audit.records import Author, Judgement, Report, zone_text
from stylo_audit.report import advice, steps, summary, telling, whereabouts, words
from stylo_audit.report.escape import to_json, unbracket, visible
from stylo_audit.report.folding import fold
from stylo_audit.report.highlight import highlight
from stylo_audit.report.kinds import KINDS, kinds_of
from stylo_audit.report.page_data import PageData
from stylo_audit.report.queue import refs
from stylo_audit.resources import folder

_SCRIPTS = ("data", "state", "filters", "lists", "accept", "timeline", "map", "main")


def render(report: Report) -> str:
    templates = folder("templates")
    style = (templates / "report.css").read_text("utf-8")
    script = "".join((templates / f"script/{name}.js").read_text("utf-8") for name in _SCRIPTS)
    parts = fold(report)
    page = PageData(report, parts)
    reviewed = [c for c in report.commits if c.accepted is not None or c.closed is not None]
    environment = Environment(
        loader=FileSystemLoader(templates),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "meter": _meter,
        "hour": _hour,
        "dates": _dates,
        "presence": _presence,
        "pushers": lambda commits: words.pushers(p for one in commits for p in one.pushes),
        "score": words.score,
        "zone": zone_text,
    }
    profiles = _profiles(report)
    environment.globals |= {
        "report": report,
        "page": page,
        "profiles": profiles,
        "words": words,
        "summary": summary,
        "steps": steps,
        "telling": telling,
        "advice": advice,
        "whereabouts": whereabouts,
        "KINDS": KINDS,
        "kinds_of": kinds_of,
        "refs": refs,
        "highlight": highlight,
    }
    text = environment.get_template("report.html.j2").render(
        version=__version__,
        made=None if report.made is None else datetime.fromtimestamp(report.made, UTC),
        parts=parts,
        severities=Counter(map(words.severity, report.findings)),
        accepted=[commit for commit in reviewed if commit.accepted is not None],
        closed=[commit for commit in reviewed if commit.closed is not None],
        style=Markup(style),
        script=Markup(script),
        style_hash=_digest(style),
        script_hash=_digest(script),
        data=Markup(to_json(page.document(), indent=None).replace("<", "\\u003c")),
    )
    return unbracket(text, "&#91;") + "\n"


def _profiles(report: Report) -> dict[tuple[str, str], Author]:
    """By repository and label. Those with a commit in the report come first."""
    present = {(report.source_of(commit).name, commit.author) for commit in report.commits}
    everyone = {
        (name, author.label): author
        for name, source in report.sources.items()
        for author in source.authors
    }
    return dict(sorted(everyone.items(), key=lambda one: (one[0] not in present, -one[1].commits)))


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


def _dates(commits: Sequence[Judgement]) -> str:
    """The first and the last day, by the authors' own clocks."""
    days = sorted({words.when(commit)[:10] for commit in commits})
    return f"{days[0]} to {days[-1]}" if days[1:] else days[0]


def _presence(commits: Sequence[Judgement]) -> str:
    """Such as "live", or "2 live; 1 removed" where the commits differ."""
    seen = Counter(map(words.presence, commits))
    if len(seen) == 1:
        return next(iter(seen))
    return "; ".join(f"{number:,} {state}" for state, number in seen.items() if state)
