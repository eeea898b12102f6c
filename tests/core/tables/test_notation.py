import pytest

from core.tables import notation
from core.tables.notation import Notation, notation_of, system_notation
from core.tables.reading.files import read_table
from core.tables.writing import clipboard_text, write_table

HEADERS, ROWS = ["a", "b"], [[1.5, "x;y"], ["-2e-07", "z"]]


@pytest.fixture
def region(monkeypatch):
    return lambda *settings: monkeypatch.setattr(notation, "_regional_settings", lambda: settings)


@pytest.mark.parametrize(
    ("source", "name", "line"),
    [
        ("a;b\n1,5;2\n", "out.csv", '1,5;"x;y"'),
        ("a;b\n1;2\n", "out.csv", '1,5;"x;y"'),
        ("a;b\n1.5;2\n", "out.csv", '1.5;"x;y"'),
        ("a,b\n1,2\n", "out.csv", "1.5,x;y"),
        ("a\tb\n1,5\t2\n", "out.csv", '1,5;"x;y"'),
        ("a\tb\n1,5\t2\n", "out.txt", "1,5\tx;y"),
        ("a;b\n1,5;2\n", "out.tsv", "1,5\tx;y"),
        ("a b\n1.5 2\n", "out.txt", "1.5,x;y"),
    ],
)
@pytest.mark.parametrize("settings", [(",", "."), (";", ",")])
def test_a_table_is_written_as_it_came(tmp_path, region, settings, source, name, line):
    region(*settings)
    (tmp_path / "in.txt").write_text(source)
    write_table(tmp_path / name, HEADERS, ROWS, notation_of(read_table(tmp_path / "in.txt")))
    assert (tmp_path / name).read_text().splitlines()[1] == line
    assert read_table(tmp_path / name).column("a").numbers.tolist() == [1.5, -2e-7]


def test_the_system_decides_where_no_text_does(tmp_path, region):
    region(";", ",")
    assert clipboard_text(HEADERS, ROWS) == "a\tb\n1,5\tx;y\n-2e-07\tz\n"
    assert clipboard_text([], [["0.5", "v1.5", "1.10"]]) == "0,5\tv1.5\t1.10\n"
    write_table(tmp_path / "a.xlsx", HEADERS, ROWS)
    assert notation_of(read_table(tmp_path / "a.xlsx")) == notation_of(None) == Notation(";", ",")
    write_table(tmp_path / "a.csv", ["a", "b"], [[0.5, 1]])
    assert (tmp_path / "a.csv").read_text() == "a;b\n0,5;1\n"


@pytest.mark.parametrize(
    ("settings", "expected"), [((";", "."), ";."), ((",", ","), ";,"), (("", ","), ";,"), (("", "."), ",.")]
)
def test_the_delimiter_is_never_the_decimal_mark(region, settings, expected):
    region(*settings)
    assert system_notation() == Notation(*expected)
