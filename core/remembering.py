"""Results that follow from an immutable object, kept for as long as it lives."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

K = TypeVar("K")
T = TypeVar("T")


def once_each(function: Callable[[K], T]) -> Callable[[K], T]:
    """The result must not refer to the argument, or neither is ever freed."""
    results: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    @wraps(function)
    def remembered(argument: K) -> T:
        if argument not in results:
            results[argument] = function(argument)
        return results[argument]

    return remembered
