"""The commits of a large sweep stay compressed, and are reported just as a tuple of them is."""

import json
import pickle
import tracemalloc
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from stylo_audit import packed
from stylo_audit.packed import Packed
from stylo_audit.report import FORMATS, render
from stylo_audit.report.escape import to_json
from stylo_audit.report.merge import split
from stylo_audit.sweep import audit_all
from tests.support import ADA, BEN


@given(st.sampled_from([0, 1, 512, 513, 1_100]), st.slices(1_200), st.integers(-1_200, 1_200))
def test_it_reads_as_a_tuple_does(length, part, at):
    plain = tuple(range(length))
    found = pickle.loads(pickle.dumps(Packed(int, plain)))
    assert found == plain and found != (*plain[:-1], -1)
    assert (found[part], tuple(reversed(found))) == (plain[part], plain[::-1])
    if -length <= at < length:
        assert found[at] == plain[at]
    else:
        with pytest.raises(IndexError):
            found[at]


def test_a_large_sweep_gives_the_same_reports(project, established, tmp_path, monkeypatch):
    project.work(BEN, claimed=ADA)
    locations = [project.path, established.copy(tmp_path / "other").path]
    small = audit_all(locations)
    whole = {format: render(small, format) for format in FORMATS}
    monkeypatch.setattr(packed, "MOST_UNPACKED", 10)
    monkeypatch.setattr("stylo_audit.report.json._AT_A_TIME", 7)
    large = audit_all(locations)
    assert isinstance(small.commits, tuple) and isinstance(large.commits, Packed)
    assert large.findings and split(large) == split(small)
    assert {format: render(large, format) for format in FORMATS} == whole
    for text in (whole["json"], render(replace(large, commits=()), "json")):
        assert text == to_json(json.loads(text)) + "\n"


def test_the_records_are_not_kept_in_memory(monkeypatch):
    monkeypatch.setattr(packed, "_MOST_IN_MEMORY", 1_000)
    monkeypatch.setattr(packed, "_spools", {})
    rng, kept = Random(0), []
    tracemalloc.start()
    for _ in range(20):
        made = Packed(bytes, (rng.randbytes(100) for _ in range(1_000)))
        kept.append(pickle.loads(pickle.dumps(made)))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 200_000 and kept[0][0] == Random(0).randbytes(100)
