import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.tables import limits
from core.tables.cleaning.ledger import changed_cells
from core.tables.dataset import Variable
from core.tables.matching import input_matrix
from core.tables.reading import delimited, parsing
from core.tables.reading.encoding import decode
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.tables.table import ReadOptions, find_column
from tests.core.tables.support import content
from tests.support import read_pasted

HEADER = "binder,d50 [µm],speed [rpm],offset [mm],yield [%]"
ROWS = ["PVP,45.5,1200,-0.5,81.25", "Starch,90,1500,0.25,84.1", "PVP,125,900,-1.5,77.9", "Starch,63,2100,0.75,90.35"]
ROWS += ["PVP,32,1100,0.5,70.5"]
BODY = "\n".join(ROWS) + "\n"
CLEAN = f"{HEADER}\n{BODY}"
EXPECTED = [
    ("binder", "", "category", ["PVP", "Starch", "PVP", "Starch", "PVP"]),
    ("d50 [µm]", "µm", "number", [45.5, 90, 125, 63, 32]),
    ("speed [rpm]", "rpm", "number", [1200, 1500, 900, 2100, 1100]),
    ("offset [mm]", "mm", "number", [-0.5, 0.25, -1.5, 0.75, 0.5]),
    ("yield [%]", "%", "number", [81.25, 84.1, 77.9, 90.35, 70.5]),
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
NAMES = "binder,d50,speed,offset,yield"


def between(lines):
    return "\n".join([HEADER, *ROWS[:2], lines, *ROWS[2:]])


def with_thousands(text, form):
    return re.sub(r"\b(\d)(\d00)\b", form, text)


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "space after commas": CLEAN.replace(",", ", "),
    "markdown": "".join(f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, ",".join(["---"] * 5), *ROWS]),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', EUROPEAN).replace(";", ","),
    "points between thousands": with_thousands(EUROPEAN, r"\1.\2"),
    "commas between thousands": with_thousands(CLEAN, r'"\1,\2"'),
    "spaces between thousands": with_thousands(EUROPEAN, "\\1\u202f\\2"),
    "apostrophes between thousands": with_thousands(CLEAN, r"\1'\2"),
    "one comma among points": CLEAN.replace(",", ";").replace("84.1", "84,1"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Granulation trials, March 2025\n\n" + CLEAN,
    "title with delimiters": "Granulation trials,,,,\n" + CLEAN,
    "export details": "Operator:,Kim\nTemperature,23.5\nSample rate,10,Hz\n\n" + CLEAN,
    "comments": "# made by run.py, twice\n# seed 7\n" + between("# restart, new day, 1, 2, 3, 4, 5") + "\n# end",
    "header behind a hash": "# exported\n# " + CLEAN,
    "spaced header behind a hash": "# Time-averaged data\n# " + CLEAN.replace(",", " "),
    "comment under the header": f"{HEADER}\n# first day\n{BODY}",
    "units row": f"{NAMES}\n,µm,rpm,mm,%\n{BODY}",
    "bracketed units row": f"{NAMES}\n[-],[µm],[rpm],[mm],[%]\n{BODY}",
    "spaced units row": f"{NAMES}\n-,µm,rpm,mm,%\n{BODY}".replace(",", " "),
    "units row behind a hash": f"# {NAMES}\n# -,µm,rpm,mm,%\n{BODY}",
    "group names above": "Settings,,,,Result\n" + CLEAN,
    "line break in a name": CLEAN.replace("d50 [µm]", '"d50\n[µm]"'),
    "repeated header": between(HEADER),
    "repeated header and units": f"{NAMES}\n,µm,rpm,mm,%\n" + between(f"{NAMES}\n,µm,rpm,mm,%").split("\n", 1)[1],
    "empty rows": between("\n,,,,\n   ") + "\n,,,,\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in [HEADER, *ROWS]),
    "totals": CLEAN + "Total,355.5,6800,-0.5,404.1\n",
    "statistics": CLEAN + "\nMean,71.1,1360,-0.1,80.82\nStd. dev.,37,467,0.9,7.4\n",
    "unlabelled totals": CLEAN + ",355.5,6800,-0.5,404.1\n",
    "footnote": CLEAN + "\nMeasured by Kim, Lee, Noor, Ola, Pat, Raj and Sam\n",
    "per cent signs": re.sub(r"(?<=\d)\n", " %\n", CLEAN),
    "exponents": CLEAN.replace("45.5", "4.55E+01").replace("0.25", "2.5D-01"),
    "unicode minus": CLEAN.replace("-", "−"),
    "negatives in brackets": CLEAN.replace("-0.5", "(0.5)").replace("-1.5", "1.5-"),
    "full-width digits": CLEAN.replace("1200", "１２００"),
    "stray full stop": CLEAN.replace("PVP,125", "PVP.,125"),
    "case and spacing": CLEAN.replace("PVP,125", " pvp ,125"),
}


@pytest.fixture(params=["as a small file", "as a large file"])
def either_size(request, monkeypatch):
    if "large" in request.param:
        monkeypatch.setattr(delimited, "QUICKER_THAN_IMPORTING_PANDAS", 0)
        monkeypatch.setattr(parsing, "FEWEST_CELLS_IN_BULK", 0)


@pytest.mark.parametrize("name", VARIANTS)
def test_every_way_of_saving_gives_the_same_table(name, either_size):
    assert content(read_pasted(VARIANTS[name])) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(
        VARIANTS["unicode minus" if encoding == "utf-8" else "decimal commas"].encode(encoding)
    )
    assert content(read_table(tmp_path / "t.csv")) == EXPECTED


def test_a_foreign_code_page_is_pointed_out_and_can_be_chosen(tmp_path):
    (tmp_path / "t.csv").write_bytes("Размер;Время\n1;2\n3;5\n".encode("cp1251"))
    assert "'Ðàçìåð'. If that is wrong, choose its encoding" in read_table(tmp_path / "t.csv").notes[0]
    with pytest.raises(InputError, match=r"no column 'Размер'.*choose its encoding"):
        input_matrix(read_table(tmp_path / "t.csv"), [Variable("Размер", "Размер")])
    assert read_table(tmp_path / "t.csv", ReadOptions(encoding="cp1251")).headers == ("Размер", "Время")


@given(st.text("µ°³ä€±–Ø½Размер转速Δσ→𝜇", min_size=1, max_size=6), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_is_never_taken_for_a_code_page(name, encoding):
    assert decode(f"{name},b\n1,2\n".encode(encoding), "t", None)[0] == f"{name},b\n1,2\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_last(encoding):
    text = "a,b\n" + "1,x\n" * 100_000 + "2,é\n"
    assert decode(text.encode(encoding), "t", None) == (text, encoding)


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [(b"%PDF-1.4\n\xe2\xe3", None, "not a table"), (b"a\x81,b\n1,2", None, "encoding"), (b"a", "morse", "'morse'")],
)
def test_bytes_that_are_no_text_get_a_message(data, encoding, cause):
    with pytest.raises(InputError, match=cause):
        decode(data, "t", encoding)


def test_dates_that_excel_turned_into_day_numbers():
    serial = read_pasted("Date,a,y\n45730.5,3,1\n,1,2\n45731.75,7,4\n")
    assert content(serial) == content(read_pasted("Date,a,y\n2025-03-14 12:00,3,1\n,1,2\n2025-03-15 18:00,7,4\n"))
    assert serial.columns[0].cells() == ["2025-03-14 12:00:00", None, "2025-03-15 18:00:00"]


def test_no_header():
    table = read_pasted(BODY)
    assert [values for *_, values in content(table)] == [values for *_, values in EXPECTED]
    assert table.headers[1] == "column 2" and "no column names" in table.notes[0]


@pytest.mark.parametrize(
    ("top", "headers"),
    [
        (
            "sliding,rolling,packing\nfriction,friction,fraction",
            ("sliding friction", "rolling friction", "packing fraction"),
        ),
        ("speed,size,\n,d10,d50", ("speed", "d10", "d50")),
        ("feed,,product\nd50,mass,d50", ("feed d50", "mass", "product d50")),
        ("e,e,y", ("e", "e #2", "y")),
        ("sample,45,63", ("sample", "45", "63")),
        ("#,x,y", ("#", "x", "y")),
        ("x,y,z", ("x", "y", "z")),
        ("m,g,s", ("m", "g", "s")),
        (",a,b", ("column 1", "a", "b")),
    ],
)
def test_headers(top, headers):
    table = read_pasted(f"{top}\n1,2,3.5\n2,5,6\n3,8,9\n4,1,1\n")
    assert (table.headers, table.row_count) == (headers, 4)


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("size (mm)", "size", "mm"),
        ("strength(MPa, megapascals)", "strength", "MPa"),
        ("Power/W", "Power", "W"),
        ("density, kg/m³", "density", "kg/m³"),
        ("rate kg/h", "rate", "kg/h"),
        ("L/S", "L/S", ""),
        ("factor A", "factor A", ""),
        ("log(x)", "log(x)", ""),
        ("ratio [-]", "ratio", ""),
    ],
)
def test_units_in_headers(header, name, unit):
    table = read_pasted(f"{header}\tb\n1\t2\n")
    assert (table.columns[0].name, table.columns[0].unit) == (name, unit)
    assert find_column(table, name) is find_column(table, header) is find_column(table, "1")


@pytest.mark.parametrize("marker", ["", "   ", "NaN", "#N/A", "-", "failed", "n/a", "#DIV/0!"])
@pytest.mark.parametrize("row", [0, 2, 4])
def test_missing_numbers(marker, row, either_size):
    rows = [line.rsplit(",", 1)[0] + f",{marker}" if index == row else line for index, line in enumerate(ROWS)]
    column = read_pasted("\n".join([HEADER, *rows])).columns[-1]
    assert column.kind == "number" and np.isnan(column.numbers).tolist() == [index == row for index in range(5)]
    assert not len(column.rejected)


def test_every_converted_and_rejected_cell_is_listed(either_size):
    table = read_pasted("a [mm];b\n1,5;12,5 %\nabout 2;failed\n3 cm;14\n4 mm;inf\n5;3\n6;4\n")
    assert [(cell.row, cell.text, cell.outcome) for cell in changed_cells(table, guess_choices(table))] == [
        (2, "about 2", "missing (rejected)"),
        (3, "3 cm", "missing (rejected)"),
        (4, "inf", "missing (rejected)"),
        (4, "4 mm", "4"),
        (2, "failed", "missing"),
        (1, "12,5 %", "12.5"),
    ]


def test_words_that_mean_no_number_are_levels_among_words():
    table = read_pasted("binder,setting,y\nnone,min,1\nPVP,max,2\nnone,max,4\nPVP,min,3\n")
    assert [column.categories[0] for column in table.columns[:2]] == [("none", "PVP"), ("max", "min")]
    assert table.row_count == 4


def test_a_failed_run_is_a_row_and_a_centre_point_is_no_mean():
    table = read_pasted("run,a,b,y\nr1,failed,failed,failed\nr2,1,1,\nr3,3,1,\nr4,1,3,\nr5,3,3,\nr6,2,2,\n")
    assert table.row_count == 6


@pytest.mark.parametrize("other", ["0.85", "0,85"])
def test_a_number_damaged_by_a_spreadsheet_is_rejected(other, either_size):
    column = read_pasted(f"a;b\n1;1.412.698.315\n2;{other}\n3;155.133.579\n").columns[1]
    assert (column.kind, column.rejected.tolist(), column.numbers[1]) == ("number", [0, 2], 0.85)


@pytest.mark.parametrize(("mark", "as_point", "as_comma"), [(",", 1234, 1.234), (".", 1.234, 1234)])
def test_an_ambiguous_number_is_asked_about(mark, as_point, as_comma, either_size):
    text = f"a;b\n1;1{mark}234\n2;2{mark}500\n"
    with pytest.raises(InputError, match=r"could be 1\.234 or 1234.*decimal mark"):
        read_pasted(text)
    assert read_pasted(text, ReadOptions(decimal=".")).columns[1].numbers[0] == as_point
    assert read_pasted(text, ReadOptions(decimal=",")).columns[1].numbers[0] == as_comma


def test_the_decimal_mark_may_be_proved_far_down(either_size):
    table = read_pasted("a;b\n" + "1;1,234\n" * 300 + "2,5;7\n")
    assert table.columns[1].numbers[0] == 1.234 and table.columns[0].numbers[-1] == 2.5


@pytest.mark.parametrize(
    "date", ["2025-03-14", "14.03.2025", "14/03/2025", "3/14/2025", "14 Mar 2025", "2025-03-14T00:00Z"]
)
def test_dates(date):
    column = read_pasted(f"when,y\n{date},1\n{date},2\n").columns[0]
    assert (column.kind, column.numbers[0]) == ("date", np.datetime64("2025-03-14", "s").astype(float))


def test_an_impossible_date_is_rejected_and_another_spelling_read():
    column = read_pasted("when,y\n31/31/2025,1\n14/03/2025,2\n15/03/2025 12:00,3\n").columns[0]
    assert column.rejected.tolist() == [0] and column.numbers[2] - column.numbers[1] == 36 * 3600


def test_ambiguous_dates_are_pointed_out():
    text = "when,y\n01/02/2025,1\n02/02/2025,2\n"
    assert "read day first" in read_pasted(text).notes[0]
    assert np.diff(read_pasted(text, ReadOptions(day_first=False)).columns[0].numbers) == 31 * 86_400


def test_a_second_table_is_named_and_can_be_read():
    text = CLEAN + "\nlot,mass,time,size,loss\nA,1,2,3,4\nB,5,6,7,8\n"
    assert content(read_pasted(text)) == EXPECTED and "line 8" in read_pasted(text).notes[0]
    assert read_pasted(text, ReadOptions(header_row=8)).column("mass").numbers.tolist() == [1, 5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "no table to paste"),
        ("a,b,c\n", "no rows"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "Line 2 .* has 4 cells"),
        ("a,b\n" + "1,2\n" * 300 + "1,2,5\n", "Line 302 .* has 3 cells"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n1 1 1\n", "Line 3 .* has 2 cells"),
        ("sliding friction angle\n1 2\n3 4\n", "3 words above 2 columns"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3 has a quotation mark"),
        ("a,b\n1,2\n3,4\n5,1\nb,a\n5,6\n", "another order"),
        ("PK\x03\x04 broken", "damaged"),
        ("\0\1\2", "not a table"),
    ],
)
def test_bad_files_get_a_message(text, cause, either_size):
    with pytest.raises(InputError, match=cause):
        read_pasted(text)


def test_odd_cells_far_down_a_long_file():
    rows = [f"{n};{n},5;r{n}" for n in range(150_000)]
    rows[70_000], rows[140_000] = "70000;failed;", "140000;1.234,5;r140000"
    numbers, cells, labels = read_pasted("\n".join(["a;b;c", *rows, "Total;1;"])).columns
    expected = numbers.numbers + 0.5
    expected[[70_000, 140_000]] = np.nan, 1234.5
    np.testing.assert_array_equal(cells.numbers, expected)
    assert (cells.marked_missing.tolist(), cells.converted.tolist()) == ([70_000], [140_000])
    assert (labels.kind, labels.filled, labels.text(9)) == ("text", 149_999, "r9")


def test_markers_keep_their_spelling_in_a_long_file():
    cells = ["1.5", "failed", "", "#N/A", "–", "7"]
    rows = [f"{n},{cells[n % 6]},{('none', 'PVP')[n % 2]}" if n % 1000 else str(n) for n in range(1, 12_001)]
    _, numbers, words = read_pasted("\n".join(["n,y,binder", *rows])).columns
    assert numbers.cells() == [
        (1.5, "failed", None, "#N/A", "–", 7)[n % 6] if n % 1000 else None for n in range(1, 12_001)
    ]
    assert words.categories[0] == ("none", "PVP")


def test_the_size_limit_is_exact():
    assert read_pasted("a,b\n" + "1,2\n" * limits.MAX_ROWS).row_count == limits.MAX_ROWS
    for rows in (limits.MAX_ROWS + 1, 3 * limits.MAX_ROWS):
        with pytest.raises(InputError, match="more than 200,000 rows"):
            read_pasted("a,b\n" + "1,2\n" * rows)


def test_files_are_appended_by_name(tmp_path):
    paths = [tmp_path / name for name in ("1.csv", "2.csv", "3.csv")]
    for path, text in zip(paths, ("a [s],b\n1.5,x1\n", "B;a [s]\nx2;2,5\n", "a [h],b\n1,x1\n"), strict=True):
        path.write_text(text)
    assert [column.cells() for column in read_table(paths[:2]).columns] == [[1.5, 2.5], ["x1", "x2"]]
    with pytest.raises(InputError, match=r"3\.csv has no column 'a \[s\]'"):
        read_table(paths)


def test_replicates_are_stacked():
    table = read_pasted("x,loss 1 [g],loss 2 [g]\n1,10,11\n2,20,failed\n", ReadOptions(stack=("2", "3")))
    assert content(table) == [("x", "", "number", [1, 1, 2, 2]), ("loss [g]", "g", "number", [10, 11, 20, None])]


@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 3), min_size=1, max_size=3),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", ".")]),
)
def test_numbers_survive_any_dialect(rows, dialect):
    rows, (delimiter, decimal) = [(0.5, 1.0, 2.0), *rows][::-1], dialect
    lines = [delimiter.join(repr(value).replace(".", decimal) for value in row) for row in rows]
    table = read_pasted("\n".join([delimiter.join("abc"), *lines]))
    np.testing.assert_allclose(np.column_stack([column.numbers for column in table.columns]), rows, rtol=1e-14)


CELLS = [
    "1",
    "2.5",
    "3,5",
    "",
    "x",
    "#",
    "-",
    '"',
    "mm",
    "Total",
    "1e999",
    "1.2.3",
    "01/02/2025",
    "99:99",
    "a b",
    "007",
]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=7), st.sampled_from(",;\t "))
def test_any_text_gives_a_table_or_a_message(rows, delimiter):
    try:
        table = read_pasted("\n".join(delimiter.join(row) for row in rows))
    except InputError:
        return
    assert {len(column.numbers) for column in table.columns} == {table.row_count} != {0}
    assert list(guess_choices(table).roles) == list(table.headers)
