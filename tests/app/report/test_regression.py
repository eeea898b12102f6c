import numpy as np

from app.report.blocks import Heading
from app.report.regression import chapter
from core.experiments.analysis import regression
from core.experiments.analysis.settings import EffectsSettings
from core.models.regression.choice import RegressionChoice
from core.study.experiment import Screening
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.app.report.chapters import printed


def test_of_many_responses_only_the_one_in_view_and_the_edited_ones_print_unasked():
    random = np.random.default_rng(0)
    x = random.uniform(size=(2, 12))
    results = {name: x.sum(axis=0) + random.normal(0, 0.05, 12) for name in "pqrs"}
    table = make_table("trial", {"a": x[0], "b": x[1]} | results)
    effects = EffectsSettings(regressions={"s": RegressionChoice((("a",),))}, regression_seen=True)
    modelling = Modelling(table, guess_choices(table, list(results), ["a", "b"]))
    found = chapter(Study.of(modelling=modelling, screening=Screening(effects=effects)))

    def headings(key):
        return [block.text[-1] for block in printed(found, key) if isinstance(block, Heading)]

    assert headings("regression") == ["p", "s"] and headings("regression-details") == ["p", "q", "r", "s"]


def test_a_regression_is_scored_once_for_all_previews_and_again_when_its_runs_change(monkeypatch):
    def figures(noise):
        random = np.random.default_rng(1)
        x = random.uniform(size=12)
        table = make_table("trial", {"a": x, "p": x + random.normal(0, noise, 12)})
        screening = Screening(effects=EffectsSettings(regression_seen=True))
        study = Study.of(modelling=Modelling(table, guess_choices(table, ["p"], ["a"])), screening=screening)
        return printed(chapter(study), "regression")[1].text

    scorings, score = [], regression._on_unseen_runs
    monkeypatch.setattr(regression, "_on_unseen_runs", lambda *given: scorings.append(given) or score(*given))
    assert figures(0.05) == figures(0.05) and len(scorings) == 1
    assert figures(0.1) != figures(0.05) and len(scorings) == 2
