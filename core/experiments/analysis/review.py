"""A regression in sentences and tables, for the window, the command line and the report alike."""

import math

from core.benchmark.verdict import FAIR_R2, USELESS_R2, share_explained
from core.experiments.analysis.regression import Regression
from core.experiments.analysis.tabulation import p_text, source_table
from core.models.regression.equation import coding
from core.models.regression.model import SIGNIFICANCE
from core.models.regression.products import product_of, terms_of
from core.models.regression.runs import named_products
from core.numbers import counted, difference, significant
from core.tabulation import Tabulation
from core.wording import joined, quoted

HIGH_VIF = 10
POWER_NAMES = {0.5: "square root", -0.5: "inverse square root", -1.0: "inverse", 2.0: "square", -2.0: "inverse square"}


def finding(regression: Regression) -> str:
    name, unseen = regression.effects.target.name, regression.unseen
    if not regression.terms:
        return f"No term stands out from chance, so the equation for {name} is only its mean."
    subject = f"An equation of {counted(len(regression.terms), 'term')}"
    if unseen is None:
        return f"{subject} fits {name}, but the runs are too few to test how well it predicts."
    if unseen.r2 < USELESS_R2:
        return f"{subject} fits {name}, but does no better than its mean on runs it has not seen."
    share = f"only {unseen.r2:.0%}" if unseen.r2 < FAIR_R2 else share_explained(unseen.r2)
    return f"{subject} explains {share} of the variation in {name}, on runs it has not seen."


def cautions(regression: Regression) -> list[str]:
    """What speaks against the equation, the gravest first."""
    return [*_of_terms(regression), *_of_runs(regression), *filter(None, [scale_hint(regression)])]


def _of_terms(regression: Regression) -> list[str]:
    model, layout, texts = regression.model, regression.model.layout, []
    held = {product_of(term) for term in regression.terms}
    # In a blend, a setting that acts through each part needs no term of its own.
    parts = {factor.position for factor in layout.settings if factor.mixture}
    held |= {tuple(position for position in each if position not in parts) for each in held}
    asked = regression.choice.terms or ()
    if lost := terms_of(layout, (each for each in named_products(layout, asked) if each not in held)):
        texts.append(f"Left out, as these runs cannot tell it from the other terms: {quoted(t.label for t in lost)}.")
    if gone := sorted({header for term in asked for header in term} - {f.variable.header for f in layout.settings}):
        texts.append(f"The terms with {quoted(gone)} are left out: that is not among the factors.")
    if regression.lack_of_fit_p < SIGNIFICANCE and regression.pure_error and regression.pure_error.sum_of_squares:
        texts.append("Lack of fit: the runs stray further from the equation than repeated runs do from each other.")
    kinds = {term.kind for term in model.terms}
    if regression.curvature_p < SIGNIFICANCE and not kinds & {"shape", "curvature", "blending"}:
        texts.append("The runs show curvature, and the equation has none.")
    if "curvature" in kinds:
        texts.append("Centre runs cannot tell which factor bends the result, so the squares share the curvature.")
    twinned = ((term, regression.effects.unpooled.twins.get(term.key)) for term in regression.terms)
    texts += [f"{t.label} could as well be {joined(o.label for o in twins[:3])}." for t, twins in twinned if twins][:2]
    if not parts and (inflated := [line.name for line in model.table() if line.vif > HIGH_VIF]):
        texts.append(f"Other terms move almost in step with {quoted(inflated, 3)}, so those coefficients are rough.")
    return texts


def _of_runs(regression: Regression) -> list[str]:
    if not (residuals := regression.residuals):
        return []
    rows, texts = regression.effects.runs.rows + 1, []
    if len(far := residuals.outliers):
        texts.append(f"Check {joined(f'row {row}' for row in rows[far[:3]])}: the equation misses by more than chance.")
    elif (run := residuals.swaying) is not None:
        texts.append(f"Row {rows[run]} alone sways the equation: check it, or repeat it.")
    if residuals.carry_over:
        texts.append("Each residual resembles the one before, as in a drift, so the p values are too small.")
    return texts


def scale_hint(regression: Regression) -> str:
    """Empty where the scale that is fitted will do."""
    found, name, fitted = regression.box_cox, regression.effects.target.name, 0 if regression.choice.log else 1
    if not found or found.is_open_ended or found.allows(fitted) or found.advised == fitted:
        return ""
    if found.advised in (0, 1):
        return f"Box-Cox: {name} would fit better {'without the' if found.advised else 'as its'} logarithm."
    return f"Box-Cox: the {POWER_NAMES[found.advised]} of {name} would fit better. A derived column can hold it."


def method(regression: Regression) -> str:
    layout = regression.model.layout
    texts = [
        "The terms were chosen by hand."
        if regression.choice.terms is not None
        else "The terms were chosen from the data, with heredity, so their p values flatter them a little."
    ]
    if any(factor.mixture for factor in layout.settings):
        texts.append("A blend has no constant (Scheffé).")
    if layout.blocks:
        texts.append("The equation is for an average block.")
    if any(piece.factor.is_category for term in regression.terms for piece in term.pieces):
        texts.append("A level in brackets counts as 1 where it holds, and else as 0.")
    return " ".join(texts)


def real_units(regression: Regression) -> str:
    used = {piece.factor for term in regression.terms for piece in term.pieces}
    variables = [regression.effects.target, *(f.variable for f in regression.model.layout.settings if f in used)]
    units = [f"{variable.name} in {variable.unit}" for variable in variables if variable.unit]
    return f"With {joined(units)}." if units else ""


def coded_units(regression: Regression) -> str:
    used = {piece.factor for term in regression.terms for piece in term.pieces}
    texts = coding([factor for factor in regression.model.layout.settings if factor in used])
    return f"Coded as {'; '.join(texts)}." if texts else ""


def fit_figures(regression: Regression) -> list[tuple[str, str]]:
    """Those that the runs can give, as (name, value)."""
    unit = "" if regression.choice.log else regression.effects.target.unit
    shares = {
        "R²": regression.r2,
        "Adjusted R²": regression.adjusted_r2,
        "Predicted R² (PRESS)": regression.predicted_r2,
        "R² on unseen runs": regression.unseen.r2 if regression.unseen else math.nan,
    }
    scatters = {"Scatter of a run (S)": regression.scatter, "Scatter between whole plots": regression.plot_scatter}
    tests = {"Lack of fit, p": regression.lack_of_fit_p, "Curvature, p": regression.curvature_p}
    figures = [(name, f"{value:.4f}") for name, value in shares.items() if not math.isnan(value)]
    figures += [(name, difference(value, unit)) for name, value in scatters.items() if not math.isnan(value)]
    figures += [(name, p_text(value)) for name, value in tests.items() if not math.isnan(value)]
    if found := regression.box_cox:
        figures.append(("Box-Cox power", f"{found.power:g} ({found.low:g} to {found.high:g})"))
    if regression.residuals and not math.isnan(watson := regression.residuals.durbin_watson):
        figures.append(("Durbin-Watson", significant(watson)))
    return figures


def coefficient_table(regression: Regression) -> Tabulation:
    lines, split = regression.model.table(), bool(regression.model.plots)
    legend = f"In coded units. With a VIF above {HIGH_VIF}, other terms blur a coefficient."
    if any(factor.mixture for factor in regression.model.layout.settings):
        legend = "In coded units. A part's own coefficient is the result for that part alone, so it has no test."
    if split:
        legend += " By REML, with Satterthwaite's degrees of freedom (DF)."
    rows: list[tuple[str | float, ...]] = []
    for line in lines:
        t = line.coefficient / line.standard_error if line.standard_error and not math.isnan(line.p) else math.nan
        rows.append((line.name, line.coefficient, line.standard_error, t, *[line.freedom] * split, line.p, line.vif))
    return Tabulation(
        "Coefficients",
        legend,
        ("Term", "Coefficient", "Standard error", "t", *["DF"] * split, "p", "VIF"),
        rows,
        formats={"p": p_text, "t": "{:.2f}".format, "DF": "{:.1f}".format, "VIF": "{:.2f}".format},
        bold_rows=[index for index, line in enumerate(lines) if line.p < SIGNIFICANCE and line.name != "Constant"],
    )


def variance_table(regression: Regression) -> Tabulation:
    errors = filter(None, [regression.plots, regression.error, regression.lack_of_fit, regression.pure_error])
    legend = "Each sum of squares is what the error would gain without that term alone."
    return source_table("Tests of the terms", legend, [*regression.sources.values(), *errors, regression.total])
