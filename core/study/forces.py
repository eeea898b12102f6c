"""Which runs the force estimator learns from, is tested on and is applied to, and which results still hold."""

from dataclasses import dataclass, replace

from core.contacts.estimation.force_balance.built_in import built_in_estimator
from core.contacts.estimation.force_balance.skeleton import FEWEST_CONTACTS
from core.contacts.estimation.newtons import run_with_estimate
from core.contacts.estimation.results import (
    Application,
    Estimate,
    Estimation,
    EstimationChoices,
    Estimator,
    FeatureStudy,
    Known,
    Loading,
    Method,
    Trial,
)
from core.contacts.run import Run
from core.study.codec import fingerprint
from core.study.contacts import Contacts


def can_balance(run: Run) -> bool:
    """Whether it has what force balance needs: centres, radii and who touches whom."""
    frame = run.fullest
    has_bodies = frame.particles is not None and frame.particles.radii is not None
    return has_bodies and frame.contacts.first is not None and len(frame.contacts) >= FEWEST_CONTACTS


@dataclass(frozen=True)
class Forces:
    """A view of a study's force-chain part. A result is None unless it follows from today's choices."""

    contacts: Contacts

    @property
    def test_run(self) -> Run | None:
        """With a single run to learn from, a run without forces takes the test's place."""
        runs = self.contacts.runs
        measured = [run for run in runs if run.has_forces and self._teachers_of(run)]
        scans = sorted((run for run in runs if not run.has_forces), key=lambda run: bool(self._teachers_of(run)))
        defaults = sorted(measured, key=lambda run: -run.dimensions) or scans
        return self._chosen(self.contacts.estimation_choices.test_key, defaults)

    @property
    def training_candidates(self) -> list[Run]:
        return self._teachers_of(self.test_run) if self.test_run else [r for r in self.contacts.runs if r.has_forces]

    @property
    def training_runs(self) -> tuple[Run, ...]:
        unused = self.contacts.estimation_choices.unused_keys
        return tuple(run for run in self.training_candidates if run.key not in unused)

    @property
    def target_run(self) -> Run | None:
        defaults = [run for run in self.contacts.runs if not run.has_forces] or self.contacts.runs
        # Of several, one that the user's own estimator suits.
        own = self.own_estimator
        suited = [run for run in defaults if own and run.dimensions == own.dimensions]
        return self._chosen(self.contacts.estimation_choices.target_key, suited or list(defaults))

    def trial_of(self, method: Method) -> Trial | None:
        trial = self.contacts.estimation.trials.get(method)
        return trial if trial and self._is_split(trial.estimator.run_keys, trial.estimate.run_key) else None

    @property
    def trial(self) -> Trial | None:
        return self.trial_of(self.contacts.estimation_choices.method)

    @property
    def feature_study(self) -> FeatureStudy | None:
        study = self.contacts.estimation.feature_study
        return study if study and self._is_split(study.run_keys, study.test_key) else None

    @property
    def own_estimator(self) -> Estimator | None:
        return self.contacts.estimation_choices.saved or (self.trial.estimator if self.trial else None)

    @property
    def estimator(self) -> Estimator | None:
        """The one to apply: the user's own where it suits the run, and otherwise a built-in one."""
        own, target = self.own_estimator, self.target_run
        if target is None:
            return own
        suits = own and own.dimensions == target.dimensions and not self.contacts.estimation_choices.prefers_built_in
        return own if suits else built_in_estimator(target.dimensions)

    @property
    def known(self) -> Known:
        return self.contacts.estimation_choices.loading.known

    @property
    def tested_target(self) -> Estimate | None:
        """The test's own estimate, where the same estimator is to be applied to the same run."""
        trial = self.trial
        same = trial and trial.estimator is self.estimator and self.target_run is self.test_run
        return trial.estimate if trial and same and trial.estimate.known == self.known else None

    @property
    def applied(self) -> Estimate | None:
        estimator, target, application = self.estimator, self.target_run, self.contacts.estimation.application
        if estimator is None or target is None:
            return None
        if self.tested_target and not target.has_forces:
            return self.tested_target
        if application is None or (application.estimate.run_key, application.estimate.known) != (
            target.key,
            self.known,
        ):
            return None
        return application.estimate if application.estimator_fingerprint == fingerprint(estimator) else None

    @property
    def estimated_run(self) -> Run | None:
        """The run that the estimator was applied to, with the estimated forces, for views and exports."""
        estimate, run = self.applied, self.target_run
        return run_with_estimate(estimate, run, self.contacts.estimation_choices.loading) if estimate and run else None

    def recording(self, trial: Trial, saved: bool, loading: Loading, features: FeatureStudy | None) -> Contacts:
        """As if the trial had been made in the window. A `saved` estimator is from a file, or built in."""
        estimator, estimate, key = trial.estimator, trial.estimate, trial.estimate.run_key
        choices = EstimationChoices(
            method=estimator.method,
            test_key=key,
            unused_keys=(),
            saved=estimator if saved and estimator.run_names else None,
            target_key=key,
            loading=loading,
        )
        is_applied = saved or loading.confining_stress or loading.density
        application = Application(fingerprint(estimator), estimate) if is_applied else None
        estimation = Estimation({} if saved else {estimator.method: trial}, features, application)
        return replace(self.contacts, estimation_choices=choices, estimation=estimation)

    def _teachers_of(self, test: Run) -> list[Run]:
        runs = self.contacts.runs
        return [run for run in runs if run.has_forces and run.dimensions == test.dimensions and run is not test]

    def _chosen(self, key: str, defaults: list[Run]) -> Run | None:
        return next((run for run in self.contacts.runs if run.key == key), defaults[-1] if defaults else None)

    def _is_split(self, training_keys: tuple[str, ...], test_key: str) -> bool:
        test = self.test_run
        return test is not None and test.key == test_key and training_keys == tuple(r.key for r in self.training_runs)
