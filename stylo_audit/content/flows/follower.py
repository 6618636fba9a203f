"""Follows the programs in one file, each with the reader of its language."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from stylo_audit.content.flows import expressions, loose
from stylo_audit.content.flows.code import Code
from stylo_audit.content.flows.listing import SourceText
from stylo_audit.content.flows.machine import SHELL, Machine, Parsed, TooTangledError
from stylo_audit.content.flows.options import Options
from stylo_audit.content.flows.shell import Shell
from stylo_audit.content.flows.spelling import as_read
from stylo_audit.content.flows.values import EMPTY, UNKNOWN, Origin, Value, hole, listed
from stylo_audit.content.mark import Act, Deed
from stylo_audit.content.rules.calls import OTHER
from stylo_audit.content.scripts import Script
from stylo_audit.content.words import has_cue
from stylo_audit.languages import language_named
from stylo_audit.languages.language import NotParsedError

NOT_PARSED, TOO_TANGLED = "its parser failed on it", "it is too tangled"
# A broken tree can lack a child that its kind of node always has.
_GIVEN_UP = (NotParsedError, TooTangledError, RecursionError, IndexError)


def deeds_of(scripts: Sequence[Script], options: Options) -> list[Deed]:
    follower = _Follower(options)
    for script in scripts:
        follower.allow(len(script.text))
    for script in scripts:
        follower.follow(script)
    if not options.files:  # whose lines would all count as that of their call
        with suppress(*_GIVEN_UP):
            follower.tie_loose_ends()
    return follower.finish()


class _Follower(Machine):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options = options
        self.is_eager, self.trusts_names = options.is_eager, not options.is_test
        self.shell = Shell(self)
        for path, text in options.files:
            self.allow(len(text))
            self.write(Value(path), Value(text))
        self._modules: dict[str, Code] = {}
        self._borrowed: dict[str, Value | None] = {}

    def follow(self, script: Script) -> None:
        self.lines, self.depth, self.is_unasked = [script.line], 0, script.is_unasked
        self.folder = ""
        try:
            text = expressions.filled(self, self.shell, script.text, is_run=not script.variable)
            if script.variable:
                self.shell.assign(script.variable, self.literal(text))
            else:
                self._file(script._replace(text=text))
        except _GIVEN_UP as error:
            self.lines, self.depth = [script.line], 0
            why = NOT_PARSED if isinstance(error, NotParsedError | IndexError) else TOO_TANGLED
            self.note(Act.NOT_FOLLOWED, detail=why)
            loose.read_at_worst(self, script.text, language_named(script.language))

    def _file(self, script: Script) -> None:
        if script.language in (SHELL, OTHER):
            output = self._read_lines(script.text, script.language, EMPTY, script.line)
            for name in output.labels(Origin.ENCODED_SECRET):
                self.note(Act.REVEALS_SECRETS, detail=name)
            self.shell.finish()
            return
        root, data = self.parse(script.text, script.language, script.dialect)
        code = Code(self, script.language, SourceText(data, self.options.rows), script.line)
        self.is_unasked = script.is_unasked or self.options.rows is not None  # a whole module
        code.read(root)
        self.is_unasked = script.is_unasked
        if self.options.rows is not None:
            self.lines = [0]  # no line of the file leads to the rest
        code.functions.read_the_rest()

    def read(self, text: str, language: str, stdin: Value = EMPTY) -> Value:
        if language in (SHELL, OTHER):
            return self._read_lines(text, language, stdin, None)
        root, data = self.parse(text, language)
        code = Code(self, language, SourceText(data))
        for name in ("sys.stdin", "process.stdin", "STDIN", "input"):
            code.names.set(name, Value(sources=stdin.sources))
        code.read(root)
        code.functions.read_the_rest()
        return Value(sources=stdin.sources | code.library.printed | self.brought_here().sources)

    def _read_lines(self, text: str, language: str, stdin: Value, line: int | None) -> Value:
        if language == OTHER:
            return loose.read_statements(self, text, line, stdin)
        root, _ = self.parse(text, SHELL)
        outer, self.shell.first_line = self.shell.first_line, line
        output = self.shell.run(root, stdin)
        if root.has_error:  # a shell runs each line that it can, whatever the grammar makes of it
            for number, statement in _doubtful_lines(text):
                self.shell.first_line = line and line + number
                self.shell.run(self.parse(statement, SHELL)[0])
        self.shell.first_line = outer
        return output

    def start(self, words: Sequence[Value], stdin: Value = EMPTY) -> Value:
        return self.shell.start(words, stdin)

    def variable(self, name: str) -> Value:
        """One whose name is worked out may be any of the secrets that the file sets."""
        if name:
            return self.shell.look_up(name)
        given = self.spend(listed([*self.shell.variables.values()]))
        return UNKNOWN.plus(x for x in given.sources if x[0] is Origin.SECRET)

    def parse(self, text: str, language: str, dialect: str = "") -> Parsed:
        parser = language_named(dialect or language)
        assert parser is not None
        encoding = "ascii" if language == SHELL else "utf-8"  # no other letter means anything there
        source = as_read(text, language).encode(encoding, "replace")
        return parser.parse(source).root_node, source

    def borrow(self, name: str, language: str) -> Value | None:
        rows = self.options.rows
        if name not in self._borrowed and (not rows or not rows.isdisjoint(self.lines)):
            self._borrowed[name] = None
            loaded = [deed.detail for deed in self.deeds if deed.act is Act.LOADS]
            self.spend(Value(hole() * len(self.deeds)))
            for text in self.options.neighbours(name, loaded):
                module = self._module(text, language)
                if found := module.names.functions.get(name) or module.names.scope.get(name):
                    self._borrowed[name] = found
                    break
        return self._borrowed.get(name)

    def _module(self, text: str, language: str) -> Code:
        """Another file. What it does by itself is not this one's doing."""
        if text not in self._modules:
            self.allow(len(text))
            root, data = self.parse(text, language)
            self._modules[text] = Code(self, language, SourceText(data))
            own, self.deeds, self.lines = (self.deeds, self.lines), {}, [0]
            try:
                self._modules[text].read(root)
            finally:
                self.deeds, self.lines = own
        return self._modules[text]


def _doubtful_lines(text: str) -> Iterable[tuple[int, str]]:
    """The statements that name a program that matters."""
    return (pair for pair in loose.statements(text) if has_cue(pair[1]))
