"""Finds the text on which Python's backtracking engine takes more than linear time.

That needs two loops, where one word leads round the first, from the first to the second, and
round the second, and where the second can still fail. The engine then runs the second loop again
from each turn of the first. A search is a loop in front of the pattern. The one other cause is a
loop that can take the same character in two ways.
"""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import product

from tests.patterns.automaton import END, Automaton


def slow_text(pattern, method, flags=0):
    """A prefix and a word to repeat after it, or None if the pattern takes linear time."""
    anywhere = method in ("search", "finditer")
    machine = Automaton(pattern, flags, whole=method == "fullmatch", anywhere=anywhere)

    @cache
    def moves(state):
        return [(c, to) for c in machine.alphabet for to, _ in machine.step(state, c)[1]]

    @cache
    def targets(state):
        found = defaultdict(set)
        for c, to in moves(state):
            found[c].add(to)
        return found

    prefixes = _words(machine.start, moves)
    reach = {state: _words(state, moves).keys() for state in prefixes}
    loops = {
        state: {other for other in reach[state] if state in reach[other]}
        for state in prefixes
        if any(state in reach[to] for _, to in moves(state))
    }
    failing = {state for state in prefixes if _can_fail(machine, state)}
    skipping = {state for state in loops if state[0] == machine.skipping}
    for second in sorted(failing & loops.keys() - skipping):
        for (c, to), ways in Counter(moves(second)).items():
            if ways > 1 and to in loops[second]:
                return prefixes[second], c + _words(to, moves)[second]
        for first in (one for one in loops if one != second and second in reach[one]):
            if any(_leaves(part, loops[first], second) for part in machine.atomic):
                continue
            between = {state for state in reach[first] if second in reach[state]}
            if first in skipping and method == "search":  # which ends with its first match
                between &= failing
            allowed = loops[first], between, loops[second] & failing
            if not (word := _shared_word(targets, first, second, allowed)):
                continue
            prefix = prefixes[first]
            if first not in skipping or _starts_often(pattern, flags, prefix, word, machine):
                return prefix, word
    return None


def _leaves(part, loop, state):
    return all(node in part for node, _ in loop) and state[0] not in part


def _starts_often(pattern, flags, prefix, word, machine):
    """Whether a scan starts anew in each repeat. A later alternative may take them all at once."""

    def starts(text):
        text = text.encode("latin-1") if isinstance(pattern, bytes) else text
        inside = (max(len(match[0]) - 1, 0) for match in re.finditer(pattern, text, flags))
        return len(text) - sum(inside)

    ends = END, *machine.alphabet
    return any(starts(prefix + word * 80 + end) > starts(prefix + word * 40 + end) for end in ends)


def _words(start, moves):
    """The shortest word that leads to each state that can be reached."""
    words, queue = {start: ""}, [start]
    for state in queue:
        for c, to in moves(state):
            if to not in words:
                words[to] = words[state] + c
                queue.append(to)
    return words


def _can_fail(machine, state):
    """Whether some text leads from here to no match."""

    def moves(states):
        for c in machine.alphabet:
            steps = [machine.step(one, c) for one in states]
            if not any(ends for ends, _ in steps):
                yield c, frozenset(to for _, ways in steps for to, certain in ways if certain)

    def is_stuck(states):
        return not any(machine.step(one, END)[0] for one in states)

    return is_stuck([state]) or any(map(is_stuck, _words(frozenset([state]), moves)))


def _shared_word(targets, first, second, allowed):
    """Follows the three paths at once, each within the states that it is allowed."""

    @cache
    def ways(state, path):
        return {c: to for c, states in targets(state).items() if (to := states & allowed[path])}

    def moves(three):
        a, b, d = map(ways, three, range(3))
        for c in sorted(a.keys() & b.keys() & d.keys()):
            yield from ((c, to) for to in product(a[c], b[c], d[c]))

    return _words((first, first, second), moves).get((first, second, second))
