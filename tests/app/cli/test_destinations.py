"""No command replaces a file that holds work, and each replaces its own untouched output."""

import contextlib
import csv
import io
import re
import shutil
import zipfile

import pytest
import xlsxwriter
from pypdf import PdfWriter
from python_calamine import CalamineWorkbook

from app.cli import forces as forces_command
from app.cli.dispatch import dispatch
from app.shell.receipts import holds_work
from core.experiments.design.factor_list import read_factor_list
from core.experiments.plan import DesignSettings
from core.export.own_files import is_own_file
from core.export.own_tables import Makings
from core.study.estimator_file import save_estimator
from core.study.file import save_study
from core.study.study import Study
from core.tables.reading.files import read_table
from core.workers.tasks import Runner
from tests.app.screening.trials import DECK, SPEED, TILT, fitted, write_trials
from tests.core.contacts.estimation.samples import trial
from tests.core.contacts.samples import biaxial, write_csv, write_run

TABLES = ("design", "predict", "optimise", "suggest", "measures", "roses", "forces")


class Lab:
    def __init__(self, folder, faults):
        self.folder, self.study, self.rows = folder, folder / "fit.grainfit", folder / "rows.csv"
        self.modelling = fitted(write_trials(folder / "trials.csv"))
        save_study(Study.of(modelling=self.modelling), self.study)
        save_estimator(trial("equilibrium").estimator, folder / "sand.grainfit")
        self.rows.write_text(f"id,{SPEED},{TILT},{DECK},seen\n007,400,12,steel,\n=b,350,10.5,steel,\nc,380,9,steel,4\n")
        sample = biaxial()
        scan = write_csv(folder / "scan.csv", "x,y,radius", sample.centres, sample.radii)
        dumps = write_run(folder / "dumps", sample.ids, sample.normal, sample.tangential)
        newtons = ("--confining-stress", 300, "--length-unit", "m")
        self.words = {
            "design": ("design", faults / "factors.csv", "--out"),
            "predict": ("predict", self.study, self.rows, "--out"),
            "optimise": ("optimise", self.study, "--maximise", "efficiency", "--out"),
            "suggest": ("suggest", self.study, "--runs", 3, "--out"),
            "measures": ("rose", dumps, "--out"),
            "roses": ("rose", dumps, "--roses"),
            "forces": (
                "forces",
                "--estimator",
                folder / "sand.grainfit",
                "--test",
                scan,
                *newtons,
                "--out",
            ),
            "export": ("export", self.study, "--out"),
            "report": ("report", self.study, "--out"),
        }
        self.makings = Makings(
            DesignSettings(read_factor_list(faults / "factors.csv")[0]),
            self.modelling.surrogates,
            read_table(self.rows),
        )

    def run(self, name, path, *more):
        return dispatch(list(map(str, (*self.words[name], path, *more))))

    def output(self, name, suffix=".csv"):
        if not (path := self.folder / f"{name}{suffix}").exists():
            assert self.run(name, path) == 0
        return path

    def cells(self, name):
        return list(csv.reader(self.output(name).read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def lab(tmp_path_factory, faults):
    return Lab(tmp_path_factory.mktemp("lab"), faults)


@pytest.fixture(autouse=True)
def without_processes(monkeypatch):
    monkeypatch.setattr(forces_command, "workers", lambda *_: contextlib.nullcontext(Runner()))


@pytest.fixture
def elsewhere(monkeypatch, tmp_path_factory):
    """Goes on as if on another computer."""
    return lambda: monkeypatch.setenv("GRAINFIT_DATA", str(tmp_path_factory.mktemp("data")))


def write(path, rows, comma_locale=False):
    if comma_locale:
        rows = [[re.sub(r"^(-?\d+)\.(?=\d)", r"\1,", cell) for cell in row] for row in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";" if comma_locale else ",").writerows(rows)
    return path


def with_results(rows, at, header="yield"):
    return [[*row[:at], f"{50 + n}.5" if n else header, *row[at:]] for n, row in enumerate(rows)]


def typed_into(rows, column, text="71.5"):
    return [*rows[:-1], [text if n == column % len(rows[0]) else cell for n, cell in enumerate(rows[-1])]]


EDITS = {
    "a column at the end": lambda rows: with_results(rows, len(rows[0])),
    "a column in front": lambda rows: with_results(rows, 0),
    "a column in the middle": lambda rows: with_results(rows, 2),
    "a column with no header": lambda rows: with_results(rows, len(rows[0]), ""),
    "a cell beyond the headers": lambda rows: [*rows[:-1], [*rows[-1], "3"]],
    "a column in place of the last": lambda rows: [row[:-2] + row[-1:] for row in with_results(rows, len(rows[0]))],
    "columns moved": lambda rows: [row[::-1] for row in typed_into(rows, -1)],
    "a number in the last column": lambda rows: typed_into(rows, -1),
    "a word in the last column": lambda rows: typed_into(rows, -1, "jammed"),
    "a note below": lambda rows: [*rows, ["the belt slipped"]],
    "a note above": lambda rows: [["Tuesday"], *rows],
}


@pytest.mark.parametrize("name", TABLES)
def test_content_alone_tells_an_untouched_table_from_one_with_work(lab, tmp_path, name):
    rows, path = lab.cells(name), tmp_path / "a.csv"
    for comma_locale in (False, True):
        assert is_own_file(write(path, rows, comma_locale), lab.makings)
        for edit, change in EDITS.items():
            assert not is_own_file(write(path, change(rows), comma_locale), lab.makings), edit


@pytest.mark.parametrize("name", ["predict", "optimise", "suggest"])
@pytest.mark.parametrize("refitted", [False, True])
def test_a_result_typed_over_a_prediction_is_seen(lab, tmp_path, name, refitted):
    rows = lab.cells(name)
    columns = [n for n, header in enumerate(rows[0]) if header.endswith((" predicted", " low", " high"))]
    if refitted:
        rows[1:] = [[repr(float(c) * 0.9871) if n in columns else c for n, c in enumerate(row)] for row in rows[1:]]
    assert is_own_file(write(tmp_path / "a.csv", rows), lab.makings)
    for column in columns:
        typed = typed_into(rows, column, f"{float(rows[-1][column]) - 0.001:.3f}")
        assert not is_own_file(write(tmp_path / "a.csv", typed), lab.makings)


def test_a_result_in_a_column_that_predict_copied_or_a_changed_setting_is_seen(lab, tmp_path):
    rows = lab.cells("predict")
    for header in ("seen", SPEED):
        assert not is_own_file(write(tmp_path / "a.csv", typed_into(rows, rows[0].index(header))), lab.makings)


@pytest.mark.parametrize("name", [*TABLES, "export"])
def test_someones_table_is_refused_before_the_work(lab, tmp_path, faults, capsys, monkeypatch, name):
    monkeypatch.setattr(forces_command, "read_each", None)
    for theirs in ("next_filled.csv", "sheet_filled.csv", "clean40.csv", "hidden.xlsx"):
        path = tmp_path / ("a.xlsx" if name == "export" else "a.csv" if name == "forces" else theirs)
        shutil.copy(faults / theirs, path)
        assert lab.run(name, path) == 2 and "choose another name" in capsys.readouterr().err
        assert path.read_bytes() == (faults / theirs).read_bytes()


@pytest.mark.parametrize(
    ("name", "suffix", "other_options"),
    [
        ("design", ".tsv", ("--kind", "full", "--responses", "dust")),
        ("design", ".xlsx", ("--seed", 3)),
        ("predict", ".xlsx", ()),
        ("optimise", ".csv", ("--bold",)),
        ("suggest", ".xlsx", ("--runs", 2)),
        ("measures", ".xlsx", ("--region", "0:1,0:0.5")),
        ("roses", ".csv", ("--quantity", "count", "--bins", 6)),
        *(("export", suffix, ()) for suffix in (".xlsx", ".py", ".joblib")),
    ],
)
def test_untouched_output_is_replaced_here_and_elsewhere(lab, tmp_path, elsewhere, name, suffix, other_options):
    path = shutil.copy(lab.output(name, suffix), tmp_path)
    elsewhere()
    assert lab.run(name, path, *other_options) == 0
    assert is_own_file(tmp_path / f"{name}{suffix}", lab.makings)
    assert lab.run(name, path) == 0
    assert [each.name for each in tmp_path.iterdir()] == [f"{name}{suffix}"]


def test_on_the_computer_that_wrote_it_any_change_is_seen_and_a_copy_is_known(lab, tmp_path):
    path = tmp_path / "a.csv"
    assert lab.run("design", path) == 0
    assert not holds_work(shutil.copy(path, tmp_path / "copy.csv"))
    write(path, typed_into(lab.cells("design"), 1, "1234"))
    assert lab.run("design", path) == 2 and "1234" in path.read_text()


@pytest.mark.parametrize(
    "options", [(), ("--kind", "lhs", "--runs", 8, "--seed", 7), ("--kind", "ccd", "--replicates", 2)]
)
def test_what_is_typed_over_a_setting_in_a_moved_run_sheet_is_kept(lab, tmp_path, elsewhere, options):
    assert lab.run("design", tmp_path / "a.csv", *options) == 0
    rows, path = list(csv.reader((tmp_path / "a.csv").read_text().splitlines())), tmp_path / "moved.csv"
    elsewhere()
    another_level = next(row[1] for row in rows[1:] if row[1] != rows[-1][1])
    for text in ("777", "jammed", "", another_level):
        typed = write(path, typed_into(rows, 1, text)).read_bytes()
        assert lab.run("design", path, *options) == 2 and path.read_bytes() == typed
    assert lab.run("design", write(path, rows, comma_locale=True), "--kind", "full") == 0


def test_commands_work_where_no_receipt_can_be_kept(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAINFIT_DATA", str(lab.rows / "below a file"))
    assert [lab.run("design", tmp_path / "a.csv") for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["design", "export"])
def test_a_workbook_with_another_sheet_or_saved_by_a_spreadsheet_is_kept(lab, tmp_path, name):
    original, path = lab.output(name, ".xlsx"), tmp_path / "a.xlsx"
    read = CalamineWorkbook.from_filelike(io.BytesIO(original.read_bytes()))
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet(read.sheet_names[0])
        for number, row in enumerate(read.get_sheet_by_index(0, load_merged_cells=False).to_python()):
            sheet.write_row(number, 0, row)
        workbook.add_worksheet("Results").write(0, 0, 71.5)
    assert lab.run(name, path) == 2
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, old.read(member).replace(b"<cp:lastModifiedBy>", b"<cp:lastModifiedBy>lab"))
    assert lab.run(name, path) == 2


def test_a_script_that_was_added_to_is_kept(lab, tmp_path):
    (path := tmp_path / "a.py").write_bytes(lab.output("export", ".py").read_bytes() + b"print(predict([]))\n")
    assert lab.run("export", path) == 2


def test_a_report_is_replaced_unless_it_was_marked_up(lab, tmp_path):
    report = lab.output("report", ".pdf")
    assert not holds_work(report)
    for incremental in (True, False):
        writer = PdfWriter(report, incremental=True) if incremental else PdfWriter(clone_from=report)
        writer.add_blank_page()
        writer.write(path := tmp_path / "a.pdf")
        assert lab.run("report", path) == 2
