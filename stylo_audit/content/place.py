"""The signs in what a commit adds to one file, and the mark that sums them up."""

from dataclasses import dataclass, field
from itertools import islice

from stylo_audit.content.added import Added
from stylo_audit.content.hosts import names
from stylo_audit.content.manifests import Declared
from stylo_audit.content.mark import Mark, Role, Sign, Trait
from stylo_audit.content.points import weightiest
from stylo_audit.content.roles import compiled, is_named
from stylo_audit.content.rules import files

MAX_HOSTS = 8
_MAX_SHOWN = 20
_MAX_FILES = 32


@dataclass
class Place:
    added: Added
    role: Role
    traits: int = 0
    signs: list[Sign] = field(default_factory=list)
    hosts: dict[str, int] = field(default_factory=dict)
    declared: Declared = field(default_factory=Declared)
    unreadable: int = 0

    def note(self, trait: int, line: int = 0) -> None:
        self.traits |= int(trait)
        self.signs.append(Sign(int(trait), line))

    def mark(self) -> Mark:
        file, traits = self.added.file, self.traits
        used = self._files()
        if not self.signs and not self.hosts and not used:
            return Mark(self.role.value, traits, file.path)
        sources = self.declared.sources
        hosts = {host: line for host, line in self.hosts.items() if host not in sources}
        before = file.before.lower() if hosts or sources else ""
        settled, signs, kept = set[str](), list(self.signs), []
        for found, trait in (
            (hosts, Trait.NEW_HOST | Trait.NEW_SERVER),
            (sources, Trait.NEW_SOURCE),
        ):
            settled |= {host for host in list(found)[: 8 * MAX_HOSTS] if names(before, host)}
            fresh = [host for host in found if host not in settled]
            signs += [Sign(trait.value, found[host]) for host in fresh[:1]]
            traits |= trait.value * (len(fresh) > MAX_HOSTS)
            kept.append(tuple(sorted(found, key=settled.__contains__)[:MAX_HOSTS]))
        first = weightiest(self.role, signs)
        near = [line for _, line in signs if line and abs(line - first) < _MAX_SHOWN // 2]
        line, lines = (min(near), max(near) - min(near) + 1) if first else (0, 0)
        old = tuple(host for host in (*kept[0], *kept[1]) if host in settled)
        return Mark(
            self.role.value,
            traits,
            file.path,
            line,
            lines,
            kept[0],
            kept[1],
            old,
            self.unreadable,
            used,
        )

    def _files(self) -> tuple[str, ...]:
        if self.role not in (Role.BUILD, Role.CI, Role.EDITOR) or self.traits & Trait.BUMP.value:
            return ()
        named = dict.fromkeys(compiled(r"(?<=/)[\w.-]{1,80}\.\w{1,6}\b").findall(self.added.text))
        odd = (name for name in named if not is_named(name, files.NOT_BINARY))
        return tuple(islice((x for x in odd if x not in self.added.file.before), _MAX_FILES))
