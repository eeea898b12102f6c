"""The report on a calibration: the parameters and the match first. Nobody operates a machine by it."""

from dataclasses import replace
from functools import partial

from app.calibration.charts import corner_grid, match_grid, verification_grid
from app.plots.chart import Grid
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, tabulated
from app.report.chapter import Chapter, Finding, Need, Section
from core.calibration.results import Calibration
from core.calibration.tabulation import (
    earlier_sets_table,
    matches_table,
    parameters_table,
    set_text,
    verification_table,
)
from core.calibration.verification import Verification
from core.calibration.wording import as_typed, headline
from core.errors import InputError
from core.numbers import counted
from core.study.calibrating import Calibrating
from core.study.study import Study
from core.wording import PRINTED_LINE
from core.workers.tasks import Runner

MOST_ON_THE_FIRST_PAGE = 4
METHOD = (
    "Gaussian processes stand in for the simulation between its runs. The intervals count the measurements' error, "
    "that of the stand-ins, the scatter between runs, and what the simulation cannot match."
)


def with_answer(study: Study) -> Study:
    """A calibration that is asked for belongs in the report, even if nobody has looked at its answer."""
    try:
        return Calibrating(study).answered(Runner())
    except InputError:
        return study


def chapter(study: Study) -> Chapter:
    calibrating = Calibrating(study)
    if not (answer := calibrating.answer):
        return Chapter()
    verifications = calibrating.verifications(Runner())
    latest, figure = verifications[0], _match_figure(answer)
    caption = f"From {counted(answer.runs, 'simulated run')}."
    finding = Finding(
        title="Calibration",
        answer=headline(answer, PRINTED_LINE),
        details=[replace(tabulated(parameters_table(answer)), caption=caption)],
        chart=partial(_first_matches, figure),
        trust=[*answer.findings, latest.headline],
        warnings=[answer.conflict, *answer.cautions, *latest.remarks],
        next_steps=[_next_step(answer, latest), answer.further_test],
    )
    blocks: list[Block] = [tabulated(matches_table(answer)), figure]
    if corner := corner_grid(answer, 480):
        blocks.append(Figure(corner, "The sets that match. A slanted cloud is a trade-off."))
    diagnostics = f"Split R-hat is {answer.r_hat:.3f} at worst, with {answer.effective_draws:,.0f} effective draws."
    blocks += [
        *_verification(verifications),
        Heading("What the answer rests on"),
        Facts(_facts(calibrating)),
        Bullets(answer.notes, cautionary=True),
        Paragraph(f"{METHOD} {diagnostics}", "note"),
    ]
    return Chapter([finding], [Section("calibration", "Calibration", blocks, Need.BASIS)])


def _next_step(answer: Calibration, verification: Verification) -> str:
    if answer.conflict:
        return "Do not use these values yet. Check the measurements, the ranges and the contact model."
    if verification.is_confirmed:
        return "Put the values into the deck, all together."
    if any(each.standing == "differs" or each.failed for each in verification.agreements):
        return "Do not use these values yet. Make more runs and verify again, or check the measurements' errors."
    return "Verify the values with runs of the solver before you put them into the deck."


def _match_figure(answer: Calibration) -> Figure:
    return Figure(match_grid(answer, 200), "The measurements, against what a run at the calibrated set should give.")


def _first_matches(figure: Figure) -> Figure:
    grid = figure.drawing
    if not isinstance(grid, Grid) or len(grid.charts) <= (most := grid.columns or MOST_ON_THE_FIRST_PAGE):
        return figure
    return Figure(replace(grid, charts=grid.charts[:most]), f"{figure.caption} The others are under Calibration.")


def _verification(verifications: list[Verification]) -> list[Block]:
    latest, *earlier = verifications
    blocks: list[Block] = [Paragraph(" ".join([latest.headline, *latest.remarks]))]
    if grid := verification_grid(latest):
        blocks += [tabulated(verification_table(latest)), Figure(grid, "The verification runs, against the lab.")]
    return [Heading("Verification"), *blocks, *([tabulated(earlier_sets_table(earlier))] if earlier else [])]


def _facts(calibrating: Calibrating) -> list[tuple[str, str]]:
    facts, question = [], calibrating.question
    for name in calibrating.measured_tests:
        experiment = calibrating.study.experiments[name]
        table, made = experiment.modelling.table, experiment.planning.runs_made
        assert table
        source = ", ".join(filter(None, [*made.campaign.files, made.solver])) if made else table.name
        facts.append(
            (
                "Runs" if len(calibrating.outlines) == 1 else f"Runs of {name}",
                " ".join([f"{source or name}.", *table.notes]),
            )
        )
    facts += [
        (f"Known: {each.parameter}", f"{as_typed(each.value)} ± {as_typed(each.error)}") for each in question.known
    ]
    facts += [("Constraint", text) for text in question.constraints]
    left_out = [
        each for each in calibrating.work.question.measurements if each.is_given and each not in question.measurements
    ]
    facts += [
        ("Measured, but left out", " at ".join(filter(None, [m.response, set_text(m.conditions)]))) for m in left_out
    ]
    return [*facts, ("Seed", str(question.seed))]
