"""Tells whether what a finding added is still there, what removed it, and how to undo it."""

import dataclasses
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from stylo_audit.content.rules.weights import MEDIUM, RULES
from stylo_audit.content.weighing import at_worst
from stylo_audit.history.remnants import Files, Remnant, UnfollowableError
from stylo_audit.history.rewrites import is_amended
from stylo_audit.history.workflow_secrets import secrets_at
from stylo_audit.pipeline.run import Pipeline
from stylo_audit.records import MOVED, Fate, Judgement, Remainder, Remains, Undo
from stylo_audit.rules.rewrites import Rewrite
from stylo_audit.survey.mainlines import Mainlines
from stylo_audit.survey.moves import Move, logged_object
from stylo_audit.survey.refs import Graph, Tips
from stylo_audit.views.risk import marks_of

_TAGS = "refs/tags/"
_GRAVE_ACTS = {rule.act for rule in RULES if rule.points >= MEDIUM}
_MOST_MOVES = 20  # from one file to another
_MOST_PLACES = 20
_LONGEST_BRANCH = 200

_Spot = tuple[str, int, Remains]


def has_outgrown_its_fate(before: Judgement, after: Judgement) -> bool:
    """Whether spread made it a finding, or one grave enough for the steps to undo it."""
    return bool(after.signals) and (
        after.live is None or (after.needs_response and not before.needs_response)
    )


def _remains(remnant: Remnant) -> Remains:
    if remnant.is_aside:
        return "other lines"
    return "gap" if remnant.removed or not remnant.oid else "lines"


class Fates:
    """`tip` is the trusted commit. `graph` has it, `tips` and the findings."""

    def __init__(self, pipeline: Pipeline, graph: Graph, tip: str, tips: Tips) -> None:
        self._pipeline, self._graph, self._tip = pipeline, graph, tip
        self._tips = tips if tip in tips.values() else tips | {"HEAD": tip}
        self._traces = pipeline.judge(tip).scorer.traces
        self._files = Files(pipeline.repo.objects)
        self._lineage = pipeline.trust.lineage(tip)
        self._lines = Mainlines(graph, self._lineage)
        self._age = {sha: number for number, sha in enumerate(graph.parents)}

    def of(
        self,
        findings: Sequence[Judgement],
        rewrites: Iterable[Rewrite] = (),
        pushed: Iterable[Move] = (),
    ) -> list[Judgement]:
        """`findings`, each with `live` and `fate`."""
        holders = self._graph.refs_of({one.sha for one in findings}, self._tips)
        grave = {one.sha for one in findings if one.needs_response}
        approvals = (one.approval for one in findings if one.approval)
        grave |= {one.commit for one in approvals if one.commit and not one.counts}
        moves, pushes = defaultdict(list), defaultdict(list)
        dropped: dict[str, Sequence[str]] = {}
        for move in rewrites:
            moves[move.ref].append(move)
            dropped |= dict.fromkeys(move.amended, move.dropped)
        for push in pushed:
            pushes[push.ref].append(push)
        found = []
        for one in findings:
            refs = holders[one.sha]
            live, fate = self._follow(one, refs)
            if any(s.rule == MOVED and s.basis == "surroundings" for s in one.signals) and refs:
                live, fate = True, replace(fate, removed_by=None)  # the ref is still moved
            if one.needs_response:
                held = {ref for place in fate.places for ref in place.refs}
                undo = [
                    self._undo(one, ref, grave, moves[ref], pushes[ref], dropped)
                    for ref in refs
                    if ref in held
                ]
                secrets = secrets_at(self._pipeline.repo.objects, one.sha)
                fate = replace(fate, undo=tuple(undo), secrets=secrets)
            found.append(replace(one, live=live, fate=fate))
        return found

    def _remnants(self, finding: Judgement) -> list[Remnant]:
        """What the doubt is about, the lines shown first. The rest of a commit may be genuine."""
        sha, hunk, removed = finding.sha, finding.hunk, finding.removed
        lines: dict[str, set[int]] = defaultdict(set)
        if hunk and finding.is_about_lines:
            lines[hunk.path].update(range(hunk.line, hunk.line + hunk.text.count("\n") + 1))
            shown = self._files.remnants(sha, {hunk.path: {hunk.focus}} if hunk.focus else lines)
        elif removed and not hunk:
            shown = self._files.guard(sha, removed.path, removed.focus)
        else:
            shown = []
        if not shown:
            return self._files.remnants(sha, {})
        (trace,) = self._traces.get([sha])
        others = []
        for mark in marks_of(trace):
            if mark.old_line:
                others += self._files.guard(sha, mark.path, mark.old_line)
            elif mark.act in _GRAVE_ACTS and (mark.line or at_worst(mark) >= MEDIUM):
                lines[mark.path].add(mark.line)
        others += self._files.remnants(sha, lines) if lines else []
        return shown + [dataclasses.replace(x, is_aside=True) for x in others if x not in shown]

    def _follow(self, finding: Judgement, refs: Sequence[str]) -> tuple[bool, Fate]:
        places: dict[_Spot, list[str]] = defaultdict(list)
        removals: list[str | None] = []
        try:
            remnants = self._remnants(finding)
            for ref in self._in_order(refs):
                tip = self._tips[ref]
                is_minor = not finding.needs_response
                if is_minor and places and ref.startswith(_TAGS):
                    break
                spots = self._spots(remnants, tip)
                if not spots and remnants and not (is_minor and removals):
                    removals.append(self._removal(remnants, finding.sha, tip))
                    spots = self._spots(remnants, tip)
                elif spots and all(remains == "other lines" for *_, remains in spots):
                    shown = [one for one in remnants if not one.is_aside]
                    self._removal(shown, finding.sha, tip)  # they may only have moved
                    remnants = [*dict.fromkeys(shown + remnants)]
                    spots = self._spots(remnants, tip)
                for spot in spots:
                    places[spot].append(ref)
            if finding.needs_response or not places:
                for ref, spot in self._copies(remnants, set(refs)):
                    places[spot].append(ref)
        except UnfollowableError:
            return bool(refs), Fate((Remainder("", 0, tuple(refs)),) if refs else ())
        listed = [
            Remainder(path, line, tuple(sorted(names)), remains)
            for (path, line, remains), names in places.items()
        ]
        return bool(places), Fate(tuple(listed), next(filter(None, removals), None))

    def _in_order(self, refs: Iterable[str]) -> list[str]:
        """The trusted branch, the other branches, and then tags from the oldest."""

        def rank(ref: str) -> tuple[bool, bool, int, str]:
            tip, is_tag = self._tips[ref], ref.startswith(_TAGS)
            return is_tag, is_tag or tip != self._tip, self._age[tip], ref

        return sorted(refs, key=rank)

    def _spots(self, remnants: Sequence[Remnant], sha: str) -> list[_Spot]:
        """One for each file."""
        spots: dict[str, _Spot] = {}
        for one in sorted(remnants, key=lambda one: one.is_aside):
            if one.path not in spots and (line := self._files.line_at(one, sha)) is not None:
                spots[one.path] = one.path, line, _remains(one)
        return [*spots.values()][:_MOST_PLACES]

    def _has(self, remnants: Sequence[Remnant], sha: str) -> bool:
        return any(self._files.line_at(remnant, sha) is not None for remnant in remnants)

    def _copies(
        self, remnants: Sequence[Remnant], holders: Collection[str]
    ) -> Iterable[tuple[str, _Spot]]:
        """On branches without the commit, as after a squash or a rebase."""
        for ref, tip in self._tips.items():
            is_other = ref not in holders and not ref.startswith(_TAGS)
            if is_other and all(self._files.is_whole_at(one, tip) for one in remnants):
                yield from ((ref, spot) for spot in self._spots(remnants, tip))

    def _removal(self, remnants: list[Remnant], sha: str, tip: str) -> str | None:
        """The commit after which `tip` lacks them, by bisection.

        Where they only moved to another file, `remnants` gains that file.
        """
        line = self._lines.since(sha, tip)
        pending, last, moves = [(remnant, 0) for remnant in remnants], 0, 0
        while pending and moves < _MOST_MOVES:
            remnant, start = pending.pop()
            step = self._first_without(remnant, line, start)
            elsewhere = self._files.moved_by(remnant, line[step]) if remnant.added else []
            remnants += [one for one in elsewhere if one not in remnants]
            if self._has(elsewhere, tip):
                return None
            pending += [(one, step + 1) for one in elsewhere]
            last, moves = max(last, step), moves + bool(elsewhere)
        if pending:
            raise UnfollowableError
        return self._within_merge(remnants, line[last])

    def _first_without(self, remnant: Remnant, line: Sequence[str], start: int) -> int:
        return bisect_left(line, True, start, key=lambda sha: not self._has([remnant], sha))

    def _within_merge(self, remnants: Sequence[Remnant], removal: str) -> str:
        """The commit that removed them on the branch that `removal` merges, if one did."""
        later, parents = removal, self._graph.parents[removal][1:]
        for _ in range(_LONGEST_BRANCH):
            if parents and self._has(remnants, parents[0]):
                return later
            if not parents or self._lines.is_on_spine(parents[0]):
                break
            later, parents = parents[0], self._graph.parents[parents[0]]
        return removal

    def _undo(
        self,
        finding: Judgement,
        ref: str,
        grave: Collection[str],
        moves: Sequence[Rewrite],
        pushes: Sequence[Move],
        dropped: Mapping[str, Sequence[str]],
    ) -> Undo:
        """`dropped` has, for an amended commit, what any ref lost when it came."""
        tip, is_tag = self._tips[ref], ref.startswith(_TAGS)
        line = self._lines.since(finding.sha, tip)
        others = len(line) - (line[0] == finding.sha)  # a merge brings more than the finding
        good = self._lines.before(line[0])
        while good and good in grave:
            good, others = self._lines.before(good), others + 1
        # A tag belongs where it began, and a branch where it was last.
        olds = [
            move.old
            for move in (moves if is_tag else reversed(moves))
            if finding.sha in (*move.brought, move.new)
            if move.severity or (not is_tag and self._builds_on(move.old, good))
        ]
        if is_tag and olds:
            tag = logged_object(self._pipeline.repo, ref, olds[0])
            return Undo(ref, tip, olds[0], len(line), others, was_there=True, tag=tag)
        since = set(line)
        forced = [x.old for x in pushes if x.new in since and x.old and x.old not in since]
        olds += (old for old in forced if self._builds_on(old, good))
        for old in () if is_tag else (*olds, *self._originals(line[0], dropped.get(line[0], ()))):
            if not self._is_tainted(old, finding, good, grave):
                lost = int(self._pipeline.repo.git("rev-list", "--count", f"{old}..{tip}", "--"))
                return Undo(ref, tip, old, len(line), lost - 1, was_there=True)
        return Undo(ref, tip, good, len(line), others)

    def _builds_on(self, old: str, good: str | None) -> bool:
        """Otherwise the branch was rebased, and going back to `old` would lose newer work."""
        return bool(good and self._pipeline.repo.objects.descendant_of(old, good))

    def _originals(self, sha: str, dropped: Iterable[str]) -> list[str]:
        """The trusted or dropped commit that was amended to make this one, if any."""
        commit, parents = self._traces.commit(sha), self._graph.parents
        olds = [old for old in dropped if parents[old] == parents[sha]]
        if (position := self._traces.replaced(self._lineage, commit)) is not None:
            olds.insert(0, self._lineage.sha(position))
        return [
            old
            for old in olds
            if old != sha and is_amended(self._traces.objects, self._traces.commit(old), commit)
        ]

    def _is_tainted(
        self, old: str, finding: Judgement, good: str | None, grave: Collection[str]
    ) -> bool:
        """Whether `old` has the finding's code, or a grave finding that `good` lacks."""
        own = self._pipeline.repo.git("rev-list", old, *([f"^{good}"] if good else []), "--")
        if any(sha in grave for sha in own.split()):
            return True
        try:
            remnants = self._remnants(finding)
        except UnfollowableError:
            return False
        return bool(remnants) and all(self._files.is_whole_at(one, old) for one in remnants)
