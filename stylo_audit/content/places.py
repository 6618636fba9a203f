"""Finds the line of a mark that was told by its words alone, and so was kept without one."""

from bisect import bisect_left

from stylo_audit.content.added import Added
from stylo_audit.content.mark import Act, Mark
from stylo_audit.content.patterns import holds
from stylo_audit.content.rules import signs
from stylo_audit.content.words import Ability, abilities, live_lines

_ABILITIES = {
    Act.STARTS_PROCESS: Ability.PROCESS,
    Act.CONNECTS: Ability.NETWORK | Ability.SOCKET,
    Act.EVALUATES: Ability.EVALUATE,
    Act.DECODES: Ability.DECODE,
    Act.READS_REQUEST: Ability.REQUEST,
    Act.READS_SECRET: Ability.ENVIRONMENT,
}


def line_of(mark: Mark, added: Added) -> int:
    """0 if the mark is about the file as a whole. A call says more than an import."""
    language, wanted = added.file.language, _ABILITIES.get(mark.act)
    if mark.line or not language or not wanted:
        return mark.line
    numbers, lines = [*added.lines], live_lines(added.text, language)

    def is_able(code: str) -> bool:
        return bool(abilities(code, language) & wanted)

    def is_use(index: int) -> bool:
        if mark.act is Act.READS_SECRET:
            return holds(signs.SECRET_WORD, added.lines[numbers[index]])
        return holds(r"\w\(", lines[index])

    if able := [index for index, line in enumerate(lines) if is_able(line)]:
        return numbers[next(filter(is_use, able), able[0])]
    # The parts of a name such as `os.system` may be on different lines.
    last = bisect_left(range(len(lines)), True, key=lambda n: is_able("\n".join(lines[: n + 1])))
    if last < len(numbers):
        return numbers[last]
    return next((n for n, line in added.lines.items() if holds(signs.HEADER, line)), 0)
