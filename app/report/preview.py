"""What a worker tells the dialog of a report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    key: str
    title: str
    start: float | None
    """How many pages lie above its heading. None if it is not printed."""


@dataclass(frozen=True)
class Preview:
    entries: list[Entry]
    pictures: list[bytes]
    """PNG files of the first pages."""
    page_count: int
