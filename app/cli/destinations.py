"""Checks on the files that a command is to write, made before the work and not after it."""

import contextlib
import errno
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from app.shell.receipts import holds_work, keep_receipt
from core.atomic import why_unreachable, why_unreadable
from core.errors import InputError
from core.export.own_tables import Makings

NOT_TABLES = (".xls", ".xlsm", ".xlsb", ".ods", ".pdf", ".grainfit")


def check_destinations(
    destinations: Iterable[Path | None],
    sources: Iterable[Path | None],
    *,
    tables: Sequence[Path | None] = (),
    studies: Iterable[Path | None] = (),
    makings: Makings | None = None,
) -> None:
    """None stands for an option that was not given. What `studies` hold is for `core.study.additions` to judge."""
    files = list(filter(None, (*destinations, *tables)))
    taken = {path.resolve() for path in sources if path}
    for path in (*files, *filter(None, studies)):
        _check_place(path)
        if path.resolve() in taken:
            raise InputError(
                f"{path.name} is one of the files being read or written, or holds the study's data. "
                "The command would replace it, so choose another name."
            )
        taken.add(path.resolve())
    for path in files:
        if path in tables and (suffix := path.suffix.lower()) in NOT_TABLES:
            raise InputError(f"Grainfit cannot write a table as a {suffix} file. End the name in .xlsx or .csv.")
        _check_content(path, makings)


@contextlib.contextmanager
def writing(path: Path, makings: Makings | None = None) -> Iterator[None]:
    """Around the writing of a table or an export. Results may have been typed into it while the command worked."""
    _check_content(path, makings)
    yield
    keep_receipt(path)


def check_suffix(option: str, path: Path | None, suffix: str) -> None:
    if path and path.suffix.lower() != suffix:
        raise InputError(f"{option} writes a {suffix} file, so {path.name} will not do. End the name in {suffix}.")


def _check_place(path: Path) -> None:
    try:
        if not stat.S_ISDIR(path.absolute().parent.stat().st_mode):
            raise FileNotFoundError(errno.ENOENT, "Not a folder")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
    except OSError as error:
        cause = why_unreachable(error, path.absolute())
        cause = cause or (f"there is no folder {path.parent}" if error.errno == errno.ENOENT else error.strerror)
        raise InputError(f"{path.name} cannot be saved: {cause}.") from error


def _check_content(path: Path, makings: Makings | None) -> None:
    try:
        if not holds_work(path, makings):
            return
    except OSError as error:
        raise InputError(f"{path.name} cannot be replaced: {why_unreadable(error, path.absolute())}.") from error
    raise InputError(
        f"{path.name} may have results in it, or other work: it is not a file just as Grainfit wrote it. "
        "The command would replace it, so choose another name, or delete the file if it is not needed."
    )
