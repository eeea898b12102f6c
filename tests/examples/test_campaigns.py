"""The examples' campaigns read, and their decks give results in the real solvers, on small samples."""

import csv
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest

from core.campaigns.campaign import Parameter
from core.campaigns.decks.deck import load_deck
from core.campaigns.file import read_campaign
from core.campaigns.plan import middle
from core.campaigns.session import Session
from core.campaigns.sheet import sheet_runs
from core.tables.reading.files import read_table
from resources import RESOURCES

EXAMPLES = RESOURCES / "examples"
SCREEN = {
    "amplitude": 3,
    "frequency": 17.1,
    "direction angle": 45,
    "inclination": 12,
    "axis ratio": 0.35,
    "feed rate": 1.4,
    "screen length": 660,
}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.fixture
def run_once(tmp_path_factory):
    def run(file, setting=(), **fixed):
        campaign = read_campaign(EXAMPLES / file)
        kept = [parameter for parameter in campaign.parameters if parameter.name not in fixed]
        values = {name: value for name, value in middle(campaign).items() if name not in fixed} | dict(setting)
        held = [Parameter(name=name, value=value) for name, value in fixed.items()]
        campaign = replace(campaign, parameters=(*kept, *held), timeout=60)
        with Session(campaign, tmp_path_factory.mktemp("runs")) as session:
            [number] = session.add([values])
            session.start([campaign])
            session.wait()
            return session.snapshot().runs[0], session.curves().get(number)

    return run


@pytest.mark.parametrize("file", sorted(str(path.relative_to(EXAMPLES)) for path in EXAMPLES.glob("*/*.toml")))
def test_every_parameter_reaches_the_solver(file):
    campaign = read_campaign(EXAMPLES / file)
    deck = load_deck(campaign)
    words = deck.command(middle(campaign))
    [text] = [path.read_text() for path in deck.sources.values()]
    indexed = {line.split()[1] for line in text.splitlines() if line.split()[:3:2] == ["variable", "index"]}
    # Without -var, a parameter replaces the number in the deck's own line.
    given = {words[at + 1] for at, word in enumerate(words) if word == "-var"} or set(middle(campaign))
    assert given and given <= indexed


@pytest.mark.parametrize("name", ["packing", "screening"])
def test_a_campaign_has_its_tables_columns_and_ranges(name):
    campaign, table = read_campaign(EXAMPLES / name / "campaign.toml"), read_table(EXAMPLES / name / f"{name}.csv")
    assert [column.header for column in (*campaign.factors, *campaign.results)] == list(table.headers)
    assert all(p.low <= run[p.name] <= p.high for run in sheet_runs(campaign, table) for p in campaign.factors)


@needs("liggghts")
def test_the_printed_packing_fraction_is_that_of_the_bed(run_once):
    run, _ = run_once("packing/campaign.toml", d50=3, spheres=200)
    assert run.status == "ok"
    z, radius = np.loadtxt(run.folder / "bed.dump", skiprows=9, usecols=(3, 4), unpack=True)
    bottom, top = 0.0045, np.quantile(z, 0.85, method="lower")
    # The spheres' cross-sections, summed at many heights. Each face of the slab fades out over one d50.
    heights = np.linspace(bottom - 0.0015, top + 0.0015, 2000)
    weights = np.clip((heights - bottom) / 0.003 + 0.5, 0, 1) - np.clip((heights - top) / 0.003 + 0.5, 0, 1)
    solid = math.pi * np.maximum(radius**2 - (heights[:, None] - z) ** 2, 0).sum(axis=1) / 0.018**2
    assert len(z) == 200
    assert run.numbers["packing fraction"] == pytest.approx(np.average(solid, weights=weights), abs=1e-4)


@needs("liggghts")
def test_a_bed_that_has_not_settled_is_a_failed_run(run_once):
    run, _ = run_once("packing/campaign.toml", spheres=120, patience=1)
    assert "did not settle" in run.status and not run.numbers


@needs("lmp")
def test_the_screen_averages_its_slices(run_once):
    run, _ = run_once("screening/campaign.toml", SCREEN, total=100, slices=2)
    lines = [line.split() for line in run.log.read_text().splitlines() if line.startswith("slice ")]
    slices = np.array([(words[2], words[4]) for words in lines], float)
    assert len(np.unique(slices, axis=0)) == 2
    assert [run.numbers["efficiency"], run.numbers["time"]] == pytest.approx(slices.mean(axis=0), abs=0.011)
    assert 80 < run.numbers["efficiency"] <= 100


@needs("lmp")
def test_a_screen_that_does_not_clear_is_a_failed_run(run_once):
    run, _ = run_once("screening/campaign.toml", cap=0.1)
    assert "did not clear" in run.status and not run.numbers


@needs("lmp")
def test_wet_grains_take_longer_to_screen(run_once):
    dry, wet = (run_once("screening/wet.toml", SCREEN, total=108, slices=1, wetness=w)[0] for w in (0, 3))
    assert wet.numbers["time"] > dry.numbers["time"]


@needs("lmp")
def test_the_biaxial_results_agree_with_the_stresses(run_once):
    run, curves = run_once("biaxial/campaign.toml", {"confining pressure": 200}, N=100, strain=0.004, frames=200)
    assert run.status == "ok"
    rows = list(csv.DictReader((run.folder / "macro.csv").read_text().splitlines()))
    side, axial, strain = (
        np.array([float(r[key]) for r in rows]) for key in ("stress_xx", "stress_yy", "axial_strain")
    )
    assert side == pytest.approx(200_000, rel=0.02)
    assert run.numbers["peak deviator"] == pytest.approx(max(axial - side) / 1000, rel=1e-4)
    sine = math.sin(math.radians(run.numbers["peak friction angle"]))
    assert sine == pytest.approx(max((axial - side) / (axial + side)), rel=1e-4)
    assert curves["deviator"].x == pytest.approx(strain, abs=1e-7)
