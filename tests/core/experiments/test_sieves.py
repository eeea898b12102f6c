import numpy as np
import pytest
from scipy.optimize import minimize

from core.errors import InputError
from core.experiments.sieves.reading import read_sieve_data
from core.experiments.sieves.responses import sieve_runs, with_responses
from core.granular.partition import SAMPLING, WEIGHING, Analyses, partition
from core.granular.screening import efficiency
from core.tables.cleaning.ledger import count_edits
from core.tables.reading.files import file_sources, pasted_source, read_table
from core.tables.roles.guessing import guess_choices
from core.tables.updating import reload_table
from core.tables.writing import write_workbook
from tests.core.experiments.screens import (
    LABELS,
    SIEVES,
    STREAMS,
    lines,
    long_table,
    one_run,
    passing,
    sampled,
    streams,
    true_size,
)
from tests.support import read_pasted

WHOLE = {1: streams(cut=3.0), 2: streams(cut=3.8, bypass=0.15)}
RUNS = {run: sampled(masses) for run, masses in WHOLE.items()}
PASSING = {run: passing(masses) for run, masses in RUNS.items()}


def balanced(masses, **more):
    return partition(Analyses(run="1", sieves=SIEVES, shares=masses / masses.sum(axis=1, keepdims=True), **more))


def sieved(text, table=None, aperture=4.0):
    return sieve_runs(read_sieve_data([pasted_source(text)]), table and read_pasted(table), aperture)


def test_the_figures_are_those_of_the_screen_that_made_the_data():
    masses = streams()
    found = balanced(masses)
    assert found.split == pytest.approx(masses[1].sum() / masses[0].sum(), abs=1e-5) and not found.weighed
    assert found.to_oversize == pytest.approx(masses[1] / masses[0], abs=1e-5)
    assert found.efficiency(4) == pytest.approx(masses[2, :7].sum() / masses[0, :7].sum(), abs=1e-5)
    assert (found.d50, found.bypass) == pytest.approx((true_size(0.5), 0.08), rel=0.01)
    assert found.ep == pytest.approx((true_size(0.75) - true_size(0.25)) / 2, rel=0.02)


@pytest.mark.parametrize("sharpness", [3, 8, 13])
@pytest.mark.parametrize("cut", [3.1, 3.9])
@pytest.mark.parametrize("form", [lambda r: r / (1 + r), lambda r: -np.expm1(-0.693 * r**0.7)], ids=["even", "Plitt"])
def test_the_width_of_the_classes_does_not_blur_a_sharp_screen(form, cut, sharpness):
    sizes, sieves = np.geomspace(0.02, 40, 20_000), 0.5 * 2 ** (np.arange(11) / 2)
    feed, over = np.diff(-np.expm1(-sizes / 6), prepend=0), 0.08 + 0.92 * form((sizes / cut) ** sharpness)
    masses = np.array([np.bincount(np.searchsorted(sieves, sizes), feed * each) for each in (1, over, 1 - over)])
    found = partition(Analyses(run="1", sieves=sieves, shares=masses / masses.sum(axis=1, keepdims=True)))
    d25, d50, d75 = np.interp([0.25, 0.5, 0.75], over, sizes)
    assert found.ep == pytest.approx((d75 - d25) / 2, rel=0.06) and found.d50 == pytest.approx(d50, rel=0.01)
    assert found.efficiency(4.8) == pytest.approx(np.average(1 - over, weights=feed * (sizes < 4.8)), abs=0.003)


def test_with_nothing_coarse_in_the_undersize_the_efficiency_is_the_calculators():
    masses = streams()
    masses[1, 7:], masses[2, 7:] = masses[0, 7:], 0
    fine = 100 * masses[:, :7].sum(axis=1) / masses.sum(axis=1)
    assert 100 * balanced(masses).efficiency(4) == pytest.approx(efficiency(*fine[:2]), abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_balance_agrees_with_a_general_constrained_optimiser(seed):
    shares = sampled(streams(), np.random.default_rng(seed), 0.04) / 500
    shares /= shares.sum(axis=1, keepdims=True)
    errors = np.sqrt(SAMPLING**2 * shares + WEIGHING**2)

    def balance(values):
        (feed, over, under), split = values[:-1].reshape(3, -1), values[-1]
        return [*(feed - split * over - (1 - split) * under), over.sum() - 1, under.sum() - 1]

    peer = minimize(
        lambda values: 1e-4 * np.sum(((values[:-1] - shares.ravel()) / errors.ravel()) ** 2),
        np.append(shares, 0.5),
        bounds=[(0, 1)] * (shares.size + 1),
        constraints={"type": "eq", "fun": balance},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    found = balanced(shares)
    assert np.append(found.balanced, found.split) == pytest.approx(peer.x, abs=2e-5)


def test_masses_give_the_split_only_if_they_are_the_whole_streams():
    (whole,) = sieved(one_run(WHOLE[1].round(2))).runs
    (halves,) = sieved(one_run(sampled(streams(cut=5)) * [[2], [1], [1]])).runs
    assert whole.partition.weighed and not halves.partition.weighed and halves.partition.split < 0.3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: m[[0, 2, 1]], "oversize and undersize swapped"),
        (lambda m: m[[1, 0, 2]], "feed and oversize swapped"),
        (lambda m: m[[0, 0, 0]], "alike"),
        (lambda m: m * np.where((np.arange(3) == 0)[:, None] & (np.arange(11) == 3), 10, 1), "on the 1.4 sieve"),
    ],
)
def test_a_run_that_cannot_balance_is_named_and_gets_no_figures(change, words):
    found = sieved(long_table({1: RUNS[1], 2: change(RUNS[2])}))
    assert [run.partition.run for run in found.runs] == ["1"]
    assert found.problems[0].startswith("Run 2: ") and words in found.problems[0]


def across(amounts, labels, prefix=""):
    rows = [
        (f"R{run}", name, *own[::-1])
        for run in amounts
        for name, own in zip(STREAMS, amounts[run].tolist(), strict=True)
    ]
    return prefix + lines(("Test", "Product", *labels), *(row[: len(labels) + 2] for row in rows))


def side_by_side(*headers):
    return lines(*headers, *zip(LABELS, *np.vstack(list(RUNS.values()))[:, ::-1].tolist(), strict=True))


def by_run(first=lambda run, place: run, labels=LABELS, header="Size [mm]", amounts=RUNS, unit="[g]"):
    rows = [
        (first(run, place), *cells)
        for run, masses in amounts.items()
        for place, cells in enumerate(zip(labels, *masses[:, ::-1].tolist(), strict=False))
    ]
    return lines(("Run no.", header, f"Feed {unit}", f"O/S {unit}", f"U/S {unit}"), *rows)


CLASSES = ["+8", *(f"-{a:g}+{b:g}" for a, b in zip(SIEVES[:0:-1], SIEVES[-2::-1], strict=True)), "-0.5"]
LAYOUTS = {
    "long": long_table(RUNS),
    "long, passing": long_table(PASSING, "% passing"),
    "long, cumulative undersize": long_table(PASSING, "Cum. undersize [%]"),
    "long, per cent retained": long_table({run: masses / 5 for run, masses in RUNS.items()}, "Retained [%]"),
    "a column a stream": by_run(),
    "passing without a pan": by_run(labels=LABELS[:-1], amounts=PASSING, unit="% passing"),
    "the run written once": by_run(lambda run, place: "" if place else f"Run {run:02}"),
    "classes": by_run(labels=CLASSES),
    "ranges": by_run(labels=[">8", *(each[1:].replace("+", "-") + " mm" for each in CLASSES[1:-1]), "<0.5"]),
    "mixed units": by_run(labels=[*(f"{size} mm" for size in LABELS[:-2]), "500 µm", "Pan"], header="Sieve"),
    "a row a sample": across(RUNS, [*(f"{size} mm" for size in LABELS[:-1]), "Pan"]),
    "a row a sample, passing": across(PASSING, LABELS[:-1], "Per cent passing\n\n"),
    "a row a sample, under a wide title": across(RUNS, LABELS, ",,Mass retained [g]" + "," * 10 + "\n"),
    "a row a run": lines(
        ("Run", *(f"{name} {size}" for name in STREAMS for size in LABELS)),
        *((run, *masses[:, ::-1].ravel().tolist()) for run, masses in RUNS.items()),
    ),
    "side by side": side_by_side(("Sieve [mm]", *(f"Run {run} {name} [g]" for run in RUNS for name in STREAMS))),
    "two lines of names": side_by_side(("", "Run 1", "", "", "Run 2", "", ""), ("Sieve [mm]", *STREAMS * 2)),
    "blocks": "\n".join(f"Run {run}\n{one_run(masses)}Total,500,500,500\n" for run, masses in RUNS.items()),
    "German": long_table(RUNS, "Rückstand [g]")
    .replace("Feed", "Aufgabe")
    .replace("Oversize", "Grobgut")
    .replace("Undersize", "Feingut")
    .replace("Run", "Versuch")
    .replace(",", ";")
    .replace(".", ","),
    "bare per cents passing": by_run(labels=LABELS[:-1], amounts=PASSING, unit=""),
    "per cents retained without a pan": by_run(
        labels=LABELS[:-1], amounts={run: masses / 5 for run, masses in RUNS.items()}, unit="% retained"
    ),
    "overflow and product": by_run().replace("O/S", "OF").replace("U/S", "Product"),
    "mass fractions": long_table({run: masses / 500 for run, masses in RUNS.items()}, "mass fraction"),
    "a block a stream": "\n".join(
        f"Run {run} {name}\n{one_run(masses[[place]], ['Mass [g]'])}"
        for run, masses in RUNS.items()
        for place, name in enumerate(STREAMS)
    ),
    "one feed for all": "".join(
        line.replace("1,Feed", "all,Feed") for line in long_table(RUNS).splitlines(True) if "2,Feed" not in line
    ),
    "empty cells for nothing": by_run().replace(",0.0\n", ",\n"),
}


def check(found):
    assert not found.refused and [run.row for run in found.runs] == [1, 0]
    for run, masses in zip(found.runs, WHOLE.values(), strict=True):
        assert run.partition.to_oversize == pytest.approx(masses[1] / masses[0], abs=0.003)
        assert run.partition.sieves == pytest.approx(SIEVES)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_curves(layout):
    check(sieved(LAYOUTS[layout], "Run,speed\n2,10\n1,20\n"))


def test_a_file_or_a_sheet_for_each_run_or_stream(tmp_path):
    sheets, table = {"Notes": (["Screen trial"], [["by the day shift"]])}, read_pasted("Run,speed\n2,10\n1,20\n")
    for run, masses in RUNS.items():
        (tmp_path / f"2026-03-04 run_{run:02}.csv").write_text(one_run(masses))
        (tmp_path / f"sieves {run}.txt").write_text(one_run(masses))
        sheets[f"{run}"] = ["Sieve [mm]", *STREAMS], list(zip(LABELS, *masses[:, ::-1].tolist(), strict=True))
        for name, own in zip(STREAMS, passing(masses), strict=True):
            (tmp_path / f"R{run}_{name.lower()}.dat").write_text(one_run(own[None], ["Undersize [%]"]))
    write_workbook(tmp_path / "all.xlsx", sheets)
    for pattern in ("*.csv", "*.txt", "*.dat", "*.xlsx"):
        check(sieve_runs(read_sieve_data(file_sources(sorted(tmp_path.glob(pattern)))), table))


def test_weighed_streams_and_the_aperture_come_from_the_table_of_runs():
    over, under = WHOLE[1][1:].sum(axis=1).tolist()
    table = lines(
        ("Run", "aperture [µm]", "oversize [kg]", "undersize [g]"), (1, 4000, over / 1e3, under), (2, 2800, 9, 900)
    )
    found = sieved(long_table(RUNS), table, None)
    (run,) = found.runs
    assert run.partition.weighed and run.efficiency == pytest.approx(balanced(WHOLE[1]).efficiency(4), abs=1e-3)
    assert "By weight 91% went to the oversize" in found.problems[0]
    products = "".join(line for line in long_table(RUNS).splitlines(True) if "Feed" not in line)
    assert sieved(products, table).runs[0].partition.d50 == pytest.approx(run.partition.d50, rel=1e-3)
    assert "no analysis of the feed" in sieved(products).problems[0]


def test_faults_in_the_files_are_named():
    text = long_table(RUNS)
    assert "twice" in sieved(text + text.split("\n", 1)[1]).problems[0]
    assert "'12x' in its feed is not a number" in sieved(text.replace(f",{RUNS[1][0, 3]}\n", ",12x\n", 1)).problems[0]
    assert "matches run 2" in sieved(text, "Run,speed\n1,5\n3,6\n").notes[0]
    with pytest.raises(InputError, match="which analysis is the feed"):
        sieved(one_run(RUNS[1], "abc"))
    with pytest.raises(InputError, match="as lengths"):
        sieved(text.replace("Sieve [mm]", "Mesh"))


def test_responses_fill_waiting_columns_spare_typed_ones_and_outlive_a_reload(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("Run,speed,Std order,Cut size [µm],efficiency [%]\n2,10,1,,70\n1,20,2,,80\n3,15,3,,75\n")
    table, data = read_table(path), read_sieve_data([pasted_source(long_table(RUNS))])
    table, choices, first = with_responses(table, guess_choices(table), sieve_runs(data, table, 4))
    table, choices, _ = with_responses(table, choices, sieve_runs(data, table, 3.35), first)
    path.write_text("Run,speed,Std order,Cut size [µm],efficiency [%]\n1,20,2,,80\n2,10,1,,70\n3,15,3,,75\n")
    table, choices = reload_table(table, choices)
    assert table.headers[5:] == ("sieved efficiency [%]", "Ep [mm]", "bypass [%]") and not count_edits(table)
    assert choices.targets == table.headers[3:] and choices.inputs == ("speed",)
    assert table.column("efficiency [%]").cells() == [80, 70, 75]
    assert table.column("Cut size [µm]").numbers[0] == pytest.approx(1000 * true_size(0.5, cut=3.0), rel=0.01)
    assert table.column("bypass [%]").cells() == [pytest.approx(8, abs=0.1), pytest.approx(15, abs=0.1), None]
