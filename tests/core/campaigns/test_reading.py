import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.campaigns.campaign import Campaign, Result
from core.campaigns.reading.offers import find_offers
from core.campaigns.reading.output import Output
from core.campaigns.reading.printed import number_after
from core.campaigns.reading.results import read_outcome, read_result
from core.campaigns.running.records import PRINTED, PRINTED_ERRORS, Ending
from core.errors import InputError

RUN = "Memory usage per processor = 1 Mbytes\nStep p\n{}Loop time of 1 on 1 procs\n"
LOG = RUN.format("  0 90\n  10 80\n") + RUN.format("  0 1\n  10 7\n") + RUN.format("  10 7\n  20 3\n  30 5\n")


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("a = 1\na = 2\n", "a =", 2),
        ("rho 5 rho0 6 my_rho 7", "rho", 5),
        ("eta = 1\nbeta = 2", "eta =", 1),
        ("solid   fraction=.5.", "solid fraction =", 0.5),
        ('aor 27.5\nprint "aor ${aor}"\nwrote aor to a file 3', "aor", 27.5),
        ("angle [deg]: -1.5E+01deg", "angle", -15),
        ("F(1) = 1.0D-03", "F(1) =", 1e-3),
        ("Winkel = 0,125 Grad", "Winkel =", 0.125),
        ("p = 1.5,2.5", "p =", 1.5),
        ("Angle:\n  31.5\n", "Angle:", 31.5),
        ('{"y": 2.5, "z": 1}', '"y":', 2.5),
        ("angle unknown, mass 4", "angle", None),
    ],
)
def test_the_number_after_the_words(text, words, expected):
    assert number_after(text, words) == expected


@pytest.mark.parametrize("last", ["nan", "-nan(ind)", "inf", "1.#INF", "******", "1e999", "1,234", "failed"])
def test_an_earlier_number_never_stands_in_for_a_bad_last_one(last):
    with pytest.raises(InputError):
        number_after(f"y = 1\ny = {last}\n", "y =")


@given(st.floats(-1e99, 1e99), st.sampled_from(["{!r}", "{:.17e}", "{:+.17G}"]), st.text(min_size=1, max_size=10))
def test_any_words_and_any_format(value, form, words):
    words = " ".join(f"w{words}=".split())
    assert number_after(f"{words} 0\n{words} {form.format(value)}\n", words) == value


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@given(
    st.lists(
        st.sampled_from(["a", "b2", "=", ":", " ", " ", "\n", "1", "2.5", "-", "e", ",", "(", "]", "nan"]), max_size=30
    )
)
def test_each_offer_reads_back_as_the_number_that_was_clicked(folder, pieces):
    (folder / PRINTED).write_text("".join(pieces))
    for offer in find_offers(folder).numbers:
        assert read_result(Output(folder), offer.result) == offer.value
        assert float(offer.text[slice(*offer.span)].replace(",", ".")) == offer.value


@given(st.binary(max_size=60))
def test_any_output_gives_a_status(folder, data):
    for name in (PRINTED, "t.csv"):
        (folder / name).write_bytes(data)
    campaign = Campaign(folder=".", command="x", results=(Result(name="r", file="t.csv", column="deviator"),))
    assert read_outcome(campaign, folder, Ending()).status.startswith("no result")
    with contextlib.suppress(FileNotFoundError):
        (folder / "t.csv").unlink()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, 5),
        ({"reduce": "peak"}, 7),
        ({"reduce": "lowest"}, 1),
        ({"reduce": "mean", "over": 0.5}, 4),
        ({"stage": 1}, 80),
    ],
)
def test_a_thermo_column_is_reduced_over_its_last_stage(tmp_path, fields, expected):
    (tmp_path / "log.lammps").write_text(LOG)
    assert read_result(Output(tmp_path), Result(name="p", column="p", **fields)) == expected


@pytest.mark.parametrize(
    ("printed", "errors", "code", "status"),
    [
        (
            "ERROR: Lost atoms: original 9 current 8\n",
            "MPI_ABORT",
            1,
            "lost atoms: ERROR: Lost atoms: original 9 current 8",
        ),
        ("WARNING: Lost atoms: original 9\n", "", 0, "lost atoms: WARNING: Lost atoms: original 9"),
        ("ERROR on proc 0: No file\nLast command: x\n", "", 0, "crashed: ERROR on proc 0: No file"),
        ("step 1\n", "Traceback\nKeyError: 'a'\n---\n", 1, "crashed (exit code 1): KeyError: 'a'"),
        ("step 1\n", "", 0xC0000135, "crashed (a DLL is missing): step 1"),
        ("relative error = 1\n", "", 0, "no result 'q': 'q' has no number in row 3"),
    ],
)
def test_a_failure_has_the_telling_line_and_no_results(tmp_path, printed, errors, code, status):
    for name, text in {PRINTED: f"y = 1\n{printed}", PRINTED_ERRORS: errors, "t.csv": "e,q\n1,2\n2,9\n3,nan\n"}.items():
        (tmp_path / name).write_text(text)
    results = (Result(name="y", after="y ="), Result(name="q", file="t.csv", column="q", reduce="peak"))
    outcome = read_outcome(Campaign(folder=".", command="x", results=results), tmp_path, Ending(code=code))
    assert (outcome.status, outcome.numbers) == (status, {})
