"""The names and sentences that the pages and the report share."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from core.contacts.distribution import force_distribution
from core.contacts.frames import Frame
from core.contacts.measures import Measures
from core.contacts.reading.checks import WITHIN_GAP
from core.contacts.roses import Rose, RoseSettings
from core.contacts.run import Run
from core.contacts.spherical_rose import SphericalRose
from core.numbers import counted, significant
from core.study.contacts import Contacts

QUANTITIES = {
    "count": "Contacts",
    "normal": "Normal force",
    "tangential": "Tangential force",
    "total": "Total force",
    "xy": "Force in x and y",
}
NETWORKS = {"all": "All contacts", "strong": "Strong network", "weak": "Weak network", "both": "Strong and weak"}
ANISOTROPY = "An anisotropy of 0 means all directions alike; 0.5 means 50% above average one way, 50% below across it."
EVEN = 0.05
# In Latin letters.
LONGEST_NAME, BRIEF_WIDTH = 40, 30


def without_options(message: str) -> str:
    """The core's messages name the command's option in brackets, which means nothing in the window."""
    return re.sub(r" \(--[a-z -]+\)", "", message)


def with_si(name: str, unit: str, *runs: Run) -> str:
    """Dumps do not state their units, so one is shown only where a deck or a table did."""
    return f"{name} [{unit}]" if all(run.in_si_units for run in runs) else name


def brief(name: str) -> str:
    """For sentences and legends, which a long name would crowd out. Runs' names mostly differ at their ends."""
    width = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in name)
    kept = BRIEF_WIDTH * len(name) // (2 * max(width, 1))
    return name if width <= LONGEST_NAME else f"{name[:kept].rstrip()}…{name[-kept:].lstrip()}"


def few_names(names: Sequence[str]) -> str:
    listed = ", ".join(map(brief, names))
    return listed if len(listed) <= LONGEST_NAME else counted(len(names), "run")


def stress_unit(run: Run) -> str:
    return "N/m" if run.dimensions == 2 else "Pa"


def quantity_name(quantity: str, run: Run | None = None) -> str:
    return "Estimated force" if run and run.estimated and quantity != "count" else QUANTITIES[quantity]


def with_force_unit(name: str, run: Run) -> str:
    return f"{name} [{run.force_unit}]" if run.force_unit else f"{name} over mean" if run.estimated else name


def force_label(quantity: str, run: Run) -> str:
    return with_force_unit(quantity_name(quantity, run), run)


def rose_name(settings: RoseSettings, run: Run | None = None) -> str:
    name = quantity_name(settings.quantity, run)
    return (
        name
        if settings.quantity == "count"
        else f"{'Mean' if settings.statistic == 'mean' else 'Summed'} {name.lower()}"
    )


def moment(step: float, strain: float, measures: Measures | None) -> str:
    if not math.isnan(strain):
        return f"{100 * strain:.3g}% strain"
    return f"time {step:g}" if measures is not None and measures.is_timed else f"step {step:,.0f}"


def frame_label(run: Run, index: int) -> str:
    """Empty for a single scan, which has no step to speak of."""
    frame = run.frames[index]
    if len(run.frames) == 1 and not frame.step and math.isnan(frame.strain):
        return ""
    return moment(frame.step, frame.strain, run.measures)


def frame_name(run: Run, index: int) -> str:
    label = frame_label(run, index)
    return f"{brief(run.name)} at {label}" if label else brief(run.name)


def _at(label: str, clause: str) -> str:
    return f"At {label}, {clause}." if label else f"{clause[0].upper()}{clause[1:]}."


def decimals_for(run: Run | None) -> int:
    """Of an anisotropy. An estimate's second decimal means nothing."""
    return 1 if run and run.estimated else 2


def leaning(anisotropy: float, direction: float, plane: str, decimals: int = 2) -> str:
    if not anisotropy >= EVEN:
        return "spread evenly over the directions"
    where = f"{round(direction) % 180}° from the {plane[0]} axis"
    return f"greatest at {where}, with an anisotropy of {anisotropy:.{decimals}f}"


def rose_finding(label: str, rose: Rose, settings: RoseSettings, run: Run | None = None) -> str:
    if not rose.contacts or math.isnan(rose.fit.anisotropy):
        return _at(
            label, "there are " + ("too few contacts or forces for a fit" if rose.contacts else "no contacts to show")
        )
    shape = leaning(rose.fit.anisotropy, rose.fit.direction, settings.plane, decimals_for(run))
    return _at(label, f"the {_subject(settings, run)} is {shape}")


def spherical_finding(label: str, rose: SphericalRose, settings: RoseSettings, run: Run) -> str:
    if math.isnan(rose.peak):
        return _at(label, "there are no contacts to show")
    start, nearest = f"the {_subject(settings, run)} is", int(np.abs(rose.direction).argmax())
    if rose.peak < 1 + EVEN:
        return _at(label, f"{start} spread evenly over the directions")
    degrees = round(math.degrees(math.acos(min(abs(rose.direction[nearest]), 1))))
    where = f"{degrees}° from" if degrees else "along"
    peak = f"{rose.peak:.{decimals_for(run)}f}"
    return _at(label, f"{start} greatest {where} the {run.axes[nearest]} axis, at {peak} times its average")


def _subject(settings: RoseSettings, run: Run | None) -> str:
    subject = "number of contacts" if settings.quantity == "count" else rose_name(settings, run).lower()
    return subject + (f" in the {settings.network} network" if settings.network in ("strong", "weak") else "")


def load_sharing(frame: Frame) -> str:
    count = counted(int((~frame.contacts.at_wall).sum()), "contact")
    if (shares := force_distribution(frame)) is None:
        return f"{count}."
    return (
        f"Of {count}, the {shares.strong_contacts:.0%} with more than the mean force (the strong network) "
        f"carry {shares.strong_load:.0%} of the load."
    )


def course(name: str, measures: Measures, notes: Sequence[str] = ()) -> str:
    """One run's story. Its `notes` tell whether it was read with a contact gap."""
    name, sentences = brief(name), []
    if (top := measures.peak) is not None:
        when = f", at {moment(measures.step[top], measures.strain[top], measures)}" if len(measures) > 1 else ""
        verb = "peaks at" if len(measures) > 1 else "is"
        sentences.append(f"The stress ratio of {name} {verb} {measures.stress_ratio[top]:.2f}{when}.")
    touching = measures.coordination_number[np.isfinite(measures.coordination_number)]
    what, values = ("contacts per particle", touching) if len(touching) else ("contacts", measures.contacts)
    first, last = significant(values[0]), significant(values[-1])
    owner = "" if sentences else f" in {name}"
    near = ", counting near misses" * any(WITHIN_GAP in note for note in notes)
    change = f"is {last}" if first == last else f"goes from {first} to {last}"
    sentences.append(f"The number of {what}{owner} {change}{near}.")
    return " ".join(sentences)


def overview(contacts: Contacts) -> str:
    runs = [(run.name, contacts.measures(run)) for run in contacts.runs]
    peaks = {name: measures.stress_ratio[top] for name, measures in runs if (top := measures.peak) is not None}
    if len(peaks) < 2:
        return course(*runs[0], contacts.runs[0].notes)
    low, high = min(peaks, key=peaks.__getitem__), max(peaks, key=peaks.__getitem__)
    if f"{peaks[low]:.2f}" == f"{peaks[high]:.2f}":
        return f"The stress ratio peaks at {peaks[high]:.2f} in each of the {len(peaks)} runs with forces."
    return (
        f"The stress ratio peaks highest in {brief(high)}, at {peaks[high]:.2f}, "
        f"and lowest in {brief(low)}, at {peaks[low]:.2f}."
    )
