from core.models.model import Model

MODELS = (
    Model(
        "Blend",
        "Combined",
        "A weighted mean of the best of several unlike models. Seldom far from the best, and often ahead.",
        None,
        lambda rows, features: 0.0,
        aliases=("Ensemble",),
        members=("Gaussian process", "MLP", "LightGBM"),
    ),
)
