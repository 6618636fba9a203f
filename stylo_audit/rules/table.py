"""The rules that look at one commit. Those on its neighbours, copies and refs need verdicts."""

from stylo_audit.rules.identity import identity
from stylo_audit.rules.rule import Rule
from stylo_audit.rules.settings import settings
from stylo_audit.rules.signing import signature

HEADER_RULES: tuple[Rule, ...] = (identity, signature)
"""With the views, these decide whether a commit may weaken the settings."""
RULES: tuple[Rule, ...] = (*HEADER_RULES, settings)
