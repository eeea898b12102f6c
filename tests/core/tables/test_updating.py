import pytest

from core.errors import InputError
from core.tables.cleaning.outliers import exclude
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices, with_role
from core.tables.updating import append_rows, reload_table, source_changed


def test_a_result_that_was_still_empty_becomes_a_target_on_reloading(tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text("a,b,mass,time\n1,1,5,\n1,2,7,\n2,1,6,\n2,2,9,\n")
    table = read_table(path)
    path.write_text("a,b,mass,time\n1,1,5,3\n1,2,7,1\n2,1,6,8\n2,2,9,4\n")
    assert reload_table(table, guess_choices(table))[1].targets == ("mass", "time")


def test_reloading_keeps_choices_and_follows_excluded_rows(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("a,b,y\n1,5,10\n2,7,30\n3,6,\n4,9,20\n")
    table = append_rows(read_table(path), [{"a": 8, "b": 1, "y": 80}, {"a": 9, "b": 2, "y": "90"}])
    choices = exclude(with_role(table, guess_choices(table), ["b"], "ignored"), [1, 2, 3, 5], "spilt")
    assert not source_changed(table)
    path.write_text("a,b,y,c\n8,1,80,1\n3,6,25,2\n7,7,70,1\n2,7,30,5\n1,5,10,3\n")
    assert source_changed(table)
    new, carried = reload_table(table, choices)
    assert new.column("a").numbers.tolist() == [8, 3, 7, 2, 1, 9]
    assert new.column("a").numbers[list(carried.exclusions[0].rows)].tolist() == [2, 3, 9]
    assert "1 excluded row" in new.notes[0]
    assert carried.roles == choices.roles | {"c": "ignored"}
    path.write_text("a,b\n1,5\n")
    with pytest.raises(InputError, match="no longer has 'y'"):
        reload_table(table, choices)
