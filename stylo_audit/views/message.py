"""The message view: its words, letters and shape."""

import re
from collections.abc import Iterator
from itertools import pairwise
from zlib import crc32

from stylo_audit.compare import similarity
from stylo_audit.compare.comparison import Comparison, Measures
from stylo_audit.compare.reference import Reference, Space, Term, answer_code
from stylo_audit.history.commits import Commit
from stylo_audit.numeric.bags import pack_words, scale
from stylo_audit.trace import Answers, Facts
from stylo_audit.views import habits
from stylo_audit.views.code import nearest_are_others
from stylo_audit.views.view import CommitPart, Habit, ProfileView

SPACE = Space((Term("message", 0.55), Term("letters", 0.25), Term("outline", 0.2, 3)))
_WORDING = (
    Habit("prefix"),
    Habit("case", "it has {} (not counting any prefix)"),
    Habit("stop", "it has {} (not counting any pull request number)"),
    Habit("verb", "its subject has {} (not counting any prefix)"),
    Habit("length", "it has {} (not counting any pull request number)"),
    Habit("body", "it has {} (not counting trailers)"),
    Habit("bullets", "its message has {}"),
    Habit("reference", "its message has {}"),
    Habit("ticks"),
    Habit("suffix"),
    Habit("trailers", "it has {} (not counting Signed-off-by)"),
)
SIGN_OFF, SKIP = Habit("sign-off"), Habit("skip")
SKIPS_CI = "a request to skip CI"
_NUMBERED = "a pull request number after the subject"
SIGNED_OFF = "a Signed-off-by line"

_TRAILER = re.compile(r"^([A-Za-z]+(?:-[A-Za-z]+)+): (.*)$", re.MULTILINE)
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\n+|[^\w\s]|_|  +")
_SUFFIX = re.compile(r" ?\([#!]\d+\)$")
_PREFIXES = {
    "a Conventional Commits prefix": re.compile(
        r"\A(feat|fix|chore|docs|style|refactor|perf|test|build|ci)(\([^)]*\))?!?: *"
    ),
    "a [tag] before the subject": re.compile(r"\A\[[^\]]*\]:? *"),
    "a TAG: before the subject": re.compile(r"\A[A-Z][A-Z/, ]+: *"),
    'a prefix such as "parser:" before the subject': re.compile(r"\A[^\s:`\"']+( [^\s:`\"']+)?: +"),
}
_SKIP = re.compile(r"(?i)\[(skip (ci|actions)|ci skip|no ci)\]|skip-checks:")
_ASSISTANT = re.compile(
    r"(?i)[^<]*?\b(claude|copilot|cursor|codex|chatgpt|gemini|aider|devin|windsurf|jules|openhands)"
    r"(?=\b.*(?:noreply|bot\]|agent|\.(?:ai|dev|chat)>)|[^<]*$)"
)
_REFERENCE = re.compile(r"(?i)\b(fix|clos|resolv|ref|see|issue)\w{0,7}:? (?:#|gh-|https?:)")

Parts = tuple[str, str, list[tuple[str, str]]]
"""A message's subject, body and trailers."""


class Message(ProfileView):
    name = "message"
    source = CommitPart.MESSAGE
    alarms = ("name", "headers", "outsider")
    taught_by = "headers"
    spaces = (SPACE,)
    habits = (*_WORDING, SIGN_OFF, SKIP, Habit("form", None), Habit("assistant", None))

    def read_commit(self, commit: Commit) -> Facts:
        if commit.message is None:
            return Facts()
        split = parts(commit)
        answers = _answers(split)
        return Facts(_bags(commit.message, split, answers), answers | _kind(split))

    def measure(self, comparison: Comparison) -> Measures:
        found = super().measure(comparison) | similarity.odds(comparison, SPACE)
        return found | habits.measure(comparison, self.habits, self.name)

    def reasons(self, comparison: Comparison, commit: int, moved: list[str]) -> Iterator[str]:
        assistant = comparison.traces[commit].answer("assistant")
        if moved and assistant:
            yield f"a trailer credits the coding assistant {assistant}, which may have written it"
        yield from habits.reasons(comparison, commit, self.habits, moved)
        yield from nearest_are_others(comparison, commit, SPACE, "message")


def numbers_subjects(reference: Reference) -> bool:
    """Whether a forge has put a pull request's number after any subject of the sample."""
    return answer_code(_NUMBERED) in reference.sample.answers[:, reference.habits.index("suffix")]


def parts(commit: Commit) -> Parts:
    message = (commit.message or "")[:20_000].replace("\r\n", "\n").strip()
    subject, _, rest = message.partition("\n")
    return subject[:200].strip(), _TRAILER.sub("", rest).strip()[:1200], _TRAILER.findall(rest)


def _bags(message: str, split: Parts, found: Answers) -> dict[str, bytes]:
    subject, body, trailers = split
    subject = re.sub(r"\d+", "0", f"^{subject}$")
    letters = [subject[i : i + n] for n in (2, 4) for i in range(len(subject) - n + 1)]
    outline = [
        *found.values(),
        *(f"trailer {key}" for key, _ in trailers),
        f"wraps {max(map(len, body.splitlines()), default=0) // 8}",
        f"body {scale(len(body))}",
        f"ends {message[-2:].count(chr(10))}",
    ]
    words = [*outline, *_phrases("s", subject), *_phrases("b", f"^{body}$")]
    words += [f"starts {subject[:n]}" for n in (2, 4, 7, 11)]
    named = {"message": words, "letters": letters, "outline": outline}
    return {name: pack_words(features) for name, features in named.items()}


def _kind(split: Parts) -> Answers:
    """The habits that tell a kind of commit, such as a release or an assistant's work."""
    subject, _, trailers = split
    form = re.sub(r"\d[\w.]*", "0", _SUFFIX.sub("", subject))
    found = {"form": f"{crc32(form.encode()):x}"}
    credits = (value[:200] for key, value in trailers if key.lower().endswith(("-by", "-with")))
    if named := next(filter(None, map(_ASSISTANT.match, credits)), None):
        found["assistant"] = named[1].title()
    return found


def _phrases(place: str, text: str) -> list[str]:
    tokens = _TOKEN.findall(text)
    words = ["0" if t.isdigit() else t.lower() for t in tokens]
    shapes = ["0" if t.isdigit() else _case(t) if t.isalpha() else t for t in tokens]
    runs = set(zip(shapes, shapes[1:], shapes[2:], strict=False))
    return [*words, *map(" ".join, pairwise(words)), *(place + "".join(run) for run in runs)]


def _case(word: str) -> str:
    return "a" if word.islower() else "A" if word.isupper() else "Aa"


def _answers(split: Parts) -> Answers:
    subject, body, trailers = split
    subject, numbered = _SUFFIX.subn("", subject)
    prefix, rest = "no prefix before the subject", subject
    for name, pattern in _PREFIXES.items():
        if match := pattern.match(subject):
            prefix, rest = name, subject[match.end() :]
            break
    verb = rest.partition(" ")[0].lower()
    ending = next((end for end in ("ed", "ing", "s") if verb.endswith(end)), "")
    keys = {key.capitalize() for key, _ in trailers}
    signed_off, others = "Signed-off-by" in keys, sorted(keys - {"Signed-off-by"})[:3]
    length = "under 20" if len(subject) < 20 else "20 to 72" if len(subject) <= 72 else "over 72"
    found = {
        "prefix": prefix,
        "case": "a capitalised subject" if rest[:1].isupper() else "a subject in lower case",
        "stop": f"{'a' if subject.endswith('.') else 'no'} full stop after the subject",
        "verb": f"a first word ending in -{ending}" if ending else "a plain first word",
        "length": f"a subject of {length} characters",
        "body": "a message with a body" if body else "a one-line message",
        "ticks": "backticks in the subject" if "`" in subject else "no backticks in the subject",
        "suffix": _NUMBERED if numbered else "no pull request number after the subject",
        "sign-off": SIGNED_OFF if signed_off else "no Signed-off-by line",
        "trailers": f"the trailers {', '.join(others)}" if others else "no other trailers",
    }
    found["skip"] = SKIPS_CI if _SKIP.search(f"{subject}\n{body}") else "no request to skip CI"
    if bullet := re.search(r"^ *([-*]) ", body, re.MULTILINE):
        found["bullets"] = f"lists with {bullet[1]}"
    if reference := _REFERENCE.search(f"{subject}\n{body}"):
        found["reference"] = f'references written "{reference[0]}"'
    return found
