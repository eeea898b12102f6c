from dataclasses import replace

import numpy as np

from core.campaigns.campaign import Campaign, Parameter, Result
from core.campaigns.progress import Run
from core.campaigns.reading.results import ReadCurve
from core.study.file import open_study, save_study
from core.study.solver_runs import Arrival, count_news, with_runs, with_solving
from core.study.solving import Solving
from core.study.study import Study
from core.tables.updating import reload_table

FORCE = Result(name="force", file="out.csv", x="gap", y="f")


def campaign_of(folder, *results):
    return Campaign(
        folder=str(folder), command="solve", parameters=(Parameter(name="k", low=0, high=9),), results=results
    )


def run(number, folder, name="force"):
    x = np.linspace(0, 1, 3 + number)
    curves = {name: ReadCurve(x, number * x, ("gap [mm]", "f [N]"))}
    return Run(number=number, values={"k": float(number)}, folder=folder, state="ok", curves=curves)


def arrive(study, campaign, runs):
    study = with_solving(study, Solving(campaign=campaign, folder=campaign.folder))
    return with_runs(study, study.in_view, Arrival(campaign=campaign, deck="a", runs=runs))


def ends(modelling, header="force"):
    runs = modelling.curve_runs(header)
    return [(k, curve.y[-1]) for k, curve in zip(runs.x[:, 0], runs.curves, strict=True)]


def test_curves_stay_with_their_runs_as_more_arrive_and_through_a_save_and_a_reload(tmp_path):
    campaign = campaign_of(tmp_path, FORCE)
    failed = Run(number=2, values={"k": 2.0}, folder=tmp_path, state="failed", failure="crashed")
    study = arrive(Study(), campaign, [failed, run(3, tmp_path), run(5, tmp_path)])
    assert study.modelling.curve_targets == ("force",) and not study.modelling.targets
    # The folder of run 3 is gone, and run 1 ends late.
    study = arrive(study, campaign, [run(1, tmp_path), failed, run(5, tmp_path)])
    save_study(study, tmp_path / "s.grainfit")
    modelling = open_study(tmp_path / "s.grainfit").modelling
    table, choices = reload_table(modelling.table, modelling.choices)
    assert ends(modelling) == ends(replace(modelling, table=table, choices=choices)) == [(3, 3), (5, 5), (1, 1)]
    runs = modelling.curve_runs("force")
    assert (runs.along.label, runs.target.label) == ("gap [mm]", "force [N]")


def test_a_renamed_curve_is_news_and_keeps_the_runs_whose_folders_are_gone(tmp_path):
    study = arrive(Study(), campaign_of(tmp_path, FORCE), [run(1, tmp_path), run(2, tmp_path)])
    renamed, runs = campaign_of(tmp_path, replace(FORCE, name="load")), [run(2, tmp_path, "load")]
    assert count_news(study.experiments[study.in_view], Arrival(campaign=renamed, deck="a", runs=runs))
    assert ends(arrive(study, renamed, runs).modelling, "load") == [(1, 1), (2, 2)]
