"""One undoable change of the study."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from typing import Any

from PySide6.QtGui import QUndoCommand

from core.study.experiment import Experiment
from core.study.study import OWN_PARTS, Study

Path = tuple[str, ...]
"""The fields, and the table's name, that lead from a study to a value."""


class Edit(QUndoCommand):
    """Swaps only the fields that the edit changed, so that results which arrived since are not lost."""

    def __init__(self, description: str, new: Study, read: Callable[[], Study], write: Callable[[Study], None]) -> None:
        super().__init__(description)
        self._read, self._write = read, write
        self._other = dict(_changes(read(), new))
        self._views = [new.in_view, read().in_view]

    def redo(self) -> None:
        study = self._read()
        parts = {name: getattr(study, name) for name in ("experiments", *OWN_PARTS)}
        for path, value in self._other.items():
            parts, self._other[path] = _swapped(parts, path, value)
        # A change must not be made, or taken back, out of sight.
        in_view = self._views[0] if any(path[0] == "experiments" for path in self._other) else study.in_view
        self._views.reverse()
        self._write(replace(study, in_view=in_view, **parts))

    def undo(self) -> None:
        self.redo()


def _changes(old: Study, new: Study) -> Iterator[tuple[Path, Any]]:
    """A table that is added or removed changes from None, or to None."""
    for name in old.experiments | new.experiments:
        before, after = old.experiments.get(name), new.experiments.get(name)
        if before is None or after is None:
            yield ("experiments", name), after
            continue
        for part in fields(Experiment):
            yield from _changed_fields(("experiments", name, part.name), before, after)
    for name in OWN_PARTS:
        yield from _changed_fields((name,), old, new)


def _changed_fields(path: Path, old: Any, new: Any) -> Iterator[tuple[Path, Any]]:
    before, after = getattr(old, path[-1]), getattr(new, path[-1])
    for name in (field.name for field in fields(after)):
        if getattr(after, name) is not getattr(before, name):
            yield (*path, name), getattr(after, name)


def _swapped(whole: Any, path: Path, value: Any) -> tuple[Any, Any]:
    """The whole with this value, and the value that it had."""
    if not path:
        return value, whole
    if not isinstance(whole, dict):
        part, old = _swapped(getattr(whole, path[0]), path[1:], value)
        return replace(whole, **{path[0]: part}), old
    part, old = _swapped(whole.get(path[0]), path[1:], value)
    return {key: item for key, item in (whole | {path[0]: part}).items() if item is not None}, old
