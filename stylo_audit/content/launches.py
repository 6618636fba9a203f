"""Files that run because another file of the same commit names them."""

from stylo_audit.content.mark import Role, Trait
from stylo_audit.content.place import Place
from stylo_audit.content.reading import read_place
from stylo_audit.content.roles import compiled

_MAX_DOCUMENTS = 200
_RUNS_DATA = (Trait.RUNS_FETCHED | Trait.RUNS_DECODED | Trait.OBFUSCATED).value
_LOADED = (
    r"\b(?:require|include|source|run_path|node|sh|bash)[ (\"'][\w./\"' -]{0,80}?([\w-]+\.\w+)"
)


def follow_commands(places: list[Place]) -> None:
    """A file that a new step or hook names takes on its role, and runs when it does."""
    callers: dict[str, tuple[Place, Trait]] = {}
    for place in places:
        commands = place.declared.commands
        if place.role >= Role.BUILD and not commands and not place.traits & Trait.BUMP.value:
            commands = [(Trait.STEP, place.added.text)] * (place.role is not Role.LOCK)
        for trait, command in commands if len(places) > 1 else ():
            for name in compiled(r"[\w.@-]+").findall(command):
                if name not in callers or trait is Trait.HOOK:
                    callers[name] = place, trait
    for index, place in enumerate(places if callers else ()):
        file = place.added.file
        name = file.path.rpartition("/")[2]
        caller, trait = callers.get(name, (place, Trait.STEP))
        is_declared = bool(caller.declared.commands) or file.kind == "binary"
        if caller is place or not is_declared or file.status == "deleted":
            continue
        if trait is Trait.STEP and name in caller.added.file.before:
            continue
        if place.role is Role.PROSE and (trait is Trait.STEP or file.kind != "text"):
            continue  # steps copy and check documents all day
        if place.role is Role.PROSE:
            place = places[index] = read_place(place.added, Role.CODE, is_launched=True)
        place.role = max(place.role, caller.role)
        place.note(Trait.LAUNCHED | (trait & Trait.HOOK))


def follow_loads(places: list[Place]) -> None:
    """A document that new code loads as a program is read as one."""
    documents = {
        place.added.file.path.rpartition("/")[2]: index
        for index, place in enumerate(places)
        if place.role is Role.PROSE and place.added.text
    }
    texts = [place.added.text for place in places if place.role >= Role.CODE and documents]
    for name, index in list(documents.items())[:_MAX_DOCUMENTS]:
        if any(name in text and name in compiled(_LOADED).findall(text) for text in texts):
            code = read_place(places[index].added, Role.CODE, is_launched=True)
            if code.unreadable or code.traits & _RUNS_DATA:
                code.note(Trait.MISNAMED, next(iter(code.added.lines)))
                places[index] = code
