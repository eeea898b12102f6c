from dataclasses import replace

import numpy as np
import pytest

from app.report import chapter, surrogate, use
from app.report.blocks import Bullets, Figure, KeyFigures, Paragraph, Table
from app.surrogate.results.captions import lone_member, making
from core.benchmark.results import Absence, Part
from core.granular.packing import Vessel
from core.study import modelling_steps
from core.study.study import Study
from core.tables.cleaning.findings import unconfirmed_inputs
from core.workers.tasks import Runner
from tests.app.report.chapters import page_texts, printed, said
from tests.app.surrogate.runs import ANGLE, FEW, MASS, modelling_of, write_runs
from tests.core.benchmark.test_verdict import scored
from tests.core.prediction.beds import fitted


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    return modelling_steps.compare(
        modelling_of(write_runs(tmp_path_factory.mktemp("runs") / "a.csv"), (ANGLE, MASS)), Runner()
    )


@pytest.fixture(scope="module")
def tested(compared):
    return modelling_steps.evaluate(compared, Runner())


def of_kind(blocks, kind):
    return [block for block in blocks if isinstance(block, kind)]


def words(blocks):
    paragraphs = [block.text for block in of_kind(blocks, Paragraph)]
    return " ".join(paragraphs + [item for block in of_kind(blocks, Bullets) for item in block.items])


def chapter_of(modelling):
    return surrogate.chapter(Study.of(modelling=modelling))


def test_the_first_page_says_what_each_model_is_good_for(tested):
    told = chapter_of(tested)
    angle, mass = told.findings[:2]
    assert "stand in for new runs" in angle.next_steps[0] and "confirm those with a run" in mass.next_steps[0]
    plain, angles = dict(angle.details[0].figures), tested.dataset(ANGLE).y
    assert f"to within {plain['9 in 10 predictions'].removeprefix('± ')} in 9 of 10" in angle.answer
    assert (plain["Verdict"], plain["Range of the runs"]) == ("Good", f"{angles.min():.0f} to {angles.max():.0f} deg")
    rmse = dict(of_kind(printed(told, "models"), KeyFigures)[0].figures)["RMSE"]
    assert float(rmse.removesuffix(" deg")) == pytest.approx(tested.evaluation(ANGLE).final.test.rmse, rel=0.01)
    assert "From 80 runs in a.csv" in said(told)


def test_many_targets_get_a_line_each(tested, monkeypatch):
    monkeypatch.setattr(chapter, "MOST_IN_FULL", 1)
    blocks = printed(chapter_of(tested), "models")
    (table,) = of_kind(blocks, Table)
    assert [(row[0], row[1][:4]) for row in table.rows] == [("angle", "Good"), ("mass", "Fair")]
    assert "Fair: Use the model to see trends" in words(blocks) and len(of_kind(blocks, Figure)) == 1


def test_a_doubt_about_the_inputs_reaches_the_manager(qapp, tested):
    doubted = replace(tested, choices=replace(tested.choices, doubts=("friction",)))
    first_page = page_texts(Study.of(modelling=doubted))[0]
    assert unconfirmed_inputs(doubted.choices) in first_page and "'friction'" in first_page


def test_a_vessel_filled_from_a_poor_model_says_so_on_the_first_page():
    x, noise = np.random.default_rng(0).uniform(size=(2, 30))
    modelling = fitted({"d50 [mm]": 2 + x, "porosity": 0.3 + noise / 5}, ("porosity",))
    study = Study.of(modelling=replace(modelling, use=replace(modelling.use, vessel=Vessel("volume", volume=1000))))
    assert "For 1000 cm³" in said(use.chapter(study)) and "poor" in said(use.chapter(study))
    assert surrogate.chapter(study).findings[0].chart().drawing.title == "Predicted against actual"


def test_a_second_look_at_the_test_set_reaches_the_manager(tested):
    again = modelling_steps.evaluate(replace(tested, picked={ANGLE: "Linear regression"}), Runner())
    assert "that score flatters it" in said(chapter_of(again))


def test_out_of_date_results_are_not_reported(tested):
    assert chapter_of(replace(tested, settings=replace(tested.settings, seed=1))) == chapter.Chapter()


def test_an_unfinished_study_reports_its_leaderboard_and_what_is_missing(compared):
    result = compared.result(ANGLE)
    benchmark = replace(result.benchmark, complete=False, absent=(Absence("SVR", "left out", "Too slow."),))
    blocks = surrogate.leaderboard_section(benchmark, None)
    (table,) = of_kind(blocks, Table)
    assert sorted(row[0] for row in table.rows) == sorted(FEW) and not of_kind(printed(chapter_of(compared)), Figure)
    for row, entry in zip(table.rows, benchmark.entries, strict=True):
        assert float(row[table.headers.index("RMSE")]) == pytest.approx(entry.score.rmse, rel=0.01)
    assert "stopped early" in words(blocks) and "SVR (left out): Too slow." in words(blocks)
    assert "has been tested yet" in said(chapter_of(compared))


def test_a_blend_of_one_model_says_so():
    benchmark, final = scored()
    final = replace(final, parts=(Part("MLP", 0.0, {}), Part("Ridge", 1.0, {})), tuning_trials=4)
    assert making(benchmark, final).endswith("no other member improved on Ridge, so that is the whole model.")
    assert lone_member(final) == "The blend came down to Ridge alone." and not lone_member(scored()[1])
