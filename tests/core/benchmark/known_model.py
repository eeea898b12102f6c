import numpy as np

from core.models.domain_fitting import fit_domain
from core.models.forms import Formula
from core.models.intervals import Intervals
from core.models.predictor import Decoder, Encoder, Predictor
from core.models.surrogate import Surrogate
from core.tables.dataset import Variable


def known_model(formula, x, unit=""):
    """A surrogate that is exactly this formula, with `x` as its data."""
    width = x.shape[1]
    zeros = np.zeros(width)
    encoder = Encoder((), np.arange(width), np.full(width, -1), zeros, zeros, zeros, zeros + 1)
    predictor = Predictor(encoder, Formula(formula), Decoder(0.0, 1.0, False, (-np.inf, np.inf)))
    inputs = tuple(Variable(f"x{index}", f"x{index}") for index in range(width))
    domain = fit_domain(x, zeros.astype(int))
    return Surrogate("Known", inputs, Variable("y", "y", unit), predictor, Intervals(1.0, 1.0, None), domain)
