"""Against LAMMPS and LIGGGHTS themselves."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from core.campaigns.campaign import Parameter, Result
from core.campaigns.collecting import collect_runs
from core.campaigns.commands import Solver, solver_command
from core.campaigns.decks.survey import survey_deck
from core.campaigns.reading.output import Output
from core.campaigns.reading.results import read_result
from core.campaigns.trial import make_trial
from tests.core.campaigns.support import DECKS, made, needs, opened, with_deck

GAS = """variable heat index 1.5
variable side index 3
lattice fcc 0.8
region box block 0 ${side} 0 3 0 3
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create ${heat} 5
pair_style lj/cut 2.5
pair_coeff * * 1 1
fix move all nve
variable t equal temp
compute r all rdf 5
fix a all print 10 "$(step) $t" file plain.txt screen no
fix b all ave/time 10 1 10 v_t file mean.txt
fix c all ave/time 10 1 10 c_r[*] file rdf.txt mode vector
thermo 10
run 0
print "start $t"
run 30
"""
HEAT, START = Parameter(name="heat", low=1.0, high=2.0), Result(name="start", after="start")


def by_hand(folder, *words):
    folder.mkdir(parents=True, exist_ok=True)
    return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout


@needs("lmp")
def test_from_a_dropped_deck_to_results_that_were_clicked(tmp_path):
    campaign = survey_deck(DECKS / "in.shear").campaign
    campaign = replace(
        campaign, parameters=(Parameter(name="sliding", value=0.6), Parameter(name="discs", value=100.0))
    )
    offers = make_trial(campaign, tmp_path / "trial", [campaign]).offers
    printed = by_hand(tmp_path, "lmp", "-in", DECKS / "in.shear", "-var", "sliding", "0.6", "-var", "discs", "100")
    (number,) = [offer for offer in offers.numbers if not offer.routine]
    assert number.result == Result(name="solid fraction", after="solid fraction =")
    assert f"solid fraction = {number.value:.5f}" in printed
    assert [table.title for table in offers.tables] == ["Thermo table 1", "Thermo table 2", "curves.csv"]
    strain, deviator, _ = offers.tables[-1].columns
    results = (replace(deviator.result, name="peak", reduce="peak"), deviator.against(strain))
    expected = np.loadtxt(tmp_path / "curves.csv", delimiter=",", skiprows=1)

    varied = (Parameter(name="sliding", low=0.1, high=0.8), campaign.parameters[1])
    with opened(
        replace(campaign, folder=shutil.copytree(DECKS, tmp_path / "d").as_posix(), parameters=varied, results=results)
    ) as session:
        assert collect_runs(session, [tmp_path / "trial"]).added == 1
        (run,) = session.snapshot().runs
        assert (run.values, run.numbers) == ({"sliding": 0.6}, {"peak": expected[:, 1].max()})
        curve = session.curves()[1]["deviator"]
        assert np.array_equal([curve.x, curve.y], expected.T[:2])


@needs("liggghts")
def test_liggghts_takes_the_seeds_and_says_why_it_fails(tmp_path):
    survey = survey_deck(shutil.copytree(DECKS, tmp_path / "d") / "in.heap")
    fixed = [Parameter(name=p.name, value=p.value) for p in survey.parameters if not p.is_seed]
    results = (Result(name="angle", after="RESULT aor"), Result(name="atoms", column="Atoms"))
    campaign = replace(survey.campaign, parameters=(*fixed, Parameter(name="seed", replicates=2)), results=results)
    with opened(campaign, 2) as session:
        session.add([{"seed": 7}])
        session.start([campaign], jobs=2)
        assert session.wait(90)
        first, second, small = session.snapshot().runs
    assert first.numbers["atoms"] == 300 and 15 < first.numbers["angle"] < 40
    assert 0 < abs(first.numbers["angle"] - second.numbers["angle"]) < 10
    assert "prime number" in small.status


@needs("lmp")
@needs("mpiexec")
def test_under_mpi_every_kind_of_table_is_offered(tmp_path, monkeypatch):
    for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe"):
        monkeypatch.setenv(f"OMPI_{name}", "1")
    campaign = with_deck(tmp_path, GAS, HEAT, command=solver_command(Solver("LAMMPS", "lmp"), "in.deck", ranks=2))
    trial = make_trial(campaign, tmp_path / "trial", [campaign])
    assert "on 2 procs" in trial.run.log.read_text()
    columns = {(table.title, c.result.column): c for table in trial.offers.tables for c in table.columns}
    for key in (("plain.txt", "column 2"), ("mean.txt", "v_t")):
        assert columns[key].values[-4:] == pytest.approx(columns["Thermo table", "Temp"].values, rel=1e-5)
    assert list(columns["rdf.txt", "c_r[1]"].values) == [0.25, 0.75, 1.25, 1.75, 2.25]
    for offer in columns.values():
        assert read_result(Output(trial.run.folder), offer.result) == offer.values[-1]


@needs("lmp")
def test_lost_atoms_fail_a_run_unless_they_are_allowed(tmp_path):
    text = "boundary f f f\nthermo_modify lost warn\n" + GAS.replace("run 30", "run 300")
    campaign = with_deck(tmp_path, text, HEAT, results=(START,))
    assert made(campaign, 1).runs[0].status.startswith("lost atoms: WARNING: Lost atoms: original")
    (run,) = made(replace(campaign, allow_lost_atoms=True), 1).runs
    assert run.numbers["start"] == pytest.approx(run.values["heat"])


@needs("lmp")
def test_folders_that_were_run_by_hand_are_collected_with_their_true_values(tmp_path):
    campaign, old = with_deck(tmp_path, GAS, HEAT, results=(START,)), tmp_path / "old"
    by_hand(old / "option", "lmp", "-in", "../../in.deck", "-var", "heat", "1.2")
    by_hand(old / "wider", "lmp", "-in", "../../in.deck", "-var", "side", "4")
    (old / "edited").mkdir()
    (old / "edited" / "in.deck").write_text(GAS.replace("1.5", "1.80  # hotter"))
    by_hand(old / "edited", "lmp", "-in", "in.deck")
    log = (old / "option" / "log.lammps").read_text()
    for name, text in {"killed": log[: log.rindex("Loop time")], "longer": log.replace("run 30", "run 40")}.items():
        (old / name).mkdir()
        (old / name / "log.lammps").write_text(text)
    (shutil.copytree(old / "edited", old / "heavier") / "in.deck").write_text(GAS.replace("mass 1 1", "mass 1 2"))
    with opened(campaign) as session:
        reasons = {path.name: why for path, why in collect_runs(session, [old]).passed_over.items()}
        assert collect_runs(session, [old]).known == 2
        shutil.rmtree(old)
    assert reasons == {
        "heavier": "its in.deck differs from the campaign's at 'mass 1 2'",
        "killed": "it has not finished",
        "longer": "its log does not show the campaign's line 'run 30'",
        "wider": "it was run with side = 4, not the deck's 3",
    }
    with opened(campaign) as session:
        found = [(run.values["heat"], run.numbers["start"]) for run in session.snapshot().runs]
    assert np.allclose(found, [(1.8, 1.8), (1.2, 1.2)])
