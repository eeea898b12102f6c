"""A form between the user's inputs and the user's target. Needs NumPy alone, as the exported script contains it."""

from dataclasses import dataclass

import numpy as np

from core.models.forms import Array, Form, Formula


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns inputs into features.

    The derived values are appended to the inputs. Feature `j` is column `sources[j]` of that, or, if `categories[j]`
    is not -1, whether that column holds this category. Then come the logarithm where `log_floors[j]` is positive
    (of nothing smaller than it), `fills` for what is missing, the scaling, and the rotation if there is one.
    """

    derived: tuple[Formula, ...]
    sources: Array
    categories: Array
    log_floors: Array
    fills: Array
    centres: Array
    spreads: Array
    rotation: Array | None = None

    def unscaled(self, x: Array) -> Array:
        if self.derived:
            x = np.column_stack([x, *(formula(x) for formula in self.derived)])
        features = x[:, self.sources]
        if (marks := self.categories >= 0).any():
            codes = features[:, marks]
            features[:, marks] = np.where(np.isnan(codes), np.nan, codes == self.categories[marks])
        if (logged := self.log_floors > 0).any():
            features[:, logged] = np.log(np.maximum(features[:, logged], self.log_floors[logged]))
        return features

    def __call__(self, x: Array) -> Array:
        features = self.unscaled(x)
        features = (np.where(np.isfinite(features), features, self.fills) - self.centres) / self.spreads
        return features if self.rotation is None else features @ self.rotation


@dataclass(frozen=True, eq=False)
class Decoder:
    """Turns a form's value into the target, within its physical limits."""

    centre: float
    spread: float
    logged: bool
    limits: tuple[float, float]

    def __call__(self, value: Array) -> Array:
        target = self.centre + self.spread * value
        return np.clip(np.exp(np.minimum(target, 700)) if self.logged else target, *self.limits)

    def inverse(self, target: Array) -> Array:
        return ((np.log(target) if self.logged else target) - self.centre) / self.spread


@dataclass(frozen=True, eq=False)
class Predictor:
    encoder: Encoder
    form: Form
    decoder: Decoder

    def __call__(self, x: Array) -> Array:
        return self.decoder(self.form(self.encoder(np.asarray(x, dtype=float))))
