"""`design`, `effects` and `screen`."""

import csv
import json

import numpy as np
import openpyxl
import pytest

from app.cli.dispatch import dispatch
from core.experiments.design.run_sheet import KINDS
from resources import RESOURCES

FACTORS = 'name,low,high,levels\nspeed [rpm],100,300,3\n=1+1,0.5,1.5,3\ngap,,,"1, 2, 4"\ndeck,,,steel; rubber\n'


@pytest.fixture
def command(capsys):
    def command(*words, status=0):
        assert dispatch([*map(str, words), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return command


@pytest.fixture
def factors(tmp_path):
    (tmp_path / "factors.csv").write_text(FACTORS.replace(',,,"1, 2, 4"', ",1,4,3"))
    return tmp_path / "factors.csv"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_sheet_filled_in_part_loads_back(kind, suffix, command, factors, tmp_path):
    path = tmp_path / f"runs{suffix}"
    made = command("design", factors, "--kind", kind, "--responses", "yield [g]", "dust", "--out", path)
    book = openpyxl.load_workbook(path) if suffix == ".xlsx" else None
    header, *rows = map(list, book.active.values if book else csv.reader(path.read_text().splitlines()))
    assert len(rows) == made["runs"]
    assert book.active["C1"].data_type == "s" if book else header[2] == "'=1+1"
    for number, row in enumerate(rows[:-1], start=2):
        row[6] = float(row[1]) / 10 + 4 * float(row[2]) + float(row[3]) + (row[4] == "steel")
        if book:
            book.active.cell(number, 7, row[6])
    if book:
        book.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    (target,) = command("effects", path)["targets"]
    assert (target["name"], target["runs"]) == ("yield", len(rows) - 1)
    assert [factor["name"] for factor in target["factors"]] == ["speed", "=1+1", "gap", "deck"]
    spans = [np.ptp([float(row[column]) for row in rows[:-1]]) for column in (1, 2, 3)]
    assert [factor["range"] for factor in target["factors"]] == pytest.approx(
        [spans[0] / 10, 4 * spans[1], spans[2], 1]
    )


@pytest.mark.parametrize(
    "text",
    [
        FACTORS,
        "Mill trial\n\nname,min,max,levels\nspeed (rpm),100,300\n=1+1,0.5,1.5,3\ngap,,,1,2,4\ndeck,,,steel,rubber\n",
        'name;low;high;levels\nspeed [rpm];100;300;3\n=1+1;0,5;1,5;3\ngap;;;1 2 4\ndeck;;;"steel; rubber"\n',
        "name,low,high,levels\n,[-],[-],count\nspeed [rpm],100.0,300.0,3.0\n=1+1,0.5,1.5,3.0\ngap,,,1 2 4\n"
        "deck,,,steel|rubber\nTotal,100.5,301.5,6\n",
        "Factor\tUnit\tLow\tHigh\tLevels\nspeed\trpm\t\t\t100 200 300\n"
        "=1+1\t\t.5\t1.5\t\ngap\t\t\t\t1,2,4\ndeck\t\t\t\tsteel|rubber\n",
    ],
)
def test_factor_tables_as_people_save_them(text, command, tmp_path):
    (tmp_path / "factors.csv").write_text(text)
    assert command("design", tmp_path / "factors.csv", "--kind", "full", "--out", tmp_path / "runs.csv")["runs"] == 54
    sheet = (tmp_path / "runs.csv").read_text()
    assert (";" in sheet) == ("0,5;1,5" in text)
    header, *rows = csv.reader(sheet.translate(str.maketrans(",;", ".,") if ";" in sheet else {}).splitlines())
    assert header[1] == ("speed (rpm)" if "speed (rpm)" in text else "speed [rpm]")
    levels = [sorted(set(column)) for column in zip(*rows, strict=True)][1:5]
    assert levels == [["100", "200", "300"], ["0.5", "1", "1.5"], ["1", "2", "4"], ["rubber", "steel"]]


def test_an_assumed_encoding_is_said(command, tmp_path):
    (tmp_path / "factors.csv").write_bytes("name,low,high\nsize [µm],1,2\n".encode("cp1252"))
    made = command("design", tmp_path / "factors.csv", "--out", tmp_path / "runs.csv")
    assert made["factors"] == ["size [µm]"] and "does not state its encoding" in made["notes"][-1]


def test_a_factor_list_in_a_workbook(command, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Trial"], [], ["name", "low", "high", "levels"], ["deck", None, None, "a", "b"], ["max", 1e-7, 1, 3]):
        book.active.append(row)
    book.save(tmp_path / "factors.xlsx")
    made = command("design", tmp_path / "factors.xlsx", "--out", tmp_path / "runs.csv")
    assert (made["factors"], made["runs"]) == (["deck", "max"], 6)


def test_bad_requests_name_their_cause(command, factors, tmp_path):
    out = ("--out", tmp_path / "runs.csv")
    assert "The kinds are" in command("design", factors, "--kind", "magic", *out, status=2)
    assert "50 or 125" in command("design", "vibrating-screen", "--kind", "L25", *out, status=2)
    assert "would replace" in command("design", factors, "--out", factors, status=2)
    command("design", factors, *out)
    assert "Fill" in command("effects", out[1], status=2)
    assert "needs the columns" in command("design", out[1], "--out", tmp_path / "again.csv", status=2)


def test_the_example_is_analysed_on_its_orthogonal_arrays(command):
    path = RESOURCES / "examples/screening/screening.csv"
    data = np.loadtxt(path, delimiter=",", skiprows=1)[:250]
    (target,) = command("effects", path, "--target", "efficiency")["targets"]
    assert target["balanced"] and len(target["factors"]) == 7
    amplitude = next(factor for factor in target["factors"] if factor["name"] == "amplitude")
    assert amplitude["level_means"] == pytest.approx([data[data[:, 0] == level, 7].mean() for level in range(2, 7)])


def test_calculators(command, tmp_path):
    assert command("screen", "--undersize", 80, 20)["value"] == pytest.approx(93.75)
    assert command("screen", "--throw", 5, 10, 90, 0, 0)["value"] == pytest.approx(2.0128, abs=1e-4)
    (tmp_path / "history.csv").write_text("mass [kg],time [s]\n0,0\n4,2\n4,4\n0,8\n")
    answer = command("screen", "--history", tmp_path / "history.csv", "--feed", 20, 0, 4, "--columns", "time", "mass")
    assert (answer["value"], answer["unit"]) == (7, "s")
    assert "--aperture" in command("screen", "--sieves", tmp_path / "history.csv", status=2)


def test_an_empty_sheet_is_replaced_but_one_with_results_is_not(command, factors, tmp_path):
    path = tmp_path / "runs.csv"
    for _ in range(2):
        command("design", factors, "--responses", "dust", "--out", path)
    path.write_text(filled := path.read_text().rstrip() + "4.5\n")
    assert "results in it" in command("design", factors, "--out", path, status=2)
    assert path.read_text() == filled


@pytest.mark.parametrize("name", ["other.grainfit", "report.pdf", "macros.xlsm"])
def test_a_table_never_replaces_a_file_of_another_kind(command, factors, tmp_path, name):
    (path := tmp_path / name).write_bytes(b"\0precious")
    assert "End the name in .xlsx or .csv" in command("design", factors, "--out", path, status=2)
    assert path.read_bytes() == b"\0precious"
