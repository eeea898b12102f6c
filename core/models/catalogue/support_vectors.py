"""Support vector regression with a Gaussian kernel."""

import numpy as np

from core.arrays import Floats
from core.models.forms import KernelSum, Linear
from core.models.model import Model, Range, Sample, Settings, Trial, validated


def _attempt(sample: Sample, settings: Settings) -> Trial:
    from sklearn.svm import SVR

    scales = np.full(sample.x.shape[1], np.sqrt(settings["gamma"] / (sample.x.var(axis=0).sum() or 1)))

    def fit(x: Floats, y: Floats) -> KernelSum | Linear:
        model = SVR(C=settings["C"], gamma=1.0, epsilon=settings["epsilon"], tol=1e-2).fit(x * scales, y)
        if not len(model.support_):
            return Linear(np.zeros((1, 1), int), np.zeros(1), float(model.intercept_[0]))
        return KernelSum("gaussian", scales, model.support_vectors_, model.dual_coef_[0], float(model.intercept_[0]))

    return validated(sample, fit)


MODELS = (
    Model(
        "SVR",
        "Kernel",
        "Support vector regression: smooth responses from tens to thousands of runs.",
        _attempt,
        lambda rows, features: 0.002 + rows**2 * (3e-8 + 1.5e-9 * features),
        space={
            "C": Range(0.3, 100, 10.0, log=True),
            "gamma": Range(0.02, 2, 0.3, log=True),
            "epsilon": Range(0.01, 0.3, 0.08, log=True),
        },
        aliases=("SVM", "Support vector machine", "Support vector regression"),
        library="sklearn.svm",
        light_trials=3,
    ),
)
