"""The axes of the Pareto front, for the window and the report."""

from app.screening.optimise.charts import default_axes, plotted_variables
from core.optimisation.results import Optimum
from core.study.report_options import pair_among


def shown_axes(optimum: Optimum, headers: tuple[str, ...]) -> tuple[int, int]:
    """Those that the user chose, if the optimum still has them."""
    return pair_among(headers, [variable.header for variable in plotted_variables(optimum)]) or default_axes(optimum)
