"""The message view: its words and shape, and the words that it shares with the change."""

import re
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

from stylo_audit.history.changes import Change
from stylo_audit.history.commits import Commit
from stylo_audit.views.bag import Answers, Habit, pack_hashes, pack_words, scale

HABITS = tuple(
    Habit(name, "message")
    for name in (
        "prefix", "case", "stop", "verb", "length", "body", "bullets", "reference", "ticks",
        "suffix", "sign-off", "trailers", "skip",
    )
)  # fmt: skip

SKIPS_CI = "a request to skip CI"
SIGNED_OFF = "a Signed-off-by line"

_TRAILER = re.compile(r"^([A-Za-z]+(?:-[A-Za-z]+)+): (.*)$", re.MULTILINE)
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\n+|[^\w\s]|_|  +")
_TOPIC = re.compile(
    r"([A-Za-z][a-z]{2,4}+|[A-Z]{3,5}(?![a-z]))(?:(?<=[a-z])[a-z]*+|[A-Z]*(?![a-z]))"
)
_SUFFIX = re.compile(r" ?\([#!]\d+\)$")
_PREFIXES = {
    "a Conventional Commits prefix": re.compile(
        r"(feat|fix|chore|docs|style|refactor|perf|test|build|ci)(\([^)]*\))?!?: *"
    ),
    "a [tag] before the subject": re.compile(r"\[[^\]]*\]:? *"),
    "a TAG: before the subject": re.compile(r"[A-Z][A-Z/, ]+: *"),
    'a prefix such as "parser:" before the subject': re.compile(r"[^\s:]+( [^\s:]+)?: +"),
}
_SKIP = re.compile(r"(?i)\[(skip (ci|actions)|ci skip|no ci)\]|skip-checks:")
_REFERENCE = re.compile(r"(?i)\b(fix|clos|resolv|ref|see|issue)\w{0,7}:? (?:#|gh-|https?:)")


def _parts(commit: Commit) -> tuple[str, str, list[tuple[str, str]]]:
    """The subject, the body and the trailers."""
    message = (commit.message or "")[:20_000].replace("\r\n", "\n").strip()
    subject, _, rest = message.partition("\n")
    return subject[:200].strip(), _TRAILER.sub("", rest).strip()[:1200], _TRAILER.findall(rest)


def bags(commit: Commit, found: Answers) -> dict[str, bytes]:
    subject, body, trailers = _parts(commit)
    stemmed = {"subject": stems([subject], 40), "body": stems([body], 100)}
    subject = re.sub(r"\d+", "0", f"^{subject}$")
    letters = [subject[i : i + n] for n in (2, 4) for i in range(len(subject) - n + 1)]
    outline = [
        *found.values(),
        *(f"trailer {key}" for key, _ in trailers),
        f"wraps {max(map(len, body.splitlines()), default=0) // 8}",
        f"body {scale(len(body))}",
        f"ends {(commit.message or '')[-2:].count(chr(10))}",
    ]
    words = [*outline, *_phrases("s", subject), *_phrases("b", f"^{body}$")]
    words += [f"starts {subject[:n]}" for n in (2, 4, 7, 11)]
    named = {"message": words, "letters": letters, "outline": outline}
    return stemmed | {name: pack_words(features) for name, features in named.items()}


def _phrases(place: str, text: str) -> list[str]:
    tokens = _TOKEN.findall(text)
    words = ["0" if t.isdigit() else t.lower() for t in tokens]
    shapes = ["0" if t.isdigit() else _case(t) if t.isalpha() else t for t in tokens]
    runs = set(zip(shapes, shapes[1:], shapes[2:], strict=False))
    return [*words, *map(" ".join, pairwise(words)), *(place + "".join(run) for run in runs)]


def _case(word: str) -> str:
    return "a" if word.islower() else "A" if word.isupper() else "Aa"


def answers(commit: Commit) -> Answers:
    subject, body, trailers = _parts(commit)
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
        "suffix": f"{'a' if numbered else 'no'} pull request number after the subject",
        "sign-off": SIGNED_OFF if signed_off else "no Signed-off-by line",
        "trailers": f"the trailers {', '.join(others)}" if others else "no other trailers",
    }
    found["skip"] = SKIPS_CI if _SKIP.search(f"{subject}\n{body}") else "no request to skip CI"
    if bullet := re.search(r"^ *([-*]) ", body, re.MULTILINE):
        found["bullets"] = f"lists with {bullet[1]}"
    if reference := _REFERENCE.search(f"{subject}\n{body}"):
        found["reference"] = f'references written "{reference[0]}"'
    return found


def stems(texts: Iterable[str], most: int) -> bytes:
    """The first letters of each word: enough to see that "parsing" is about `Parser`."""
    found = " ".join(set(_TOPIC.findall("\n".join(texts))))
    return pack_hashes(map(crc32, found.lower().encode().split()), most)


def topics(change: Change) -> dict[str, bytes]:
    files = change.files[:30]
    share = 12_000 // max(len(files), 1)
    lines = [
        "\n".join(line for h in file.hunks[:50] for line in (*h.added[:200], *h.removed[:50]))
        for file in files
    ]
    return {
        "path words": stems((file.path for file in change.files[:200]), 200),
        "line words": stems((text[:share] for text in lines), 600),
    }
