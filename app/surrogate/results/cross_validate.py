"""Step 4: the leaderboard, filling as the results come."""

from app.surrogate.curves.results import every_run
from app.surrogate.results.fitter import Fitter
from app.surrogate.results.kernels import KernelsTab
from app.surrogate.results.page import ResultsPage
from app.widgets.layout import Tabs, row
from core.benchmark.results import Benchmark
from core.benchmark.verdict import recommendation
from core.numbers import counted


class CrossValidatePage(ResultsPage):
    def __init__(self, fitter: Fitter) -> None:
        super().__init__(fitter, to_the_end=False)
        self.body.addLayout(row(self.pickers, None))
        self.kernels, self.tabs = KernelsTab(self), Tabs()
        self.leaderboard.setContentsMargins(0, 8, 0, 0)
        self.tabs.addTab(self.leaderboard, "Leaderboard")
        self.tabs.addTab(self.kernels, "Kernels of GWO-SVR")
        self.body.addWidget(self.tabs, 100)
        self.curves = every_run()
        self.body.addWidget(self.curves, 100)
        self.body.addStretch(1)

    def refresh(self) -> None:
        super().refresh()
        self.tabs.setVisible(not self.pickers.is_curve)
        self.show_curve(self.curves)
        if self.pickers.is_curve:
            return
        self.kernels.show_target(self.pickers.target)
        result = self.pickers.result
        benchmark = result.benchmark if result else None
        if self.fitter.comparing and not (benchmark and benchmark.complete):
            self.set_headline(_so_far(benchmark), " ".join(benchmark.notes) if benchmark else "")
        elif result and benchmark and benchmark.recommended:
            headline = recommendation(benchmark, benchmark.recommended, result.target, result.train_values)
            self.set_headline(headline, " ".join([benchmark.reason, *benchmark.notes]))
        else:
            self.set_headline("No model has a score.")


def _so_far(benchmark: Benchmark | None) -> str:
    if benchmark is None or not benchmark.entries:
        return "Comparing the models on runs they have not seen…"
    return f"{counted(len(benchmark.entries), 'model')} scored so far. {benchmark.entries[0].model} is ahead."
