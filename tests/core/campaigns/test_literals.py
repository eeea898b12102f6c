"""Decks as people write them, with plain numbers."""

import re

import pytest

from core.campaigns.campaign import Parameter, Result
from core.campaigns.decks.deck import load_deck
from core.campaigns.decks.filling import fill_deck
from core.campaigns.decks.survey import survey_deck
from core.campaigns.drafting import draft_campaign
from tests.core.campaigns.support import DECKS, made, needs, with_deck

PROPERTY = "fix m all property/global"


def offered(folder, text):
    with_deck(folder, text)
    return {each.name: each.value for each in survey_deck(folder / "in.deck").parameters}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"\ufeff{PROPERTY} E peratomtype 5.e6 2e11 # 3\r\n", {"E_1": 5e6, "E_2": 2e11}),
        (f"{PROPERTY} mu peratomtypepair 2 &\r\n .5 0.3 &\r\n 0.30 0", {"mu_1_1": 0.5, "mu_1_2": 0.3, "mu_2_2": 0}),
        (
            f"{PROPERTY} mu peratomtypepair 1 0\nrun 1\n{PROPERTY} mu peratomtypepair 1 .4",
            {"mu_line1": 0, "mu_line3": 0.4},
        ),
        (f"#{PROPERTY} a scalar 1\n{PROPERTY} b peratomtypepair 2 1 2 3\n{PROPERTY} c scalar $(1 + 2)\nfix", {}),
        (f"variable f equal 0.5\n{PROPERTY} mu scalar 0\n{PROPERTY} mu scalar ${{f}}", {"f": 0.5}),
        ("variable density equal mass(all)\nfix p all particletemplate/sphere 10007 density constant 2500", {}),
        ("fix i all insert/stream seed 10007 nparticles 5", {"seed": 10007}),
        (
            "fix i all pour 300 1 29494 vol 0.1 50\ncreate_atoms 1 random 9 77 NULL",
            {"seed_line1": 29494, "seed_line2": 77},
        ),
        (
            "pair_style gran/hertz/history 2e5 NULL 50 NULL 0.5 0\nfix w all wall/gran hooke 9 NULL 8 NULL .7 0",
            {"normal_stiffness": 2e5, "normal_damping": 50, "sliding_friction": 0.5}
            | {"wall_normal_stiffness": 9, "wall_normal_damping": 8, "wall_sliding_friction": 0.7},
        ),
        (
            "pair_coeff 1 2 jkr 1e8 .2 .3 10 tangential mindlin NULL 1 0.4 rolling sds ${k} ${k} 0.1",
            {"k": None, "youngs_modulus_1_2": 1e8, "normal_damping_1_2": 0.2, "poissons_ratio_1_2": 0.3}
            | {"surface_energy_1_2": 10, "tangential_damping_1_2": 1}
            | {"sliding_friction_1_2": 0.4, "rolling_friction_1_2": 0.1},
        ),
    ],
)
def test_a_commands_numbers_are_offered_by_what_they_mean(tmp_path, text, expected):
    assert offered(tmp_path, text) == expected


def test_a_matrix_stays_symmetric_and_the_rest_of_the_deck_as_it_was(tmp_path):
    text = f"{PROPERTY} mu peratomtypepair 2 0.3 {{0}} &\r\n  {{0}} 0.3 # 0.3\r\nfix i all insert/pack seed {{1}}\r\n"
    parameters = Parameter(name="mu_1_2", low=0.1, high=0.9), Parameter(name="seed", replicates=1)
    campaign = with_deck(tmp_path, text.format(0.3, 10007), *parameters)
    assert load_deck(campaign).templates["in.deck"].filled({"mu_1_2": 0.75, "seed": 13.0}) == text.format(0.75, 13)
    assert fill_deck(campaign, {"mu_1_2": 0.75}).texts == {"in.deck": text.format(0.75, 10007)}


def test_a_deck_with_the_calibrated_values_pasted_in_keeps_its_runs(tmp_path):
    parameters = [Parameter(name=name, low=0.1, high=0.9) for name in ("mu", "e")]
    campaign = with_deck(
        tmp_path, f"variable e index 0.5\n{PROPERTY} mu scalar 0.3\n{PROPERTY} E scalar 5\n", *parameters
    )
    version, pasted = load_deck(campaign).version, fill_deck(campaign, {"mu": 0.385, "e": 0.71}).texts["in.deck"]
    assert load_deck(with_deck(tmp_path, pasted.replace("\n", "\r\n").rstrip(), *parameters)).version == version
    assert load_deck(with_deck(tmp_path, pasted.replace("scalar 5", "scalar 6"), *parameters)).version != version


def test_a_variable_in_one_file_does_not_reach_a_number_of_its_name_in_another(tmp_path):
    (tmp_path / "a.inc").write_text("fix p all particletemplate/sphere 10007 density constant 2500")
    campaign = with_deck(tmp_path, "variable density index 1\ninclude a.inc", Parameter(name="density", value=2.0))
    assert list(load_deck(campaign).templates) == ["in.deck"]


@needs("liggghts")
def test_liggghts_gives_the_same_for_a_plain_deck_as_for_one_with_variables(tmp_path):
    text = re.sub(r"(?m)^run \d\d+", "run 300", (DECKS / "in.heap").read_text())
    results, found = (Result(name="aor", after="aor"),), []
    plain = {"${e}": "0.5", "${mu}": "0.9", "${mur}": "0.1", "${ced}": "300", "${seed}": "32452867"}
    for name, kept in (("coefficientFriction", ""), ("mu", "${mu}")):
        (folder := tmp_path / name).mkdir()
        deck = re.sub(r"\$\{\w+\}", lambda m, kept=kept: m[0] if m[0] == kept else plain.get(m[0], m[0]), text)
        friction = Parameter(name=name, values=(0.1, 0.6))
        campaign = with_deck(folder, deck, friction, command="liggghts -in in.deck", results=results)
        found.append({run.values[name]: run.numbers["aor"] for run in made(campaign, 2).runs})
    assert found[0] == found[1] and found[0][0.1] != found[0][0.6]
    assert [seed.name for seed in draft_campaign([tmp_path / "coefficientFriction" / "in.deck"]).seeds] == ["seed"]
