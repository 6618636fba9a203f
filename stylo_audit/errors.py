"""The one expected failure: something could not be checked."""


class AuditError(Exception):
    """A cause that the user can mend, and how."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause, cure)
        self.cause = cause
        self.cure = cure

    def __str__(self) -> str:
        return f"{self.cause}\n{self.cure}"
