"""The report's sections on estimated forces."""

from app.force_chains.estimation import charts
from app.force_chains.estimation.wording import finding, newtons_sentence, scores_table, variants_table
from app.force_chains.wording import brief
from app.report.blocks import Block, Figure, Heading, Paragraph, tabulated
from core.contacts.estimation.results import METHOD_NAMES, Estimate, FeatureStudy, Trial
from core.contacts.estimation.scores import middling_bin
from core.contacts.run import Run
from core.errors import InputError
from core.study.forces import Forces
from core.study.study import Study


def forces_summary(study: Study) -> list[Block]:
    forces = Forces(study.contacts)
    blocks: list[Block] = []
    trial = forces.trial or next(filter(None, map(forces.trial_of, METHOD_NAMES)), None)
    if trial and forces.test_run and (trial.estimate.check or not forces.applied):
        blocks.append(Paragraph(" ".join(finding(trial.estimator, trial.estimate, forces.test_run))))
    if forces.applied:
        blocks.insert(0, Paragraph(" ".join(_applied_finding(forces))))
    return [Heading("Estimated forces"), *blocks] if blocks else []


def forces_section(study: Study) -> list[Block]:
    forces = Forces(study.contacts)
    blocks: list[Block] = []
    for trial in filter(None, map(forces.trial_of, METHOD_NAMES)):
        if forces.test_run and (trial.estimate.check or not forces.applied):
            blocks += _trial(trial, forces.test_run)
    if forces.feature_study:
        blocks += _feature_study(forces.feature_study)
    if forces.applied and forces.target_run:
        headline, detail = _applied_finding(forces)
        blocks += [
            Heading(f"Estimated forces of {brief(forces.target_run.name)}"),
            Paragraph(headline, "lead"),
            Paragraph(detail),
        ]
        blocks += _pictures(forces.applied, forces.target_run)
    return blocks


def _applied_finding(forces: Forces) -> tuple[str, str]:
    estimator, estimate, run = forces.estimator, forces.applied, forces.target_run
    assert estimator and estimate and run
    headline, detail = finding(estimator, estimate, run)
    try:
        return (
            f"{headline} {newtons_sentence(estimate, run, forces.contacts.estimation_choices.loading)}".strip(),
            detail,
        )
    except InputError:
        return headline, f"{detail} The forces are relative to each frame's mean."


def _trial(trial: Trial, test: Run) -> list[Block]:
    estimator, estimate = trial.estimator, trial.estimate
    headline, detail = finding(estimator, estimate, test)
    trained = ", ".join(map(brief, estimator.run_names))
    blocks: list[Block] = [
        Heading(f"Estimating forces: {METHOD_NAMES[estimator.method].lower()}"),
        Paragraph(headline, "lead"),
        Paragraph(f"It learnt from {trained}, and saw no force of {brief(test.name)}. {detail}"),
        *_pictures(estimate, test),
    ]
    if (check := estimate.check) and check.is_scored_by_bin:
        blocks += [
            tabulated(scores_table(trial)),
            Figure(charts.r_by_direction(trial), "R in each direction, from the x axis.", 240),
        ]
        if grid := charts.one_bin(estimate, test, middling_bin(check.bin_r)):
            blocks.append(Figure(grid, "The bin whose R is the median."))
    return blocks


def _pictures(estimate: Estimate, run: Run) -> list[Block]:
    blocks: list[Block] = [Paragraph(note, "warning") for note in estimate.notes]
    # The chapter shows the estimate of a 3D scan in space.
    if estimate.forces and (run.dimensions == 2 or estimate.check):
        last = len(run.frames) - 1
        blocks.append(Figure(charts.chains(estimate, run, last), "The last frame. A line's width shows its force."))
    plane = " in the x-z plane" if run.dimensions == 3 else ""
    if len(run.frames) > 1 or not estimate.forces:
        blocks.append(Figure(charts.four_roses(estimate, run), f"Summed force by direction{plane}, through the run."))
    return blocks


def _feature_study(study: FeatureStudy) -> list[Block]:
    return [
        Heading("What the per-bin networks rely on"),
        Paragraph(" ".join(("They were trained again on single inputs, and on a part of the frames.", *study.notes))),
        tabulated(variants_table(study)),
        Figure(charts.cumulative_curves(study, by_size=False), "By input. A curve further right is better.", 270),
        Figure(charts.cumulative_curves(study, by_size=True), "By the share of the training frames.", 250),
    ]
