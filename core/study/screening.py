"""The Screening workspace's part of a study."""

from dataclasses import dataclass, field

from core.optimisation.request import Request


@dataclass(frozen=True, eq=False)
class Screening:
    request: Request = field(default_factory=Request)
