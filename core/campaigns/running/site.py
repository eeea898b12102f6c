"""What a session asks of a place where runs are made. All of it is called from the session's one thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from core.campaigns.campaign import Values


@dataclass(frozen=True)
class Change:
    number: int
    kind: Literal["queued", "running", "left"]
    """A run that has left has its ending on disk, or else is still to be made."""
    problem: str = ""
    """Why no more runs should be started."""


class Site(Protocol):
    remark: str
    """What the runs are waiting for."""

    def adopt(self, owner: str, numbers: Sequence[int]) -> None:
        """Follow runs that an earlier session started."""

    def room(self, jobs: int | None) -> int:
        """How many runs `start` can take now."""

    def start(self, runs: dict[int, Values], jobs: int | None) -> None: ...

    def changes(self) -> list[Change]: ...

    def withdraw(self) -> None:
        """Give back the runs that have not begun."""

    def cancel(self) -> None: ...

    def close(self) -> None:
        """Whatever is running goes on."""
