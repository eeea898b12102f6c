"""From simulated tests and the lab's measurements to the parameters, and how far to trust them."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.calibration.comparison import Observed
from core.calibration.conflict import find_conflict, nearest
from core.calibration.estimates import ENDS, estimates, recommended, trade_offs
from core.calibration.further_tests import further_tests
from core.calibration.inference import Inference
from core.calibration.outlook import FEWEST_FINE, fine_runs, gain_from_runs
from core.calibration.question import Question
from core.calibration.results import Calibration, Estimate, Match
from core.calibration.simulated import SimulatedTest
from core.calibration.wording import findings
from core.wording import quoted

BAND_DRAWS = 500
WORTH_MEASURING = 0.1
AT_THE_END, CROWDED = 0.05, 0.3
"""So large a share of the draws within so small a share of a range's end: the measurements ask for more."""


def calibrate(tests: Sequence[SimulatedTest], question: Question) -> Calibration:
    return answer(Inference(tests, question))


def answer(inference: Inference) -> Calibration:
    draws, fidelity = inference.draws, inference.parameters.fidelity
    conflict, blamed = find_conflict(inference)
    samples, best = (
        inference.values(draws.points),
        recommended(inference, nearest(inference) if conflict else inference.best),
    )
    parameters = estimates(inference, samples, best)
    values = np.vstack([best, samples[:BAND_DRAWS]])
    if not any(inference.parameters.finest(each.test) for each in inference.comparisons):
        fidelity = None
    notes = [note for each in inference.observed for note in each.summary.notes]
    if fidelity:
        finest = fidelity.finest if isinstance(fidelity.finest, str) else f"{fidelity.finest:g}"
        notes.append(f"The answer is for '{fidelity.column}' = {finest}. The other runs lend it their trends.")
    return Calibration(
        parameters=parameters,
        samples=samples,
        matches=tuple(_match(inference, each, values, at in blamed) for at, each in enumerate(inference.observed)),
        runs=sum(max(len(output.x) for output in each.test.outputs) for each in inference.comparisons),
        conflict=conflict,
        findings=() if conflict else findings(parameters, trade_offs(inference)),
        further_test="" if conflict else _further_test(inference, parameters),
        cautions=_cautions(inference, parameters),
        notes=tuple(notes),
        gain=gain_from_runs(inference),
        r_hat=draws.r_hat,
        effective_draws=draws.effective,
        fidelity=(fidelity.column, fidelity.finest) if fidelity else None,
    )


def _match(inference: Inference, observed: Observed, values: Floats, at_fault: bool) -> Match:
    """`values` are the recommended set, and then draws."""
    summary, random = observed.summary, inference.random
    comparison = next(each for each in inference.comparisons if observed in each.observed)
    means, variances = observed.emulator.predict(comparison.points(values, observed.held))
    parts = means + np.sqrt(variances + observed.emulator.scatter) * random.normal(size=means.shape)
    runs, left = summary.unfolded(observed.emulator.natural(parts))
    low, high = np.quantile(runs + left * random.normal(size=(len(runs), 1)), ENDS, axis=0)
    best = summary.unfolded(observed.emulator.natural(means[:1]))[0][0]
    return Match(
        label=observed.label,
        variable=summary.output.variable,
        along=summary.output.along,
        x=summary.shown.x,
        measured=summary.shown.y,
        error=summary.shown_errors,
        best=best,
        low=np.minimum(low, best),
        high=np.maximum(high, best),
        at_fault=at_fault,
    )


def _further_test(inference: Inference, parameters: Sequence[Estimate]) -> str:
    free = [parameters[place] for place in inference.parameters.region.free.tolist()]
    if all(each.standing == "pinned down" for each in free):
        return ""
    if not (tests := further_tests(inference)):
        return "Every simulated result is measured. To learn more, simulate a further test that shares the parameters."
    if tests[0].narrowing.max() < WORTH_MEASURING:
        return "None of the other simulated results would narrow the parameters much."
    name, share = free[int(tests[0].narrowing.argmax())].variable.name, round(20 * tests[0].narrowing.max()) / 20
    return f"Measuring {tests[0].label} would help most: it would narrow '{name}' by about {min(share, 0.95):.0%}."


def _cautions(inference: Inference, parameters: Sequence[Estimate]) -> tuple[str, ...]:
    cautions, region, ranges = [], inference.parameters.region, inference.parameters.run_ranges
    if not inference.draws.converged:
        cautions.append("The sampler did not converge, so the intervals are rough. Fix or narrow some parameters.")
    if lacking := [each.test.name for each in inference.comparisons if fine_runs(inference, each) < FEWEST_FINE]:
        cautions.append(f"{quoted(lacking)} has too few of the finest runs to show how far the coarse ones are off.")
    smooth = [(at, place) for at, place in enumerate(region.free) if not region.factors[place].categories]
    for end, word in ((0, "lower"), (1, "upper")):
        crowded = (np.abs(inference.draws.points - end) < AT_THE_END).mean(axis=0) > CROWDED
        if names := [region.factors[place].name for at, place in smooth if crowded[at]]:
            cautions.append(
                f"The match presses against the {word} end of {quoted(names)}. A wider range may fit better."
            )
    reach = np.ptp(ranges, axis=1) * AT_THE_END * 2
    beyond = [
        p.variable.name for p, (a, b), r in zip(parameters, ranges, reach, strict=True) if not a - r <= p.best <= b + r
    ]
    if beyond:
        cautions.append(f"No run was made near this value of {quoted(beyond)}. Verify it before you rely on it.")
    return tuple(cautions)
