"""The formats on what the auditor really returns."""

import json
from datetime import UTC, datetime

from msgspec.structs import replace

from stylo_audit import Auditor
from stylo_audit.demo import build
from stylo_audit.report import FORMATS, render


def test_every_format_shows_the_demos_forgery(tmp_path):
    forged = build(tmp_path / "demo")
    auditor = Auditor(tmp_path / "demo")
    whole = replace(auditor.audit(), authors=auditor.authors())
    for format in FORMATS:
        assert forged[:10] in render(whole, format)

    [run] = json.loads(render(whole, "sarif"))["runs"]
    assert "automationDetails" not in run
    place = run["results"][0]["locations"][0]["physicalLocation"]
    lines = (tmp_path / "demo" / place["artifactLocation"]["uri"]).read_text().split("\n")
    assert lines[place["region"]["startLine"] - 1] == whole.findings[0].hunk.text.split("\n")[0]

    last_day = datetime.fromtimestamp(whole.commits[-1].time, UTC).date().isoformat()
    [window] = json.loads(render(auditor.audit(since=last_day), "sarif"))["runs"]
    assert window["automationDetails"]["id"].startswith("stylo-audit-part-")
