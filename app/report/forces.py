"""The report's sections on estimated forces."""

from app.force_chains.estimation import charts
from app.force_chains.estimation.wording import finding, newtons_sentence, scores_table, variants_table
from app.force_chains.figures import Figures
from app.force_chains.wording import brief, frame_label
from app.report.blocks import Block, Figure, Heading, Paragraph, tabulated
from app.report.chapter import Chapter, Finding, Need, Section
from app.report.force_chains import in_space
from core.contacts.estimation.results import METHOD_NAMES, Estimate, FeatureStudy, Trial
from core.contacts.estimation.scores import middling_bin
from core.contacts.run import Run
from core.errors import InputError
from core.study.forces import Forces
from core.study.study import Study

APPLIED_NEXT = "Read the pattern of the chains rather than single forces, and check it against a measured load."
TESTED_NEXT = "Apply the estimator to a scan that is like these runs."


def chapter(study: Study) -> Chapter:
    forces = Forces(study.contacts)
    findings, applied, tests = list[Finding](), list[Block](), list[Block]()
    if forces.applied and forces.target_run:
        applied = _applied(study, forces.applied, forces.target_run)
        findings.append(_finding("Estimated forces", *_applied_finding(forces), applied, APPLIED_NEXT))
    trials = sorted(filter(None, map(forces.trial_of, METHOD_NAMES)), key=lambda trial: trial is not forces.trial)
    for trial in trials:
        if forces.test_run and (trial.estimate.check or not forces.applied):
            blocks, said = _trial(trial, forces.test_run), finding(trial.estimator, trial.estimate, forces.test_run)
            findings += [_finding("Estimating forces", *said, blocks, TESTED_NEXT)] * (not tests)
            tests += blocks
    inputs = _feature_study(forces.feature_study) if forces.feature_study else []
    return Chapter(
        findings,
        [
            Section("estimated-forces", "Estimated forces", applied, Need.BASIS),
            Section("estimator-tests", "Tests of the estimators", tests),
            Section("estimator-inputs", "What the per-bin networks rely on", inputs),
        ],
    )


def _finding(title: str, headline: str, detail: str, blocks: list[Block], next_step: str) -> Finding:
    return Finding(
        title=title,
        answer=headline,
        chart=lambda: next((block for block in blocks if isinstance(block, Figure)), None),
        trust=[detail],
        warnings=[block.text for block in blocks if isinstance(block, Paragraph) and block.style == "warning"],
        next_steps=[next_step],
    )


def _applied(study: Study, estimate: Estimate, run: Run) -> list[Block]:
    contacts, forces = study.contacts, Forces(study.contacts)
    headline, detail = _applied_finding(forces)
    blocks: list[Block] = [
        Heading(f"Estimated forces of {brief(run.name)}"),
        Paragraph(headline, "lead"),
        Paragraph(detail),
    ]
    estimated = forces.estimated_run
    frame = study.report.shown.frame_of(estimated or run)
    if estimated and (figures := Figures(estimated, contacts.rose)).is_spatial:
        blocks.append(in_space(figures, contacts.viewpoint, frame))
    return blocks + _pictures(estimate, run, frame)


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
        *_pictures(estimate, test, len(test.frames) - 1),
    ]
    if (check := estimate.check) and check.is_scored_by_bin:
        blocks += [
            tabulated(scores_table(trial)),
            Figure(charts.r_by_direction(trial), "R in each direction, from the x axis.", 240),
        ]
        if grid := charts.one_bin(estimate, test, middling_bin(check.bin_r)):
            blocks.append(Figure(grid, "The bin whose R is the median."))
    return blocks


def _pictures(estimate: Estimate, run: Run, frame: int) -> list[Block]:
    blocks: list[Block] = [Paragraph(note, "warning") for note in estimate.notes]
    # The estimate of a 3D scan is shown in space.
    if estimate.forces and (run.dimensions == 2 or estimate.check):
        caption = f"At {frame_label(run, frame)}. A line's width shows its force."
        blocks.append(Figure(charts.chains(estimate, run, frame), caption))
    plane = " in the x-z plane" if run.dimensions == 3 else ""
    if len(run.frames) > 1 or not estimate.forces:
        blocks.append(Figure(charts.four_roses(estimate, run), f"Summed force by direction{plane}, through the run."))
    return blocks


def _feature_study(study: FeatureStudy) -> list[Block]:
    return [
        Paragraph(" ".join(("They were trained again on single inputs, and on a part of the frames.", *study.notes))),
        tabulated(variants_table(study)),
        Figure(charts.cumulative_curves(study, by_size=False), "By input. A curve further right is better.", 270),
        Figure(charts.cumulative_curves(study, by_size=True), "By the share of the training frames.", 250),
    ]
