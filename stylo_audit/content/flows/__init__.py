"""Follows values through code and shell commands, without running anything.

A reader walks a syntax tree and works out a `Value` for each expression: as much of its text as
is known, and where it comes from. Readers of all languages share one `Machine`, which notes a
deed when a value is run, sent or saved. Conditions are ignored, so every branch counts.
"""

from collections.abc import Sequence

from stylo_audit.content.flows.options import Options as Options
from stylo_audit.content.mark import Deed
from stylo_audit.content.scripts import Script


def follow(scripts: Sequence[Script], options: Options) -> list[Deed]:
    """What the programs of a file do. They share their variables and the files that they save."""
    from stylo_audit.content.flows.follower import deeds_of  # most commits never need it

    return deeds_of(scripts, options)
