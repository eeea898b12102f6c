"""What each chapter declares: its findings, for the first page, and its sections, for the user to tick."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from app.report.blocks import Block, Figure
from core.study.study import Study

MOST_IN_FULL = 2
"""Of more responses, each gets a line of a table, and only the one that was last looked at gets its charts."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """The study's first finding makes the first page. Of each other, that page has the answer and the warnings."""

    title: str = ""
    answer: str = ""
    """Its first sentence is the headline. Empty where there are only warnings."""
    details: Sequence[Block] = ()
    chart: Callable[[], Figure | None] = lambda: None
    trust: Sequence[str] = ()
    warnings: Sequence[str] = ()
    next_steps: Sequence[str] = ()


class Need(IntEnum):
    """Unless the user says otherwise, sections are printed in this order of need for as long as there is room."""

    ALWAYS = 0
    BASIS = 1
    USUAL = 2
    ON_REQUEST = 3


@dataclass(frozen=True, eq=False)
class Section:
    key: str
    """Stored in the study, and typed on the command line. It stands for this section of every table."""
    title: str
    content: Sequence[Block] | Callable[[], Sequence[Block]]
    """A function, if it is costly: that is called only for a section that may be printed."""
    need: Need = Need.USUAL
    table: str = ""
    """Its table's name, if the study has several."""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.table})" if self.table else self.title

    def blocks(self) -> Sequence[Block]:
        return self.content() if callable(self.content) else self.content


@dataclass(frozen=True)
class Chapter:
    findings: Sequence[Finding] = ()
    sections: Sequence[Section] = ()
    """One whose content is empty is not offered."""


def featured(study: Study, targets: Sequence[str]) -> list[str]:
    """Those of the responses that are printed in full, the one that was last looked at first."""
    ordered = sorted(targets, key=lambda target: target != study.report.shown.response)
    return ordered if len(ordered) <= MOST_IN_FULL else ordered[:1]
