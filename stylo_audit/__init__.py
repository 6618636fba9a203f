"""Flags git commits that do not look like the work of the person they name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stylo_audit.audit import Auditor
    from stylo_audit.encoder.model import embed
    from stylo_audit.errors import AuditError
    from stylo_audit.records import Judgement, Report, Verdict

__version__ = "0.3.0"
__all__ = ["AuditError", "Auditor", "Judgement", "Report", "Verdict", "embed"]

_HOMES = {
    "AuditError": "errors",
    "Auditor": "audit",
    "Judgement": "records",
    "Report": "records",
    "Verdict": "records",
    "embed": "encoder.model",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` does not wait for NumPy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
