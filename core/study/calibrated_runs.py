"""The calibrated set in the solver's terms: in the user's deck, and run over several seeds."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core.calibration.question import Measurement
from core.calibration.verification import Check, Settings, calibrated_set
from core.campaigns.campaign import Campaign, Parameter, Value, Values, value_text
from core.campaigns.decks.filling import FilledDeck, fill_deck
from core.campaigns.drafting import offered_parameters
from core.campaigns.plan import middle
from core.campaigns.progress import Run
from core.curves.curve import Curve
from core.errors import InputError
from core.study.calibrating import Calibrating
from core.study.solving import Solving
from core.tables.cells import category_key, fold
from core.tables.units import split_header
from core.wording import quoted

FOLDER = "verification"
"""Inside the campaign's own. The seed may be fixed there, and runs with other seeds would not belong with them."""
USUAL_SEEDS, MOST_SEEDS = 5, 100


def values_for(campaign: Campaign, settings: Settings) -> Values:
    """A value that each factor can take. One that `settings` lack is at the middle of its range."""
    given, usual = {fold(split_header(header)[0]): value for header, value in settings.items()}, middle(campaign)
    return {
        factor.name: _allowed(factor, settings.get(factor.header, given.get(fold(factor.name), usual[factor.name])))
        for factor in campaign.factors
    }


def _allowed(factor: Parameter, value: Value) -> Value:
    spelt = {category_key(value_text(each)): each for each in factor.values}
    value = spelt.get(category_key(value_text(value)), value)
    return float(round(value)) if factor.whole and not isinstance(value, str) else value


def _at_answer(calibrating: Calibrating, measurement: Measurement) -> Settings:
    answer = calibrating.answer
    assert answer
    return calibrated_set(answer) | dict([answer.fidelity] if answer.fidelity else []) | measurement.conditions


def filled_deck(calibrating: Calibrating, test: str) -> FilledDeck:
    """Under the conditions of the test's first measurement. With no campaign, it is the deck that the user named."""
    settings = _at_answer(calibrating, next(each for each in calibrating.measurements if each.test == test))
    if campaign := calibrating.outlines[test].campaign:
        return fill_deck(campaign, values_for(campaign, settings))
    path = Path(calibrating.work.deck)
    campaign = Campaign(folder=str(path.parent), command=shlex.join(["solver", "-in", path.name]), files=(path.name,))
    names = {fold(each.name): each.name for each in offered_parameters(campaign)}
    own = {each.header: each.name for each in calibrating.outlines[test].inputs if each.header in settings}
    deck = fill_deck(campaign, {names.get(fold(name), name): settings[header] for header, name in own.items()})
    if not deck.texts:
        raise InputError(
            f"{path.name} has no place for {quoted(own.values())}. "
            "Give each a 'variable' line there, or write ${name} where it belongs."
        )
    return deck


@dataclass(frozen=True, eq=False, kw_only=True)
class VerificationRuns:
    """Of one test."""

    solving: Solving
    parameters: Settings
    settings: tuple[tuple[Measurement, Values], ...]
    seeds: int
    """1 if the deck has no seed."""

    @property
    def remark(self) -> str:
        test = self.settings[0][0].test
        return "" if self.solving.campaign.seeds else f"The deck of '{test}' has no seed, so it is run only once."

    @property
    def wanted(self) -> list[Values]:
        """A setting that comes again gets another seed."""
        distinct = {tuple(values.items()): values for _, values in self.settings}
        return [values for values in distinct.values() for _ in range(self.seeds)]

    def checks(self, runs: Sequence[Run]) -> list[Check]:
        names, checks = {result.header: result.name for result in self.solving.campaign.results}, []
        seedless = not self.solving.campaign.seeds
        for measurement, values in self.settings:
            own, name = [run for run in runs if values.items() <= run.values.items()], names.get(measurement.response)
            results = Measurement(
                test=measurement.test,
                response=measurement.response,
                conditions=measurement.conditions,
                values=tuple(run.numbers[name] for run in own if name in run.numbers),
                curves=tuple(Curve(run.curves[name].x, run.curves[name].y) for run in own if name in run.curves),
            )
            failed = sum(run.state == "failed" for run in own)
            checks.append(
                Check(parameters=self.parameters, results=results, by_solver=True, failed=failed, seedless=seedless)
            )
        return checks


def check_seeds(count: int) -> None:
    if not 1 <= count <= MOST_SEEDS:
        raise InputError(f"Verify with 1 to {MOST_SEEDS} seeds, not {count:,}.")


def verification_runs(calibrating: Calibrating, seeds: int, names: Sequence[str] = ()) -> list[VerificationRuns]:
    """For these tables, or else each measured one that has a campaign. It reads their decks."""
    check_seeds(seeds)
    assert calibrating.answer
    plans = []
    for test in names or calibrating.runnable:
        solving = calibrating.study.experiments[test].planning.solving
        assert solving
        campaign = _with_free_seeds(solving.campaign)
        own = [each for each in calibrating.measurements if each.test == test]
        plans.append(
            VerificationRuns(
                solving=replace(solving, campaign=campaign, folder=str(Path(solving.folder, FOLDER))),
                parameters=calibrated_set(calibrating.answer),
                settings=tuple((each, values_for(campaign, _at_answer(calibrating, each))) for each in own),
                seeds=seeds if campaign.seeds else 1,
            )
        )
    return plans


def _with_free_seeds(campaign: Campaign) -> Campaign:
    """Also one that the campaign holds fixed, or leaves to the deck."""
    factors = {factor.name for factor in campaign.factors}
    names = [seed.name for seed in campaign.seeds]
    names = names or [each.name for each in offered_parameters(campaign) if each.is_seed and each.name not in factors]
    others = (parameter for parameter in campaign.parameters if parameter.name not in names)
    return replace(campaign, parameters=(*others, *(Parameter(name=name, replicates=1) for name in names)))
