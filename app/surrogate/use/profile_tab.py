"""The profiler, with its settings kept in the study."""

from app.surrogate.use.profiler import Profiler
from app.surrogate.use.tab import Tab
from app.widgets.layout import column
from app.widgets.page import Page
from core.prediction.columns import inputs_of
from core.prediction.point import Point, settings_of
from core.prediction.profile import how_inputs_move


class ProfileTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.profiler = Profiler()
        self.profiler.moved.connect(self._keep)
        self.profiler.picked.connect(lambda header: self.session.store_shown(response=header))
        self.setLayout(column(self.profiler))

    def refresh(self) -> None:
        self.profiler.set_models(self.surrogates, self.curves)
        self.profiler.show_target(self.session.study.report.shown.response)
        self.profiler.set_point(self.point)
        if self.curves:
            band = "Nine points in ten of a new run should fall inside the band."
            self.page.set_headline("What if? Drag an input's slider, and see the whole curve follow.", band)
            return
        how = how_inputs_move(self.surrogates) if len(self.point) > 1 else ""
        self.page.set_headline(
            "What if? Drag across any chart to change that input, and see everything else follow.",
            f"{how} Nine new runs in ten should fall inside the band.",
        )

    def _keep(self, point: Point) -> None:
        if point != self.point:
            self.edit("Change the settings", point=settings_of(inputs_of(self.models), point))
