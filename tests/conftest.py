import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from tests.support import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated():
    """Keep the developer's git configuration, and any hook that runs the tests, out of them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "PRE_COMMIT", "STYLO_AUDIT", "GITHUB_")):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("SOURCE_DATE_EPOCH", str(int(time.time())))  # so that reports compare equal
        yield


class Shared(Project):
    def copy(self, path):
        """Without the memory of refs, which depends on whether a test has audited the original."""
        project = super().copy(path)
        (path / ".git/stylo-audit/refs.json").unlink(missing_ok=True)
        return project


@pytest.fixture(scope="session")
def established(tmp_path_factory, _isolated):
    """120 honest commits by three authors, checked out and scanned. Do not change it.

    With some seeds one commit is a false alarm, as the budget allows. With this one, none is.
    """
    project = Shared(tmp_path_factory.mktemp("established") / "project", seed=3)
    project.grow(120)
    project.checkout()
    project.auditor().scan()
    return project


@pytest.fixture
def project(established, tmp_path):
    return established.copy(tmp_path / "project")


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "empty")
