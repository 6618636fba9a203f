"""Which findings stop git."""

import pytest

from stylo_audit.integrations.gate import Choices, Gate
from stylo_audit.records import Judgement, Kind, Report, Severity, Signal, Verdict
from stylo_audit.settings.config import Config
from stylo_audit.verdict.resolve import Cover, with_signals

LOW, MEDIUM, HIGH = Severity


def report_with(severity):
    commit = Judgement(
        sha="1" * 40, name="Ada Demo", email="ada@demo.invalid", author="Ada Demo", time=0, zone=0,
        subject="Change", verdict=Verdict.MATCH, p_value=0.001,
    )  # fmt: skip
    commit = with_signals(commit, [Signal(Kind.UNLIKE_AUTHOR, severity, "style")], Cover())
    return Report(
        command="check", repository="demo", scope="a push", budget=0.01, commits=(commit,)
    )


@pytest.mark.parametrize(
    ("stage", "choices", "settings", "stopped"),
    [
        ("pre-receive", Choices(), Config(), {HIGH}),
        ("pre-receive", Choices(), Config(fail_on=MEDIUM), {MEDIUM, HIGH}),
        ("pre-receive", Choices(fail_on=LOW), Config(fail_on=HIGH), {LOW, MEDIUM, HIGH}),
        ("pre-receive", Choices(block=False, fail_on=LOW), Config(block=True), set()),
        ("pre-push", Choices(), Config(fail_on=LOW), set()),
        ("pre-push", Choices(block=True), Config(), {HIGH}),
        ("pre-commit", Choices(), Config(block=True), {HIGH}),
        ("pre-commit", Choices(fail_on=MEDIUM), Config(), {MEDIUM, HIGH}),
    ],
)
def test_every_finding_is_shown_and_only_the_severe_stop(stage, choices, settings, stopped, capsys):
    for severity in Severity:
        gate = Gate(stage, choices, [settings, Config()])
        gate.show(report_with(severity))
        said = capsys.readouterr().out
        assert gate.status == (severity in stopped)
        assert "mismatch" in said
        assert ("is stopped" in said) is (severity in stopped) is ("WARNING only" not in said)
