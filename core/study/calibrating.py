"""Calibration's view of a study: its tests, what is asked of them, and whether the answer is current."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from core.calibration.calibrating import calibrate
from core.calibration.fidelity import fidelity_of
from core.calibration.measured_curves import SimulatedResult
from core.calibration.next_runs import calibrate_with_runs
from core.calibration.parameters import Parameters
from core.calibration.question import Measurement, Question
from core.calibration.results import Calibration, NextRun
from core.calibration.simulated import SimulatedTest
from core.calibration.verification import Verification, key_of, verify
from core.campaigns.campaign import Campaign, Value
from core.campaigns.progress import Run
from core.errors import InputError
from core.study.calibration_work import CalibrationWork
from core.study.codec import fingerprint
from core.study.experiment import Experiment
from core.study.simulated_tests import Outline, outline_of, simulated_test, with_results
from core.study.study import Study
from core.tables.cells import fold
from core.tables.cleaning.findings import role_questions
from core.tables.cleaning.typos import typo_warnings
from core.tables.dataset import Variable
from core.tables.units import split_header
from core.wording import quoted
from core.workers.tasks import Runner


@dataclass(frozen=True, eq=False)
class Calibrating:
    study: Study

    @property
    def work(self) -> CalibrationWork:
        return self.study.calibration

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        """Of the tables that can stand for a test."""
        return {name: found for name, each in self._tables.items() if (found := outline_of(name, each))}

    def result_of(self, measurement: Measurement) -> SimulatedResult | None:
        """None if its table or its column has gone."""
        outline = self.outlines.get(measurement.test)
        return outline.result(measurement.response) if outline else None

    @cached_property
    def inputs(self) -> dict[str, Variable]:
        """By header: those of the measured tests, or of all while there are none."""
        tests = self.measured_tests or self.outlines
        return {each.header: each for name in tests for each in self.outlines[name].inputs}

    @cached_property
    def question(self) -> Question:
        """What is matched, with whole numbers kept whole, and nothing about columns that have gone."""
        work, campaigns = self.work, filter(None, (self.outlines[name].campaign for name in self.measured_tests))
        for header in (factor.header for campaign in campaigns for factor in campaign.factors if factor.whole):
            work = work.with_bound(header, step=work.bound(header).step or 1.0)
        saved = work.question
        return replace(
            saved,
            measurements=self.measurements,
            bounds=tuple(bound for bound in saved.bounds if bound.factor in self.inputs),
            known=tuple(known for known in saved.known if known.parameter in self.inputs),
            fidelity=saved.fidelity if saved.fidelity and saved.fidelity.column in ("", *self.inputs) else None,
        )

    @cached_property
    def measurements(self) -> tuple[Measurement, ...]:
        given = (each for each in self.work.question.measurements if each.is_given and self.result_of(each))
        return tuple(each for each in given if key_of(each) not in self.work.left_out)

    @cached_property
    def orphans(self) -> list[Measurement]:
        """Those that nothing simulates any more."""
        given = (each for each in self.work.question.measurements if each.is_given)
        return [each for each in given if not self.result_of(each) and key_of(each) not in self.work.left_out]

    @cached_property
    def measured_tests(self) -> list[str]:
        return [name for name in self.outlines if any(each.test == name for each in self.measurements)]

    @property
    def runnable(self) -> list[str]:
        """The measured tests that have a campaign."""
        return [name for name in self.measured_tests if self.outlines[name].campaign]

    @property
    def missing(self) -> str:
        """What the question still lacks, as a sentence."""
        if not self.outlines:
            return "Open a table of simulated runs, or drop a deck."
        if not self.measurements:
            return "Give at least one measured value or curve."
        for each in self.measurements:
            for header in (header for header, value in each.conditions.items() if value == ""):
                return f"Give the {split_header(header)[0]} at which {split_header(each.response)[0]} was measured."
        return ""

    @property
    def has_runs(self) -> bool:
        return not self.outdated and all(self.study.experiments[name].modelling.table for name in self.measured_tests)

    @cached_property
    def outdated(self) -> str:
        """A sentence, if a test's rows were made with other fixed values or parameters than its deck would get."""
        for name in self.runnable:
            now, made = self.outlines[name].campaign, self.study.experiments[name].planning.runs_made
            if now and made and (changed := _uses(now) ^ _uses(made.campaign)):
                names = sorted({split_header(header)[0] for header, _ in changed})
                return f"The runs were made before the change to {quoted(names, 3)}. Make new runs, or take it back."
        return ""

    @cached_property
    def basis(self) -> str:
        """A fingerprint of all that the answer depends on."""
        tables = {name: self.study.experiments[name] for name in self._tests}
        plans = {
            name: (each.planning.design.factors, each.planning.design.constraints) for name, each in tables.items()
        }
        return fingerprint(self.question, {name: each.modelling.basis for name, each in tables.items()}, plans)

    @property
    def answer(self) -> Calibration | None:
        """None if there is none, or if it is out of date."""
        return (
            self.work.answer if self.work.answer and not self.outdated and self.work.made_from == self.basis else None
        )

    def check(self) -> None:
        """Raises InputError for what can be told before any run is made."""
        if self.missing:
            raise InputError(self.missing)
        tests = {name: self.outlines[name].without_runs for name in self.measured_tests}
        parameters = Parameters(list(tests.values()), self.question, fidelity_of(list(tests.values()), self.question))
        for each in self.measurements:
            parameters.held(tests[each.test], each.conditions)

    def tests(self, runs: Mapping[str, Sequence[Run]] | None = None) -> list[SimulatedTest]:
        """`runs` are by table, for the campaigns that are open."""
        if problem := self.missing or self.outdated:
            raise InputError(problem)
        return [simulated_test(name, self._tables[name], (runs or {}).get(name, ())) for name in self._tests]

    def work_out(self, runner: Runner) -> Calibration:
        return self.with_doubts(runner.call(calibrate, self.tests(), self.question))

    def with_doubts(self, answer: Calibration) -> Calibration:
        """Those about the tables themselves."""
        gone = quoted(dict.fromkeys(each.response for each in self.orphans), 3)
        doubts = [f"The measured {gone} is not matched: the runs have no such result."] * bool(gone)
        for modelling in (self.study.experiments[name].modelling for name in self.measured_tests):
            assert modelling.table
            table, choices = modelling.table, modelling.choices
            doubts += [*typo_warnings(table, choices), *role_questions(choices)]
        return replace(answer, cautions=(*answer.cautions, *doubts))

    def keeping(self, answer: Calibration, work: CalibrationWork | None = None) -> CalibrationWork:
        """`work`, which may have moved on since, with an answer that was worked out from this study."""
        return replace(work or self.work, answer=answer, made_from=self.basis)

    def answered(self, runner: Runner) -> Study:
        return self.study if self.answer else self.study.with_parts(calibration=self.keeping(self.work_out(runner)))

    def answered_with_runs(self, runner: Runner, count: int) -> tuple[Study, list[NextRun]]:
        """And so many runs that would improve the answer most."""
        answer, runs = runner.call(calibrate_with_runs, self.tests(), self.question, count, self.answer)
        return self.study if self.answer else self.study.with_parts(
            calibration=self.keeping(self.with_doubts(answer))
        ), runs

    def verifications(self, runner: Runner) -> list[Verification]:
        """Of the calibrated set, and then of the earlier sets that have runs."""
        assert self.answer
        return runner.call(verify, self.answer, self.measurements, self.work.checks)

    @cached_property
    def _tables(self) -> dict[str, Experiment]:
        given = [each for each in self.work.question.measurements if each.is_given]
        return {
            name: with_results(experiment, [each.response for each in given if each.test == name])
            for name, experiment in self.study.experiments.items()
        }

    @cached_property
    def _tests(self) -> list[str]:
        """The measured ones, and those that could be a further test: with runs, a parameter and another result."""
        parameters = {fold(each.name) for each in self.inputs.values()}
        results = {each.variable.header for name in self.measured_tests for each in self.outlines[name].results}
        further = [
            name
            for name, outline in self.outlines.items()
            if self.study.experiments[name].modelling.table
            and any(fold(each.name) in parameters for each in outline.inputs)
            and any(each.variable.header not in results for each in outline.results)
        ]
        return list(dict.fromkeys([*self.measured_tests, *further])) if self.measured_tests else []


def _uses(campaign: Campaign) -> set[tuple[str, Value | None]]:
    """The fixed values, and the columns of what varies."""
    return {(each.header if each.value is None else each.name, each.value) for each in campaign.parameters}
