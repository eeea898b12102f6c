"""A shear cell whose truth is known: as a campaign for a stand-in solver, and as tables."""

import shlex
import sys

import numpy as np

from core.campaigns.campaign import Campaign, Parameter, Result
from core.campaigns.file import write_campaign
from core.swarms import scattered
from core.tables.writing import write_table
from tests.core.campaigns import cell

TRUTH = {"stiffness": 42.0, "friction": 0.55}
DECK = """# A shear cell
variable stiffness index 30  # 20 to 80
variable friction index 0.4  # 0.2 to 0.8
variable load index 100
variable seed index 7
print "${stiffness}"
"""
PARAMETERS = Parameter(name="stiffness", low=20.0, high=80.0), Parameter(name="friction", low=0.2, high=0.8)
STRENGTH, MODULUS = Result(name="strength", after="strength =", unit="kPa"), Result(name="modulus", after="modulus =")
STRESS = Result(name="stress", file="curve.csv", x="strain", y="stress")
STRAINS = np.arange(1, 21) / 4


def campaign_file(folder, *results, name="cell", parameters=PARAMETERS):
    (folder / f"in.{name}").write_text(DECK)
    command = shlex.join([sys.executable, "-S", cell.__file__, f"in.{name}"])
    campaign = Campaign(
        folder=str(folder), command=command, files=(f"in.{name}",), parameters=parameters, results=results
    )
    write_campaign(campaign, path := folder / f"{name}.toml")
    return path


def stresses(load=100, **values):
    return np.array([cell.stress(strain, load=load, **TRUTH | values) for strain in STRAINS])


def measured_file(folder):
    noise = np.random.default_rng(0).normal(0, 0.2, len(STRAINS))
    write_table(path := folder / "lab.csv", ["strain [%]", "stress [kPa]"], np.c_[STRAINS, stresses() + noise].tolist())
    return path


def runs_file(folder, loads=(100,), count=24):
    """With a run number and a seed, which are no parameters."""
    random = np.random.default_rng(1)
    stiffness, friction = ((20, 0.2) + (60, 0.6) * scattered(count, 2, random)).round(3).T
    load, luck = np.resize(loads, count), random.normal(1, 0.003, (2, count))
    columns = {"Run": np.arange(count) + 1, "stiffness": stiffness, "friction": friction}
    columns |= {"load [kPa]": load} if len(loads) > 1 else {}
    columns |= {"seed": random.integers(10**6, size=count)}
    columns |= {"strength [kPa]": luck[0] * load * friction, "modulus": luck[1] * stiffness}
    write_table(path := folder / "runs.csv", list(columns), np.column_stack(list(columns.values())).tolist())
    return path


def holds_the_truth(estimates, within):
    """`estimates` are (name, low, high). Each interval is narrower than that share of its value."""
    assert sorted(name for name, *_ in estimates) == sorted(TRUTH)
    return all(low <= TRUTH[name] <= high and high - low < within * TRUTH[name] for name, low, high in estimates)
