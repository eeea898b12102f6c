from dataclasses import replace

import pytest

from core.errors import Cancelled, InputError
from core.study import modelling_steps
from core.study.modelling import Modelling
from core.tables.choices import Exclusion
from core.workers.tasks import Runner
from tests.app.surrogate.runs import ANGLE, MASS, modelling_of, write_runs

TO_THE_TEST = (modelling_steps.compare, modelling_steps.evaluate)


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return modelling_of(write_runs(tmp_path_factory.mktemp("runs") / "runs.csv"), (ANGLE, MASS))


@pytest.fixture(scope="module")
def fitted(fresh):
    return modelling_steps.run_steps(fresh, Runner(), TO_THE_TEST)


def with_settings(modelling, **changes):
    return replace(modelling, settings=replace(modelling.settings, **changes))


def without_row(modelling, row):
    return replace(modelling, choices=replace(modelling.choices, exclusions=(Exclusion((row,), "test"),)))


def test_a_change_makes_results_out_of_date_until_it_is_taken_back(fitted):
    other_table = replace(fitted, table=replace(fitted.table, columns=fitted.table.columns[::-1]))
    for changed in (with_settings(fitted, seed=1), without_row(fitted, 3), other_table):
        assert changed.out_of_date and not changed.surrogates and not changed.compared
        with pytest.raises(InputError, match="out of date"):
            changed.require_surrogates()
        restored = replace(changed, table=fitted.table, choices=fitted.choices, settings=fitted.settings)
        assert restored.require_surrogates() == fitted.surrogates


def test_confirming_a_guessed_role_changes_nothing(fitted):
    assert replace(fitted, choices=replace(fitted.choices, settled=(), doubts=(MASS,), reasons={MASS: "?"})).compared


def test_finished_work_is_not_done_again(fitted):
    assert modelling_steps.run_steps(fitted, Runner(), TO_THE_TEST) is fitted


def test_a_target_without_a_model_is_named(fitted):
    with pytest.raises(InputError, match="no model of 'mass"):
        replace(fitted, results={ANGLE: fitted.results[ANGLE]}).require_surrogates()
    with pytest.raises(InputError, match="no model yet"):
        Modelling().require_surrogates()


def test_a_pick_without_a_score_gives_way_to_the_recommendation(fitted):
    assert replace(fitted, picked={ANGLE: "XGBoost"}).chosen(ANGLE) == "Polynomial"


def test_looks_at_the_same_test_rows_are_counted_across_changes(fitted):
    def taken(modelling):
        return modelling_steps.run_steps(modelling, Runner(), TO_THE_TEST).result(ANGLE).tests_taken

    assert taken(fitted) == 1
    assert taken(with_settings(fitted, folds=4)) == 2
    assert taken(without_row(fitted, int(fitted.results[ANGLE].test_rows[0]))) == 2
    assert taken(with_settings(fitted, seed=1)) == 1
    assert taken(with_settings(fitted, test_share=0)) == 0


def test_progress_rises_and_carries_the_work_so_far(fresh):
    reports = []
    finished = modelling_steps.run_steps(fresh, Runner(reports.append))
    fractions = [report.fraction for report in reports]
    assert fractions == pytest.approx(sorted(fractions)) and fractions[-1] == pytest.approx(1)
    partials = [report.partial for report in reports if report.partial]
    assert not partials[0].compared and partials[-1].results is finished.results and finished.explained


def test_a_cancelled_run_resumes_with_the_targets_that_are_left(fresh, fitted):
    kept = []

    def stop_in_the_second(progress):
        kept.append(progress.partial)
        if MASS in progress.partial.results:
            runner.cancel()

    runner = Runner(stop_in_the_second)
    with pytest.raises(Cancelled):
        modelling_steps.compare(fresh, runner)
    resumed = modelling_steps.compare(kept[-1], Runner())
    assert resumed.results[ANGLE] is kept[-1].results[ANGLE]
    assert resumed.results[MASS].benchmark.entries[0].score == fitted.results[MASS].benchmark.entries[0].score


def test_running_a_stopped_comparison_again_never_shows_fewer_scores(tmp_path):
    compared = modelling_steps.compare(modelling_of(write_runs(tmp_path / "runs.csv")), Runner())
    result = compared.result(ANGLE)
    benchmark = replace(result.benchmark, entries=result.benchmark.entries[:2], complete=False)
    reports, runner = [], Runner()
    runner.on_progress = reports.append
    assert modelling_steps.compare(compared.with_result(replace(result, benchmark=benchmark)), runner).compared
    counts = [len(report.partial.result(ANGLE).benchmark.entries) for report in reports if report.partial]
    assert (counts[0], min(counts), counts[-1]) == (2, 2, 3)
