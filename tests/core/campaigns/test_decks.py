from dataclasses import replace

import pytest

from core.campaigns.campaign import Parameter, Result
from core.campaigns.decks.deck import load_deck
from core.campaigns.decks.survey import survey_deck
from core.errors import InputError
from tests.core.campaigns.support import DECKS, X, Y, with_deck


def filled(campaign, value):
    return load_deck(campaign).templates["in.deck"].filled({"x": value})


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        (
            "variable x index 0.4 # a note\r\nrun ${x} ${y} $x",
            2e7,
            "variable x index 20000000 # a note\r\nrun 20000000 ${y} $x",
        ),
        (
            "\ufeff variable\tx equal -1.5e-3#c\nvariable xx equal 1",
            0.1,
            "\ufeff variable\tx equal 0.1#c\nvariable xx equal 1",
        ),
        ('variable x &\n  equal "0.4"\n', 1e-9, "variable x &\n  equal 1e-09\n"),
        ("# variable x index 1\nvariable x equal ${x}", 3.0, "# variable x index 1\nvariable x equal 3"),
        (
            "variable x equal 1\nvariable x equal ${x}*2\nrun ${x}",
            3.0,
            "variable x equal 3\nvariable x equal ${x}*2\nrun ${x}",
        ),
        ("variable x string a\nread ${x}", "${x} b", 'variable x string "${x} b"\nread ${x} b'),
    ],
)
def test_a_parameter_fills_its_places_and_nothing_else(tmp_path, text, value, expected):
    assert filled(with_deck(tmp_path, text, X), value) == expected


@pytest.mark.parametrize(
    ("text", "fields", "message"),
    [
        ("variable mu index 1\n# ${x}", {}, "nowhere.*'mu'"),
        ("variable x equal 2*v_a\nprint $(v_x) ${x}", {}, "works 'x' out"),
        ("variable x index 1 2 3\nprint ${x}", {}, "works 'x' out"),
        ("variable x equal 0\nrun 1\nvariable x equal 0.5", {}, "in turn"),
        ("variable x index 1", {"command": "lmp -in in.deck -var x 2"}, "overrule"),
        ("${x}", {"files": ("gone.stl",)}, "no file.*gone.stl"),
        ("${x}", {"results": (Result(name="r", file="in.deck", column="a"),)}, "old value"),
    ],
)
def test_a_parameter_that_would_not_reach_the_solver_is_refused(tmp_path, text, fields, message):
    with pytest.raises(InputError, match=message):
        load_deck(with_deck(tmp_path, text, X, **fields))


def test_a_run_gets_what_the_deck_reads_and_none_of_its_old_outputs(tmp_path):
    home = tmp_path / "deck"
    read = {"sub/a.inc": "variable x index 1\nread_data ${name}.data\ninclude in.deck", "bed.data": "", "b c.inc": ""}
    read |= {"m/fine.stl": "", "m/coarse.stl": "", "../shared/wall.stl": "solid", "pair.table": ""}
    for name, text in (read | dict.fromkeys(["out.txt", "log.run", "m/other.stl", "old.inc"], "")).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    text = """variable name string bed
include sub/a.inc # include old.inc
if "1 > 0" then "include 'b c.inc'"
fix a all mesh/surface &
  file m/${mesh}.stl type 1
fix b all mesh/surface/stress file ../shared/wall.stl type 1
fix c all print 1 "a" file out.txt
pair_coeff * * pair.table KEY
"""
    mesh = Parameter(name="mesh", values=("fine", "coarse"))
    deck = load_deck(with_deck(home, text, X, mesh, command="lmp -in in.deck -log log.run"))
    assert set(deck.sources) == {"in.deck", "wall.stl", *read} - {"../shared/wall.stl"}
    assert "stress file wall.stl type" in deck.templates["in.deck"].text
    assert deck.templates["sub/a.inc"].filled({"x": 0.5}).startswith("variable x index 0.5")


def test_only_what_changes_a_runs_outcome_makes_another_version(tmp_path):
    (tmp_path / "a.inc").write_text("run 1")
    campaign = with_deck(tmp_path, "include a.inc\n${x} ${e}", X, fixed := Parameter(name="e", value=1.0))
    version = load_deck(campaign).version
    same = [{"results": (Y,)}, {"timeout": 5}, {"parameters": (fixed, replace(X, high=2))}]
    for change in [*same, {"command": "mpirun -np 4 lmp -in in.deck"}]:
        assert load_deck(replace(campaign, **change)).version == version
    for change in ({"parameters": (X, replace(fixed, value=2.0))}, {"command": "lmp -in in.deck -var a 1"}):
        assert load_deck(replace(campaign, **change)).version != version
    (tmp_path / "a.inc").write_text("run 2")
    assert load_deck(campaign).version != version


def test_a_lammps_deck_lists_its_settings_and_not_its_workings():
    survey = survey_deck(DECKS / "in.shear")
    expected = {"stiffness": 2e7, "sliding": 0.4, "rolling": 0.2, "shear": 0.67, "seed": 1, "discs": 300, "P": 3e5}
    expected |= {"normal_damping": 3e4, "tangential_damping": 0.5, "rolling_damping": 0}
    assert {p.name: p.value for p in survey.parameters} == expected
    assert (survey.solver_name, survey.parameters[0].suggested_range) == ("LAMMPS", (1e7, 6e7))
    assert [p.name for p in survey.parameters if p.is_seed or p.required] == ["seed"]


def test_a_liggghts_deck_lists_what_it_leaves_open():
    survey = survey_deck(DECKS / "in.heap")
    assert {p.name: p.value for p in survey.parameters if p.required} == {
        "e": 0.4,
        "mu": 0.45,
        "mur": 0.25,
        "ced": 5e4,
        "seed": 32452867,
    }
    assert [p.name for p in survey.parameters if not p.required] == ["youngsModulus", "poissonsRatio", "density"]
    assert (survey.solver_name, survey.parameters[3].suggested_range) == ("LIGGGHTS", (300, 3e5))
