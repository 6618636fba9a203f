"""Checks a report's reasons against `git log` and `git show`.

It reads the sentences as a maintainer would, and works each count out again from git's own
output, with none of the code that wrote them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stylo_audit.history.repo import Repo
from stylo_audit.records import Judgement, Report
from stylo_audit.research.verdict import headers
from stylo_audit.research.verdict.diffs import Diff
from stylo_audit.research.verdict.log import Logged, git, log, logged

_THEIRS = r"this author's (?:last )?(?P<size>\d+) (?P<some>comparable )?commits"
_THEIRS += r"(?: up to (?P<end>\w+))?"
_NEWER = r"(?P<newer>; \w+ is newer than this commit, so their habits may have changed since)?"
_COUNTED = re.compile(
    rf"(?P<what>.*); (?:none|only (?P<few>\d+)|(?P<times>all|\d+)) of {_THEIRS} "
    r"(?:do(?:es)? the same|(?:have|are|were)(?P<usual> .*?)"
    rf"(?:, and (?:none|only (?P<like>\d+)) \w+ like this one)?){_NEWER}"
    r"(?:; after (?P=end), (?:(?P<alike>all|\d+) of )?"
    r"their (?P<next>next) (?P<since>\d+ )?commits? \w+ like this one)?"
)
_UNTOUCHED = re.compile(rf"it changes (?P<path>.*), which none of {_THEIRS} touched{_NEWER}")
_ASSISTANT = re.compile(r"a trailer credits the coding assistant (\w+)")
_QUOTED = re.compile(r'its message has (?:references written "(.*)"|lists with (.)); ')
_TYPES = "feat|fix|chore|docs|style|refactor|perf|test|build|ci"
_NO_ENDING = "that does not end in -ed, -ing or -s"
_DELAYS = {
    "before it was written": -60, "at the time of writing": 1, "within an hour of writing": 3_600,
    "hours after writing": 86_400, "days after writing": 30 * 86_400,
    "months after writing": 180 * 86_400, "over half a year after writing": 2**62,
}  # fmt: skip


def _prefix(c: Logged) -> tuple[str, str]:
    """What kind of prefix a subject has, and the rest of it."""
    kinds = {
        "a Conventional Commits prefix": rf"(?:{_TYPES})(?:\([^)]*\))?!?: *",
        "a [tag] before the subject": r"\[[^\]]*\]:? *",
        'a prefix in capitals, such as "FIX:", before the subject': r"[A-Z][A-Z/, ]+: *",
        'a prefix such as "parser:" before the subject': r"[^\s:`\"']+(?: [^\s:`\"']+)?: +",
        "no prefix before the subject": "",
    }
    return next(
        (kind, c.subject[m.end() :]) for kind, x in kinds.items() if (m := re.match(x, c.subject))
    )


def _trailers(c: Logged) -> set[str]:
    found = re.findall(r"\n([A-Za-z]+(?:-[A-Za-z]+)+): ", c.message.strip())
    return {key.capitalize() for key in found}


def _length(size: int) -> str:
    return "under 20" if size < 20 else "over 72" if size > 72 else "20 to 72"


def _either(yes: str, no: str, test: Callable[[Logged], object]) -> Callable[[Logged], str]:
    return lambda c: yes if test(c) else no


def _has(thing: str, test: Callable[[Logged], object]) -> Callable[[Logged], str]:
    return _either(f"a {thing}", f"no {thing}", test)


def _first_word(c: Logged) -> str:
    ending = re.search("(ed|ing|s)$", _prefix(c)[1].partition(" ")[0].lower())
    return f"a first word {f'ending in -{ending[0]}' if ending else _NO_ENDING}"


def _is_numbered(c: Logged) -> bool:
    return c.has(r"\A.*\([#!]\d+\)[ \t]*(\n|\Z)")


_ASIDES: dict[str, Callable[[Logged], object]] = {
    " (not counting any prefix)": lambda c: _prefix(c)[1] != c.subject,
    " (not counting any pull request number)": _is_numbered,
    " (not counting trailers)": _trailers,
    " (not counting Signed-off-by)": lambda c: "Signed-off-by" in _trailers(c),
}
_ASIDE = "it has {} (not counting any pull request number)"
# Each sentence, and the answer that goes into it.
_HABITS: list[tuple[str, Callable[[Logged], str]]] = [
    ("it is dated in time zone {}", lambda c: f"{c.local:%z}"),
    (
        "its local time is {}",
        lambda c: f"between {c.local.hour // 4 * 4}:00 and {c.local.hour // 4 * 4 + 4}:00",
    ),
    ("it is dated {}", _either("at a weekend", "on a weekday", lambda c: c.local.weekday() > 4)),
    ("it has the author line {}", lambda c: c.author),
    (
        "it was committed by {}",
        lambda c: "the author" if c.committer_email.lower() == c.email.lower() else c.committer,
    ),
    (
        "it was committed {}",
        lambda c: next(x for x, end in _DELAYS.items() if int(c.committed) - int(c.authored) < end),
    ),
    ("it has {}", lambda c: _prefix(c)[0]),
    (
        "it has {} (not counting any prefix)",
        _either(
            "a subject that starts with a capital",
            "a subject that starts without a capital",
            lambda c: _prefix(c)[1][:1].isupper(),
        ),
    ),
    ("its subject has {} (not counting any prefix)", _first_word),
    (_ASIDE, lambda c: f"a subject of {_length(len(c.subject))} characters"),
    (_ASIDE, _has("full stop after the subject", lambda c: c.subject.endswith("."))),
    (
        "it has {}",
        _either(
            "backticks in the subject", "no backticks in the subject", lambda c: "`" in c.subject
        ),
    ),
    (
        "it has {} (not counting trailers)",
        _has("message body", lambda c: c.has(r"\n(?![A-Za-z]+(-[A-Za-z]+)+: ).*\S")),
    ),
    ("it has {}", _has("pull request number after the subject", _is_numbered)),
    ("it has {}", _has("Signed-off-by line", lambda c: "Signed-off-by" in _trailers(c))),
    (
        "it has {} (not counting Signed-off-by)",
        lambda c: (
            f"the trailers {', '.join(x)}"
            if (x := sorted(_trailers(c) - {"Signed-off-by"})[:3])
            else "no trailers"
        ),
    ),
    (
        "it has {}",
        _has(
            "request to skip CI",
            lambda c: c.has(r"(?i)\[(skip (ci|actions)|ci skip|no ci)\]|skip-checks:"),
        ),
    ),
]


class Outcome(NamedTuple):
    counts: Counter[str]
    """Of reasons and excerpts that are "true", "false", or "not checked", such as scores."""
    false: list[str]


def check(repo: Repo, report: Report) -> Outcome:
    """`report` is a whole audit, whose order of commits says what came before what."""
    outcome, trusted = Outcome(Counter(), []), log(repo, report.trusted or "HEAD")
    landed = [(one, trusted[one.sha]) for one in report.commits if one.sha in trusted]
    position = {one.sha: at for at, (one, _) in enumerate(landed)}
    for finding in (one for one in report.commits if one.reasons):
        commit = trusted.get(finding.sha) or logged(repo, finding.sha)
        earlier = [x for x in landed[: position.get(finding.sha)] if " " not in x[1].parents]
        verdicts: list[tuple[str, bool | None]] = []
        for own in _authors_commits(finding, commit, earlier):
            found = [*_verdicts(repo, finding, commit, own)]
            if not verdicts or _untrue(found) < _untrue(verdicts):
                verdicts = found
            if not _untrue(verdicts):
                break
        for text, is_true in verdicts:
            outcome.counts[{True: "true", False: "false", None: "not checked"}[is_true]] += 1
            if is_true is False:
                outcome.false.append(f"{finding.sha[:10]}: {text}")
    return outcome


def _untrue(verdicts: list[tuple[str, bool | None]]) -> int:
    return sum(is_true is False for _, is_true in verdicts)


def _authors_commits(
    finding: Judgement, commit: Logged, earlier: list[tuple[Judgement, Logged]]
) -> Iterator[list[Logged]]:
    """Each way to take "this author", for someone with several names or addresses.

    All the counts of one finding must hold under the same way.
    """
    named = [(one, c) for one, c in earlier if one.author == finding.author]
    yield [c for one, c in named if all(signal.rule != "identity" for signal in one.signals)]
    yield [c for _, c in named]
    yield [c for _, c in earlier if c.email.lower() == commit.email.lower()]
    emails = {c.email.lower() for _, c in named}
    yield [c for _, c in earlier if c.email.lower() in emails]
    for unknown in sorted(emails):  # it is judged under their name, and not learned as theirs
        yield [c for _, c in named if c.email.lower() != unknown]


def _verdicts(
    repo: Repo, finding: Judgement, commit: Logged, own: list[Logged]
) -> Iterator[tuple[str, bool | None]]:
    diff = Diff(repo, commit.sha)
    for reason in (reason for reason in finding.reasons if not reason.text.startswith("(")):
        text = reason.text
        if said := _UNTOUCHED.fullmatch(text):
            shas = [c.sha for c in _counted(commit, own, said)]
            paths = git(repo, "show", "-z", "--name-only", "--no-renames", "--format=", *shas)
            yield text, bool(shas) and said["path"] in {*diff.paths} - {*paths.split("\0")}
        elif said := _QUOTED.match(text):
            yield text, commit.has(re.escape(said[1]) if said[1] else rf"\n *[{said[2]}] ")
        elif said := _ASSISTANT.match(text):
            yield text, commit.has(rf"(?i)\n[\w-]+-(by|with): .*{said[1]}")
        elif (said := _COUNTED.fullmatch(text)) and reason.view != "code":
            yield text, _count_holds(repo, commit, own, said)
        elif (is_true := headers.holds(repo, commit, own, text)) is not None:
            yield text, is_true
        elif finding.hunk and re.match(r"none of .* did this$", text):
            yield text, False if diff.removes_twin(finding.hunk) else None
        else:
            yield text, diff.holds(reason.view, text, commit.subject)
    if finding.hunk:
        yield f"the excerpt at {finding.hunk.path}:{finding.hunk.line}", diff.shows(finding.hunk)
    if removed := finding.removed:
        yield f"the removed lines at {removed.path}:{removed.line}", diff.removes(removed)


def _counted(commit: Logged, own: list[Logged], said: re.Match[str]) -> list[Logged]:
    """The commits that a sentence counts. None if the author has no such commits."""
    ends = (n for n, c in enumerate(own, 1) if c.sha.startswith(said["end"]))
    end, size = next(ends, 0) if said["end"] else len(own), int(said["size"])
    if end < size or bool(said["newer"]) != (int(own[end - 1].committed) > int(commit.committed)):
        return []
    return own[end - size : end]


def _says(what: str, words: str, answer: Callable[[Logged], str], commit: Logged) -> bool:
    """A sentence need not set aside what the commit does not have."""
    sentences = [words.format(answer(commit))]
    for aside, is_there in _ASIDES.items():
        if aside in words and not is_there(commit):
            sentences.append(words.replace(aside, "").format(answer(commit)))
    return what in sentences


def _count_holds(repo: Repo, commit: Logged, own: list[Logged], said: re.Match[str]) -> bool | None:
    def signed(c: Logged) -> str:
        head = git(repo, "cat-file", "commit", c.sha).partition("\n\n")[0]
        return "signed" if "\ngpgsig " in head else "unsigned"

    if said["what"].startswith("it is signed with the key"):
        return None if signed(commit) == "signed" else False
    habits = [*_HABITS, ("it is {}", signed)]
    habit = next((of for words, of in habits if _says(said["what"], words, of, commit)), None)
    if habit is None or not (counted := _counted(commit, own, said)):
        return False
    answers, answer = Counter(map(habit, counted)), habit(commit)
    one = int(bool(said["next"]))  # "their next commit" has no numbers
    since = own[own.index(counted[-1]) + 1 :][: int(said["since"] or one)]
    usual = sum(n for x, n in answers.items() if (said["usual"] or "").endswith(f" {x}"))
    found = answers[answer], usual, sum(habit(c) == answer for c in since)
    times = len(counted) if said["times"] == "all" else int(said["times"] or 0)
    alike = said["since"] if said["alike"] == "all" else said["alike"]
    return found == (int(said["few"] or said["like"] or 0), times, int(alike or one))
