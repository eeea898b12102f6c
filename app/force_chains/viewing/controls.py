"""The row of choices that says which rose is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from app.force_chains.wording import NETWORKS, QUANTITIES, quantity_name
from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber
from app.widgets.layout import row
from app.widgets.text import tooltip
from core.contacts.roses import MOST_BINS, RoseSettings, sizes
from core.contacts.run import Run

PLANES = {plane: f"{plane[0]}–{plane[1]} plane" for plane in ("xy", "xz", "yz")}


class RoseControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.quantity = Choice(QUANTITIES, self._setter("quantity"))
        self.statistic = Choice({"sum": "Summed", "mean": "Mean"}, self._setter("statistic"))
        self.network = Choice(NETWORKS, self._setter("network"))
        self.bins = WholeNumber(2, MOST_BINS, self._setter("bins"), " bins")
        self.plane = Choice(PLANES, self._setter("plane"))
        tips: dict[QWidget, tuple[str, str]] = {
            self.quantity: ("Quantity", "Normal force presses two particles together. Tangential force is friction."),
            self.statistic: ("Sum or mean", "The forces in each direction added up, or their mean."),
            self.network: ("Network", "Strong contacts carry more than the frame's mean normal force."),
            self.bins: ("Bins", "How many wedges make up half the circle."),
            self.plane: ("Plane", "In a plane, every contact is projected onto it."),
        }
        for control, (name, tip) in tips.items():
            control.setAccessibleName(name)
            control.setToolTip(tooltip(tip))
        self.setLayout(row(*tips))

    def show_settings(self, settings: RoseSettings, runs: Sequence[Run], spatial: bool = False) -> None:
        """Offers only what all these runs hold. `spatial` offers the view in space too."""
        samples = [run.fullest.contacts for run in runs]
        held = {key: name for key, name in QUANTITIES.items() if all(sizes(one, key) is not None for one in samples)}  # type: ignore[arg-type]
        if runs[0].estimated:
            held = {key: quantity_name(key, runs[0]) for key in ("count", "normal")}
        in_space = spatial and not self._session.study.contacts.rose.plane
        settings = replace(settings, plane="") if in_space else settings
        self.quantity.set_options(held)
        self.plane.set_options(({"": "In space"} if spatial else {}) | PLANES)
        self.bins.setVisible(not in_space)
        for name in ("quantity", "statistic", "network", "bins", "plane"):
            getattr(self, name).set_value(getattr(settings, name))
        self.statistic.setEnabled(settings.quantity != "count")
        self.network.setEnabled("normal" in held)
        self.plane.setVisible(any(run.dimensions == 3 for run in runs))

    def _setter(self, name: str) -> Callable[[Any], None]:
        def change(value: Any) -> None:
            contacts = self._session.study.contacts
            self._session.edit(
                "Change the rose", contacts=replace(contacts, rose=replace(contacts.rose, **{name: value}))
            )

        return change
