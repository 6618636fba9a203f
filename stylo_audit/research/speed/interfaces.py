"""Times every other way in which the tool is called, with a warm cache."""

import json
import sys
from collections.abc import Iterator

from stylo_audit.report import FORMATS
from stylo_audit.research.speed.runner import Ratio, Runner

RANGE = 40
_NO_COMMIT = "0" * 40


def measure(runner: Runner) -> Iterator[Ratio]:
    yield from _ranges(runner)
    yield from _commands(runner)


def _ranges(runner: Runner) -> Iterator[Ratio]:
    """The same commits, through each interface that takes several."""
    scratch = runner.scratch
    tip = scratch.git("rev-parse", "HEAD")
    base = scratch.behind(tip, RANGE)
    shas = scratch.git("rev-list", "--topo-order", "--reverse", f"{base}..{tip}").split()
    runner.tool("check", f"{base}..{tip}")  # both forms are timed on their second run
    runner.tool("check", *shas)
    baseline = f"{len(shas)} commits as a range", runner.tool("check", f"{base}..{tip}")
    yield Ratio.of("as arguments", runner.tool("check", *shas), *baseline, 2)
    code = f"import stylo_audit; stylo_audit.Auditor().check(['{base}..{tip}'])"
    yield Ratio.of("Python API", runner.run(sys.executable, "-c", code), *baseline)

    scratch.git("update-ref", "refs/remotes/origin/main", base)
    pushed = f"refs/heads/main {tip} refs/heads/main {base}\n"
    cost = runner.tool("hook", "pre-push", "--", "origin", "nowhere", stdin=pushed)
    yield Ratio.of("pre-push", cost, *baseline)
    scratch.git("update-ref", "-d", "refs/remotes/origin/main")

    event = runner.folder / "event.json"
    request = {"number": 1, "base": {"sha": base}, "head": {"sha": tip}}
    event.write_text(json.dumps({"pull_request": request}))
    job = {
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_EVENT_PATH": str(event),
        "GITHUB_WORKSPACE": str(scratch.path),
        "GITHUB_SERVER_URL": "https://example.invalid",
        "GITHUB_REPOSITORY": "demo/demo",
        "GITHUB_REF": "refs/pull/1/merge",
        "GITHUB_SHA": tip,
        "GITHUB_OUTPUT": str(runner.folder / "output"),
        "GITHUB_STEP_SUMMARY": str(runner.folder / "summary"),
        "RUNNER_TEMP": str(runner.folder),
    }
    for step in ("prepare", "check"):
        cost = runner.tool("action", step, variables=job)
        yield Ratio.of(f"the Action's {step}", cost, *baseline)

    scratch.git("update-ref", "refs/heads/main", base)
    tags = "".join(f"{_NO_COMMIT} {sha} refs/tags/t{i}\n" for i, sha in enumerate(shas))
    cost = runner.tool("hook", "pre-receive", stdin=f"{base} {tip} refs/heads/main\n{tags}")
    scratch.git("update-ref", "refs/heads/main", tip)
    yield Ratio.of("pre-receive, with a tag on each", cost, *baseline, 2)


def _commands(runner: Runner) -> Iterator[Ratio]:
    scratch = runner.scratch
    last = scratch.git("log", "-1", "--no-merges", "--format=%H", "--", scratch.file or ".")
    runner.tool("check", last)
    baseline = "check of one commit", runner.tool("check", last)
    message = runner.folder / "message"
    message.write_text("Add helpers\n")
    scratch.stage()
    runner.tool("check", "--staged")
    commands = {
        "pre-commit": ("hook", "pre-commit"),
        "commit-msg": ("hook", "commit-msg", "--", str(message)),
        "explain": ("explain", last),
        "accept": ("accept", last, "--reason", "Timed"),
        "authors": ("authors",),
        "who": ("who", scratch.file or last),
        "scan": ("scan",),
        "evaluate": ("evaluate",),
    }
    for name, arguments in commands.items():
        runner.say(name)
        yield Ratio.of(name, runner.tool(*arguments), *baseline)
    scratch.git("read-tree", "HEAD")

    runner.say("audit and its formats")
    baseline = "audit after a scan", runner.tool("audit")
    for name in FORMATS:
        yield Ratio.of(f"audit again, as {name}", runner.tool("audit", "--format", name), *baseline)
