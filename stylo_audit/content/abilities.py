"""What added code is able to do."""

from stylo_audit.content.added import Added, Point
from stylo_audit.content.calls import MAX_MATCHES, Form, Rule, Searched
from stylo_audit.content.flows import DATA, SINKS, Use, joined
from stylo_audit.content.mark import Sign, Trait
from stylo_audit.content.syntax import Lines, Setting, Syntax, parsed

_POWERS = SINKS | Trait.DECODE.value
_GRAVE = (Trait.DESTROY | Trait.REMOTE_SHELL | Trait.RUNS_DECODED).value


def abilities(added: Added, in_test: bool = False) -> tuple[list[Sign], Syntax]:
    """The signs, and the file's syntax as far as it was worth reading."""
    found = Searched(added.text).matches(added.file.language)
    if not found:
        return [], Lines(added)
    powers = [rule for rule in found if rule.trait & _POWERS or rule.form is Form.NAME]
    before = Searched(added.file.before if powers else "")
    fresh = {rule for rule in powers if not before.has(rule)}
    kinds = {rule.trait for rule in found}
    # One kind of call cannot make a flow, and matters little in a test or where it is not new.
    is_light = len(kinds) == 1 and not max(kinds) & _GRAVE
    is_light &= in_test or not (fresh or (max(kinds) & SINKS and "://" in added.text))
    syntax = Lines(added) if is_light else parsed(added)
    signs, uses = [], []
    for rule, offsets in found.items():
        points = [added.point(offset) for offset in offsets]
        counted = [point for point in points if _counts(rule, syntax, point)]
        if len(points) > MAX_MATCHES:
            signs.append(Sign(Trait.UNREAD.value, points[-1][0]))
        if counted:
            is_gained = rule in fresh and bool(rule.trait & _POWERS)
            signs.append(Sign(rule.trait | Trait.GAINED.value * is_gained, counted[0][0]))
        if not is_light and rule.trait & (DATA | SINKS):
            is_command = rule.form is Form.COMMAND
            uses += [Use(rule.trait, at, syntax.statement(at), is_command) for at in counted]
    return signs + joined(added, syntax, uses), syntax


def _counts(rule: Rule, syntax: Syntax, point: Point) -> bool:
    setting = syntax.setting(point)
    if isinstance(syntax, Lines) or rule.form in (Form.IDIOM, Form.MODULE):
        return setting is not Setting.COMMENT
    return setting is (Setting.CODE if rule.form is Form.NAME else Setting.STRING)
