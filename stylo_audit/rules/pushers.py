"""The rule against a commit that names a regular, from an account that never pushes their work.

A stolen token pushes as its owner, so the usual account clears nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stylo_audit import tuning
from stylo_audit.forges.pushes import RefUpdate
from stylo_audit.history.commits import Commit
from stylo_audit.history.forges import is_forge, login_of
from stylo_audit.history.identities import Identity, name_key
from stylo_audit.profiles.timeline import NOBODY, Timeline
from stylo_audit.records import PUSHER, Kind, Reason, Severity, Signal

_MACHINE = re.compile(r"(?<![a-z])bot(?![a-z])")
_MAILBOX = re.compile(r"\A(?:\d++\+)?([^@+]*)")

Person = Hashable
"""A number of the timeline's, or the name and e-mail of someone whom it does not have."""


class Delivery(NamedTuple):
    """A push, with the commits that the server saw in it for the first time."""

    update: RefUpdate
    direct: Sequence[Commit]
    """The new tip and its first parents."""
    merged: Sequence[Commit] = ()
    """The others, which merges among those bring along."""


class _Names(NamedTuple):
    author: Person
    committer: Person
    """The author, where a forge committed for them."""
    regular: int | None
    """The committer or else the author, if that is a regular."""
    position: int


class Pushers:
    """Learns from a record, oldest push first, which accounts push whose commits."""

    def __init__(self, timeline: Timeline, is_reviewed: Callable[[Commit], bool]) -> None:
        self._timeline, self._is_reviewed = timeline, is_reviewed
        self._activity: Counter[str] = Counter()
        """Each account's pushes of any kind."""
        self._pushes: Counter[str] = Counter()
        """Each account's direct pushes, and its merges by merge commit."""
        self._by_account: dict[str, Counter[Person]] = defaultdict(Counter)
        """How many of those held each committer's commits."""
        self._regulars: dict[str, set[Person]] = defaultdict(set)
        self._by_person: dict[Person, Counter[str]] = defaultdict(Counter)
        """The pushes that brought a person's work in any way, by account."""

    def signals(self, push: Delivery) -> dict[str, Signal]:
        """What a merge brings is looked at only if the merge itself has a borrowed name."""
        update = push.update
        if update.is_merge or update.is_bot or not update.pusher:
            return {}
        found = {c.sha: text for c in push.direct if (text := self._objection(update.pusher, c))}
        is_forged = any(commit.parents[1:] and commit.sha in found for commit in push.direct)
        if is_forged and not self._may_be_new_maintainer(update.pusher.casefold(), push.direct):
            found |= {c.sha: t for c in push.merged if (t := self._objection(update.pusher, c))}
        return {
            sha: Signal(
                Kind.IDENTITY,
                Severity.MEDIUM,
                PUSHER,
                (Reason("headers", text),),
                compared_with="the earlier pushes on record",
                raises=True,
            )
            for sha, text in found.items()
        }

    def learn(self, push: Delivery) -> dict[str, Signal]:
        """Returns the push's signals. A finding teaches nothing until it is accepted."""
        found, account = self.signals(push), push.update.pusher.casefold()

        def teaches(commit: Commit) -> bool:
            return commit.sha not in found or self._is_reviewed(commit)

        direct = [self._names(commit) for commit in filter(teaches, push.direct)]
        merged = [self._names(commit) for commit in filter(teaches, push.merged)]
        if found and not direct and self._may_be_new_maintainer(account, push.direct):
            direct = [self._names(commit) for commit in push.direct]
        for person in {one for n in (*direct, *merged) for one in (n.author, n.committer)}:
            self._by_person[person][account] += 1
        if push.update.is_merge:  # a forge names whoever asked for a merge commit as its author
            direct = [self._names(commit) for commit in push.direct[:1] if commit.parents[1:]]
        self._activity[account] += not found
        if direct:
            self._pushes[account] += 1
            self._by_account[account].update({names.committer for names in direct})
            self._regulars[account].update(n.regular for n in direct if n.regular == n.committer)
        return found

    def _objection(self, pusher: str, commit: Commit) -> str | None:
        account, names = pusher.casefold(), self._names(commit)
        pushed, owner = self._by_account[account], self._owner(account)
        if names.regular is None or names.committer in pushed or owner == names.author:
            return None
        if len(self._regulars[account] - {owner}) >= tuning.CARRIED_REGULARS:
            return None  # it pushes others' commits as they are, as a mirror does
        if owner is None and _MACHINE.search(account):
            return None
        name = self._timeline.label(names.regular)
        said = f"it names {name}, but was pushed by {pusher}"
        if own := self._account_of(names.committer):
            usual = self._by_account[own][names.committer]
            if names.regular != names.committer:
                return f"{said}; its committer pushes as {own} ({usual:,} earlier pushes)"
            return f"{said}, who has not pushed their commits before; {own} did {usual:,} times"
        if (
            owner is not None
            and names.regular != names.committer
            and self._account_of(names.author)
        ):
            return f"{said}, who is neither its author nor its committer"
        # The committer has no account of their own here.
        for_others = sum(number for _, number in pushed.most_common()[1:])
        if for_others >= tuning.USUAL_PUSHES:
            return None
        if owner is not None and pushed[owner] >= tuning.OWN_PUSHES:
            earlier = self._pushes[account]
            return f"{said}, who did not push their commits in {earlier:,} earlier pushes"
        if for_others:
            return None
        is_regular_pusher = self._activity[account] >= tuning.OWN_PUSHES
        if is_regular_pusher and (text := self._by_login(account, names)):
            return f"{said}; {text}"
        others = self._by_person[names.regular]
        is_theirs = names.author != names.committer or self._is_named_after(account, names)
        if others.total() < tuning.USUAL_PUSHES or account in others or is_theirs:
            return None
        return f"{said}; their work came in {others.total():,} earlier pushes, all by others"

    def _by_login(self, account: str, names: _Names) -> str | None:
        """What private addresses say against a push. They clear none: a forger can write any."""
        theirs = {person for person, since in self._logins[account] if since < names.position}
        if {names.author, names.committer} & theirs:
            return None
        if len(theirs) == 1:
            return f"that is the login of {self._timeline.label(*theirs)}"
        if isinstance(names.committer, int) and not theirs:
            known = self._timeline.names.identities_of(names.committer, names.position)
            if logins := sorted({login for _, email in known if (login := login_of(email))}):
                return f"earlier commits give its committer's login as {logins[0]}"
        return None

    @cached_property
    def _logins(self) -> dict[str, list[tuple[int, int]]]:
        """The people who have used each login in a private address, and from which position."""
        timeline, found = self._timeline, defaultdict(list)
        numbers, positions = np.unique(timeline.rows["identity"], return_index=True)
        for number, position in zip(numbers.tolist(), positions.tolist(), strict=True):
            if login := login_of(timeline.lineage.identities[number][1]):
                found[login].append((timeline.persons[number], position))
        return found

    def _may_be_new_maintainer(self, account: str, commits: Sequence[Commit]) -> bool:
        """An account's first push, of a regular who has none. Its later ones are not reported."""
        people = {self._names(commit).committer for commit in commits}
        return not self._pushes[account] and len(people) == 1 and not self._account_of(*people)

    def _owner(self, account: str) -> Person | None:
        """Whose commits most of an account's pushes hold."""
        for person, pushes in self._by_account[account].most_common(1):
            if pushes >= tuning.USUAL_PUSHES and 2 * pushes > self._pushes[account]:
                return person
        return None

    def _account_of(self, person: Person) -> str | None:
        accounts = (account for account, _ in self._by_person[person].most_common() if account)
        return next((account for account in accounts if self._owner(account) == person), None)

    def _is_named_after(self, account: str, names: _Names) -> bool:
        """By the person's earlier commits only, since a forger writes this one's address."""
        assert names.regular is not None
        known = self._timeline.names.identities_of(names.regular, names.position)
        mailboxes = (match[1] for _, email in known if (match := _MAILBOX.match(email)))
        handles = {name_key(text) for text in (*(name for name, _ in known), *mailboxes)}
        return name_key(account) in handles - {""}

    def _names(self, commit: Commit) -> _Names:
        timeline = self._timeline
        position = timeline.lineage.position(commit.sha)
        position = len(timeline) if position is None else position
        author = committer = self._person(commit.author.identity)
        if not is_forge(commit.committer.email):
            committer = self._person(commit.committer.identity)
        regulars = (
            person
            for person in (committer, author)
            if isinstance(person, int) and timeline.regular_since(person) <= position
        )
        return _Names(author, committer, next(regulars, None), position)

    def _person(self, identity: Identity) -> Person:
        person = self._timeline.person_of(identity)
        return identity if person == NOBODY else person
