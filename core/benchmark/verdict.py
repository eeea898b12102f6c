"""What a model is worth, in plain words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.benchmark.extremes import Check, UsualRange, nine_in_ten, usual_range
from core.benchmark.probing import entangled
from core.benchmark.results import Benchmark, Entry, FinalModel, LatestRuns, LearningCurve
from core.benchmark.shapley import Shapley
from core.models.between_levels import wider_bound
from core.models.surrogate import Surrogate
from core.numbers import counted, difference, rounded, significant, with_unit
from core.tables.dataset import Variable
from core.wording import joined

Grade = Literal["good", "fair", "poor"]

GOOD_R2, FAIR_R2, USELESS_R2 = 0.9, 0.6, 0.1
WORTHWHILE_GAIN = 0.1
FEWEST_CURVE_POINTS = 3
AT_NOISE_FLOOR = 1.25
MARKEDLY_WORSE = 1.5
STEADY_TREND = 0.75
MOST_RUNS_ASKED = 50
ABOUT_EQUAL = 0.9
GRADES = (
    f"Good means an R² of at least {GOOD_R2}, and fair of at least {FAIR_R2}, in the test and in cross-validation. "
    f"A model that reaches {FAIR_R2} on all but its most extreme tenth of predictions is fair too."
)
STOPPED_EARLY = "Cross-validation was stopped early, so a better model may have been missed."


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    r2: float
    """The least flattering one, which the grade follows."""
    bound: float
    """What the error stays within in nine unseen runs of ten."""
    accuracy: str
    """How far to trust a prediction."""
    drivers: str
    """Which input matters most. Empty until that is known, and for a poor model."""
    evidence: str
    """Where the score comes from."""
    cautions: tuple[str, ...]
    """Reasons to expect less than the score says."""
    advice: tuple[str, ...]
    """What would make the model better."""
    doubtful: bool
    """Poor, everywhere or at its extremes, so that whoever uses the model must be told of `accuracy`."""

    @property
    def headline(self) -> str:
        return f"{self.accuracy} {self.drivers}".strip()


def judge(
    benchmark: Benchmark,
    final: FinalModel,
    train_actual: Floats,
    actual: Floats,
    tests_taken: int = 1,
    shapley: Shapley | None = None,
    learning: LearningCurve | None = None,
) -> Verdict:
    """`train_actual` is the target in the rows `benchmark.train`, and `actual` in the rows `final.checked`."""
    entry, target = benchmark.entry(final.surrogate.model), final.surrogate.target
    # A small test set can be lucky, so the grade follows the least flattering score.
    scores = (final.expected, entry.score, final.restored)
    r2 = min((score.r2 for score in scores if score and np.isfinite(score.r2)), default=0.0)
    checks = (train_actual, entry.predicted), (actual, final.predicted)
    # Without a test set there are too few runs to speak of a part of them, and excluded rows are in neither check.
    usual = _saving_range(r2, *checks) if final.test and not (final.restored or final.latest) else None
    grade = "fair" if usual else _grade(r2)
    advice: tuple[str, ...]
    if usual:
        bound, accuracy = usual.bound, _limited_accuracy(final, usual, r2)
        advice = (f"If {target.name} {_beyond(usual, target)} matters to you, add runs that reach it.",)
    else:
        bound = error_bound(benchmark, final, train_actual, actual)
        accuracy = _accuracy(final, bound, r2)
        advice = _advice(benchmark, final, grade, learning)
    return Verdict(
        grade=grade,
        r2=r2,
        bound=bound,
        accuracy=accuracy,
        drivers=_drivers(final.surrogate, shapley) if shapley and _grade(r2) != "poor" else "",
        evidence=_evidence(benchmark, final, r2) + _uneven_errors(final.surrogate),
        cautions=_cautions(benchmark, final, bound, tests_taken),
        advice=advice,
        doubtful=_grade(r2) == "poor",
    )


def recommendation(benchmark: Benchmark, model: str, target: Variable, train_actual: Floats) -> str:
    """What cross-validation alone says of the recommended model."""
    entry, explains = benchmark.entry(model), f"{model} is recommended. It explains"
    r2 = min(score.r2 for score in (entry.score, benchmark.corrected) if score)
    if _grade(r2) != "poor":
        return f"{explains} {share_explained(r2)} of the variation in {target.name}, on runs it has not seen."
    if len(benchmark.test) and (usual := _saving_range(r2, (train_actual, entry.predicted))):
        return (
            f"{explains} {_little(r2)} of the variation in {target.name}, but {usual.r2:.0%} "
            f"without the one run in ten that it puts {_beyond(usual, target)}."
        )
    return f"No model predicts {target.name} well. {model} is recommended, but explains {_little(r2)} of its variation."


def error_bound(benchmark: Benchmark, final: FinalModel, train_actual: Floats, actual: Floats) -> float:
    """What the error stays within in nine unseen runs of ten."""
    entry = benchmark.entry(final.surrogate.model)
    cross_validated = nine_in_ten(entry.predicted - train_actual)
    if final.latest:
        return max(cross_validated, final.latest.bound)
    if final.test:
        return max(cross_validated, nine_in_ten(final.predicted - actual))
    # These errors helped to pick the model, and the expected score is corrected for that.
    return cross_validated * final.expected.rmse / entry.score.rmse if entry.score.rmse else final.expected.rmse


def plain_name(final: FinalModel) -> str:
    """To a reader who works with powders, "Blend" alone would be a material. A blend of one model is that model."""
    first, *others = [part.model for part in final.used_parts] or [final.surrogate.model]
    return "A blend of models" if others else first


def rounded_error(error: float, target: Variable) -> str:
    return difference(rounded(error, 2), target.unit, 2)


def share_explained(r2: float) -> str:
    return "over 99.9%" if r2 >= 0.999 else f"{max(r2, 0):.1%}"


def floor_is_beaten(floor: float, final: FinalModel) -> bool:
    """Then the repeated runs are not typical of the rest, and their scatter is no floor."""
    return floor > MARKEDLY_WORSE * final.expected.rmse


def _more_runs(learning: LearningCurve) -> str:
    if len(learning.rows) < FEWEST_CURVE_POINTS:
        return "There are too few runs to tell how much more of them would help. With so few, they usually do."
    gain, (low, high) = learning.gain_from_doubling, learning.gain_range
    if high < WORTHWHILE_GAIN:
        return f"More runs would help little: twice as many should lower the error by less than {WORTHWHILE_GAIN:.0%}."
    answer = "would help" if gain >= WORTHWHILE_GAIN else "may help a little"
    return (
        f"More runs {answer}: twice as many should lower the error by about {gain:.0%} "
        f"(probably between {low:.0%} and {high:.0%})."
    )


def _grade(r2: float) -> Grade:
    return "good" if r2 >= GOOD_R2 else "fair" if r2 >= FAIR_R2 else "poor"


def _between_levels(final: FinalModel, bound: float) -> float | None:
    """The bound between the levels of a design, if that is larger than on them."""
    between = wider_bound(final.surrogate)
    return between if between and between > bound else None


def _saving_range(r2: float, *checks: Check) -> UsualRange | None:
    """Where a model that is poor over all runs is at least fair."""
    usual = usual_range(checks) if _grade(r2) == "poor" else None
    return usual if usual and usual.r2 >= FAIR_R2 else None


def _little(r2: float) -> str:
    return f"only {r2:.0%}" if r2 >= USELESS_R2 else "next to none"


def _beyond(usual: UsualRange, target: Variable) -> str:
    return f"{'above' if usual.extremes_are_high else 'below'} {with_unit(usual.limit, target.unit)}"


def _within(final: FinalModel, bound: float) -> str:
    target = final.surrogate.target
    where = ["at the levels that were tried"] * bool(_between_levels(final, bound))
    where += ["apart from shifts between blocks"] * bool(final.surrogate.intervals.block_width)
    return (
        f"{plain_name(final)} predicts {target.name} to within {rounded_error(bound, target)} "
        "in 9 of 10 runs it has not seen." + f" That holds {', '.join(where)}." * bool(where)
    )


def _limited_accuracy(final: FinalModel, usual: UsualRange, r2: float) -> str:
    target = final.surrogate.target
    return (
        f"{_within(final, usual.bound)} But do not rely on a prediction {_beyond(usual, target)}. "
        f"Counting the extreme runs, it missed by up to {rounded_error(usual.worst, target)} "
        f"and explains {_little(r2)} of the variation."
    )


def _accuracy(final: FinalModel, bound: float, r2: float) -> str:
    model, target = plain_name(final), final.surrogate.target
    if r2 < USELESS_R2:
        return f"Do not use this model: it is poor. {model} predicts {target.name} hardly better than its average does."
    if _grade(r2) == "poor":
        return (
            f"This model is too poor to base decisions on. {model} explains only {r2:.0%} of the variation in "
            f"{target.name}, and one prediction in ten is off by more than {rounded_error(bound, target)}."
        )
    sentence = _within(final, bound)
    return sentence if _grade(r2) == "good" else f"{sentence} That is good for trends, but rough for single values."


def _drivers(surrogate: Surrogate, shapley: Shapley) -> str:
    if len(surrogate.inputs) < 2 or not shapley.importance.any():
        return ""
    first, second = shapley.order[:2]
    leader, runner_up = surrogate.inputs[first], surrogate.inputs[second]
    if blend := next((each for each in surrogate.relations if each.is_mixture and first in each.places), None):
        return f"What matters most is the blend of {joined([surrogate.inputs[at].name for at in blend.places])}."
    if entangled(surrogate)[first]:
        return f"It leans most on {leader.name}, which this table cannot separate from other inputs."
    if shapley.importance[second] >= ABOUT_EQUAL * shapley.importance[first]:
        return f"What matters most is {leader.name} and {runner_up.name}, about equally."
    trend = 0 if leader.categories else shapley.trend(first)
    if abs(trend) < STEADY_TREND:
        return f"What matters most is {leader.name}."
    return f"What matters most is {leader.name}, which {'raises' if trend > 0 else 'lowers'} it."


def _evidence(benchmark: Benchmark, final: FinalModel, r2: float) -> str:
    if final.latest:
        return (
            f"Scored on the latest {counted(final.latest.count, 'run')}, predicted from the earlier ones: "
            "that is what to expect of the next runs."
        )
    if final.test:
        tested = f"Scored on {counted(len(final.checked), 'test run')} that played no part in choosing or tuning"
        cross_validated = benchmark.entry(final.surrogate.model).score.r2
        if cross_validated == r2 < final.test.r2 and (_grade(r2) == "poor" or _grade(r2) != _grade(final.test.r2)):
            return f"{tested}. The verdict follows cross-validation, which gave a lower R² of {r2:.3f}."
        return f"{tested} the model, which was then refitted on all runs."
    correction = ", corrected for the model's having been picked from several" if len(benchmark.entries) > 1 else ""
    return f"No runs were set aside as a test set, so the score comes from cross-validation{correction}."


def _uneven_errors(surrogate: Surrogate) -> str:
    """One bound for all runs would flatter the noisy ones."""
    if not (scatter := surrogate.intervals.scatter):
        return ""
    column, logs = max(zip(scatter.columns, scatter.logs, strict=True), key=lambda curve: np.ptp(curve[1]))
    if np.ptp(logs) < np.log(MARKEDLY_WORSE**2):
        return ""
    name = (*surrogate.inputs, surrogate.target)[column].name
    return f" The size of the errors varies with {name}, so go by each prediction's own interval."


def _cautions(benchmark: Benchmark, final: FinalModel, bound: float, tests_taken: int) -> tuple[str, ...]:
    entry, unit = benchmark.entry(final.surrogate.model), final.surrogate.target.unit
    cautions = []
    if final.latest:
        cautions.append(_drift(final.latest, entry, final.surrogate.target))
    if tests_taken > 1:
        cautions.append(
            f"The same test runs have now scored {tests_taken} models or sets of choices. If you keep the one with the "
            "best test score, that score flatters it: choose by the leaderboard."
        )
    if final.restored:
        cautions.append(
            "Rows were excluded for being hard to predict, which can flatter the score. With them restored, "
            f"the RMSE is {difference(final.restored.rmse, unit)} and R² is {significant(final.restored.r2)}."
        )
    if final.test and max(final.test.rmse, entry.score.rmse) > MARKEDLY_WORSE * min(final.test.rmse, entry.score.rmse):
        cautions.append(
            f"The test runs give an RMSE of {difference(final.test.rmse, unit)}, but cross-validation gives "
            f"{difference(entry.score.rmse, unit)}. Plan with the larger."
        )
    if in_new_block := _in_a_new_block(final.surrogate, bound):
        cautions.append(
            "The results shift from block to block. In a new block, allow for "
            f"errors of about {rounded_error(in_new_block, final.surrogate.target)}, as each interval does."
        )
    if between := _between_levels(final, bound):
        error = rounded_error(between, final.surrogate.target)
        cautions.append(
            "Centre runs cannot show which input causes a curve. Away from the runs, allow for errors of about "
            f"{error}. Runs with one input at an end and the others at the centre would narrow that."
            if final.surrogate.intervals.curvature
            else f"Between the levels that were run, allow for larger errors: up to about {error}. "
            "A few runs there would narrow that."
        )
    if entry.model != benchmark.recommended and not entry.tied:
        cautions.append(f"{entry.model} did clearly worse in cross-validation than {benchmark.entries[0].model}.")
    if not benchmark.complete:
        cautions.append(STOPPED_EARLY)
    return tuple(cautions)


def _in_a_new_block(surrogate: Surrogate, bound: float) -> float | None:
    if not (width := surrogate.intervals.block_width):
        return None
    decoder = surrogate.predictor.decoder
    middle = decoder.inverse(np.median(surrogate.predict(surrogate.domain.x[:MOST_RUNS_ASKED]), keepdims=True))
    return float(np.hypot(bound, (decoder(middle + width) - decoder(middle - width))[0] / 2))


def _drift(latest: LatestRuns, entry: Entry, target: Variable) -> str:
    side = "above" if latest.shift > 0 else "below"
    if abs(latest.shift) > latest.score.rmse / 2:
        finding = f"lie about {rounded_error(abs(latest.shift), target)} {side} their predictions"
    else:
        finding = "are harder to predict than the others"
    return (
        f"The latest runs {finding}: {target.name} seems to drift along the run order. "
        f"The leaderboard's RMSE of {difference(entry.score.rmse, target.unit)} holds only amid the runs already made."
    )


def _advice(benchmark: Benchmark, final: FinalModel, grade: Grade, learning: LearningCurve | None) -> tuple[str, ...]:
    floor, target = benchmark.noise_floor, final.surrogate.target
    if final.latest:
        return ("Look for what changes with time, such as wear, moisture or temperature, and record it as an input.",)
    atypical = floor and floor_is_beaten(floor, final)
    if floor and not atypical and final.expected.rmse <= AT_NOISE_FLOOR * floor:
        remedy = "" if grade == "good" else " Reduce that scatter, or vary the inputs more widely."
        return (f"Repeated runs scatter by {difference(floor, target.unit)}, so no model can do much better.{remedy}",)
    advice = [_more_runs(learning)] if learning else []
    if floor and atypical:
        advice.append(
            f"Check the runs that share their settings: they scatter by {difference(floor, target.unit)}, "
            "which is more than the model's error elsewhere."
        )
    if grade != "good":
        advice.append("Check whether something that matters is missing from the inputs.")
        if floor is None:
            advice.append("Repeat a few runs at the same settings, to see how much of the error is plain scatter.")
    return tuple(advice)
