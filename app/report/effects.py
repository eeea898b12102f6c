"""The chapter on the factors' effects, once the user has looked at them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from app.report.blocks import Block, Bullets, Figure, Heading, Paragraph, Table, tabulated
from app.report.chapter import Chapter, Finding, Need, Section, featured
from app.screening.effects.charts import interaction_chart, main_effect_grid, shown_pair
from core.errors import InputError
from core.experiments.analysis.effects import Effects, analyse_effects, interaction
from core.experiments.analysis.tabulation import anova_table, level_table, pair_table, range_table
from core.models.regression.model import SIGNIFICANCE
from core.numbers import counted
from core.study.study import Study
from core.wording import said_once

MOST_PRINTED_PAIRS, MOST_PLOTTED = 5, 8
NEXT = "Fit a model and search it for the best settings, and then confirm those with a run."


def chapter(study: Study) -> Chapter:
    trials = study.modelling
    if trials.table is None or not study.screening.effects_seen:
        return Chapter()
    found: dict[str, Effects] = {}
    problems = []
    for target in trials.targets:
        try:
            found[target] = analyse_effects(trials.table, trials.choices, target, study.screening.effects)
        except InputError as error:
            problems.append(f"Effects on {target}: {error}")
    if not found:
        return Chapter([Finding(title="Effects", answer=problems[0], warnings=problems[1:])] if problems else [])
    in_full = [found[target] for target in featured(study, list(found))]
    others = [each for each in found.values() if not any(each is shown for shown in in_full)]
    first, pair = in_full[0], study.report.shown.pair
    blocks = _effects(in_full, pair)
    chart = next(each for each in blocks if isinstance(each, Figure))
    finding = Finding(
        title=f"What moves {first.target.name}",
        answer=first.summary,
        chart=lambda: chart,
        trust=[_basis(first), *first.notes],
        warnings=problems,
        next_steps=[NEXT],
    )
    return Chapter(
        [finding, *(Finding(title=f"What moves {each.target.name}", answer=each.summary) for each in in_full[1:])],
        [
            Section("effects", "Effects of the factors", [*blocks, *_overview(others, first.notes)]),
            Section("anova", "Analysis of variance and level means", partial(_tables, found), Need.ON_REQUEST),
            Section(
                "all-effects",
                "Effects on the other responses",
                partial(_effects, others, pair) if others else [],
                Need.ON_REQUEST,
            ),
        ],
    )


def _basis(effects: Effects) -> str:
    runs = counted(len(effects.runs.y), "run")
    if not effects.anova.error.freedom:
        return f"All {runs} went into the effects. None is left to tell them from chance."
    return f"From {runs}. An effect is called clear if chance alone would give it less than once in twenty."


def _main_effects(effects: Effects) -> Figure:
    plotted = effects.factors[:MOST_PLOTTED]
    grid = main_effect_grid(replace(effects, factors=plotted), len(plotted) if len(plotted) <= 5 else 4)
    which = "each factor" if len(plotted) == len(effects.factors) else f"the {len(plotted)} strongest factors"
    adjusted = " Each run is drawn less what the model puts down to everything else." * effects.runs_are_adjusted
    return Figure(grid, f"Mean {effects.target.name} along {which}.{adjusted}")


def _effects(responses: list[Effects], wanted_pair: tuple[str, ...]) -> list[Block]:
    blocks: list[Block] = []
    for effects in responses:
        ranges = range_table(effects)
        blocks += [
            Heading(f"Effects on {effects.target.header}"),
            Paragraph(effects.summary, "lead"),
            _main_effects(effects),
            tabulated(replace(ranges, rows=ranges.rows[:MOST_PLOTTED])),
            Bullets(effects.notes, cautionary=True),
        ]
        if len(effects.factors) > 1 and (wanted_pair or _interacts(effects)):
            places = shown_pair(effects, wanted_pair)
            if (pair := interaction(effects, *places)).means is not None:
                blocks.append(Figure(interaction_chart(effects, *places, pair.means), pair.note, 220))
    return blocks


def _interacts(effects: Effects) -> bool:
    return any(effects.anova.pairs[pair].p < SIGNIFICANCE for pair in effects.anova.pairs_in_model)


def _overview(responses: list[Effects], told: Sequence[str]) -> list[Block]:
    if not responses:
        return []
    notes = said_once((each.target.name, note) for each in responses for note in each.notes if note not in told)
    return [
        Heading("The other responses"),
        Table(("Response", "Finding"), [(each.target.name, each.summary) for each in responses]),
        Bullets(notes, cautionary=True),
    ]


def _tables(found: dict[str, Effects]) -> list[Block]:
    blocks: list[Block] = []
    for target, effects in found.items():
        blocks += [Heading(target), *(tabulated(table(effects)) for table in (anova_table, level_table))]
        if len(effects.factors) > MOST_PLOTTED:
            blocks.append(tabulated(range_table(effects)))
        if _interacts(effects):
            blocks.append(tabulated(pair_table(effects, MOST_PRINTED_PAIRS)))
    return blocks
