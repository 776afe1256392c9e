"""What keeps the plugin from an answer of Chorus."""

from __future__ import annotations


class ChorusError(Exception):
    """The message names the cause, and holds no key or password."""

    def __init__(self, message: str, *, status: int = 0, passing: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.passing = passing
        """Whether the same call may succeed later."""
