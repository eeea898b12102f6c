"""Keeping an error in one of Qt's virtual methods an error."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

P = ParamSpec("P")


def called_by_qt(method: Callable[P, None]) -> Callable[P, None]:
    """Under Python 3.11, PySide 6.9 crashes on an exception from C code that no `except` has made an object of."""

    @wraps(method)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> None:
        try:
            method(*arguments, **keywords)
        except Exception as error:
            raise error

    return guarded
