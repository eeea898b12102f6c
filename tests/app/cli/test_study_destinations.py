"""A command adds to a study, or replaces its own untouched part of it, or refuses."""

import contextlib
import json
import shutil
import zipfile
from dataclasses import replace

import pytest

from app.cli import fit as fit_command
from app.cli import forces as forces_command
from app.cli.dispatch import dispatch
from core.export.own_files import is_own_file
from core.export.own_tables import Makings
from core.prediction.use import Use
from core.study import modelling_steps
from core.study.codec import fingerprint
from core.study.contacts import ComparedFrame
from core.study.estimator_file import open_estimator, save_estimator
from core.study.file import open_study, save_study
from core.study.modelling import Modelling
from core.tables.choices import Exclusion
from core.tables.updating import append_rows
from core.workers.tasks import Runner
from tests.core.contacts.estimation.samples import trial
from tests.core.contacts.samples import biaxial, write_csv

QUICK = ("--models", "Ridge", "--effort", "quick", "--repeats", 1)


def run(*words):
    return dispatch(list(map(str, words)))


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(modelling_steps, "explain", lambda modelling, _: modelling)
    for command in (fit_command, forces_command):
        monkeypatch.setattr(command, "workers", lambda *_: contextlib.nullcontext(Runner()))


@pytest.fixture
def table(tmp_path, faults):
    (tmp_path / "lab").mkdir()
    return shutil.copy(faults / "clean40.csv", tmp_path / "lab" / "runs.csv")


@pytest.fixture
def study(table):
    path = table.with_name("a.grainfit")
    assert run("fit", table, *QUICK, "--out", path) == 0
    return path


@pytest.fixture
def scans(tmp_path):
    sample = biaxial()
    return [write_csv(tmp_path / f"{name}.csv", "x,y,radius", sample.centres, sample.radii) for name in ("one", "two")]


@pytest.fixture
def refused(capsys):
    def refused(*words):
        before = words[-1].read_bytes()
        return run(*words) == 2 and words[-1].read_bytes() == before and "another name" in capsys.readouterr().err

    return refused


def change(path, part, **changes):
    """As the window would."""
    study = open_study(path)
    save_study(study.with_parts(**{part: replace(getattr(study, part), **changes)}), path)


def as_first_release(path):
    """Which left no marks."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"format.json": json.dumps({"format": 2, "grainfit": "0.1.0"})}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("age", [str, as_first_release])
def test_fit_replaces_its_own_study_after_a_move_with_more_rows_and_other_options(study, tmp_path, age):
    age(study)
    folder = study.parent.rename(tmp_path / "moved")
    table, study = folder / "runs.csv", folder / study.name
    table.write_text(table.read_text() + table.read_text().splitlines()[1] + "1\n")
    assert run("fit", table, *QUICK, "--seed", 4, "--exclude-rows", 2, "--use", "Ridge", "--out", study) == 0
    assert run("fit", study, "--out", study) == 0
    assert run("fit", shutil.copy(table, folder / "v2.csv"), *QUICK, "--seed", 5, "--out", study) == 0
    assert (open_study(study).modelling.settings.seed, open_study(study).modelling.table.row_count) == (5, 41)


WORK = {
    "a pick": lambda old: {"picked": {old.targets[0]: "Ridge"}},
    "an exclusion": lambda old: {"choices": replace(old.choices, exclusions=(Exclusion((3,), "spilt"),))},
    "another run": lambda old: {"table": append_rows(old.table, [{old.targets[0]: 3.0}])},
    "rows to predict": lambda _: {"use": Use(typed_rows=({"speed": 700.0},))},
}


@pytest.mark.parametrize("age", [str, as_first_release])
@pytest.mark.parametrize("work", WORK)
def test_work_in_the_window_is_kept(table, study, refused, monkeypatch, work, age):
    change(study, "modelling", **WORK[work](open_study(study).modelling))
    age(study)
    with monkeypatch.context() as patch:
        patch.setattr(modelling_steps, "run_steps", None)
        assert refused("fit", table, *QUICK, "--out", study)
    assert run("fit", study, "--out", study) == 0
    assert refused("fit", table, *QUICK, "--out", study)


def test_an_optimum_and_the_models_of_another_table_are_kept(table, study, refused, faults):
    assert refused("fit", faults / "hetero.csv", *QUICK, "--out", study)
    goal = open_study(study).modelling.targets[0]
    assert run("optimise", study, "--maximise", goal, "--save", "--out", study.with_name("best.csv")) == 0
    assert refused("fit", table, *QUICK, "--out", study)
    assert run("fit", study, "--out", study) == 0 and open_study(study).screening.optimum


def test_another_table_joins_under_its_own_name_and_each_can_be_refitted(study, faults):
    for _ in range(2):
        assert run("fit", faults / "hetero.csv", *QUICK, "--workspace", "noisy", "--out", study) == 0
    assert run("fit", study, "--workspace", "surrogate", "--out", study) == 0
    whole = open_study(study)
    assert list(whole.experiments) == ["surrogate", "noisy"] and all(each.surrogates for each in whole.modellings)


def test_a_refit_goes_to_its_own_copy_but_not_onto_other_work(study, refused):
    copy = study.with_name("copy.grainfit")
    change(study, "report", title="Spring")
    assert [run("fit", study, "--out", copy) for _ in range(2)] == [0, 0]
    change(copy, "report", title="Autumn")
    assert refused("fit", study, "--out", copy)


def test_a_save_from_the_window_during_a_refit_is_kept(study, monkeypatch):
    monkeypatch.setattr(modelling_steps, "explain", lambda old, _: change(study, "report", title="Spring") or old)
    assert run("fit", study, "--out", study) == 2 and open_study(study).report.title == "Spring"


def test_commands_add_to_one_study_and_each_can_be_run_again(table, study, refused, scans):
    models = fingerprint(open_study(study).modelling)
    assert run("rose", scans[0], "--study", study) == 0
    change(study, "report", title="Spring")
    assert run("rose", scans[1], "--bins", 6, "--study", study) == 0
    assert fingerprint(open_study(study).modelling) == models
    assert run("fit", table, *QUICK, "--seed", 2, "--out", study) == 0
    whole = open_study(study)
    assert [each.name for each in whole.contacts.runs] == ["two"] and whole.report.title == "Spring"
    change(study, "contacts", panels=(ComparedFrame(whole.contacts.runs[0].key, 0),))
    assert refused("rose", scans[1], "--study", study)


def test_runs_of_the_first_release_are_replaced_only_by_themselves(tmp_path, refused, scans):
    path = tmp_path / "a.grainfit"
    assert run("rose", scans[0], "--study", path) == 0
    as_first_release(path)
    assert refused("rose", scans[1], "--study", path)
    assert run("rose", scans[0], "--bins", 6, "--study", path) == 0


def test_an_estimator_joins_a_study_but_does_not_push_out_runs(study, refused, scans):
    save_estimator(trial("per-bin").estimator, saved := study.with_name("sand.grainfit"))
    words = ("forces", "--estimator", saved, "--test", scans[0])
    assert [run(*words, "--save-estimator", study) for _ in range(2)] == [0, 0]
    assert open_estimator(study).method == "per-bin" and open_study(study).modelling.surrogates
    runs, bins = study.with_name("runs.grainfit"), study.with_name("bins.csv")
    assert run(*words, "--study", runs, "--out", bins) == 0
    assert is_own_file(bins, Makings())
    for age in (str, as_first_release):
        age(runs)
        assert refused(*words, "--save-estimator", runs) and refused("rose", scans[0], "--study", runs)
        assert run(*words, "--study", runs) == 0


def test_what_is_no_study_is_not_replaced_by_one(table, refused, scans):
    assert refused("rose", scans[0], "--study", table)
    assert refused("fit", table, *QUICK, "--out", shutil.copy(table, table.with_name("a.grainfit")))


def test_fit_knows_its_own_study_after_a_release_has_changed_the_fingerprints(study, table, monkeypatch):
    basis = Modelling.basis
    monkeypatch.setattr(Modelling, "basis", property(lambda self: basis.__get__(self, Modelling)[::-1]))
    assert run("fit", table, *QUICK, "--seed", 4, "--out", study) == 0
