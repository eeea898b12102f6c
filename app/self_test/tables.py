"""Text is read as Excel saves it, which needs the data of the library that recognises encodings."""

from pathlib import Path

from core.tables.reading.encoding import CODE_PAGE
from core.tables.reading.files import read_table
from core.workers.tasks import Runner

TEXT = "size [µm];angle [°]\n1,5;30\n2,5;28\n3,5;27\n"


def check(_: Runner, folder: Path) -> str:
    for encoding in (CODE_PAGE, "utf-16"):
        file = folder / f"{encoding}.csv"
        # Not every code page has both signs.
        file.write_text(TEXT, encoding=encoding, errors="replace")
        if (found := ";".join(read_table(file).headers)) != file.read_text(encoding=encoding).splitlines()[0]:
            raise RuntimeError(f"The names in a {encoding} file were read as {found}.")
    return f"read text in {CODE_PAGE} and UTF-16"
