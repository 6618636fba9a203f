"""Chooses where torch runs. Importing torch is slow, so only these functions do it."""

import re
from functools import cache
from importlib.util import find_spec

from stylo_audit.errors import AuditError


def lacks(what: str, package: str | None) -> AuditError:
    return AuditError(
        f"{what} needs the package {package}",
        'Install the torch extra: pip install ".[torch]" in a clone.',
    )


@cache
def gpus() -> tuple[str, ...]:
    """The names of the GPUs that torch can use, the default first."""
    if find_spec("torch") is None:
        return ()
    import torch

    if torch.cuda.is_available():
        return ("cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count())))
    return ("mps",) if torch.backends.mps.is_available() else ()


def check_device(device: str) -> None:
    if device in ("auto", "cpu"):
        return
    if not re.fullmatch(r"cuda(:\d+)?|mps", device):
        raise AuditError(f"{device!r} is not a device", "Use auto, cpu, cuda, cuda:N or mps.")
    if find_spec("torch") is None:
        raise lacks(f"the device {device}", "torch")
    if device not in gpus():
        raise AuditError(
            f"torch finds no device {device}",
            f"Use one of: {', '.join(('auto', 'cpu', *gpus()))}.",
        )


def resolve_device(device: str) -> str:
    """`auto` becomes the default GPU, or else the CPU."""
    check_device(device)
    return (*gpus(), "cpu")[0] if device == "auto" else device
