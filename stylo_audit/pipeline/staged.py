"""The change that `git commit` is about to commit, and a head start on reading it."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Thread

from stylo_audit.errors import AuditError
from stylo_audit.history.commits import Commit, read_commit
from stylo_audit.history.repo import Repo
from stylo_audit.history.staged import staged_commit
from stylo_audit.settings.config import load_outside
from stylo_audit.settings.written import SettingsReader


class StagedChange:
    def __init__(self, repo: Repo, message: str | None = None) -> None:
        self.repo, self._message = repo, message

    @cached_property
    def head(self) -> str | None:
        return self.repo.head()

    @cached_property
    def commit(self) -> Commit:
        return staged_commit(self.repo, self.head, self._message)

    def read_ahead(self, config: Path | None) -> None:
        """Let the parsers' process read it while this one loads the rest of the program.

        Which settings count is not known yet, so it goes by the written ones. If they turn out
        not to count, the change is read again. Any error is left for the check to meet.
        """
        if config and not config.is_file():  # a pipe can be read only once
            return
        asking = Thread(target=self._ask_git)  # git answers while NumPy is imported
        asking.start()
        from stylo_audit.views.reading import read_ahead

        asking.join()
        with suppress(AuditError, OSError):
            if self.head:
                reader = SettingsReader(self.repo, load_outside(config) if config else None)
                exclude = reader.config(read_commit(self.repo.objects, self.head).tree).exclude
                read_ahead(self.repo.objects, exclude, [self.commit])

    def _ask_git(self) -> None:
        """The answers are kept, and an error comes again when they are needed."""
        with suppress(AuditError, OSError):
            _ = self.commit, self.repo.web_url
