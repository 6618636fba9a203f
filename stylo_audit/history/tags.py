"""Which tags are meant to stay where they are."""

import re

_RELEASE = re.compile(r"\d\.\d+\.\d")


def is_release(tag: str) -> bool:
    """v1 and v1.2 are meant to move on; v1.2.3 is not."""
    return bool(_RELEASE.search(tag))
