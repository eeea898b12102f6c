from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import qmc

from core.calibration.calibrating import calibrate
from core.calibration.next_runs import calibrate_with_runs, choose_runs, is_settled
from core.calibration.question import Fidelity, Known, Measurement, Question
from core.calibration.results import Estimate
from core.calibration.simulated import Output, SimulatedTest
from core.calibration.wording import as_typed, estimate_texts, headline
from core.curves.curve import Curve
from core.errors import InputError
from core.optimisation.request import Bound
from core.tables.dataset import Variable

Z = 1.645


def simulated(results, names="ab", runs=24, name="test", x=None, **more):
    x = qmc.LatinHypercube(len(names), seed=0).random(runs) if x is None else x
    outputs = []
    for header, formula in results.items():
        made = [formula(*row) for row in x]
        if isinstance(made[0], Curve):
            outputs.append(Output(variable=Variable(header, header), x=x, along=Variable("e", "e"), curves=tuple(made)))
        else:
            outputs.append(Output(variable=Variable(header, header), x=x, values=np.array(made)))
    inputs = tuple(each if isinstance(each, Variable) else Variable(each, each) for each in names)
    bounds = tuple(Bound(each.header, 0, 1) for each in inputs if not each.categories)
    return SimulatedTest(name=name, inputs=inputs, outputs=tuple(outputs), planned_bounds=bounds, **more)


def number(response, *values, error=None, test="test", **conditions):
    return Measurement(test=test, response=response, values=values, error=error, conditions=conditions)


def asked(*measurements, **more):
    return Question(measurements=measurements, **more)


def test_a_linear_simulation_gives_the_textbook_interval():
    answer = calibrate([simulated({"y": lambda a, b: 10 * a})], asked(number("y", 4, error=0.8)))

    a, b = answer.parameters
    assert (a.low, a.best, a.high) == pytest.approx((0.4 - Z * 0.08, 0.4, 0.4 + Z * 0.08), abs=0.025)
    assert (b.low, b.high) == pytest.approx((0.05, 0.95), abs=0.03)
    assert (a.standing, b.standing) == ("pinned down", "not seen")
    assert answer.r_hat < 1.05
    assert not answer.conflict
    assert answer.matches[0].low[0] < 4 < answer.matches[0].high[0]
    assert is_settled(answer)


def test_next_runs_come_with_the_same_answer_and_do_not_depend_on_whether_it_was_known():
    tests, question = [simulated({"y": lambda a, b: a + b, "z": lambda a, b: a})], asked(number("y", 1, error=0.02))
    alone = calibrate(tests, question)
    answer, runs = calibrate_with_runs(tests, question, 3, None)
    assert (answer.parameters, answer.further_test) == (alone.parameters, alone.further_test)
    assert calibrate_with_runs(tests, question, 3, alone) == (alone, runs)


def test_few_runs_are_not_passed_off_as_blind_data():
    answer = calibrate([simulated({"y": lambda a, b: np.sin(5 * a) + b}, runs=5)], asked(number("y", 1, error=0.02)))
    assert "5 runs are few for 2 parameters" in answer.cautions[0] and answer.further_test.startswith("More runs")
    x = np.c_[np.linspace(0, 1, 20), np.full(20, 0.3)]
    answer = calibrate([simulated({"y": lambda a, b: a + b}, x=x)], asked(number("y", 1, error=0.02)))
    assert "No run varies 'b'" in answer.cautions[0] and not is_settled(answer)


def test_many_measurements_share_a_sentence():
    test = simulated({f"y{n}": lambda a, b, n=n: n + a for n in range(4)}, runs=12)
    answer = calibrate([test], asked(*(number(f"y{n}", n + 0.5) for n in range(4))))
    assert answer.notes == ("'y0', 'y1' and 2 more have no stated error, so a tenth of the runs' spread is taken.",)


def test_a_value_is_shown_as_a_deck_has_it():
    texts = ["0", "0.35", "300000", "5e6", "3.33e7", "32452867", "1e-5", "-0.00015", "12345.678"]
    assert [as_typed(float(text)) for text in texts] == texts


def test_a_trade_off_is_named_with_the_test_that_would_break_it():
    test = simulated({"sum": lambda a, b: a + b, "again": lambda a, b: 2 * a + 2 * b, "gap": lambda a, b: a - b})

    answer = calibrate([test], asked(number("sum", 1, error=0.02)))

    assert answer.findings == ("'a' and 'b' trade off: more of one matches with less of the other.",)
    assert answer.further_test.startswith("Measuring 'gap' would help most")
    assert sum(each.best for each in answer.parameters) == pytest.approx(1, abs=0.02)


def test_two_tests_share_parameters_in_any_order():
    heap = simulated({"angle": lambda a, b: a + b}, name="heap")
    cell = simulated({"stress": lambda b, a, c: a - b}, names="bac", name="cell")
    question = asked(number("angle", 1, error=0.02, test="heap"), number("stress", 0.4, error=0.02, test="cell"))

    a, b, c = calibrate([heap, cell], question).parameters

    assert (a.best, b.best) == pytest.approx((0.7, 0.3), abs=0.02)
    assert c.standing == "not seen"


def test_one_test_at_three_loads_gives_friction_and_cohesion():
    test = simulated({"shear": lambda mu, c, load: c + 2 * mu * load}, names=["mu", "c", "load"], runs=30)
    question = asked(*(number("shear", 0.2 + 1.2 * load, error=0.01, load=load) for load in (0.1, 0.5, 0.9)))

    answer = calibrate([test], question)

    assert {each.variable.name: each.best for each in answer.parameters} == pytest.approx(
        {"mu": 0.6, "c": 0.2}, abs=0.03
    )
    assert [match.label for match in answer.matches] == [f"shear at load {load}" for load in (0.1, 0.5, 0.9)]
    with pytest.raises(InputError, match="not simulated at 'load' = 5"):
        calibrate([test], asked(number("shear", 1, load=5)))


def test_what_is_known_and_constrained_counts():
    test, measured = simulated({"y": lambda a, b: a + b}), number("y", 1, error=0.02)

    known = calibrate([test], asked(measured, known=(Known("a", 0.3, 0.02),)))
    constrained = calibrate([test], asked(measured, constraints=("a >= 3 * b",), bounds=(Bound("b", step=0.05),)))

    assert known.parameters[1].best == pytest.approx(0.7, abs=0.02)
    assert (constrained.samples[:, 0] >= 3 * constrained.samples[:, 1] - 1e-9).all()
    assert set(np.round(constrained.samples[:, 1], 9)) <= {0, 0.05, 0.1, 0.15, 0.2, 0.25}


def test_a_category_is_calibrated_too():
    x = np.column_stack([np.tile(np.linspace(0, 1, 8), 3), np.repeat([0, 1, 2], 8)])
    law = Variable("law", "law", categories=("hooke", "hertz", "jkr"))
    test = simulated({"y": lambda a, law: a + 3 * (law == 1)}, names=["a", law], x=x)

    a, found = calibrate([test], asked(number("y", 3.5, error=0.05))).parameters

    assert estimate_texts(found) == ("hertz", "hertz")
    assert a.best == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("values", "blamed", "words", "nearest"),
    [
        ({"one": 0.5, "two": 1.5}, [False, True], "within their ranges give the measured 'two'.", (0.5, 1)),
        ({"one": 0.2, "twin": 0.6, "two": 0.5}, [True, True, False], "'one' and 'twin' together", (0.4, 0.5)),
        ({"one": 0.3, "twin": 0.3, "triplet": 0.9, "two": 0.5}, [False, False, True, False], "'triplet' c", (0.5, 0.5)),
    ],
)
def test_a_conflict_names_its_measurement_and_gives_the_nearest(values, blamed, words, nearest):
    test = simulated(dict.fromkeys(["one", "twin", "triplet"], lambda a, b: a) | {"two": lambda a, b: b})

    answer = calibrate([test], asked(*(number(name, value, error=0.01) for name, value in values.items())))

    assert words in answer.conflict
    assert [match.at_fault for match in answer.matches] == blamed
    assert headline(answer).startswith("No match")
    assert [each.best for each in answer.parameters] == pytest.approx(nearest, abs=0.02)


def loop(a, b, stop=1.0, points=30):
    """Loading, and then unloading along a steeper line."""
    x = np.linspace(0, 1, points)
    back = x[::-1][1 : int(stop * points * 0.6)]
    return Curve(np.r_[x, back], np.r_[(1 + a) * x, (1 + a) - (2 + 2 * b) * (1 - back)])


def test_a_curve_that_doubles_back_tells_both_slopes_though_some_runs_stop_early():
    test = simulated({"force": lambda a, b: loop(a, b, 0.5 if a > 0.8 else 1, 20 + int(20 * b))})
    lab = loop(0.35, 0.6, points=400)
    lab = replace(lab, y=lab.y + np.random.default_rng(0).normal(0, 0.02, len(lab.y)))

    answer = calibrate([test], asked(Measurement(test="test", response="force", curves=(lab,))))

    for estimate, truth in zip(answer.parameters, (0.35, 0.6), strict=True):
        assert estimate.low < truth < estimate.high < estimate.low + 0.25
    [match] = answer.matches
    assert np.sqrt(np.mean((match.best - match.measured) ** 2)) < 0.03
    assert match.error == pytest.approx(0.02, rel=0.15)
    assert "no stated error" in answer.notes[0]


def test_a_thousand_smooth_points_are_not_a_thousand_measurements():
    test, widths = simulated({"force": lambda a, b: loop(a, 0.5)}), []
    for points in (15, 1000):
        measured = Measurement(test="test", response="force", curves=(loop(0.5, 0.5, points=points),), error=0.05)
        estimate = calibrate([test], asked(measured)).parameters[0]
        widths.append(estimate.high - estimate.low)
    assert widths[1] == pytest.approx(widths[0], rel=0.3)
    assert widths[1] > 0.05


def test_a_curve_in_another_unit_is_refused_with_both_ranges():
    lab = Curve(np.linspace(10, 100, 20), np.ones(20))
    with pytest.raises(InputError, match=r"from 10 to 100 .* from 0 to 1\. Check the unit"):
        calibrate([simulated({"force": loop})], asked(Measurement(test="test", response="force", curves=(lab,))))


def coarse_and_fine(fine_runs):
    a = np.r_[np.linspace(0, 1, 14), np.linspace(0.1, 0.9, fine_runs)]
    x = np.column_stack([a, np.repeat([2.0, 1.0], [14, fine_runs])])
    test = simulated({"y": lambda a, size: a + 0.3 * (size - 1)}, names=["a", "CG factor"], x=x, can_run=True)
    return replace(test, planned_bounds=(Bound("CG factor", 1, 2, values=(1, 2)),))


def test_the_answer_is_for_the_finest_runs():
    question = asked(number("y", 0.6, error=0.01))

    answer = calibrate([coarse_and_fine(4)], question)
    [coarse] = calibrate(
        [coarse_and_fine(4)], replace(question, fidelity=Fidelity(column="CG factor", finest=2))
    ).parameters

    assert answer.fidelity == ("CG factor", 1)
    assert [each.best for each in answer.parameters] == pytest.approx([0.6], abs=0.02)
    assert coarse.best == pytest.approx(0.3, abs=0.02)


def test_coarse_runs_alone_leave_the_answer_open_and_ask_for_fine_ones():
    answer, runs = choose_runs([coarse_and_fine(0)], asked(number("y", 0.6, error=0.01)), 2)

    assert [run.settings["CG factor"] for run in runs] == [1, 1]
    assert not is_settled(answer)
    assert any("finest" in caution for caution in answer.cautions)


def test_chosen_runs_narrow_the_answer_more_than_spread_ones():
    results = {"y": lambda a, b: np.sin(5 * a * b) + 2 * a, "z": lambda a, b: np.cos(4 * a + 2 * b) + 4 * b}
    question = asked(*(number(name, float(formula(0.7, 0.35)), error=0.01) for name, formula in results.items()))
    x = qmc.LatinHypercube(2, seed=0).random(8)

    for _ in range(2):
        runs = choose_runs([simulated(results, x=x)], question, 3)[1]
        x = np.vstack([x, [[run.settings["a"], run.settings["b"]] for run in runs]])
    chosen, spread = (calibrate([test], question) for test in (simulated(results, x=x), simulated(results, runs=14)))

    assert len(np.unique(x, axis=0)) == 14
    assert [each.best for each in chosen.parameters] == pytest.approx([0.7, 0.35], abs=0.02)
    assert np.linalg.det(np.cov(chosen.samples.T)) < np.linalg.det(np.cov(spread.samples.T))


@pytest.mark.parametrize(
    ("best", "low", "high", "texts"),
    [
        (0.42704, 0.3812, 0.4731, ("0.427", "0.381 to 0.474")),
        (0.42704, 0.12, 0.88, ("0.43", "0.12 to 0.88")),
        (1243.7, 1001.0, 2490.0, ("1200", "1000 to 2500")),
        (2.6234e7, 2.47e7, 2.77e7, ("2.62e7", "2.47e7 to 2.77e7")),
        (2.6234e-6, 2.47e-6, 2.77e-6, ("2.62e-6", "2.47e-6 to 2.77e-6")),
    ],
)
def test_digits_follow_the_interval(best, low, high, texts):
    estimate = Estimate(
        variable=Variable("a", "a"), best=best, low=low, high=high, allowed=(0, 1e9), standing="narrowed"
    )
    assert estimate_texts(estimate) == texts
