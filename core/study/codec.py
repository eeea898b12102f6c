"""Stored values as JSON and plain arrays, and their fingerprints.

A stored value is built from None, bool, int, float, str, tuple, dict with text keys, NumPy arrays and frozen
dataclasses. It is never changed in place. Decoding follows the type annotations, so a file cannot choose what is built.
A field with `compare=False` is stored but not fingerprinted: results do not depend on it. One with
`metadata={"rare": True}` counts only when it holds something, so adding it leaves stored results current.
"""

import dataclasses
import functools
import hashlib
import json
import types
import typing
import weakref
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from core.study.tags import TAGS

T = TypeVar("T")
TYPE_KEY, ARRAY_KEY = "$type", "$array"
SCALARS = (bool, int, float, str, types.NoneType)

_digests: dict[int, str] = {}


def fingerprint(*values: Any) -> str:
    """A digest of the values' content: the same in every process, and after saving."""
    return _digest(json.dumps(_canonical(values), sort_keys=True).encode())


def encode(value: Any) -> tuple[str, dict[str, np.ndarray]]:
    """The value as JSON, and the arrays that the JSON names. Equal arrays share a name."""
    arrays: dict[str, np.ndarray] = {}

    def plain(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, np.ndarray):
            name = _remembered_digest(item)
            arrays[name] = item
            return {ARRAY_KEY: name}
        return _fields(item)

    return json.dumps(value, default=plain, separators=(",", ":")), arrays


def decode(text: str | bytes, arrays: Mapping[str, np.ndarray], kind: type[T]) -> T:
    """The inverse of `encode`. Content that does not fit `kind` raises an exception."""

    def with_arrays(item: dict[str, Any]) -> Any:
        name = item.get(ARRAY_KEY)
        return arrays[name] if len(item) == 1 and isinstance(name, str) and name in arrays else item

    return _converter().structure(json.loads(text, object_hook=with_arrays), kind)


def _fields(value: Any) -> dict[str, Any]:
    tag = {TYPE_KEY: TAGS[type(value)]} if type(value) in TAGS else {}
    return tag | {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}


def _canonical(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, SCALARS):
        return value
    if isinstance(value, tuple | list):
        return [_canonical(item) for item in value]
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    return {TYPE_KEY: _remembered_digest(value)}


def _remembered_digest(value: Any) -> str:
    """Of an array or a dataclass, worked out once for as long as the object lives."""
    key = id(value)
    if key not in _digests:
        if not isinstance(value, np.ndarray):
            aside = {f.name for f in dataclasses.fields(value) if not f.compare or _is_rare_and_empty(f, value)}
            digest = fingerprint({name: item for name, item in _fields(value).items() if name not in aside})
        elif value.dtype.hasobject:
            raise TypeError("An array of Python objects cannot be stored.")
        else:
            digest = _digest(f"{value.dtype.str}{value.shape}".encode(), np.ascontiguousarray(value).data)
        weakref.finalize(value, _digests.pop, key, None).atexit = False
        _digests[key] = digest
    return _digests[key]


def _is_rare_and_empty(field: dataclasses.Field[Any], value: Any) -> bool:
    return "rare" in field.metadata and not getattr(value, field.name)


def _digest(*parts: bytes | memoryview) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


def _origin(kind: Any) -> Any:
    """The class behind an annotation, such as `np.ndarray` for `NDArray[np.floating]`."""
    origin = typing.get_origin(kind) or kind
    return _origin(origin.__value__) if hasattr(origin, "__value__") else origin


def _fits(value: Any, kind: Any) -> bool:
    """Whether a JSON value has the outward shape of this type."""
    origin = _origin(kind)
    if origin is typing.Literal:
        return value in typing.get_args(kind) if isinstance(value, SCALARS) else False
    if dataclasses.is_dataclass(origin):
        return isinstance(value, dict) and value.get(TYPE_KEY) == TAGS.get(typing.cast(type, origin))
    return isinstance(value, {tuple: list, float: int | float}.get(origin, origin))


@functools.cache
def _converter() -> Any:
    import cattrs

    converter = cattrs.Converter(detailed_validation=False)

    def checked(value: Any, kind: Any) -> Any:
        if not _fits(value, kind):
            raise TypeError(f"expected {kind}, found {type(value).__name__}")
        return value

    def member_of(union: Any) -> Callable[[Any, Any], Any]:
        def structure(value: Any, _: Any) -> Any:
            for member in typing.get_args(union):
                if _fits(value, member):
                    return converter.structure(value, member)
            raise TypeError(f"expected {union}, found {type(value).__name__}")

        return structure

    for scalar in SCALARS:
        converter.register_structure_hook(scalar, checked)
    converter.register_structure_hook_func(lambda kind: _origin(kind) is np.ndarray, checked)
    converter.register_structure_hook_factory(lambda kind: _origin(kind) in (types.UnionType, typing.Union), member_of)
    return converter
