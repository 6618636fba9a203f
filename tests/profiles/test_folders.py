import os
import time

from stylo_audit.profiles import folders


def test_new_versions_push_out_old_ones_and_never_the_mirror(tmp_path):
    names = [*"abcde", folders.MIRROR]
    for hours, name in enumerate(names):
        folders.first_use_today(folder := folders.claim(tmp_path / name))
        os.utime(folder / "last-used", (time.time() - 3600 * hours,) * 2)
    folders.remove_unused(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(names) - {"e"}
