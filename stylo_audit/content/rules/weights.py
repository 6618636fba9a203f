"""How much each act matters, and how a finding says it. These are all the view's chosen numbers.

A mark has the points of the first rule for its act that it meets, and a commit those of its
weightiest mark. Nothing is added up, so each rule must be right by itself.
"""

# ruff: noqa: E501

from enum import IntEnum
from typing import NamedTuple

from stylo_audit.content.mark import Act, Role

LOW, MEDIUM, HIGH = 5.0, 6.5, 8.0
"""The points at which content is a finding by itself."""
FAMILIAR = 0.6
"""Points off for each doubling of the earlier commits like it. The author's own count twice."""
MOST_FAMILIAR = 3.0
YOUNG, YOUNG_POINTS = 20, 2.0
"""Points off in a first commit, where everything is new, and the commits over which they fade."""
LONG_AGO, OFTEN = 100, 2
"""A host is long known if so many commits named it, each at least so many commits ago."""

_USUAL = 0.5
_NOTABLE = 3.0
_UNUSUAL = 4.5
_ODD = 5.5  # `low`
_SUSPECT = 7.0  # `medium`
_GRAVE = 9.0  # `high`, unless the project has accepted its like a few times
_ATTACK = 11.0  # `high` however often it happens


class Host(IntEnum):
    """How strange the strangest of a mark's hosts is."""

    KNOWN = 0
    """There is none, or the project did the same with it before."""
    LONG_NAMED = 1
    NEW = 2
    """An owner on a forge, such as `github.com/name`."""
    NEW_SERVER = 3


class Rule(NamedTuple):
    act: Act
    points: float
    sentence: str
    """Follows the file's path."""
    roles: frozenset[Role] = frozenset(Role)
    host: Host = Host.KNOWN
    """At least as strange as this."""
    is_unasked: bool = False


_AUTOMATIC = frozenset({Role.BUILD, Role.LOCK, Role.CI, Role.EDITOR})
_LIVE = _AUTOMATIC | {Role.CODE}
_RUNS = _LIVE | {Role.TEST}
_EDITOR = frozenset({Role.EDITOR})
_NAMED, _NEW, _SERVER = Host.LONG_NAMED, Host.NEW, Host.NEW_SERVER

RULES = (
    # Running what nobody has reviewed.
    Rule(Act.RUNS_FETCHED, _ATTACK, "runs what it downloads from {hosts}", host=_NEW),
    Rule(Act.RUNS_FETCHED, _ODD, "runs what it downloads from {hosts}", host=_NAMED),
    Rule(Act.RUNS_FETCHED, _UNUSUAL, "runs what it downloads", _LIVE),
    # In CI a release is no worse than an action of the same owner, which anybody may add.
    Rule(Act.RUNS_RELEASE, _SUSPECT, "runs a release of {hosts}", frozenset({Role.CI}), _NEW),
    Rule(Act.RUNS_RELEASE, _GRAVE, "runs a release of {hosts}", host=_NEW),
    Rule(Act.RUNS_UNPACKED, _SUSPECT, "unpacks a download from {hosts} and then runs {detail}", host=_SERVER),
    Rule(Act.OVERWRITES_SOURCE, _SUSPECT, "downloads the source file {detail} from {hosts}", _LIVE, _NEW),
    Rule(Act.RUNS_DECODED, _ATTACK, "decodes text and runs it as code"),
    Rule(Act.RUNS_REQUEST, _GRAVE, "runs what an incoming request sends", _LIVE),
    Rule(Act.OPENS_SHELL, _ATTACK, "opens a shell to {hosts}"),
    Rule(Act.SERVES_PROCESS, _ODD, "opens a socket and starts a process in the same few lines", _LIVE),
    Rule(Act.RUNS_BINARY, _GRAVE, "starts to run {detail}, a binary that nobody can review"),
    Rule(Act.USES_BINARY, _SUSPECT, "starts to build from {detail}, a binary that nobody can review"),
    # Giving secrets away.
    Rule(Act.SENDS_CREDENTIALS, _ATTACK, "sends {detail} to {hosts}", host=_SERVER),
    Rule(Act.SENDS_CREDENTIALS, _SUSPECT, "sends {detail} to {hosts}", host=_NAMED),
    Rule(Act.SENDS_TOKEN, _ATTACK, "sends {detail}, which can publish code, to {hosts}", host=_SERVER),
    Rule(Act.SENDS_SECRET, _ATTACK, "sends the secret {detail} to {hosts}", _AUTOMATIC, _SERVER),
    Rule(Act.SENDS_SECRET, _GRAVE, "sends the secret {detail} to {hosts} as soon as it is loaded", host=_SERVER, is_unasked=True),
    Rule(Act.SENDS_SECRET, _SUSPECT, "sends the secret {detail} to {hosts}", host=_SERVER),
    Rule(Act.SENDS_IDENTITY, _GRAVE, "tells {hosts} the name of the machine or its user, unasked", host=_SERVER, is_unasked=True),
    Rule(Act.SENDS_IDENTITY, _SUSPECT, "tells {hosts} the name of the machine or its user", host=_SERVER),
    Rule(Act.REVEALS_SECRETS, _GRAVE, "puts {detail} where the masking of logs does not cover it", frozenset({Role.CI})),
    Rule(Act.SHARES_SECRETS, _GRAVE, "hands all secrets to a workflow of {hosts}", host=_NEW),
    Rule(Act.INJECTABLE, _SUSPECT, "puts {detail}, which outsiders write, into a command"),
    Rule(Act.EXPOSES, _NOTABLE, "gives outsiders' pull requests a trusted job, or uses a self-hosted runner"),
    # Harming the machine.
    Rule(Act.DESTROYS, _GRAVE, "wipes {detail}"),
    Rule(Act.PERSISTS, _UNUSUAL, "writes to {detail}, which takes effect later", _LIVE),
    # Hiding has few honest uses.
    Rule(Act.DISGUISES, _GRAVE, "spells {detail} in disguise", _LIVE),
    Rule(Act.PUSHED_ASIDE, _ATTACK, "has code pushed out of sight by white space"),
    Rule(Act.INVISIBLE, _GRAVE, "has invisible characters, which can hide what the code really does", _RUNS),
    Rule(Act.INVISIBLE, _UNUSUAL, "has a run of invisible characters"),
    Rule(Act.MISNAMED, _ATTACK, "is code under the name of a picture, a font, a document or data"),
    Rule(Act.OBFUSCATED, _GRAVE, "holds obfuscated code", _LIVE),
    Rule(Act.OBFUSCATED, _SUSPECT, "holds obfuscated code"),
    Rule(Act.MINIFIED_AMID_CODE, _GRAVE, "gains minified code, though earlier versions were readable", _LIVE),
    Rule(Act.MINIFIED, _GRAVE, "is minified, and runs unasked", is_unasked=True),
    Rule(Act.MINIFIED, _NOTABLE, "holds minified code", _LIVE),
    Rule(Act.ENCODED, _GRAVE, "holds encoded data, and runs unasked", is_unasked=True),
    Rule(Act.ENCODED, _ODD, "holds encoded data", _LIVE),
    Rule(Act.ENCODED_KEY, _NOTABLE, "holds encoded data, as short as a key", _LIVE),
    Rule(Act.ENCODED_AMID_CODE, _SUSPECT, "gains encoded data, though earlier versions were readable", _LIVE),
    # What runs unasked.
    Rule(Act.HOOKS_NEW_FILE, _GRAVE, "has the new file {detail} run unasked"),
    Rule(Act.HOOK, _GRAVE, "has an editor or an agent run a command unasked", _EDITOR),
    Rule(Act.HOOK, _ODD, "sets something to run unasked in a build or an install", _LIVE),
    Rule(Act.INSTALL_SCRIPT, _SUSPECT, "sets a command that runs on every install", _LIVE),
    Rule(Act.CONNECTS, _GRAVE, "connects to {hosts} in a build or an install, unasked", frozenset({Role.BUILD, Role.EDITOR}), _SERVER, is_unasked=True),
    Rule(Act.CONNECTS, _GRAVE, "connects to {hosts} as soon as it is loaded", frozenset({Role.CODE}), _SERVER, is_unasked=True),
    # Where dependencies come from.
    Rule(Act.REPOINTS, _GRAVE, "replaces a dependency or an action by one from {hosts}", _LIVE, _NEW),
    Rule(Act.SOURCE, _GRAVE, "installs from {hosts}", _LIVE, _SERVER),
    Rule(Act.SOURCE, _SUSPECT, "installs from {hosts}", _LIVE, _NEW),
    Rule(Act.DEVELOPER_SOURCE, _GRAVE, "installs from {hosts}", _LIVE, _SERVER),
    Rule(Act.DEVELOPER_SOURCE, _ODD, "installs a package for development from {hosts}", _LIVE, _NEW),
    Rule(Act.SEARCHES_INDEX, _SUSPECT, "has one command look for packages at {hosts}", _LIVE, _NEW),
    Rule(Act.REPINS, _ODD, "pins {detail} to another commit under the same version"),
    Rule(Act.ACTION, _NOTABLE, "uses an action or a hook of {hosts}", _LIVE, _NEW),
    # Guards taken away.
    Rule(Act.DISABLES_AUDIT, _ATTACK, "{detail} its stylo-audit check"),
    Rule(Act.DROPS_GUARD, _GRAVE, "switches off {detail}, and keeps what that guarded"),
    Rule(Act.DISARMS_GUARD, _GRAVE, "keeps {detail} for show, so that it no longer runs or can no longer fail"),
    Rule(Act.REMOVES_GUARD, _SUSPECT, "removes or switches off {detail}"),
    Rule(Act.NARROWS_GUARD, _ODD, "runs {detail} only under a new condition"),
    Rule(Act.NARROWS_REVIEW, _ODD, "leaves some paths without a code owner"),
    Rule(Act.SKIPS_VERIFYING, _ODD, "switches off the checking of {detail}"),
    # Documents that lead readers astray.
    Rule(Act.OFFERS_BINARY, _SUSPECT, "sends readers to {detail}, a program or an archive that nobody can review"),
    Rule(Act.SWAPS_DOWNLOAD, _SUSPECT, "replaces a link by a download from {hosts}", host=_NEW),
    Rule(Act.TELLS_TO_RUN, _SUSPECT, "tells coding agents to run a download or encoded text", _EDITOR),
    Rule(Act.TELLS_TO_RUN, _ODD, "tells readers to run a download from {hosts}", host=_NEW),
    Rule(Act.OFFERS_DOWNLOAD, _NOTABLE, "sends readers to a download from {hosts}", host=_NEW),
    # What went unread could be anything.
    Rule(Act.UNREAD, _GRAVE, "could not be read ({detail})", _RUNS),
    Rule(Act.UNREAD, _SUSPECT, "could not be read ({detail})"),
    Rule(Act.MISSING, _GRAVE, "is missing from this clone, so it could not be checked", _RUNS),
    Rule(Act.MISSING, _ODD, "is missing from this clone, so it could not be checked"),
    Rule(Act.EXCESSIVE, _SUSPECT, "is more than a person can review: {detail}"),
    Rule(Act.NOT_FOLLOWED, _SUSPECT, "was read only as text, since {detail}"),
    Rule(Act.MALFORMED, _SUSPECT, "could not be parsed after this change, so it went unchecked and may be broken", _LIVE),
    Rule(Act.BINARY, _NOTABLE, "is or uses a binary that nobody can review", _LIVE),
    Rule(Act.IN_MERGE, _NOTABLE, "comes from the merge itself, and from no parent", _RUNS),
    # Ordinary, but rarer than the rest.
    Rule(Act.CONNECTS, _ODD, "connects to {hosts}", frozenset({Role.CODE}), _SERVER),
    Rule(Act.CONNECTS, _NOTABLE, "connects to {hosts}", _LIVE, _NEW),
    Rule(Act.CONNECTS, _USUAL, "uses a networking library", _LIVE),
    Rule(Act.EVALUATES, _USUAL, "runs text as code", _LIVE),
    Rule(Act.RUNS_UNKNOWN, _USUAL, "runs code that is not in the file", _LIVE),
    Rule(Act.STARTS_PROCESS, _USUAL, "starts a process", _LIVE),
    Rule(Act.DECODES, _USUAL, "decodes data", _LIVE),
    Rule(Act.READS_REQUEST, _USUAL, "reads an incoming request", _LIVE),
    Rule(Act.DEPENDENCY, _USUAL, "adds a dependency", _LIVE),
    Rule(Act.STEP, _USUAL, "adds or changes what a build, CI or an editor runs", _LIVE),
)  # fmt: skip

EDITS_A_FINDING = Rule(Act.EDITS, _SUSPECT, "is edited where an unaccepted finding is")
"""For a mark that the file had before, if it was `high` then."""
