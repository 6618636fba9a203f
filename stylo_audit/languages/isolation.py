"""Runs work that parses in a child process, so that no parser can take this one down.

Parsers are C code, and read what an intruder wrote. A syntax tree cannot leave its process, so the
whole job that uses the tree runs in the child. If the child dies, the job is done again one item
at a time, and a new child tells of each source before it parses it. The source that it dies on is
then refused.
"""

import atexit
import faulthandler
import locale
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import IO, Any, NamedTuple, NoReturn, TypeVar

from msgspec import Struct

from stylo_audit.errors import AuditError

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_CRASHES = 3
"""For one item and one grammar. The item's other sources in that grammar are then refused too,
since each crash costs a new start."""
SPARE_SECONDS = 5.0
"""The CPU time by which all the parses of one item together may overrun their own."""
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve(0, 1)"


class NotParsedError(Exception):
    """The parser crashed on this source, or did not finish."""


class _Source(NamedTuple):
    grammar: str
    digest: bytes


class _Request(NamedTuple):
    work: Callable[[Any], Any]
    items: Sequence[Any]
    refused: tuple[_Source, ...] | None = None
    """None on the first try, when the child does not tell what it parses."""


class _Job(Struct):
    """What the child is working on."""

    refused: tuple[_Source, ...] | None
    replies: IO[bytes]
    spare_seconds: float


class _DiedError(Exception):
    def __init__(self, suspect: _Source | None) -> None:
        self.suspect = suspect


class _Child:
    """The parent's end. It serves one job after another, so that its caches stay warm."""

    def __init__(self) -> None:
        self._process = None
        self.unanswered = b""
        """The request that it is working on."""
        self.early: dict[bytes, tuple[str, Any]] = {}
        """The answer to a request that was begun, until it is asked for."""
        if _may_fork:
            self.pid, self.requests, self.replies = _fork()
        else:
            import subprocess

            # An empty entry stands for the current folder, which may be the audited checkout.
            command = [sys.executable, "-P", "-c", _START, _home(), *filter(None, sys.path)]
            self._process = process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"},
            )
            assert process.stdin and process.stdout
            self.pid, self.requests, self.replies = process.pid, process.stdin, process.stdout

    def tell(self, request: bytes) -> None:
        self.unanswered = request
        with suppress(OSError):  # if it has died, `answer` finds out
            self.requests.write(request)
            self.requests.flush()

    def answer(self) -> tuple[str, Any]:
        """Either "result" or "error", and the value."""
        source, parsing = None, False
        try:
            while True:
                kind, value = pickle.load(self.replies)
                if kind in ("result", "error"):
                    self.unanswered = b""
                    return kind, value
                source, parsing = value, kind == "parsing"
        except (EOFError, OSError, pickle.UnpicklingError):
            # A damaged tree may crash its reader. A kill between two parses is not their doing.
            was_killed = self.wait() == -getattr(signal, "SIGKILL", 9)
            raise _DiedError(source if parsing or not was_killed else None) from None

    def wait(self) -> int:
        """Let it end, and return its exit status."""
        for stream in (self.requests, self.replies):
            with suppress(OSError):
                stream.close()
        if self._process:
            return self._process.wait()
        with suppress(ChildProcessError):  # SIGCHLD is ignored
            return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return 0


_may_fork = False
_child: _Child | None = None
_lock = threading.Lock()
_job: _Job | None = None


def isolated(work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
    """`work(items)`, which gives a result for each item whatever the others are.

    All of these must be fit to pickle, and `work` must catch `NotParsedError`.
    """
    if _job or not items:
        return work(items)
    with _lock:
        with suppress(_DiedError):
            return _ask(_Request(work, items))
        return [_carefully(work, item) for item in items]


def begin(work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> None:
    """Give `isolated` a head start. The result is used only for the very same work and items."""
    with _lock:
        _idle_child().tell(_pickled(_Request(work, items)))


def allow_fork() -> None:
    """Start the child in milliseconds. Only for our own processes: a fork holds all open files."""
    global _may_fork
    _may_fork = sys.platform == "linux"


@atexit.register
def stop() -> None:
    """End the child, if there is one. The next job starts another."""
    global _child
    child, _child = _child, None
    if child:
        if child.unanswered:
            with suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGTERM)
        child.wait()


@contextmanager
def watched(grammar: str, source: bytes, seconds: float) -> Iterator[None]:
    """Around one parse, which may take this much CPU time. It does nothing outside the child."""
    if not (job := _job):
        yield
        return
    if job.refused is not None:
        this = _Source(grammar, sha256(source).digest())
        crashes = sum(other.grammar == grammar for other in job.refused)
        if this in job.refused or crashes >= MOST_CRASHES:
            raise NotParsedError
        _send(job.replies, ("parsing", this))
    _die_after(seconds + job.spare_seconds)
    try:
        yield
    finally:
        job.spare_seconds = min(job.spare_seconds, _die_after(0))
        if job.refused is not None:
            _send(job.replies, ("parsed", this))


def _carefully(work: Callable[[Sequence[Item]], list[Result]], item: Item) -> Result:
    refused: tuple[_Source, ...] = ()
    while True:
        try:
            (result,) = _ask(_Request(work, [item], refused))
        except _DiedError as death:
            if death.suspect is None:
                raise AuditError(
                    "the process that reads code was killed, most likely for lack of memory",
                    "Run the command again: it resumes where it stopped.",
                ) from None
            refused += (death.suspect,)
        else:
            if refused:
                stop()  # its caches must not carry this item's refusals over to another
            return result


def _idle_child() -> _Child:
    """It has finished any work that was begun, or else is a new one."""
    global _child
    if _child and (begun := _child.unanswered):
        try:
            _child.early = {begun: _child.answer()}
        except _DiedError:
            _child = None
    _child = _child or _Child()
    return _child


def _ask(request: _Request) -> Any:
    global _child
    try:
        child, data = _idle_child(), _pickled(request)
        if data in child.early:
            kind, value = child.early.pop(data)
        else:
            child.tell(data)
            kind, value = child.answer()
    except _DiedError:
        _child = None
        raise
    except BaseException:  # such as Ctrl-C; the answer would be taken for the next job's
        stop()
        raise
    if kind == "error":
        raise value
    return value


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(_pickled(message))
    stream.flush()


def _pickled(message: object) -> bytes:
    return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)


def _home() -> str:
    """The folder that this package is imported from."""
    return __file__.rsplit(os.sep, __name__.count(".") + 1)[0]


def _fork() -> tuple[int, IO[bytes], IO[bytes]]:
    (requests, to_child), (from_child, replies) = os.pipe(), os.pipe()
    if not (pid := os.fork()):
        os.close(to_child)
        os.close(from_child)
        serve(requests, replies)
    os.close(requests)
    os.close(replies)
    return pid, os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")


def _disown() -> None:
    """A forked worker starts a child of its own, and must not keep its parent's alive."""
    global _child, _lock
    if _child:
        _child.requests.close()
        _child.replies.close()
    _child, _lock = None, threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown)


def serve(reading: int, writing: int) -> NoReturn:
    """The child's life. It ends when the parent closes the pipe, or dies."""
    global _job
    try:
        requests, replies = os.fdopen(os.dup(reading), "rb"), os.fdopen(os.dup(writing), "wb")
        _detach()
        with suppress(locale.Error):  # the parsers ask the C library what a letter is
            locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
        while requests.peek(1):
            reply: tuple[str, object]
            try:
                request = pickle.load(requests)
                _job = _Job(request.refused, replies, SPARE_SECONDS)
                reply = "result", request.work(request.items)
            except Exception as error:
                import traceback

                error.add_note(traceback.format_exc())
                reply = "error", error
            _send(replies, reply)
    finally:
        os._exit(0)


def _detach() -> None:
    """Leave the terminal and Ctrl-C to the parent, and no core file in the checkout."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    faulthandler.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGPROF, signal.SIG_DFL)


def _die_after(seconds: float) -> float:
    """Of CPU time, which a busy machine does not stretch. Zero calls it off.

    Returns how much time was left.
    """
    if sys.platform != "win32":
        return signal.setitimer(signal.ITIMER_PROF, seconds)[0]
    if seconds:  # Windows has only the wall clock, so it gets ten times as long
        faulthandler.dump_traceback_later(10 * seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()
    return SPARE_SECONDS
