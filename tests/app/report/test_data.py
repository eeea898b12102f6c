from app.report.blocks import Bullets, Table
from app.report.data import data_section
from core.tables.cleaning.outliers import exclude
from core.tables.roles.guessing import guess_choices
from tests.support import read_pasted


def test_the_report_asks_what_the_table_left_open():
    table = read_pasted("a,b,hardness,c\n1.5,70,3,10\n1.6,9,1,11\n41,2,80,14\n1.3,4,2,92\n0.2,8,6,19\n")
    blocks = data_section(table, guess_choices(table, ["c"]))
    notes, questions = (block.items for block in blocks if isinstance(block, Bullets))
    assert [row[2] for row in blocks[1].rows] == ["target", "input?", "input?"]
    assert notes == ["Not used: 'hardness'. Its name suggests a result."]
    assert questions[0].startswith("Are 'a' and 'b' known before a run?")


def test_the_report_accounts_for_every_row_and_odd_cell():
    table = read_pasted("Run,x,y\n1,1.5,3\n2,2.5,failed\n3,4,7\n4,6,8\n5,24123,12\nTotal,23,30\n")
    blocks = data_section(table, exclude(guess_choices(table), [2, 3], "spilt"))
    columns, ledger, cells = (block.rows for block in blocks if isinstance(block, Table))
    assert columns == [["y", "", "target", "3 to 12", "1"], ["x", "", "input", "1.5 to 24123", "0"]]
    assert [row[2:] for row in ledger] == [["1", "2"], ["2", "3–4"], ["2", "1, 5"]]
    assert cells == [["2", "y", "failed", "missing"]]
    assert "1 line (totals)" in blocks[0].text
    assert "Not used: 'Run'" in next(block for block in blocks if isinstance(block, Bullets)).items[0]
