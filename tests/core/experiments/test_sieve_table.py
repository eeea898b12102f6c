import numpy as np
import pytest

from core.errors import InputError
from core.experiments.calculations import efficiency_from_sieves
from core.tables.making import make_table
from core.tables.reading.files import read_table

SIZES = [16, 8, 4, 2, 1, "pan"]
FEED, PRODUCT = np.array([0, 90, 150, 80, 50, 30.0]), np.array([0, 90, 150, 6, 3, 1.0])
PASSED = 100 * (1 - 10 / 160)
FORMS = {
    "mass": lambda mass: mass,
    "share": lambda mass: 100 * mass / mass.sum(),
    "cumulative mass": np.cumsum,
    "cumulative": lambda mass: 100 * np.cumsum(mass) / mass.sum(),
    "passing": lambda mass: 100 - 100 * np.cumsum(mass) / mass.sum(),
    "fraction": lambda mass: 1 - np.cumsum(mass) / mass.sum(),
}


def efficiency(name, form, rows=slice(None), sizes=SIZES):
    columns = {f"{sample} {name}": FORMS[form](mass)[rows] for sample, mass in (("feed", FEED), ("oversize", PRODUCT))}
    return efficiency_from_sieves(make_table("t", {"size": sizes[rows], **columns}), 4).value


def test_per_cent_passing(faults):
    assert efficiency_from_sieves(read_table(faults / "sieve_passing.csv"), 4).value == pytest.approx(91.10, abs=0.01)


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1)])
@pytest.mark.parametrize(
    ("name", "form"),
    [
        *[("", form) for form in ("mass", "share", "cumulative", "passing", "fraction")],
        *[("[%]", form) for form in ("share", "cumulative", "passing")],
        *[("[g]", "mass"), ("retained [%]", "share"), ("retained [%]", "cumulative"), ("cum. [g]", "cumulative mass")],
        *[("cumulative [%]", "passing"), ("cumulative [%]", "cumulative"), ("Durchgang", "fraction")],
        ("retained", "cumulative"),
    ],
)
def test_every_form_gives_the_share_that_passed(name, form, rows):
    assert efficiency(name, form, rows) == pytest.approx(PASSED)


@pytest.mark.parametrize(("name", "form"), [("[%]", "passing"), ("cumulative retained", "cumulative")])
def test_running_totals_need_no_pan(name, form):
    assert efficiency(name, form, slice(-1)) == pytest.approx(PASSED)


@pytest.mark.parametrize("pan", ["Pan", "<1", "bottom pan", 0, -1])
def test_names_of_the_pan(pan):
    assert efficiency("[g]", "mass", sizes=[*SIZES[:-1], pan]) == pytest.approx(PASSED)


@pytest.mark.parametrize(
    ("name", "form", "rows", "message"),
    [
        ("passing [%]", "share", slice(None), "passing falls"),
        ("retained [%]", "passing", slice(None), "add up to 100"),
        ("[g]", "mass", slice(-1), "the pan"),
        ("", "cumulative mass", slice(None), "could be"),
    ],
)
def test_numbers_that_belie_their_name_or_leave_doubt(name, form, rows, message):
    with pytest.raises(InputError, match=message):
        efficiency(name, form, rows)


def test_masses_that_happen_to_fall_are_still_masses():
    table = make_table("t", {"size": [8, 4, 2, 0], "feed": [100, 40, 50, 10], "product": [100, 40, 6, 0]})
    assert efficiency_from_sieves(table, 4).value == pytest.approx(90)
