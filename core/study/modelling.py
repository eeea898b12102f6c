"""A table, the choices made about it, and the models that came of them. `modelling_steps` fills it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.results import Benchmark, FinalModel, LearningCurve
from core.benchmark.settings import BenchmarkSettings
from core.benchmark.shapley import Shapley
from core.benchmark.sobol import Sobol
from core.benchmark.verdict import Verdict, judge
from core.curves.results import CurveResult
from core.curves.runs import CurveRuns, curve_runs
from core.curves.verdict import judge_curve
from core.errors import InputError
from core.models.success import Failures
from core.models.success_fitting import fit_failures
from core.models.surrogate import Surrogate
from core.prediction.use import Use
from core.study.codec import fingerprint
from core.study.refits import EarlierModel
from core.tables.building import build_dataset, variable_of
from core.tables.choices import Choices
from core.tables.cleaning.typos import without_mistyped_inputs
from core.tables.dataset import Dataset, Variable
from core.tables.derived import with_derived
from core.tables.outcomes import failed_rows, has_curves
from core.tables.table import Source, Table
from core.wording import joined, quoted
from core.workers.tasks import Runner

AFTER_TYPOS = "Settle the values that look mistyped first, and fit again: a single one can spoil a model."


def only_curves(headers: Iterable[str]) -> str:
    return (
        f"This needs a number for each run, but the only results are curves: {quoted(headers)}. "
        "Add one, such as the peak. To match a measured curve, calibrate."
    )


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model, tuned, tested and explained. The explanations follow the model, and are None until they have."""

    final: FinalModel
    rows: Ints
    """The table rows of `final.checked`."""
    actual: Floats
    """The target in those rows."""
    software: str
    """The versions that fitted it."""
    shapley: Shapley | None = None
    sobol: Sobol | None = None
    learning: LearningCurve | None = None

    @property
    def explained(self) -> bool:
        return self.shapley is not None and self.sobol is not None and self.learning is not None


@dataclass(frozen=True, eq=False)
class TargetResult:
    target: Variable
    made_from: str
    """`Modelling.basis` at the time."""
    software: str
    """The versions that compared the models."""
    benchmark: Benchmark
    train_values: Floats
    """The target in the rows `benchmark.train`."""
    test_rows: Ints
    """The table rows of the test set."""
    test_values: Floats
    """The target in those rows."""
    evaluations: dict[str, Evaluation] = field(default_factory=dict)
    """By model."""
    earlier_tests: int = 0
    """How many models were scored on these test rows under earlier choices."""
    typos: tuple[str, ...] = ()
    """A sentence for each value that looks mistyped."""
    earlier: EarlierModel | None = None
    """If the table has gained rows since an earlier model was fitted."""

    @property
    def tests_taken(self) -> int:
        return self.earlier_tests + len(self.evaluations) if len(self.test_rows) else 0

    def verdict(self, evaluation: Evaluation) -> Verdict:
        verdict = judge(
            self.benchmark,
            evaluation.final,
            self.train_values,
            evaluation.actual,
            self.tests_taken,
            evaluation.shapley,
            evaluation.learning,
        )
        verdict = self.earlier.amended(verdict, evaluation.final) if self.earlier else verdict
        if not self.typos:
            return verdict
        return replace(verdict, cautions=(*self.typos, *verdict.cautions), advice=(AFTER_TYPOS,))


@dataclass(frozen=True, eq=False)
class Modelling:
    """Targets are named by their headers."""

    table: Table | None = None
    choices: Choices = field(default_factory=Choices)
    settings: BenchmarkSettings = field(default_factory=BenchmarkSettings)
    picked: dict[str, str] = field(default_factory=dict)
    """The models that the user prefers to the recommended ones."""
    results: dict[str, TargetResult] = field(default_factory=dict)
    """Out-of-date ones stay, and are current again if the change is taken back. Read them through `result`."""
    use: Use = field(default_factory=Use)
    curve_results: dict[str, CurveResult] = field(default_factory=dict)
    """Like `results`. Read them through `curve_result`."""

    @cached_property
    def basis(self) -> str:
        """A fingerprint of all that the results depend on."""
        if self.table is None:
            return ""
        decisions = replace(self.choices, settled=(), reasons={}, doubts=())
        rarer = filter(None, [self.settings.regressions, self.table.curves])
        return fingerprint(self.table.columns, decisions, self.settings, *rarer)

    @property
    def targets(self) -> tuple[str, ...]:
        return self.choices.targets

    @property
    def curve_targets(self) -> tuple[str, ...]:
        """The curves to predict. `targets` are the numbers."""
        return self.choices.curve_targets

    @cached_property
    def responses(self) -> tuple[Variable, ...]:
        """The targets, before any is fitted."""
        full = self.table and with_derived(self.table, self.choices)
        return tuple(variable_of(full.column(target), self.choices) for target in self.targets) if full else ()

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.table.sources if self.table else ()

    @property
    def files(self) -> list[Path]:
        """Those that the table was read from."""
        named = self.table.curve_files if self.table else ()
        return [Path(source.path) for source in (*self.sources, *named) if source.path]

    def dataset(self, target: str) -> Dataset:
        if self.table is None:
            raise InputError("There is no table yet. Open, drop or paste one.")
        return without_mistyped_inputs(build_dataset(self.table, self.choices, target))

    def curve_runs(self, header: str) -> CurveRuns:
        assert self.table is not None
        return curve_runs(self.table, self.choices, header)

    def failures(self, runner: Runner) -> Failures | None:
        """Where runs fail. A failed run that the user excluded, as for a power cut, does not count."""
        assert self.table is not None
        table, choices = with_derived(self.table, self.choices), self.choices
        failed, kept = failed_rows(self.table, choices), ~choices.excluded(table.row_count)
        if not (failed & kept).any():
            return None
        has_result = np.any([has_curves(table), *(~np.isnan(table.column(t).numbers) for t in self.targets)], axis=0)
        rows = np.flatnonzero((failed | has_result) & kept)
        inputs = (self.dataset(self.targets[0]) if self.targets else self.curve_runs(self.curve_targets[0])).inputs
        x = np.column_stack([table.column(each.header).values(choices.kinds[each.header])[rows] for each in inputs])
        logged = tuple(place for place, each in enumerate(inputs) if each.log)
        counts = np.array([len(each.categories) for each in inputs])
        return runner.call(fit_failures, x, failed[rows], rows, counts, logged)

    def result(self, target: str) -> TargetResult | None:
        """None if there is none, or if it is out of date."""
        result = self.results.get(target)
        return result if result and result.made_from == self.basis else None

    def curve_result(self, header: str) -> CurveResult | None:
        """None if there is none, or if it is out of date."""
        result = self.curve_results.get(header)
        return result if result and result.made_from == self.basis and header in self.curve_targets else None

    @property
    def curves(self) -> tuple[CurveResult, ...]:
        """The curves that have a current model."""
        return tuple(filter(None, map(self.curve_result, self.curve_targets)))

    @property
    def curves_fitted(self) -> bool:
        return len(self.curves) == len(self.curve_targets)

    @property
    def curve_doubts(self) -> list[str]:
        """A warning for each curve whose model is poor."""
        return [verdict.accuracy for verdict in map(judge_curve, self.curves) if verdict.doubtful]

    def chosen(self, target: str) -> str | None:
        """The user's pick if it has a score, or else the recommended model."""
        if not (result := self.result(target)):
            return None
        scored = {entry.model for entry in result.benchmark.entries}
        return self.picked[target] if self.picked.get(target) in scored else result.benchmark.recommended

    def evaluation(self, target: str) -> Evaluation | None:
        """Of the chosen model."""
        result = self.result(target)
        return result.evaluations.get(self.chosen(target) or "") if result else None

    @property
    def has_results(self) -> bool:
        """Current or not."""
        return bool(self.results or self.curve_results)

    @property
    def out_of_date(self) -> bool:
        """There were results, but the table or a choice has changed since."""
        return self.has_results and not (any(map(self.result, self.targets)) or self.curves)

    @property
    def compared(self) -> bool:
        """Every target's cross-validation ran to its end."""
        results = [self.result(target) for target in self.targets]
        return bool(results) and all(result and result.benchmark.complete for result in results)

    @property
    def explained(self) -> bool:
        """Every chosen model is tested and explained."""
        evaluations = [self.evaluation(target) for target in self.targets if self.chosen(target)]
        return all(evaluation and evaluation.explained for evaluation in evaluations)

    @property
    def surrogates(self) -> tuple[Surrogate, ...]:
        """The chosen model of each target that has a current one."""
        return tuple(evaluation.final.surrogate for _, evaluation in self.tested)

    @property
    def tested(self) -> list[tuple[TargetResult, Evaluation]]:
        """For each target that has a current model."""
        return [(self.results[target], found) for target in self.targets if (found := self.evaluation(target))]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {result.target.header: result.verdict(evaluation) for result, evaluation in self.tested}

    def doubts_about(self, surrogates: Iterable[Surrogate]) -> list[str]:
        """A warning for each typo in the data of these current models. Of several, the poor ones share a warning."""
        verdicts, targets = self.verdicts, [each.target.header for each in surrogates]
        shifts = [each.caution for target in targets if (each := self.results[target].earlier) and each.straddled]
        poor = [target for target in targets if targets[1:] and verdicts[target].grade == "poor"]
        names = joined(self.results[target].target.name for target in poor)
        together = [f"Do not rely on predictions of {names}: even the best model is poor."] if poor else []
        alone = (verdicts[target].accuracy for target in targets if verdicts[target].doubtful and target not in poor)
        return [*self.typos, *shifts, *together, *alone]

    @property
    def typos(self) -> list[str]:
        return list(dict.fromkeys(text for result, _ in self.tested for text in result.typos))

    def require_surrogates(self) -> tuple[Surrogate, ...]:
        """A model for every number target, or the reason why not."""
        if self.curve_targets and not self.targets:
            raise InputError(only_curves(self.curve_targets))
        return self._require_numbers()

    def require_models(self) -> tuple[tuple[Surrogate, ...], tuple[CurveResult, ...]]:
        """Also the curves'. Where there are numbers, curves that have not been fitted are left out."""
        return (self._require_numbers() if self.targets or not self.curves else ()), self.curves

    def _require_numbers(self) -> tuple[Surrogate, ...]:
        if self.out_of_date:
            raise InputError(
                "The study's models are out of date: its table or a choice changed after they were fitted. "
                "Run 'fit' on it, or open it, go on to Evaluate and save it."
            )
        if not self.surrogates:
            raise InputError("The study has no model yet. Open it and go on to Evaluate, or make one with 'fit'.")
        if unfitted := [target for target in self.targets if not self.evaluation(target)]:
            raise InputError(f"The study has no model of {quoted(unfitted)} yet. Open it and go on to Evaluate.")
        return self.surrogates

    def with_result(self, result: TargetResult) -> "Modelling":
        kept = {target: old for target, old in self.results.items() if target in self.targets}
        return replace(self, results=kept | {result.target.header: result})
