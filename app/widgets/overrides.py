"""Keeping an error in one of Qt's virtual methods an error."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
Result = TypeVar("Result")


def called_by_qt(method: Callable[P, Result]) -> Callable[P, Result]:
    """Under Python 3.11, PySide 6.9 crashes on an exception from C code that no `except` has made an object of."""

    @wraps(method)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> Result:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            raise error

    return guarded
