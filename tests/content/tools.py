"""Changes made up in memory. Nothing is run, payloads are noise and hosts cannot resolve."""

from random import Random

import numpy as np

from stylo_audit.content.mark import Act
from stylo_audit.content.past import Precedents
from stylo_audit.content.risk import assess
from stylo_audit.content.survey import lessons, survey
from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.hunks import diff
from stylo_audit.research.incidents import noise

URL = "https://a.example.invalid/x"
BLOB = noise.blob(Random(0), 400)
HEX = Random(0).randbytes(60).hex()
JUNK = "".join(f"var q{i}=[{i},0x{i * 977:x}];" for i in range(40))


def file(path, after, before=""):
    """Texts get their last newline here."""
    before, after = (text and text + "\n" for text in (before, after))
    status = "deleted" if not after else "modified" if before else "added"
    return FileChange(path, status, hunks=diff(before, after), before=before, after=after)


def appended(path, old, new):
    return file(path, f"{old}\n{new}", old)


def replaced(path, text, old, new):
    assert old in text
    return file(path, text.replace(old, new), text)


def marks_of(*files, is_merge=False):
    return survey(Change(list(files), is_merge=is_merge)).marks


def acts_of(*files):
    return {mark.act for mark in marks_of(*files)} - {Act.EDITS, Act.NAMES_HOST}


def risk_of(*files, earlier=(), accepted=(), quiet=100):
    """After `quiet` commits that did nothing, and then those `earlier`, all by one author."""
    history = [()] * quiet + [lessons(Change([one])) for one in earlier]
    past = Precedents.of(history, lambda row: row - quiet in accepted)
    everyone = np.ones(len(history), bool)
    return assess(marks_of(*files), past, everyone, everyone)
