"""The SOURCEs of `calibrate`, gathered in one study. Nothing that the study held is replaced."""

import argparse
from dataclasses import dataclass, field
from pathlib import Path

from app.cli.question_options import measured_names
from app.cli.table_options import choices_from, table_from
from core.campaigns.decks.telling import is_campaign, is_deck
from core.campaigns.file import read_campaign
from core.errors import InputError
from core.study.experiment import Experiment
from core.study.file import SUFFIX, open_study
from core.study.modelling import Modelling
from core.study.solver_runs import takes_runs
from core.study.solver_setup import name_of, with_campaign
from core.study.study import Study
from core.tables.cells import fold
from core.tables.folding.finding import suggest_curves
from core.tables.roles.guessing import with_role


@dataclass
class Sources:
    study: Study
    tests: list[str] = field(default_factory=list)
    """The tables that the command named."""
    campaigns: list[str] = field(default_factory=list)
    """Those of them that came as a campaign file, and so may be run."""


def gather(arguments: argparse.Namespace) -> Sources:
    out, paths = arguments.out, arguments.source
    studies = [path for path in paths if path.suffix.lower() == SUFFIX]
    home = out if out and out.exists() and out.stat().st_size else next(iter(studies), None)
    sources = Sources(open_study(home) if home else Study())
    for path in paths:
        if path in studies and home and path.resolve() == home.resolve():
            sources.tests += _tables_of(sources.study, arguments.workspace)
        elif path in studies:
            _add_study(sources, open_study(path), path, arguments.workspace)
        elif path.suffix.lower() == ".toml" or (path.is_file() and is_campaign(path)):
            _add_campaign(sources, path, out)
        elif path.is_file() and is_deck(path):
            raise InputError(f"{path.name} is a deck. Give a campaign file for it, or drop it on the window.")
        else:
            _add(sources, path.stem, Experiment(modelling=_modelling(path, arguments)))
    sources.tests = list(dict.fromkeys(sources.tests))
    return sources


def _tables_of(study: Study, name: str | None) -> list[str]:
    return [study.viewing(name).in_view] if name else list(study.experiments)


def _add_study(sources: Sources, study: Study, path: Path, workspace: str | None) -> None:
    work, names = study.calibration, _tables_of(study, workspace)
    for name in (name for name in names if not study.experiments[name].is_empty):
        # Tables that `fit` made all have one name, so they take their files'.
        work = work.with_test_renamed(
            name, _add(sources, path.stem if len(names) == 1 else name, study.experiments[name])
        )
    if not sources.study.calibration.is_begun:
        sources.study = sources.study.with_parts(calibration=work)


def _add(sources: Sources, name: str, experiment: Experiment) -> str:
    """Returns its name. A table with the same data and choices is there already."""
    study, basis = sources.study, experiment.modelling.basis
    same = next((old for old, each in study.experiments.items() if basis and each.modelling.basis == basis), None)
    if not same:
        study = _with_table(study, name)
        same, sources.study = study.in_view, study.with_experiment(study.in_view, experiment)
    sources.tests.append(same)
    return same


def _with_table(study: Study, name: str) -> Study:
    is_blank = len(study.experiments) == 1 and study.experiment.is_empty
    return study.with_table_renamed(name) if is_blank else study.with_new_table(name)


def _add_campaign(sources: Sources, path: Path, out: Path | None) -> None:
    campaign, study = read_campaign(path), sources.study
    deck = campaign.folder, campaign.files
    same = [
        name
        for name, each in study.experiments.items()
        if (old := each.planning.solving) and takes_runs(each) and name not in sources.campaigns
        if (old.campaign.folder, old.campaign.files) == deck
    ]
    # Two campaigns of one deck, such as two loads, each keep their own table.
    exact = [name for name in same if (old := study.experiments[name].planning.solving) and old.campaign == campaign]
    name = name_of(campaign, path)
    study = (
        study.viewing(next(each for each in (*exact, name, *same) if each in same))
        if same
        else _with_table(study, name)
    )
    sources.study = with_campaign(study, campaign, None, out or path.parent / f"{name}{SUFFIX}")
    sources.tests.append(study.in_view)
    sources.campaigns.append(study.in_view)


def _modelling(path: Path, arguments: argparse.Namespace) -> Modelling:
    table = table_from(arguments, path)
    curves = {fold(text.partition("=")[0].rpartition("/")[2]) for text in arguments.curve}
    if (found := suggest_curves(table)) and (found.sure or curves & {fold(column.name) for column in table.columns}):
        table = table_from(argparse.Namespace(**vars(arguments) | {"along": found.along}), path)
    choices, wanted = choices_from(arguments, table), set(map(fold, measured_names(arguments)))
    measured = [
        c.header for c in table.columns if wanted & {fold(c.name), fold(c.header)} and c.header not in choices.targets
    ]
    return Modelling(table, with_role(table, choices, measured, "target") if measured else choices)
