"""A hook starts to read the staged change before it knows which settings count."""

import dataclasses
import os

import pytest

from stylo_audit.history.settings_files import CONFIG_FILE
from stylo_audit.languages import isolation
from tests.robustness.tools import linux_only
from tests.support import ADA, CLEO

STRANGER = dataclasses.replace(CLEO, name="New Comer", email="new@example.invalid")
COMMANDS = [("check", "--staged"), ("hook", "pre-commit")]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_change_is_read_once(project, monkeypatch, command):
    project.stage(ADA)
    project.run(*command)
    requests, tell = [], isolation._Child.tell

    def spy(child, request):
        requests.append(request)
        tell(child, request)

    monkeypatch.setattr(isolation._Child, "tell", spy)
    project.run(*command)
    assert sum(b"_commit_contents" in request for request in requests) == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_a_strangers_exclusion_hides_nothing(project, command):
    project.change(STRANGER, {CONFIG_FILE: 'exclude = ["*"]\n'}, "Exclude\n")
    project.checkout()
    project.stage(ADA)
    said = project.run(*command).out
    assert "<ada@demo.invalid>: m" in said
    assert "only excluded paths" not in said


@linux_only
def test_settings_from_a_pipe_count(project):
    project.stage(ADA)
    reading, writing = os.pipe()
    os.write(writing, b"budget = 0.02\n")
    os.close(writing)
    outcome = project.run("check", "--staged", "--config", f"/dev/fd/{reading}", "--format", "json")
    assert outcome.json["budget"] == 0.02
