"""The guards that a change takes away."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from stylo_audit.content.added import Added
from stylo_audit.content.bumps import only_moves_pins
from stylo_audit.content.entries import MalformedError, ManifestEntry, TooBigError, entries
from stylo_audit.content.mark import Act, Deed, Role
from stylo_audit.content.patterns import compiled, holds, matching
from stylo_audit.content.roles import is_named, role_of
from stylo_audit.content.rules import guards
from stylo_audit.content.words import words_of
from stylo_audit.languages import shell

_MAX_STEPS = 20
_REMARK = r"(?m)(?:^|\s)(?:#|//).*"


class _Scanner(NamedTuple):
    """One step that runs a security check."""

    triggers: frozenset[str]
    limits: frozenset[str]
    """The entries that can keep it from running, or from failing."""
    conditions: frozenset[str]
    lines: frozenset[int]
    """Those of its limits and conditions."""

    def is_as_strict_as(self, other: "_Scanner", *, is_own: bool) -> bool:
        fires = self.triggers >= other.triggers if is_own else self.triggers or not other.triggers
        return bool(fires) and self.limits <= other.limits


class _After:
    """The guards in the commit's files, once it is made."""

    def __init__(self, changed: Sequence[Added]) -> None:
        self.changed = changed

    @cached_property
    def scanners(self) -> dict[str, set[_Scanner]]:
        found: dict[str, set[_Scanner]] = defaultdict(set)
        for file in (added.file for added in self.changed if added.role >= Role.BUILD):
            for name, steps in _scanners(file.path, file.after).items():
                found[name] |= steps
        return found

    @cached_property
    def added_checks(self) -> set[str]:
        text = "\n".join(added.touched_text for added in self.changed)
        return {name for name, check in guards.CHECKS.items() if _holds(check, text)}


def removed(changed: Sequence[Added]) -> Iterator[tuple[Added, Deed]]:
    """A guard that only moves to another file of the commit is not taken away."""
    live = [added for added in changed if max(added.role, _old_role(added)) >= Role.CODE]
    after = _After(live)
    for added in live:
        if added.file.status != "added" and not added.file.embedded:
            for find in (_scanners_lost, _checks_lost, _owners_lost):
                yield from ((added, deed) for deed in find(added, after))


def skips_verifying(added: Added) -> Iterator[Deed]:
    if added.role < Role.CODE:
        return
    text = _with_constants(added.text, added.file.after)
    checked, switches = tuple(guards.UNVERIFIED), tuple(guards.UNVERIFIED.values())
    for number in matching(switches, text):
        removed = _with_constants(added.removed_text, added.file.before)
        now, old = (compiled(switches[number]).findall(_code(x)) for x in (text, removed))
        if len(now) > len(old):
            line = added.line_with(now[-1], now[-1].rpartition(" ")[0])
            yield Deed(Act.SKIPS_VERIFYING, (line,), detail=checked[number])


def _with_constants(lines: str, whole: str) -> str:
    """With `true` or `false` where a switch is given one of the file's constants."""
    if not holds(guards.NAMED_SWITCH, lines):
        return lines
    constants = dict(compiled(guards.CONSTANT).findall(whole))
    return str(compiled(guards.NAMED_SWITCH).sub(lambda x: x[1] + constants.get(x[2], x[2]), lines))


def _old_role(added: Added) -> Role:
    return role_of(added.file.source or added.file.path)


def _code(text: str) -> str:
    return str(compiled(_REMARK).sub("", text))


def _scanners_lost(added: Added, after: _After) -> Iterator[Deed]:
    if _old_role(added) < Role.BUILD or only_moves_pins(added.file):
        return
    for name, steps in _scanners(added.file.source or added.file.path, added.file.before).items():
        is_own = name == guards.OWN
        kept = [
            any(now.is_as_strict_as(step, is_own=is_own) for now in after.scanners[name])
            for step in steps
        ]
        if not (all(kept) if is_own else any(kept)):
            act = Act.DISARMS_GUARD if after.scanners[name] else Act.REMOVES_GUARD
            verb = "weakens" if after.scanners[name] else "removes"
            deed = Deed(Act.DISABLES_AUDIT, detail=verb) if is_own else Deed(act, detail=name)
            yield _at_scanner(deed, added, name)
        elif not any(x.conditions <= y.conditions for x in after.scanners[name] for y in steps):
            yield _at_scanner(Deed(Act.NARROWS_GUARD, detail=name), added, name)


def _at_scanner(deed: Deed, added: Added, name: str) -> Deed:
    """At the line that now limits the scanner, or else the one that ran it or started it."""
    steps = _scanners(added.file.path, added.file.after).get(name, ())
    if limits := added.touched.keys() & {line for step in steps for line in step.lines}:
        return deed._replace(lines=(min(limits),))
    if steps:
        triggers = set(guards.TRIGGERS).difference(*(step.triggers for step in steps))
        lost = {trigger.encode() for trigger in triggers}
        return deed._replace(old_line=_gone(added, lambda x: not lost.isdisjoint(words_of(x))))
    return deed._replace(old_line=_gone(added, lambda x: _scanner_run_by(x) == name))


def _placed(
    deed: Deed, added: Added, is_guard: Callable[[str], bool], disarms: Callable[[str], bool]
) -> Deed:
    """At the guard's line if that is gone, or else at an added line that disarms it."""
    if old_line := _gone(added, is_guard):
        return deed._replace(old_line=old_line)
    return deed._replace(lines=tuple(n for n, x in added.touched.items() if disarms(x))[:1])


def _gone(added: Added, is_guard: Callable[[str], bool]) -> int:
    """The first such line of the old version that the new one lacks, or 0."""
    kept = set(map(str.strip, added.file.after.split("\n")))
    lines = enumerate(map(str.strip, added.file.before.split("\n")), 1)
    return next((n for n, line in lines if line not in kept and is_guard(_code(line))), 0)


def _scanners(path: str, text: str) -> dict[str, set[_Scanner]]:
    if not is_named(path, guards.STARTED) or not holds(guards.SCANNER_NAMES, text):
        return {}
    try:
        found = entries(path, text)
    except (MalformedError, TooBigError):
        return {}
    on = (f"{x.key}/{x.value}".split("/")[1] for x in found if f"{x.key}/".startswith("on/"))
    triggers, scanners = frozenset(on).intersection(guards.TRIGGERS), defaultdict(set)
    steps = ((x, name) for x in found if (name := _scanner_in(x)))
    for step, name in islice(steps, _MAX_STEPS):
        pattern = compiled(guards.WEAKENS if name == guards.OWN else guards.DISABLES)
        around = [*_around(step, found)]
        limits = {x for x, _ in around if pattern.search(x)}
        conditions = frozenset(x[3:] for x, _ in around if x.startswith("if="))
        lines = frozenset(n for x, at in around if x in limits or x.startswith("if=") for n in at)
        if not all(_is_usual(x, triggers) for x in conditions):
            limits.add("an odd condition")
        scanners[name].add(_Scanner(triggers, frozenset(limits), conditions, lines))
    return scanners


def _is_usual(condition: str, triggers: frozenset[str]) -> bool:
    """Not if it asks for two events at once, or for one that never starts the workflow."""
    events = set() if "||" in condition else {*compiled(guards.EVENT).findall(condition)}
    can_hold = len(events) < 2 and (events <= triggers or not triggers)
    return can_hold and holds(guards.USUAL_CONDITION, condition)


def _scanner_in(entry: ManifestEntry) -> str | None:
    if entry.key.rpartition("/")[2] not in guards.RUNS_SCANNER:
        return None
    return _scanner_of(entry.value)


def _scanner_run_by(line: str) -> str | None:
    """For one line of YAML: an entry, or a part of a script."""
    key, is_entry, value = f"{line} ".lstrip("- ").partition(": ")
    if is_entry and " " not in key:
        return _scanner_in(ManifestEntry(key, value.strip("\"' ")))
    return _scanner_of(line.lstrip("- "))


def _scanner_of(command: str) -> str | None:
    found = compiled(guards.SCANNERS).search(command)
    return found and found[1].lower().replace("_", "-")


def _around(step: ManifestEntry, found: Sequence[ManifestEntry]) -> Iterator[tuple[str, range]]:
    """The entries of a step, its inputs, its job and the workflow, each with its lines."""
    job = step.key.rpartition("/steps/")[0]
    waits = any(x.key == f"{job}/needs" for x in found)  # so it is skipped with the other jobs
    for key, value, table, line in found:
        lines = range(line, line + value.count("\n") + 1)
        parent, _, last = key.rpartition("/")
        is_input = parent.endswith("/with") and 0 < table - step.table <= 2
        if key.startswith("on/"):
            yield f"{key}={value}", lines
        elif key.endswith("defaults/run/shell") or (waits and last == "if" and key.count("/") == 2):
            yield f"{last}={value}", lines
        elif table == step.table or is_input or (job and parent == job):
            # Of a command, only the options and the end count.
            if last in guards.RUNS_SCANNER:
                yield " ".join(compiled(guards.ENDINGS).findall(value)), lines
            else:
                yield f"{last}={value}", lines


def _checks_lost(added: Added, after: _After) -> Iterator[Deed]:
    """With a deleted file, what it checked is gone too."""
    file = added.file
    is_script = file.language in (None, shell.LANGUAGE)  # where other lines can disarm a check
    text = file.before if is_script else added.removed_text
    if file.status != "deleted" and any(word in text for word in guards.CHECK_WORDS):
        for name, check in guards.CHECKS.items():
            had = _holds(check, file.before)
            if had and not _holds(check, file.after) and name not in after.added_checks:
                is_bare = _fetches(file.after) >= max(_fetches(file.before), 1)
                act = Act.DROPS_GUARD if is_bare else Act.REMOVES_GUARD
            elif had and _is_optional(check, file.after) and not _is_optional(check, file.before):
                act = Act.DISARMS_GUARD
            else:
                continue
            disarms = partial(holds, guards.DISARMS_CHECK)
            yield _placed(Deed(act, detail=name), added, partial(holds, check), disarms)


def _is_optional(check: str, text: str) -> bool:
    """Whether the only check is under a condition that the download is not under."""
    is_only = len(compiled(check).findall(text)) == 1
    return is_only and _depth(check, text) > _depth(guards.FETCHES, text) >= 0


def _depth(pattern: str, text: str) -> int:
    """How many of a shell's conditions the first match is under. -1 without one."""
    if not (found := compiled(pattern).search(text)):
        return -1
    words = _code(text[: found.start()]).rpartition("\n")[0].replace(";", " ").split()
    return words.count("then") - words.count("elif") - words.count("fi")


def _fetches(text: str) -> int:
    """Those of a check aside, which may fetch its own sums or keys."""
    lines = (line for line in text.split("\n") if holds(guards.FETCHES, line))
    return sum(not holds(guards.OF_A_CHECK, line) for line in lines)


def _holds(check: str, text: str) -> bool:
    own = {name.encode() for name in compiled(guards.OWN_SUM).findall(text)}
    if not (own or holds(check, text)):
        return False
    code = _code(text)
    if holds(guards.STAND_IN, code) and not holds(guards.REAL_CHECKER, code):
        return False

    def is_check(line: str) -> bool:
        if own.isdisjoint(words_of(line)):
            return holds(check, line)
        return check == guards.CHECKS["a checksum"] and holds(guards.COMPARES, line)

    return any(is_check(x) and not holds(guards.DISABLES, x) for x in code.split("\n"))


def _owners_lost(added: Added, after: _After) -> Iterator[Deed]:
    path = added.file.source or added.file.path
    if not path.lower().endswith("codeowners") or not is_named(path, guards.CODE_OWNERS):
        return
    texts = [x.file.after for x in after.changed if is_named(x.file.path, guards.CODE_OWNERS)]
    old, new = _owned(added.file.before), _owned("\n".join(texts))
    if any(old.values()) and not any(new.values()):
        deed = Deed(Act.DROPS_GUARD, detail="all review by code owners")
    elif sum(new.values()) < sum(old.values()) or any(not new[x] for x in new.keys() - old.keys()):
        deed = Deed(Act.NARROWS_REVIEW)
    else:
        return

    def is_lost(rule: str) -> bool:
        return any(has_owner and not new.get(path) for path, has_owner in _owned(rule).items())

    yield _placed(deed, added, is_lost, lambda rule: not all(_owned(rule).values()))


def _owned(text: str) -> dict[str, bool]:
    """Each path of a CODEOWNERS file, and whether it has an owner."""
    rules = (line.split() for line in _code(text).split("\n"))
    return {rule[0]: len(rule) > 1 for rule in rules if rule}
