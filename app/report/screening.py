"""The report on a table's optimum, its confirmation and the operator's sheet."""

from dataclasses import replace

from app.campaign.best_so_far import progress_chart
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, KeyFigures, Paragraph, Table, tabulated
from app.report.design_space import design_space_blocks, setpoint_tiles
from app.report.settings_sheet import settings_sheet
from app.report.trials import design_section, effects_section
from app.screening.optimise.charts import confirmation_grid, contest_grid, optimum_chart
from app.surrogate.results.kernels import convergence_grid
from app.surrogate.use.charts import profile_grid
from core.benchmark.verdict import plain_name
from core.experiments.next_runs.wording import outlook_text
from core.optimisation.results import Optimum
from core.optimisation.tabulation import (
    confirmations_table,
    contests_table,
    next_runs_table,
    optimum_table,
    results_table,
    settings_table,
)
from core.optimisation.wording import contest_finding, detail, headline, request_facts
from core.prediction.point import setting_text
from core.prediction.profile import profile, sweep_limits
from core.study.kernel_comparison import current_kernels, kernels_table
from core.study.optimising import Optimising
from core.study.study import Study
from core.workers.tasks import Runner

MOST_TILES, MOST_PRINTED, MOST_PROFILED = 8, 10, 12
MOST_ACROSS, MOST_SIDE_BY_SIDE = 5, 3


def summary(study: Study) -> list[Block]:
    optimising = Optimising(study.experiment)
    optimum, chosen = optimising.optimum, study.screening.chosen
    confirmed = [Paragraph(optimising.verdict.headline)] if optimising.verdict else []
    if optimum is None:
        found = [*_paragraphs(effects_section(study), "lead")[:3], *confirmed]
        found = found or _paragraphs(design_section(study), "body")
        return [Heading("Screening"), *found] if found else []
    tiles = [_tile(optimum, chosen, index) for index in range(len(optimum.proposals.factors))]
    space = optimum.design_space
    figures = setpoint_tiles(optimum, space, chosen) if space else KeyFigures(tiles)
    unsafe = bool(space and space.shortfall)
    return [
        Heading("Design space" if space else "Best settings"),
        Paragraph(headline(optimum, chosen), "lead"),
        figures if len(tiles) <= MOST_TILES else Paragraph("The settings sheet lists the settings."),
        Paragraph(detail(optimum, chosen)),
        *_warnings(optimising, optimum),
        *confirmed,
        *(
            []
            if optimising.is_confirmed or unsafe
            else [Paragraph("Next: make a run at these settings, to confirm them.")]
        ),
    ]


def chapter(study: Study) -> list[Block]:
    optimising, blocks = Optimising(study.experiment), []
    if kernels := [block for target in study.modelling.targets for block in _kernels(study, target)]:
        blocks += [Heading("GWO-SVR and PSO-SVR", 1), *kernels]
    if later := [*_optimum(optimising), *_confirmation(optimising), *_next_runs(optimising)]:
        blocks += [Heading("Optimisation", 1), *later]
    return blocks + settings_sheet(optimising)


def _tile(optimum: Optimum, line: int, index: int) -> tuple[str, str]:
    factor = optimum.proposals.factors[index]
    return factor.label, setting_text(factor, optimum.proposals.x[line, index])


def _paragraphs(blocks: list[Block], style: str) -> list[Paragraph]:
    return [block for block in blocks if isinstance(block, Paragraph) and block.style == style]


def _kernels(study: Study, target: str) -> list[Block]:
    if not (comparison := current_kernels(study.screening.kernels, study.modelling, target)):
        return []
    return [
        Heading(f"Kernels for {comparison.response.name}"),
        tabulated(kernels_table(comparison)),
        Figure(convergence_grid(comparison), "How the error falls as each swarm tunes the SVR."),
    ]


def _optimum(optimising: Optimising) -> list[Block]:
    if (optimum := optimising.optimum) is None:
        return []
    chosen, surrogates, table = optimising.screening.chosen, optimising.searched, optimising.modelling.table
    evaluations = filter(None, map(optimising.modelling.evaluation, optimising.modelling.targets))
    models = "; ".join(f"{each.final.surrogate.target.name}: {plain_name(each.final)}" for each in evaluations)
    blocks: list[Block] = [
        Heading("Design space" if optimum.design_space else "Best settings"),
        Paragraph(headline(optimum, chosen), "lead"),
        Paragraph(detail(optimum, chosen)),
        *_warnings(optimising, optimum),
        *(design_space_blocks(optimising, optimum) if optimum.design_space else _proposal(optimum, chosen)),
        Heading("What was asked", 3),
        Facts([*request_facts(optimum, optimising.request), ("Models", f"{models}, from {table and table.name}")]),
    ]
    if len(optimum.proposals) > 1:
        blocks += [Heading("Other proposals", 3), _some_proposals(optimum)]
    if not optimum.design_space and len(optimum.proposals.factors) * len(surrogates) <= 2 * MOST_PROFILED:
        point = optimum.proposals.point(chosen)
        curves = profile_grid(profile(surrogates, point, sweep_limits(surrogates, point)))
        blocks.append(Figure(curves, "What happens if one factor moves away from the proposed settings."))
    if contests := optimising.contests:
        blocks += [
            Heading("Grey wolf against particle swarm"),
            Bullets([contest_finding(contest) for contest in contests]),
            Figure(contest_grid(contests), "The best value so far: the median of the seeds, and their range."),
            tabulated(contests_table(contests)),
        ]
    return blocks


def _proposal(optimum: Optimum, chosen: int) -> list[Block]:
    settings = settings_table(optimum, chosen)
    return [
        replace(tabulated(settings), caption=settings.legend),
        tabulated(results_table(optimum, chosen)),
        Figure(optimum_chart(optimum, chosen), _caption(optimum), 200 if len(optimum.traded) <= 1 else None),
    ]


def _warnings(optimising: Optimising, optimum: Optimum) -> list[Block]:
    texts = [*optimum.warnings(optimising.screening.chosen), *optimising.doubts]
    remarks = [Paragraph(text) for text in optimising.reassurances.values() if text]
    return [*remarks, *(Paragraph(text, "warning") for text in texts)]


def _caption(optimum: Optimum) -> str:
    if len(optimum.traded) > 1:
        return "On the Pareto front, one response can be improved only at the cost of another."
    return "The alternatives are clearly different settings that come close to the best."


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
        Heading("Confirmation"),
        Paragraph(verdict.headline, "lead"),
        tabulated(confirmations_table(runs, optimising.added)),
        _upright(Table(("Run", *factors), settings, "The settings of the confirmation runs.")),
        Figure(confirmation_grid(runs, optimising.optimum), "Each measurement against its predicted interval."),
    ]


def _next_runs(optimising: Optimising) -> list[Block]:
    if (runs := optimising.next_runs) is None:
        return []
    why = f"These runs would do most to improve the {optimising.purpose}, the most useful first."
    blocks: list[Block] = [Heading("Next runs")]
    if outlook := optimising.outlook(Runner()):
        blocks.append(Paragraph(outlook_text(outlook), "lead"))
        if chart := progress_chart(outlook):
            blocks.append(Figure(chart, "The best measured result, and a forecast for runs chosen as these are.", 170))
    return [*blocks, _upright(replace(tabulated(next_runs_table(runs)), caption=why))]
