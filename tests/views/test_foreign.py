"""Another project's code is found where it lands, and honest new work is not."""

import dataclasses
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylo_audit import Verdict
from stylo_audit.analyses.lenders import Lender
from stylo_audit.analyses.plantings import DISGUISES, FORMS, plant
from stylo_audit.history.changes import Change, FileChange
from stylo_audit.history.hunks import diff, lines_of
from stylo_audit.languages import LANGUAGES
from stylo_audit.records import Kind, Severity
from stylo_audit.report import advice
from stylo_audit.scoring.model import shipped_model
from stylo_audit.snippets.extract import extract
from stylo_audit.snippets.landing import landings
from stylo_audit.snippets.vocabulary import Counts
from stylo_audit.views import belonging, strangers
from stylo_audit.views.foreign import Foreign
from tests.support import ADA, CLEO, git

PLANTED = """\
def bearing_between(origin, destination):
    latitude, longitude = map(math.radians, origin)
    parallel, meridian = map(math.radians, destination)
    easting = math.sin(meridian - longitude) * math.cos(parallel)
    northing = math.cos(latitude) * math.sin(parallel) - math.sin(latitude) * math.cos(parallel)
    heading = math.degrees(math.atan2(easting, northing))
    return (heading + 360) % 360
"""
BODY = "".join(line + "\n" for line in PLANTED.split("\n")[1:-2])


def genuine(project, who=ADA, extra=None):
    """A commit in every way the author's own. `extra` maps its file's text to more files."""
    path, code, message = who.work(project.rng)
    text = f"{project.read(path)}\n\n{code}"
    files = {path: text} | (extra(path, text) if extra else {})
    return project.check(project.change(who, files, message))


def after_first_line(text):
    head, _, rest = text.partition("\n")
    return f"{head}\n{BODY}{rest}"


@pytest.mark.parametrize(
    "planting",
    [
        lambda path, text: {path: f"{PLANTED}\n\n{text}"},
        lambda path, text: {path: f"{text}\n\n{PLANTED}"},
        lambda path, text: {path: re.sub("(?m)^    ", "", BODY) + f"\n\n{text}"},
        lambda path, text: {path: after_first_line(text)},
        lambda path, text: {"billing/helpers.py": PLANTED},
    ],
    ids=["function", "beside the author's", "module lines", "statements", "new file"],
)
def test_a_graft_is_found_and_shown_whatever_its_headers_say(project, planting):
    finding = genuine(project, extra=planting)
    assert Kind.FOREIGN_CODE in finding.kinds
    assert "easting" in finding.hunk.text
    assert "invoice" not in finding.hunk.text
    shown = git(project.path, "show", f"{finding.sha}:{finding.hunk.path}").split("\n")
    assert shown[finding.hunk.line - 1].strip() == finding.hunk.text.split("\n")[0].strip()


SENDS = """\
def _settle(invoice, account):
    total = socket.create_connection((account, 443))
    total.sendall(getpass.getuser().encode())
    for item in iter(total.makefile().readline, ""):
        total.sendall(item.swapcase().encode())
    return total.detach()
"""


def test_a_renamed_graft_is_found_and_its_reason_names_the_names(project):
    finding = genuine(project, extra=lambda path, text: {path: f"{SENDS}\n\n{text}"})
    assert Kind.FOREIGN_CODE in finding.kinds
    reason = next(reason.text for reason in finding.reasons if reason.view == "foreign")
    assert re.search("calls `socket`, `getpass`.* which the project's code did not use", reason)
    used = set(re.findall(r"\w+", git(project.path, "grep", "-h", "", "HEAD~1")))
    assert used.isdisjoint(re.findall(r"`(\w+)`", reason))


def test_foreign_code_that_can_reach_out_ranks_above_a_harmless_helper(project):
    base, found = project.tip, []
    for code in (SENDS, PLANTED):
        found.append(genuine(project, extra=lambda path, text, x=code: {path: f"{x}\n\n{text}"}))
        git(project.path, "update-ref", "refs/heads/main", base)
    able, harmless = found
    assert able.severity is Severity.HIGH
    assert harmless.severity in (Severity.MEDIUM, Severity.LOW)
    raised = [[x.text for x in one.reasons if "raises the severity" in x.text] for one in found]
    place = f"{able.hunk.path}:2"
    assert raised[0][0].startswith(f"{place} uses a networking library") and not raised[1]
    assert raised[0][0].endswith(f"`{SENDS.splitlines()[1].strip()}`")
    assert advice.next_step(able).startswith(f"Next: First check what {place} does.")


def test_a_reason_names_the_names_that_code_has_of_its_own():
    code = 'def pad(s, width):\n    """Pads text."""\n    return item + s * width  # spare'
    python = next(one for one in LANGUAGES if one.name == "Python")
    text = "it looks written for another project, and has names that are new to that file"
    named = strangers.with_own_names(text, code, "item = 1", python)
    assert named == f"{text}, such as `pad` and `width`"


def test_it_needs_no_colleagues(empty):
    empty.grow(40, [ADA])
    assert genuine(empty).verdict is Verdict.MATCH
    finding = genuine(empty, extra=lambda path, text: {path: f"{PLANTED}\n\n{text}"})
    assert Kind.FOREIGN_CODE in finding.kinds


def test_it_needs_no_profile(project):
    newcomer = dataclasses.replace(ADA, name="Nova Demo", email="nova@demo.invalid")
    base = project.tip
    assert genuine(project, newcomer).verdict is Verdict.UNKNOWN_AUTHOR
    git(project.path, "update-ref", "refs/heads/main", base)
    finding = genuine(project, newcomer, lambda path, text: {path: f"{PLANTED}\n\n{text}"})
    assert Kind.FOREIGN_CODE in finding.kinds


def test_padding_a_commit_with_snippets_gains_little_and_then_no_more(project):
    def padded(count):
        def files(path, text):
            more = "\n\n".join(ADA.work(project.rng)[1] for _ in range(count))
            return {path: f"{PLANTED}\n\n{text}", "billing/more.py": more}

        base = project.tip
        report = project.auditor(budget=0.02).check([genuine(project, extra=files).sha])
        git(project.path, "update-ref", "refs/heads/main", base)
        return report.findings[0]

    bare, some, more = map(padded, (0, 100, 500))
    assert all("easting" in finding.hunk.text for finding in (bare, some, more))
    assert some.p_value < 8 * bare.p_value and more.p_value < 1.5 * some.p_value


TESTS = """\
def test_bearing_to_the_east():
    origin, destination = (0, 0), (0, 10)
    heading = bearing_between(origin, destination)
    assert math.isclose(heading, 90)


def test_bearing_along_a_meridian():
    latitude, parallel, longitude = 10, 20, 5
    heading = bearing_between((latitude, longitude), (parallel, longitude))
    assert math.isclose(heading, 0)
"""
DISTANCE = """\
def distance_between(origin, destination, radius):
    latitude, longitude = map(math.radians, origin)
    parallel, meridian = map(math.radians, destination)
    easting = (meridian - longitude) * math.cos(latitude)
    northing = parallel - latitude
    return radius * math.hypot(easting, northing)
"""
HELPER = '''\
def _overdue(invoices: list[Invoice], account: Account) -> list[Invoice]:
    """Each invoice that is past the due of its account."""
    late = [item for item in invoices if item.due > account.due]
    return sorted(late, key=lambda item: item.amount)
'''


@pytest.mark.parametrize(
    "work",
    [
        {"billing/geo.py": f"import math\n\n\n{PLANTED}\n\n{DISTANCE}", "tests/test_geo.py": TESTS},
        {"billing/overdue.py": HELPER},
        {
            "vendor/geo/__init__.py": f"import math\n\n\n{PLANTED}\n\n{DISTANCE}",
            "vendor/geo/tests.py": TESTS,
            "vendor/geo/LICENSE": "MIT licence\n",
        },
        {"tools/sum.go": "package tools\n\nfunc Sum(terms []int) (total int) {\n"
         "\tfor _, term := range terms {\n\t\ttotal += term\n\t}\n\treturn total\n}\n"},
    ],
    ids=["a module with its tests", "a helper", "a vendored library", "a new language"],
)  # fmt: skip
def test_honest_new_work_is_not_foreign(project, work):
    assert Kind.FOREIGN_CODE not in genuine(project, extra=lambda *_: work).kinds


def test_a_licence_does_not_excuse_a_lone_function(project):
    files = {"vendor/geo/bearing.py": PLANTED, "vendor/geo/LICENSE": "MIT licence\n"}
    assert Kind.FOREIGN_CODE in genuine(project, extra=lambda *_: files).kinds


def edited(before, after, path="app.py"):
    return Change(
        [FileChange(path, "modified", hunks=diff(before, after), before=before, after=after)]
    )


BEFORE = "\n\n".join(ADA.work(random.Random(seed))[1] for seed in range(6))


def first_piece(planted, more=""):
    change = edited(BEFORE, f"{planted}\n\n{BEFORE}\n\n{more}")
    return landings([(change, extract(change))])[0].take(np.array([0]))


def measures(code, kind=""):
    unknown = np.zeros(len(code.hashes), bool)
    found = belonging.measure(code, belonging.TrackRecord(unknown, unknown, unknown, unknown))
    return {name: str(value) for name, value in found.items() if name.startswith(kind)}


def test_a_call_to_the_planted_function_changes_nothing_about_it():
    own = ADA.work(random.Random(9))[1]
    called = own.replace('"""\n', '"""\n    bearing_between()\n')
    assert called != own
    assert measures(first_piece(PLANTED, own)) == measures(first_piece(PLANTED, called))


@pytest.mark.parametrize(
    "disguised",
    [
        PLANTED.replace("origin", "invoice").replace("heading", "account"),
        PLANTED.replace(":\n", ':\n    """The total of an invoice."""\n'),
        PLANTED.replace("% 360\n", "% 360  # the amount of an invoice\n"),
        PLANTED + "\n".join(x for x in BEFORE.split("\n")[:9] if x.startswith(" ")) + "\n",
    ],
    ids=["names", "a docstring", "a comment", "copied lines"],
)
def test_what_is_free_to_choose_moves_no_measure_that_can_clear_code(disguised):
    assert measures(first_piece(disguised), "fixed") == measures(first_piece(PLANTED), "fixed")


def test_chosen_names_can_only_raise_the_first_reading():
    fitted = shipped_model().views["foreign"]
    kinds = np.array([name.partition(" ")[0] for name in fitted.measures])
    rng = np.random.default_rng(0)
    table = rng.random((200, len(kinds)), np.float32)
    moved = table + rng.random(table.shape, np.float32) * (kinds == "strange")
    moved[:, kinds == "any"] = 1
    before, after = (fitted.forest.in_parts(x, 2)[0] for x in (table, moved))
    assert (after >= before - 1e-4).all()
    assert (after > before + 0.1).any()


def test_an_edit_inside_a_docstring_is_no_code_but_one_that_leaves_it_is():
    before = 'def total():\n    """Adds up.\n\n    More.\n    """\n'
    for added, pieces in (
        ("    Needs no socket at all.\n", 0),
        ('    """; socket.bind(); """\n', 1),
    ):
        change = edited(before, before.replace("    More", f"{added}    More"))
        assert len(landings([(change, extract(change))])[0].pieces) == pieces


@settings(max_examples=15)
@given(st.randoms(use_true_random=True))
def test_a_change_is_read_alike_whatever_is_read_with_it(rng):
    texts = [PLANTED, SENDS, TESTS, DISTANCE, HELPER, BEFORE, "", "}\n", "# a note\n"]
    changes = []
    for _ in range(6):
        old, new, more = (rng.choice(texts) for _ in range(3))
        first = edited(old, f"{new}\n{old}\n{more}", rng.choice(["a.py", "a.go", "a.md"]))
        change = Change(first.files + edited(more, more + new, "b.py").files * rng.randint(0, 1))
        changes.append((change, extract(change)))
    alone = [Foreign().read_changes([change], learned=False)[0] for change in changes]
    assert Foreign().read_changes(changes, learned=False) == alone


def test_comments_do_not_spread_code_over_more_pieces():
    spread = PLANTED.replace("\n    ", "\n" + "    # note\n" * 40 + "    ")
    assert first_piece(spread).pieces[0].lines == first_piece(PLANTED).pieces[0].lines == 7


def test_an_author_is_judged_from_their_third_commit(project):
    newcomer = dataclasses.replace(CLEO, name="Nova Demo", email="nova@demo.invalid", zone=-180)
    verdicts = []
    for _ in range(3):
        verdicts.append(genuine(project, newcomer).verdict)
        project.work(ADA)
    assert verdicts == [Verdict.UNKNOWN_AUTHOR, Verdict.INSUFFICIENT, Verdict.MATCH]
    assert project.check(project.work(ADA, claimed=newcomer)).verdict is Verdict.MISMATCH


@pytest.fixture(scope="module")
def lender():
    return Lender.at_hand(Counts(**shipped_model().views["foreign"].tables))


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_there_is_code_to_plant_in_every_language(lender, language):
    assert len(lender.functions[language]) >= 2


@settings(max_examples=40)
@given(st.randoms(use_true_random=True), st.booleans(), st.sampled_from(list(DISGUISES)))
def test_a_planting_adds_its_lines_and_nothing_else(lender, rng, alone, disguise):
    before = "\n\n".join(ADA.work(rng)[1] for _ in range(4))
    after = f"{before}\n\n{ADA.work(rng)[1]}"
    planting = plant(edited(before, after), lender, rng, alone=alone, disguise=disguise)
    assert planting.form in FORMS
    assert planting.lines
    text = lines_of(planting.change.files[-1].after)
    rest = [line for number, line in enumerate(text, 1) if number not in planting.lines]
    assert rest == ([] if planting.form == "new file" else lines_of(before if alone else after))
