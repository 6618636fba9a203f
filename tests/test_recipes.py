"""The recipe for a rule in CONTRIBUTING.md works as written."""

import re
from collections.abc import Iterator
from pathlib import Path

import pygit2

from stylo_audit import records
from stylo_audit.history.commits import Commit
from stylo_audit.pipeline import run
from stylo_audit.rules.rule import Ground
from tests.support import ADA

GUIDE = Path(__file__).parent.parent / "CONTRIBUTING.md"


def test_a_new_rule_reaches_every_command(project, monkeypatch):
    code = re.search(r"## Adding a rule.*?```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1]
    names = vars(records) | {"Ground": Ground, "Commit": Commit, "Iterator": Iterator}
    exec(code, names)
    monkeypatch.setattr(run, "RULES", (*run.RULES, names["undated"]))
    sha = project.commit(pygit2.Signature(ADA.name, ADA.email, 0, 0), {}, "Nothing\n")
    for command in (["audit"], ["check", sha], ["explain", sha]):
        commit = project.run(*command, "--format", "json").json["commits"][-1]
        assert [signal["rule"] for signal in commit["signals"]] == ["undated"]
