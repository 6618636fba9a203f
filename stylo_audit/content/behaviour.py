"""What a file does now and did not do before. It is parsed only if its words allow a flow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice

from stylo_audit.content.added import Added
from stylo_audit.content.entries import MalformedError, TooBigError, has_format
from stylo_audit.content.flows import Options, follow
from stylo_audit.content.gate import is_about_an_address, joins_files, joins_imports, may_flow
from stylo_audit.content.manifests import hook_test, rules_for
from stylo_audit.content.mark import Act, Deed, Role
from stylo_audit.content.patterns import compiled, holds, matching
from stylo_audit.content.project import Project
from stylo_audit.content.rules import signs
from stylo_audit.content.scripts import Script, scripts_in
from stylo_audit.content.words import Ability, abilities, has_cue, live_code

_ORDINARY = {
    Ability.PROCESS: Act.STARTS_PROCESS,
    Ability.NETWORK | Ability.SOCKET: Act.CONNECTS,
    Ability.EVALUATE: Act.EVALUATES,
    Ability.DECODE: Act.DECODES,
    Ability.REQUEST: Act.READS_REQUEST,
}
_GENERATE = "//go:generate "
_BUNDLE, _SCRIPT = 100_000, 20_000  # characters
_MAX_RUN_FILES, _FEW_WORDS = 10, 100
_CALLED = {"make ": "Makefile", "npm ": "package.json", "yarn ": "package.json"}


def behaviour(added: Added, project: Project) -> Iterator[tuple[Deed, bool]]:
    """Each deed on the touched lines, and whether the file did it before."""
    language = added.file.language
    is_code = language and language.name != "shell"
    return (_of_code if is_code else _of_scripts)(added, project)


def _of_code(added: Added, project: Project) -> Iterator[tuple[Deed, bool]]:
    file, language = added.file, added.file.language
    assert language is not None
    plain = list(_by_words(added))
    yield from ((deed, False) for deed in plain)
    if language.name == "Go" and (scripts := [*_in_go_comments(added)]):
        yield from ((deed, False) for deed in follow(scripts, Options()))
    loads = [deed.detail for deed in plain if deed.act is Act.LOADS]
    is_joining = joins_files(added) or joins_imports(
        added, project.imported(file.path, language, loads)
    )
    if not (is_joining or may_flow(added)):
        return
    dialect = "tsx" if "tsx" in language.aliases else ""
    rows, old_rows = _touched(added)
    evaluates = Deed(Act.EVALUATES) in plain
    is_eager = evaluates or is_joining or is_about_an_address(added)
    is_test = added.role is Role.TEST
    options = Options(rows=frozenset(rows), is_eager=is_eager, is_test=is_test)
    if is_eager or not is_test:
        options = options._replace(neighbours=partial(project.defining, file.path, language))
    now = follow([Script(file.after, 1, language.name, dialect=dialect)], options)
    flows = _plainest_first(added, [deed for deed in now if deed.act >= Act.RUNS_FETCHED])
    for deed in now:
        if deed.act < Act.RUNS_FETCHED and not added.lines.keys().isdisjoint(deed.lines):
            yield deed, False
    is_lost = evaluates and all(deed.act is not Act.EVALUATES for deed in now)
    if is_lost and abilities(live_code(file.after, language), language) & Ability.EVALUATE:
        yield Deed(Act.RUNS_UNKNOWN, (added.line_with("eval", "exec"),)), False
    if flows:
        old = [Script(file.before, 1, language.name, dialect=dialect)]
        old_rows += _rows_before(added, flows) if old_rows else ()
        yield from _compared(added, flows, follow(old, options._replace(rows=frozenset(old_rows))))


def _plainest_first(added: Added, flows: list[Deed]) -> list[Deed]:
    """A finding shows the first of its like, so best one that ends where a reader can see it."""
    ends = {line for deed in flows for line in deed.lines[-1:]} & added.touched.keys()
    plain = {line for line in ends if abilities(added.touched[line], added.file.language)}
    return sorted(flows, key=lambda deed: (deed.is_guess, plain.isdisjoint(deed.lines[-1:])))


def _in_go_comments(added: Added) -> Iterator[Script]:
    """Commands for `go generate`, and the C that cgo compiles."""
    if _GENERATE in added.text:
        commands = ((n, line) for n, line in added.lines.items() if line.startswith(_GENERATE))
        yield from (Script(line.removeprefix(_GENERATE), number) for number, line in commands)
    preamble, has_c, _ = added.file.after.partition('import "C"')
    last = preamble.count("\n") if has_c else 0
    if lines := {number: line for number, line in added.lines.items() if number <= last}:
        code = compiled(r"(?m)^\s*(?://|/\*)|\*/\s*$").sub("", "\n".join(lines.values()))
        yield Script(code, min(lines), "C")


def _by_words(added: Added) -> Iterator[Deed]:
    """What the added code can reach and what it loads, its comments and strings aside."""
    language, text, near = added.file.language, added.text, added.abilities
    assert language is not None
    if near and any(near & ability for ability in _ORDINARY):
        code = live_code(text, language)
        near = abilities(code, language)
        yield from (Deed(act) for ability, act in _ORDINARY.items() if near & ability)
        if Ability.SOCKET | Ability.PROCESS in near and len(code.split()) <= _FEW_WORDS:
            yield Deed(Act.SERVES_PROCESS, (added.line_with("socket"),))
    if "HTTP_" in text and holds(signs.HEADER, text):
        yield Deed(Act.READS_REQUEST)
    if near and near & Ability.ENVIRONMENT and holds(signs.SECRET_WORD, text):
        yield Deed(Act.READS_SECRET)
    if added.role >= Role.CODE and any(word in text for word in signs.LOAD_WORDS):
        for found in compiled(signs.LOADS).finditer(text):
            names = [found[1]] if found[1] else _python_modules(found[2], found[3])
            for name in names:
                line = added.line(found.end() - 1)
                yield Deed(Act.LOADS, (line,), detail=name, language=language.name)


def _python_modules(package: str | None, names: str) -> list[str]:
    modules = [name.split()[0] for name in names.split(",") if name.strip()]
    if not package:
        return modules
    return [package, *(f"{package}.{x}" if package.strip(".") else package + x for x in modules)]


def _touched(added: Added) -> tuple[list[int], list[int]]:
    """The rows of the new version and of the old. In a bundle, they would be all its functions."""
    if len(added.probed) > _BUNDLE:
        return [], []
    hunks = added.file.hunks
    old = [n for x in hunks for n in range(x.old_line, x.old_line + max(len(x.removed), 1))]
    return list(added.touched if added.is_retouched else added.lines), old


def _rows_before(added: Added, flows: Sequence[Deed]) -> list[int]:
    """Where the old version has the flows that pass no touched line. It may have had them too."""
    rows = {n for x in flows if added.touched.keys().isdisjoint(x.lines) for n in x.lines}
    texts = {line for n, line in enumerate(added.file.after.split("\n"), 1) if n in rows}
    return [n for n, line in enumerate(added.file.before.split("\n"), 1) if line in texts]


def _of_scripts(added: Added, project: Project) -> Iterator[tuple[Deed, bool]]:
    is_settings = has_format(added.name) and not rules_for(added.name) and added.role < Role.CI
    if is_settings and not (has_cue(added.file.after) or holds(signs.STARTS_FILE, added.text)):
        return
    if not (now := _scripts(added, added.file.after)):
        return
    old = _scripts(added, added.file.before)
    was, is_still = ({x._replace(line=0) for x in scripts} for scripts in (old, now))
    new = [x for x in now if x._replace(line=0) not in was]
    if not new:
        return
    if has_format(added.name) and any(not script.variable for script in new):
        yield Deed(Act.STEP, (new[-1].line,)), False
    if not any(has_cue(x.text) or "://" in x.text or "secrets" in x.text for x in new):
        # The new ones bring nothing in, so only a script that does can matter besides.
        keeps_context = any(has_cue(x.text) for x in now)
        same = was & is_still
        idle = {
            x
            for x in same
            if not (keeps_context and (has_cue(x.text) or "=" in x.text or x.variable))
        }
        now, old = (
            [x for x in scripts if x._replace(line=0) not in idle] for scripts in (now, old)
        )
    deeds = [x for x in _followed(tuple(now)) if not _is_own_file(x, added, project)]
    text = added.text if has_format(added.name) else added.file.after
    is_piped = added.file.language and holds(signs.STARTS_FILE, added.text) and "|" in added.text
    if is_piped or matching((signs.COMMAND, signs.PIPED, "secrets"), text) or "://" in added.text:
        yield from ((x, False) for x in _across_files(added, now, old, project))
    if any(deed.act >= Act.LOADS or deed.hosts for deed in deeds):
        yield from _compared(added, deeds, _followed(tuple(old)))
    else:
        is_whole = len(now) == 1 and added.file.status != "added"
        yield from ((x, False) for x in deeds if not is_whole or x.lines[-1] in added.lines)


def _is_own_file(deed: Deed, added: Added, project: Project) -> bool:
    """What runs after a download is unpacked need not come out of it."""
    is_guess = deed.act in (Act.RUNS_FETCHED, Act.RUNS_UNPACKED) and deed.detail
    return bool(is_guess and project.resolve(added.file.path, deed.detail, ""))


def _across_files(
    added: Added, now: Sequence[Script], old: Sequence[Script], project: Project
) -> Iterator[Deed]:
    """What scripts come to do with the project's files that they run, and neither does alone."""
    deeds, here = _followed(tuple(now)), added.file.path
    loads = {project.resolve(here, x.detail, x.language): x for x in deeds if x.act is Act.LOADS}
    programs: dict[str, Script] = {}
    for path in islice(filter(None, loads), _MAX_RUN_FILES):
        if len((file := project.whole(path)).after) < _SCRIPT:
            programs[path] = Script(file.after, 1, file.language.name if file.language else "shell")
    steps = [*_given_secrets(added, project)] if "secrets" in added.text else []
    options = Options(files=tuple((path, script.text) for path, script in programs.items()))
    together = follow([*now, *steps], options) if programs or steps else []
    known = {deed.gist for deed in deeds}
    if new := [x for x in together if x.act >= Act.RUNS_FETCHED and x.gist not in known]:
        alone = [_followed((script,)) for script in programs.values()]
        known = {x.gist for x in chain(*alone, follow([*old, *steps], options))}
        new = [x for x in new if x.gist not in known and x.act is not Act.RUNS_UNPACKED]
        yield from (x for x in new if not _is_own_file(x, added, project))


def _given_secrets(added: Added, project: Project) -> Iterator[Script]:
    """The scripts of the project's own actions and build files, where a workflow calls them."""
    text = added.file.after
    actions = compiled(signs.OWN_ACTION).findall(text)[:_MAX_RUN_FILES]
    paths = [x + name for x in actions for name in ("", "/action.yml", "/action.yaml")]
    paths += [path for word, path in _CALLED.items() if word in added.text]
    for path in filter(project.has, dict.fromkeys(paths)):
        yield from _taken_out(path, project.whole(path).after)


@lru_cache(maxsize=32)  # one commit's new version is a later one's old
def _followed(scripts: tuple[Script, ...]) -> list[Deed]:
    return follow(scripts, Options())


def _scripts(added: Added, text: str) -> list[Script]:
    if not text:
        return []
    return [Script(text)] if added.file.language else _taken_out(added.name, text)


@lru_cache(maxsize=32)
def _taken_out(path: str, text: str) -> list[Script]:
    try:
        return scripts_in(path, text, hook_test(path, text))
    except (MalformedError, TooBigError):  # its own tool may be more lenient, as with a template
        return scripts_in("", compiled(signs.KEY).sub("", text), lambda entry: False)


def _compared(
    added: Added, now: Sequence[Deed], old: Sequence[Deed]
) -> Iterator[tuple[Deed, bool]]:
    """Without a host to tell deeds apart, they are counted."""
    had, has = (Counter(x.gist for x in {*map(_placed, deeds)}) for deeds in (old, now))
    unasked, acts = {x.gist for x in old if x.is_unasked}, {x.act for x in old}
    for deed in now:
        is_touched = not added.touched.keys().isdisjoint(deed.lines)
        is_more = is_touched and not deed.hosts and has[deed.gist] > had[deed.gist]
        is_sooner = deed.is_unasked and deed.gist not in unasked
        if not had[deed.gist] or is_more or is_sooner:
            yield deed._replace(has_twin=deed.act in acts), False
        elif is_touched and deed.act >= Act.RUNS_FETCHED:
            yield deed, True


def _placed(deed: Deed) -> Deed:
    return deed._replace(lines=deed.lines[-1:], is_unasked=False)
