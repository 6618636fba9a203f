"""A file's role comes from what loads it, whatever its name.

What a new loader loads is read as if the commit added it. And where a document, a data file or a
test gains something that would matter in live code, the tree is searched for what loads it.
"""

import posixpath
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from hashlib import blake2b

from msgspec import structs
from msgspec.structs import replace

from stylo_audit.content.added import Added
from stylo_audit.content.manifests import rules_for
from stylo_audit.content.mark import Act, Deed, Mark, Role
from stylo_audit.content.patterns import holds
from stylo_audit.content.project import Project, word_for
from stylo_audit.content.reading import Found, as_mark, is_program, read
from stylo_audit.content.roles import is_named, own_role, role_of
from stylo_audit.content.rules import files, signs, weights
from stylo_audit.content.rules.commands import RUNNABLE
from stylo_audit.content.weighing import at_worst
from stylo_audit.content.words import abilities, has_cue, live_code
from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.hunks import diff
from stylo_audit.languages import guess_language, language_named, language_of, shell

MAX_LOADED = 300
"""Files that one commit's new loaders bring to life. Any more count as unread."""
MAX_SEARCHED_CHARS = 20_000_000
"""Of the files that name a suspect and so may load it, bundles aside. Any more count as unread."""
_LONG = 500_000  # characters: a search for its loader is then quicker than trying each language
_BUNDLE = 50_000
_TOO_MUCH = "there are too many files to follow what loads what"
_UNREADABLE = (Act.MINIFIED, Act.MINIFIED_AMID_CODE, Act.OBFUSCATED, Act.ENCODED)
_IDLE = (Act.EDITS, Act.STEP, Act.NAMES_HOST, Act.LOADS)

Read = tuple[Added, list[Found]]
_bundles: dict[bytes, list[Deed]] = {}  # what each loads, by the digest of its text


def loaded(changed: Sequence[Read], project: Project) -> Iterator[Mark]:
    """The marks that files have because of what loads them."""
    yield from _newly_loaded(changed, project)
    yield from _long_loaded(changed, project)


def _newly_loaded(changed: Sequence[Read], project: Project) -> Iterator[Mark]:
    pending = deque(
        (added, deed, deed.is_unasked and not added.file.language)
        for added, found in changed
        for deed, _ in found
        if deed.act in (Act.LOADS, Act.READS_FILE) and added.role >= Role.CODE
    )
    seen: set[tuple[str, str, bool]] = set()
    room = MAX_LOADED
    while pending:
        loader, deed, is_hook = pending.popleft()
        if not (is_hook or _may_name_dormant(loader, deed)):
            continue
        path = project.resolve(loader.file.path, deed.detail, deed.language)
        if not path and project.is_cut_short:
            yield as_mark(loader, Deed(Act.UNREAD, detail=_TOO_MUCH))
        if not path or (path, deed.language, is_hook) in seen or path == loader.file.path:
            continue
        seen.add((path, deed.language, is_hook))
        file = project.whole(path)
        is_hidden = file.kind == "text" and deed.act is Act.LOADS and project.hides_binary(path)
        if file.kind == "binary" or is_hidden:
            yield as_mark(
                loader, deed._replace(act=_use_of_binary(loader, deed, path), detail=path)
            )
        if deed.act is Act.READS_FILE or file.kind in ("binary", "media"):
            continue
        target = _as_loaded(file, loader.role, deed.language)
        if is_hook or _is_woken(file, target):
            if (room := room - 1) < 0:
                yield as_mark(loader, Deed(Act.UNREAD, detail=_TOO_MUCH))
                return
            found = read(target, project)
            is_new = path in project.changed and project.changed[path].status == "added"
            is_new_hook = is_hook and is_new and not _is_for_cargo(loader, deed)
            if is_new_hook and not _is_build_step(target, found, project):
                yield as_mark(loader, deed._replace(act=Act.HOOKS_NEW_FILE, detail=path))
            yield from _raised(target, found, loader.file.path, is_hook=is_hook)
            pending += [(target, x, is_hook) for x, _ in found if x.act is Act.LOADS]


def _is_for_cargo(loader: Added, deed: Deed) -> bool:
    """It is compiled into a crate's build script, and judged as `build.rs` would be."""
    if language := loader.file.language:
        return language.name == deed.language == "Rust"
    return posixpath.basename(loader.name) == "Cargo.toml"


def _is_build_step(target: Added, found: Sequence[Found], project: Project) -> bool:
    """Readable code that reaches nothing and that no install runs."""
    manifests = [x.after for x in project.changed.values() if x.path.endswith("package.json")]
    if not manifests or any(holds(signs.INSTALL_KEY, text) for text in manifests):
        return False
    is_code = target.file.language not in (None, shell.LANGUAGE)
    is_plain = not target.abilities and not holds(signs.ROUNDABOUT, target.text)
    return is_code and is_plain and all(deed.act in _IDLE for deed, _ in found)


def _may_name_dormant(loader: Added, deed: Deed) -> bool:
    """Most imports name plain code, which was judged when it came. This tells without the tree."""
    if loader.role > Role.CODE or not loader.file.language or loader.file.language.name == "shell":
        return True
    name = deed.detail.replace(".", "/") + ".py" if deed.language == "Python" else deed.detail
    last = posixpath.basename(deed.detail)
    is_module = deed.language == "Python" and deed.detail.replace(".", "_").isidentifier()
    is_odd = not is_module or role_of(last) < Role.CODE
    return role_of(name) < Role.CODE or (
        is_odd and not last.endswith(loader.file.language.suffixes)
    )


def _use_of_binary(loader: Added, deed: Deed, path: str) -> Act:
    """A new script that nothing calls starts its binary only when somebody asks it to."""
    is_source = deed.language in ("Python", "Ruby", "PHP")  # a bundler imports any kind of file
    if deed.act is Act.LOADS and is_source and not holds(RUNNABLE, path):
        return Act.RUNS_BINARY
    is_idle = loader.file.status == "added" and loader.role <= Role.BUILD and not deed.is_unasked
    if loader.role is Role.CODE or is_idle:
        return Act.BINARY
    return Act.RUNS_BINARY if deed.act is Act.LOADS else Act.USES_BINARY


def _as_loaded(file: FileChange, role: Role, kind: str) -> Added:
    """`kind` is the language that the loader takes it for, or the name of a kind of manifest."""
    language = language_named(kind) if kind else None
    if language and file.language and file.language.family == language.family:
        language = file.language
    if not kind and not file.language and own_role(file) not in (Role.CODE, Role.BUILD):
        language = guess_language(file.after) or shell.LANGUAGE
    is_parsed_only = kind in ("JavaScript", "TypeScript") and is_named(file.path, files.ASSETS)
    if language and not (is_parsed_only and not holds(signs.RUNS, file.after)):
        file = replace(file, language=language)
    elif is_parsed_only:
        return Added(file, own_role(file))
    return Added(file, max(role, Role.CODE), alias="" if language or kind == "other" else kind)


def _is_woken(file: FileChange, target: Added) -> bool:
    """Whether its loader makes more of it than its name does."""
    own = own_role(file)
    is_other = target.file.language != file.language or rules_for(target.name) != rules_for(
        file.path
    )
    return target.role >= Role.CODE and (own < Role.CODE or own is Role.LOCK or is_other)


def _raised(target: Added, found: Sequence[Found], loader: str, *, is_hook: bool) -> Iterator[Mark]:
    """Code was judged when it came, so of that only what its loader makes worse counts."""
    own, named = role_of(target.file.path), language_of(target.file.path)
    was_code = named is not None and named == target.file.language
    is_document = own in (Role.PROSE, Role.DATA, Role.LOCK)
    was_manifest = own is Role.BUILD and not target.alias
    for deed, is_edit in found:
        if was_manifest and deed.act in (Act.INSTALL_SCRIPT, Act.HOOK):
            continue
        if deed.act in _UNREADABLE and is_document:
            deed = deed._replace(act=Act.MISNAMED)
        is_unasked = is_hook or (deed.is_unasked and not was_code)
        mark = as_mark(target, deed._replace(is_unasked=is_unasked), is_edit=is_edit)
        judged = structs.replace(mark, role=own, is_unasked=deed.is_unasked)
        if at_worst(mark) >= weights.LOW and not (was_code and at_worst(judged) >= at_worst(mark)):
            yield structs.replace(mark, loader=loader)


def _long_loaded(changed: Sequence[Read], project: Project) -> Iterator[Mark]:
    suspects: dict[bytes, list[Added]] = defaultdict(list)
    leaks: dict[bytes, list[Mark]] = defaultdict(list)
    for added, found in changed:
        if _would_matter(added, found):
            suspects[word_for(added.file.path)].append(added)
        for deed, is_edit in found:
            if deed.act is Act.SENDS_SECRET and deed.hosts and added.role < Role.BUILD:
                for word in (deed.detail.encode(), word_for(added.file.path)):
                    leaks[word].append(as_mark(added, deed, is_edit=is_edit))
    room = MAX_SEARCHED_CHARS
    for path, words in project.mentions({*suspects, *leaks}) if suspects or leaks else ():
        if role_of(path) is Role.CI:  # CI runs the file, or gives that secret to what it runs
            for mark in (mark for word in sorted(words) for mark in leaks.pop(word, ())):
                yield structs.replace(mark, role=Role.CI, loader=path)
        wanted = {x.file.path: x for word in words for x in suspects.get(word, ())}
        wanted.pop(path, None)
        if not (wanted and _may_load(file := project.whole(path), wanted)):
            continue
        loader = Added(file, own_role(file))
        if (loads := _loads_of_bundle(loader, project)) is None:
            if (room := room - len(file.after)) < 0:
                yield Mark(Act.UNREAD, Role.CODE, next(iter(wanted)), detail=_TOO_MUCH)
                return
            loads = _loads(loader, project)
        yield from _loaded_by(loader, loads, wanted, project)
    if project.is_cut_short:
        paths = [x.file.path for each in suspects.values() for x in each]
        paths += [mark.path for each in leaks.values() for mark in each]
        yield from (Mark(Act.UNREAD, Role.CODE, path, detail=_TOO_MUCH) for path in paths[:1])


def _may_load(file: FileChange, wanted: dict[str, Added]) -> bool:
    """Code is loaded by its stem, and anything else by its whole name."""
    names = (posixpath.basename(path) for path, x in wanted.items() if not is_program(x))
    is_code = any(is_program(added) for added in wanted.values())
    return (
        is_code
        or any(map(rules_for, wanted))
        or file.kind == "link"
        or any(name in file.after for name in names)
    )


def _loaded_by(
    loader: Added, loads: Sequence[Deed], wanted: dict[str, Added], project: Project
) -> Iterator[Mark]:
    for deed in loads:
        path = project.resolve(loader.file.path, deed.detail, deed.language)
        if added := wanted.pop(path or "", None):
            target = _as_loaded(added.file, loader.role, deed.language)
            is_hook = deed.is_unasked and not loader.file.language
            yield from _raised(target, read(target, project), loader.file.path, is_hook=is_hook)


def _loads(loader: Added, project: Project) -> list[Deed]:
    found = read(loader, project) if loader.role >= Role.CODE else []
    return [deed for deed, _ in found if deed.act is Act.LOADS]


def _loads_of_bundle(loader: Added, project: Project) -> list[Deed] | None:
    """A long script that imports none of the project's code reads the same in every commit."""
    file = loader.file
    if len(file.after) <= _BUNDLE or not file.language or file.language.name != "JavaScript":
        return None
    digest = blake2b(file.after.encode(errors="replace")).digest()
    if digest not in _bundles:
        code = live_code(file.after, file.language)  # next to nothing, in a search index
        can_load = abilities(code, file.language) or any(x in code for x in signs.LOAD_WORDS)
        _bundles[digest] = _loads(Added(file, Role.CODE), Project(Change([]))) if can_load else []
    paths = (project.resolve(file.path, x.detail, x.language) for x in _bundles[digest])
    return None if any(map(language_of, filter(None, paths))) else _bundles[digest]


def _would_matter(added: Added, found: Sequence[Found]) -> bool:
    """Whether what the file gains could be `high` if it were live."""
    if (
        added.role >= Role.CODE and added.role is not Role.LOCK
    ) or not added.file.before + added.text:
        return False
    if not is_program(added):
        text = added.text
        is_command = holds(signs.PIPED, text) and has_cue(text)
        if not (is_command or holds(signs.RUNS, text)):
            return False
        if len(text) > _LONG and not rules_for(added.name):
            return True
        piece = replace(added.file, before="", after=f"{text}\n", hunks=diff("", f"{text}\n"))
        kinds = ["shell", "Makefile", ".gitlab-ci.yml"] if is_command else []
        kinds += ["JavaScript", "Python", "Ruby", "requirements.txt"]
        targets = [_as_loaded(piece, Role.BUILD, kind) for kind in kinds]
        if rules_for(added.name):
            targets = [Added(added.file, Role.BUILD)]
        nowhere = Project(Change([]))
        marks = (x for one in targets for x in _raised(one, read(one, nowhere), "", is_hook=False))
        return any(at_worst(mark) >= weights.HIGH for mark in marks)
    marks = (
        as_mark(added, deed) for deed, is_edit in found if deed.act > Act.READS_FILE and not is_edit
    )
    return any(
        at_worst(mark) < weights.HIGH <= at_worst(structs.replace(mark, role=Role.BUILD))
        for mark in marks
    )
