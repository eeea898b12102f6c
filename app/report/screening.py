"""The report on a table's optimum, its confirmation and the operator's sheet."""

from dataclasses import replace

from app.campaign.best_so_far import progress_chart
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, KeyFigures, Paragraph, Table, in_halves, tabulated
from app.report.chapter import Chapter, Finding, Need, Section
from app.report.design_space import chance_figure, setpoint_tiles
from app.report.settings_sheet import settings_sheet
from app.screening.optimise.axes import shown_axes
from app.screening.optimise.charts import confirmation_grid, contest_grid, optimum_chart
from app.surrogate.results.kernels import convergence_grid
from app.surrogate.use.charts import profile_grid
from core.benchmark.verdict import plain_name
from core.experiments.next_runs.wording import outlook_text
from core.optimisation.design_space.wording import fault_text, limits_text, remedy
from core.optimisation.results import Optimum
from core.optimisation.tabulation import (
    confirmations_table,
    contests_table,
    next_runs_table,
    optimum_table,
    results_table,
    settings_table,
)
from core.optimisation.wording import NO_GOAL, contest_finding, detail, headline, request_facts
from core.prediction.point import setting_text
from core.prediction.profile import profile, sweep_limits
from core.study.kernel_comparison import current_kernels, kernels_table
from core.study.optimising import Optimising
from core.study.study import Study
from core.wording import joined
from core.workers.tasks import Runner

MOST_TILES, MOST_PRINTED, MOST_PROFILED, MOST_PROFILED_RESPONSES = 8, 10, 5, 2
MOST_ACROSS, MOST_SIDE_BY_SIDE = 5, 3


def chapter(study: Study) -> Chapter:
    optimising = Optimising(study.experiment)
    optimum, findings, sections = optimising.optimum, [], []
    if optimum:
        chart = _telling_chart(optimising, optimum, study.report.shown.axes)
        findings.append(_finding(optimising, optimum, chart))
        title = "Design space" if optimum.design_space else "Best settings"
        need = Need.USUAL if len(optimum.proposals.factors) <= MOST_TILES else Need.ON_REQUEST
        sections += [
            Section("optimum", title, _optimum(optimising, optimum), Need.BASIS),
            Section("proposals", "Other proposals", _other_proposals(optimum, study.screening.chosen), need),
        ]
    elif verdict := optimising.verdict:
        findings.append(Finding(title="Confirmation", answer=verdict.headline, next_steps=[verdict.advice]))
    kernels = [block for target in study.modelling.targets for block in _kernels(study, target)]
    sections += [
        Section("confirmation", "Confirmation", _confirmation(optimising), Need.BASIS),
        Section("next-runs", "Next runs", _next_runs(optimising), Need.BASIS),
        Section("swarms", "Grey wolf against particle swarm", _contests(optimising)),
        Section("kernels", "GWO-SVR and PSO-SVR", kernels),
        Section("settings-sheet", "Settings sheet", settings_sheet(optimising), Need.ALWAYS),
    ]
    return Chapter(findings, sections)


def _finding(optimising: Optimising, optimum: Optimum, chart: Figure) -> Finding:
    chosen, space, verdict = optimising.screening.chosen, optimum.design_space, optimising.verdict
    tiles = [_tile(optimum, chosen, index) for index in range(len(optimum.proposals.factors))]
    figures = setpoint_tiles(optimum, space, chosen) if space else KeyFigures(tiles)
    listed = Paragraph(f"The settings sheet, at the end, lists the {len(tiles)} settings.")
    trust = [detail(optimum, chosen), *optimising.reassurances.values()]
    if space and space.shortfall:
        trust[0], step = fault_text(optimum, space, space.shortfall), remedy(space, space.shortfall)
    elif optimising.is_confirmed:
        step = "Put the settings to use. The settings sheet, at the end, is for the operator."
    elif verdict and any(map(optimising.is_at_chosen, optimising.confirmations)):
        step = verdict.advice
    else:
        step = "Make a run at these settings, to confirm them. The settings sheet, at the end, is for the operator."
    return Finding(
        title="Design space" if space else "Best settings",
        answer=headline(optimum, chosen),
        details=[
            *([Paragraph(limits_text(optimum))] if space else []),
            figures if len(tiles) <= MOST_TILES else listed,
        ],
        chart=lambda: chart,
        trust=[*trust, verdict.headline if verdict else ""],
        warnings=[*optimum.warnings(chosen), *optimising.doubts],
        next_steps=[step],
    )


def _telling_chart(optimising: Optimising, optimum: Optimum, axes: tuple[str, ...]) -> Figure:
    chosen = optimising.screening.chosen
    if optimum.design_space:
        return chance_figure(optimising, optimum)
    if len(optimum.traded) <= 1:
        return _profiles(optimising, optimum)
    caption = "On the Pareto front, one response can be improved only at the cost of another."
    return Figure(optimum_chart(optimum, chosen, shown_axes(optimum, axes)), caption, 280)


def _tile(optimum: Optimum, line: int, index: int) -> tuple[str, str]:
    factor = optimum.proposals.factors[index]
    return factor.label, setting_text(factor, optimum.proposals.x[line, index])


def _kernels(study: Study, target: str) -> list[Block]:
    if not (comparison := current_kernels(study.screening.kernels, study.modelling, target)):
        return []
    return [
        Heading(f"Kernels for {comparison.response.name}"),
        tabulated(kernels_table(comparison)),
        Figure(convergence_grid(comparison), "How the error falls as each swarm tunes the SVR."),
    ]


def _optimum(optimising: Optimising, optimum: Optimum) -> list[Block]:
    chosen, table = optimising.screening.chosen, optimising.modelling.table
    names: dict[str, list[str]] = {}
    for result, evaluation in optimising.modelling.tested:
        names.setdefault(plain_name(evaluation.final), []).append(result.target.name)
    models = "; ".join(f"{joined(responses)}: {model}" for model, responses in names.items())
    settings = tabulated(settings_table(optimum, chosen))
    asked = [fact for fact in request_facts(optimum, optimising.request) if fact[1] != NO_GOAL]
    blocks: list[Block] = [
        Paragraph(headline(optimum, chosen), "lead"),
        Paragraph(detail(optimum, chosen)),
        in_halves(settings.headers, settings.rows, settings_table(optimum, chosen).legend),
        tabulated(results_table(optimum, chosen)),
        Heading("What was asked", 3),
        Facts([*asked, ("Models", f"{models}, from {table and table.name}")]),
    ]
    return blocks + ([_profiles(optimising, optimum)] if len(optimum.traded) > 1 and not optimum.design_space else [])


def _profiles(optimising: Optimising, optimum: Optimum) -> Figure:
    point = optimum.proposals.point(optimising.screening.chosen)
    pairs = sorted(zip(optimising.searched, optimum.goals, strict=True), key=lambda pair: not pair[1].sign)
    aimed = [model for model, goal in pairs if goal.matters][:MOST_PROFILED_RESPONSES]
    curves = profile_grid(profile(aimed, point, sweep_limits(aimed, point)).strongest(MOST_PROFILED), MOST_PROFILED)
    caption = "What happens if one factor moves away from the proposed settings. The strongest come first."
    return Figure(replace(curves, cell_height=220 if len(aimed) == 1 else 135), caption)


def _other_proposals(optimum: Optimum, chosen: int) -> list[Block]:
    if len(optimum.proposals) == 1:
        return []
    if len(optimum.traded) != 1:
        return [_some_proposals(optimum)]
    caption = "The alternatives are clearly different settings that come close to the best."
    return [_some_proposals(optimum), Figure(optimum_chart(optimum, chosen), caption, 190)]


def _contests(optimising: Optimising) -> list[Block]:
    if not (contests := optimising.contests):
        return []
    return [
        Bullets([contest_finding(contest) for contest in contests]),
        Figure(contest_grid(contests), "The best value so far: the median of the seeds, and their range."),
        tabulated(contests_table(contests)),
    ]


def _some_proposals(optimum: Optimum) -> Table:
    most = MOST_PRINTED if len(optimum.proposals.factors) <= MOST_ACROSS else MOST_SIDE_BY_SIDE
    stride = 1 + len(optimum.others) // most
    others = optimum.others[stride // 2 :: stride]
    table = tabulated(optimum_table(optimum, [*range(len(optimum.names)), *others]))
    caption = f"{len(table.rows)} of the {len(optimum.proposals)} proposals. The study holds them all."
    return _upright(Table(table.headers, table.rows, caption * (len(others) < len(optimum.others)), bold_rows=[0]))


def _upright(table: Table) -> Table:
    """A few runs of many factors go side by side, where otherwise the table would be cut into many parts."""
    if len(table.headers) <= max(len(table.rows), MOST_ACROSS + 1):
        return table
    headers, *rows = zip(table.headers, *table.rows, strict=True)
    return Table(headers, rows, table.caption)


def _confirmation(optimising: Optimising) -> list[Block]:
    runs, verdict = optimising.confirmations, optimising.verdict
    if verdict is None:
        return []
    factors = list(dict.fromkeys(header for run in runs for header in run.expected.settings()))
    points = [
        {f.header: setting_text(f, value) for f, value in zip(r.expected.factors, r.expected.x[0], strict=True)}
        for r in runs
    ]
    settings = [[str(number), *(point.get(header, "") for header in factors)] for number, point in enumerate(points, 1)]
    return [
        Paragraph(verdict.headline, "lead"),
        tabulated(confirmations_table(runs, optimising.added)),
        _upright(Table(("Run", *factors), settings, "The settings of the confirmation runs.")),
        Figure(confirmation_grid(runs, optimising.optimum), "Each measurement against its predicted interval."),
    ]


def _next_runs(optimising: Optimising) -> list[Block]:
    if (runs := optimising.next_runs) is None:
        return []
    why = f"These runs would do most to improve the {optimising.purpose}, the most useful first."
    blocks: list[Block] = []
    if outlook := optimising.outlook(Runner()):
        blocks.append(Paragraph(outlook_text(outlook, optimising.added.count(False)), "lead"))
        if chart := progress_chart(outlook):
            blocks.append(Figure(chart, "The best measured result, and a forecast for runs chosen as these are.", 170))
    return [*blocks, _upright(replace(tabulated(next_runs_table(runs)), caption=why))]
