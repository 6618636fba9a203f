"""Makes a reason say which commits it counted, where a reader would take it to mean others.

A view counts the commits of a profile. That leaves out the author's latest, which could be forged
too, and for a commit on an old branch it can take in some that were made after it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from stylo_audit.history.commits import Commit
from stylo_audit.numeric.arrays import Ints
from stylo_audit.profiles.epochs import tree_of
from stylo_audit.profiles.timeline import Timeline
from stylo_audit.records import STAGED, Reason
from stylo_audit.trace import Claim, Trace
from stylo_audit.views import habits
from stylo_audit.views.table import VIEWS
from stylo_audit.views.view import Habit

_LAST = re.compile(r"this author's last (\d+ (?:comparable )?commits)")
_EARLIER = re.compile(r"(?<=\d )earlier(?= (?:commits|merges))")
_NEVER = "this project never uses"
_HABITS = [habit for view in VIEWS for habit in view.habits]
# What a reason sets aside, and the habits that say whether a commit has it.
_ASIDES = {
    "any pull request number": ("suffix",),
    "trailers": ("trailers", "sign-off"),
    "Signed-off-by": ("sign-off",),
}


class Counted(Struct, dict=True):
    timeline: Timeline
    read: Callable[[Sequence[str]], list[Trace]]
    commit: Commit
    trace: Trace
    claim: Claim
    limit: int

    def reworded(self, reason: Reason) -> Reason:
        habit = self._habit_in(reason.text)
        text = self._with_span(self._without_idle_asides(reason.text), habit)
        return Reason(reason.view, text, habit.name if habit else "")

    def _with_span(self, text: str, habit: Habit | None) -> str:
        if text.endswith(_NEVER):
            return text.removesuffix(_NEVER) + self._not_used()
        if _EARLIER.search(text) and self._is_newer(slice(self.claim.cut)):
            text = _EARLIER.sub("trusted", text)
        if not _LAST.search(text) or self._are_the_last:
            return text
        end = self.timeline.shas(self._own[-1:])[0][:10]
        text = _LAST.sub(rf"this author's last \1 up to {end}", text)
        if self._is_newer(self._own[-1:]):
            text += f"; {end} is newer than this commit, so their habits may have changed since"
        return text + self._alike_since(habit, end)

    def notes(self) -> Iterator[str]:
        if left_out := len(self._since):
            latest = "commit is" if left_out == 1 else f"{left_out} commits are"
            yield f"(Their latest {latest} left out, since recent ones could be forged too.)"
        is_later = self.timeline.rows["time"][self._own] > self.commit.author.time
        if self.claim.under_test and (later := int(is_later.sum())):
            yield (
                f"(The counts are of their latest commits in the trusted history, where {later:,} "
                "of theirs are dated after this one.)"
            )

    @cached_property
    def _own(self) -> Ints:
        return self.timeline.commits_of(self.claim.person, self.claim.cut)

    @cached_property
    def _since(self) -> Ints:
        return self.timeline.commits_of(self.claim.person, self.limit)[len(self._own) :]

    @property
    def _are_the_last(self) -> bool:
        """The author's other commits on the same branch are not trusted, and so not counted."""
        on_branch = self.claim.under_test and self.commit.sha != STAGED
        return not (on_branch or len(self._since) or self._is_newer(self._own[-1:]))

    def _is_newer(self, positions: Ints | slice) -> bool:
        return bool((self.timeline.rows["committed"][positions] > self.commit.committer.time).any())

    def _not_used(self) -> str:
        if tree := tree_of(self.timeline, self.limit):
            return f"the project's code did not use as of {tree[:10]}"
        return "none of the commits compared uses"

    def _habit_in(self, text: str) -> Habit | None:
        for habit in _HABITS:
            answer = self.trace.answer(habit.name)
            if answer and habit.phrase and text.startswith(f"{habits.stated(habit, answer)}; "):
                return habit
        return None

    def _without_idle_asides(self, text: str) -> str:
        for aside, names in _ASIDES.items():
            if all((self.trace.answer(name) or "").startswith("no ") for name in names):
                text = text.replace(f" (not counting {aside})", "")
        return text

    def _alike_since(self, habit: Habit | None, end: str) -> str:
        """A habit that the commits left out share is no longer news."""
        if habit is None or not len(self._since):
            return ""
        answer, since = self.trace.answer(habit.name), self.read(self.timeline.shas(self._since))
        if not (alike := sum(trace.answer(habit.name) == answer for trace in since)):
            return ""
        if len(since) == 1:
            return f"; after {end}, their next commit is like this one"
        are = "is" if alike == 1 else "are"
        some = "all" if alike == len(since) else alike
        return f"; after {end}, {some} of their next {len(since)} commits {are} like this one"
