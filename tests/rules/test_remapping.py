"""Looking only at the people whom a mailmap edit can reach gives the answer for everyone."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from stylo_audit.history.lineage import ROW, Lineage
from stylo_audit.rules import remapping, weakening
from stylo_audit.settings.config import Config
from stylo_audit.settings.items import config_items, edits_between, mailmap_items

names = st.sampled_from(["Ada Demo", "ADA  demo", "Ben Demo", "Cleo Demo", "Alex", "root", ""])
emails = st.sampled_from(
    ["a@demo.invalid", "A@demo.invalid", *(f"{x}@b.invalid" for x in "bcd"), ""]
)
identities = st.tuples(names, emails)
lines = st.lists(
    st.one_of(
        identities.map(lambda new: "{} <{}>".format(*new)),
        st.tuples(identities, identities).map(lambda x: "{} <{}> {} <{}>".format(*x[0], *x[1])),
    ),
    max_size=3,
)


@settings(max_examples=400)
@given(
    commits=st.dictionaries(identities, st.sampled_from([1, 6, 12]), min_size=1, max_size=5),
    old=lines,
    added=lines,
    dropped=st.integers(0, 1),
    aliases=st.dictionaries(names.filter(bool), st.tuples(emails.filter(bool)), max_size=1),
)
def test_it_agrees_with_working_everyone_out(commits, old, added, dropped, aliases):
    rows = np.zeros(sum(commits.values()), ROW)
    rows["identity"] = np.repeat(np.arange(len(commits)), [*commits.values()])
    before, after = (mailmap_items("\n".join(x)) for x in (old, old[dropped:] + added))
    force = before | config_items(Config(aliases=aliases))
    asked = edits_between(before, after), force, Lineage(b"", rows, [*commits]), []
    with patch.object(remapping, "_connected", lambda keys, links: keys.union(*links)):
        expected = weakening.weakening(*asked)
    assert weakening.weakening(*asked) == expected
