"""A regular expression as an automaton, so that its worst case can be worked out and not timed.

A step is *certain* unless it passes what the automaton cannot model: a look-around of more than
one character, or a back-reference. Those are taken to succeed where that costs time, and to fail
where success would end the search.
"""

from functools import cache
from re import _compiler, _parser
from re import _constants as op

END = ""
"""In place of a character, before the text and after it."""
_UNROLLED = 4
_AS_IF_ENDLESS = 1_000
_PROBES = "".join(map(chr, range(128))) + "\x85\xa0\xc9\xe9\xff"
_ATOMS = op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN
_REPEATS = op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT


class Automaton:
    """A state is a node, with the character that led to it as far as any guard minds that."""

    def __init__(self, pattern, flags=0, *, whole=False, anywhere=False):
        self._is_bytes = isinstance(pattern, bytes)
        text = pattern.decode("latin-1") if self._is_bytes else pattern
        self._own, self._probes = {*text, *"x \n"}, sorted({*_PROBES, *text})
        self._tree = _parser.parse(pattern, flags)
        self._nodes, self._groups, self._classes, self._guards = [], {}, [], []
        self.atomic = []
        """The nodes of each part that the engine never goes back into."""
        self._find_groups(self._tree)
        flags = self._tree.state.flags
        last = [(op.AT, op.AT_END_STRING)] if whole else []
        first = self._sequence([*self._tree, *last], flags, self._node("accept"))
        self.skipping = None
        """The node in which a search moves on to its next starting place."""
        if anywhere:
            self.skipping = self._node("fork", [first])
            self._nodes[self.skipping][1].append(self._node("take", self._probes, self.skipping))
            first = self.skipping
        self._classes += [self._chars([atom], flags) for atom in _parser.parse(r"\w\n")]
        printable_last = sorted(self._probes, key=lambda c: (c.isprintable(), c.isalpha()))
        kinds = {tuple(c in chars for chars in self._classes): c for c in printable_last}
        self.alphabet = list(kinds.values())
        """One of each kind of character that the pattern tells apart."""
        alike, self._stand_in, around = {}, {}, [END, *self.alphabet]
        for c in around:
            effect = tuple(holds(c, after) for holds in self._guards for after in around)
            self._stand_in[c] = alike.setdefault(effect, c)
        self.start = first, END
        self.step = cache(self._step)

    def _step(self, state, c):
        """Whether a match certainly ends before `c`; and for each way to take `c`, the state that
        it leads to and whether it is certain."""
        ends, ways, stack = False, [], [(state[0], True, ())]
        while stack:
            node, certain, path = stack.pop()
            if node in path:
                continue
            path = *path, node
            match self._nodes[node]:
                case ("accept",):
                    ends |= certain
                case "take", chars, then if c in chars:
                    ways.append(((then, self._stand_in[c]), certain))
                case "fork", options:
                    stack += [(option, certain, path) for option in options]
                case "guard", holds, then if holds(state[1], c):
                    stack.append((then, certain, path))
                case "doubt", then:
                    stack.append((then, False, path))
        return ends, ways

    def _node(self, *node):
        self._nodes.append(node)
        return len(self._nodes) - 1

    def _sequence(self, items, flags, then):
        for item in reversed(list(items)):
            then = self._item(item, flags, then)
        return then

    def _item(self, item, flags, then):
        begun, first = len(self._nodes), self._plain_item(item, flags, then)
        if item[0] in (op.POSSESSIVE_REPEAT, op.ATOMIC_GROUP):
            self.atomic.append(range(begun, len(self._nodes)))
        return first

    def _plain_item(self, item, flags, then):
        code, value = item
        if code in _ATOMS:
            self._classes.append(chars := self._chars([item], flags))
            return self._node("take", chars, self._node("fork", [then]))  # a state of its own
        if code in _REPEATS:
            return self._repeat(*value, code is op.POSSESSIVE_REPEAT, flags, then)
        if code is op.BRANCH:
            return self._node("fork", [self._sequence(one, flags, then) for one in value[1]])
        if code is op.SUBPATTERN:
            return self._sequence(value[3], (flags | value[1]) & ~value[2], then)
        if code is op.ATOMIC_GROUP:
            return self._sequence(value, flags, then)
        if code is op.GROUPREF:
            return self._node("doubt", self._sequence(self._groups[value], flags, then))
        if code is op.AT:
            return self._guard(item, flags, then)
        assert code in (op.ASSERT, op.ASSERT_NOT), f"{code} is not modelled"
        direction, body = value
        looking = self._sequence(body, flags, self._node("fork", []))
        if body.getwidth()[1] <= 1:
            return self._guard(item, flags, then)
        return self._node("fork", [self._node("doubt", then), *[looking] * (direction > 0)])

    def _repeat(self, least, most, body, is_possessive, flags, then):
        if most > _AS_IF_ENDLESS:
            if is_possessive:  # it cannot stop before a character that it could take
                more = self._always_taken(body, flags)
                then = self._node("guard", lambda _, after: after not in more, then)
            then = self._node("fork", options := [then])
            options.append(self._sequence(body, flags, then))
        else:
            done = then
            for _ in range(min(most - least, _UNROLLED)):
                then = self._node("fork", [done, self._sequence(body, flags, then)])
        return self._sequence([*body] * min(least, _UNROLLED), flags, then)

    def _guard(self, item, flags, then):
        compiled = self._compiled([item], flags)

        @cache
        def holds(before, after):
            text = before + after + "x" * bool(after)
            return bool(compiled.match(self._typed(text), len(before)))

        self._guards.append(holds)
        return self._node("guard", holds, then)

    def _chars(self, items, flags):
        compiled = self._compiled(items, flags)
        return {c for c in self._probes if compiled.fullmatch(self._typed(c))}

    def _always_taken(self, items, flags):
        """The characters that `items` take whatever follows."""
        compiled, chars = self._compiled(items, flags), self._chars(items, flags)
        if len(items) == 1 and items[0][0] in _ATOMS:
            return chars
        tails = [self._typed(c * 4) for c in self._own]
        return {c for c in chars if all(compiled.match(self._typed(c) + tail) for tail in tails)}

    def _compiled(self, items, flags):
        state = _parser.State()
        state.flags, state.groupwidths = flags, self._tree.state.groupwidths
        return _compiler.compile(_parser.SubPattern(state, list(items)))

    def _typed(self, text):
        return text.encode("latin-1") if self._is_bytes else text

    def _find_groups(self, part):
        if isinstance(part, tuple) and part[0] is op.SUBPATTERN:
            self._groups[part[1][0]] = part[1][3]
        if isinstance(part, tuple | list | _parser.SubPattern):
            for inner in part:
                self._find_groups(inner)
