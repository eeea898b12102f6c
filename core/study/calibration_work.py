"""A study's calibration as it is stored: beside the tables, since it can join several."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from core.calibration.question import Known, Measurement, Question
from core.calibration.results import Calibration
from core.calibration.verification import Check, Settings, key_of
from core.campaigns.campaign import Campaign, reading_of
from core.optimisation.request import Bound, Request


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibrationWork:
    """Read the answer through `core.study.calibrating.Calibrating`, which knows whether it is current."""

    question: Question = field(default_factory=Question)
    """A measurement with no value holds the place of one that is still to be typed."""
    left_out: tuple[str, ...] = ()
    """The keys of the measurements that are kept, but not matched."""
    answer: Calibration | None = None
    made_from: str = ""
    checks: tuple[Check, ...] = ()
    """Verification runs. They are in no table, so they never move the answer that they test."""
    budget: int = 0
    """The runs in all that were last asked for, so that a study that is opened again resumes with as many."""
    deck: str = ""
    """The path of the deck to fill in, where no campaign has one."""
    earlier_set: Settings = field(default_factory=dict)
    """What release 0.1.0 recommended."""

    @property
    def is_begun(self) -> bool:
        return any(each.is_given for each in self.question.measurements)

    def asking(self, **changes: object) -> "CalibrationWork":
        return replace(self, question=replace(self.question, **changes))  # type: ignore[arg-type]

    def with_measurements(self, measurements: Iterable[Measurement]) -> "CalibrationWork":
        """Each in the place of the one of the same result and conditions, and matched even if that one was not."""
        new = {key_of(each): each for each in measurements}
        merged = {key_of(each): each for each in self.question.measurements} | new
        left_out = tuple(key for key in self.left_out if key not in new)
        return replace(self.asking(measurements=tuple(merged.values())), left_out=left_out)

    def with_only(self, question: Question) -> "CalibrationWork":
        """Other measurements are left out, and not lost."""
        merged, wanted = self.with_measurements(question.measurements), set(map(key_of, question.measurements))
        kept = tuple(each for each in merged.question.measurements if each.is_given)
        left_out = tuple(key for key in map(key_of, kept) if key not in wanted)
        return replace(self, question=replace(question, measurements=kept), left_out=left_out)

    def with_bound(self, parameter: str, **changes: object) -> "CalibrationWork":
        return self.asking(bounds=Request(bounds=self.question.bounds).with_bound(parameter, **changes).bounds)

    def bound(self, parameter: str) -> Bound:
        return Request(bounds=self.question.bounds).bound(parameter)

    def with_known(self, parameter: str, known: Known | None) -> "CalibrationWork":
        others = tuple(each for each in self.question.known if each.parameter != parameter)
        return self.asking(known=(*others, known) if known else others)

    def with_checks(self, checks: Iterable[Check]) -> "CalibrationWork":
        """Each in the place of the one of the same set, measurement and origin. An empty one removes that."""
        merged = {each.key: each for each in (*self.checks, *checks)}
        return replace(self, checks=tuple(each for each in merged.values() if each.results.is_given or each.failed))

    def with_test_renamed(self, old: str, new: str) -> "CalibrationWork":
        return self._with_each(old, lambda measurement: replace(measurement, test=new))

    def following(self, test: str, before: Campaign, now: Campaign) -> "CalibrationWork":
        """What was typed stays with a result or a parameter of this test that gets another name or unit."""
        headers = {reading_of(each): each.header for each in now.results} | {p.name: p.header for p in now.parameters}
        pairs = [(each.header, headers.get(reading_of(each))) for each in before.results]
        pairs += [(each.header, headers.get(each.name)) for each in before.parameters]
        if not (new := {old: header for old, header in pairs if header and header != old}):
            return self

        def renamed(settings: Settings) -> Settings:
            return {new.get(header, header): value for header, value in settings.items()}

        work = self._with_each(
            test, lambda m: replace(m, response=new.get(m.response, m.response), conditions=renamed(m.conditions))
        )
        question, levels = work.question, work.question.fidelity
        checks = tuple(replace(check, parameters=renamed(check.parameters)) for check in work.checks)
        return replace(work, checks=checks).asking(
            bounds=tuple(replace(each, factor=new.get(each.factor, each.factor)) for each in question.bounds),
            known=tuple(replace(each, parameter=new.get(each.parameter, each.parameter)) for each in question.known),
            fidelity=levels and replace(levels, column=new.get(levels.column, levels.column)),
        )

    def _with_each(self, test: str, change: Callable[[Measurement], Measurement]) -> "CalibrationWork":
        """Of the measurements and the verification runs of this test."""

        def changed(measurement: Measurement) -> Measurement:
            return change(measurement) if measurement.test == test else measurement

        measurements = self.question.measurements
        if not any(each.test == test for each in (*measurements, *(check.results for check in self.checks))):
            return self
        return replace(
            self.asking(measurements=tuple(map(changed, measurements))),
            left_out=tuple(key_of(changed(each)) for each in measurements if key_of(each) in self.left_out),
            checks=tuple(replace(check, results=changed(check.results)) for check in self.checks),
        )


def is_calibration(request: Request) -> bool:
    """It has values to match, and nothing to maximise or minimise, and no setting that wanders."""
    return {goal.aim for goal in request.goals} - {"watch"} == {"match"} and not request.wander


def question_of(request: Request, test: str, known: Question | None = None) -> Question:
    """A tolerance counts as one standard deviation. The request's bounds and constraints add to what is `known`."""
    known, matches = known or Question(), [goal for goal in request.goals if goal.aim == "match"]
    measurements = tuple(
        Measurement(test=test, response=goal.response, values=(goal.value,), error=goal.tolerance)
        for goal in matches
        if goal.value is not None
    )
    bounds = tuple({bound.factor: bound for bound in (*known.bounds, *request.bounds)}.values())
    constraints = tuple(dict.fromkeys((*known.constraints, *request.constraints)))
    return replace(known, measurements=measurements, bounds=bounds, constraints=constraints, seed=request.seed)
