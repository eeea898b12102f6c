"""The page for the operator: what to set, what to expect, and room for what happened."""

from itertools import zip_longest

from app.report.blocks import Block, Heading, KeyFigures, OnePage, Paragraph, Table, in_halves
from core.numbers import and_unit
from core.optimisation.design_space.wording import ranges_table, safe_ranges, safety_headline
from core.optimisation.results import Proposals
from core.prediction.point import setting_text
from core.study.optimising import Optimising

MOST_TILES = 16
BLANK = "_" * 14
BY_USUAL_RANGE = (
    "Nine runs in ten should fall in the usual range. If a result does not, check the settings and repeat the run. "
    "If it is outside again, tell the engineer."
)
BY_LIMITS = (
    "The usual range is for exactly these settings. If a result is not as wanted, check the settings and repeat the "
    "run. If it fails again, tell the engineer."
)
"""Settings that wander, or lie elsewhere in their safe ranges, leave the usual range with nothing amiss."""


def settings_sheet(optimising: Optimising) -> list[Block]:
    if (optimum := optimising.optimum) is None:
        return []
    chosen, proposals = optimising.screening.chosen, optimum.proposals
    predictions = [proposals.prediction(chosen, index) for index in range(len(proposals.responses))]
    results = {
        "Result": [each.target.name for each in predictions],
        "Expected": [each.value_text for each in predictions],
        "Usual range": [each.interval_text for each in predictions],
        "Wanted": [
            goal.demand and and_unit(goal.demand.removeprefix("of "), each.target.unit)
            for goal, each in zip(optimum.goals, predictions, strict=True)
        ],
        "Measured": [BLANK] * len(predictions),
    }
    if not any(results["Wanted"]):
        del results["Wanted"]
    status = "These settings are confirmed." if optimising.is_confirmed else "No run has confirmed these settings yet."
    space, warnings = optimum.design_space, optimum.warnings(chosen)
    ranges = safe_ranges(optimum, space) if space and not chosen else []
    if space and space.shortfall:
        warnings.insert(0, safety_headline(optimum, space, chosen))
    kept = ranges_table(optimum, space, chosen).legend if space else ""
    blocks: list[Block] = [
        Paragraph(f"Proposal: {optimum.name(chosen)}. {status}", "lead"),
        *(Paragraph(text, "warning") for text in warnings),
        Heading("1. Set"),
        _settings(proposals, chosen, ranges),
        *([Paragraph(kept)] if kept else []),
        Heading("2. Measure"),
        Table(tuple(results), list(zip(*results.values(), strict=True))),
        Paragraph(BY_LIMITS if space else BY_USUAL_RANGE),
        Table(("Machine", "Operator", "Date", "Set differently"), [[BLANK] * 4]),
    ]
    return [OnePage(blocks)]


def _settings(proposals: Proposals, line: int, ranges: list[str]) -> Block:
    """In large type if they are few, and otherwise in two columns."""
    settings = [
        (factor.name + (f", safe: {safe}" if safe else ""), and_unit(setting_text(factor, value), factor.unit))
        for factor, value, safe in zip_longest(proposals.factors, proposals.x[line], ranges)
    ]
    return KeyFigures(settings) if len(settings) <= MOST_TILES else in_halves(("Setting", "Set to"), settings)
