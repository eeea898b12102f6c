"""Other people's files, against what their sources say of them."""

from dataclasses import replace

import numpy as np
import pytest

from core.tables.building import build_dataset
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.tables.table import ReadOptions

DESIGNS = "doe/published_designs_l27_bbd_ccd.xlsx"
# File, sheet, rows, columns, the positions of the targets and of the inputs, and the independent groups.
TABLES = [
    ("tables/liggghts_repose_lhs.csv", "", 45, 9, [4, 6], [1, 2, 3], 45),
    ("tables/twin_screw_granulation.xlsx", "", 24, 6, [5], [2, 3, 4, 6], 24),
    ("tables/twin_screw_granulation.txt", "", 24, 4, [4], [1, 2, 3], 23),
    ("tables/knife_mill_breakage.csv", "", 12, 8, [4, 5, 6, 7, 8], [1, 2, 3], 12),
    ("engineering/concrete_strength.xls", "", 1030, 9, [9], range(1, 9), None),
    ("engineering/concrete_strength_resaved.csv", "", 1030, 9, [9], range(1, 9), None),
    ("engineering/yacht_hydrodynamics.data", "", 308, 7, [7], range(1, 7), 22),
    ("engineering/energy_efficiency.xlsx", "", 768, 10, [9, 10], range(1, 9), 768),
    ("engineering/power_plant.ods", "", 47_840, 5, [5], range(1, 5), 9527),
    ("engineering/nist_longley.dat", "", 16, 7, [1], range(2, 8), 16),
    ("doe/nist_ceramic_2x5.dat", "", 32, 7, [6], range(1, 6), 32),
    (DESIGNS, "Khajeh1", 18, 5, [5], range(1, 5), 18),
    (DESIGNS, "Khajeh2", 27, 6, [5, 6], range(1, 5), 25),
    (DESIGNS, "Vicentini", 11, 3, [3], [1, 2], 9),
    (DESIGNS, "Conceicao", 22, 6, [4, 5, 6], [1, 2, 3], 18),
    (DESIGNS, "Ishrat2", 27, 16, [14, 15, 16], range(1, 14), 27),
]


@pytest.mark.parametrize(("name", "sheet", "rows", "columns", "targets", "inputs", "groups"), TABLES)
def test_shape_and_roles(shared, name, sheet, rows, columns, targets, inputs, groups):
    table = read_table(shared / "public" / name, ReadOptions(sheets=(sheet,) if sheet else ()))
    choices = guess_choices(table)
    assert (table.row_count, len(table.columns)) == (rows, columns)
    assert [table.headers.index(header) + 1 for header in choices.targets] == targets
    assert [table.headers.index(header) + 1 for header in choices.inputs] == list(inputs)
    assert all(guess_choices(table, [target]).inputs == choices.inputs for target in choices.targets)
    found = len(set(build_dataset(table, choices, choices.targets[0]).groups))
    # The concrete table lists over a hundred mixes twice, once rounded.
    assert found == groups if groups else 800 < found < 900


def test_damaged_tablet_cells_are_rejected_and_the_others_agree(shared):
    sound, damaged = (read_table(shared / f"public/tables/tablet_batches{end}.csv") for end in ("", "_excel_damaged"))
    assert {column.header for column in damaged.columns if column.kind == "number" and len(column.rejected)} == {
        "tbl_tensile",
        "fct_tensile",
        "dissolution_av",
    }
    for good, bad in zip(sound.columns, damaged.columns, strict=True):
        np.testing.assert_allclose(np.delete(bad.numbers, bad.rejected), np.delete(good.numbers, bad.rejected), 1e-6)
    assert sound.column("api_water").kind == "number"


@pytest.mark.parametrize("target", ["> 35", "35 to 200", "< 200"])
def test_the_ball_mill_has_nine_results(shared, target):
    table = read_table(shared / "public/tables/ball_mill_plant_sieve.csv")
    choices = guess_choices(table, [target])
    assert (table.row_count, len(table.columns)) == (1215, 139)
    assert choices.inputs == ("Algeria", "Senegal", *table.headers[5:42])
    assert len(set(build_dataset(table, choices, target).groups)) in (8, 9)


@pytest.mark.parametrize("end", ["", "_excel_damaged"])
@pytest.mark.parametrize("form", ["as it is", "without telling names", "backwards"])
def test_no_result_of_a_tablet_batch_is_an_input(shared, end, form):
    table = read_table(shared / f"public/tables/tablet_batches{end}.csv")
    inputs, results = {"strength", "size", *table.headers[10:29]}, table.headers[29:]
    if form == "without telling names":
        renamed = (replace(column, name=chr(0x10D0 + n)) for n, column in enumerate(table.columns[10:]))
        table = replace(table, columns=(*table.columns[:10], *renamed))
    if form == "backwards":
        table = replace(table, columns=table.columns[::-1])
    for target in results if form == "as it is" and not end else results[::5]:
        assert set(guess_choices(table, [target]).inputs) == inputs, target


@pytest.mark.parametrize("target", ["Flow", "Repose"])
def test_metal_powder_flow(shared, target):
    choices = guess_choices(read_table(shared / "public/tables/metal_powder_hall_flow.xlsx"), [target])
    assert choices.inputs == ("Material", "SizeRange", "DensityApparent", "DensityTap")
    assert choices.having("group") == ("LotName",)
    assert target != "Flow" or "function of 'Flow'" in choices.reasons["FlowClass"]


def test_slump_has_no_header_and_three_results(shared):
    table = read_table(shared / "public/engineering/concrete_slump.data")
    assert (table.row_count, guess_choices(table).targets) == (103, table.headers[7:])
    assert all(guess_choices(table, [target]).inputs == table.headers[:7] for target in ("8", "9", "10"))
    assert guess_choices(table).doubts and table.headers[7] in guess_choices(table, ["9"]).doubts


def test_replicates_of_an_orthogonal_array_stack(shared):
    table = read_table(shared / "public" / DESIGNS, ReadOptions(sheets=("Ishrat1",), stack=("Run 1", "Run 2", "Run 3")))
    dataset = build_dataset(table, guess_choices(table), "response")
    assert (dataset.x.shape, len(set(dataset.groups))) == ((81, 3), 27)
