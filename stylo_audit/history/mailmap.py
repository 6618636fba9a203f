"""`.mailmap`, read as git reads it.

libgit2's reader differs: it minds letter case, and refuses a whole file over one `<>`.
"""

import re

Identity = tuple[str, str]

_LINE = re.compile(r"([^<]*+)<([^>]++)>(?:([^<]*+)<([^>]*+)>)?")


class Mailmap:
    def __init__(self, text: str) -> None:
        self._rules: dict[tuple[str | None, str], Identity] = {}
        for line in text.split("\n"):
            if line.startswith("#") or not (match := _LINE.match(line)):
                continue
            name, email, old_name, old_email = match.groups()
            if old_email is None:
                email, old_email = "", email
            key = (old_name or "").strip().lower() or None, old_email.lower()
            # Lines for one address add to each other.
            earlier = self._rules.get(key, ("", "")) if key[0] is None else ("", "")
            self._rules[key] = name.strip() or earlier[0], email or earlier[1]

    def resolve(self, name: str, email: str) -> Identity:
        rules, address = self._rules, email.lower()
        rule = rules.get((name.lower(), address)) or rules.get((None, address), ("", ""))
        return rule[0] or name, rule[1] or email
