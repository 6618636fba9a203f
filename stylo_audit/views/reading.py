"""Makes a commit's trace, by showing the commit to every view."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest

import pygit2
from msgspec.structs import replace

from stylo_audit import tuning
from stylo_audit.encoder.features import MAX_CHARS, featurize
from stylo_audit.history.changes import Change, read_change
from stylo_audit.history.commits import Commit
from stylo_audit.history.settings_files import ACCEPTED_FILE, CONFIG_FILE, MAILMAP_FILE
from stylo_audit.languages.isolation import begin, isolated
from stylo_audit.languages.language import NOT_PARSED
from stylo_audit.numeric.batches import in_batches
from stylo_audit.records import Unread
from stylo_audit.settings.config import Config, Policy
from stylo_audit.snippets.extract import Snippet, extract
from stylo_audit.trace import LISTED_PATHS, Content, Envelope, Facts
from stylo_audit.views.digests import parts_of
from stylo_audit.views.table import VIEWS

_BATCH_CHARS = 4_000_000  # of the files that are held at once
_BULK_LINES = 5_000  # nobody writes this much in one commit
# The rules on settings judge these files. Their keys and addresses are nobody's style.
_SETTINGS = (CONFIG_FILE, ACCEPTED_FILE, MAILMAP_FILE)


def contents(changes: Iterable[Change]) -> list[Content]:
    """For changes that are at hand. Those of commits are better read where they are parsed."""
    return isolated(_contents, [*changes])


def commit_contents(
    objects: pygit2.Repository, exclude: tuple[str, ...], commits: Sequence[Commit], learned: bool
) -> list[Content]:
    """`exclude` has the patterns of the files to leave out. `learned` is as in `Traces.get`."""
    return isolated(partial(_commit_contents, objects, exclude, learned), commits)


def read_ahead(
    objects: pygit2.Repository, exclude: tuple[str, ...], commits: Sequence[Commit]
) -> None:
    """Start on `commit_contents` for commits to be judged, and do not wait."""
    begin(partial(_commit_contents, objects, exclude, False), commits)


def _commit_contents(
    objects: pygit2.Repository, exclude: tuple[str, ...], learned: bool, commits: Sequence[Commit]
) -> list[Content]:
    policy = Policy(Config(exclude=exclude))
    return _contents((read_change(objects, commit, policy.exclude) for commit in commits), learned)


def _contents(changes: Iterable[Change], learned: bool = False) -> list[Content]:
    """Features are much quicker to make for many changes at once."""
    batches = in_batches(changes, _size, _BATCH_CHARS)
    found = [one for batch in batches for one in _read(batch, learned)]
    everything = [snippet for _, styled in found for snippet in styled]
    features = featurize([s.text for s in everything], [s.language for s in everything])
    first, complete = 0, []
    for content, styled in found:
        own = features.slice(first, first := first + len(styled))
        for view in VIEWS if styled else ():
            content.facts.add(view.read_style(styled, own))
        if unparsed := [Unread(styled[i].path, NOT_PARSED) for i in own.unparsed]:
            unread = tuple(dict.fromkeys([*content.unread, *unparsed]))
            content = replace(content, unread=unread)
        complete.append(content)
    return complete


def envelope(commit: Commit, parent_time: int, content: Content | None = None) -> Envelope:
    """A merge that only joins its parents, conflicts and all, keeps no bags to compare."""
    facts = Facts()
    for view in VIEWS:
        facts.add(view.read_commit(commit))
    is_merge = content.is_merge if content else False
    if content and (content.only_joins or not content.files):
        facts.bags.clear()
    skew = max(parent_time - commit.committer.time, 0)
    return Envelope(is_merge, commit.author.time, commit.author.zone, skew, facts)


def styled_snippets(snippets: list[Snippet]) -> list[Snippet]:
    """What style is read from: the longest snippets, of each file in turn, code first."""
    by_file = defaultdict(list)
    for snippet in sorted(snippets, key=lambda s: (s.language is None, -len(s.text))):
        by_file[snippet.path].append(snippet)
    room, chosen = {True: tuning.STYLED_CODE, False: tuning.STYLED_TEXT}, []
    for turn in zip_longest(*by_file.values()):
        for snippet in filter(None, turn):
            if room[is_code := snippet.language is not None] > 0:
                text = snippet.text[: min(MAX_CHARS, max(room[is_code], 200))]
                room[is_code] -= len(text) + 50
                chosen.append(replace(snippet, text=text))
        if max(room.values()) <= 0:
            break
    return chosen


def _size(change: Change) -> int:
    return sum(len(file.before) + len(file.after) for file in change.files)


def _read(changes: list[Change], learned: bool) -> list[tuple[Content, list[Snippet]]]:
    whole = [(change, extract(change)) for change in changes]
    plain = [
        (
            replace(change, files=[file for file in change.files if file.path not in _SETTINGS]),
            [snippet for snippet in snippets if snippet.path not in _SETTINGS],
        )
        for change, snippets in whole
    ]
    facts = [Facts() for _ in changes]
    changed = [i for i, change in enumerate(changes) if change.files]
    for view in VIEWS if changed else ():
        shown = [(plain if view.is_style else whole)[i] for i in changed]
        for i, found in zip(changed, view.read_changes(shown, learned=learned), strict=True):
            facts[i].add(found)
    return [_content(*one, own, learned) for one, own in zip(whole, facts, strict=True)]


def _content(
    change: Change, everything: list[Snippet], facts: Facts, learned: bool
) -> tuple[Content, list[Snippet]]:
    snippets = [snippet for snippet in everything if snippet.path not in _SETTINGS]
    styled = styled_snippets(snippets)
    lines = sum(s.text.count("\n") + 1 for s in snippets if not s.borrowed)
    bulk = lines > _BULK_LINES or bool(change.missing)
    sizes: Counter[str] = Counter()
    for snippet in everything:
        sizes[snippet.language.family if snippet.language else ""] += len(snippet.text)
    text_size = sizes.pop("", 0)
    hunks = [hunk for file in change.files if not file.embedded for hunk in file.hunks]
    content = Content(
        files=len({file.path for file in change.files}),
        excluded=change.excluded,
        added=sum(len(hunk.added) for hunk in hunks),
        removed=sum(len(hunk.removed) for hunk in hunks),
        code_size=sizes.total(),
        text_size=text_size,
        language=max(sizes, key=sizes.__getitem__, default=""),
        is_merge=change.is_merge,
        only_joins=change.is_merge and change.only_resolves,
        paths=tuple(dict.fromkeys(f.path for f in change.files if f.status != "deleted"))[
            :LISTED_PATHS
        ],
        unread=tuple(dict.fromkeys(Unread(f.path, f.unread) for f in change.files if f.unread)),
        missing=tuple(change.missing),
        borrowed=tuple(
            sorted({"code" if s.language else "text" for s in styled if s.borrowed or bulk})
        ),
        facts=facts,
        parts=() if learned else parts_of(change.files),
    )
    return content, styled
