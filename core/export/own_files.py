"""Telling from its content alone that a file is as Grainfit wrote it. What cannot be told counts as someone's work."""

import ast
import csv
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from core.export.own_tables import Makings, Rows, is_own_table
from core.export.python.pipeline import RECIPE

EXPORTED_SHEETS = {"Summary", "Leaderboard", "Runs", "Importance", "Predict", "Coefficients"}
# XlsxWriter names no author, and gives both dates one value. A spreadsheet program's save changes that.
NEVER_SAVED_AGAIN = re.compile(rb"<cp:lastModifiedBy></cp:lastModifiedBy><dcterms:created[^>]*>([^<]+)<.*>\1<")
PDF_MAKERS = [
    b"/Creator (\xfe\xff" + "Grainfit ".encode("utf-16-be"),
    b"/Producer (\xfe\xff" + "Qt ".encode("utf-16-be"),
]
OPENING_BYTES = 1000


def is_own_file(path: Path, makings: Makings) -> bool:
    """Raises OSError if the file cannot be read."""
    with path.open("rb") as file:
        opening = file.read(OPENING_BYTES)
    try:
        if opening.startswith(b"PK\3\4"):
            return _is_own_workbook(path, makings)
        if opening.startswith(b"%PDF"):
            # Comments and signatures are appended after the end, or the file is written anew by another program.
            content = path.read_bytes()
            return content.count(b"\n%%EOF") == 1 and all(maker in content for maker in PDF_MAKERS)
        if opening.startswith(b'"""Models fitted by Grainfit'):
            text = path.read_text(encoding="utf-8")
            return text[text.rindex("\nINPUTS = ") :].endswith(")\n") and _assigned_last(text) == "MODELS"
        if opening.startswith(b"\x80"):
            return RECIPE.encode() in opening
        return any(is_own_table(_delimited(path, delimiter), makings) for delimiter in ",;\t")
    except (ValueError, KeyError, SyntaxError, csv.Error, zipfile.BadZipFile):
        return False


def _assigned_last(script: str) -> str:
    last = ast.parse(script).body[-1]
    return ast.unparse(last.targets[0]) if isinstance(last, ast.Assign) else ""


def _delimited(path: Path, delimiter: str) -> Iterator[list[str]]:
    """Every line as it stands. The table reader would pass over notes and stray rows, which are work too."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from filter(None, csv.reader(file, delimiter=delimiter))


def _is_own_workbook(path: Path, makings: Makings) -> bool:
    from python_calamine import CalamineError, CalamineWorkbook

    with zipfile.ZipFile(path) as archive:
        if not NEVER_SAVED_AGAIN.search(archive.read("docProps/core.xml")):
            return False
        has_notes = any("drawing" in name for name in archive.namelist())
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        rows: Rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)
    except CalamineError:
        return False
    names = workbook.sheet_names
    if names[0] == "Summary":
        return next(iter(rows), [""])[0] == "Grainfit" and set(names) <= EXPORTED_SHEETS
    return names == ["Sheet1"] and not has_notes and is_own_table(rows, makings)
