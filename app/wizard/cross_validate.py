"""Step 4: the leaderboard, filling as the results come."""

from app.widgets.layout import row
from app.wizard.fitter import Fitter
from app.wizard.results_page import ResultsPage
from core.benchmark.results import Benchmark
from core.numbers import counted
from core.tables.table import quoted


class CrossValidatePage(ResultsPage):
    def __init__(self, fitter: Fitter) -> None:
        super().__init__(fitter, to_the_end=False)
        self.body.addLayout(row(self.pickers, None))
        self.body.addWidget(self.leaderboard, 1)

    def refresh(self) -> None:
        super().refresh()
        result = self.pickers.result
        benchmark = result.benchmark if result else None
        self.set_headline(self._headline(benchmark), " ".join(benchmark.notes) if benchmark else "")
        failed = [absence.model for absence in benchmark.absent if absence.kind == "failed"] if benchmark else []
        self.messages.set("failed", f"{quoted(failed)} failed. The list gives the reason." * bool(failed), "warning")

    def _headline(self, benchmark: Benchmark | None) -> str:
        if self.fitter.comparing and not (benchmark and benchmark.complete):
            if benchmark is None or not benchmark.entries:
                return "Comparing the models on runs they have not seen…"
            return f"{counted(len(benchmark.entries), 'model')} scored so far. {benchmark.entries[0].model} is ahead."
        if benchmark and benchmark.recommended:
            return benchmark.reason
        return "No model has a score."
