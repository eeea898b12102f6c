"""The optimiser's view of a table: which results are current, and what a run changes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from core.errors import InputError
from core.experiments.described import with_planned_limits
from core.experiments.next_runs import Purpose
from core.experiments.next_runs.advice import Advice, advise, outlook_of
from core.experiments.next_runs.outlook import Outlook
from core.models.surrogate import Surrogate
from core.optimisation.confirmation import Confirmation, in_table
from core.optimisation.confirmation_verdict import ConfirmationVerdict, judge_runs
from core.optimisation.contest import hold_contests
from core.optimisation.design_space.errors import Errors, Record, fit_errors
from core.optimisation.design_space.setpoint import find_design_space
from core.optimisation.evidence import Evidence, Referee
from core.optimisation.optimum import find_optimum
from core.optimisation.problem.caution import typical_error
from core.optimisation.request import Request
from core.optimisation.results import Contest, Optimum, Proposals, forecast
from core.optimisation.runs import measured_runs
from core.prediction.columns import predicted_columns
from core.study.codec import fingerprint
from core.study.experiment import Experiment, Screening
from core.study.modelling import Modelling
from core.tables.cleaning.findings import unconfirmed_inputs
from core.tables.runs import blocks_and_plots
from core.tables.updating import append_rows
from core.wording import quoted
from core.workers.tasks import Runner

ResultName = Literal["optimum", "contests", "next_runs"]


@dataclass(frozen=True, eq=False)
class Optimising:
    experiment: Experiment

    @property
    def screening(self) -> Screening:
        return self.experiment.screening

    @property
    def modelling(self) -> Modelling:
        return self.experiment.modelling

    def asking(self, **changes: Any) -> "Optimising":
        """With these fields of the `Screening` changed."""
        return Optimising(replace(self.experiment, screening=replace(self.screening, **changes)))

    @cached_property
    def surrogates(self) -> tuple[Surrogate, ...]:
        """Empty until every response has a current model."""
        surrogates = self.modelling.surrogates
        return surrogates if len(surrogates) == len(self.modelling.targets) else ()

    @cached_property
    def request(self) -> Request:
        """A goal for each response, guessed where the user gave none, and nothing about columns that have gone."""
        saved = self.screening.request.with_goals_for(self.modelling.responses)
        bounds = tuple(bound for bound in saved.bounds if bound.factor in self.modelling.choices.inputs)
        wander = {name: size for name, size in saved.wander.items() if name in self.modelling.choices.inputs}
        asked = replace(saved, bounds=bounds, wander=wander)
        return with_planned_limits(asked, self.experiment.planning.design, self.modelling.choices, self.modelling.table)

    @cached_property
    def searched(self) -> tuple[Surrogate, ...]:
        """The models, with the intervals that hold where a search for the request's goals ends."""
        models = tuple(self._evidence(surrogate.target.header).searched() for surrogate in self.surrogates)
        space = self.optimum and self.optimum.design_space
        return space.errors.applied(models) if space else models

    @property
    def purpose(self) -> Purpose:
        return self.screening.purpose if self.request.is_complete else "model"

    @property
    def optimum(self) -> Optimum | None:
        return self.screening.optimum if self.is_current("optimum") else None

    @property
    def contests(self) -> tuple[Contest, ...]:
        return self.screening.contests if self.is_current("contests") and not self.request.seeks_design_space else ()

    @property
    def next_runs(self) -> Proposals | None:
        return self.screening.next_runs if self.is_current("next_runs") else None

    @property
    def doubts(self) -> list[str]:
        """What is wrong with the models that the request relies on."""
        poor = [self.modelling.verdicts[target].accuracy for target, text in self.reassurances.items() if not text]
        return [*self.modelling.typos, *poor, *filter(None, [unconfirmed_inputs(self.modelling.choices)])]

    @cached_property
    def reassurances(self) -> dict[str, str]:
        """For each poor model that the request relies on, why it will do all the same. Empty if it will not."""
        judged, goals = self.modelling.verdicts, [goal for goal in self.request.goals if goal.matters]
        poor = [goal for goal in goals if judged[goal.response].doubtful]
        return {goal.response: self._evidence(goal.response).reassurance() for goal in poor}

    def basis(self, name: ResultName) -> str:
        """A fingerprint of all that this result depends on."""
        models = self.modelling.basis, [surrogate.model for surrogate in self.surrogates]
        if name == "contests":
            return fingerprint(models, replace(self.request, method="automatic", cautious=False))
        if name == "optimum" and self.request.seeks_design_space:
            return fingerprint(models, self.request, self.request.wander, self.request.safe_chance)
        wanted = (self.screening.runs_wanted, self.purpose) if name == "next_runs" else ()
        return fingerprint(models, self.request, wanted)

    def is_current(self, name: ResultName) -> bool:
        return bool(self.surrogates) and self.screening.made_from.get(name) == self.basis(name)

    def work_out(self, name: ResultName, runner: Runner) -> Any:
        self.modelling.require_surrogates()
        if name == "next_runs":
            return forecast(self.searched, self.advice(runner).x)
        runs = measured_runs([self.modelling.dataset(target) for target in self.modelling.targets])
        if name == "contests":
            return hold_contests(self.surrogates, runs, self.request, runner)
        if self.request.seeks_design_space:
            errors, referees = self._errors(runner), self._referees(runner)
            return runner.call(find_design_space, self.searched, runs, self.request, errors, referees)
        return runner.call(find_optimum, self.searched, runs, self.request, self._referees(runner))

    def advice(self, runner: Runner) -> Advice:
        modelling, failures = self.modelling, self.modelling.require_surrogates()[0].failures
        wanted = self.screening.runs_wanted, self.purpose
        return runner.call(advise, modelling.table, modelling.choices, self._request_for_runs, *wanted, failures)

    def outlook(self, runner: Runner) -> Outlook | None:
        """It depends on no more than the optimum does."""
        modelling, failures = self.modelling, self.modelling.require_surrogates()[0].failures
        return runner.call(outlook_of, modelling.table, modelling.choices, self._request_for_runs, failures)

    def keeping(self, name: ResultName, result: Any, screening: Screening) -> Screening:
        """`screening`, which may have moved on since, with a result that was worked out from this table."""
        changes = {name: result, "made_from": screening.made_from | {name: self.basis(name)}}
        return replace(screening, **changes, chosen=0 if name == "optimum" else screening.chosen)

    def with_predictions(self, proposals: Proposals) -> dict[str, list[Any]]:
        """The settings, then the columns of `predict`."""
        numbers = dict(zip((factor.header for factor in proposals.factors), proposals.x.T, strict=True))
        predicted = predicted_columns(self.searched, numbers)
        return proposals.settings() | {header: values.tolist() for header, values in predicted.items()}

    def blocks_and_plots(self, runs: Proposals) -> dict[str, list[float]]:
        """The columns that further runs need, to join a table that has blocks or whole plots."""
        return blocks_and_plots(self.modelling.table, runs.settings()) if self.modelling.table else {}

    def with_confirmations_added(self) -> Modelling:
        """The confirmation runs that are not in the table yet, appended to it. That puts the models out of date."""
        rows = [run.as_row() for run, added in zip(self.confirmations, self.added, strict=True) if not added]
        if (table := self.modelling.table) is None or not rows:
            return self.modelling
        if computed := sorted({header for row in rows for header in row} - set(table.headers)):
            raise InputError(
                f"{quoted(computed)} is computed from other columns. Add the run to your file, and reload it."
            )
        return replace(self.modelling, table=append_rows(table, rows))

    @cached_property
    def confirmations(self) -> tuple[Confirmation, ...]:
        """Those that are about this table's columns."""
        headers = set(self.modelling.choices.roles)
        return tuple(run for run in self.screening.confirmations if headers >= set(run.as_row()))

    @cached_property
    def added(self) -> list[bool]:
        """Whether each of the confirmations is in the table."""
        return in_table(self.confirmations, self.modelling.table) if self.modelling.table else []

    @cached_property
    def verdict(self) -> ConfirmationVerdict | None:
        """On all the runs at the chosen settings, or else on those at the latest run's."""
        runs = self.confirmations
        chosen = [run for run in runs if self.is_at_chosen(run)]
        if not runs:
            return None
        latest = (chosen or runs)[-1].expected
        same = [
            (run, added)
            for run, added in zip(runs, self.added, strict=True)
            if (run.expected.point(0), run.expected.responses) == (latest.point(0), latest.responses)
        ]
        return judge_runs([run for run, _ in same], self.optimum, all(added for _, added in same), bool(chosen))

    @property
    def is_confirmed(self) -> bool:
        return bool(self.verdict and self.verdict.confirmed)

    def is_at_chosen(self, run: Confirmation) -> bool:
        """True too while there is no proposal to mistake the run for."""
        return self.optimum is None or run.expected.point(0) == self.optimum.proposals.point(self.screening.chosen)

    @property
    def _request_for_runs(self) -> Request:
        """A match has the tolerance that it has in the optimum."""
        request = self.request if self.request.is_complete else replace(self.request, goals=())
        for surrogate in self.searched:
            if (goal := request.goal(surrogate.target.header)).aim == "match" and goal.tolerance is None:
                request = request.with_goal(goal.response, tolerance=typical_error(surrogate))
        return request

    def _errors(self, runner: Runner) -> Errors:
        banded, records = [each for each in self.surrogates if self.request.goal(each.target.header).has_band], []
        for result, evaluation in self.modelling.tested:
            if (surrogate := evaluation.final.surrogate) in banded:
                dataset, benchmark = self.modelling.dataset(result.target.header), result.benchmark
                misses = result.train_values - benchmark.entry(surrogate.model).predicted.mean(axis=0)
                drifts = evaluation.final.latest is not None
                records.append(
                    Record(dataset=dataset, tested=dataset.rows[benchmark.train], misses=misses, drifts=drifts)
                )
        return runner.call(fit_errors, banded, records)

    def _referees(self, runner: Runner) -> list[Referee]:
        modelling = self.modelling
        targets = [goal.response for goal in self.request.goals if goal.sign and self.request.cautious]
        found = (self._evidence(t).referee(modelling.dataset(t), modelling.settings, runner) for t in targets)
        return [referee for referee in found if referee]

    def _evidence(self, target: str) -> Evidence:
        result, surrogate = self.modelling.results[target], self.surrogates[self.modelling.targets.index(target)]
        return Evidence(result.benchmark, result.train_values, surrogate, self.request.goal(target).sign)
