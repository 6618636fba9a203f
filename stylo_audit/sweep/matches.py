"""Refuses an option that matches nothing, since a sweep would then pass what it never read."""

from collections.abc import Collection, Sequence

from stylo_audit.errors import AuditError
from stylo_audit.records import Failure
from stylo_audit.report.words import listed
from stylo_audit.survey.repository import Survey
from stylo_audit.survey.scope import Scope
from stylo_audit.sweep.people import by_author

_FAILURES_NAMED = 5


def require_matches(
    scope: Scope, author: str | None, surveys: Collection[Survey], failures: Sequence[Failure]
) -> None:
    """One repository with a match is enough. If none was read, the failures say it all."""
    if not surveys or (error := _unmatched(scope, author, surveys)) is None:
        return
    cause = error.cause
    if failures:
        named = "; ".join(f"{one.repository}: {one.cause}" for one in failures[:_FAILURES_NAMED])
        cause += f" in what could be read, and {len(failures):,} could not be ({named})"
    raise AuditError(cause, error.cure)


def _unmatched(scope: Scope, author: str | None, surveys: Collection[Survey]) -> AuditError | None:
    with_history = [found for found in surveys if found.report.trusted]
    for pattern in scope.refs:
        if pattern != "*" and all(pattern in found.idle for found in with_history):
            return AuditError(f"{pattern!r} matches no ref", "`git for-each-ref` lists them.")
    if scope.until is not None and not any(found.report.commits for found in surveys):
        return AuditError("no commit is dated in that period", "Give a later --until, or none.")
    if scope.pusher and all(scope.pusher.casefold() not in found.accounts for found in surveys):
        accounts = sorted({account for found in surveys for account in found.accounts if account})
        if not accounts:
            return AuditError(
                "there is no record of who pushed: the pushes on record name no account",
                "Leave out --pusher, and read the server's access log.",
            )
        return AuditError(
            f"no push by {scope.pusher!r} is on record",
            f"Give the account's login. The record has: {listed(accounts, 20)}.",
        )
    if author is not None and all(
        by_author(found.report.commits, found.identities, author) is None for found in surveys
    ):
        return AuditError(
            f"no author or committer matches {author!r}",
            "Give a part of a name or an e-mail. `stylo-audit authors --all` lists them.",
        )
    return None
