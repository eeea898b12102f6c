import numpy as np
import pytest

from core.tables.choices import Choices
from core.tables.cleaning.findings import rejection_warnings
from core.tables.making import make_table
from core.tables.outcomes import failed_rows
from core.tables.roles.guessing import guess_choices
from tests.support import read_pasted

GOOD = [41.2, 55.9, 47.3, 62.8, 50.1, 58.4]


def failed(targets, **others):
    table = make_table("t", {"x": list(range(len(next(iter(targets.values()))))), **targets, **others})
    roles = {"x": "input"} | dict.fromkeys(targets, "target") | dict.fromkeys(others, "ignored")
    return np.flatnonzero(failed_rows(table, Choices(roles))).tolist()


@pytest.mark.parametrize("mark", ["failed", "JAMMED", "lost atoms", "verstopft", "NaN", "inf", -1, -999, 1e30])
def test_a_word_or_code_in_place_of_a_result_is_a_failure(mark):
    assert failed({"y": [mark, *GOOD[:3], mark, *GOOD[3:]]}) == [0, 4]


@pytest.mark.parametrize("mark", [None, "-", "n/a", "TBD", "pending", "not run yet", "?", "<0.1", "4..5", 0, 39])
def test_a_result_that_is_still_to_come_or_merely_odd_is_none(mark):
    assert failed({"y": [mark, *GOOD[:3], mark, *GOOD[3:]]}) == []


def test_nan_below_the_last_result_is_a_run_still_to_come():
    assert failed({"y": [*GOOD, "NaN", "NaN"]}) == []


def test_a_code_must_stand_in_every_response_and_be_no_ordinary_value():
    assert failed({"y": [0, -1, *GOOD], "z": [0, 52.0, *GOOD]}) == [0]
    assert failed({"y": [-1, 0, 1, 2, -1, 3, 0, 2]}) == failed({"y": [-1, -2.5, 0.3, -1, 1.7, 2.2]}) == []


@pytest.mark.parametrize(
    ("name", "good", "bad", "waiting"),
    [
        ("status", "ok", "diverged", "queued"),
        ("Run status", "done", "not converged", None),
        ("converged", 1, 0, None),
        ("failed?", "no", "yes", None),
        ("success", "True", "False", None),
    ],
)
def test_a_status_column_overrules_a_number(name, good, bad, waiting):
    assert failed({"y": [*GOOD, None, None]}, **{name: [good, bad, *[good] * 4, bad, waiting]}) == [1, 6]


def test_a_remark_or_an_unknown_status_explains_a_missing_result():
    y = {"y": [None, None, *GOOD]}
    assert failed(y, notes=["hopper jammed", "on Monday", "scale error, repeated", *[None] * 5]) == [0]
    assert failed(y, status=["Brücke", None, *["gut"] * 6]) == [0]


def test_a_failed_specification_is_a_result():
    assert failed({"y": GOOD}, status=["fail", "pass", "fail", "pass", "pass", "pass"]) == []


@pytest.mark.parametrize("word", ["jammed", "lost atoms", "Diverged", "blocked at 3 s"])
def test_many_failures_leave_a_response_readable_even_in_the_first_and_last_row(word):
    speeds, angles = np.random.default_rng(0).uniform([600, 10], [1200, 30], (30, 2)).round(1).T
    jams = np.isin(np.arange(30) % 5, (0, 4))
    results = np.where(jams, word, (speeds / 20 + angles).round(2))
    table = read_pasted("speed,angle,capacity\n" + "\n".join(map("{},{},{}".format, speeds, angles, results)))
    choices = guess_choices(table)
    assert choices.targets == ("capacity",) and failed_rows(table, choices).tolist() == jams.tolist()


@pytest.mark.parametrize("mark", ["(jammed)", "*jam*", "0 (jammed)"])
def test_a_failure_may_be_set_off_by_signs(mark):
    assert failed({"y": [mark, *GOOD]}) == [0]


@pytest.mark.parametrize("mark", ["n.m.", "awaiting lab", "(pending)", "not weighed"])
def test_a_result_that_waits_for_the_laboratory_is_no_failure(mark):
    assert failed({"y": [mark, *GOOD]}) == []


@pytest.mark.parametrize(
    ("name", "good", "bad", "result"),
    [
        ("notes", None, "jammed", 0),
        ("result", "OK", "FAILED", 0),
        ("status", "pass", "fail", 0),
        ("exit code", 0, 139, None),
        ("completed", "yes", "no", None),
        ("jam", 0, 1, None),
        ("clogged?", "no", "yes", None),
    ],
)
def test_another_column_explains_a_zero_or_a_gap(name, good, bad, result):
    assert failed({"y": [result, *GOOD]}, **{name: [bad, *[good] * 6]}) == [0]


def test_the_warning_tells_a_failure_from_a_gap():
    table = make_table("t", {"x": list(range(9)), "y": ["verstopft", "4..5", "awaiting lab", *GOOD]})
    missing, failure = rejection_warnings(table, guess_choices(table))
    assert "2 cells" in missing and "count as missing, such as '4..5'" in missing
    assert "count as failed, such as 'verstopft'" in failure
