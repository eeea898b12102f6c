"""Errors as sentences, for the window and the command line alike."""

from pathlib import Path

from core.atomic import why_unreachable
from core.errors import InputError
from core.workers.tasks import TaskFailed


def explain(error: BaseException) -> str | None:
    """What to tell the user about an error that is no fault of the program's. None for any other."""
    if isinstance(error, InputError | TaskFailed):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use less data."
    if isinstance(error, OSError):
        cause = why_unreachable(error, Path(str(error.filename or "")).absolute()) or error.strerror or error
        return f"{error.filename}: {cause}." if error.filename else f"{str(cause)[:1].upper()}{str(cause)[1:]}."
    return None
