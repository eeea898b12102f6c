import json

import pytest

from app.cli.dispatch import dispatch


@pytest.fixture
def inspect(tmp_path, capsys):
    def inspect(text, *options):
        (tmp_path / "t.csv").write_text(text)
        code = dispatch(["inspect", str(tmp_path / "t.csv"), *options])
        printed = capsys.readouterr()
        return printed.err if code == 2 else json.loads(printed.out) if "--json" in options else printed.out

    return inspect


RUNS = "Run;size [mm];binder;yield [%]\n1;1,5;PVP;80\n2;1,5;HPC;failed\n3;2,5;pvp;90\n4;2,5;HPC;70\n"


def test_the_keys_that_scripts_rely_on(inspect):
    found = inspect(RUNS, "--json")
    assert found["rows"] == 4
    assert [
        [column[key] for key in ("name", "unit", "kind", "role", "missing", "mean")] for column in found["columns"]
    ] == [
        ["Run", "", "number", "ignored", 0, 2.5],
        ["size", "mm", "number", "input", 0, 2.0],
        ["binder", "", "category", "input", 0, None],
        ["yield", "%", "number", "target", 1, 80.0],
    ]


def test_cells_are_listed(inspect):
    assert "Row 3, 'binder': 'pvp' was taken as PVP." in inspect(RUNS, "--cells")


def test_options_settle_reading_and_roles(inspect):
    assert "decimal mark is a point or a comma. (--decimal point|comma)" in inspect("a;b\n1;1.234\n2;2.500\n")
    assert inspect("a;b\n1;1.234\n2;2.500\n", "--decimal", "comma", "--json")["columns"][1]["mean"] == 1867
    assert inspect("45,63\n1,2\n", "--header-line", "1", "--delimiter", "comma", "--json")["rows"] == 1
    options = ["--derive", "area=size^2", "--group", "binder", "--ignore", "2", "--limits", "yield=50:", "--json"]
    found = inspect(RUNS, *options)
    assert [column["role"] for column in found["columns"]] == ["ignored", "ignored", "group", "target", "input"]
    assert found["targets"][0]["limits"] == [50, None]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--target", "mass"], "no column 'mass'"),
        (["--target", "4", "--inputs", "yield"], "both a target and an input"),
        (["--exclude-rows", "2-9"], "between 1 and 4"),
        (["--encoding", "klingon"], "not text in the encoding"),
        (["--append", "absent.csv"], "no file"),
        (["--limits", "yield=low"], "COL=LOW:HIGH"),
    ],
)
def test_bad_options_name_the_cause(inspect, options, cause):
    assert cause in inspect(RUNS, *options)
