"""What to do about a finding that turns out to be hostile. The tool runs none of the commands."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from stylo_audit.records import STAGED, Judgement, Report, Undo
from stylo_audit.report import words
from stylo_audit.report.queue import REASON, Entry

_REFS = 20  # of each repository
_REMOTE = re.compile(r"\Arefs/remotes/([^/]+)/(.+)")


class Advice(NamedTuple):
    text: str
    command: str = ""
    """For a POSIX shell, in a clone of the repository."""


_AT_A_GATE = (
    Advice("Do not merge it."),
    Advice(
        "If it was pushed to your repository, revoke the pusher's tokens, and replace any secret "
        "that CI could read."
    ),
    Advice("If it has landed, an audit gives the commands that undo it.", "stylo-audit audit"),
)


def heading(entry: Entry) -> str:
    return f"If {'these commits are' if entry.is_episode else 'it is'} hostile:"


def steps(report: Report, entry: Entry, most: int = _REFS) -> list[Advice]:
    """Empty for a minor finding. In an audit, `most` refs, and moved ones, get a step."""
    lead = entry.lead
    if not lead.needs_response or lead.sha == STAGED:
        return []
    if not lead.fate or (report.command == "explain" and not lead.refs):
        return [] if lead.is_upstream or lead.pin else [*_AT_A_GATE]
    found = [_revoke(entry.commits)]
    for name, commits in entry.by_repository.items():
        where = f"In {name}: " if report.merged else ""
        own = [
            *_secrets(commits),
            *_undo(commits, report, most),
            _close(commits),
        ]
        found += (step._replace(text=where + step.text) for step in own)
    return found


def _revoke(commits: Sequence[Judgement]) -> Advice:
    # Whoever merged it later is seldom the intruder.
    if accounts := words.pushers(commit.pushes[0] for commit in commits if commit.pushes):
        return Advice(
            f"Revoke the tokens and keys of {accounts}. --pusher lists all that they pushed."
        )
    return Advice(
        "Find who pushed it in the server's log (on GitHub, the Activity page), and revoke their "
        "tokens and keys."
    )


def _secrets(commits: Sequence[Judgement]) -> Iterator[Advice]:
    names = dict.fromkeys(name for one in commits if one.fate for name in one.fate.secrets)
    names.pop("GITHUB_TOKEN", None)  # it expires with its job
    if names:
        listed = words.listed(names, 50)
        yield Advice(f"Replace the secrets that any workflow could read at that commit: {listed}.")
    else:
        yield Advice("Replace the secrets of any machine that built or ran it.")


def _undo(commits: Sequence[Judgement], report: Report, most: int) -> Iterator[Advice]:
    """A step for each ref on the server. A clone may have a branch twice."""
    tips = report.source_of(commits[0]).tips
    flagged = {one.sha for one in report.findings if one.repository == commits[0].repository}
    on_ref: dict[tuple[str, str], list[tuple[Undo, str]]] = {}
    for commit in commits:
        for undo in commit.fate.undo if commit.fate else ():
            if undo.ref != "HEAD":  # a detached one is the clone's own
                on_ref.setdefault(_on_server(undo.ref), []).append((undo, commit.sha))
    ranked = sorted(on_ref, key=lambda target: (not words.is_main(target[0]), target))
    moved = [target for target in ranked if any(undo.was_there for undo, _ in on_ref[target])]
    told = dict.fromkeys([*ranked[:most], *moved[:_REFS]])
    may_lose = False
    for target in told:
        remote = [pair for pair in on_ref[target] if _REMOTE.match(pair[0].ref)]
        name = words.ref(target[0])
        if not remote and f"refs/remotes/origin/{name}" in tips:
            yield Advice(f"This clone's {name} has it, and origin/{name} does not. Reset yours.")
        else:
            found = sorted(remote or on_ref[target], key=lambda pair: pair[0].depth)
            yield from _restore(*target, found, flagged)
            may_lose |= target[0].startswith("refs/heads/") and not found[-1][0].was_there
    if may_lose:
        yield Advice(
            "That undoes the whole commit. If an honest one was amended to make it, restore that "
            "one from an older clone."
        )
    if more := len(on_ref) - len(told):
        text = f"That leaves {words.count(more, 'more ref')} to undo, which --format json lists."
        yield Advice(text + f" --format html has the steps for up to {_REFS}." * (most < _REFS))
    undone = {sha for target in told for _, sha in on_ref[target]}
    yield from _left([one for one in commits if one.sha not in undone])


def _left(commits: Sequence[Judgement]) -> Iterator[Advice]:
    """Names those that are live, so that nobody closes them in the belief that they are gone."""
    by_ref: dict[str, list[str]] = {}
    for commit in commits:
        places = commit.fate.places if commit.live and commit.fate else ()
        if refs := [ref for place in places for ref in place.refs if ref != "HEAD"]:
            first = words.ref(next(filter(words.is_main, refs), refs[0]))
            by_ref.setdefault(first, []).append(words.short(commit.sha))
    for name, ids in by_ref.items():
        them, are = ("them", "are") if ids[1:] else ("it", "is")
        yield Advice(
            f"The commands above do not undo {words.listed(ids, 50)}, which {are} still live on "
            f"{name}. Review {them}, and undo {them} on each branch or tag that has {them}."
        )


def _on_server(ref: str) -> tuple[str, str]:
    """The ref's name there, and the remote."""
    tracking = _REMOTE.match(ref)
    return (f"refs/heads/{tracking[2]}", tracking[1]) if tracking else (ref, "origin")


def _restore(
    ref: str, remote: str, found: Sequence[tuple[Undo, str]], flagged: Collection[str]
) -> Iterator[Advice]:
    """`found` has the newest commit first."""
    first, name = found[-1][0], words.ref(ref)
    is_tag = ref.startswith("refs/tags/")
    delete = shlex.join(["git", "push", remote, f":{ref}"])
    if not ref.startswith(("refs/heads/", "refs/tags/")):
        yield Advice(f"{ref} has it. Ask the forge's support to remove that ref.")
    elif is_tag and not (first.good and first.was_there):
        yield Advice(
            f"{name[:1].upper()}{name[1:]} has it. Look in an older clone that has not fetched "
            "since. If the tag has another commit there, run this there, with the id that `git "
            "rev-parse` gives for the tag in place of OLD-TAG. An audit of an older clone that "
            "has fetched may give the id too.",
            shlex.join(["git", "push", "--force", remote, f"OLD-TAG:{ref}"]),
        )
        yield Advice(
            f"Or, if it is the same there or missing, delete {name} and withdraw what was built "
            "from it.",
            delete,
        )
    elif not first.good:
        save = " It has other commits, so first save those that are genuine."
        text = f"Delete {name}, and withdraw what was built from it."
        yield Advice(text + save * (first.others >= len(found)), delete)
    elif is_tag:
        text = f"Put {name} back to {_earlier(first.good, flagged)}."
        if not first.tag:
            text += " If it was annotated or signed, push the tag from an older clone instead."
        elif first.tag != first.good:
            text += " Run this in the clone that was audited, which has the annotated tag."
        push = ["git", "push", "--force", remote, f"{first.tag or first.good}:{ref}"]
        yield Advice(text, shlex.join(push))
    else:
        yield _restore_branch(ref, remote, found, first.good, flagged)


def _restore_branch(
    ref: str, remote: str, found: Sequence[tuple[Undo, str]], good: str, flagged: Collection[str]
) -> Advice:
    first, name = found[-1][0], words.ref(ref)
    # A new clone lacks a tip that was forced away.
    fetch = shlex.join(["git", "fetch", remote, good]) + "; " if first.was_there else ""
    if first.others < len(found):  # a reset drops nothing else
        push = ["git", "push", f"--force-with-lease={ref}:{first.tip}", remote, f"{good}:{ref}"]
        return Advice(f"Put {name} back to {_earlier(good, flagged)}.", fetch + shlex.join(push))
    shas = " ".join(sha[:12] for _, sha in found)
    run = [f"git switch --detach {first.tip[:12]}", f"git revert -m 1 --no-edit {shas}"]
    before = f"The branch did not have that yet at {_earlier(good, flagged)}."
    if first.was_there:
        # A true merge works only once, and a later revert would take that work away again.
        run += [f"git merge --squash {good[:12]}", "git commit --allow-empty --no-edit"]
        before = f"Then add the work that the rewrite dropped, up to {_earlier(good, flagged)}."
    return Advice(
        f"Revert {words.listed((words.short(sha) for _, sha in found), 3)} on {name}. {before} "
        "A revert keeps the other commits, and may meet conflicts.",
        fetch + " && ".join([*run, shlex.join(["git", "push", remote, f"HEAD:{ref}"])]),
    )


def _earlier(sha: str, flagged: Collection[str]) -> str:
    """It is never called good: it may be a lesser finding, or outside what was audited."""
    return words.short(sha) + ", which is flagged too" * (sha in flagged)


def _close(commits: Sequence[Judgement]) -> Advice:
    """A new clone lacks what no ref holds, as after a reset, until it asks by id."""
    ids = " ".join(commit.sha[:12] for commit in commits)
    fetch = "git fetch origin " + " ".join(commit.sha for commit in commits)
    text = "Then record it as hostile. Fill in the reason, and commit the file that this writes."
    return Advice(text, f"{fetch}; stylo-audit close {ids} {REASON}")
