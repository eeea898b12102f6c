"""How to read each chart, for the window and the report."""

from core.benchmark.results import Benchmark, FinalModel, LearningCurve
from core.benchmark.shapley import Shapley
from core.benchmark.sobol import Sobol
from core.numbers import counted

ACCURACY = "Each point is a run that the model had not seen. The nearer the dashed line, the better."
RESIDUALS = "A curve or a funnel in the residuals shows where the model is weak."
EFFECTS = "Each point is a run: how far one input moved its prediction from the average (its SHAP value)."
INTERACTIONS = "Points that spread out at one setting show that the input interacts with others."
LEARNING = "The model was fitted to more and more of the runs. While the curve still falls, more runs will help."


def learning(curve: LearningCurve) -> str:
    return LEARNING if len(curve.rows) > 1 else "There are too few runs for a curve, so this is its only point."


def leaderboard(benchmark: Benchmark) -> str:
    between = " Between levels: the RMSE with whole levels of an input left out."
    return (
        "Cross-validation scores, ± their spread over the folds. Stronger colour is better. Close, or not clearly "
        "worse: a statistical tie with the best. Lightly tuned: behind after a first look. Predict: for 1,000 "
        "rows." + (between if any(entry.between_rmse for entry in benchmark.entries) else "")
    )


def importance(sobol: Sobol) -> str:
    text = (
        "SHAP: how far an input moves a prediction, on average. Sobol: its share of the variation, alone and together "
        "with other inputs. Both describe the model, and prove no cause."
    )
    if sobol.correlated:
        text += " Some inputs move together in this table, so their shares cannot be told apart reliably."
    return text


def effects(shapley: Shapley) -> str:
    return EFFECTS if shapley.x.shape[1] == 1 else f"{EFFECTS} {INTERACTIONS}"


def shap_basis(shapley: Shapley) -> str:
    how = "exact" if shapley.exact else "sampled"
    return (
        f"The values are {how}, for {counted(len(shapley.rows), 'run')} against {shapley.background_rows} typical ones."
    )


def making(benchmark: Benchmark, final: FinalModel) -> str:
    """Why this model, and how it was tuned."""
    model = final.surrogate.model
    choice = "" if model == benchmark.recommended else f"{model} was chosen over the recommended model. "
    tuning = f" The final tuning of {model} tried {final.tuning_trials} settings, with Optuna."
    alone = _lone_model(final)
    whole = f" In its final fit, though, no other member improved on {alone}, so that is the whole model."
    return choice + benchmark.reason + (whole if alone else tuning if final.tuning_trials else "")


def lone_member(final: FinalModel) -> str:
    return f"The blend came down to {alone} alone." if (alone := _lone_model(final)) else ""


def _lone_model(final: FinalModel) -> str:
    """Empty unless a blend gave all its weight to one member."""
    used = [part.model for part in final.used_parts]
    return used[0] if len(used) == 1 and used != [final.surrogate.model] else ""
