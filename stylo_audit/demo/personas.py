"""Made-up authors for the demo. None of them exists; each has habits of their own."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

_VERBS = ("load", "merge", "check", "collect", "format", "update", "count", "resolve", "filter")


@dataclass(frozen=True)
class Persona:
    name: str
    email: str
    zone: int
    hours: range
    folder: str
    nouns: tuple[str, ...]
    code: Callable[[Random, str, str, str], str]
    message: Callable[[Random, str, str], str]

    def work(self, rng: Random) -> tuple[str, str, str]:
        """A path, code to add to it, and a message that says so."""
        verb, (noun, other) = rng.choice(_VERBS), rng.sample(self.nouns, 2)
        code = self.code(rng, verb, noun, other)
        return f"{self.folder}/{noun}.py", code, self.message(rng, verb, noun)


def _typed(rng: Random, verb: str, noun: str, other: str) -> str:
    field = rng.choice(("total", "status", "amount", "due", "owner"))
    body = rng.choice((
        f"    return [item for item in {noun}s if item.{field} == {other}.{field}]",
        f"    ranked = sorted({noun}s, key=lambda item: item.{field})\n"
        f"    return ranked[: {other}.limit + {rng.randrange(9)}]",
        f"    if not {noun}s:\n        raise ValueError(f\"no {noun} for {{{other}.{field}}}\")\n"
        f"    return {noun}s[{rng.randrange(9)} :]",
    ))  # fmt: skip
    kind = noun.title()
    return (
        f"def {verb}_{noun}s_by_{field}({noun}s: list[{kind}], {other}: {other.title()})"
        f" -> list[{kind}]:\n"
        f'    """{verb.title()} each {noun} by the {field} of its {other}."""\n{body}\n'
    )


def _terse(rng: Random, verb: str, noun: str, other: str) -> str:
    x, key = rng.choice("xdrv"), rng.choice(("id", "ttl", "len", "tag", "pos"))
    body = rng.choice((
        f"    {x} = {{}}\n    for k in {noun}:\n"
        f"        {x}[k] = {other}.get('{key}', {rng.randrange(64)})",
        f"    {x} = {noun}.pop('{key}', None)\n    if {x} is None:\n"
        f"        log('%s: no {key}' % {other})",
        f"    {x} = 0\n    while {x} < {rng.randrange(2, 64)}:\n        {x} += {noun}['{key}']",
    ))  # fmt: skip
    head = f"def {verb}_{key}({noun}, {other}):\n    # {verb} {key}, cheap path"
    return f"{head}\n{body}\n    return {x}\n"


def _classy(rng: Random, verb: str, noun: str, other: str) -> str:
    part = rng.choice(("Width", "Title", "Colour", "Margin", "Label"))
    body = rng.choice((
        f"\t\tnew{part} = self.{other}.get{part}( ) + {rng.randrange(40)}\n\t\treturn( new{part} )",
        f"\t\tif ( self.{noun}{part} == None ):\n\t\t\treturn( False )\n\t\treturn( True )",
        f'\t\tthe{part} = "{{0}} px".format( self.{other}{part} )\n\t\tself.redraw( the{part} )',
    ))  # fmt: skip
    return (
        f"class {noun.title()}{part}{verb.title()}er( object ):\n"
        f"\t## {verb.upper()} THE {part.upper()}\n\tdef {verb}{part}( self ):\n{body}\n"
    )


ADA = Persona(
    "Ada Demo", "ada@demo.invalid", 60, range(9, 17), "billing",
    ("invoice", "customer", "payment", "refund", "account"), _typed,
    lambda rng, verb, noun: f"{verb.title()} {noun}s in one place\n\n"
    f"Callers used to {verb} each {noun} {rng.choice(('themselves', 'twice', 'by hand'))}.\n",
)  # fmt: skip
BEN = Persona(
    "Ben Demo", "ben@demo.invalid", -480, range(18, 24), "cache",
    ("buf", "slot", "node", "conn", "page"), _terse,
    lambda rng, verb, noun: f"{noun}: {rng.choice(('quick', 'faster', 'simpler'))} {verb}\n",
)  # fmt: skip
CLEO = Persona(
    "Cleo Demo", "cleo@demo.invalid", 540, range(6, 12), "widgets",
    ("button", "panel", "dialog", "slider", "window"), _classy,
    lambda rng, verb, noun: f"[UI] {rng.choice(('Added', 'Improved'))} {noun} {verb} support.\n",
)  # fmt: skip
PERSONAS = (ADA, BEN, CLEO)
