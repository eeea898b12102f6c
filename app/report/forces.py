"""The report's sections on estimated forces."""

from dataclasses import replace

from app.force_chains.estimation import charts
from app.force_chains.estimation.wording import advice, finding, newtons_sentence, scores_table, variants_table
from app.force_chains.figures import Figures
from app.force_chains.viewing.comparison import with_estimate
from app.force_chains.wording import brief, frame_name, without_options
from app.report.blocks import Block, Facts, Figure, Heading, Paragraph, tabulated
from app.report.chapter import Chapter, Finding, Need, Section
from app.report.force_chains import as_left, side_by_side
from core.contacts.estimation.results import METHOD_NAMES, Estimate, FeatureStudy, Loading, Trial
from core.contacts.estimation.scores import middling_bin
from core.contacts.run import Run
from core.errors import InputError
from core.study.contacts import through_run
from core.study.forces import Forces
from core.study.study import Study

APPLIED_NEXT = "Read the pattern of the chains rather than single forces, and check it against a measured load."
GIVE_LOAD = "For newtons, complete the Apply step with the confining stress or, for a bed, the particles' density."
DARKER = "The darker, the greater the force."
SMOOTHER = "These forces are estimated, not measured. Estimates are smoother than the truth: the greatest are too low."
TESTED_NEXT = "Apply the estimator to a scan that is like these runs."


def chapter(study: Study) -> Chapter:
    forces = Forces(study.contacts)
    findings, applied, tests = list[Finding](), list[Block](), list[Block]()
    if forces.applied and forces.target_run:
        found, applied = _applied(study, forces.applied, forces.target_run)
        findings.append(found)
    trials = sorted(filter(None, map(forces.trial_of, METHOD_NAMES)), key=lambda trial: trial is not forces.trial)
    for trial in trials:
        if forces.test_run and (trial.estimate.check or not forces.applied):
            headline, detail = finding(trial.estimator, trial.estimate, forces.test_run)
            blocks = _trial(trial, forces.test_run, headline, detail)
            findings += [_finding("Estimating forces", headline, [detail], blocks, [TESTED_NEXT])] * (not tests)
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


def _finding(title: str, headline: str, trust: list[str], blocks: list[Block], next_steps: list[str]) -> Finding:
    return Finding(
        title=title,
        answer=headline,
        chart=lambda: next((block for block in blocks if isinstance(block, Figure)), None),
        trust=trust,
        warnings=[block.text for block in blocks if isinstance(block, Paragraph) and block.style == "warning"],
        next_steps=list(filter(None, next_steps)),
    )


def _applied(study: Study, estimate: Estimate, run: Run) -> tuple[Finding, list[Block]]:
    contacts, forces = study.contacts, Forces(study.contacts)
    assert forces.estimator
    loading, estimated = contacts.estimation_choices.loading, forces.estimated_run
    headline, detail = finding(forces.estimator, estimate, run)
    try:
        newtons = newtons_sentence(estimate, run, loading)
        to_give = advice(estimate) if newtons else GIVE_LOAD * bool(estimated and not run.has_forces)
    except InputError as error:
        newtons, to_give = "", without_options(str(error))
    frame, pictures = study.report.shown.frame_of(estimated or run), list[Block]()
    answer = f"{headline} {newtons}".strip()
    if estimated and (run.dimensions == 3 or not estimate.check):
        figures = Figures(estimated, charts.of_estimate(contacts.rose))
        pictures.append(chains := as_left(figures, contacts, frame))
        if not estimate.check:
            in_space = figures.is_spatial and not contacts.rose.plane
            answer = f"{newtons} {figures.finding(frame, figures.spherical_rose(frame) if in_space else None)}".strip()
            pictures = [replace(chains, caption=f"The chains of {brief(estimated.name)}, and their rose. {DARKER}")]
            compared = with_estimate(contacts.compared, contacts)
            if len(run.frames) > 1 and not (len(compared) > 1 and compared[0][0].estimated):
                pictures += side_by_side(through_run(estimated), figures.settings, chains=False)
    if estimate.check or not estimated:
        pictures += _pictures(estimate, run, frame)
    blocks = [
        Heading(f"Estimated forces of {brief(run.name)}"),
        Paragraph(answer, "lead"),
        Paragraph(detail if estimate.check else f"{headline} {detail}"),
        *_warnings(estimate),
        *_given(loading),
        *pictures,
    ]
    trust = [SMOOTHER if estimated else "", detail]
    return _finding("Estimated forces", answer, trust, blocks, [to_give, APPLIED_NEXT]), blocks


def _given(loading: Loading) -> list[Block]:
    """What the user told the estimator, beside the load that the answer names."""
    facts = [] if loading.friction is None else [("Friction, as given", f"{loading.friction:g}")]
    if loading.confining_stress and loading.axial_stress:
        facts.append(("Axial stress, as given", f"{loading.axial_stress / 1e3:g} kPa"))
    return [Facts(facts)] if facts else []


def _trial(trial: Trial, test: Run, headline: str, detail: str) -> list[Block]:
    estimator, estimate = trial.estimator, trial.estimate
    trained = ", ".join(map(brief, estimator.run_names))
    blocks: list[Block] = [
        Heading(f"Estimating forces: {METHOD_NAMES[estimator.method].lower()}"),
        Paragraph(headline, "lead"),
        Paragraph(f"It learnt from {trained}, and saw no force of {brief(test.name)}. {detail}"),
        *_warnings(estimate),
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


def _warnings(estimate: Estimate) -> list[Block]:
    return [Paragraph(note, "warning") for note in estimate.notes]


def _pictures(estimate: Estimate, run: Run, frame: int) -> list[Block]:
    blocks: list[Block] = []
    if estimate.forces:
        caption = f"{frame_name(run, frame)}. A line's width shows its force."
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
