from core.models.model import Model, Sample, Settings, Trial


def _attempt(sample: Sample, _: Settings) -> Trial:
    from core.models.gaussian_process import fit_process

    return fit_process(sample)


def _cost(rows: int, features: int) -> float:
    search = (0.005 + 3.5e-7 * min(rows, 700) ** 2) * (1 + features / 30)
    return search + (4e-11 * rows**3 if rows <= 2500 else 0.1 + 5e-5 * rows)


MODELS = (
    Model(
        "Gaussian process",
        "Kernel",
        "Smooth responses from costly runs. Usually the best for simulations, and it knows where it is unsure.",
        _attempt,
        _cost,
        aliases=("GP", "Kriging", "GPR"),
        library="core.models.gaussian_process",
    ),
)
