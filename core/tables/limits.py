"""How large a table may be."""

from core.errors import InputError

MAX_ROWS = 200_000
MAX_INPUTS = 200
MAX_COLUMNS = 1_000
MAX_MEGABYTES = 1_000


def check_size(name: str, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    if size > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"{name} holds more than {MAX_MEGABYTES:,} MB, which is Grainfit's limit. Save a part of it.")
    if rows > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows, which is Grainfit's limit. Save a part of it.")
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and Grainfit's limit is {MAX_COLUMNS:,}. Delete those you do not need."
        )
