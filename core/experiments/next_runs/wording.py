"""An outlook in plain words, for the window, the command line and the report alike."""

from core.experiments.next_runs.outlook import MORE_RUNS, Outlook
from core.numbers import and_unit, as_known, as_measured, counted, difference_unit, significant

MEASURES = {"miss": "Miss [tolerances]", "hypervolume": "Trade-off [% of now]"}


def measure_label(outlook: Outlook) -> str:
    return outlook.response.label if outlook.response else MEASURES[outlook.measure]


def outlook_text(outlook: Outlook, not_added: int = 0) -> str:
    """`not_added` counts the confirmation runs that are not in the table, and so unknown to the outlook."""
    left_out = f" This leaves out {counted(not_added, 'confirmation run')}, not yet added to the data."
    return _progress(outlook) + left_out * bool(not_added)


def _progress(outlook: Outlook) -> str:
    runs, best = counted(len(outlook.best), "run"), float(outlook.best[-1])
    if outlook.gain is None:
        return f"None of the {runs} so far keeps every bound and limit, so the next ones look for settings that do."
    if outlook.response:
        unit = outlook.response.unit
        so_far = f"The {outlook.measure} {outlook.response.name} in {runs} is {as_measured(best, unit)}."
        change = f"{'raise' if outlook.measure == 'highest' else 'lower'} it"
        unit = difference_unit(unit)
    elif outlook.measure == "miss":
        if best <= 1:
            return f"One of the {runs} matches already. More runs can only show other settings that match too."
        so_far = f"The closest of {runs} misses the match by {significant(best, 2)} tolerances."
        change, unit = "narrow that", ""
    else:
        so_far, change, unit = "", "widen the trade-off between the goals (its hypervolume)", "%"
    low, middle, high = (as_known(amount, outlook.gain[-1]) for amount in outlook.gain)
    more = f"{MORE_RUNS} runs" + (f", counting {outlook.going} without results yet," if outlook.going else "")
    if outlook.settled:
        ahead = f"More runs are unlikely to gain: another {more} should {change} by at most {and_unit(high, unit)}."
    elif low == high:
        ahead = f"Another {more} should {change} by about {and_unit(high, unit)}."
    elif middle == as_known(0, outlook.gain[-1]):
        ahead = f"Another {more} will probably gain nothing, but could {change} by up to {and_unit(high, unit)}."
    else:
        ahead = f"Another {more} should {change} by {low} to {and_unit(high, unit)}, and typically by {middle}."
    return f"{so_far} {ahead}".strip()
