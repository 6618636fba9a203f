"""A parser that crashes costs a command one file's syntax tree, and nothing else."""

import json
import os

import pytest

from stylo_audit.languages.language import NOT_PARSED
from tests.integrations.tools import attempt, push, serve
from tests.support import ADA, BEN, TOOL

# Python loads this as it starts. No released grammar has to stay broken for the test's sake.
CRASHING_PARSER = """
import ctypes, tree_sitter
Real = tree_sitter.Parser

class Parser:
    def __init__(self, grammar):
        self.real = Real(grammar)

    def parse(self, read, **options):
        if b"tripwire" in read(0, None):
            ctypes.string_at(0)
        return self.real.parse(read, **options)

tree_sitter.Parser = Parser
"""
PATH = "billing/rates.py"
CODE = "def tripwire(rates):\n    total = sum(rates)\n    return total / len(rates)\n"


@pytest.fixture(params=["1", "2"])
def env(request, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CRASHING_PARSER)
    paths = filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join(paths), "STYLO_AUDIT_WORKERS": request.param}


def three_commits(project):
    """One that crashes the parser, an honest one and a forged one."""
    crashing = project.change(ADA, {PATH: CODE}, "Average the rates\n")
    return crashing, project.work(BEN), project.work(BEN, claimed=ADA)


def reported(project, env, *arguments):
    report = project.path.parent / "report.json"
    options = "--format", "json", "--output", report
    done = attempt(project.path, *TOOL, *arguments, *options, env=env)
    assert done.status in (0, 1), done.said
    return {commit["sha"]: commit for commit in json.loads(report.read_text())["commits"]}


def assert_judged(commits, crashing, honest, forged):
    assert commits[crashing]["unread"] == [{"path": PATH, "why": NOT_PARSED}]
    assert commits[crashing]["verdict"] != "match"
    assert (commits[honest]["verdict"], commits[forged]["verdict"]) == ("match", "mismatch")


def test_check(project, env):
    base, made = project.tip, three_commits(project)
    assert_judged(reported(project, env, "check", f"{base}..main"), *made)


def test_pre_receive(project, env, tmp_path):
    server = serve(project, tmp_path / "server.git")
    hook = server / "hooks" / "pre-receive"
    hook.write_text(f"#!/bin/sh\nexec {' '.join(TOOL)} hook pre-receive\n")
    hook.chmod(0o755)
    *_, forged = three_commits(project)
    said = push(project, "main", env=env).said
    assert PATH in said and "parser crashed" in said and forged[:7] in said


def test_a_sweep(project, established, env, tmp_path):
    made = three_commits(project)
    other = established.copy(tmp_path / "other")
    commits = reported(project, env, "audit", project.path, other.path)
    assert_judged(commits, *made)
    assert other.tip in commits
