"""Choosing a map's inputs."""

from collections.abc import Callable
from functools import partial

from app.widgets.controls import Choice
from app.widgets.text import Label
from core.models.surrogate import Surrogate
from core.prediction.surface import Surface, mixtures_of

SQUARE, TRIANGLE = ("Across", "Up", ""), ("Right", "Top", "Left")


class MapAxes:
    """Three named choices for the owner to lay out. The third shows only for a mixture with parts to choose among."""

    def __init__(self, on_change: Callable[[tuple[str, ...]], object]) -> None:
        self._on_change = on_change
        self._shown: list[str] = []
        self.names = [Label(name, wrap=False) for name in SQUARE]
        self.choices = [Choice(on_change=partial(self._choose, axis)) for axis in range(3)]
        self.across, self.up, self.third = self.choices
        for choice, name in zip(self.choices, ("Across", "Up", "Third part"), strict=True):
            choice.setAccessibleName(name)
        for widget in (self.names[2], self.third):
            widget.hide()

    def show_axes(self, model: Surrogate, shown: Surface | None) -> None:
        mapped = shown.mapped if shown else ()
        self._shown = [each.header for each in mapped]
        parts = next((parts for parts in mixtures_of(model) if mapped[2:] and mapped[2] in parts), ())
        for axis, (name, choice) in enumerate(zip(self.names, self.choices, strict=True)):
            name.setText((TRIANGLE if parts else SQUARE)[axis])
            offered = (model.inputs if axis < 2 else parts) if mapped else ()
            choice.set_options({each.header: each.label for each in offered})
            choice.set_value(self._shown[axis] if offered else None)
        for widget in (self.names[2], self.third):
            widget.setVisible(len(parts) > 3)

    def _choose(self, axis: int, header: str) -> None:
        """Choosing another axis's input swaps the two."""
        if before := self._shown:
            after = (header if at == axis else before[axis] if old == header else old for at, old in enumerate(before))
            self._on_change(tuple(after))
