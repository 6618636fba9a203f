"""The rule that a mark meets."""

from collections import defaultdict
from functools import lru_cache

from stylo_audit.content.hosts import is_server
from stylo_audit.content.mark import Act, Mark, Role
from stylo_audit.content.rules.weights import RULES, Host

_BY_ACT = defaultdict(list)
for _number, _rule in enumerate(RULES):
    _BY_ACT[_rule.act].append(_number)


def rule_for(mark: Mark, host: Host) -> int | None:
    """Its place in `RULES`."""
    return _first(mark.act, mark.role, host, mark.is_unasked)


def if_new(host: str) -> Host:
    return Host.NEW_SERVER if is_server(host) else Host.NEW


def at_worst(mark: Mark) -> float:
    """Its points in a repository that knows none of its hosts."""
    rule = rule_for(mark, max(map(if_new, mark.hosts), default=Host.KNOWN))
    return 0.0 if rule is None else RULES[rule].points


@lru_cache(maxsize=4096)
def _first(act: Act, role: Role, host: Host, is_unasked: bool) -> int | None:
    for number in _BY_ACT[act]:
        rule = RULES[number]
        if role in rule.roles and host >= rule.host and is_unasked >= rule.is_unasked:
            return number
    return None
