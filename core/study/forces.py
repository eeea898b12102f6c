"""Which runs the force estimator learns from, is tested on and is applied to, and which results still hold."""

from dataclasses import dataclass, replace

from core.contacts.estimation.results import (
    Application,
    Estimate,
    Estimation,
    EstimationChoices,
    Estimator,
    FeatureStudy,
    Loading,
    Method,
    Trial,
)
from core.contacts.run import Run
from core.study.codec import fingerprint
from core.study.contacts import Contacts


@dataclass(frozen=True)
class Forces:
    """A view of a study's force-chain part. A result is None unless it follows from today's choices."""

    contacts: Contacts

    @property
    def is_all_3d(self) -> bool:
        return bool(self.contacts.runs) and not self._flat_runs

    @property
    def test_run(self) -> Run | None:
        """With a single run to learn from, a run without forces takes the test's place."""
        runs = self._flat_runs
        measured = [run for run in runs if run.has_forces]
        defaults = measured if len(measured) > 1 else [run for run in runs if not run.has_forces]
        return self._chosen(self.contacts.estimation_choices.test_key, defaults)

    @property
    def training_runs(self) -> tuple[Run, ...]:
        unused, test = self.contacts.estimation_choices.unused_keys, self.test_run
        return tuple(run for run in self._flat_runs if run.has_forces and run is not test and run.key not in unused)

    @property
    def target_run(self) -> Run | None:
        defaults = [run for run in self._flat_runs if not run.has_forces] or self._flat_runs or self.contacts.runs
        return self._chosen(self.contacts.estimation_choices.target_key, list(defaults))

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
    def estimator(self) -> Estimator | None:
        """The one to apply."""
        return self.contacts.estimation_choices.saved or (self.trial.estimator if self.trial else None)

    @property
    def tested_target(self) -> Estimate | None:
        """The test's own estimate, where the same estimator is to be applied to the same run."""
        trial = self.trial
        same = trial and trial.estimator is self.estimator and self.target_run is self.test_run
        return trial.estimate if trial and same else None

    @property
    def applied(self) -> Estimate | None:
        estimator, target, application = self.estimator, self.target_run, self.contacts.estimation.application
        if estimator is None or target is None:
            return None
        if self.tested_target and not target.has_forces:
            return self.tested_target
        if application is None or application.estimate.run_key != target.key:
            return None
        return application.estimate if application.estimator_fingerprint == fingerprint(estimator) else None

    def recording(self, trial: Trial, saved: bool, loading: Loading, features: FeatureStudy | None) -> Contacts:
        """As if the trial had been made in the window, with an estimator that was trained there or `saved`."""
        estimator, estimate, key = trial.estimator, trial.estimate, trial.estimate.run_key
        choices = EstimationChoices(
            method=estimator.method,
            test_key=key,
            unused_keys=(),
            saved=estimator if saved else None,
            target_key=key,
            loading=loading,
        )
        application = Application(fingerprint(estimator), estimate) if saved or loading.confining_stress else None
        estimation = Estimation({} if saved else {estimator.method: trial}, features, application)
        return replace(self.contacts, estimation_choices=choices, estimation=estimation)

    @property
    def _flat_runs(self) -> list[Run]:
        return [run for run in self.contacts.runs if run.dimensions == 2]

    def _chosen(self, key: str, defaults: list[Run]) -> Run | None:
        return next((run for run in self.contacts.runs if run.key == key), defaults[-1] if defaults else None)

    def _is_split(self, training_keys: tuple[str, ...], test_key: str) -> bool:
        test = self.test_run
        return test is not None and test.key == test_key and training_keys == tuple(r.key for r in self.training_runs)
