import dataclasses
import json
import zipfile

import numpy as np
import pytest

from core.models.forms import Form
from core.study import codec
from core.study.calibrating import Calibrating
from core.study.file import open_study, save_study
from core.study.forces import Forces
from core.study.kernel_comparison import current_kernels
from core.study.optimising import Optimising
from core.study.solver_runs import takes_runs
from core.study.tags import TAGS
from tests.core.study.saved import BOTH, CALIBRATED, CAMPAIGN, MATCHED, STUDY

ROWS = {
    "surrogate": np.array([[0.2, 1.5], [0.5, 3.0], [1.2, 0.5]]),
    "screening": np.array([[350, 9, 0], [420, 12.5, 1], [560, 16, 0.0]]),
}


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    def opened(path):
        if request.param == "saved again":
            save_study(open_study(path), path := tmp_path / "again.grainfit")
        return open_study(path)

    return opened


def recorded(path):
    return json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))


def classes_in(value):
    if dataclasses.is_dataclass(value):
        return {type(value)} | classes_in([getattr(value, field.name) for field in dataclasses.fields(value)])
    items = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    return set().union(*map(classes_in, items))


def test_every_form_predicts_as_it_did_before_it_was_saved(opened):
    study = opened(BOTH)
    assert classes_in(study) >= set(Form.__args__[:9])
    for key, values in recorded(BOTH).items():
        name, target, model = key.split("/", 2)
        surrogate = study.experiments[name].modelling.result(target).evaluations[model].final.surrogate
        np.testing.assert_allclose(surrogate.interval(ROWS[name]), values, rtol=1e-9, err_msg=key)


def test_a_study_from_before_fields_were_added_opens(opened):
    study, rows = opened(STUDY), np.array([[0.2, 1.5], [0.5, 3.0], [0.85, 4.9], [1.2, 0.5]])
    for model, values in recorded(STUDY).items():
        surrogate = study.modelling.result("packing").evaluations[model].final.surrogate
        np.testing.assert_allclose(surrogate.interval(rows), values, rtol=1e-9, err_msg=model)
    assert Optimising(study.experiments["screening"]).next_runs and Forces(study.contacts).trial


def test_both_workspaces_open_whole_with_their_results_current(opened):
    study = opened(BOTH)
    assert list(study.experiments) == ["surrogate", "screening"] and study.report.author == "A lab"
    assert all(modelling.compared and modelling.explained and modelling.surrogates for modelling in study.modellings)
    assert study.modelling.use.typed_rows and study.modelling.use.vessel.width == 80
    trials = study.experiments["screening"]
    optimising = Optimising(trials)
    assert optimising.optimum and optimising.contests and len(optimising.next_runs) == 3
    assert optimising.request.constraints and len(optimising.confirmations) == 1
    assert len(trials.planning.sheet.x) == 36 and trials.planning.calculations and trials.screening.effects.pooled
    assert trials.modelling.choices.exclusions and trials.modelling.chosen("time [s]") == "Blend"
    assert current_kernels(trials.screening.kernels, trials.modelling, "time [s]")
    assert Forces(study.contacts).applied and study.contacts.panels


def test_an_old_calibration_keeps_its_measurement_its_confirmation_and_its_models(opened):
    study = opened(MATCHED)
    optimising, work = Optimising(study.experiments["surrogate"]), study.calibration
    (goal,), (run,) = [goal for goal in optimising.request.goals if goal.aim == "match"], optimising.confirmations
    (measured,), (check,) = Calibrating(study).measurements, work.checks
    assert (measured.response, measured.values, measured.error) == (goal.response, (goal.value,), goal.tolerance)
    assert check.parameters | {goal.response: check.results.values[0]} == run.as_row()
    assert work.earlier_set == check.parameters and optimising.surrogates and not optimising.optimum
    assert study.experiments["screening"].modelling.out_of_date


def test_a_campaign_opens_whole_with_its_results_current(opened):
    study, rows = opened(CAMPAIGN), np.array([[0.2, 5, 0], [0.5, 30, 1], [0.95, 2, 1.0]])
    modelling, planning = study.modelling, study.planning
    for surrogate, values in zip(modelling.surrogates, recorded(CAMPAIGN).values(), strict=True):
        np.testing.assert_allclose([*surrogate.interval(rows), surrogate.chance(rows)], values, rtol=1e-7)
    assert [each.log for each in modelling.surrogates[0].inputs] == [False, True, False]
    assert modelling.table.column("cost").cells()[0] == 0.95 != modelling.table.original("cost").cells()[0]
    assert planning.solving.campaign.results == planning.runs_made.campaign.results and takes_runs(study.experiment)
    assert planning.design.constraints == ("a * b <= 45",) and Optimising(study.experiment).optimum


def answers_of(study):
    blend = study.viewing("blend")
    space = Optimising(blend.experiment).optimum.design_space
    return {
        "parameters": [(each.low, each.best, each.high) for each in Calibrating(study).answer.parameters],
        "curves": [each.model.band(np.array([[2e7, 0.4, 0.2, 0.6]]))[:, 0, ::13] for each in study.modelling.curves],
        "blend": [each.interval(blend.planning.sheet.x[:2]) for each in blend.modelling.surrogates],
        "chances": space.chances,
    }


def test_curves_a_calibration_and_a_design_space_of_format_3_are_current(opened):
    answers = answers_of(opened(CALIBRATED))
    for name, values in recorded(CALIBRATED).items():
        np.testing.assert_allclose(answers[name], values, rtol=1e-7)


def test_a_file_holds_neither_class_names_nor_the_fingerprints_of_current_results(tmp_path, monkeypatch):
    save_study(open_study(BOTH), path := tmp_path / "a.grainfit")
    tags = set()
    json.loads(zipfile.ZipFile(path).read("study.json"), object_hook=lambda item: tags.add(item.get("$type")))
    assert tags - {None} <= set(TAGS.values())
    digest = codec._digest
    monkeypatch.setattr(codec, "_digest", lambda *parts: digest(b"another way", *parts))
    study = open_study(path)
    assert study.modelling.compared and Optimising(study.experiments["screening"]).optimum
