"""What a sheet shows otherwise than it stores: per cent cells, and hidden rows and columns. Calamine tells neither."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from core.tables.limits import MAX_COLUMNS, MAX_ROWS

_BUILT_IN_PER_CENT = ("9", "10")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_TRUE = ("1", "true")
_MOST_ROWS = 2 * MAX_ROWS
"""A format or a gap may be repeated to the very end of a sheet."""


@dataclass
class Appearance:
    """Rows and columns count from 0."""

    per_cent: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """For each column, the rows whose number is shown a hundred times as large, with a per cent sign."""
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)


def appearance_of(data: bytes, title: str) -> Appearance | None:
    """Of one sheet of a workbook. None if its formats cannot be read, as in an xlsb file."""
    try:
        if not data.startswith(b"PK"):
            return _of_xls(data, title)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _of_ods(archive, title) if "content.xml" in archive.namelist() else _of_xlsx(archive, title)
    except (LookupError, ValueError, ElementTree.ParseError, expat.ExpatError):
        return None


def _is_per_cent(number_format: str) -> bool:
    """The sign in 0.0"%" is mere text, and scales nothing."""
    return "%" in _LITERAL.sub("", number_format)


def _of_xlsx(archive: zipfile.ZipFile, title: str) -> Appearance:
    def part(name: str) -> ElementTree.Element:
        return ElementTree.fromstring(archive.read(name))

    links = part("xl/_rels/workbook.xml.rels")
    paths = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
    sheet = {each.get("name"): each for each in part("xl/workbook.xml").iterfind("{*}sheets/*")}[title]
    xml = archive.read(paths["".join(value for key, value in sheet.items() if key.endswith("}id"))])
    per_cent = set()
    if "xl/styles.xml" in archive.namelist():
        styles = part("xl/styles.xml")
        formats: dict[str | None, str] = dict.fromkeys(_BUILT_IN_PER_CENT, "%")
        formats |= {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
        used = (formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
        per_cent = {str(index) for index, number_format in enumerate(used) if _is_per_cent(number_format)}
    seen, row, column = Appearance(), -1, -1

    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "c":
            column = _column_index(given["r"]) if "r" in given else column + 1
            if given.get("s", "0") in per_cent:
                seen.per_cent[column].append(row)
        elif tag == "row":
            row, column = int(given["r"]) - 1 if "r" in given else row + 1, -1
            if given.get("hidden") in _TRUE:
                seen.hidden_rows.append(row)
        elif tag == "col" and given.get("hidden") in _TRUE:
            seen.hidden_columns += range(int(given["min"]) - 1, min(int(given["max"]), MAX_COLUMNS))

    # Going through the cells takes longer than reading their values, and most sheets have nothing to find.
    in_use = "0" in per_cent or (per_cent and re.search(f"s=.(?:{'|'.join(per_cent)})[\"']".encode(), xml))
    if in_use or re.search(rb"hidden=.[1t]", xml):
        _walk(xml, start)
    return seen


def _column_index(reference: str) -> int:
    index = 0
    for letter in reference.rstrip("0123456789"):
        index = 26 * index + ord(letter) - ord("A") + 1
    return index - 1


def _of_ods(archive: zipfile.ZipFile, title: str) -> Appearance:
    seen, inside, rows, column = Appearance(), False, range(0), 0

    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal inside, rows, column
        if tag == "table":
            inside = given.get("table:name") == title
        if not inside:
            return
        hidden = given.get("table:visibility", "visible") != "visible"
        if tag == "table-row":
            count = int(given.get("table:number-rows-repeated", 1))
            rows, column = range(rows.stop, min(rows.stop + count, _MOST_ROWS)), 0
            seen.hidden_rows += rows if hidden else []
        elif tag in ("table-column", "table-cell", "covered-table-cell"):
            columns = range(column, min(column + int(given.get("table:number-columns-repeated", 1)), MAX_COLUMNS))
            column = columns.stop
            seen.hidden_columns += columns if hidden else []
            for each in columns if given.get("office:value-type") == "percentage" else []:
                seen.per_cent[each] += rows

    _walk(archive.read("content.xml"), start)
    return seen


def _walk(xml: bytes, start: Callable[[str, dict[str, str]], None]) -> None:
    """A tree of a large sheet would take gigabytes."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, given: start(tag.rpartition(":")[2], given)
    parser.Parse(xml, True)


def _of_xls(data: bytes, title: str) -> Appearance | None:
    import xlrd

    try:
        book: Any = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
        sheet = book.sheet_by_name(title)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError):
        return None
    per_cent = {xf.xf_index for xf in book.xf_list if _is_per_cent(book.format_map[xf.format_key].format_str or "")}
    return Appearance(
        {
            column: [row for row in range(sheet.nrows) if sheet.cell_xf_index(row, column) in per_cent]
            for column in range(sheet.ncols)
        },
        [row for row, about in sheet.rowinfo_map.items() if about.hidden],
        [column for column, about in sheet.colinfo_map.items() if about.hidden],
    )
