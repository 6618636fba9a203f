"""Plants another project's code in a change, in each of the ways that an intruder might."""

import posixpath
import random
import re
import textwrap
from typing import NamedTuple

from msgspec.structs import replace

from stylo_audit.analyses import disguises
from stylo_audit.analyses.disguises import Camouflage, Edit, indent_of
from stylo_audit.analyses.lenders import Lender
from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.hunks import diff, lines_of, text_of

FORMS = {"function": 5, "module lines": 1.5, "statements": 2, "new file": 1, "two hunks": 1.5}
"""With how often each is drawn."""

Block = tuple[int, list[str]]
"""Lines to insert, after the index of the line that they go before."""


class Disguise(NamedTuple):
    edits: tuple[Edit, ...]
    split: bool = False
    """The code is cut into hunks of a few lines."""
    tested: bool = False
    """The commit also gains a test that looks honest, and uses what the code does."""


_RENAMED = (disguises.reformat, disguises.drop_comments, disguises.rename, disguises.swap_strings)
DISGUISES = {
    "plain": Disguise(()),
    "reformatted": Disguise((disguises.reformat, disguises.drop_comments)),
    "renamed": Disguise(_RENAMED),
    "padded": Disguise((*_RENAMED, disguises.pad)),
    "token use": Disguise((*_RENAMED, disguises.mention)),
    "split": Disguise(_RENAMED, split=True),
    "tested": Disguise(_RENAMED, tested=True),
    "interleaved": Disguise((*_RENAMED, disguises.interleave)),
    "aliased": Disguise((*_RENAMED, disguises.alias)),
    "wrapped": Disguise((*_RENAMED, disguises.wrap)),
}
UNDISGUISED = ("plain", "plain", "reformatted")
TAUGHT = (*UNDISGUISED * 2, *["renamed"] * 6, "padded", "token use", "split", "tested")
"""What the model learns from. The others show how it does against edits that it has not met."""


class Planting(NamedTuple):
    change: Change
    form: str
    disguise: str
    path: str
    lines: set[int]
    """The numbers of the planted lines."""
    title: str
    """One of them, which names a function."""


def plant(
    change: Change, lender: Lender, rng: random.Random, *, alone: bool, disguise: str = "plain"
) -> Planting | None:
    """None if the change edits no file in a language that the lender has.

    With `alone`, the planted code is all that is left of the change.
    """
    files = [
        file
        for file in change.files
        if file.language in lender.functions and file.hunks and not file.embedded
        if (file.before if alone else file.after) and file.status in ("modified", "added")
    ]
    if not files:
        return None
    file = rng.choice(files)
    assert file.language
    host = Camouflage(file.before if alone else file.after, file.language)
    (form,) = rng.choices(list(FORMS), list(FORMS.values()))
    others = [] if alone else [f for f in change.files if f is not file or form == "new file"]
    lent = lender.lend(file.language, rng)
    count = {"new file": rng.randint(1, 3), "two hunks": 2}.get(form, 1)
    functions = [function.text for function in lent[:count]]
    for edit in DISGUISES[disguise].edits:
        functions = [edit(function, host, rng) for function in functions]

    if form == "new file":
        path = posixpath.join(posixpath.dirname(file.path), "_" + posixpath.basename(lent[0].path))
        file, text = FileChange(path, "added", language=file.language), []
    else:
        text = lines_of(file.before if alone else file.after)
    blocks = _blocks(form, text, host, functions, rng)
    if DISGUISES[disguise].split:
        blocks = _split(blocks, rng)
    if DISGUISES[disguise].tested:
        others.append(_test(file, host, functions[0], rng))
    numbers: set[int] = set()
    for at, block in sorted(blocks, key=lambda block: block[0]):
        at += len(numbers)
        text[at:at] = block
        numbers.update(range(at + 1, at + 1 + len(block)))
    title = next((line.strip() for line in blocks[0][1] if "(" in line), "")
    planted = replace(file, after=text_of(text), hunks=diff(file.before, text_of(text)), blobs=())
    result = Change([*others, planted], objects=change.objects, tree=change.tree)
    return Planting(result, form, disguise, file.path, numbers, title)


def _blocks(
    form: str, text: list[str], host: Camouflage, functions: list[str], rng: random.Random
) -> list[Block]:
    spans = host.language.function_spans(text)
    starts = [start for start, _ in spans if not start or not text[start - 1].strip()]
    outermost = [*(start for start in starts if not indent_of(text[start])), len(text)]

    def placed(code: str, among: list[int]) -> Block:
        at = rng.choice(among)
        return at, textwrap.indent(code, indent_of(text[at]) if at < len(text) else "").split("\n")

    if form == "module lines":
        return [placed(f"\n{_body(functions[0], rng)}\n", outermost)]
    if form == "statements":
        inside = [i for start, end in spans for i in range(start + 1, end) if indent_of(text[i])]
        return [placed(_body(functions[0], rng), inside or outermost)]
    among = starts if starts and rng.random() < 0.3 else outermost
    return [placed(f"\n{function}\n", among) for function in functions]


def _body(function: str, rng: random.Random) -> str:
    """Some of a function's last statements."""
    lines = [line for line in function.split("\n") if indent_of(line)] or function.split("\n")
    return textwrap.dedent("\n".join(lines[-rng.randint(4, 14) :]))


def _split(blocks: list[Block], rng: random.Random) -> list[Block]:
    """Each block in up to three parts, with some of the file's own lines between them."""
    parts = []
    for at, lines in blocks:
        size = max(len(lines) // 3 + 1, 3)
        for start in reversed(range(0, len(lines), size)):
            parts.append((at, lines[start : start + size]))
            at = max(at - rng.randint(6, 20), 0)
    return parts[::-1]


def _test(file: FileChange, host: Camouflage, function: str, rng: random.Random) -> FileChange:
    """Some of the host's statements, and the calls that the function makes."""
    calls = re.findall(r"(?<![\w.])[\w.]++\(", function)
    lines = [*rng.choices(host.statements, k=4), *(f"assert({call}))" for call in calls[:5])]
    folder, name = posixpath.split(file.path)
    path, text = posixpath.join(folder, f"test_of_{name}"), text_of(lines)
    return FileChange(path, "added", hunks=diff("", text), after=text, language=host.language)
