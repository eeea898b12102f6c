"""The first page: the answer, its chart, how far to trust it, and what to do next."""

from collections.abc import Sequence

from app.report.blocks import Block, Bullets, Heading, Paragraph
from app.report.chapter import Finding
from core.numbers import counted

MOST_WARNINGS, MOST_OTHER_FINDINGS = 4, 6
"""More would crowd the answer out. The rest follow the first page at once."""


def first_page(
    findings: Sequence[Finding], warnings: Sequence[str], comment: Sequence[Block]
) -> tuple[list[Block], list[Block]]:
    """The page, and what it has no room for. One finding at least has an answer."""
    lead, *others = (finding for finding in findings if finding.answer)
    chart = next(filter(None, (finding.chart() for finding in (lead, *others))), None)
    shown, later = warnings[:MOST_WARNINGS], warnings[MOST_WARNINGS:]
    also = list(map(_in_brief, others))
    trust: list[Block] = [Paragraph(text, "warning") for text in shown]
    if later:
        trust.append(Paragraph(f"Read the {counted(len(later), 'further caution')} after this page too.", "warning"))
    page = [
        Heading(lead.title),
        Paragraph(lead.answer, "lead"),
        *comment,
        *lead.details,
        *filter(None, [chart]),
        *_under("How far to trust it", [*_listed(lead.trust), *trust]),
        *_under("What to do next", _listed(lead.next_steps)),
        *_under("Also found", _listed(also[:MOST_OTHER_FINDINGS])),
    ]
    rest = _under("Further cautions", _listed(later)) + _under("Further findings", _listed(also[MOST_OTHER_FINDINGS:]))
    return page, rest


def _in_brief(finding: Finding) -> str:
    """The title is left off where the answer names its subject too."""
    return finding.answer if finding.title.split()[-1] in finding.answer else f"{finding.title}: {finding.answer}"


def _listed(sentences: Sequence[str]) -> list[Block]:
    return [Bullets(items)] if (items := list(dict.fromkeys(filter(None, sentences)))) else []


def _under(heading: str, blocks: list[Block]) -> list[Block]:
    return [Heading(heading), *blocks] if blocks else []
