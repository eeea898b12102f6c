"""The page for the operator: what to set, what to expect, and room for what happened."""

from app.report.blocks import Block, Facts, Heading, PageBreak, Paragraph, Table
from core.prediction.point import setting_text
from core.study.optimising import Optimising

MOST_IN_ONE_COLUMN = 16
BLANK = "_" * 14


def settings_sheet(optimising: Optimising) -> list[Block]:
    if (optimum := optimising.optimum) is None:
        return []
    chosen, proposals = optimising.screening.chosen, optimum.proposals
    settings = [
        [factor.name, f"{setting_text(factor, value)} {factor.unit}".strip(), BLANK]
        for factor, value in zip(proposals.factors, proposals.x[chosen], strict=True)
    ]
    headers = ["Setting", "Set to", "As set"]
    if len(settings) > MOST_IN_ONE_COLUMN:
        # Two columns keep a long list on one page.
        half = -(-len(settings) // 2)
        pairs = zip(settings[:half], [*settings[half:], ["", ""]], strict=False)
        headers, settings = headers[:2] * 2, [left[:2] + right[:2] for left, right in pairs]
    predictions = [proposals.prediction(chosen, index) for index in range(len(proposals.responses))]
    results = [[each.target.name, each.value_text, each.interval_text, BLANK] for each in predictions]
    status = "A run has confirmed them." if optimising.is_confirmed else "No run has confirmed them yet."
    return [
        PageBreak(),
        Heading("Settings sheet", 1),
        Paragraph(f"{optimum.name(chosen)} settings. {status}", "lead"),
        *(Paragraph(text, "warning") for text in optimum.warnings(chosen)),
        Heading("1. Set"),
        Table(headers, settings),
        Heading("2. Measure"),
        Table(("Result", "Expected", "Usual range", "Measured"), results),
        Paragraph(
            "Nine runs in ten should fall in the usual range. If a result does not, check the settings and repeat "
            "the run. If it is outside again, tell the engineer."
        ),
        Heading("3. Sign"),
        Facts([(name, BLANK * 3) for name in ("Machine", "Operator", "Date")]),
        PageBreak(),
    ]
